bin_PROGRAMS = etl
etl_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/tools $(JANSSON_CFLAGS) $(SQLITE_CFLAGS)
etl_LDADD = libetl/libetl.la $(JANSSON_LIBS) $(SQLITE_LIBS) -lm

dist_pkgdata_DATA = schemas/budget.schema.json schemas/summary.schema.json tools/fleet/etl_fleet.py

etl_SOURCES = \
	tools/cli/call.c \
	tools/cli/cleanup.c tools/cli/cleanup.h \
	tools/cli/command.h \
	tools/cli/memory.c tools/cli/memory.h \
	tools/cli/messages.c tools/cli/messages.h \
	tools/cli/options.c tools/cli/options.h \
	tools/cli/progress.c tools/cli/progress.h \
	tools/cli/session.c tools/cli/session.h \
	tools/cli/values.c tools/cli/values.h \
	tools/commands/analyses.c \
	tools/commands/check.c \
	tools/commands/commands.c tools/commands/commands.h \
	tools/commands/diff.c \
	tools/commands/dump.c \
	tools/commands/export.c \
	tools/commands/help.c \
	tools/commands/schemas.c \
	tools/commands/sql.c \
	tools/commands/summary.c \
	tools/commands/tables.c \
	tools/dump/bytes.h \
	tools/dump/columns.c tools/dump/columns.h \
	tools/dump/csv.c \
	tools/dump/items.c tools/dump/items.h \
	tools/dump/json.c tools/dump/json.h \
	tools/dump/printer.c tools/dump/printer.h \
	tools/dump/stream.c tools/dump/stream.h \
	tools/dump/text.c \
	tools/dump/tracerpt.c tools/dump/tracerpt.h \
	tools/dump/tracerpt_csv.c \
	tools/dump/tracerpt_xml.c \
	tools/export/capture.c tools/export/capture.h \
	tools/export/chrome.c \
	tools/export/export.h \
	tools/export/feed.c tools/export/feed.h \
	tools/export/folded.c \
	tools/export/index.c tools/export/index.h \
	tools/export/ndiscap.c \
	tools/export/packets.h \
	tools/export/pcapng.c \
	tools/export/pktmon.c \
	tools/export/xperf.c tools/export/xperf.h \
	tools/gate/amounts.c tools/gate/amounts.h \
	tools/gate/analyse.c \
	tools/gate/blind_spots.c tools/gate/blind_spots.h \
	tools/gate/buckets.h \
	tools/gate/budget.c tools/gate/budget.h \
	tools/gate/budget_read.c \
	tools/gate/columns.c tools/gate/columns.h \
	tools/gate/document.c tools/gate/document.h \
	tools/gate/each.c \
	tools/gate/evidence.c tools/gate/evidence.h \
	tools/gate/explore.c tools/gate/explore.h \
	tools/gate/judge.c \
	tools/gate/judge_change.c \
	tools/gate/judge_limit.c \
	tools/gate/junit.c \
	tools/gate/many.h \
	tools/gate/merge.c \
	tools/gate/parallel.c tools/gate/parallel.h \
	tools/gate/present.c tools/gate/present.h \
	tools/gate/readable.c \
	tools/gate/rows.c tools/gate/rows.h \
	tools/gate/run.c tools/gate/run.h \
	tools/gate/runs.c tools/gate/runs.h \
	tools/gate/scope.c tools/gate/scope.h \
	tools/gate/sources.c tools/gate/sources.h \
	tools/gate/starter.c tools/gate/starter.h \
	tools/gate/statistics.c tools/gate/statistics.h \
	tools/gate/summary.h \
	tools/gate/summary_read.c \
	tools/gate/summary_write.c \
	tools/gate/survey.c tools/gate/survey.h \
	tools/gate/verdicts.c tools/gate/verdicts.h \
	tools/gate/warnings.c tools/gate/warnings.h \
	tools/gate/words.c tools/gate/words.h \
	tools/help/completion.c \
	tools/help/help.h \
	tools/help/man.c \
	tools/help/program.c \
	tools/help/usage.c \
	tools/main.c \
	tools/output/aligned.c \
	tools/output/bars.c \
	tools/output/catalog.c tools/output/catalog.h \
	tools/output/csv.c \
	tools/output/destination.c tools/output/destination.h \
	tools/output/digits.h \
	tools/output/escape.c tools/output/escape.h \
	tools/output/formats.h \
	tools/output/json.c \
	tools/output/markdown.c \
	tools/output/prose.c tools/output/prose.h \
	tools/output/render.c tools/output/render.h \
	tools/output/sheet.c tools/output/sheet.h \
	tools/output/text.c \
	tools/output/unicode.c tools/output/unicode.h \
	tools/output/units.c tools/output/units.h \
	tools/output/writer.c tools/output/writer.h \
	tools/plot/axis.c tools/plot/axis.h \
	tools/plot/bars.c \
	tools/plot/descriptions.c \
	tools/plot/figure.c tools/plot/figure.h \
	tools/plot/gnuplot.c tools/plot/gnuplot.h \
	tools/plot/histogram.c \
	tools/plot/lanes.c \
	tools/plot/pairs.c \
	tools/plot/palette.c tools/plot/palette.h \
	tools/plot/panel.c tools/plot/panel.h \
	tools/plot/plot.c tools/plot/plot.h \
	tools/plot/scatter.c \
	tools/plot/tally.c tools/plot/tally.h \
	tools/report/command.c \
	tools/report/contents.c tools/report/contents.h \
	tools/report/findings.c \
	tools/report/html.h \
	tools/report/page.c \
	tools/report/style.c \
	tools/report/tables.c \
	tools/runner/choice.c tools/runner/choice.h \
	tools/runner/runner.c tools/runner/runner.h \
	tools/runner/soundness.c tools/runner/soundness.h \
	tools/sql/query.h

if HAVE_SQLITE
etl_SOURCES += \
	tools/export/sqlite.c \
	tools/sql/database.c tools/sql/database.h \
	tools/sql/events.c tools/sql/events.h \
	tools/sql/pushdown.c tools/sql/pushdown.h \
	tools/sql/query.c \
	tools/sql/tables.c tools/sql/tables.h
else
etl_SOURCES += tools/sql/absent.c
endif
