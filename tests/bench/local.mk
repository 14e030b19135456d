# Benchmarks are built only on request, and are no part of `make check`.

EXTRA_PROGRAMS = tests/bench/backlogs tests/bench/steady
tests_bench_backlogs_LDADD = tests/crash/crew.o libcore.la
tests_bench_backlogs_SOURCES = \
	tests/bench/backlogs.c \
	tests/bench/gauge.c tests/bench/gauge.h
tests_bench_steady_LDADD = tests/crash/crew.o libcore.la
tests_bench_steady_SOURCES = \
	tests/bench/gauge.c tests/bench/gauge.h \
	tests/bench/steady.c

CLEANFILES += $(EXTRA_PROGRAMS)
EXTRA_DIST += tests/bench/memory.sh

bench-backlogs bench-steady: all
	@$(MAKE) $(AM_MAKEFLAGS) tests/bench/$(@:bench-%=%)
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	cd "$$scratch" && '$(abs_builddir)/tests/bench/$(@:bench-%=%)' $(PARTS)

.PHONY: bench-backlogs bench-steady
