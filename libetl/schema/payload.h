/* The one payload decoder: bytes and a schema in, a tree of values out. */
#ifndef ETL_SCHEMA_PAYLOAD_H
#define ETL_SCHEMA_PAYLOAD_H

#include "schema/model.h"

enum {
    ETL_MAX_PAYLOAD = 0xFFFF,
    /* An event may have one value per property, and so many more per byte of its payload. */
    ETL_VALUES_PER_BYTE = 2,
    ETL_SPARE_VALUES = 256,
    ETL_MAX_VALUES = ETL_MAX_PROPERTIES + ETL_SPARE_VALUES + ETL_VALUES_PER_BYTE * ETL_MAX_PAYLOAD
};

/* Windows' numbers for the families of socket addresses. */
enum { ETL_FAMILY_IPV4 = 2, ETL_FAMILY_IPV6 = 23 };

struct etl_value {
    struct etl_field field; /* first, so that a lent field leads back here */
    const struct etl_property *property;
};

static inline const struct etl_property *etl_property_of(const struct etl_field *field)
{
    return ((const struct etl_value *)field)->property;
}

/* Room for one event's values. Large, but an event touches only what it needs. */
struct etl_values {
    uint64_t latest[ETL_MAX_PROPERTIES]; /* by property, for counts and lengths by reference */
    struct etl_value items[ETL_MAX_VALUES];
};

/* Returns how many of values->items it used. */
size_t etl_payload_decode(const struct etl_event_schema *schema, const struct etl_event *event,
                          bool numeric, struct etl_values *values, struct etl_decoded *decoded);

/* The name that a value map gives to `value`, or NULL. */
const char *etl_value_map_find(const struct etl_value_map *map, uint64_t value);

/* Whether an entry of a bit map applies. An entry for zero applies to zero alone. */
static inline bool etl_bits_match(const struct etl_value_name *entry, uint64_t value)
{
    return entry->value ? (value & entry->value) == entry->value : !value;
}

#endif
