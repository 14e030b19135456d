# One makefile for the whole tree. Each folder's local.mk adds to the variables that are started here.

# EXTRA_CFLAGS is for flags that configure's own tests must not see, such as -Werror.
# A failed assertion would abort the host, so only a build for tests has them: give it CPPFLAGS=-UNDEBUG.
AM_CPPFLAGS = -D_GNU_SOURCE -DNDEBUG -DPCRE2_CODE_UNIT_WIDTH=8 -I$(srcdir) -I$(srcdir)/src -I$(builddir)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden $(warnings) $(EXTRA_CFLAGS)
warnings = -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2

core_sources =
nodist_core_sources =
bin_PROGRAMS =
check_PROGRAMS =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = NEWS bootstrap .autom4te.cfg .clang-format .clang-tidy .flake8
EXTRA_DIST += $(wildcard $(srcdir)/[a-z]*/README $(srcdir)/src/*/README $(srcdir)/src/*/*/README)

include src/base/local.mk
include src/value/local.mk
include src/ast/local.mk
include grammar/local.mk
include storage/local.mk
include src/func/local.mk
include src/txn/local.mk
include src/catalog/local.mk
include src/bind/local.mk
include src/plan/local.mk
include src/exec/local.mk
include src/session/local.mk
include src/api/local.mk
include src/esql/local.mk
include src/python/local.mk
include src/cluster/local.mk
include src/server/local.mk
include shell/local.mk
include man/local.mk
include tests/local.mk
include tests/fuzz/local.mk
include tests/bench/local.mk
include tests/bench/queues/local.mk

# ---- The libraries ----
#
# The engine is compiled once, into libcore, with every name hidden but those of the installed headers. Tests link
# libcore and so reach the internals. Both installed libraries are made from it; libtool is kept from making the
# static one, which would show those names.

AM_LIBTOOLFLAGS = --tag=disable-static

noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES = $(core_sources)
nodist_libcore_la_SOURCES = $(nodist_core_sources)
libcore_la_LIBADD = $(ENGINE_LIBS)

# Automake makes the generated sources first for `all` and `check`, but not for a single program.
$(libcore_la_OBJECTS): | $(BUILT_SOURCES)

include_HEADERS = src/mxengine.h src/mxesql.h

# libtool's current:revision:age. A release that adds calls raises current and age; none may remove one.
library_version = 1:0:1

if INSTALL_SHARED
lib_LTLIBRARIES = libmxengine.la
endif
libmxengine_la_SOURCES =
libmxengine_la_LIBADD = libcore.la
libmxengine_la_LDFLAGS = -version-info $(library_version) -no-undefined

if INSTALL_STATIC
lib_LIBRARIES = libmxengine.a
else
noinst_LIBRARIES = libmxengine.a
endif
libmxengine_a_SOURCES =
libmxengine_a_LIBADD = mxengine.o

# The whole engine as one object, in which hidden names can be made local.
mxengine.o: libcore.la
	$(AM_V_GEN)$(CC) $(filter-out -fsanitize=% --coverage,$(CFLAGS)) $(PARTIAL_LINK_FLAGS) -r -nostdlib \
	    -o $@.whole -Wl,--whole-archive .libs/libcore.a -Wl,--no-whole-archive
	$(AM_V_at)$(OBJCOPY) --localize-hidden $@.whole $@ && rm $@.whole

is_system_libdir = $(filter $(SYSTEM_LIBDIRS),$(abspath $(libdir)))

# A libtool archive would only make programs link the engine's own dependencies. The loader finds a library in
# /usr/local/lib only through its cache.
install-exec-hook:
	rm -f '$(DESTDIR)$(libdir)/libmxengine.la'
	-$(if $(DESTDIR),,$(if $(is_system_libdir),/sbin/ldconfig))

uninstall-hook:
	rm -f '$(DESTDIR)$(libdir)'/libmxengine.so*

# ---- pkg-config ----

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = mxengine.pc
EXTRA_DIST += src/mxengine.pc.in
CLEANFILES += mxengine.pc

# Outside the system's own directories, a program needs to be told where the library is when it runs.
run_path_flag = -Wl,-rpath,$${libdir}
run_path = $(if $(is_system_libdir),, $(run_path_flag))

# Made every time, because `make install prefix=...` changes it; replaced only if it differs.
mxengine.pc: src/mxengine.pc.in always
	@text=$$(sed -e 's|[@]prefix@|$(prefix)|' -e 's|[@]VERSION@|$(VERSION)|' \
	    -e 's|[@]libdir@|$(libdir:$(prefix)/%=$${prefix}/%)|' \
	    -e 's|[@]includedir@|$(includedir:$(prefix)/%=$${prefix}/%)|' \
	    -e 's|[@]run_path@|$(run_path)|' -e 's|[@]STATIC_LIBS@|$(STATIC_LIBS)|' $<) && \
	{ test "$$text" = "$$(cat $@ 2>/dev/null)" || printf '%s\n' "$$text" >$@; }

# ---- Lint ----

lint_folders = $(addprefix $(srcdir)/,grammar shell src storage tests)
lint_files = $(filter-out $(addprefix $(srcdir)/,$(nodist_core_sources) $(BUILT_SOURCES)), \
                          $(sort $(shell find $(lint_folders) -name '*.[ch]')))

check-format:
	clang-format --dry-run -Werror $(lint_files)

check-tidy: $(BUILT_SOURCES)
	@$(MAKE) $(AM_MAKEFLAGS) -k $(addsuffix .tidy,$(filter %.c,$(lint_files)))

%.tidy: % always
	@report=$$(clang-tidy --quiet $< -- $(DEFS) $(AM_CPPFLAGS) $(PYTHON_CPPFLAGS) $(CPPFLAGS) -UNDEBUG -std=c11 2>&1) || \
	{ printf '%s\n' "$$report"; exit 1; }

always:

.PHONY: always check-format check-tidy
