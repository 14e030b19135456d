core_sources += \
	src/func/aggregates.c \
	src/func/calendar.c \
	src/func/codes.c \
	src/func/concatenation.c \
	src/func/date_pattern.c src/func/date_pattern.h \
	src/func/date_text.c \
	src/func/datetimes.c \
	src/func/family.c src/func/family.h \
	src/func/func.c src/func/func.h \
	src/func/like.c \
	src/func/math.c \
	src/func/operators.c \
	src/func/overlaps.c \
	src/func/rounding.c \
	src/func/strings.c \
	src/func/temporal.c src/func/temporal.h \
	src/func/users.c
