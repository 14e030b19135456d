/* Between floats, exact numbers and text: the short cuts against the C library, and the host's locale. */
#include "value/numeral.h"

#include <locale.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mxengine.h"
#include "tests/unit/samples.h"
#include "tests/unit/unit.h"
#include "value/exact.h"

enum {
    TRIALS = 50000
};

static void a_real_stands_for_any_six_digits_it_was_made_from(void)
{
    uint64_t seed = 1;
    for (int i = 0; i < TRIALS; i++) {
        char text[REAL_TEXT_SIZE];
        int digits = (int)(sample_next(&seed) % 1999999) - 999999;
        (void)snprintf(text, sizeof text, "%de%d", digits, (int)(sample_next(&seed) % 69) - 37);
        double real = strtod(text, NULL);
        CU_ASSERT_FATAL(numeral_widen((float)real) == real);
    }
}

static void widening_keeps_every_real(void)
{
    uint64_t seed = 2;
    for (int i = 0; i < TRIALS; i++) {
        uint32_t bits = (uint32_t)(sample_next(&seed) >> 16);
        float single;
        memcpy(&single, &bits, sizeof single);
        if (isfinite(single))
            CU_ASSERT_FATAL((float)numeral_widen(single) == single);
    }
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    CU_ASSERT_PTR_NOT_NULL_FATAL(file);
    CU_ASSERT(fputs(text, file) >= 0);
    CU_ASSERT_EQUAL(fclose(file), 0);
}

/* The machine need not have such a locale, so one is compiled in the scratch directory. */
static void choose_decimal_comma(void)
{
    write_file("charmap", "<code_set_name> TINY\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
    write_file("source",
               "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    char *command[] = { "localedef", "--quiet", "-c", "-f", "./charmap", "-i", "./source", "./comma", NULL };
    pid_t child;
    CU_ASSERT_EQUAL_FATAL(posix_spawnp(&child, command[0], NULL, NULL, command, environ), 0);
    CU_ASSERT_EQUAL_FATAL(waitpid(child, NULL, 0), child);
    CU_ASSERT_EQUAL_FATAL(setenv("LOCPATH", ".", 1), 0);
    CU_ASSERT_PTR_NOT_NULL_FATAL(setlocale(LC_NUMERIC, "comma"));
    UNIT_ASSERT_TEXT(localeconv()->decimal_point, ",");
}

static void a_decimal_comma_in_the_host_changes_nothing(void)
{
    choose_decimal_comma();
    mx_conn *conn;
    mx_stmt *query;
    CU_ASSERT_EQUAL_FATAL(mx_open("database", NULL, &conn), MX_OK);
    CU_ASSERT_EQUAL_FATAL(mx_prepare(conn,
                                     "SELECT 1.25e0 + CAST('0.5' AS FLOAT), CAST(? AS NUMERIC(4, 2)), "
                                     "CAST(1.5e-30 AS REAL), ROUND(2.675e0, 2), 1234.5",
                                     0, &query),
                          MX_OK);
    CU_ASSERT_EQUAL(mx_bind_double(query, 0, 19.99), MX_OK);
    CU_ASSERT_EQUAL_FATAL(mx_execute(query), MX_OK);
    CU_ASSERT_EQUAL_FATAL(mx_fetch(query), MX_OK);
    static const char *const wanted[] = { "1.75", "19.99", "1.5e-30", "2.68", "1234.5" };
    for (int i = 0; i < (int)COUNT_OF(wanted); i++)
        UNIT_ASSERT_TEXT(mx_column_text(query, i, NULL), wanted[i]);
    CU_ASSERT(mx_column_double(query, 4) == 1234.5);
    mx_close(conn);
    CU_ASSERT_PTR_NOT_NULL(setlocale(LC_NUMERIC, "C"));
}

UNIT_SUITE(UNIT_CASE(a_real_stands_for_any_six_digits_it_was_made_from), UNIT_CASE(widening_keeps_every_real),

           UNIT_CASE(a_decimal_comma_in_the_host_changes_nothing))
