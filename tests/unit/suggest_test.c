/* Near names for error messages. */
#include "base/suggest.h"

#include <string.h>

#include "base/limits.h"
#include "tests/unit/unit.h"

static const char *nearer(const char *wanted, const char *first, const char *second)
{
    struct suggestion suggestion = { .wanted = wanted };
    suggest_consider(&suggestion, first);
    suggest_consider(&suggestion, second);
    return suggestion.best;
}

static const char *near(const char *wanted, const char *candidate)
{
    return nearer(wanted, candidate, candidate);
}

static void one_slip_of_any_kind_is_near(void)
{
    static const char *const slips[] = { "ORDER", "ORDERSS", "ORDURS", "ODRERS", "RODERS", "orders" };
    for (size_t i = 0; i < COUNT_OF(slips); i++)
        UNIT_ASSERT_TEXT(near(slips[i], "ORDERS"), "ORDERS");
}

static void a_short_name_allows_fewer_slips(void)
{
    UNIT_ASSERT_TEXT(near("A", "B"), NULL);
    UNIT_ASSERT_TEXT(near("T1", "T2"), NULL);
    UNIT_ASSERT_TEXT(near("t", "T"), "T");
    UNIT_ASSERT_TEXT(near("QTY", "QTX"), "QTX");
    UNIT_ASSERT_TEXT(near("PRICE", "PLACE"), NULL);
    UNIT_ASSERT_TEXT(near("DSTINATOIN", "DESTINATION"), "DESTINATION");
}

static void the_nearest_wins_and_the_first_of_equals(void)
{
    UNIT_ASSERT_TEXT(nearer("INVOICE", "VOICE", "INVOICES"), "INVOICES");
    UNIT_ASSERT_TEXT(nearer("INVOICE", "INVOICES", "VOICE"), "INVOICES");
    UNIT_ASSERT_TEXT(nearer("INVOICE", "INVOICE1", "INVOICE2"), "INVOICE1");
    UNIT_ASSERT_TEXT(nearer("INVOICE", "INVOICE", "INVOICES"), "INVOICES");
}

static void edits_count_characters_not_bytes(void)
{
    UNIT_ASSERT_TEXT(near("A€C", "ABC"), "ABC");
    UNIT_ASSERT_TEXT(near("é", "è"), NULL);
}

static void a_text_longer_than_any_name_is_never_near(void)
{
    char longest[LIMIT_NAME_CHARACTERS + 1] = { 0 };
    char too_long[LIMIT_NAME_CHARACTERS + 2] = { 0 };
    memset(longest, 'A', sizeof longest - 1);
    memset(too_long, 'A', sizeof too_long - 1);
    UNIT_ASSERT_TEXT(near(longest + 1, longest), longest);
    UNIT_ASSERT_TEXT(near(too_long, longest), NULL);
    UNIT_ASSERT_TEXT(near(longest, too_long), NULL);
}

static void assert_message(const char *wanted, const char *candidate, const char *expected)
{
    struct diag diag = { 0 };
    struct suggestion suggestion = { .wanted = wanted };
    (void)diag_error(&diag, ERR_NO_TABLE, "Missing.");
    suggest_consider(&suggestion, candidate);
    suggest_append(&suggestion, &diag);
    UNIT_ASSERT_TEXT(diag.conditions[0].message, expected);
}

static void the_hint_can_be_typed_as_it_stands(void)
{
    assert_message("ORDER_1", "ORDERS_1", "Missing. Did you mean ORDERS_1?");
    assert_message("ORDERS", "Orders", "Missing. Did you mean \"Orders\"?");
    assert_message("AB", "A\"B", "Missing. Did you mean \"A\"\"B\"?");
    assert_message("ORDERS", "PEOPLE", "Missing.");
}

UNIT_SUITE(UNIT_CASE(one_slip_of_any_kind_is_near), UNIT_CASE(a_short_name_allows_fewer_slips),
           UNIT_CASE(the_nearest_wins_and_the_first_of_equals), UNIT_CASE(edits_count_characters_not_bytes),
           UNIT_CASE(a_text_longer_than_any_name_is_never_near),
           UNIT_CASE(the_hint_can_be_typed_as_it_stands))
