core_sources += \
	src/api/arrays.c \
	src/api/columns.c src/api/columns.h \
	src/api/connection.c \
	src/api/cursor.c \
	src/api/diagnostics.c \
	src/api/inspect.h \
	src/api/maintenance.c \
	src/api/parameters.c \
	src/api/replica.c \
	src/api/split.c \
	src/api/statement.c \
	src/api/words.c
