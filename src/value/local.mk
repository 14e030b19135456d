core_sources += \
	src/value/arithmetic.c src/value/arithmetic.h \
	src/value/convert.c \
	src/value/datetime.c src/value/datetime.h \
	src/value/decfloat.c src/value/decfloat.h \
	src/value/exact.c src/value/exact.h \
	src/value/family.h \
	src/value/interval.c src/value/interval.h \
	src/value/interval_words.c \
	src/value/json.c src/value/json.h \
	src/value/json_order.c \
	src/value/json_parse.c \
	src/value/key.c src/value/key.h \
	src/value/key_fit.c \
	src/value/literal.c src/value/literal.h \
	src/value/numeral.c src/value/numeral.h \
	src/value/retype.c src/value/retype.h \
	src/value/row.c src/value/row.h \
	src/value/scan.h \
	src/value/text.c src/value/text.h \
	src/value/type.c src/value/type.h src/value/types.def \
	src/value/value.c src/value/value.h \
	src/value/wide.h \
	src/value/zone.c src/value/zone.h \
	src/value/zone_rules.c src/value/zone_rules.h \
	src/value/types/blob.c \
	src/value/types/boolean.c \
	src/value/types/datetime.c \
	src/value/types/interval.c \
	src/value/types/json.c \
	src/value/types/number.c \
	src/value/types/string.c \
	src/value/types/uuid.c
