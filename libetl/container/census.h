/* Counting kernel records on the threads that load them, so that they need not pass the merge. */
#ifndef ETL_CONTAINER_CENSUS_H
#define ETL_CONTAINER_CENSUS_H

#include "container/record.h"

/* Below this, a hook and a version fix a record's kind. */
enum { ETL_TALLIED_HOOKS = ETL_HOOK(ETL_KERNEL_GROUPS, 0) };

/* Records of one buffer with the same hook and version. */
struct etl_tally {
    struct etl_record first;
    uint32_t count, bytes;
};

/* A buffer's tallies. Starts zeroed; `items` is from the heap. */
struct etl_census {
    struct etl_tally *items;
    size_t count, capacity;
};

/* Where each hook's tally may be. A stale place is harmless, so it is never cleared. */
struct etl_census_hints {
    uint32_t place[ETL_TALLIED_HOOKS];
};

/* The tally that is at hand for that hook and version, or NULL. */
static inline struct etl_tally *etl_census_find(const struct etl_census *census,
                                                const struct etl_census_hints *hints, unsigned hook,
                                                unsigned version)
{
    uint32_t place = hints->place[hook];
    struct etl_tally *tally = place < census->count ? &census->items[place] : NULL;

    return tally && tally->first.hook == hook && tally->first.version == version ? tally : NULL;
}

static inline void etl_tally_add(struct etl_tally *tally, uint32_t size)
{
    tally->count++;
    tally->bytes += size;
}

/* Takes a record with a hook below ETL_TALLIED_HOOKS. False without memory. */
bool etl_census_count(struct etl_census *census, struct etl_census_hints *hints,
                      const struct etl_record *record);

#endif
