check_LTLIBRARIES += tests/fuzz/libtargets.la
tests_fuzz_libtargets_la_SOURCES = \
	tests/fuzz/command.c tests/fuzz/command.h \
	tests/fuzz/exercise.c tests/fuzz/exercise.h \
	tests/fuzz/files.c tests/fuzz/files.h \
	tests/fuzz/plain_xpress.c tests/fuzz/plain_xpress.h \
	tests/fuzz/scenes.c tests/fuzz/scenes.h \
	tests/fuzz/targets.c tests/fuzz/targets.h
tests_fuzz_libtargets_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tools

# Some targets run the tool's commands, so they take all of it but its main().
FUZZ_PARTS = $(etl_OBJECTS:tools/etl-main.o=) tests/fuzz/libtargets.la \
	tests/builder/libbuilder.la libetl/libcore.la
FUZZ_LIBS = $(FUZZ_PARTS) $(JANSSON_LIBS) $(SQLITE_LIBS) -lm

check_PROGRAMS += tests/fuzz/driver
tests_fuzz_driver_LDADD = $(FUZZ_LIBS)
tests_fuzz_driver_DEPENDENCIES = $(FUZZ_PARTS)

# tests/fuzz/run builds this one, with clang.
EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_LDADD = $(FUZZ_LIBS)
tests_fuzz_fuzzer_DEPENDENCIES = $(FUZZ_PARTS)
tests_fuzz_fuzzer_LDFLAGS = -Wc,-fsanitize=fuzzer

EXTRA_DIST += tests/fuzz/README.md tests/fuzz/make-pdb tests/fuzz/run tests/fuzz/seeds

fuzz-programs: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) tests/fuzz/driver$(EXEEXT) tests/fuzz/fuzzer$(EXEEXT)
.PHONY: fuzz-programs

TESTS += tests/fuzz/replay.sh
EXTRA_DIST += tests/fuzz/replay.sh

# A linker that takes version scripts also takes --wrap.
if HAVE_CHECK
if HAVE_VERSION_SCRIPT
check_PROGRAMS += tests/fuzz/allocation
TESTS += tests/fuzz/allocation
tests_fuzz_allocation_LDADD = tests/fuzz/libtargets.la $(LDADD)
tests_fuzz_allocation_LDFLAGS = -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free
endif
endif
