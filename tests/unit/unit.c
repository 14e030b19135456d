/* Runs one file's CUnit cases and reports them as TAP. */
#include "tests/unit/unit.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FAILURES_SHOWN = 20
};

uint64_t unit_setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    return text != NULL ? strtoull(text, NULL, 10) : otherwise;
}

void unit_stop(const char *condition, const char *file, unsigned line)
{
    CU_assertImplementation(CU_FALSE, line, condition, file, "", CU_TRUE);
    abort();
}

void unit_assert_text(const char *actual, const char *expected, const char *file, unsigned line)
{
    bool same = actual && expected ? strcmp(actual, expected) == 0 : actual == expected;
    char message[2048] = "";
    if (!same)
        snprintf(message, sizeof message, "got [%s], wanted [%s]", actual ? actual : "a null pointer",
                 expected ? expected : "a null pointer");
    CU_assertImplementation(same, line, message, file, "", CU_FALSE);
}

static void show_failures(void)
{
    const CU_FailureRecord *failure = CU_get_failure_list();
    for (int shown = 0; failure && shown < FAILURES_SHOWN; shown++, failure = failure->pNext)
        printf("# %s:%u: %s\n", failure->strFileName, failure->uiLineNumber, failure->strCondition);
    if (failure)
        printf("# %u assertions failed in all\n", CU_get_number_of_failures());
}

static bool run_case(CU_pSuite suite, const struct unit_case *unit, size_t number)
{
    CU_pTest test = CU_add_test(suite, unit->name, unit->run);
    bool ran = test && CU_get_error() == CUE_SUCCESS && CU_run_test(suite, test) == CUE_SUCCESS;
    bool passed = ran && CU_get_number_of_asserts() > 0 && CU_get_number_of_failures() == 0;
    printf("%s %zu - %s\n", passed ? "ok" : "not ok", number, unit->name);
    if (!ran)
        printf("# CUnit: %s\n", CU_get_error_msg());
    else if (CU_get_number_of_asserts() == 0)
        printf("# the case asserts nothing\n");
    else
        show_failures();
    return passed;
}

static bool is_chosen(const char *name, int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], name) == 0)
            return true;
    }
    return argc < 2;
}

int unit_main(const struct unit_case *cases, size_t count, int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    CU_pSuite suite = CU_initialize_registry() == CUE_SUCCESS ? CU_add_suite(argv[0], NULL, NULL) : NULL;
    if (!suite) {
        printf("Bail out! CUnit: %s\n", CU_get_error_msg());
        return EXIT_FAILURE;
    }
    size_t ran = 0;
    size_t passed = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_chosen(cases[i].name, argc, argv))
            passed += run_case(suite, &cases[i], ++ran);
    }
    printf("1..%zu\n", ran);
    CU_cleanup_registry();
    return ran > 0 && passed == ran ? EXIT_SUCCESS : EXIT_FAILURE;
}
