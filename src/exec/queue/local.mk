core_sources += \
	src/exec/queue/change.c \
	src/exec/queue/channel.c \
	src/exec/queue/dequeue.c \
	src/exec/queue/lock.c \
	src/exec/queue/modify.c src/exec/queue/modify.h \
	src/exec/queue/queue.h \
	src/exec/queue/stream.c
