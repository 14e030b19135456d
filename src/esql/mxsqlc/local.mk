# All but main.c is a function from text to text, which the fuzz target links too.
translator_sources = \
	src/esql/mxsqlc/c_declaration.c src/esql/mxsqlc/c_declaration.h \
	src/esql/mxsqlc/c_lexer.c src/esql/mxsqlc/c_lexer.h \
	src/esql/mxsqlc/c_names.c src/esql/mxsqlc/c_names.h \
	src/esql/mxsqlc/cursors.c \
	src/esql/mxsqlc/declarative.c \
	src/esql/mxsqlc/dynamic.c \
	src/esql/mxsqlc/embedded.c src/esql/mxsqlc/embedded.h \
	src/esql/mxsqlc/engine_sql.c src/esql/mxsqlc/engine_sql.h \
	src/esql/mxsqlc/get_diagnostics.c \
	src/esql/mxsqlc/hostvar.c src/esql/mxsqlc/hostvar.h \
	src/esql/mxsqlc/phrase.c src/esql/mxsqlc/phrase.h \
	src/esql/mxsqlc/request.c src/esql/mxsqlc/request.h \
	src/esql/mxsqlc/source.c src/esql/mxsqlc/source.h \
	src/esql/mxsqlc/sql_type.c \
	src/esql/mxsqlc/translate.c src/esql/mxsqlc/translate.h \
	src/esql/mxsqlc/unit.c src/esql/mxsqlc/unit.h \
	src/esql/mxsqlc/walk.c src/esql/mxsqlc/walk.h \
	src/esql/mxsqlc/writer.c src/esql/mxsqlc/writer.h

bin_PROGRAMS += mxsqlc
mxsqlc_SOURCES = src/esql/mxsqlc/main.c $(translator_sources)
mxsqlc_LDADD = libcore.la

$(mxsqlc_OBJECTS): | $(BUILT_SOURCES)
