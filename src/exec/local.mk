core_sources += \
	src/exec/change/altered.c src/exec/change/altered.h \
	src/exec/change/assign.c src/exec/change/assign.h \
	src/exec/change/change.c \
	src/exec/change/foreign_key_task.c src/exec/change/foreign_key_task.h \
	src/exec/change/foreign_keys.c src/exec/change/foreign_keys.h \
	src/exec/change/lock_rows.c \
	src/exec/change/log_insert.c src/exec/change/log_insert.h \
	src/exec/change/merge.c \
	src/exec/change/modify.c src/exec/change/modify.h \
	src/exec/change/on_rollback.c src/exec/change/on_rollback.h \
	src/exec/change/triggers.c src/exec/change/triggers.h \
	src/exec/change/upsert.c src/exec/change/upsert.h \
	src/exec/check/check.c src/exec/check/check.h \
	src/exec/check/constraints.c \
	src/exec/ddl/alter.c src/exec/ddl/alter.h \
	src/exec/ddl/alter_add.c \
	src/exec/ddl/alter_column.c \
	src/exec/ddl/alter_drop.c \
	src/exec/ddl/alter_restart.c \
	src/exec/ddl/alter_type.c \
	src/exec/ddl/comment.c \
	src/exec/ddl/ddl.c src/exec/ddl/ddl.h \
	src/exec/ddl/draft.h \
	src/exec/ddl/drop.c \
	src/exec/ddl/elements.c \
	src/exec/ddl/foreign_keys.c \
	src/exec/ddl/identity.c \
	src/exec/ddl/index.c \
	src/exec/ddl/internal_sql.c src/exec/ddl/internal_sql.h \
	src/exec/ddl/keys.c \
	src/exec/ddl/like_and_as.c \
	src/exec/ddl/names.c src/exec/ddl/names.h \
	src/exec/ddl/removal.c src/exec/ddl/removal.h \
	src/exec/ddl/schema.c \
	src/exec/ddl/sequence.c \
	src/exec/ddl/statements.h \
	src/exec/ddl/subscription.c \
	src/exec/ddl/table.c \
	src/exec/ddl/trigger.c \
	src/exec/ddl/truncate.c \
	src/exec/ddl/user.c \
	src/exec/ddl/view.c src/exec/ddl/view.h \
	src/exec/expr/equal_key.h \
	src/exec/expr/eval.c src/exec/expr/eval.h \
	src/exec/expr/identity.c src/exec/expr/identity.h \
	src/exec/expr/in_list.c src/exec/expr/in_list.h \
	src/exec/expr/key_evaluator.c src/exec/expr/key_evaluator.h \
	src/exec/expr/key_ranges.c src/exec/expr/key_ranges.h \
	src/exec/expr/membership.c src/exec/expr/membership.h \
	src/exec/expr/prefilter.c src/exec/expr/prefilter.h \
	src/exec/expr/subquery.c src/exec/expr/subquery.h \
	src/exec/expr/truth.h \
	src/exec/op/aggregate_sort.c src/exec/op/aggregate_sort.h \
	src/exec/op/analyze.c \
	src/exec/op/any_of.c \
	src/exec/op/compute.c \
	src/exec/op/filter.c \
	src/exec/op/function.c \
	src/exec/op/group.c \
	src/exec/op/hash_join.c \
	src/exec/op/intersect_except.c \
	src/exec/op/limit.c \
	src/exec/op/loop_join.c \
	src/exec/op/recursion.c \
	src/exec/op/scan.c \
	src/exec/op/sort.c \
	src/exec/op/system_view.c \
	src/exec/op/union_all.c \
	src/exec/op/values.c \
	src/exec/program/executor.c src/exec/program/executor.h \
	src/exec/program/param_sets.c src/exec/program/param_sets.h \
	src/exec/program/program.c src/exec/program/program.h \
	src/exec/program/routine.c src/exec/program/routine.h \
	src/exec/queue/backlog.c \
	src/exec/queue/channel.c \
	src/exec/queue/dequeue.c \
	src/exec/queue/due_time.c src/exec/queue/due_time.h \
	src/exec/queue/lock_first.c \
	src/exec/queue/log_row.c src/exec/queue/log_row.h \
	src/exec/queue/row_test.c src/exec/queue/row_test.h \
	src/exec/queue/stream.c src/exec/queue/stream.h \
	src/exec/run/cache_stamp.h \
	src/exec/run/cursor_state.h \
	src/exec/run/operator.c src/exec/run/operator.h \
	src/exec/run/run.c src/exec/run/run.h \
	src/exec/run/stream_row.c src/exec/run/stream_row.h \
	src/exec/spill/external_merge.c src/exec/spill/external_merge.h \
	src/exec/spill/hash_table.c src/exec/spill/hash_table.h \
	src/exec/spill/key_set.c src/exec/spill/key_set.h \
	src/exec/spill/memory_share.h \
	src/exec/spill/row_file.c src/exec/spill/row_file.h \
	src/exec/spill/row_map.c src/exec/spill/row_map.h \
	src/exec/spill/slot_codec.c src/exec/spill/slot_codec.h \
	src/exec/spill/sorter.c src/exec/spill/sorter.h \
	src/exec/spill/spool.c src/exec/spill/spool.h \
	src/exec/window/boundary.c src/exec/window/boundary.h \
	src/exec/window/frame.c src/exec/window/frame.h \
	src/exec/window/functions.c src/exec/window/functions.h \
	src/exec/window/moving.c src/exec/window/moving.h \
	src/exec/window/partition.c src/exec/window/partition.h \
	src/exec/window/rank.c \
	src/exec/window/window.c
