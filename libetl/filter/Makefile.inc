libetl_libcore_la_SOURCES += \
	libetl/filter/events.c libetl/filter/events.h \
	libetl/filter/ids.h \
	libetl/filter/pattern.c \
	libetl/filter/selection.c libetl/filter/selection.h \
	libetl/filter/subject.c libetl/filter/subject.h
