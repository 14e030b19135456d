core_sources += \
	src/exec/ddl/container.c \
	src/exec/ddl/ddl.c src/exec/ddl/ddl.h \
	src/exec/ddl/draft.h \
	src/exec/ddl/elements.c \
	src/exec/ddl/index.c \
	src/exec/ddl/keys.c \
	src/exec/ddl/names.c src/exec/ddl/names.h \
	src/exec/ddl/statements.h \
	src/exec/ddl/table.c
