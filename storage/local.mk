core_sources += \
	storage/access.c \
	storage/backup.c \
	storage/batch.c \
	storage/care.h \
	storage/checkpoint.c \
	storage/counter.c storage/counter.h \
	storage/crash_point.c storage/crash_point.h \
	storage/destination.c \
	storage/directory.c \
	storage/doorbell.c \
	storage/environment.c \
	storage/file.c \
	storage/file_system.c \
	storage/flush.c storage/flush.h \
	storage/forest.c \
	storage/format.c \
	storage/futex.h \
	storage/gate.c \
	storage/handle.c \
	storage/hooks.c storage/hooks.h \
	storage/store.c storage/store.h \
	storage/loans.c storage/loans.h \
	storage/location.c \
	storage/log_check.c \
	storage/log_file.c \
	storage/lookup.c \
	storage/page.h \
	storage/rand_state.c storage/rand_state.h \
	storage/rebuild.c \
	storage/recovery.c \
	storage/regions.c \
	storage/reserve.c storage/reserve.h \
	storage/scratch.c storage/scratch.h \
	storage/shared.c \
	storage/slack.c \
	storage/slot.c \
	storage/space.c \
	storage/database.h \
	storage/structure.c \
	storage/tree.c storage/tree.h \
	storage/verify.c \
	storage/wake.c \
	storage/watch.c storage/watch.h \
	storage/write_batch.c storage/write_batch.h
