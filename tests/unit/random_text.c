/* Drawing choices from a seed, and writing them down. */
#include <stdarg.h>
#include <stdio.h>

#include "tests/unit/random_sql.h"
#include "tests/unit/samples.h"
#include "tests/unit/unit.h"

int random_below(struct random_sql *sql, int limit)
{
    return limit > 1 ? (int)(sample_next(&sql->seed) % (uint64_t)limit) : 0;
}

bool random_chance(struct random_sql *sql, int percent)
{
    return random_below(sql, 100) < percent;
}

void random_shuffle(struct random_sql *sql, int *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        int other = random_below(sql, i + 1);
        numbers[i] = i;
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
}

void random_clear(struct random_sql *sql)
{
    sql->text.length = 0;
    CU_ASSERT_FATAL(buffer_append_text(&sql->text, "") == STATUS_OK);
}

void random_write(struct random_sql *sql, const char *format, ...)
{
    char piece[256];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    CU_ASSERT_FATAL((size_t)length < sizeof piece && buffer_append_text(&sql->text, piece) == STATUS_OK);
}

struct slice random_choose(struct random_sql *sql, const char *choices)
{
    int count = 1;
    for (const char *at = choices; *at != '\0'; at++)
        count += *at == '|';
    for (int skipped = random_below(sql, count); skipped > 0; skipped--)
        choices += strcspn(choices, "|") + 1;
    return slice_of(choices, strcspn(choices, "|"));
}

void random_write_choice(struct random_sql *sql, const char *choices)
{
    struct slice choice = random_choose(sql, choices);
    random_write(sql, "%.*s", (int)choice.length, choice.data);
}

static void reverse(char *text, size_t start, size_t end)
{
    for (; start + 1 < end; start++, end--) {
        char first = text[start];
        text[start] = text[end - 1];
        text[end - 1] = first;
    }
}

void random_move_back(struct random_sql *sql, size_t from, size_t to)
{
    reverse(sql->text.data, to, from);
    reverse(sql->text.data, from, sql->text.length);
    reverse(sql->text.data, to, sql->text.length);
}
