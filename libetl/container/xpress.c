#include "container/xpress.h"

#include "base/bytes.h"

#include <string.h>

enum {
    GROUP_ITEMS = 32,
    WIDE_COPY = 32,
    LONGEST_MATCH_CODE = 10,
    /* With this much left, a whole group and its wide copies need no check of the input. */
    FAST_INPUT = 4 + GROUP_ITEMS * LONGEST_MATCH_CODE + WIDE_COPY,
    FAST_OUTPUT = GROUP_ITEMS + 2 * WIDE_COPY,
    NO_NIBBLE = -1
};

struct stream {
    struct etl_bytes in;
    uint8_t *start, *out, *end;
    int nibble;
    uint64_t flags; /* those left of the group, from the top bit down, then a 1 that ends them */
};

#define NO_FLAGS (UINT64_C(1) << 63)

static uint64_t group_flags(uint32_t word)
{
    return (uint64_t)word << 32 | UINT64_C(1) << 31;
}

/* The length of a match whose three bits were all set, or 0 if it is invalid. */
static inline uint64_t long_length(struct etl_bytes *in, int *nibble)
{
    uint32_t value = (uint32_t)*nibble;

    if (*nibble == NO_NIBBLE) {
        value = etl_take_u8(in);
        *nibble = (int)(value >> 4);
        value &= 15;
    } else {
        *nibble = NO_NIBBLE;
    }
    if (value < 15)
        return value + 10;
    value = etl_take_u8(in);
    if (value < 255)
        return value + 25;
    value = etl_take_u16(in);
    if (!value)
        value = etl_take_u32(in);
    return value < 22 ? 0 : (uint64_t)value + 3;
}

/* May write up to WIDE_COPY bytes past the match. */
static inline void copy_wide(uint8_t *out, size_t distance, size_t length)
{
    const uint8_t *from = out - distance;
    size_t done = 0;

    if (distance >= 16) {
        do {
            memcpy(out + done, from + done, 16);
            memcpy(out + done + 16, from + done + 16, 16);
            done += WIDE_COPY;
        } while (done < length);
    } else if (distance >= 8) {
        for (; done < length; done += 8)
            memcpy(out + done, from + done, 8);
    } else {
        for (; done < length; done++)
            out[done] = from[done];
    }
}

/* Runs while both ends are far, and stops before any item that needs care. */
static void expand_fast(struct stream *stream)
{
    const uint8_t *in = stream->in.at, *in_end = in + stream->in.left;
    uint8_t *out = stream->out;
    uint64_t flags = NO_FLAGS;
    int nibble = stream->nibble;

    while (flags == NO_FLAGS && in_end - in >= FAST_INPUT && stream->end - out >= FAST_OUTPUT) {
        flags = group_flags(etl_u32(in));
        in += 4;
        for (;;) {
            unsigned literals = etl_leading_zeros(flags);
            struct etl_bytes code;
            int held = nibble;
            uint64_t length;
            size_t distance;

            memcpy(out, in, WIDE_COPY);
            in += literals;
            out += literals;
            flags <<= literals;
            if (flags == NO_FLAGS)
                break;
            code = etl_bytes_of(in + 2, LONGEST_MATCH_CODE);
            distance = (etl_u16(in) >> 3) + 1u;
            length = (in[0] & 7) < 7 ? (in[0] & 7) + 3u : long_length(&code, &held);
            if (!length || distance > (size_t)(out - stream->start) ||
                length + FAST_OUTPUT > (uint64_t)(stream->end - out))
                break;
            copy_wide(out, distance, (size_t)length);
            out += length;
            in = code.at;
            nibble = held;
            flags <<= 1;
        }
    }
    stream->in = etl_bytes_of(in, (size_t)(in_end - in));
    stream->out = out;
    stream->flags = flags;
    stream->nibble = nibble;
}

static bool expand_match(struct stream *stream)
{
    uint16_t code = etl_take_u16(&stream->in);
    size_t distance = (code >> 3) + 1u;
    uint64_t length = (code & 7) < 7 ? (code & 7) + 3u : long_length(&stream->in, &stream->nibble);

    if (stream->in.overrun || !length || distance > (size_t)(stream->out - stream->start))
        return false;
    for (; length && stream->out < stream->end; length--, stream->out++)
        *stream->out = *(stream->out - distance);
    return true;
}

static bool expand_item(struct stream *stream)
{
    bool is_match;

    if (stream->flags == NO_FLAGS)
        stream->flags = group_flags(etl_take_u32(&stream->in));
    is_match = stream->flags >> 63;
    stream->flags <<= 1;
    if (!stream->in.left)
        return false;
    if (is_match)
        return expand_match(stream);
    *stream->out++ = etl_take_u8(&stream->in);
    return true;
}

size_t etl_xpress_expand(const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size)
{
    struct stream stream = {
        etl_bytes_of(in, in_size), out, out, out + out_size, NO_NIBBLE, NO_FLAGS};

    expand_fast(&stream);
    while (stream.out < stream.end && expand_item(&stream))
        continue;
    return (size_t)(stream.out - out);
}
