core_sources += \
	src/esql/call.h \
	src/esql/diagnostics.c \
	src/esql/directives.c src/esql/directives.h \
	src/esql/execute.c \
	src/esql/host.c src/esql/host.h \
	src/esql/input.c \
	src/esql/names.c \
	src/esql/output.c \
	src/esql/prepare.c \
	src/esql/query.h \
	src/esql/run.c \
	src/esql/session.c src/esql/session.h \
	src/esql/statements.c
