core_sources += \
	src/base/arena.c src/base/arena.h \
	src/base/budget.h \
	src/base/buffer.c src/base/buffer.h \
	src/base/bytes.h \
	src/base/c_locale.c src/base/c_locale.h \
	src/base/characters.h \
	src/base/clock.h \
	src/base/compile_limit.h \
	src/base/descriptor.c src/base/descriptor.h \
	src/base/diag.c src/base/diag.h \
	src/base/errors.c src/base/errors.def src/base/errors.h \
	src/base/hash.c src/base/hash.h \
	src/base/heap.c src/base/heap.h \
	src/base/limits.h \
	src/base/object_name.h \
	src/base/observer.c src/base/observer.h \
	src/base/process.c src/base/process.h \
	src/base/status.h \
	src/base/suggest.c src/base/suggest.h \
	src/base/utf8.c src/base/utf8.h
