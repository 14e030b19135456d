core_sources += \
	src/exec/ddl/alter.c src/exec/ddl/alter.h \
	src/exec/ddl/alter_add.c \
	src/exec/ddl/alter_drop.c \
	src/exec/ddl/alter_restart.c \
	src/exec/ddl/container.c \
	src/exec/ddl/ddl.c src/exec/ddl/ddl.h \
	src/exec/ddl/derived.c \
	src/exec/ddl/draft.h \
	src/exec/ddl/drop.c \
	src/exec/ddl/elements.c \
	src/exec/ddl/identity.c \
	src/exec/ddl/index.c \
	src/exec/ddl/keys.c \
	src/exec/ddl/names.c src/exec/ddl/names.h \
	src/exec/ddl/queries.c src/exec/ddl/queries.h \
	src/exec/ddl/references.c \
	src/exec/ddl/removal.c src/exec/ddl/removal.h \
	src/exec/ddl/statements.h \
	src/exec/ddl/subscription.c \
	src/exec/ddl/table.c \
	src/exec/ddl/view.c src/exec/ddl/view.h
