/*
 * Loads a pass's buffers ahead on other threads, and hands them over in the order of their first
 * times.
 */
#ifndef ETL_CONTAINER_PREFETCH_H
#define ETL_CONTAINER_PREFETCH_H

#include "container/block.h"

struct etl_prefetch;

/* The arguments must outlive it. NULL without memory. */
struct etl_prefetch *etl_prefetch_open(const struct etl_timeline *timeline,
                                       const struct etl_reader_options *options);

/* What etl_prefetch_take() will load next; its extent is NULL at the end. */
struct etl_job etl_prefetch_upcoming(const struct etl_prefetch *prefetch);

/* Not at the end. NULL without memory. */
struct etl_block *etl_prefetch_take(struct etl_prefetch *prefetch);

void etl_prefetch_give_back(struct etl_prefetch *prefetch, struct etl_block *block);

/* At the end: adds the hooks of all records, wanted or not. */
void etl_prefetch_seen(const struct etl_prefetch *prefetch, struct etl_hook_set *seen);

/* Blocks that were not given back stay the caller's. */
void etl_prefetch_close(struct etl_prefetch *prefetch);

#endif
