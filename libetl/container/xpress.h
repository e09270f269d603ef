/* MS-XCA's plain LZ77, with which buffers are compressed. */
#ifndef ETL_CONTAINER_XPRESS_H
#define ETL_CONTAINER_XPRESS_H

#include <stddef.h>
#include <stdint.h>

/*
 * Expands until `out` is full, and returns the bytes that came out right: fewer than out_size if
 * the input ends early or is invalid. A match that runs past the end is cut, so that a buffer's
 * first bytes can be had alone.
 */
size_t etl_xpress_expand(const uint8_t *in, size_t in_size, uint8_t *out, size_t out_size);

#endif
