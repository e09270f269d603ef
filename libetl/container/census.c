#include "container/census.h"

#include <stdlib.h>

static struct etl_tally *begin_tally(struct etl_census *census, const struct etl_record *record)
{
    if (census->count == census->capacity) {
        size_t capacity = 2 * census->capacity + 16;
        struct etl_tally *items = realloc(census->items, capacity * sizeof *items);

        if (!items)
            return NULL;
        census->items = items;
        census->capacity = capacity;
    }
    census->items[census->count] = (struct etl_tally){.first = *record};
    return &census->items[census->count++];
}

bool etl_census_count(struct etl_census *census, struct etl_census_hints *hints,
                      const struct etl_record *record)
{
    struct etl_tally *tally = etl_census_find(census, hints, record->hook, record->version);

    if (!tally) {
        hints->place[record->hook] = (uint32_t)census->count;
        tally = begin_tally(census, record);
    }
    if (tally)
        etl_tally_add(tally, etl_record_size(record));
    return tally != NULL;
}
