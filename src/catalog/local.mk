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
	src/catalog/references.c \
	src/catalog/require.c \
	src/catalog/rows.c src/catalog/rows.h \
	src/catalog/stored.c src/catalog/stored.h \
	src/catalog/system_activity.c \
	src/catalog/system_constraints.c \
	src/catalog/system_definitions.c \
	src/catalog/system_numbering.c \
	src/catalog/system_objects.c \
	src/catalog/system_row.c src/catalog/system_row.h \
	src/catalog/system_subscriptions.c \
	src/catalog/system_view.c src/catalog/system_view.h \
	src/catalog/table.c src/catalog/table.h \
	src/catalog/upgrade.c src/catalog/upgrade.h
