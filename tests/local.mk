# Tests are found by their place and name, as tests/README describes.

tests_matching = $(patsubst $(srcdir)/%,%,$(sort $(wildcard $(addprefix $(srcdir)/tests/,$1))))

# The folders with the longest tests start first, so that none is left running alone at the end.
TEST_FILES = $(filter-out $(unbuilt_tests),$(all_tests))
all_tests = $(call tests_matching,crash/*_test.c unit/*_test.c) \
	$(call tests_matching,esql/*.sh examples/*.sh fuzz/*_fuzz.c scenario/*.txt shell/*.sh shell/*_test.c sql/*.txt project/*.sh) \
	$(python_tests)

if HAVE_PYTHON
python_tests = $(call tests_matching,cluster/*_test.py server/*_test.py python/*_test.py examples/*_test.py)
endif

unbuilt_tests =
if !BUILD_SERVER
unbuilt_tests += tests/server/% tests/fuzz/server_%
endif
if !BUILD_CLUSTER
unbuilt_tests += tests/cluster/%
endif

test_sources = $(call tests_matching,crash/*.c unit/*.c shell/*.c)
test_programs = $(basename $(filter %_test.c,$(test_sources)))
test_helpers = $(patsubst %.c,%.o,$(filter-out %_test.c,$(test_sources)))
test_objects = $(patsubst %.c,%.o,$(test_sources) $(fuzz_sources))

EXTRA_DIST += \
	$(filter-out $(test_programs) %.o %.d %/shop %/__pycache__,$(call tests_matching,*/*.py examples/shop/*.py python/sqlalchemy_suite/* server/drivers/* crash/* esql/* examples/* project/* scenario/* shell/* sql/* unit/*)) \
	tests/examples/.clang-format \
	tests/examples/.clang-tidy \
	tests/support/installed \
	tests/support/python \
	tests/support/run \
	tests/support/tap.inc

CLEANFILES += $(test_programs) $(fuzz_replayers) $(test_objects) $(test_objects:.o=.d)

check_PROGRAMS += tests/play
tests_play_LDADD = libcore.la
tests_play_SOURCES = \
	tests/support/actor.c tests/support/actor.h \
	tests/support/command.c tests/support/command.h \
	tests/support/outcome.c tests/support/outcome.h \
	tests/support/play.c \
	tests/support/reply.c tests/support/reply.h \
	tests/support/script.c tests/support/script.h \
	tests/support/serve.c tests/support/serve.h \
	tests/support/stage.c tests/support/stage.h \
	tests/support/text.c tests/support/text.h

$(test_objects): %.o: %.c | $(BUILT_SOURCES)
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(COMPILE) -MMD -MP -c -o $@ $<

-include $(wildcard $(test_objects:.o=.d))

$(filter tests/unit/%,$(test_programs)): %: %.o $(filter tests/unit/%,$(test_helpers)) libcore.la
	$(AM_V_CCLD)$(LINK) $^ $(CUNIT_LIBS) $(LIBS)

$(filter tests/shell/%,$(test_programs)): %: %.o $(filter tests/shell/%,$(test_helpers)) libcore.la
	$(AM_V_CCLD)$(LINK) $^ -lutil $(LIBS)

# The engine's calls of these go to crash/heap.c.
wrapped_functions = malloc calloc realloc free strdup realpath opendir closedir \
	arena_alloc arena_zalloc arena_copy arena_grow arena_strdup arena_strndup
wrap_flags = $(foreach name,$(wrapped_functions),-Wl,--wrap=$(name))

$(filter tests/crash/%,$(test_programs)): %: %.o $(filter tests/crash/%,$(test_helpers)) libcore.la
	$(AM_V_CCLD)$(LINK) $(wrap_flags) $^ $(LIBS)

test-programs: all
	@$(MAKE) $(AM_MAKEFLAGS) $(check_PROGRAMS) $(filter $(basename $(TEST_FILES)),$(test_programs) $(fuzz_replayers)) \
	    $(if $(filter %.py,$(TEST_FILES)),python-package)

list-tests:
	@printf '%s\n' $(TEST_FILES)

check-local: $(test_programs) $(fuzz_replayers) $(if $(python_tests),python-package)
	@$(srcdir)/tests/support/run . $(TEST_FILES)

installcheck-local:
	@CC='$(CC) $(CFLAGS)' $(srcdir)/tests/support/installed '$(DESTDIR)$(bindir)' '$(DESTDIR)$(libdir)'

.PHONY: list-tests test-programs
