core_sources += \
	src/ast/change.h \
	src/ast/definition.h \
	src/ast/expr.h \
	src/ast/name.h \
	src/ast/privilege.h \
	src/ast/query.h \
	src/ast/statement.h \
	src/ast/window.h
