/* How a CUnit test file declares its cases. Each tests/unit/NAME_test.c is a program of its own:
 *
 *     #include "tests/unit/unit.h"
 *
 *     static void an_empty_buffer_has_no_length(void)
 *     {
 *         struct buffer buffer = { 0 };
 *         CU_ASSERT_EQUAL(buffer.length, 0);
 *     }
 *
 *     UNIT_SUITE(UNIT_CASE(an_empty_buffer_has_no_length), UNIT_CASE(another))
 *
 * The program prints TAP. It runs the cases named as its arguments, or all of them. A case that asserts
 * nothing fails. */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <CUnit/CUnit.h>
#include <stddef.h>
#include <stdint.h>

struct unit_case {
    const char *name;
    void (*run)(void);
};

#define UNIT_CASE(function)                                                                                  \
    {                                                                                                        \
        .name = #function, .run = (function)                                                                 \
    }

#define UNIT_SUITE(...)                                                                                      \
    int main(int argc, char **argv)                                                                          \
    {                                                                                                        \
        static const struct unit_case cases[] = { __VA_ARGS__ };                                             \
        return unit_main(cases, sizeof cases / sizeof cases[0], argc, argv);                                 \
    }

int unit_main(const struct unit_case *cases, size_t count, int argc, char **argv);

/* The number in an environment variable, if it is set. */
uint64_t unit_setting(const char *name, uint64_t otherwise);

/* Fails the case and leaves it. */
_Noreturn void unit_stop(const char *condition, const char *file, unsigned line);

/* CUnit's fatal assertions, in a form that shows the compiler and the analyzer that they do not return. */
#undef CU_ASSERT_FATAL
#undef CU_ASSERT_TRUE_FATAL
#undef CU_ASSERT_FALSE_FATAL
#undef CU_ASSERT_EQUAL_FATAL
#undef CU_ASSERT_PTR_NOT_NULL_FATAL
#define CU_ASSERT_FATAL(condition)                                                                           \
    ((condition) ? (void)CU_assertImplementation(CU_TRUE, __LINE__, #condition, __FILE__, "", CU_FALSE)      \
                 : unit_stop(#condition, __FILE__, __LINE__))
#define CU_ASSERT_TRUE_FATAL(condition) CU_ASSERT_FATAL(condition)
#define CU_ASSERT_FALSE_FATAL(condition) CU_ASSERT_FATAL(!(condition))
#define CU_ASSERT_EQUAL_FATAL(actual, expected) CU_ASSERT_FATAL((actual) == (expected))
#define CU_ASSERT_PTR_NOT_NULL_FATAL(pointer) CU_ASSERT_FATAL((pointer) != NULL)

/* Compares two strings, either of which may be NULL, and shows both when they differ. */
#define UNIT_ASSERT_TEXT(actual, expected) unit_assert_text((actual), (expected), __FILE__, __LINE__)
void unit_assert_text(const char *actual, const char *expected, const char *file, unsigned line);

#endif
