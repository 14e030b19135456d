/* The shell's reader and its scanning of commands, on any bytes.
 *
 * A script gives the same statements, echo and errors however it arrives in pieces, and between its
 * statements lie only blanks and comments. SQL is compiled and never run. Of the commands, only those run
 * that touch nothing outside the shell; the arguments of the others are scanned in every way. */
#include "shell/base/text.h"
#include "shell/command/prepared.h"
#include "shell/completion/completion.h"
#include "shell/core/scan.h"
#include "shell/core/source.h"
#include "shell/session/dispatch.h"
#include "shell/session/reader.h"
#include "shell/session/recall.h"
#include "shell/sql/sql.h"
#include "tests/fuzz/shell_support.h"

static const char *const harmless_commands[] = {
    "CLOSE",        "DECLARE",    "ERROR",         "GET",         "HELP",           "HISTORY",
    "INVOKE",       "PREPARE",    "RESET PARAM",   "SET FORMAT",  "SET LIST_COUNT", "SET PARAM",
    "SET WARNINGS", "SHOW PARAM", "SHOW PREPARED", "SHOWCONTROL", "SHOWDDL",
};

static struct shell shell;

struct script {
    struct source source; /* first, so that `fill` can find the rest */
    const char *text;
    size_t length;
    size_t piece;     /* the most that is handed over at once */
    size_t given;     /* so much has been */
    size_t accounted; /* for by the statements so far */
};

typedef void statement_taker(struct script *script, const struct statement *statement);

static enum source_status fill(struct source *source, const char *prompt)
{
    (void)prompt;
    struct script *script = (struct script *)source;
    size_t left = script->length - script->given;
    source->next = script->text + script->given;
    source->length = left < script->piece ? left : script->piece;
    script->given += source->length;
    return left > 0 ? SOURCE_READY : SOURCE_END;
}

/* Past blanks, comments and byte-order marks. It does not share the reader's code. */
static size_t skip_gap(const struct script *script, size_t at, size_t end)
{
    while (at < end) {
        const char *text = script->text + at;
        size_t left = end - at;
        if (text[0] != '\0' && strchr(TEXT_BLANKS, text[0]) != NULL) {
            at++;
        } else if (left >= 3 && memcmp(text, TEXT_BYTE_ORDER_MARK, 3) == 0) {
            at += 3;
        } else if (left >= 2 && memcmp(text, "--", 2) == 0) {
            const char *closer = memchr(text, '\n', left);
            at = closer != NULL ? (size_t)(closer - script->text) : end;
        } else if (left >= 2 && memcmp(text, "/*", 2) == 0) {
            const char *closer = memmem(text + 2, left - 2, "*/", 2);
            FUZZ_REQUIRE(closer != NULL);
            at = (size_t)(closer - script->text) + 2;
        } else {
            break;
        }
    }
    return at;
}

/* The statement must be the last of what has been read, and nothing before it may be left out. */
static void account_for(struct script *script, const struct statement *statement)
{
    size_t end = text_trim(script->text, script->given - script->source.length, TEXT_BLANKS);
    FUZZ_REQUIRE(statement->length > 0 && script->accounted + statement->length <= end);
    size_t start = end - statement->length;
    FUZZ_REQUIRE(memcmp(script->text + start, statement->text, statement->length) == 0);
    FUZZ_REQUIRE(skip_gap(script, script->accounted, start) == start);
    FUZZ_REQUIRE(statement->line == 1 + text_count_lines(script->text, start));
    script->accounted = end;
    output_printf(&shell.out, "[%zu to %zu]\n", start, end);
}

static void scan_every_way(const char *arguments)
{
    char *(*const takers[])(struct scan *) = { scan_need_name, scan_need_path, scan_need_param };
    for (size_t i = 0; i < COUNT_OF(takers); i++) {
        struct scan scan = { &shell, arguments };
        char *text = takers[i](&scan);
        /* As OBEY looks for a section. */
        if (text != NULL && !scan_words(&scan, text))
            (void)scan_need_end(&scan);
        free(text);
    }
    char *value;
    (void)scan_need_value(&(struct scan){ &shell, arguments }, &value);
    free(value);
    (void)scan_need_count(&(struct scan){ &shell, arguments }, &(int64_t){ 0 });
}

static bool is_harmless(const struct command *command)
{
    for (size_t i = 0; i < COUNT_OF(harmless_commands); i++) {
        if (strcmp(command->words, harmless_commands[i]) == 0)
            return true;
    }
    return false;
}

static void try_statement(struct script *script, const struct statement *statement)
{
    (void)script;
    const struct command *command = command_find(&shell, statement->text);
    shell.statement = statement;
    if (statement->length != strlen(statement->text) || (command != NULL && is_harmless(command))) {
        (void)dispatch_statement(&shell);
    } else if (command != NULL) {
        struct scan scan = { &shell, statement->text };
        FUZZ_REQUIRE(scan_words(&scan, command->words));
        scan_every_way(scan.next);
    } else {
        mx_stmt *stmt;
        (void)sql_prepare(&shell, 0, &stmt);
        (void)mx_free(stmt);
    }
    shell.statement = NULL;
}

static struct printed read_script(const char *text, size_t length, size_t piece, statement_taker *take)
{
    struct script script = { .source = { .name = "script", .echoed = true, .fill = fill },
                             .text = text,
                             .length = length,
                             .piece = piece };
    struct reader reader = { .shell = &shell, .source = &script.source, .line_ends = LINE_ENDS_KEPT };
    struct statement statement;
    enum read_status status;
    shell.source = &script.source;
    while ((status = reader_next(&reader, &statement)) == READ_STATEMENT)
        take(&script, &statement);
    if (status == READ_END && take == account_for)
        FUZZ_REQUIRE(skip_gap(&script, script.accounted, length) == length);
    shell.source = NULL;
    reader_free(&reader);
    return take_printed(&shell);
}

/* Tab meets the same text while it is still unfinished. */
static void cut_into_words(const char *text, size_t length)
{
    char *typed = strndup(text, length);
    struct words words;
    FUZZ_REQUIRE(typed != NULL && words_read(&words, typed, strlen(typed) * 3 / 4));
    FUZZ_REQUIRE(words.before <= words.count);
    (void)completion_wants_file(&words);
    free(words.all);
    free(typed);
}

static void forget_commands(void)
{
    prepared_free_all(&shell);
    params_free(&shell.settings.params);
    recall_free(&shell.recall);
    shell.recall = (struct recall){ 0 };
    shell.settings.format = &format_mxci;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    if (shell.conn == NULL)
        open_shell(&shell,
                   "CREATE TABLE t (a INT PRIMARY KEY, \"b c\" TEXT); CREATE VIEW v AS SELECT a FROM t");
    struct printed whole = read_script(text, size, SIZE_MAX, account_for);
    const size_t pieces[] = { 1, 2 + size % 13 };
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        struct printed cut = read_script(text, size, pieces[i], account_for);
        FUZZ_REQUIRE(printed_alike(whole, cut));
        free(cut.text);
    }
    free(whole.text);
    free(read_script(text, size, SIZE_MAX, try_statement).text);
    forget_commands();
    cut_into_words(text, size);
    return 0;
}
