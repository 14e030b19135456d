core_sources += \
	src/func/aggregates.c \
	src/func/datetimes.c \
	src/func/family.c src/func/family.h \
	src/func/func.c src/func/func.h \
	src/func/like.c \
	src/func/math.c \
	src/func/operators.c \
	src/func/overlaps.c \
	src/func/strings.c \
	src/func/temporal.c src/func/temporal.h
