core_sources += \
	src/txn/activity.c src/txn/activity.h \
	src/txn/alarms.c src/txn/alarms.h \
	src/txn/apply.c \
	src/txn/audit.c src/txn/audit.h \
	src/txn/baton.c src/txn/baton.h \
	src/txn/board.c src/txn/board.h \
	src/txn/care.c src/txn/care.h \
	src/txn/catch_up.c \
	src/txn/change_log.c src/txn/change_log.h \
	src/txn/consumer.c src/txn/consumer.h src/txn/consumer_state.h \
	src/txn/ending.c \
	src/txn/estimate.c \
	src/txn/groups.c src/txn/groups.h \
	src/txn/image.c src/txn/image.h \
	src/txn/latest.c src/txn/latest.h \
	src/txn/layout.c src/txn/layout.h \
	src/txn/litter.c \
	src/txn/lock.c src/txn/lock.h \
	src/txn/moves.c src/txn/moves.h \
	src/txn/notice.c src/txn/notice.h \
	src/txn/numbering.c \
	src/txn/peers.c \
	src/txn/pinned.c src/txn/pinned.h \
	src/txn/ring.c src/txn/ring.h \
	src/txn/row_lock.c \
	src/txn/scan.c src/txn/scan.h \
	src/txn/schema.c src/txn/schema.h \
	src/txn/scout.c src/txn/scout.h \
	src/txn/snapshot.c src/txn/snapshot.h \
	src/txn/stage.c src/txn/stage.h \
	src/txn/state.h \
	src/txn/subscriber.c src/txn/subscriber.h \
	src/txn/subscription.c src/txn/subscription.h \
	src/txn/subscription_state.h \
	src/txn/subscription_store.c \
	src/txn/table_lock.c \
	src/txn/take.c \
	src/txn/tally.c \
	src/txn/txn.c src/txn/txn.h \
	src/txn/unique.c src/txn/unique.h \
	src/txn/visit.c \
	src/txn/wait.c \
	src/txn/walk.c src/txn/walk.h \
	src/txn/write.c src/txn/write.h \
	src/txn/write_set.c src/txn/write_set.h
