/* Checking a request's host variables, and writing it as C that is also C++. */
#include "esql/exec_sql/request.h"

#include "mxesql.h"

static const char *const form_names[] = {
    [MX_ESQL_SIGNED] = "SIGNED",   [MX_ESQL_UNSIGNED] = "UNSIGNED", [MX_ESQL_FLOAT] = "FLOAT",
    [MX_ESQL_DECIMAL] = "DECIMAL", [MX_ESQL_CHAR] = "CHAR",         [MX_ESQL_VARCHAR] = "VARCHAR",
    [MX_ESQL_COUNTED] = "COUNTED", [MX_ESQL_DATETIME] = "DATETIME",
};

static const char *const whenever_tests[WHENEVER_COUNT] = {
    [WHENEVER_NOT_FOUND] = "mx_esql_code == 100",
    [WHENEVER_ERROR] = "mx_esql_code < 0",
    [WHENEVER_WARNING] = "mx_esql_code > 0 && mx_esql_code != 100",
};

int request_read_name(struct sql_reader *reader, const char *what, struct request_name *name)
{
    *name = (struct request_name){ .span = reader_peek(reader, 0)->span };
    if (reader_is_at(reader, "GLOBAL") && sql_token_is_host(reader_peek(reader, 1)))
        reader_take(reader);
    if (sql_token_is_host(reader_peek(reader, 0)))
        return hostvar_read(reader, &name->variable);
    return reader_take_name(reader, what, &name->text);
}

static void warn_if_hidden(struct unit *unit, const struct request *request, const struct hostvar_path *path)
{
    const struct c_name *root = hostvar_root(unit, path);
    if (path->first_root->depth == 0 && root->depth > 0)
        diag_add(&unit->diag, ERR_SYNTAX, path->tokens->span,
                 "The OPEN on line %d reads the %s of line %d, which hides that of line %d.",
                 request->open_line, root->text, source_line(&unit->source, root->offset),
                 source_line(&unit->source, path->first_root->offset));
}

static int look_up_input(struct unit *unit, const struct request *request, struct hostvar_value *input)
{
    int status = hostvar_look_up(unit, input, HOSTVAR_INPUT);
    if (status != STATUS_OK && status != STATUS_NO_MEMORY && request->open_line > 0)
        diag_append(&unit->diag, "It is looked up at the OPEN on line %d.", request->open_line);
    if (status == STATUS_OK && input->variable.first_root != NULL)
        warn_if_hidden(unit, request, &input->variable);
    return unit_report(unit, status);
}

/* A descriptor may stand for rowsets. */
static bool has_rowset(const struct hostvar_values *values)
{
    for (int i = 0; i < values->count; i++) {
        if (values->items[i].variable.type.is_rowset || values->items[i].role == MX_ESQL_DESCRIPTOR)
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

int request_look_up(struct unit *unit, struct span start, struct request *request)
{
    TRY(unit_report(unit, hostvar_look_up(unit, &request->input_size, HOSTVAR_INTEGER)));
    TRY(unit_report(unit, hostvar_look_up(unit, &request->output_size, HOSTVAR_INTEGER)));
    TRY(unit_report(unit, hostvar_look_up(unit, &request->condition, HOSTVAR_INTEGER)));
    TRY(unit_report(unit, hostvar_look_up(unit, &request->cursor.variable, HOSTVAR_STRING)));
    TRY(unit_report(unit, hostvar_look_up(unit, &request->prepared.variable, HOSTVAR_STRING)));
    TRY(unit_report(unit, hostvar_look_up(unit, &request->text, HOSTVAR_STRING)));
    for (int i = 0; i < request->outputs.count; i++)
        TRY(unit_report(unit, hostvar_look_up(unit, &request->outputs.items[i], HOSTVAR_OUTPUT)));
    for (int i = 0; i < request->inputs.count; i++)
        TRY(look_up_input(unit, request, &request->inputs.items[i]));
    return check_rowset_for(unit, start, request);
}

/* ---- Writing ---- */

static void write_rows(struct writer *writer, const struct hostvar_path *path)
{
    if (path->type.is_rowset)
        writer_printf(writer, "MX_ESQL_ROWS(%s)", path->text);
    else
        writer_printf(writer, "0");
}

static void write_variable(struct writer *writer, const struct hostvar_value *value)
{
    const struct hostvar_path *path = &value->variable;
    const char *element = path->type.is_rowset ? "[0]" : "";
    writer_printf(writer, "MX_ESQL_%s, ", form_names[path->type.form]);
    if (path->type.form == MX_ESQL_COUNTED)
        writer_printf(writer, "(int)sizeof %s%s.val, 0, ", path->text, element);
    else
        writer_printf(writer, "%d, %d, ", path->type.precision, path->type.scale);
    writer_string(writer, path->type.sql_type);
    writer_printf(writer, ", (void *)&%s, sizeof %s%s, ", path->text, path->text, element);
    write_rows(writer, path);
    if (value->indicator.count > 0)
        writer_printf(writer, ", (short *)&%s, ", value->indicator.text);
    else
        writer_printf(writer, ", 0, ");
    write_rows(writer, &value->indicator);
}

static void write_value(struct writer *writer, const struct hostvar_value *value)
{
    writer_printf(writer, "{ ");
    if (value->role != 0)
        writer_printf(writer, "MX_ESQL_%s | ",
                      value->role == MX_ESQL_DESCRIPTOR   ? "DESCRIPTOR"
                      : value->role == MX_ESQL_TABLE_SIZE ? "TABLE_SIZE"
                                                          : "TABLE_COLUMN");
    if (value->is_number) {
        writer_printf(writer, "MX_ESQL_CONSTANT, %d, 0, 0, 0, 0, 0, 0, 0", value->number);
    } else if (value->is_row_index) {
        writer_printf(writer, "MX_ESQL_ROW_INDEX, 0, 0, 0, 0, 0, 0, 0, 0");
    } else if (value->string != NULL) {
        writer_printf(writer, "MX_ESQL_VARCHAR, 0, 0, 0, (void *)");
        writer_string(writer, value->string);
        writer_printf(writer, ", %zu, 0, 0, 0", strlen(value->string) + 1);
    } else {
        write_variable(writer, value);
    }
    writer_printf(writer, " }");
}

static void write_list(struct writer *writer, const char *name, const struct hostvar_value *values, int count)
{
    if (count == 0)
        return;
    writer_printf(writer, "const struct mx_esql_variable mx_esql_%s[] = { ", name);
    for (int i = 0; i < count; i++) {
        write_value(writer, &values[i]);
        writer_printf(writer, i + 1 < count ? ", " : " }; ");
    }
}

static void write_pointer(struct writer *writer, const char *name, bool is_present)
{
    if (is_present)
        writer_printf(writer, "mx_esql_%s", name);
    else
        writer_printf(writer, "0");
}

static void write_arguments(struct writer *writer, const struct request *request)
{
    const struct {
        const char *name;
        const struct hostvar_value *value;
    } singles[] = {
        { "cursor", &request->cursor.variable },
        { "prepared", &request->prepared.variable },
        { "text", &request->text },
        { "input_size", &request->input_size },
        { "output_size", &request->output_size },
        { "condition", &request->condition },
    };
    write_list(writer, "inputs", request->inputs.items, request->inputs.count);
    write_list(writer, "outputs", request->outputs.items, request->outputs.count);
    for (size_t i = 0; i < COUNT_OF(singles); i++)
        write_list(writer, singles[i].name, singles[i].value, hostvar_is_present(singles[i].value));

    writer_printf(writer, "const struct mx_esql_arguments mx_esql_given = { ");
    write_pointer(writer, "inputs", request->inputs.count > 0);
    writer_printf(writer, ", %d, ", request->inputs.count);
    write_pointer(writer, "outputs", request->outputs.count > 0);
    writer_printf(writer, ", %d", request->outputs.count);
    for (size_t i = 0; i < COUNT_OF(singles); i++) {
        writer_printf(writer, ", ");
        write_pointer(writer, singles[i].name, hostvar_is_present(singles[i].value));
    }
    writer_printf(writer, " }; ");
}

static void write_tables(struct unit *unit, const struct request *request)
{
    struct writer *writer = &unit->writer;
    if (request->directive_count > 0) {
        writer_printf(writer, "static const char *const mx_esql_directives[] = { ");
        for (int i = 0; i < request->directive_count; i++) {
            writer_string(writer, unit->directives[i]);
            writer_printf(writer, ", ");
        }
        writer_printf(writer, "0 }; ");
    }
    if (request->items != NULL) {
        writer_printf(writer, "static const int mx_esql_items[] = { ");
        for (int i = 0; i < request->outputs.count + request->inputs.count; i++)
            writer_printf(writer, "MX_ESQL_%s, ", request->items[i]);
        writer_printf(writer, "}; ");
    }
}

static void write_statement(struct writer *writer, const struct request *request)
{
    writer_printf(writer,
                  "static const struct mx_esql_statement mx_esql_this = { %d, %s, %s, &mx_esql_module, ",
                  MX_ESQL_VERSION, request->kind, request->with_hold ? "MX_ESQL_WITH_HOLD" : "0");
    writer_string(writer, request->sql);
    writer_printf(writer, ", ");
    write_pointer(writer, "directives", request->directive_count > 0);
    writer_printf(writer, ", ");
    writer_string(writer, request->cursor.text);
    writer_printf(writer, ", ");
    writer_string(writer, request->prepared.text);
    writer_printf(writer, ", ");
    write_pointer(writer, "items", request->items != NULL);
    writer_printf(writer, " }; ");
}

/* Whether the variable is visible here, and is no pointer. */
static bool can_set(const struct unit *unit, enum outcome_variable variable)
{
    const struct c_name *found =
        c_names_find(&unit->names, slice_of_string(outcome_names[variable]), C_VARIABLE);
    return found != NULL ? found->type.pointers == 0 : unit->outcomes[variable].is_assumed;
}

static void write_call(struct unit *unit)
{
    struct writer *writer = &unit->writer;
    bool has_state = can_set(unit, OUTCOME_SQLSTATE);
    if (has_state)
        writer_printf(writer, "typedef char SQLSTATE_needs_6_bytes[sizeof SQLSTATE >= 6 ? 1 : -1]; ");
    writer_printf(writer, "const int mx_esql_code = mx_esql_run(&mx_esql_this, &mx_esql_given, %s); ",
                  has_state ? "(char *)SQLSTATE" : "0");
    if (has_state)
        writer_printf(writer, "(void)sizeof(SQLSTATE_needs_6_bytes); ");
    if (can_set(unit, OUTCOME_SQLCODE))
        writer_printf(writer, "SQLCODE = mx_esql_code; (void)SQLCODE; ");
    else
        writer_printf(writer, "(void)mx_esql_code; ");
}

void request_write_description(struct unit *unit, const struct request *request)
{
    write_tables(unit, request);
    write_statement(&unit->writer, request);
    write_arguments(&unit->writer, request);
}

void request_write(struct unit *unit, const struct request *request)
{
    request_write_description(unit, request);
    write_call(unit);
    for (int i = 0; i < WHENEVER_COUNT; i++) {
        if (unit->actions[i] != NULL)
            writer_printf(&unit->writer, "if (%s) { %s; } ", whenever_tests[i], unit->actions[i]);
    }
}
