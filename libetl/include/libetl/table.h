/* Analyses: a trace goes in, named tables come out. The conventions are in libetl.h. */
#ifndef LIBETL_TABLE_H
#define LIBETL_TABLE_H

#include <libetl/trace.h>

#ifdef __cplusplus
extern "C" {
#endif

enum etl_cell_type { ETL_CELL_NULL, ETL_CELL_INTEGER, ETL_CELL_REAL, ETL_CELL_TEXT, ETL_CELL_BOOL };

/* One value of a row. What is unknown is ETL_CELL_NULL. This layout is frozen. */
struct etl_cell {
    int type; /* an etl_cell_type */
    union {
        int64_t integer; /* also ETL_CELL_BOOL's 0 or 1 */
        double real;
        const char *text;
    } as;
};

enum etl_unit {
    ETL_UNIT_NONE,    /* a name or an id */
    ETL_UNIT_COUNT,   /* a number of things */
    ETL_UNIT_NS,      /* a length of time */
    ETL_UNIT_TIME_NS, /* a point in time, since the trace's start */
    ETL_UNIT_BYTES,
    ETL_UNIT_PERCENT
};

/* How a column behaves when rows with the same key are merged. */
enum etl_role {
    ETL_ROLE_KEY,
    ETL_ROLE_LABEL, /* describes the row; any known value stands */
    ETL_ROLE_SUM,
    ETL_ROLE_MIN,
    ETL_ROLE_MAX,
    ETL_ROLE_PERCENTILE /* read from the merged histogram */
};

struct etl_column {
    const char *name;
    const char *meaning;
    int type;          /* an etl_cell_type; any cell may be ETL_CELL_NULL instead */
    int unit;          /* an etl_unit */
    int role;          /* an etl_role */
    unsigned permille; /* of ETL_ROLE_PERCENTILE: 990 for p99 */
    int is_detail;     /* 1: a narrow display for people may leave it out */
};

enum etl_table_kind {
    ETL_TABLE_KEYED,     /* a row per key */
    ETL_TABLE_HISTOGRAM, /* keyed; its last columns are a bucket's two bounds and its count */
    ETL_TABLE_WORST,     /* the few heaviest instances */
    ETL_TABLE_EVENTS,    /* a row per event, streamed */
    ETL_TABLE_FINDINGS   /* sentences: severity (problem, warning, note), start_ns, end_ns, text,
                            command */
};

/*
 * A table that summaries store always will be. The other flags, like a column's is_detail, are
 * advice, which a later version may change.
 */
enum etl_table_flag {
    ETL_TABLE_IN_SUMMARY = 1,  /* its keys compare between runs, or it is evidence */
    ETL_TABLE_IS_DETAIL = 2,   /* a display for people shows it only when asked */
    ETL_TABLE_IS_OPTIONAL = 4, /* its analysis is of use without it, when its events are lacking */
    ETL_TABLE_IS_COST = 8      /* more of its weight is worse, so comparisons of runs judge it */
};

/* The filters that a table heeds besides the window. */
enum etl_filter_flag {
    ETL_FILTER_PROCESS = 1, /* process, pids and tids */
    ETL_FILTER_CPU = 2,
    ETL_FILTER_DRIVER = 4,
    ETL_FILTER_DISK = 8
};

struct etl_table {
    const char *name; /* "files", or the analysis and a dot first: "dpcisr.drivers" */
    const char *title;
    const char *meaning;
    const char *weight; /* the column that ranks rows, heaviest first; NULL for key order */
    int kind;           /* an etl_table_kind */
    unsigned flags;     /* etl_table_flag bits */
    unsigned filters;   /* etl_filter_flag bits */
    size_t column_count;
};

/* The table at `index`, or NULL past the last; an analysis's main table comes first. Static. */
const struct etl_table *etl_table_at(size_t index);

/* The table of that name, or NULL. Static. */
const struct etl_table *etl_table_find(const char *name);

/* The column at `index`, or NULL past the last. Static. */
const struct etl_column *etl_table_column(const struct etl_table *table, size_t index);

/* The index of the column of that name, or -1. */
int etl_table_find_column(const struct etl_table *table, const char *name);

/* The results of one pass over a trace. */
typedef struct etl_analysis etl_analysis;

struct etl_analysis_options {
    size_t size;
    const struct etl_filter *filter;
    size_t worst;         /* rows in tables of kind ETL_TABLE_WORST; 0: 20 */
    int64_t dpc_limit_ns; /* 0: Microsoft's guidance, 100 us */
    int64_t isr_limit_ns; /* 0: Microsoft's guidance, 25 us */
    int64_t interval_ns;  /* of tables over time; 0: chosen from the trace's length */
};

/*
 * Computes the named tables in one pass. Tables whose events the trace lacks fail only
 * etl_rows_open(). Fails with ETL_ERROR_USAGE on an unknown name or a bad filter, and on a
 * trace of several recordings, unless only "files", "info." and "schemas." tables are named.
 */
etl_analysis *etl_analysis_open(etl_trace *trace, const char *const *tables, size_t count,
                                const struct etl_analysis_options *options,
                                struct etl_error *error);

/* Close its rows first. */
void etl_analysis_close(etl_analysis *analysis);

/* The part of the time line that was analysed: the window, cut to the trace. Cannot fail. */
void etl_analysis_span(const etl_analysis *analysis, int64_t *from_ns, int64_t *to_ns);

typedef struct etl_rows etl_rows;

/*
 * Opens one of the analysis's tables, any number of times. A table of kind ETL_TABLE_EVENTS reads
 * the trace again as its rows are pulled. Fails with ETL_ERROR_NO_EVENTS if the trace cannot
 * serve the table, and with ETL_ERROR_USAGE if it was not named.
 */
etl_rows *etl_rows_open(etl_analysis *analysis, const char *table, struct etl_error *error);

/*
 * Returns 1 and lends an array with a cell per column until the next call, or 0 at the end. A
 * per-event table can fail as reading can; any other only without memory.
 */
int etl_rows_next(etl_rows *rows, const struct etl_cell **cells, struct etl_error *error);

void etl_rows_close(etl_rows *rows);

/*
 * Durations in nanoseconds, in buckets of 128 an octave, so that percentiles are within 1%
 * and stay so when histograms are merged. A histogram serves one thread at a time.
 */
typedef struct etl_histogram etl_histogram;

/* The histogram behind the current row's percentiles, or NULL if it has none. Lent like the row. */
const etl_histogram *etl_rows_histogram(const etl_rows *rows);

/* An empty histogram, or NULL without memory. */
etl_histogram *etl_histogram_new(struct etl_error *error);

void etl_histogram_free(etl_histogram *histogram);

/*
 * Adds `count` values. To merge, add another histogram's buckets by their high_ns. Fails only
 * without memory.
 */
int etl_histogram_add(etl_histogram *histogram, int64_t value_ns, uint64_t count,
                      struct etl_error *error);

/*
 * Gives the bucket (low_ns, high_ns] at `index` among those in use, ascending. Returns 0 past the
 * last.
 */
int etl_histogram_bucket(const etl_histogram *histogram, size_t index, int64_t *low_ns,
                         int64_t *high_ns, uint64_t *count);

/*
 * The nearest-rank percentile, or -1 of an empty histogram. min_ns and max_ns are the exact
 * extremes, which buckets do not keep: pass the row's, or 0 and INT64_MAX.
 */
int64_t etl_histogram_percentile(const etl_histogram *histogram, unsigned permille, int64_t min_ns,
                                 int64_t max_ns);

#ifdef __cplusplus
}
#endif

#endif
