core_sources += \
	src/catalog/catalog.h \
	src/catalog/contents.h \
	src/catalog/definition.c src/catalog/definition.h \
	src/catalog/entry.c src/catalog/entry.h \
	src/catalog/fields.c src/catalog/fields.h \
	src/catalog/find.c \
	src/catalog/former_row.c src/catalog/former_row.h \
	src/catalog/load.c \
	src/catalog/name.c src/catalog/name.h \
	src/catalog/print.c src/catalog/print.h \
	src/catalog/privileges.c src/catalog/privileges.h \
	src/catalog/references.c \
	src/catalog/require.c \
	src/catalog/rows.c src/catalog/rows.h \
	src/catalog/statistics.c src/catalog/statistics.h \
	src/catalog/stored.c src/catalog/stored.h \
	src/catalog/stored_read.c \
	src/catalog/table.c src/catalog/table.h \
	src/catalog/tags.h \
	src/catalog/upgrade.c src/catalog/upgrade.h \
	src/catalog/verifier.c src/catalog/verifier.h \
	src/catalog/system/activity.c \
	src/catalog/system/comments.c \
	src/catalog/system/constraints.c \
	src/catalog/system/definitions.c \
	src/catalog/system/numbering.c \
	src/catalog/system/objects.c \
	src/catalog/system/pg_catalog.c src/catalog/system/pg_catalog.h \
	src/catalog/system/row.c src/catalog/system/row.h \
	src/catalog/system/subscriptions.c \
	src/catalog/system/triggers.c \
	src/catalog/system/users.c \
	src/catalog/system/view.c src/catalog/system/view.h
