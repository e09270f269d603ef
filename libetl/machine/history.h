/* What an id stood for at each time, since ids and kernel addresses are reused. */
#ifndef ETL_MACHINE_HISTORY_H
#define ETL_MACHINE_HISTORY_H

#include "base/map.h"
#include "machine/cell.h"

/* The first member of what an id stands for. */
struct etl_lifetime {
    int64_t start;
    struct etl_lifetime *earlier; /* of the same id, or NULL */
};

/* Starts zeroed. */
struct etl_history {
    /*
     * Windows' process and thread ids are small multiples of four, so those need no hashing, and
     * neighbours share a cache line. The rest, and ids that came before their place, are in the
     * map.
     */
    ETL_VECTOR(struct etl_lifetime *) latest_by_quarter;
    struct etl_map latest, indexes;
    size_t id_count;
};

static inline struct etl_lifetime *etl_history_latest(const struct etl_history *history,
                                                      uint64_t id)
{
    if (id % 4 == 0 && id / 4 < history->latest_by_quarter.count &&
        history->latest_by_quarter.items[id / 4])
        return history->latest_by_quarter.items[id / 4];
    return etl_map_get(&history->latest, id, 0);
}

void *etl_history_search(struct etl_history *history, struct etl_pool *pool, uint64_t id,
                         int64_t time);

/* The latest lifetime that began at or before `time`, or NULL. */
static inline void *etl_history_at(struct etl_history *history, struct etl_pool *pool, uint64_t id,
                                   int64_t time)
{
    struct etl_lifetime *latest = etl_history_latest(history, id);

    return !latest || latest->start <= time ? latest : etl_history_search(history, pool, id, time);
}

/*
 * Adds a lifetime: the id's first if it starts at ETL_BEFORE_TRACE, otherwise its last, and then
 * no earlier than the one before. Returns another lifetime of the id, or NULL.
 */
void *etl_history_begin(struct etl_history *history, struct etl_pool *pool, uint64_t id,
                        struct etl_lifetime *lifetime);

/* Names of kernel addresses, such as file keys, which are often given only after their use. */

/* The cell that holds or will hold the key's name at that time. Show it through etl_late(). */
struct etl_cell *etl_history_name(struct etl_history *names, struct etl_pool *pool, uint64_t key,
                                  int64_t time);

/*
 * Names the key as far back as it had no name, and from now on unless the key is being deleted.
 * `name` points to something interned.
 */
void etl_history_give_name(struct etl_history *names, struct etl_pool *pool, uint64_t key,
                           int64_t time, bool is_deleted, struct etl_cell name);

#endif
