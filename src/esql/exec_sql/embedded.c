/* Telling the statements of embedded SQL apart by their first words. What is none of them is the engine's. */
#include "esql/exec_sql/embedded.h"

#include "esql/exec_sql/engine_sql.h"

static const char use_the_api[] = "List host variables, or use the calls of mxengine.h.";

/* The first row that matches counts. */
static const struct form {
    const char *words;
    embedded_reader *read; /* NULL for what is refused */
    const char *feature;
    const char *advice;
} forms[] = {
    { "ALLOCATE DESCRIPTOR", .feature = "An SQL DESCRIPTOR", .advice = use_the_api },
    { "DEALLOCATE DESCRIPTOR", .feature = "An SQL DESCRIPTOR", .advice = use_the_api },
    { "GET DESCRIPTOR", .feature = "An SQL DESCRIPTOR", .advice = use_the_api },
    { "SET DESCRIPTOR", .feature = "An SQL DESCRIPTOR", .advice = use_the_api },
    { "DESCRIBE", .feature = "DESCRIBE into an SQL DESCRIPTOR", .advice = use_the_api },
    { "INVOKE", .feature = "INVOKE", .advice = "Declare the structure in a DECLARE SECTION." },
    { "INCLUDE", .feature = "INCLUDE", .advice = "There is no SQLCA: declare SQLCODE or SQLSTATE." },
    { "DECLARE MPLOC", .feature = "DECLARE MPLOC" },
    { "BEGIN DECLARE", .read = embedded_begin_section },
    { "END DECLARE", .read = embedded_end_section },
    { "WHENEVER", .read = embedded_whenever },
    { "MODULE", .read = embedded_module },
    { "CONTROL QUERY DEFAULT", .read = embedded_control_default },
    { "CQD", .read = embedded_control_default },
    { "DECLARE CATALOG", .read = embedded_declare_catalog },
    { "DECLARE SCHEMA", .read = embedded_declare_schema },
    { "DECLARE NAMETYPE", .read = embedded_declare_nametype },
    { "DECLARE", .read = embedded_declare_cursor },
    { "ALLOCATE", .read = embedded_declare_cursor },
    { "OPEN", .read = embedded_open },
    { "FETCH", .read = embedded_fetch },
    { "CLOSE", .read = embedded_close },
    { "PREPARE", .read = embedded_prepare },
    { "EXECUTE IMMEDIATE", .read = embedded_execute_immediate },
    { "EXECUTE", .read = embedded_execute },
    { "DEALLOCATE", .read = embedded_deallocate },
    { "GET DIAGNOSTICS", .read = embedded_get_diagnostics },
};

/* Finds the cursor of WHERE CURRENT OF among the tokens, since the tree has no places in the source. */
static int find_positioned_cursor(struct sql_reader reader, struct request *request)
{
    for (reader.next = 0; reader.next < reader.count; reader.next++) {
        if (reader_accept(&reader, "WHERE CURRENT OF")) {
            TRY(request_read_name(&reader, "a cursor", &request->cursor));
            return embedded_check_cursor(reader.unit, &request->cursor);
        }
    }
    return STATUS_OK;
}

static int read_static(struct sql_reader *reader, struct request *request)
{
    struct unit *unit = reader->unit;
    struct span start = reader_peek(reader, 0)->span;
    if (reader_is_at(reader, "SET") && sql_token_is_host(reader_peek(reader, 1)))
        return unit_refuse(unit, start, "SET of a host variable", "Write SELECT ... INTO.");
    struct ast_statement *tree;
    TRY(engine_sql_read(reader, "", request, &tree));
    bool has_rows = engine_sql_gives_rows(tree);
    if (has_rows && request->outputs.count == 0)
        return unit_error(unit, start, "The statement gives rows, so it needs INTO or a cursor.");
    if (!has_rows && request->outputs.count > 0)
        return unit_error(unit, start, "The statement gives no rows, so it cannot have INTO.");
    request->kind = "MX_ESQL_STATIC";
    return find_positioned_cursor(*reader, request);
}

static int read_form(struct sql_reader *reader, struct request *request)
{
    struct span start = reader_peek(reader, 0)->span;
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (!reader_accept(reader, form->words))
            continue;
        if (form->read == NULL)
            return unit_refuse(reader->unit, start, form->feature, form->advice);
        TRY(form->read(reader, request));
        return reader_expect_end(reader);
    }
    return read_static(reader, request);
}

static bool has_rowset(const struct hostvar_values *values)
{
    for (int i = 0; i < values->count; i++) {
        if (values->items[i].variable.type.is_rowset)
            return true;
    }
    return false;
}

/* ROWSET FOR must have something to work on. After an error, types may be missing. */
static int check_rowset_for(struct unit *unit, struct span start, const struct request *request)
{
    if (unit->error_count > 0)
        return STATUS_OK;
    if ((hostvar_is_present(&request->input_size) || request->key_by != NULL) &&
        !has_rowset(&request->inputs))
        return unit_error(unit, start, "INPUT SIZE and KEY BY need a ROWSET among the statement's inputs.");
    if (hostvar_is_present(&request->output_size) &&
        (!has_rowset(&request->outputs) || strcmp(request->kind, "MX_ESQL_FETCH") == 0))
        return unit_error(unit, start, "OUTPUT SIZE is for a SELECT or an EXECUTE with INTO a ROWSET.");
    return STATUS_OK;
}

static int read_statement(struct unit *unit, struct span start, struct request *request, int *end)
{
    struct sql_reader reader;
    TRY(reader_read(&reader, unit, start, end));
    TRY(engine_sql_read_rowset_for(&reader, request));
    bool has_stray_rowset_for = reader.next > 0 && !reader_is_at(&reader, "DECLARE");
    TRY(read_form(&reader, request));
    if (request->kind == NULL && has_stray_rowset_for)
        return unit_error(unit, start, "ROWSET FOR does not apply to this statement.");
    if (request->kind == NULL)
        return STATUS_OK;
    if (unit->in_section) {
        unit->in_section = false;
        return unit_error(unit, start, "The DECLARE SECTION of line %d must end before this statement.",
                          source_line(&unit->source, unit->section.offset));
    }
    if (unit->function == 0)
        return unit_error(unit, start, "This statement is executed, so it must be inside a function.");
    TRY(request_look_up(unit, request));
    return check_rowset_for(unit, start, request);
}

int embedded_translate(struct unit *unit, struct span start, bool must_be_statement, int *end)
{
    struct request request = { 0 };
    TRY(unit_report(unit, read_statement(unit, start, &request, end)));
    if (unit->error_count > 0)
        return STATUS_OK;
    struct writer *writer = &unit->writer;
    writer_copy_to(writer, start.offset);
    if (request.kind != NULL || must_be_statement)
        writer_printf(writer, request.kind != NULL ? "{ " : "{ } ");
    writer_comment_out(writer, (struct span){ start.offset, *end - start.offset });
    if (request.kind != NULL) {
        writer_line(writer, start.offset);
        request_write(unit, &request);
        writer_line(writer, *end - 1);
        writer_printf(writer, "}");
    }
    return STATUS_OK;
}

int embedded_finish(struct unit *unit)
{
    if (unit->in_section)
        TRY(unit_report(unit, unit_error(unit, unit->section, "There is no END DECLARE SECTION for this.")));
    return embedded_check_unopened(unit);
}
