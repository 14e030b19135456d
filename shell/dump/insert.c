/* Writing rows as INSERT statements, many to a statement.
 *
 * A row can be longer than a statement, and its literals five times longer still. So the long values of a
 * large row are built up piece by piece in a scratch table, from which its INSERT selects them. */
#include "shell/dump/insert.h"

#include <stdio.h>
#include <stdlib.h>

#include "shell/base/text.h"
#include "shell/dump/cursor.h"
#include "shell/dump/literal.h"

enum {
    NO_SUCH_COLUMN = -4001,
    NO_SUCH_TABLE = -4082,
    MOST_COLUMNS = 4004,           /* of a row of CHANGES OF */
    BATCH_BYTES = 32 * 1024,       /* an INSERT ends with the row that makes it this long */
    PIECE_BYTES = 8 * 1024 * 1024, /* of the values in one statement; a row with more is large */
    LONG_VALUE_BYTES = PIECE_BYTES / MOST_COLUMNS,
    SCRATCH_NAME_SIZE = 64
};

_Static_assert((LITERAL_GROWTH + 1) * PIECE_BYTES <= LONGEST_STATEMENT_MIB * 1024 * 1024,
               "a statement has room for a piece, and for the names and numbers around it");

struct inserts {
    struct shell *shell;
    const char *target;
    bool names_columns;
    struct dump_cursor rows;
    struct dump_text text;
    size_t batch_end; /* 0 unless an INSERT is open */
    char scratch[SCRATCH_NAME_SIZE];
};

static bool is_blob(mx_stmt *row, int column)
{
    return mx_column_type(row, column)->kind == MX_TYPE_BLOB;
}

static void begin_insert(struct inserts *inserts)
{
    mx_stmt *rows = inserts->rows.stmt;
    dump_put(&inserts->text, "INSERT INTO ");
    dump_put(&inserts->text, inserts->target);
    for (int i = 0; inserts->names_columns && i < mx_column_count(rows); i++) {
        dump_put(&inserts->text, i == 0 ? " (" : ", ");
        dump_put_name(&inserts->text, mx_column_name(rows, i));
    }
    dump_put(&inserts->text, inserts->names_columns ? ") VALUES" : " (*) VALUES");
    inserts->batch_end = inserts->text.length + BATCH_BYTES;
}

static void end_insert(struct inserts *inserts)
{
    if (inserts->batch_end != 0)
        dump_put(&inserts->text, ";\n");
    inserts->batch_end = 0;
}

/* The long values of a large row are in the scratch table. */
static bool write_row(struct inserts *inserts, bool is_large)
{
    mx_stmt *row = inserts->rows.stmt;
    if (inserts->batch_end == 0)
        begin_insert(inserts);
    else
        dump_put(&inserts->text, ",");
    for (int i = 0; i < mx_column_count(row); i++) {
        size_t length = 0;
        dump_put(&inserts->text, i == 0 ? "\n  (" : ", ");
        if (is_large && !mx_column_is_null(row, i) && mx_column_text(row, i, &length) == NULL)
            return dump_out_of_memory(inserts->shell);
        if (length > LONG_VALUE_BYTES)
            output_printf(inserts->text.out, "(SELECT %s FROM %s WHERE n = %d)",
                          is_blob(row, i)                                ? "b"
                          : mx_column_type(row, i)->kind == MX_TYPE_JSON ? "CAST(t AS JSON)"
                                                                         : "t",
                          inserts->scratch, i);
        else if (!dump_put_value(&inserts->text, row, i))
            return dump_out_of_memory(inserts->shell);
    }
    dump_put(&inserts->text, ")");
    if (inserts->text.length >= inserts->batch_end)
        end_insert(inserts);
    return true;
}

static int prepare_scan(struct shell *shell, const char *items, const char *more, const char *source,
                        mx_stmt **stmt)
{
    char *sql;
    if (asprintf(&sql, "SELECT %s%s FROM %s", items, more == NULL ? "" : more, source) < 0)
        return MX_NO_MEMORY;
    int code = mx_prepare(shell->conn, sql, 0, stmt);
    free(sql);
    return code;
}

static bool scan_is_prepared(struct shell *shell, int code)
{
    return code == MX_NO_MEMORY ? dump_out_of_memory(shell) : dump_succeeded(shell, code);
}

/* A name that no table or view of the database has. */
static bool name_scratch_table(struct inserts *inserts)
{
    for (int number = 1;; number++) {
        mx_stmt *probe = NULL;
        (void)snprintf(inserts->scratch, sizeof inserts->scratch, "MX.PUBLIC.\"large values %d\"", number);
        int code = prepare_scan(inserts->shell, "1", NULL, inserts->scratch, &probe);
        (void)mx_free(probe);
        if (code == NO_SUCH_TABLE)
            return true;
        if (!scan_is_prepared(inserts->shell, code))
            return false;
    }
}

/* A piece ends between characters. A BLOB's text has two digits to a byte, and PIECE_BYTES is even. */
static size_t piece_length(const char *text, size_t length)
{
    return length <= PIECE_BYTES ? length : text_character_start(text, PIECE_BYTES);
}

static bool write_pieces(struct inserts *inserts, int column)
{
    mx_stmt *row = inserts->rows.stmt;
    size_t length;
    const char *text = mx_column_text(row, column, &length);
    if (text == NULL)
        return mx_column_is_null(row, column) || dump_out_of_memory(inserts->shell);
    if (length <= LONG_VALUE_BYTES)
        return true;
    const char *name = is_blob(row, column) ? "b" : "t";
    output_printf(inserts->text.out, "INSERT INTO %s VALUES (%d, '', X'');\n", inserts->scratch, column);
    for (size_t done = 0; done < length;) {
        size_t piece = piece_length(text + done, length - done);
        output_printf(inserts->text.out, "UPDATE %s SET %s = %s || ", inserts->scratch, name, name);
        dump_put_string(&inserts->text, is_blob(row, column), text + done, piece);
        output_printf(inserts->text.out, " WHERE n = %d;\n", column);
        done += piece;
    }
    return true;
}

static bool write_large_row(struct inserts *inserts)
{
    end_insert(inserts);
    if (!name_scratch_table(inserts))
        return false;
    output_printf(inserts->text.out, "CREATE TABLE %s (n INT PRIMARY KEY, t TEXT, b BLOB);\n",
                  inserts->scratch);
    for (int i = 0; i < mx_column_count(inserts->rows.stmt); i++) {
        if (!write_pieces(inserts, i))
            return false;
    }
    if (!write_row(inserts, true))
        return false;
    end_insert(inserts);
    output_printf(inserts->text.out, "DROP TABLE %s;\n", inserts->scratch);
    return true;
}

/* The values of other types are short. */
static bool add_up_strings(struct inserts *inserts, size_t *total)
{
    mx_stmt *row = inserts->rows.stmt;
    for (int i = 0; i < mx_column_count(row); i++) {
        enum mx_type_kind kind = mx_column_type(row, i)->kind;
        bool is_string =
            kind == MX_TYPE_CHAR || kind == MX_TYPE_VARCHAR || kind == MX_TYPE_BLOB || kind == MX_TYPE_JSON;
        size_t length = 0;
        if (is_string && !mx_column_is_null(row, i) && mx_column_blob(row, i, &length) == NULL)
            return dump_out_of_memory(inserts->shell);
        *total += length;
    }
    return true;
}

static bool write_inserts(struct inserts *inserts)
{
    while (inserts->rows.has_row) {
        size_t bytes = 0;
        if (!add_up_strings(inserts, &bytes) ||
            !(bytes > PIECE_BYTES ? write_large_row(inserts) : write_row(inserts, false)) ||
            !dump_advance(inserts->shell, &inserts->rows))
            return false;
    }
    end_insert(inserts);
    return true;
}

/* A query with no condition gives the rows in the order of storage. */
bool dump_rows(struct shell *shell, const char *source, const char *target, const char *log_items)
{
    struct inserts inserts = {
        .shell = shell, .target = target, .names_columns = log_items == NULL, .text.out = &shell->out
    };
    int code = prepare_scan(shell, log_items == NULL ? "SYSKEY, *" : "*, SYSKEY", log_items, source,
                            &inserts.rows.stmt);
    if (code == NO_SUCH_COLUMN)
        code = prepare_scan(shell, "*", log_items, source, &inserts.rows.stmt);
    bool done = scan_is_prepared(shell, code) && dump_start(shell, &inserts.rows) && write_inserts(&inserts);
    (void)mx_free(inserts.rows.stmt);
    return done;
}
