core_sources += \
	src/esql/runtime/call.h \
	src/esql/runtime/compound.c \
	src/esql/runtime/descriptor.c src/esql/runtime/descriptor.h \
	src/esql/runtime/descriptor_items.c \
	src/esql/runtime/descriptor_type.c \
	src/esql/runtime/diagnostics.c \
	src/esql/runtime/directives.c src/esql/runtime/directives.h \
	src/esql/runtime/execute.c \
	src/esql/runtime/host.c src/esql/runtime/host.h \
	src/esql/runtime/input.c \
	src/esql/runtime/names.c \
	src/esql/runtime/output.c \
	src/esql/runtime/prepare.c \
	src/esql/runtime/query.h \
	src/esql/runtime/rowset_table.c \
	src/esql/runtime/run.c \
	src/esql/runtime/statements.c \
	src/esql/runtime/thread.c src/esql/runtime/thread.h

# All of mxsqlc but main.c is a function from text to text, which the fuzz target links too.
translator_sources = \
	src/esql/c_source/c_declaration.c src/esql/c_source/c_declaration.h \
	src/esql/c_source/c_lexer.c src/esql/c_source/c_lexer.h \
	src/esql/c_source/c_names.c src/esql/c_source/c_names.h \
	src/esql/c_source/source.c src/esql/c_source/source.h \
	src/esql/c_source/sql_type.c \
	src/esql/c_source/unit.c src/esql/c_source/unit.h \
	src/esql/c_source/writer.c src/esql/c_source/writer.h \
	src/esql/exec_sql/compound.c src/esql/exec_sql/compound.h \
	src/esql/exec_sql/cursors.c \
	src/esql/exec_sql/declarative.c \
	src/esql/exec_sql/dynamic.c \
	src/esql/exec_sql/embedded.c src/esql/exec_sql/embedded.h \
	src/esql/exec_sql/engine_sql.c src/esql/exec_sql/engine_sql.h \
	src/esql/exec_sql/items.c \
	src/esql/exec_sql/hostvar.c src/esql/exec_sql/hostvar.h \
	src/esql/exec_sql/request.c src/esql/exec_sql/request.h \
	src/esql/exec_sql/sql_reader.c src/esql/exec_sql/sql_reader.h \
	src/esql/exec_sql/static.c \
	src/esql/mxsqlc/c_walk.c src/esql/mxsqlc/c_walk.h \
	src/esql/mxsqlc/translate.c src/esql/mxsqlc/translate.h

bin_PROGRAMS += mxsqlc
mxsqlc_SOURCES = src/esql/mxsqlc/main.c $(translator_sources)
mxsqlc_LDADD = libcore.la

$(mxsqlc_OBJECTS): | $(BUILT_SOURCES)
