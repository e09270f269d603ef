/*
 * Writes a small file that costs about as much to read as the limits allow: records that pack
 * well, nearly as many as a file of 3 MB may hold, and noise to make up that size.
 * usage: make-hostile KIND OUTPUT
 */
#include "builder/builder.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    FILE_BYTES = 3 << 20,
    RECORD_BYTES = 150 << 20,
    LEAST_RECORD = 48, /* what the limit counts for a shorter one */
    ELEMENTS = 4000,
    CPUS = 4
};

static const struct etl_guid provider = {{0x11, 0x22, 0x33}};

/* Neighbours differ in few bytes, so that they pack. */
static int64_t time_of(uint32_t i)
{
    return US(10) * (1 + i / 4096);
}

static void add_dpcs(struct builder *trace, uint32_t i)
{
    ADD(trace, dpc, .start = time_of(i) - US(1), .end = time_of(i), .routine = KERNEL(0x1000));
}

static void add_routines(struct builder *trace, uint32_t i)
{
    ADD(trace, dpc, .start = time_of(i) - US(1), .end = time_of(i), .routine = KERNEL(i / 4));
}

static void add_threads(struct builder *trace, uint32_t i)
{
    ADD(trace, cswitch, .time = time_of(i), .from = 4 + i / 8 * 4, .to = 4 + (i + 1) / 8 * 4);
}

static void add_requests(struct builder *trace, uint32_t i)
{
    ADD(trace, disk, .start = US(1), .end = time_of(i), .bytes = 512, .file_key = i / 4, .tid = 4);
}

static void add_described(struct builder *trace, uint32_t i, struct etl_span fields,
                          struct etl_span payload)
{
    ADD(trace, tracelogging, .provider_name = "P", .name = "E", .fields = fields,
        .event = {.time = time_of(i), .provider = &provider, .payload = payload});
}

static void add_array(struct builder *trace, uint32_t i, struct etl_span fields, size_t width)
{
    static uint8_t payload[2 + 8 * ELEMENTS];

    memset(payload, 0x3D, sizeof payload);
    etl_put_u16(payload, ELEMENTS);
    add_described(trace, i, fields, (struct etl_span){payload, 2 + width * ELEMENTS});
}

static void add_bytes(struct builder *trace, uint32_t i)
{
    add_array(trace, i, LITERAL("b\0\x44"), 1);
}

static void add_reals(struct builder *trace, uint32_t i)
{
    add_array(trace, i, LITERAL("r\0\x4C"), 8);
}

/* An array of structs whose one member has a long name. */
static void add_names(struct builder *trace, uint32_t i)
{
    static uint8_t fields[1000] = "s\0\xD8\x01";

    memset(fields + 4, 'n', sizeof fields - 6);
    fields[sizeof fields - 1] = 4;
    add_array(trace, i, (struct etl_span){fields, sizeof fields}, 1);
}

static const struct kind {
    const char *name;
    void (*add)(struct builder *trace, uint32_t i);
} kinds[] = {{"dpcs", add_dpcs},         {"routines", add_routines}, {"threads", add_threads},
             {"requests", add_requests}, {"bytes", add_bytes},       {"reals", add_reals},
             {"names", add_names}};

static void add_noise(struct builder *trace, int64_t bytes)
{
    uint8_t noise[4096];
    uint64_t state = 1;

    for (; bytes > 0; bytes -= (int64_t)sizeof noise) {
        for (size_t i = 0; i < sizeof noise; i++) {
            state = state * UINT64_C(6364136223846793005) + 1;
            noise[i] = (uint8_t)(state >> 56);
        }
        ADD(trace, modern, .time = SECONDS(1), .provider = &provider,
            .payload = {noise, sizeof noise});
    }
}

/* Returns the file's size. */
static int64_t build(const struct kind *kind, const char *path, int64_t noise)
{
    struct builder *trace = BUILDER(path, .cpus = CPUS, .compressed = true, .streamed = true);
    struct stat status;

    for (uint32_t i = 0; i < RECORD_BYTES / LEAST_RECORD && builder_size(trace) < RECORD_BYTES; i++)
        kind->add(trace, i);
    add_noise(trace, noise);
    builder_finish(trace);
    return stat(path, &status) == 0 ? status.st_size : 0;
}

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 3 && i < ETL_COUNT_OF(kinds); i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            return build(&kinds[i], argv[2], FILE_BYTES - build(&kinds[i], argv[2], 0)) == 0;
    fputs("usage: make-hostile KIND OUTPUT\n", stderr);
    return 2;
}
