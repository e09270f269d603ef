#include "analysis/pass.h"

#include "kernel/switch.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#define TOP_BIT UINT32_C(0x80000000)

static struct etl_run *run_of(struct etl_pass *pass, const struct etl_analyzer *analyzer)
{
    struct etl_run *run = pass->runs;

    while (run < pass->runs + pass->run_count && run->analyzer != analyzer)
        run++;
    if (run < pass->runs + pass->run_count)
        return run;
    assert(pass->run_count < ETL_MOST_ANALYZERS);
    pass->pool.escape = &pass->trace->escape;
    *run = (struct etl_run){
        .state = etl_pool_alloc(&pass->pool, analyzer->state_size),
        .results = etl_pool_array(&pass->pool, analyzer->table_count, sizeof *run->results),
        .pool = &pass->pool,
        .machine = etl_trace_machine(pass->trace, 0),
        .clock = &pass->trace->timeline.clock,
        .selection = pass->selection,
        .options = pass->options,
        .trace = pass->trace,
        .analyzer = analyzer,
        .texts = &pass->texts,
        .wanted = ETL_NEW(&pass->pool, struct etl_hook_set),
        .parts = analyzer->parts,
    };
    pass->run_count++;
    return run;
}

struct etl_result *etl_pass_want(struct etl_pass *pass, const struct etl_analyzer *analyzer,
                                 const struct etl_table_def *def)
{
    struct etl_run *run = run_of(pass, analyzer);

    /* Findings are drawn from the tables that people are shown, but for the longest. */
    for (size_t i = 0; i < analyzer->table_count; i++) {
        const struct etl_table_def *other = &analyzer->tables[i];
        bool is_shown = other->table.kind != ETL_TABLE_EVENTS &&
                        !(other->table.flags & ETL_TABLE_IS_DETAIL) && !other->describe;

        if (!run->results[i] &&
            (other == def || (def->table.kind == ETL_TABLE_FINDINGS && is_shown)))
            run->results[i] = etl_result_new(run->pool, run->machine, other, pass->options->worst);
    }
    return run->results[def - analyzer->tables];
}

void etl_pass_begin(struct etl_pass *pass)
{
    for (size_t i = 0; i < pass->run_count; i++) {
        struct etl_run *run = &pass->runs[i];

        if (run->analyzer->hooks)
            etl_hook_set_add(run->wanted, run->analyzer->hooks);
        if (run->analyzer->begin)
            run->analyzer->begin(run);
        for (unsigned hook = etl_hook_set_next(run->wanted, 0); hook < ETL_HOOKS;
             hook = etl_hook_set_next(run->wanted, hook + 1))
            pass->readers[hook] |= TOP_BIT >> i;
        etl_hook_set_join(&pass->wanted, run->wanted);
        pass->parts |= run->parts;
    }
    pass->wanted.has[ETL_HOOK_SWITCH_BATCH] |= pass->wanted.has[ETL_HOOK_SWITCH];
}

void etl_pass_record(void *context, const struct etl_record *record)
{
    struct etl_pass *pass = context;

    if (record->hook == ETL_HOOK_SWITCH_BATCH)
        etl_run_require_survey(pass->runs);
    for (uint32_t readers = pass->readers[record->hook]; readers;) {
        unsigned index = etl_leading_zeros((uint64_t)readers << 32);

        readers ^= TOP_BIT >> index;
        pass->runs[index].analyzer->record(&pass->runs[index], record);
    }
}

static void count_tally(void *context, const struct etl_tally *tally)
{
    struct etl_pass *pass = context;

    for (struct etl_run *run = pass->runs; run < pass->runs + pass->run_count; run++) {
        if (run->count)
            run->count(run, tally);
    }
}

int etl_pass_walk(struct etl_pass *pass, struct etl_error *error)
{
    struct etl_walk walk = {pass->parts, &pass->wanted, etl_pass_record, pass, NULL};

    for (size_t i = 0; i < pass->run_count; i++)
        walk.count = pass->runs[i].count ? count_tally : walk.count;
    if (pass->trace->is_surveyed && !walk.count && etl_hook_set_next(&pass->wanted, 0) == ETL_HOOKS)
        return ETL_OK;
    return etl_trace_walk(pass->trace, &walk, error);
}

void etl_pass_finish(struct etl_pass *pass)
{
    for (struct etl_run *run = pass->runs; run < pass->runs + pass->run_count; run++) {
        if (run->analyzer->finish)
            run->analyzer->finish(run);
        if (run->unreadable) {
            etl_run_warn(run, "damaged",
                         "%s leaves out %" PRId64
                         " events that are too short, impossible or of too old a version",
                         run->analyzer->tables->table.name, run->unreadable);
        }
    }
}

const char *etl_run_text(struct etl_run *run, const char *format, ...)
{
    char text[256];
    va_list arguments;
    const char *result;
    int length;

    va_start(arguments, format);
    length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    result = (size_t)length < sizeof text ? text : etl_pool_vprintf(run->pool, format, arguments);
    va_end(arguments);
    return etl_dict_enter(run->texts, run->pool, result, strlen(result))->key;
}

void etl_run_warn(struct etl_run *run, const char *code, const char *format, ...)
{
    va_list arguments;
    const char *message;

    va_start(arguments, format);
    message = etl_pool_vprintf(run->pool, format, arguments);
    va_end(arguments);
    etl_warn(&run->trace->timeline.warnings, code, "%s: %s", etl_trace_name(run->trace), message);
}

void etl_run_require_survey(struct etl_run *run)
{
    if (run->trace->is_surveyed)
        return;
    etl_fail(&run->trace->escape.error, ETL_SURVEY_FIRST, "the survey must come first");
    etl_throw(&run->trace->escape);
}

void etl_run_look_ahead(struct etl_run *run, const uint16_t *hooks,
                        void (*visit)(void *context, const struct etl_record *record),
                        void *context)
{
    struct etl_hook_set wanted = {0};

    etl_hook_set_add(&wanted, hooks);
    if (etl_trace_walk(run->trace,
                       &(struct etl_walk){.wanted = &wanted, .visit = visit, .context = context},
                       &run->trace->escape.error) < 0)
        etl_throw(&run->trace->escape);
}

int64_t etl_run_from(const struct etl_run *run)
{
    return etl_clamp(run->selection->from, 0, etl_trace_end(run->trace));
}

int64_t etl_run_to(const struct etl_run *run)
{
    return etl_clamp(run->selection->to, etl_run_from(run), etl_trace_end(run->trace));
}
