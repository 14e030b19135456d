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

# Queries against SQLite. It is looked for at each run, so its one object is always made anew.
EXTRA_PROGRAMS += tests/bench/queries/queries
tests_bench_queries_queries_LDADD = tests/crash/crew.o libcore.la -lm
tests_bench_queries_queries_LDFLAGS = $$(pkg-config --silence-errors --libs sqlite3)
tests_bench_queries_queries_SOURCES = \
	tests/bench/gauge.c tests/bench/gauge.h \
	tests/bench/queries/data.c tests/bench/queries/data.h \
	tests/bench/queries/engine.c tests/bench/queries/engine.h \
	tests/bench/queries/main.c \
	tests/bench/queries/ours.c \
	tests/bench/queries/sqlite.c

bench-queries: all
	@rm -f tests/bench/queries/sqlite.$(OBJEXT)
	@$(MAKE) $(AM_MAKEFLAGS) tests/bench/queries/queries
	@scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && cd "$$scratch" && \
	MXCI='$(abs_builddir)/mxci' '$(abs_builddir)/tests/bench/queries/queries' $(PARTS)

.PHONY: bench-queries

run_python = TOP_BUILDDIR='$(abs_builddir)' $(srcdir)/tests/support/python

bench-python: python-package
	@$(run_python) $(srcdir)/tests/bench/from_python.py

bench-served: all python-package
	@$(run_python) $(srcdir)/tests/bench/served.py $(PARTS)

.PHONY: bench-python bench-served
