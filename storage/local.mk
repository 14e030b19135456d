core_sources += \
	storage/archive.c storage/archive.h \
	storage/counter.c \
	storage/cursor.c \
	storage/database.h \
	storage/fold.c \
	storage/inbox.c \
	storage/merge.c storage/merge.h \
	storage/merging_cursor.c storage/merging_cursor.h \
	storage/migration.c \
	storage/open.c \
	storage/open_trees.c storage/open_trees.h \
	storage/outbox.c \
	storage/piece.h \
	storage/read_batch.c \
	storage/recovery.c storage/recovery.h \
	storage/replica.c storage/replica.h \
	storage/replica_open.c \
	storage/retire.c \
	storage/space.c storage/space.h \
	storage/store.c storage/store.h \
	storage/tree.h \
	storage/tree_facts.c \
	storage/write.c \
	storage/write_batch.c storage/write_batch.h \
	storage/admin/admin.h \
	storage/admin/backup.c \
	storage/admin/copy.c storage/admin/copy.h \
	storage/admin/destination.c \
	storage/admin/restore.c \
	storage/admin/structure.c storage/admin/structure.h \
	storage/admin/verify.c \
	storage/bdb/emergency_heap.c storage/bdb/emergency_heap.h \
	storage/bdb/hooks.c storage/bdb/hooks.h \
	storage/bdb/io_hooks.c storage/bdb/io_hooks.h \
	storage/bdb/old_log.c storage/bdb/old_log.h \
	storage/bdb/rand_state.c storage/bdb/rand_state.h \
	storage/bdb/scratch.c storage/bdb/scratch.h \
	storage/bdb/tree_writer.c storage/bdb/tree_writer.h \
	storage/btree/appender.c storage/btree/appender.h \
	storage/btree/btree_cursor.c storage/btree/btree_cursor.h \
	storage/btree/leaf_remover.c storage/btree/leaf_remover.h \
	storage/btree/page.c storage/btree/page.h \
	storage/btree/page_writer.c storage/btree/page_writer.h \
	storage/btree/pending.c storage/btree/pending.h \
	storage/btree/tree_file.c storage/btree/tree_file.h \
	storage/memtable/dead_range.c \
	storage/memtable/memtable.c storage/memtable/memtable.h \
	storage/memtable/skip_list.c storage/memtable/skip_list.h \
	storage/os/crash_point.c storage/os/crash_point.h \
	storage/os/directory.c storage/os/directory.h \
	storage/os/file.c storage/os/file.h \
	storage/os/file_system.c \
	storage/os/format.c storage/os/format.h \
	storage/os/futex.h \
	storage/os/location.c storage/os/location.h \
	storage/os/permissions.c \
	storage/region/handle.h \
	storage/region/latch.c storage/region/latch.h \
	storage/region/poll.c \
	storage/region/region.c storage/region/region.h \
	storage/region/slot.c \
	storage/region/wake.c \
	storage/wal/control.c storage/wal/control.h \
	storage/wal/entry.c storage/wal/entry.h \
	storage/wal/record.c storage/wal/record.h \
	storage/wal/run.h \
	storage/wal/run_reader.c \
	storage/wal/run_writer.c \
	storage/wal/sync.c \
	storage/wal/wal.c storage/wal/wal.h
