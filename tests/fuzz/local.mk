# Each NAME_fuzz.c makes two programs: NAME_fuzz replays inputs for `make check`, and NAME_libfuzzer is for run.sh.

fuzz_sources = $(call tests_matching,fuzz/*.c)
fuzz_replayers = $(basename $(filter-out $(unbuilt_tests),$(filter %_fuzz.c,$(fuzz_sources))))
fuzz_fuzzers = $(fuzz_replayers:_fuzz=_libfuzzer)

EXTRA_DIST += $(fuzz_sources) $(patsubst %_fuzz.c,%,$(filter %_fuzz.c,$(fuzz_sources))) $(call tests_matching,fuzz/*.h fuzz/*.sh)
CLEANFILES += $(fuzz_fuzzers)

# What a target links depends on how its name begins.
fuzz_programs = $(fuzz_replayers) $(fuzz_fuzzers)
fuzz_of_shell = $(filter tests/fuzz/shell_%,$(fuzz_programs))
fuzz_of_mxsqlc = $(filter tests/fuzz/mxsqlc_%,$(fuzz_programs))
fuzz_of_server = $(filter tests/fuzz/server_%,$(fuzz_programs))

$(fuzz_of_shell): $(filter-out %/main.$(OBJEXT),$(mxci_OBJECTS)) libmxengine.a
$(fuzz_of_shell): private fuzz_libraries = $(filter-out libmxengine.a,$(mxci_LDADD))
$(fuzz_of_mxsqlc): $(filter-out %/main.$(OBJEXT),$(mxsqlc_OBJECTS))
$(fuzz_of_server): $(server_objects) libmxengine.a
$(fuzz_of_server): private fuzz_libraries = $(filter-out libmxengine.a,$(mxserve_LDADD))
$(filter-out $(fuzz_of_shell) $(fuzz_of_server),$(fuzz_programs)): libcore.la

$(fuzz_replayers): %: %.o tests/fuzz/replay.o
	$(AM_V_CCLD)$(LINK) $(filter %.o,$^) $(filter-out %.o,$^) $(fuzz_libraries) $(LIBS)

$(fuzz_fuzzers): %_libfuzzer: %_fuzz.o
	$(AM_V_CCLD)$(LINK) -fsanitize=fuzzer $(filter %.o,$^) $(filter-out %.o,$^) $(fuzz_libraries) $(LIBS)
