/* The result layout of NonStop SQL/MX. A column's width follows from its type, never from its values:
 *
 *     ID           NAME
 *     -----------  --------
 *
 *               1  ann
 *               ?  ?
 */
#include "shell/format/format.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shell/base/text.h"

enum {
    WIDEST_COLUMN = 80,
    WIDEST_PADDED_HEADING = 72, /* a wider heading line loses its trailing blanks */
    COLUMN_GAP = 2,
    REAL_DIGITS = 7, /* after the point */
    DOUBLE_DIGITS = 17,
    QUOTIENT_WIDTH = 28, /* a sign, an INT's digits, the point and a quotient's 16 places */
    FLOAT_FRAME = 8,     /* what stands around them: -1.E+000 */
    NUMBER_SIZE = 64
};

/* A NUMERIC is as wide as the smallest integer type that holds its digits. */
static int numeric_width(const mx_type *type)
{
    int sign = !type->is_unsigned;
    if (type->precision <= 4)
        return 5 + sign;
    if (type->precision <= 9)
        return 10 + sign;
    return type->precision <= 18 ? 20 : type->precision + 1;
}

static int type_width(const mx_type *type)
{
    int sign = !type->is_unsigned;
    int point = type->scale > 0;
    int fraction = point + type->scale;
    switch (type->kind) {
    case MX_TYPE_NULL:
        return 21;
    case MX_TYPE_BOOLEAN:
        return 5;
    case MX_TYPE_SMALLINT:
        return 5 + sign;
    case MX_TYPE_INTEGER:
        return 10 + sign;
    case MX_TYPE_LARGEINT:
        return 20;
    case MX_TYPE_NUMERIC:
        return type->scale_varies ? QUOTIENT_WIDTH : numeric_width(type) + point;
    case MX_TYPE_DECIMAL:
        return type->precision + sign + point;
    case MX_TYPE_REAL:
        return FLOAT_FRAME + REAL_DIGITS;
    case MX_TYPE_DOUBLE:
        return FLOAT_FRAME + DOUBLE_DIGITS;
    case MX_TYPE_DATE:
        return 10;
    case MX_TYPE_TIME:
        return 8 + fraction;
    case MX_TYPE_TIMESTAMP:
        return 19 + fraction;
    case MX_TYPE_TIMESTAMPTZ:
        return 25 + fraction;
    case MX_TYPE_UUID:
        return 36;
    case MX_TYPE_INTERVAL:
        return 1 + type->precision + 3 * (int)(type->last_field - type->first_field) + fraction;
    case MX_TYPE_CHAR:
        return type->length < WIDEST_COLUMN ? type->length : WIDEST_COLUMN;
    default:
        return type->length > 0 && type->length < WIDEST_COLUMN ? type->length : WIDEST_COLUMN;
    }
}

static bool measure_columns(struct output *out, struct result *result)
{
    (void)out;
    for (int i = 0; i < result->count; i++) {
        struct column *column = &result->columns[i];
        size_t values = (size_t)type_width(column->type);
        size_t heading = column_heading_width(column);
        column->width = values > heading ? values : heading;
    }
    return true;
}

/* Pads to `width`. A wider text is printed whole. On a terminal a tab would push the next columns aside. */
static void print_aligned(struct output *out, const char *text, size_t length, size_t width, bool right)
{
    size_t used = text_width(text, length);
    size_t padding = used < width ? width - used : 0;
    output_repeat(out, ' ', right ? padding : 0);
    if (out->terminal && memchr(text, '\n', length) == NULL)
        output_visible(out, text, length);
    else
        output_write(out, text, length);
    output_repeat(out, ' ', right ? 0 : padding);
}

static void print_heading(struct output *out, const struct result *result)
{
    size_t total = 0;
    for (int i = 0; i < result->count; i++)
        total += result->columns[i].width + (i > 0 ? COLUMN_GAP : 0);
    int count = result->count;
    bool trimmed = total > WIDEST_PADDED_HEADING;
    while (trimmed && count > 0 && result->columns[count - 1].heading[0] == '\0')
        count--;

    for (int i = 0; i < count; i++) {
        const struct column *column = &result->columns[i];
        size_t width = trimmed && i == count - 1 ? 0 : column->width;
        output_repeat(out, ' ', i > 0 ? COLUMN_GAP : 0);
        print_aligned(out, column->heading, strlen(column->heading), width, false);
    }
    output_text(out, "\n");
    for (int i = 0; i < result->count; i++) {
        output_repeat(out, ' ', i > 0 ? COLUMN_GAP : 0);
        output_repeat(out, '-', result->columns[i].width);
    }
    output_text(out, "\n");
    output_gap(out);
}

/* As %E does, but with three digits of exponent. */
static void print_float(struct output *out, double value, int digits, size_t width)
{
    char text[NUMBER_SIZE];
    (void)snprintf(text, sizeof text, "%.*E", digits, value);
    char *mark = strchr(text, 'E');
    if (mark != NULL)
        (void)snprintf(mark, sizeof text - (size_t)(mark - text), "E%+04ld", strtol(mark + 1, NULL, 10));
    print_aligned(out, text, strlen(text), width, true);
}

/* With no zero before the point: .50 and -.50 */
static void print_exact(struct output *out, const struct column *column)
{
    size_t sign = column->text[0] == '-';
    size_t zero = strncmp(column->text + sign, "0.", 2) == 0;
    size_t used = column->length - zero;
    output_repeat(out, ' ', used < column->width ? column->width - used : 0);
    output_write(out, column->text, sign);
    output_write(out, column->text + sign + zero, used - sign);
}

static void print_value(struct output *out, const struct column *column)
{
    enum mx_type_kind kind = column->type->kind;
    if (column->text == NULL)
        print_aligned(out, "?", 1, column->width, column_is_number(column) || kind == MX_TYPE_NULL);
    else if (kind == MX_TYPE_REAL)
        print_float(out, strtof(column->text, NULL), REAL_DIGITS, column->width);
    else if (kind == MX_TYPE_DOUBLE)
        print_float(out, strtod(column->text, NULL), DOUBLE_DIGITS, column->width);
    else if (column_is_number(column))
        print_exact(out, column);
    else
        print_aligned(out, column->text, column_unpadded_length(column), column->width,
                      kind == MX_TYPE_INTERVAL);
}

static void print_row(struct output *out, struct result *result)
{
    if (result->rows == 0) {
        output_gap(out);
        if (!result->no_header)
            print_heading(out, result);
    }
    for (int i = 0; i < result->count; i++) {
        output_repeat(out, ' ', i > 0 ? COLUMN_GAP : 0);
        print_value(out, &result->columns[i]);
    }
    output_text(out, "\n");
}

static void print_plan_line(struct output *out, struct result *result)
{
    if (result->rows == 0)
        output_gap(out);
    output_write(out, result->columns[0].text, result->columns[0].length);
    output_text(out, "\n");
}

const struct format format_mxci = {
    .name = "mxci",
    .transcript = true,
    .begin = measure_columns,
    .row = print_row,
};

const struct format format_plan = { .name = "plan", .transcript = true, .row = print_plan_line };
