/*
 * Hash maps. Each is seeded differently on every run, so that a trace cannot choose colliding
 * keys; for the same reason they cannot be iterated. Both kinds start zeroed.
 */
#ifndef ETL_BASE_MAP_H
#define ETL_BASE_MAP_H

#include "base/pool.h"

struct etl_map_slot {
    uint64_t a, b;
    void *value;
};

/* From a pair of numbers to a pointer that is not NULL. */
struct etl_map {
    struct etl_map_slot *slots;
    size_t mask, count;
    uint64_t seed_a, seed_b;
};

static inline size_t etl_map_home(const struct etl_map *map, uint64_t a, uint64_t b)
{
    uint64_t hash = a * map->seed_a + b * map->seed_b;

    hash = (hash ^ hash >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    return (size_t)(hash >> 32) & map->mask;
}

/* The key's slot, or the empty one where it belongs. The map must have slots. */
static inline struct etl_map_slot *etl_map_probe(const struct etl_map *map, uint64_t a, uint64_t b)
{
    size_t at = etl_map_home(map, a, b);

    while (map->slots[at].value && (map->slots[at].a != a || map->slots[at].b != b))
        at = (at + 1) & map->mask;
    return &map->slots[at];
}

static inline void *etl_map_get(const struct etl_map *map, uint64_t a, uint64_t b)
{
    return map->slots ? etl_map_probe(map, a, b)->value : NULL;
}

/* Must come before etl_map_fold(). Other uses of a map need no such call. */
void etl_map_seed(struct etl_map *map);

/* Hashes a longer key, a word at a time, for use as one of the two numbers. */
static inline uint64_t etl_map_fold(const struct etl_map *map, uint64_t hash, uint64_t word)
{
    word *= map->seed_b;
    return (hash ^ hash >> 29 ^ word ^ word >> 32) * map->seed_a;
}

/* Adds or replaces. */
void etl_map_put(struct etl_map *map, struct etl_pool *pool, uint64_t a, uint64_t b, void *value);

/* The key's value, which is a new zeroed object of that size if it had none. */
static inline void *etl_map_enter(struct etl_map *map, struct etl_pool *pool, uint64_t a,
                                  uint64_t b, size_t size)
{
    void *value = etl_map_get(map, a, b);

    if (!value) {
        value = etl_pool_alloc(pool, size);
        etl_map_put(map, pool, a, b, value);
    }
    return value;
}

#define ETL_MAP_ENTER(map, pool, a, b, type) ((type *)etl_map_enter(map, pool, a, b, sizeof(type)))

/* Returns the value that was removed, or NULL. */
void *etl_map_remove(struct etl_map *map, uint64_t a, uint64_t b);

struct etl_dict_entry {
    struct etl_dict_entry *same_hash;
    void *value; /* the user's; NULL in a new entry */
    uint64_t size;
    char key[]; /* aligned to 8, and followed by a zero byte */
};

/* From bytes to an entry that never moves, which also makes it a set of interned strings. */
struct etl_dict {
    struct etl_map map;
};

struct etl_dict_entry *etl_dict_find(const struct etl_dict *dict, const void *key, size_t size);

/* Finds or adds. */
struct etl_dict_entry *etl_dict_enter(struct etl_dict *dict, struct etl_pool *pool, const void *key,
                                      size_t size);

#endif
