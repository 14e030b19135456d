/* Translating one source file, from start to end. */
#include "esql/mxsqlc/translate.h"

#include <stdlib.h>

#include "esql/exec_sql/embedded.h"
#include "esql/mxsqlc/c_walk.h"

static const char preamble[] = "/* Written by mxsqlc. Change the source, not this file. */\n"
                               "#include <mxesql.h>\n"
                               "#ifdef __GNUC__\n"
                               "__attribute__((__unused__))\n"
                               "#endif\n"
                               "static char mx_esql_module;";

static int run_pass(struct unit *unit, const char *name, struct slice text)
{
    TRY(source_load(&unit->source, &unit->arena, name, text));
    int nul = (int)strlen(unit->source.text);
    if (nul < unit->source.length)
        return unit_report(unit, unit_error(unit, ((struct span){ nul, 1 }),
                                            "The file holds a NUL byte. If it is UTF-16, save it as UTF-8."));
    unit->writer.source = &unit->source;
    writer_printf(&unit->writer, "%s", preamble);
    writer_line(&unit->writer, 0);
    TRY(c_walk(unit));
    TRY(embedded_finish(unit));
    writer_copy_to(&unit->writer, unit->source.length);
    return unit->writer.status;
}

static void clear(struct unit *unit)
{
    arena_free(&unit->arena);
    buffer_free(&unit->writer.text);
    buffer_free(&unit->messages);
    memset(unit, 0, sizeof *unit);
}

/* An SQLCODE or SQLSTATE that the file reads and never declares must come from a header. That is known only
 * at the end, and then the statements are written again, to set it. */
static int run_passes(struct unit *unit, const char *name, struct slice text)
{
    TRY(run_pass(unit, name, text));
    struct outcome_use outcomes[OUTCOME_COUNT] = { 0 };
    bool any_is_assumed = false;
    for (int i = 0; i < OUTCOME_COUNT; i++) {
        outcomes[i].is_assumed = unit->outcomes[i].is_read && !unit->outcomes[i].is_declared;
        any_is_assumed |= outcomes[i].is_assumed;
    }
    if (!any_is_assumed || unit->error_count > 0)
        return STATUS_OK;
    clear(unit);
    memcpy(unit->outcomes, outcomes, sizeof outcomes);
    return run_pass(unit, name, text);
}

static int deliver(const struct unit *unit, struct buffer *output, struct buffer *messages)
{
    TRY(buffer_append_slice(messages, buffer_slice(&unit->messages)));
    return unit->error_count > 0 ? -ERR_SYNTAX
                                 : buffer_append_slice(output, buffer_slice(&unit->writer.text));
}

int translate(const char *name, struct slice text, struct buffer *output, struct buffer *messages)
{
    if (text.length > TRANSLATE_MAX_BYTES) {
        TRY(buffer_printf(messages, "%s:1:1: error: The file is longer than %d MiB.\n", name,
                          TRANSLATE_MAX_BYTES / (1024 * 1024)));
        return -ERR_LIMIT;
    }
    struct unit *unit = calloc(1, sizeof *unit);
    TRY_ALLOC(unit);
    int status = run_passes(unit, name, text);
    if (status == STATUS_OK)
        status = deliver(unit, output, messages);
    clear(unit);
    free(unit);
    return status;
}
