#include "schema/payload.h"

#include "base/text.h"
#include "container/timeline.h"

enum { IPV6_SIZE = 16, SID_HEADER_SIZE = 8, MOST_SUBAUTHORITIES = 15 };

/* A type that is stored as one little-endian number. The others have size 0. */
struct number_type {
    uint8_t size, type;
    bool is_plain; /* its bits are its value */
};

/* clang-format off */
#define NUMBER_TYPES(pointer_size) { \
    [ETL_IN_INT8] = {1, ETL_FIELD_SIGNED, false},    [ETL_IN_UINT8] = {1, ETL_FIELD_UNSIGNED, true}, \
    [ETL_IN_INT16] = {2, ETL_FIELD_SIGNED, false},   [ETL_IN_UINT16] = {2, ETL_FIELD_UNSIGNED, true}, \
    [ETL_IN_INT32] = {4, ETL_FIELD_SIGNED, false},   [ETL_IN_UINT32] = {4, ETL_FIELD_UNSIGNED, true}, \
    [ETL_IN_INT64] = {8, ETL_FIELD_SIGNED, true},    [ETL_IN_UINT64] = {8, ETL_FIELD_UNSIGNED, true}, \
    [ETL_IN_FLOAT] = {4, ETL_FIELD_REAL, false},     [ETL_IN_DOUBLE] = {8, ETL_FIELD_REAL, true}, \
    [ETL_IN_HEX_INT32] = {4, ETL_FIELD_HEX, true},   [ETL_IN_HEX_INT64] = {8, ETL_FIELD_HEX, true}, \
    [ETL_IN_FILETIME] = {8, ETL_FIELD_TIME, false},  [ETL_IN_TICKS] = {8, ETL_FIELD_TIME, false}, \
    [ETL_IN_BOOLEAN] = {4, ETL_FIELD_BOOL, true}, \
    [ETL_IN_POINTER] = {pointer_size, ETL_FIELD_HEX, true}, \
    [ETL_IN_SIZE] = {pointer_size, ETL_FIELD_UNSIGNED, true}}
/* clang-format on */

static const struct number_type numbers32[ETL_IN_TYPES] = NUMBER_TYPES(4);
static const struct number_type numbers64[ETL_IN_TYPES] = NUMBER_TYPES(8);

struct walk {
    struct etl_bytes bytes;
    const struct etl_event *event;
    const struct number_type *numbers;
    const struct etl_property *properties;
    uint64_t *latest;
    struct etl_value *unused, *end;
    const char *missing;
    bool numeric;
};

const char *etl_value_map_find(const struct etl_value_map *map, uint64_t value)
{
    size_t low = 0, high = map->count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (map->entries[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < map->count && map->entries[low].value == value ? map->entries[low].name : NULL;
}

static bool map_names(const struct etl_value_map *map, uint64_t value)
{
    if (!map->bits)
        return etl_value_map_find(map, value) != NULL;
    for (size_t i = 0; i < map->count; i++) {
        if (etl_bits_match(&map->entries[i], value))
            return true;
    }
    return false;
}

static bool take_data(struct walk *walk, uint64_t size, int type, struct etl_field *field)
{
    if (size > walk->bytes.left)
        return false;
    field->data = etl_take(&walk->bytes, (size_t)size);
    field->size = (uint32_t)size;
    field->type = type;
    return true;
}

static bool take_amount(struct walk *walk, struct etl_amount amount, uint64_t *value)
{
    switch (amount.kind) {
    case ETL_AMOUNT_FIELD:
        *value = walk->latest[amount.value];
        break;
    case ETL_AMOUNT_REST:
        *value = walk->bytes.left;
        break;
    case ETL_AMOUNT_PREFIX16:
        *value = etl_take_u16(&walk->bytes);
        break;
    case ETL_AMOUNT_PREFIX16_BIG_ENDIAN:
        *value = (uint64_t)etl_take_u8(&walk->bytes) << 8;
        *value |= etl_take_u8(&walk->bytes);
        break;
    case ETL_AMOUNT_PREFIX32:
        *value = etl_take_u32(&walk->bytes);
        break;
    default:
        *value = amount.value;
    }
    return !walk->bytes.overrun && *value <= UINT32_MAX;
}

static struct etl_span take_terminated(struct etl_bytes *bytes, size_t unit)
{
    return unit == 2 ? etl_take_wstr(bytes) : etl_take_astr(bytes);
}

/* Text in a buffer ends at its first zero. Counted text may hold zeros, except at its end. */
static void trim_text(struct etl_field *field, size_t unit, bool is_buffer)
{
    struct etl_bytes text = etl_bytes_of(field->data, field->size);

    if (is_buffer)
        field->size = (uint32_t)take_terminated(&text, unit).size;
    while (field->size >= unit && !field->data[field->size - 1] && !field->data[field->size - unit])
        field->size -= (uint32_t)unit;
}

static bool read_text(struct walk *walk, struct etl_amount length, size_t unit,
                      struct etl_field *field)
{
    bool is_buffer = length.kind == ETL_AMOUNT_FIXED || length.kind == ETL_AMOUNT_FIELD;
    uint64_t size;

    if (length.kind == ETL_AMOUNT_NONE) {
        if (walk->bytes.left < unit)
            return false;
        field->size = (uint32_t)take_terminated(&walk->bytes, unit).size;
        field->type = ETL_FIELD_TEXT;
        return true;
    }
    if (!take_amount(walk, length, &size) ||
        !take_data(walk, is_buffer ? size * unit : size, ETL_FIELD_TEXT, field))
        return false;
    trim_text(field, unit, is_buffer);
    return true;
}

static int binary_type(const struct walk *walk, unsigned out, const uint8_t *data, uint64_t size)
{
    if (out == ETL_OUT_STRING)
        return ETL_FIELD_TEXT;
    if ((out == ETL_OUT_IPV6 && size == IPV6_SIZE) || (out == ETL_OUT_IPV4 && size == 4))
        return ETL_FIELD_ADDRESS;
    if (out == ETL_OUT_SOCKET_ADDRESS && !walk->numeric &&
        ((size >= 8 && etl_u16(data) == ETL_FAMILY_IPV4) ||
         (size >= 24 && etl_u16(data) == ETL_FAMILY_IPV6)))
        return ETL_FIELD_ADDRESS;
    return ETL_FIELD_BINARY;
}

static bool read_binary(struct walk *walk, const struct etl_property *property,
                        struct etl_field *field)
{
    uint64_t size = IPV6_SIZE;
    bool has_size = property->length.kind == ETL_AMOUNT_NONE
                        ? property->out == ETL_OUT_IPV6
                        : take_amount(walk, property->length, &size);

    if (!has_size || !take_data(walk, size, ETL_FIELD_BINARY, field))
        return false;
    field->type = binary_type(walk, property->out, field->data, size);
    return true;
}

static bool read_sid(struct walk *walk, struct etl_field *field)
{
    const uint8_t *sid = walk->bytes.at;

    return walk->bytes.left >= SID_HEADER_SIZE && sid[0] == 1 && sid[1] <= MOST_SUBAUTHORITIES &&
           take_data(walk, SID_HEADER_SIZE + 4u * sid[1], ETL_FIELD_SID, field);
}

/* A zero stands for no user, unless a SID follows all the same, as in some real payloads. */
static bool read_wbem_sid(struct walk *walk, struct etl_field *field)
{
    struct etl_bytes start = walk->bytes;

    if (etl_take(&walk->bytes, 2 * (size_t)walk->event->pointer_size) && read_sid(walk, field))
        return true;
    walk->bytes = start;
    return etl_take_u32(&walk->bytes) == 0 && !walk->bytes.overrun &&
           take_data(walk, 0, ETL_FIELD_SID, field);
}

/* The FILETIME of a SYSTEMTIME, or -1 if that is no date. */
static int64_t filetime_of_systemtime(const uint8_t *at)
{
    static const int64_t days_before[] = {0,   31,  59,  90,  120, 151, 181,
                                          212, 243, 273, 304, 334, 365};
    int64_t year = etl_u16(at), month = etl_u16(at + 2), day = etl_u16(at + 6);
    int64_t hour = etl_u16(at + 8), minute = etl_u16(at + 10), second = etl_u16(at + 12);
    int64_t millisecond = etl_u16(at + 14), years = year - 1601, days;
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

    if (years < 0 || year > 9999 || month < 1 || month > 12 || day < 1 ||
        day > days_before[month] - days_before[month - 1] + (leap && month == 2) || hour > 23 ||
        minute > 59 || second > 59 || millisecond > 999)
        return -1;
    days = years * 365 + years / 4 - years / 100 + years / 400 + days_before[month - 1] +
           (leap && month > 2) + day - 1;
    return ((((days * 24 + hour) * 60 + minute) * 60 + second) * 1000 + millisecond) * 10000;
}

static bool read_systemtime(struct walk *walk, struct etl_field *field)
{
    if (!take_data(walk, 16, ETL_FIELD_TIME, field))
        return false;
    field->as.integer = filetime_of_systemtime(field->data);
    if (field->as.integer < 0)
        field->type = ETL_FIELD_BINARY;
    return true;
}

static int displayed_type(unsigned out, const struct etl_field *field)
{
    switch (out) {
    case ETL_OUT_SIGNED:
    case ETL_OUT_DURATION:
        return ETL_FIELD_SIGNED;
    case ETL_OUT_UNSIGNED:
    case ETL_OUT_PORT:
    case ETL_OUT_WIN32_ERROR:
        return ETL_FIELD_UNSIGNED;
    case ETL_OUT_HEX:
    case ETL_OUT_NTSTATUS:
    case ETL_OUT_HRESULT:
    case ETL_OUT_NDIS_STATUS:
    case ETL_OUT_NDIS_OID:
        return ETL_FIELD_HEX;
    case ETL_OUT_BOOLEAN:
        return ETL_FIELD_BOOL;
    case ETL_OUT_STRING:
        return field->size <= 2 ? ETL_FIELD_TEXT : field->type;
    case ETL_OUT_IPV4:
        return field->size == 4 ? ETL_FIELD_ADDRESS : field->type;
    case ETL_OUT_FILETIME:
        return field->size == 8 ? ETL_FIELD_TIME : field->type;
    default:
        return field->type;
    }
}

static void apply_display(const struct walk *walk, const struct etl_property *property,
                          struct etl_field *field)
{
    field->type = displayed_type(property->out, field);
    if (property->out == ETL_OUT_PORT && field->size >= 2)
        field->as.natural = (uint64_t)field->data[0] << 8 | field->data[1];
    if (property->map && !walk->numeric && map_names(property->map, field->as.natural))
        field->type = ETL_FIELD_NAMED;
    if (field->type == ETL_FIELD_TEXT)
        trim_text(field, field->size, false);
}

static void convert_real(struct etl_field *field)
{
    uint32_t bits = (uint32_t)field->as.natural;
    float single;

    if (field->size == sizeof single) {
        memcpy(&single, &bits, sizeof single);
        field->as.real = single;
    }
}

/* Turns the stored bits into what the property means by them. */
static void interpret(const struct walk *walk, const struct etl_property *property,
                      struct etl_field *field)
{
    uint64_t sign = UINT64_C(1) << (8 * field->size - 1);

    if (field->type == ETL_FIELD_REAL)
        convert_real(field);
    else if (property->out || property->map)
        apply_display(walk, property, field);
    if (field->type == ETL_FIELD_SIGNED)
        field->as.natural = (field->as.natural ^ sign) - sign;
    else if (field->type == ETL_FIELD_TIME && walk->numeric)
        field->type = ETL_FIELD_SIGNED;
    else if (property->in == ETL_IN_TICKS)
        field->as.integer =
            etl_source_filetime(etl_source_of(walk->event->file), field->as.integer);
}

static inline uint64_t load(const uint8_t *at, unsigned size)
{
    return size == 8 ? etl_u64(at) : size == 4 ? etl_u32(at) : size == 1 ? *at : etl_u16(at);
}

/* The hot path: most fields are numbers that need no interpreting. NULL if it does not fit. */
static inline struct etl_field *read_number(struct walk *walk, const struct etl_property *property)
{
    struct number_type number = walk->numbers[property->in];
    struct etl_value *value = walk->unused;
    const uint8_t *at = walk->bytes.at;
    uint64_t bits;

    if (number.size > walk->bytes.left || value == walk->end)
        return NULL;
    bits = load(at, number.size);
    walk->latest[property - walk->properties] = bits;
    walk->unused++;
    walk->bytes.at += number.size;
    walk->bytes.left -= number.size;
    *value = (struct etl_value){{property->name, NULL, NULL, at, {bits}, number.size, number.type},
                                property};
    if (property->out || property->map || !number.is_plain)
        interpret(walk, property, &value->field);
    return &value->field;
}

static bool read_members(struct walk *walk, const struct etl_property *property, size_t count,
                         const struct etl_field **link);

static bool read_compound(struct walk *walk, const struct etl_property *property,
                          struct etl_field *field)
{
    switch (property->in) {
    case ETL_IN_UTF16:
        return read_text(walk, property->length, 2, field);
    case ETL_IN_ANSI:
        return read_text(walk, property->length, 1, field);
    case ETL_IN_BINARY:
    case ETL_IN_PADDING:
        return read_binary(walk, property, field);
    case ETL_IN_GUID:
        return take_data(walk, sizeof(struct etl_guid), ETL_FIELD_GUID, field);
    case ETL_IN_SYSTEMTIME:
        return read_systemtime(walk, field);
    case ETL_IN_SID:
        return read_sid(walk, field);
    case ETL_IN_WBEM_SID:
        return read_wbem_sid(walk, field);
    case ETL_IN_EMPTY:
        return take_data(walk, 0, ETL_FIELD_TEXT, field);
    case ETL_IN_STRUCT:
        field->type = ETL_FIELD_STRUCT;
        return read_members(walk, property + 1, property->descendants, &field->first);
    default:
        return false;
    }
}

typedef bool reader(struct walk *walk, const struct etl_property *property,
                    struct etl_field *field);

/*
 * Appends what is not a lone number at **link. Of a struct or an array that does not fit, the part
 * that fits stays; anything else that does not fit takes no bytes.
 */
static bool read_with(reader *read, struct walk *walk, const struct etl_property *property,
                      const struct etl_field ***link)
{
    struct etl_bytes start = walk->bytes;
    struct etl_value *value = walk->unused;
    struct etl_field *field = &value->field;
    bool fits;

    if (value == walk->end)
        return false;
    walk->unused++;
    *value = (struct etl_value){{.name = property->name, .data = start.at}, property};
    fits = read(walk, property, field);
    if (!fits && !field->first) {
        walk->bytes = start;
        return false;
    }
    if (field->type >= ETL_FIELD_STRUCT)
        field->size = (uint32_t)(start.left - walk->bytes.left);
    if (property->in != ETL_IN_PADDING) {
        **link = field;
        *link = &field->next;
    }
    return fits;
}

static inline bool read_one(struct walk *walk, const struct etl_property *property,
                            const struct etl_field ***link)
{
    struct etl_field *field;

    if (!walk->numbers[property->in].size)
        return read_with(read_compound, walk, property, link);
    field = read_number(walk, property);
    if (!field)
        return false;
    **link = field;
    *link = &field->next;
    return true;
}

static bool read_characters(struct walk *walk, const struct etl_property *property, uint64_t count,
                            struct etl_field *field)
{
    size_t unit = walk->numbers[property->in].size;

    if (!take_data(walk, property->count.kind == ETL_AMOUNT_REST ? count : count * unit,
                   ETL_FIELD_TEXT, field))
        return false;
    trim_text(field, unit, true);
    return true;
}

static bool read_array(struct walk *walk, const struct etl_property *property,
                       struct etl_field *field)
{
    const struct etl_field **link = &field->first;
    bool to_the_end = property->count.kind == ETL_AMOUNT_REST;
    uint64_t count;

    if (!take_amount(walk, property->count, &count))
        return false;
    if (property->out == ETL_OUT_STRING && property->in >= ETL_IN_INT8 &&
        property->in <= ETL_IN_UINT16)
        return read_characters(walk, property, count, field);
    field->type = ETL_FIELD_ARRAY;
    for (; count && (walk->bytes.left || !to_the_end); count--) {
        if (!read_one(walk, property, &link))
            return to_the_end && !walk->missing;
    }
    return true;
}

static bool read_members(struct walk *walk, const struct etl_property *property, size_t count,
                         const struct etl_field **link)
{
    for (size_t i = 0; i < count; i += 1u + property[i].descendants) {
        if (!walk->bytes.left && property[i].optional)
            return true;
        if (property[i].count.kind == ETL_AMOUNT_NONE
                ? read_one(walk, &property[i], &link)
                : read_with(read_array, walk, &property[i], &link))
            continue;
        if (!walk->missing && !property[i].optional && property[i].in != ETL_IN_PADDING)
            walk->missing = property[i].name;
        return false;
    }
    return true;
}

size_t etl_payload_decode(const struct etl_event_schema *schema, const struct etl_event *event,
                          bool numeric, struct etl_values *values, struct etl_decoded *decoded)
{
    size_t size = (size_t)etl_min(event->payload_size, ETL_MAX_PAYLOAD);
    struct walk walk = {
        .bytes = etl_bytes_of(event->payload, size),
        .event = event,
        .numbers = event->pointer_size == 8 ? numbers64 : numbers32,
        .properties = schema->properties,
        .latest = values->latest,
        .unused = values->items,
        .end =
            values->items + schema->property_count + ETL_SPARE_VALUES + ETL_VALUES_PER_BYTE * size,
        .numeric = numeric,
    };

    decoded->names = &schema->names;
    decoded->first = NULL;
    read_members(&walk, schema->properties, schema->property_count, &decoded->first);
    decoded->missing = walk.missing;
    decoded->rest = walk.bytes.at;
    decoded->rest_size = (uint32_t)(event->payload_size - size + walk.bytes.left);
    return (size_t)(walk.unused - values->items);
}
