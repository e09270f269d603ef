#include "machine/history.h"

#include "base/clock.h"

#include <string.h>

struct lifetime {
    int64_t start;
    void *value;
};

struct lifetimes {
    struct lifetime latest;
    ETL_VECTOR(struct lifetime) earlier;
};

void *etl_history_at(const struct etl_history *history, uint64_t id, int64_t time)
{
    const struct lifetimes *all = etl_map_get(&history->ids, id, 0);
    size_t low = 0, high;

    if (!all || all->latest.start <= time)
        return all ? all->latest.value : NULL;
    for (high = all->earlier.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (all->earlier.items[middle].start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? all->earlier.items[low - 1].value : NULL;
}

void etl_history_begin(struct etl_history *history, struct etl_pool *pool, uint64_t id,
                       int64_t start, void *value)
{
    struct lifetimes *all = etl_map_get(&history->ids, id, 0);

    if (!all) {
        all = ETL_NEW(pool, struct lifetimes);
        all->latest = (struct lifetime){start, value};
        etl_map_put(&history->ids, pool, id, 0, all);
        return;
    }
    *ETL_PUSH(pool, &all->earlier) = all->latest;
    if (start == ETL_BEFORE_TRACE) {
        memmove(all->earlier.items + 1, all->earlier.items,
                (all->earlier.count - 1) * sizeof all->latest);
        all->earlier.items[0] = (struct lifetime){start, value};
    } else {
        all->latest = (struct lifetime){etl_max(start, all->latest.start), value};
    }
}

static struct etl_cell *begin_name(struct etl_history *names, struct etl_pool *pool, uint64_t key,
                                   int64_t start)
{
    struct etl_cell *cell = ETL_NEW(pool, struct etl_cell);

    etl_history_begin(names, pool, key, start, cell);
    return cell;
}

struct etl_cell *etl_history_name(struct etl_history *names, struct etl_pool *pool, uint64_t key,
                                  int64_t time)
{
    struct etl_cell *cell = etl_history_at(names, key, time);

    return cell ? cell : begin_name(names, pool, key, ETL_BEFORE_TRACE);
}

void etl_history_give_name(struct etl_history *names, struct etl_pool *pool, uint64_t key,
                           int64_t time, bool is_deleted, struct etl_cell name)
{
    struct etl_cell *cell = etl_history_name(names, pool, key, ETL_AFTER_TRACE);

    /* Opening a folder reads it just before its Create is logged, so that too names the past. */
    if (cell->type == ETL_CELL_NULL)
        *cell = name;
    if (is_deleted)
        begin_name(names, pool, key, time + 1);
    else if (etl_target_of(*cell) != etl_target_of(name))
        *begin_name(names, pool, key, time) = name;
}
