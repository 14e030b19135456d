core_sources += \
	src/exec/any_of.c \
	src/exec/care/check.c src/exec/care/check.h \
	src/exec/care/constraints.c \
	src/exec/compare_sets.c \
	src/exec/compute.c \
	src/exec/equal_key.h \
	src/exec/eval.c src/exec/eval.h \
	src/exec/filter.c \
	src/exec/freshness.h \
	src/exec/group.c \
	src/exec/hash_join.c \
	src/exec/hash_table.c src/exec/hash_table.h \
	src/exec/in_list.c src/exec/in_list.h \
	src/exec/limit.c \
	src/exec/loop_join.c \
	src/exec/membership.c src/exec/membership.h \
	src/exec/merger.c src/exec/merger.h \
	src/exec/operator.c src/exec/operator.h \
	src/exec/packer.c src/exec/packer.h \
	src/exec/param_sets.c src/exec/param_sets.h \
	src/exec/program.c src/exec/program.h \
	src/exec/ranges.c src/exec/ranges.h \
	src/exec/row_file.c src/exec/row_file.h \
	src/exec/row_map.c src/exec/row_map.h \
	src/exec/run.c src/exec/run.h \
	src/exec/scan.c \
	src/exec/share.h \
	src/exec/sieve.c src/exec/sieve.h \
	src/exec/sort.c \
	src/exec/sorter.c src/exec/sorter.h \
	src/exec/spool.c src/exec/spool.h \
	src/exec/subquery.c src/exec/subquery.h \
	src/exec/system.c \
	src/exec/truth.h \
	src/exec/union_all.c \
	src/exec/values.c
