#include "container/logfile.h"

#include "base/text.h"
#include "container/record.h"
#include "input/sniff.h"

#include <inttypes.h>

enum { TIME_ZONE_SIZE = 176, WINDOWS_XP = 5, MAX_LOGGER_SIZE = 2048 };

/* As time stamps, these would be 40 years of uptime at 100 MHz and more. */
#define FILETIME_OF_2000 INT64_C(125911584000000000)
#define FILETIME_OF_2200 INT64_C(189025920000000000)

struct header {
    int64_t ticks, boot_time, start_time, end_time, perf_hz;
    uint32_t pointer_size, buffer_size, windows_major, build, cpus, timer_resolution, max_size;
    uint32_t mode, buffers, events_lost, buffers_lost, cpu_mhz, clock;
    struct etl_span logger;
};

/* False if the bytes end too soon. */
static bool take_header(struct etl_span head, struct header *header)
{
    struct etl_bytes bytes = etl_bytes_of(head.data, head.size);

    etl_take(&bytes, ETL_BUFFER_HEADER_SIZE + 2);
    header->pointer_size = 4u * etl_take_u8(&bytes);
    etl_take(&bytes, 13);
    header->ticks = (int64_t)etl_take_u64(&bytes);
    etl_take(&bytes, 8);
    header->buffer_size = etl_take_u32(&bytes);
    header->windows_major = etl_take_u32(&bytes) & 0xFF;
    header->build = etl_take_u32(&bytes);
    header->cpus = etl_take_u32(&bytes);
    header->end_time = (int64_t)etl_take_u64(&bytes);
    header->timer_resolution = etl_take_u32(&bytes);
    header->max_size = etl_take_u32(&bytes);
    header->mode = etl_take_u32(&bytes);
    header->buffers = etl_take_u32(&bytes);
    etl_take(&bytes, 8); /* StartBuffers, PointerSize */
    header->events_lost = etl_take_u32(&bytes);
    header->cpu_mhz = etl_take_u32(&bytes);
    etl_take(&bytes, 2 * (size_t)header->pointer_size + TIME_ZONE_SIZE);
    header->boot_time = (int64_t)etl_take_u64(&bytes);
    header->perf_hz = (int64_t)etl_take_u64(&bytes);
    header->start_time = (int64_t)etl_take_u64(&bytes);
    header->clock = etl_take_u32(&bytes);
    header->buffers_lost = etl_take_u32(&bytes);
    if (header->clock != ETL_CLOCK_SYSTEM_TIME && header->clock != ETL_CLOCK_CYCLES)
        header->clock = ETL_CLOCK_QPC;
    if (bytes.left > MAX_LOGGER_SIZE)
        bytes.left = MAX_LOGGER_SIZE;
    header->logger = etl_take_wstr(&bytes);
    return !bytes.overrun;
}

static int64_t rate_of(const struct header *header)
{
    if (header->clock == ETL_CLOCK_SYSTEM_TIME)
        return ETL_FILETIME_PER_SECOND;
    return header->clock == ETL_CLOCK_CYCLES ? header->cpu_mhz * INT64_C(1000000) : header->perf_hz;
}

static bool is_rate(int64_t hz)
{
    return hz > 0 && hz <= ETL_MAX_TICKS_PER_SECOND;
}

static uint64_t max_buffers(const struct header *header)
{
    unsigned shift = header->mode & ETL_MODE_SIZE_IN_KB ? 10 : 20;

    return header->buffer_size ? ((uint64_t)header->max_size << shift) / header->buffer_size : 0;
}

static uint64_t promised_buffers(const struct header *header)
{
    uint64_t room = max_buffers(header);

    if (!header->end_time)
        return 0;
    if (header->mode & ETL_MODE_CIRCULAR && header->buffers >= room)
        return room ? room - 1 : 0;
    return header->buffers;
}

static void describe_ending(struct etl_source *source, const struct header *header)
{
    source->file.is_closed = header->end_time != 0;
    source->file.events_lost = header->events_lost;
    source->file.buffers_lost = header->buffers_lost;
    source->log->end_filetime = header->end_time;
    source->log->written_buffers = header->buffers;
    source->log->max_buffers = max_buffers(header);
    source->log->promised_buffers = promised_buffers(header);
}

static void describe(struct etl_source *source, struct etl_pool *pool, const struct header *header)
{
    struct etl_file *file = &source->file;
    char *logger = etl_pool_alloc(pool, ETL_UTF8_SIZE(header->logger.size));

    etl_utf8_from_utf16(logger, header->logger);
    file->has_header = 1;
    file->logger = logger;
    file->clock = (int)header->clock;
    file->ticks_per_second = rate_of(header);
    file->windows_build = header->build;
    file->cpus = header->cpus;
    file->pointer_size = header->pointer_size;
    file->buffer_size = header->buffer_size;
    file->log_mode = header->mode;
    file->timer_resolution = header->timer_resolution;
    file->start_filetime = header->start_time;
    file->boot_filetime = header->boot_time;
    source->start_ticks = header->ticks;
    source->perf_hz = is_rate(header->perf_hz) ? header->perf_hz : file->ticks_per_second;
    source->log->cpu_mhz = header->cpu_mhz;
    describe_ending(source, header);
}

static int refuse_count(struct etl_source *source, struct etl_pool *pool, uint32_t count,
                        const char *what, int limit)
{
    return etl_log_refuse(source, ETL_ERROR_LIMIT,
                          etl_pool_printf(pool,
                                          "the header claims %" PRIu32 " %s, past the limit of %d",
                                          count, what, limit));
}

int etl_logfile_read(struct etl_source *source, struct etl_pool *pool, struct etl_span head)
{
    struct header header;

    if (etl_sniff(head) != ETL_CONTENT_TRACE)
        return ETL_OK;
    if (!take_header(head, &header))
        return etl_log_refuse(source, ETL_ERROR_FORMAT, "the file is cut short inside its header");
    if (header.windows_major == WINDOWS_XP)
        return etl_log_refuse(source, ETL_ERROR_UNSUPPORTED,
                              "a trace of Windows XP or Server 2003; libetl reads Vista and later");
    if (!is_rate(rate_of(&header)) || header.start_time < 0)
        return ETL_OK;
    if (header.buffer_size > ETL_MAX_BUFFER_SIZE)
        return refuse_count(source, pool, header.buffer_size, "bytes a buffer",
                            ETL_MAX_BUFFER_SIZE);
    if (header.cpus > ETL_MAX_CPUS)
        return refuse_count(source, pool, header.cpus, "processors", ETL_MAX_CPUS);
    describe(source, pool, &header);
    return ETL_OK;
}

bool etl_logfile_update(struct etl_source *source, struct etl_span head)
{
    struct header header;

    if (!take_header(head, &header) || header.ticks != source->start_ticks)
        return false;
    describe_ending(source, &header);
    return true;
}

void etl_logfile_assume(struct etl_source *source, int64_t first_ticks)
{
    struct etl_file *file = &source->file;
    bool is_date = first_ticks > FILETIME_OF_2000 && first_ticks < FILETIME_OF_2200;

    file->logger = "";
    file->clock = is_date ? ETL_CLOCK_SYSTEM_TIME : ETL_CLOCK_QPC;
    file->start_filetime = is_date ? first_ticks : 0;
    file->ticks_per_second = source->perf_hz = ETL_FILETIME_PER_SECOND;
    file->buffer_size = source->log->capacity;
    source->start_ticks = first_ticks;
}
