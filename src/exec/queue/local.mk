core_sources += \
	src/exec/queue/backlog.c \
	src/exec/queue/channel.c \
	src/exec/queue/dequeue.c \
	src/exec/queue/foresee.c \
	src/exec/queue/prelock.c \
	src/exec/queue/queue.h \
	src/exec/queue/stream.c
