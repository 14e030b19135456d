core_sources += \
	grammar/automaton.h \
	grammar/body.c grammar/body.h \
	grammar/identifier.c grammar/identifier.h \
	grammar/keywords.c grammar/keywords.def grammar/keywords.h \
	grammar/lexer.c grammar/lexer.h \
	grammar/make/call.c grammar/make/call.h \
	grammar/make/change.c grammar/make/change.h \
	grammar/make/column.c grammar/make/column.h \
	grammar/make/condition.c grammar/make/condition.h \
	grammar/make/definition.c grammar/make/definition.h \
	grammar/make/escape.c grammar/make/escape.h \
	grammar/make/expr.c grammar/make/expr.h \
	grammar/make/literal.c grammar/make/literal.h \
	grammar/make/mining.c grammar/make/mining.h \
	grammar/make/name.c grammar/make/name.h \
	grammar/make/parameter.c grammar/make/parameter.h \
	grammar/make/query.c grammar/make/query.h \
	grammar/make/routine.c grammar/make/routine.h \
	grammar/make/statement.c grammar/make/statement.h \
	grammar/make/table.c grammar/make/table.h \
	grammar/make/type.c grammar/make/type.h \
	grammar/make/window.c grammar/make/window.h \
	grammar/parse.c grammar/parse.h \
	grammar/parser.c grammar/parser.h \
	grammar/lookahead.c grammar/lookahead.h \
	grammar/split.c grammar/split.h \
	grammar/syntax_error.c grammar/syntax_error.h \
	grammar/unsupported.c grammar/unsupported.h

nodist_core_sources += grammar/sql.c grammar/sql.h
BUILT_SOURCES += grammar/sql.h
CLEANFILES += grammar/sql.c grammar/sql.h grammar/sql.lemon grammar/sql.stamp
EXTRA_DIST += grammar/README $(grammar_parts)

grammar_parts = \
	grammar/rules/head.lemon \
	grammar/rules/names.lemon \
	grammar/rules/types.lemon \
	grammar/rules/expressions.lemon \
	grammar/rules/windows.lemon \
	grammar/rules/queries.lemon \
	grammar/rules/mining.lemon \
	grammar/rules/changes.lemon \
	grammar/rules/tables.lemon \
	grammar/rules/definitions.lemon \
	grammar/rules/routines.lemon \
	grammar/rules/statements.lemon \
	grammar/rules/users.lemon \
	grammar/rules/refusals.lemon \
	grammar/rules/automaton.lemon

grammar/sql.lemon: $(grammar_parts)
	$(AM_V_GEN)$(MKDIR_P) grammar && cat $^ >$@

# Lemon writes two files, leaves an unchanged header alone, and writes both even when it finds conflicts.
# The stamp stands for a run that succeeded.
grammar/sql.stamp: grammar/sql.lemon
	$(AM_V_GEN)rm -f $@ grammar/sql.c grammar/sql.h && touch $@.tmp
	$(AM_V_at)$(LEMON) -q grammar/sql.lemon || { rm -f $@.tmp; exit 1; }
	$(AM_V_at)mv $@.tmp $@

grammar/sql.c grammar/sql.h: grammar/sql.stamp
	@test -f $@ || { rm -f grammar/sql.stamp && $(MAKE) $(AM_MAKEFLAGS) grammar/sql.stamp; }
