# The queue benchmark. A peer's driver is built only if its header is there, so none is needed to configure.

EXTRA_PROGRAMS += tests/bench/queues/queues
tests_bench_queues_queues_LDADD = tests/crash/crew.o libcore.la
tests_bench_queues_queues_LDFLAGS = $(peer_libraries)
tests_bench_queues_queues_SOURCES = \
	tests/bench/gauge.c tests/bench/gauge.h \
	tests/bench/queues/alter.c \
	tests/bench/queues/comparison.c \
	tests/bench/queues/driver.c tests/bench/queues/driver.h \
	tests/bench/queues/feed.c \
	tests/bench/queues/growth.c \
	tests/bench/queues/main.c \
	tests/bench/queues/message.c tests/bench/queues/message.h \
	tests/bench/queues/mxengine.c \
	tests/bench/queues/parts.h \
	tests/bench/queues/postgres.c \
	tests/bench/queues/recovery.c \
	tests/bench/queues/redis.c \
	tests/bench/queues/scratch.c tests/bench/queues/scratch.h \
	tests/bench/queues/server.c tests/bench/queues/server.h \
	tests/bench/queues/sqlite.c \
	tests/bench/queues/stalls.c \
	tests/bench/queues/stops.c \
	tests/bench/queues/tenants.c \
	tests/bench/queues/trial.c tests/bench/queues/trial.h

peer_libraries = $(foreach name,hiredis libpq sqlite3,$(shell pkg-config --silence-errors --libs $(name)))

# Changes when a peer's library comes or goes, so that the drivers are compiled again.
tests/bench/queues/libraries: always
	@$(MKDIR_P) $(@D) && echo '$(peer_libraries)' | cmp -s - $@ || echo '$(peer_libraries)' >$@

$(patsubst %,tests/bench/queues/%.o,postgres redis sqlite): tests/bench/queues/libraries
CLEANFILES += tests/bench/queues/libraries

bench-queues: all
	@$(MAKE) $(AM_MAKEFLAGS) tests/bench/queues/queues
	@tests/bench/queues/queues $(PARTS)

# One after the other, also under -j.
bench:
	@$(MAKE) $(AM_MAKEFLAGS) bench-queues
	@$(MAKE) $(AM_MAKEFLAGS) bench-queries PARTS=
	@$(MAKE) $(AM_MAKEFLAGS) bench-python
	@$(MAKE) $(AM_MAKEFLAGS) bench-served PARTS=

.PHONY: bench bench-queues
