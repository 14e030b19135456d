core_sources += \
	src/plan/access.c src/plan/access.h \
	src/plan/columns.c src/plan/columns.h \
	src/plan/describe.c src/plan/describe.h \
	src/plan/due.c src/plan/due.h \
	src/plan/estimate.c src/plan/estimate.h \
	src/plan/explain.c \
	src/plan/grouping.c src/plan/grouping.h \
	src/plan/intervals.c src/plan/intervals.h \
	src/plan/join.c src/plan/join.h \
	src/plan/join_graph.c src/plan/join_graph.h \
	src/plan/join_order.c src/plan/join_order.h \
	src/plan/optimization.c src/plan/optimization.h \
	src/plan/order.c src/plan/order.h \
	src/plan/plan.c src/plan/plan.h \
	src/plan/planner.h \
	src/plan/predicate.c src/plan/predicate.h \
	src/plan/pushdown.c src/plan/pushdown.h \
	src/plan/rewrite.c src/plan/rewrite.h \
	src/plan/subquery.c src/plan/subquery.h \
	src/plan/transitive.c src/plan/transitive.h \
	src/plan/usage.c src/plan/usage.h
