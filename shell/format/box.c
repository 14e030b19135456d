/* The box format: a table in a frame. A long value, or one of several lines, goes on in the lines below.
 *
 * A row that does not fit ends the frame and starts a wider one, so a stream stays aligned for ever. */
#include "shell/format/format.h"

#include <string.h>

#include "shell/base/text.h"

enum {
    WIDEST_COLUMN = 80,
    NARROWEST_WRAP = 10,
    CELL_FRAME = 3 /* a bar and two blanks */
};

/* The length of as much of the first line as fits in a column. It ends after a blank if it can. */
static size_t piece_length(const struct column *column)
{
    const char *text = column->rest;
    size_t fitting = text_fit(text, column->rest_length, column->narrowed ? column->width : WIDEST_COLUMN);
    const char *newline = memchr(text, '\n', fitting);
    if (newline != NULL)
        return (size_t)(newline - text);
    bool goes_on = fitting < column->rest_length && text[fitting] != '\n';
    const char *blank = goes_on ? memrchr(text, ' ', fitting) : NULL;
    return blank != NULL ? (size_t)(blank + 1 - text) : fitting;
}

/* Takes that piece, and its line end, off the column's rest. */
static size_t take_piece(struct column *column)
{
    size_t length = piece_length(column);
    size_t taken = length + (length < column->rest_length && column->rest[length] == '\n');
    column->rest += taken;
    column->rest_length -= taken;
    return length;
}

static size_t value_width(const struct column *column)
{
    struct column copy = *column;
    size_t widest = 0;
    copy.rest = column_shown(column, &copy.rest_length);
    while (copy.rest_length > 0) {
        const char *piece = copy.rest;
        size_t width = text_width(piece, take_piece(&copy));
        widest = width > widest ? width : widest;
    }
    return widest;
}

static bool fit_headings(struct output *out, struct result *result)
{
    (void)out;
    for (int i = 0; i < result->count && !result->no_header; i++)
        result->columns[i].width = column_heading_width(&result->columns[i]);
    return true;
}

static void print_rule(struct output *out, const struct result *result, const char *left, const char *middle,
                       const char *right)
{
    for (int i = 0; i < result->count; i++) {
        output_text(out, i == 0 ? left : middle);
        for (size_t drawn = 0; drawn < result->columns[i].width + 2; drawn++)
            output_text(out, "─");
    }
    output_text(out, right);
    output_text(out, "\n");
}

static void print_cell(struct output *out, const char *text, size_t length, size_t width, bool right)
{
    size_t padding = width - text_width(text, length);
    output_text(out, "│");
    output_repeat(out, ' ', 1 + (right ? padding : 0));
    output_visible(out, text, length);
    output_repeat(out, ' ', 1 + (right ? 0 : padding));
}

static void open_frame(struct output *out, const struct result *result)
{
    print_rule(out, result, "┌", "┬", "┐");
    if (result->no_header)
        return;
    for (int i = 0; i < result->count; i++) {
        const struct column *column = &result->columns[i];
        print_cell(out, column->heading, strlen(column->heading), column->width, false);
    }
    output_text(out, "│\n");
    print_rule(out, result, "├", "┼", "┤");
}

static void close_frame(struct output *out, const struct result *result)
{
    print_rule(out, result, "└", "┴", "┘");
}

static bool row_fits(const struct result *result)
{
    for (int i = 0; i < result->count; i++) {
        if (value_width(&result->columns[i]) > result->columns[i].width)
            return false;
    }
    return true;
}

/* With room to spare, so that values which grow little by little do not each start a frame. */
static void widen(struct result *result)
{
    for (int i = 0; i < result->count; i++) {
        struct column *column = &result->columns[i];
        size_t needed = value_width(column);
        size_t ample = needed + needed / 2;
        if (needed > column->width)
            column->width = ample < WIDEST_COLUMN ? ample : WIDEST_COLUMN;
    }
}

/* The widest that can give up some room, or NULL. Only text, bytes and JSON wrap, and never a heading. */
static struct column *roomiest_column(const struct result *result)
{
    struct column *roomiest = NULL;
    for (int i = 0; i < result->count; i++) {
        struct column *column = &result->columns[i];
        bool is_text = (column->type->kind >= MX_TYPE_CHAR && column->type->kind <= MX_TYPE_BLOB) ||
                       column->type->kind == MX_TYPE_JSON;
        if (is_text && column->width > (roomiest != NULL ? roomiest->width : NARROWEST_WRAP) &&
            column->width > column_heading_width(column))
            roomiest = column;
    }
    return roomiest;
}

/* A frame that the terminal wraps cannot be read, so if it cannot be made to fit there is none. */
static void open_fitting_frame(struct output *out, struct result *result)
{
    size_t total = 1;
    for (int i = 0; i < result->count; i++)
        total += result->columns[i].width + CELL_FRAME;
    size_t room = output_columns(out);
    for (struct column *column; total > room && (column = roomiest_column(result)) != NULL; total--) {
        column->width--;
        column->narrowed = true;
    }
    result->too_wide = total > room;
    if (result->too_wide)
        (void)format_line.begin(out, result);
    else
        open_frame(out, result);
}

/* True if a value has more to show. */
static bool print_line(struct output *out, struct result *result)
{
    bool more = false;
    for (int i = 0; i < result->count; i++) {
        struct column *column = &result->columns[i];
        const char *piece = column->rest;
        print_cell(out, piece, take_piece(column), column->width, column_is_number(column));
        more = more || column->rest_length > 0;
    }
    output_text(out, "│\n");
    return more;
}

static void print_row(struct output *out, struct result *result)
{
    if (result->rows == 0) {
        format_fit_columns(&format_box, result);
        output_gap(out);
        open_fitting_frame(out, result);
    } else if (!result->too_wide && !row_fits(result)) {
        close_frame(out, result);
        widen(result);
        open_fitting_frame(out, result);
    }
    if (result->too_wide) {
        format_line.row(out, result);
        return;
    }
    for (int i = 0; i < result->count; i++)
        result->columns[i].rest = column_shown(&result->columns[i], &result->columns[i].rest_length);
    bool more = true;
    while (more)
        more = print_line(out, result);
}

static void print_end(struct output *out, const struct result *result)
{
    if (result->rows > 0 && !result->too_wide)
        close_frame(out, result);
}

const struct format format_box = {
    .name = "box",
    .transcript = true,
    .begin = fit_headings,
    .width = value_width,
    .row = print_row,
    .end = print_end,
};
