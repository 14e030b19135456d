core_sources += \
	src/func/aggregates.c \
	src/func/calendar.c \
	src/func/codes.c \
	src/func/concatenation.c \
	src/func/date_pattern.c src/func/date_pattern.h \
	src/func/date_text.c \
	src/func/datetimes.c \
	src/func/digests.c \
	src/func/extremes.c \
	src/func/family.c src/func/family.h \
	src/func/fields.c \
	src/func/func.c src/func/func.h \
	src/func/json_access.c \
	src/func/json_build.c src/func/json_build.h \
	src/func/json_path.c src/func/json_path.h \
	src/func/like.c \
	src/func/matcher.c src/func/matcher.h \
	src/func/math.c \
	src/func/number_pattern.c src/func/number_pattern.h \
	src/func/operators.c \
	src/func/ordered_aggregates.c \
	src/func/overlaps.c \
	src/func/postgres.c \
	src/func/random.c \
	src/func/regex.c \
	src/func/rounding.c \
	src/func/rowset.c \
	src/func/series.c \
	src/func/strings.c \
	src/func/temporal.c src/func/temporal.h \
	src/func/users.c \
	src/func/zones.c
