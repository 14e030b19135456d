core_sources += \
	src/api/arrays.c \
	src/api/care.c \
	src/api/columns.c \
	src/api/compile.c \
	src/api/connection.c src/api/connection.h \
	src/api/control.c \
	src/api/cursor.c src/api/cursor.h \
	src/api/diagnostics.c \
	src/api/fetch.c \
	src/api/inspect.h \
	src/api/parameters.c \
	src/api/phrases.c src/api/phrases.h \
	src/api/poll.c \
	src/api/positioned.c \
	src/api/returning.c \
	src/api/rowset.c src/api/rowset.h \
	src/api/settings.c src/api/settings.h \
	src/api/split.c \
	src/api/statement.c src/api/statement.h \
	src/api/transaction.c src/api/transaction.h \
	src/api/words.c
