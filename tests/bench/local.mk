# Benchmarks are built only on request, and are no part of `make check`.

EXTRA_PROGRAMS = tests/bench/steady
tests_bench_steady_LDADD = tests/crash/crew.o libcore.la
tests_bench_steady_SOURCES = \
	tests/bench/gauge.c tests/bench/gauge.h \
	tests/bench/steady.c

CLEANFILES += $(EXTRA_PROGRAMS)
EXTRA_DIST += tests/bench/memory.sh

bench-steady: all
	@$(MAKE) $(AM_MAKEFLAGS) tests/bench/steady
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	cd "$$scratch" && '$(abs_builddir)/tests/bench/steady' $(PARTS)

.PHONY: bench-steady
