core_sources += \
	src/exec/change/change.c \
	src/exec/change/lock.c \
	src/exec/change/modify.c src/exec/change/modify.h
