/* One pass over a time line: buffers are loaded ahead on other threads and merged by time. */
#ifndef ETL_CONTAINER_READER_H
#define ETL_CONTAINER_READER_H

#include "container/census.h"

/*
 * Buffers that stand for stored ones whose records describe earlier times, as compact context
 * switches do. They join the merge, and are not counted as stored records.
 */
struct etl_derived_buffers {
    const struct etl_extent *extents; /* sorted by the first_time of the derived records */
    size_t count;
    const void *context;
    /* Writes the records that stand for `records`, and returns their size; with NULL, only that. */
    size_t (*derive)(const void *context, size_t index, struct etl_span records, uint8_t *out);
};

struct etl_reader_options {
    const struct etl_trace_options *trace;     /* jobs and progress */
    const struct etl_hook_set *wanted;         /* NULL: every record */
    const struct etl_derived_buffers *derived; /* or NULL */
    struct etl_hook_set *seen; /* or NULL; gains the hooks of all records, at the end */
    size_t first_extent;       /* to go on with a file that has grown */
    /* Or NULL. Gets the tallies of all stored records, wanted or not, in no order of time. */
    void (*count)(void *context, const struct etl_tally *tally);
    void *context;
};

struct etl_reader;

/* What the options point to must outlive the reader. Returns NULL without memory. */
struct etl_reader *etl_reader_open(struct etl_timeline *timeline,
                                   const struct etl_reader_options *options,
                                   struct etl_error *error);

/* The next record, or NULL at the end or after a failure. Needs no etl_try(). */
const struct etl_record *etl_reader_next(struct etl_reader *reader);

/* After NULL: ETL_OK at the end, or what went wrong. */
int etl_reader_status(const struct etl_reader *reader, struct etl_error *error);

void etl_reader_close(struct etl_reader *reader);

#endif
