core_sources += \
	src/session/client.c src/session/client.h \
	src/session/command_cache.c src/session/command_cache.h \
	src/session/compile.c \
	src/session/control.c \
	src/session/cursor.c src/session/cursor.h \
	src/session/failed_rows.c src/session/failed_rows.h \
	src/session/fetch.c \
	src/session/maintenance.c src/session/maintenance.h \
	src/session/parameters.c \
	src/session/pg_parameters.c src/session/pg_parameters.h \
	src/session/poll.c \
	src/session/positioned.c \
	src/session/quoted_names.c src/session/quoted_names.h \
	src/session/returning.c \
	src/session/rowset.c src/session/rowset.h \
	src/session/session.c src/session/session.h \
	src/session/settings.c src/session/settings.h \
	src/session/statement.c src/session/statement.h \
	src/session/transaction.c src/session/transaction.h \
	src/session/wait.c src/session/wait.h
