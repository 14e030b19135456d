core_sources += \
	src/exec/change/assign.c src/exec/change/assign.h \
	src/exec/change/change.c \
	src/exec/change/identity.c src/exec/change/identity.h \
	src/exec/change/lock.c \
	src/exec/change/modify.c src/exec/change/modify.h \
	src/exec/change/on_rollback.c src/exec/change/on_rollback.h \
	src/exec/change/reference_task.c src/exec/change/reference_task.h \
	src/exec/change/references.c src/exec/change/references.h \
	src/exec/change/upsert.c src/exec/change/upsert.h
