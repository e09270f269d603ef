/* What an id stood for at each time, since ids and kernel addresses are reused. */
#ifndef ETL_MACHINE_HISTORY_H
#define ETL_MACHINE_HISTORY_H

#include "base/map.h"
#include "machine/cell.h"

/* Starts zeroed. */
struct etl_history {
    struct etl_map ids;
};

/* The value of the latest lifetime that began at or before `time`, or NULL. */
void *etl_history_at(const struct etl_history *history, uint64_t id, int64_t time);

/* Begins a lifetime: the id's first if `start` is ETL_BEFORE_TRACE, otherwise its last. */
void etl_history_begin(struct etl_history *history, struct etl_pool *pool, uint64_t id,
                       int64_t start, void *value);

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
