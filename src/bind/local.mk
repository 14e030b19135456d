core_sources += \
	src/bind/assign.c \
	src/bind/bind.c src/bind/bind.h \
	src/bind/binder.c src/bind/binder.h \
	src/bind/call.c \
	src/bind/change.c src/bind/change.h \
	src/bind/check.c \
	src/bind/choice.c \
	src/bind/compare.c \
	src/bind/conflict.c \
	src/bind/cursor.c \
	src/bind/discard.c src/bind/discard.h \
	src/bind/expr.c src/bind/expr.h \
	src/bind/from.c \
	src/bind/group.c src/bind/group.h \
	src/bind/insert.c \
	src/bind/join.c \
	src/bind/order.c \
	src/bind/pin.c src/bind/pin.h \
	src/bind/predicate.c \
	src/bind/query.c src/bind/query.h \
	src/bind/queuing.c src/bind/queuing.h \
	src/bind/rewrite.c src/bind/rewrite.h \
	src/bind/scope.c src/bind/scope.h \
	src/bind/select.c \
	src/bind/set.c \
	src/bind/set_list.c \
	src/bind/subquery.c \
	src/bind/subscription.c src/bind/subscription.h \
	src/bind/target.c src/bind/target.h \
	src/bind/tree.c src/bind/tree.h \
	src/bind/typing.c src/bind/typing.h \
	src/bind/values.c \
	src/bind/view.c src/bind/view.h \
	src/bind/with.c

EXTRA_DIST += src/bind/README
