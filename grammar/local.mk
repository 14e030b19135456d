core_sources += \
	grammar/automaton.h \
	grammar/body.c grammar/body.h \
	grammar/characters.h \
	grammar/identifier.c grammar/identifier.h \
	grammar/keywords.c grammar/keywords.def grammar/keywords.h \
	grammar/lexer.c grammar/lexer.h \
	grammar/make/call.c grammar/make/call.h \
	grammar/make/change.c grammar/make/change.h \
	grammar/make/column.c grammar/make/column.h \
	grammar/make/condition.c grammar/make/condition.h \
	grammar/make/definition.c grammar/make/definition.h \
	grammar/make/expr.c grammar/make/expr.h \
	grammar/make/literal.c grammar/make/literal.h \
	grammar/make/name.c grammar/make/name.h \
	grammar/make/parameter.c grammar/make/parameter.h \
	grammar/make/query.c grammar/make/query.h \
	grammar/make/statement.c grammar/make/statement.h \
	grammar/make/table.c grammar/make/table.h \
	grammar/make/type.c grammar/make/type.h \
	grammar/parse.c grammar/parse.h \
	grammar/parser.c grammar/parser.h \
	grammar/lookahead.c grammar/lookahead.h \
	grammar/split.c grammar/split.h \
	grammar/syntax_error.c grammar/syntax_error.h

nodist_core_sources += grammar/sql.c grammar/sql.h
BUILT_SOURCES += grammar/sql.h
CLEANFILES += grammar/sql.c grammar/sql.h grammar/sql.stamp
EXTRA_DIST += grammar/README grammar/sql.lemon

# Lemon writes two files, leaves an unchanged header alone, and writes both even when it finds conflicts.
# The stamp stands for a run that succeeded.
grammar/sql.stamp: grammar/sql.lemon
	$(AM_V_GEN)$(MKDIR_P) grammar && rm -f $@ grammar/sql.c grammar/sql.h && touch $@.tmp
	$(AM_V_at)$(LEMON) -q -dgrammar $(srcdir)/grammar/sql.lemon || { rm -f $@.tmp; exit 1; }
	$(AM_V_at)mv $@.tmp $@

grammar/sql.c grammar/sql.h: grammar/sql.stamp
	@test -f $@ || { rm -f grammar/sql.stamp && $(MAKE) $(AM_MAKEFLAGS) grammar/sql.stamp; }
