/* Runs a query and sums up its rows. */
#include "tests/unit/answer.h"

#include <stdio.h>
#include <stdlib.h>

#include "tests/unit/unit.h"

struct cell {
    bool is_null;
    size_t length;
    char text[1024];
};

/* Of values that compare equal, grouping may keep any. So trailing blanks go, and the sign of a zero. */
static void read_cell(mx_stmt *stmt, int column, struct cell *cell)
{
    const char *text = mx_column_text(stmt, column, NULL);
    cell->is_null = text == NULL;
    if (cell->is_null)
        text = "NULL";
    else if (mx_column_type(stmt, column)->kind == MX_TYPE_DOUBLE && mx_column_double(stmt, column) == 0)
        text = "0";
    cell->length = strlen(text);
    while (cell->length > 0 && text[cell->length - 1] == ' ')
        cell->length--;
    CU_ASSERT_FATAL(cell->length < sizeof cell->text);
    memcpy(cell->text, text, cell->length);
    cell->text[cell->length] = '\0';
}

/* Right for text with no character below the blank. */
static int compare_cells(const struct cell *a, const struct cell *b, enum random_family family)
{
    if (a->is_null || b->is_null)
        return a->is_null - b->is_null;
    if (family != RANDOM_NUMBER && family != RANDOM_INTERVAL)
        return strcmp(a->text, b->text);
    double first = strtod(a->text, NULL);
    double second = strtod(b->text, NULL);
    return (first > second) - (first < second);
}

static bool may_follow(const struct cell *row, const struct cell *previous, const struct random_shape *shape)
{
    for (int i = 0; i < shape->order_count; i++) {
        int column = shape->order[i];
        int order = compare_cells(&previous[column], &row[column], shape->families[column]);
        if (order != 0)
            return (order > 0) == shape->is_descending[i];
    }
    return true;
}

static void add_row(struct answer *answer, const struct cell *row, int count)
{
    uint64_t hash = 1;
    for (int column = 0; column < count; column++) {
        for (size_t i = 0; i <= row[column].length; i++) {
            hash = (hash + (unsigned char)row[column].text[i]) * UINT64_C(0x9E3779B97F4A7C15);
            hash ^= hash >> 29;
        }
        size_t used = strlen(answer->beginning);
        snprintf(answer->beginning + used, sizeof answer->beginning - used, "%.30s%s", row[column].text,
                 column + 1 < count ? "," : "; ");
    }
    answer->digest += hash;
    answer->rows++;
}

static void read_rows(mx_stmt *stmt, const struct random_shape *shape, struct answer *answer)
{
    struct cell rows[2][RANDOM_COLUMNS] = { 0 };
    while ((answer->code = mx_fetch(stmt)) == MX_OK) {
        struct cell *row = rows[answer->rows % 2];
        for (int column = 0; column < shape->count; column++)
            read_cell(stmt, column, &row[column]);
        if (answer->rows > 0 && !may_follow(row, rows[1 - answer->rows % 2], shape))
            answer->is_in_order = false;
        add_row(answer, row, shape->count);
    }
}

struct answer answer_to(mx_conn *conn, const char *query, const struct random_shape *shape)
{
    struct answer answer = { .is_in_order = true };
    mx_stmt *stmt;
    answer.code = mx_prepare(conn, query, 0, &stmt);
    if (answer.code == MX_OK)
        answer.code = mx_execute(stmt);
    if (answer.code == MX_OK)
        read_rows(stmt, shape, &answer);
    if (answer.code != MX_NO_DATA)
        snprintf(answer.beginning, sizeof answer.beginning, "%s", mx_error_message(conn));
    mx_free(stmt);
    return answer;
}

bool answers_agree(const struct answer *a, const struct answer *b)
{
    return a->code == MX_NO_DATA && b->code == MX_NO_DATA && a->is_in_order && b->is_in_order &&
           a->rows == b->rows && a->digest == b->digest;
}

void answer_show(const char *title, const struct answer *answer)
{
    if (answer->code != MX_NO_DATA)
        printf("# %s: error %d: %s\n", title, -answer->code, answer->beginning);
    else
        printf("# %s: %zu rows%s: %s\n", title, answer->rows, answer->is_in_order ? "" : " OUT OF ORDER",
               answer->beginning);
}
