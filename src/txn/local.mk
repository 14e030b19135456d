core_sources += \
	src/txn/lock_row.c src/txn/lock_row.h \
	src/txn/numbering.c \
	src/txn/parts.h \
	src/txn/schema.c src/txn/schema.h \
	src/txn/sequence.c src/txn/sequence.h \
	src/txn/sleep.c \
	src/txn/subscribe.c src/txn/subscribe.h \
	src/txn/txn.c src/txn/txn.h \
	src/txn/unique.c src/txn/unique.h \
	src/txn/write.c src/txn/write.h \
	src/txn/admin/integrity.c src/txn/admin/integrity.h \
	src/txn/admin/maintenance.c src/txn/admin/maintenance.h \
	src/txn/changelog/change_log.c src/txn/changelog/change_log.h \
	src/txn/changelog/commit_times.c src/txn/changelog/commit_times.h \
	src/txn/changelog/retained.c src/txn/changelog/retained.h \
	src/txn/changelog/subscription.h \
	src/txn/changelog/subscription_change.c src/txn/changelog/subscription_change.h \
	src/txn/changelog/subscription_store.c src/txn/changelog/subscription_store.h \
	src/txn/commit/build_batch.c \
	src/txn/commit/build_log.c src/txn/commit/build_log.h \
	src/txn/commit/commit.c src/txn/commit/commit.h \
	src/txn/commit/repair.c src/txn/commit/repair.h \
	src/txn/commit/replay.c src/txn/commit/replay.h \
	src/txn/commit/rollback_image.c src/txn/commit/rollback_image.h \
	src/txn/commit/rollback_reason.c src/txn/commit/rollback_reason.h \
	src/txn/lock/held_rows.c src/txn/lock/held_rows.h \
	src/txn/lock/lock.h \
	src/txn/lock/lock_table.c src/txn/lock/lock_table.h \
	src/txn/lock/lock_wait.c \
	src/txn/lock/locker.h \
	src/txn/lock/row_counts.c \
	src/txn/lock/row_lock.c \
	src/txn/lock/table_lock.c \
	src/txn/monitor/activity.c src/txn/monitor/activity.h \
	src/txn/monitor/oldest_row.c src/txn/monitor/oldest_row.h \
	src/txn/mvcc/backlog.c src/txn/mvcc/backlog.h \
	src/txn/mvcc/estimate.c \
	src/txn/mvcc/key_moves.c src/txn/mvcc/key_moves.h \
	src/txn/mvcc/mvcc.h \
	src/txn/mvcc/retention.c src/txn/mvcc/retention.h \
	src/txn/mvcc/sample.c \
	src/txn/mvcc/scan.c src/txn/mvcc/scan.h \
	src/txn/mvcc/snapshot.c src/txn/mvcc/snapshot.h \
	src/txn/mvcc/versions.c src/txn/mvcc/versions.h \
	src/txn/queue/catch_up.c \
	src/txn/queue/consumer.c src/txn/queue/consumer.h \
	src/txn/queue/consumer_state.h \
	src/txn/queue/due_timers.c src/txn/queue/due_timers.h \
	src/txn/queue/group_limit.c src/txn/queue/group_limit.h \
	src/txn/queue/groups.c src/txn/queue/groups.h \
	src/txn/queue/queue_scan.c src/txn/queue/queue_scan.h \
	src/txn/queue/skip_scan.c src/txn/queue/skip_scan.h \
	src/txn/queue/streams.h \
	src/txn/queue/subscriber.c src/txn/queue/subscriber.h \
	src/txn/queue/take.c \
	src/txn/queue/wakeup_handoff.c src/txn/queue/wakeup_handoff.h \
	src/txn/shm/backend.c src/txn/shm/backend.h \
	src/txn/shm/change_ring.c src/txn/shm/change_ring.h \
	src/txn/shm/reaper.c src/txn/shm/reaper.h \
	src/txn/shm/remote_abort.c src/txn/shm/remote_abort.h \
	src/txn/shm/settings.h \
	src/txn/shm/shared_state.c src/txn/shm/shared_state.h \
	src/txn/shm/status.c src/txn/shm/status.h \
	src/txn/shm/wakeup.c src/txn/shm/wakeup.h \
	src/txn/table/layout.c src/txn/table/layout.h \
	src/txn/table/stored_layout.c \
	src/txn/writeset/deleted_ranges.c src/txn/writeset/deleted_ranges.h \
	src/txn/writeset/index_key.c src/txn/writeset/index_key.h \
	src/txn/writeset/latest.c src/txn/writeset/latest.h \
	src/txn/writeset/stage.c src/txn/writeset/stage.h \
	src/txn/writeset/write_set.c src/txn/writeset/write_set.h
