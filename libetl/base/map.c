#include "base/map.h"

#include "base/bytes.h"

#include <string.h>
#include <time.h>

static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 31) * UINT64_C(0xD6E8FEB86659FD93);
    value = (value ^ value >> 29) * UINT64_C(0x9E3779B97F4A7C15);
    return value ^ value >> 32;
}

void etl_map_seed(struct etl_map *map)
{
    struct timespec now = {0};

    clock_gettime(CLOCK_MONOTONIC, &now);
    map->seed_a = scramble((uint64_t)now.tv_nsec << 32 ^ (uint64_t)now.tv_sec ^ (uintptr_t)map) | 1;
    map->seed_b = scramble(map->seed_a) | 1;
}

static void grow(struct etl_map *map, struct etl_pool *pool)
{
    struct etl_map_slot *old = map->slots;
    size_t old_size = old ? map->mask + 1 : 0;
    size_t size = old ? old_size * 2 : 8;

    map->slots = memset(etl_pool_resize(pool, NULL, size, sizeof *old), 0, size * sizeof *old);
    map->mask = size - 1;
    if (!map->seed_a)
        etl_map_seed(map);
    for (size_t i = 0; i < old_size; i++) {
        if (old[i].value)
            *etl_map_probe(map, old[i].a, old[i].b) = old[i];
    }
    etl_pool_release(pool, old);
}

void etl_map_put(struct etl_map *map, struct etl_pool *pool, uint64_t a, uint64_t b, void *value)
{
    struct etl_map_slot *slot;

    if (map->count >= map->mask / 2)
        grow(map, pool);
    slot = etl_map_probe(map, a, b);
    map->count += !slot->value;
    *slot = (struct etl_map_slot){a, b, value};
}

void *etl_map_remove(struct etl_map *map, uint64_t a, uint64_t b)
{
    struct etl_map_slot *slot = map->slots ? etl_map_probe(map, a, b) : NULL;
    void *value = slot ? slot->value : NULL;
    size_t hole;

    if (!value)
        return NULL;
    /* Later slots of the run move back, so that no probe stops early at the hole. */
    hole = (size_t)(slot - map->slots);
    for (size_t at = (hole + 1) & map->mask; map->slots[at].value; at = (at + 1) & map->mask) {
        size_t home = etl_map_home(map, map->slots[at].a, map->slots[at].b);

        if (((at - home) & map->mask) >= ((at - hole) & map->mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = NULL;
    map->count--;
    return value;
}

static uint64_t hash_bytes(const struct etl_map *map, const uint8_t *bytes, size_t size)
{
    uint64_t hash = map->seed_b, tail = 0;

    for (; size >= 8; bytes += 8, size -= 8)
        hash = etl_map_fold(map, hash, etl_u64(bytes));
    while (size)
        tail = tail << 8 | bytes[--size];
    return (hash ^ hash >> 29 ^ tail) * map->seed_a;
}

static struct etl_dict_entry *find_in_chain(struct etl_dict_entry *entry, const void *key,
                                            size_t size)
{
    while (entry && size && memcmp(entry->key, key, size) != 0)
        entry = entry->same_hash;
    return entry;
}

struct etl_dict_entry *etl_dict_find(const struct etl_dict *dict, const void *key, size_t size)
{
    return find_in_chain(etl_map_get(&dict->map, hash_bytes(&dict->map, key, size), size), key,
                         size);
}

struct etl_dict_entry *etl_dict_enter(struct etl_dict *dict, struct etl_pool *pool, const void *key,
                                      size_t size)
{
    struct etl_dict_entry *chain, *entry;
    uint64_t hash;

    if (!dict->map.seed_a)
        etl_map_seed(&dict->map);
    hash = hash_bytes(&dict->map, key, size);
    chain = etl_map_get(&dict->map, hash, size);
    entry = find_in_chain(chain, key, size);
    if (entry)
        return entry;
    entry = etl_pool_alloc(pool, sizeof *entry + size + 1);
    entry->same_hash = chain;
    entry->size = size;
    if (size)
        memcpy(entry->key, key, size);
    etl_map_put(&dict->map, pool, hash, size, entry);
    return entry;
}
