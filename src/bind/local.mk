core_sources += \
	src/bind/bind.h \
	src/bind/tree.c src/bind/tree.h \
	src/bind/change/assign.c \
	src/bind/change/backlog_insert.c \
	src/bind/change/change.c src/bind/change/change.h \
	src/bind/change/check.c \
	src/bind/change/conflict.c \
	src/bind/change/insert.c \
	src/bind/change/merge.c \
	src/bind/change/set_list.c \
	src/bind/change/target.c src/bind/change/target.h \
	src/bind/core/binder.c src/bind/core/binder.h \
	src/bind/core/needs.c src/bind/core/needs.h \
	src/bind/core/recursion.h \
	src/bind/core/scope.c src/bind/core/scope.h \
	src/bind/core/text_edit.c src/bind/core/text_edit.h \
	src/bind/core/typing.c src/bind/core/typing.h \
	src/bind/core/view_text.c src/bind/core/view_text.h \
	src/bind/expr/call.c \
	src/bind/expr/compare.c \
	src/bind/expr/conditional.c \
	src/bind/expr/expr.c src/bind/expr/expr.h \
	src/bind/expr/frame.c src/bind/expr/frame.h \
	src/bind/expr/group.c src/bind/expr/group.h \
	src/bind/expr/grouping_sets.c src/bind/expr/grouping_sets.h \
	src/bind/expr/ordering.c src/bind/expr/ordering.h \
	src/bind/expr/predicate.c \
	src/bind/expr/sequence.c src/bind/expr/sequence.h \
	src/bind/expr/sequence_function.c src/bind/expr/sequence_function.h \
	src/bind/expr/template.c src/bind/expr/template.h \
	src/bind/expr/window.c src/bind/expr/window.h \
	src/bind/query/feed.c src/bind/query/feed.h \
	src/bind/query/from.c \
	src/bind/query/index.c \
	src/bind/query/join.c \
	src/bind/query/locking.c \
	src/bind/query/mining.c \
	src/bind/query/order.c \
	src/bind/query/query.c src/bind/query/query.h \
	src/bind/query/recursive.c \
	src/bind/query/select.c \
	src/bind/query/set_operation.c \
	src/bind/query/subquery.c \
	src/bind/query/subscription.c src/bind/query/subscription.h \
	src/bind/query/values.c \
	src/bind/query/view.c src/bind/query/view.h \
	src/bind/query/with.c \
	src/bind/queue/outer_filter.c src/bind/queue/outer_filter.h \
	src/bind/queue/placement.c src/bind/queue/placement.h \
	src/bind/statement/cursor.c src/bind/statement/cursor.h \
	src/bind/statement/routine.c src/bind/statement/routine.h \
	src/bind/statement/statement.c
