/* What the gate reads from a table's description, so that it knows no analysis by name. */
#ifndef GATE_COLUMNS_H
#define GATE_COLUMNS_H

#include "output/catalog.h"

#include <stdbool.h>

/* Those that give an index give NO_COLUMN if the table has no such column. */

/* The first column with this role and unit. */
size_t column_with(const struct etl_table *table, int role, int unit);

/*
 * What a row amounts to: the table's weight if that is a sum, or its first sum of times or counts.
 */
size_t total_column(const struct etl_table *table);

/* What makes a row heavy: the table's weight, or else its total. */
size_t weight_column(const struct etl_table *table);

/* When a row's longest instance began or, where a row is one instance, when that did. */
size_t instant_column(const struct etl_table *table);

/* The percentile that comparisons watch: p99. */
size_t tail_column(const struct etl_table *table);

/* Whether a row stands for a key, rather than for one instance. */
bool is_keyed(const struct etl_table *table);

#endif
