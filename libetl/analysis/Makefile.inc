libetl_libcore_la_SOURCES += \
	libetl/analysis/analysis.c \
	libetl/analysis/analyzer.h \
	libetl/analysis/analyzers.c \
	libetl/analysis/cpu_log.c libetl/analysis/cpu_log.h \
	libetl/analysis/cswitch.c \
	libetl/analysis/disk_requests.c libetl/analysis/disk_requests.h \
	libetl/analysis/diskio.c \
	libetl/analysis/dpcisr.c libetl/analysis/dpcisr.h \
	libetl/analysis/dpcisr_delays.c \
	libetl/analysis/dpcisr_findings.c \
	libetl/analysis/dpcisr_load.c \
	libetl/analysis/drivers.c \
	libetl/analysis/faults.c \
	libetl/analysis/file_requests.c libetl/analysis/file_requests.h \
	libetl/analysis/fileio.c \
	libetl/analysis/files.c \
	libetl/analysis/findings.c libetl/analysis/findings.h \
	libetl/analysis/hardware.c \
	libetl/analysis/info.c \
	libetl/analysis/interrupts.c libetl/analysis/interrupts.h \
	libetl/analysis/kinds.c libetl/analysis/kinds.h \
	libetl/analysis/marks.c \
	libetl/analysis/net.c \
	libetl/analysis/operation.c libetl/analysis/operation.h \
	libetl/analysis/pass.c libetl/analysis/pass.h \
	libetl/analysis/process_tree.c libetl/analysis/process_tree.h \
	libetl/analysis/profile.c \
	libetl/analysis/ps.c \
	libetl/analysis/queue_depth.c libetl/analysis/queue_depth.h \
	libetl/analysis/rank.c libetl/analysis/rank.h \
	libetl/analysis/registry.c \
	libetl/analysis/registry_keys.c libetl/analysis/registry_keys.h \
	libetl/analysis/result.c libetl/analysis/result.h \
	libetl/analysis/rows.c \
	libetl/analysis/schedule.c libetl/analysis/schedule.h \
	libetl/analysis/schema_tables.c \
	libetl/analysis/syscalls.c \
	libetl/analysis/wanted_symbols.c libetl/analysis/wanted_symbols.h \
	libetl/analysis/why.c libetl/analysis/why.h \
	libetl/analysis/why_findings.c \
	libetl/analysis/why_subjects.c
