/* Telling the statements of embedded SQL apart by their first words. What is none of them is the engine's. */
#include "esql/exec_sql/embedded.h"

#include "esql/exec_sql/compound.h"
#include "esql/exec_sql/engine_sql.h"

/* The first row that matches counts. */
static const struct form {
    const char *words;
    embedded_reader *read; /* NULL for what is refused */
    const char *advice;
} forms[] = {
    { "ALLOCATE DESCRIPTOR", .read = embedded_allocate_descriptor },
    { "DEALLOCATE DESCRIPTOR", .read = embedded_deallocate_descriptor },
    { "GET DESCRIPTOR", .read = embedded_get_descriptor },
    { "SET DESCRIPTOR", .read = embedded_set_descriptor },
    { "DESCRIBE", .read = embedded_describe },
    { "INVOKE", .advice = "Declare the structure in a DECLARE SECTION." },
    { "INCLUDE", .advice = "There is no SQLCA: declare SQLCODE or SQLSTATE." },
    { "DECLARE MPLOC", .read = NULL },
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

static int read_form(struct sql_reader *reader, struct request *request)
{
    struct span start = reader_peek(reader, 0)->span;
    if (compound_is_next(reader))
        return compound_read(reader, request);
    for (const struct form *form = forms; form < forms + COUNT_OF(forms); form++) {
        if (!reader_accept(reader, form->words))
            continue;
        if (form->read == NULL)
            return unit_refuse(reader->unit, start, form->words, form->advice);
        TRY(form->read(reader, request));
        return reader_expect_end(reader);
    }
    struct ast_statement *tree;
    return embedded_static(reader, request, &tree);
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
    return request_look_up(unit, start, request);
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
        if (request.compound != NULL)
            compound_write(unit, request.compound);
        writer_printf(writer, request.compound != NULL ? "{ " : "");
        request_write(unit, &request);
        writer_printf(writer, request.compound != NULL ? "} " : "");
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
