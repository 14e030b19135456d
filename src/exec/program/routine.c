/* Running a routine. Each statement sees what those before it did, except in a BEFORE trigger, which changes
 * nothing and runs in the middle of its statement's step. */
#include "exec/program/routine.h"

#include <string.h>
#include <sys/param.h>

#include "ast/statement.h"
#include "base/arena.h"
#include "base/diag.h"
#include "base/errors.h"
#include "base/status.h"
#include "catalog/catalog.h"
#include "catalog/definition.h"
#include "exec/program/program.h"
#include "exec/run/run.h"
#include "txn/lock/lock.h"
#include "txn/parts.h"
#include "txn/schema.h"
#include "txn/table/layout.h"
#include "txn/txn.h"
#include "value/value.h"

struct routine {
    const struct program_context *context;
    const struct ast_statement *ast;
    struct program *program;
    int part_count;
    struct routine **parts; /* a block's statements, or an IF's branches */
};

int routine_create(struct arena *arena, const struct program_context *context,
                   const struct ast_statement *ast, struct routine **routine)
{
    struct routine *made = ARENA_NEW(arena, struct routine);
    TRY_ALLOC(*routine = made);
    *made = (struct routine){ .context = context, .ast = ast };
    bool is_block = ast->kind == AST_STATEMENT_BLOCK;
    int count = is_block                        ? ast->block.count
                : ast->kind == AST_STATEMENT_IF ? 1 + (ast->choice.otherwise != NULL)
                                                : 0;
    TRY_ALLOC(made->parts = ARENA_ARRAY(arena, struct routine *, count));
    for (int i = 0; i < count; i++)
        TRY(routine_create(arena, context,
                           is_block ? ast->block.items[i]
                           : i == 0 ? ast->choice.then
                                    : ast->choice.otherwise,
                           &made->parts[made->part_count++]));
    return STATUS_OK;
}

void routine_free(struct routine *routine)
{
    if (routine == NULL)
        return;
    for (int i = 0; i < routine->part_count; i++)
        routine_free(routine->parts[i]);
    program_free(routine->program);
}

static int lock(struct routine *routine)
{
    const struct program_context *context = routine->context;
    struct txn *txn = context->run.txn;
    struct program *program = routine->program;
    if (program != NULL && program->bound->source_count == 0 &&
        catalog_version(program->catalog) == txn_schema_version(txn))
        return STATUS_OK;
    if (context->trigger == NULL || !context->trigger->trigger.is_before)
        txn_begin_step(txn);
    bool is_serializable = lock_is_serializable(txn_locker(txn));
    int status = program == NULL ? STATUS_AGAIN : program_lock(program, is_serializable);
    while (status == STATUS_AGAIN) {
        program_free(routine->program);
        routine->program = NULL;
        TRY(program_compile(context, routine->ast, &routine->program));
        status = program_lock(routine->program, is_serializable);
    }
    return status;
}

static int open_program(struct program *program, const struct routine_rows *rows, int depth)
{
    struct run *run = program->run;
    for (int i = 0; i < rows->width; i++) {
        run->slots[i] = rows->old_row == NULL ? value_null() : rows->old_row[i];
        run->slots[rows->table->layout.column_count + 1 + i] =
            rows->new_row == NULL ? value_null() : rows->new_row[i];
    }
    run->trigger_depth = depth;
    TRY(program_open(program, NULL));
    for (int i = 0; rows->width > 0 && rows->table->layout.has_syskey && i < 2; i++) {
        const struct value *syskey = &run->slots[(i + 1) * rows->width - 1];
        run->saw_provisional |= !syskey->is_null && syskey->exact >= PROVISIONAL_SYSKEY;
    }
    return STATUS_OK;
}

static const struct value *result_at(const struct program *program, int column)
{
    return &program->run->slots[program->bound->columns[column].slot];
}

static int set_new_values(const struct routine *routine, const struct routine_rows *rows)
{
    for (int i = 0; i < routine->ast->assignments.count; i++) {
        int column = definition_find_column(rows->table->definition,
                                            routine->ast->assignments.items[i].columns.items[0].text);
        rows->new_row[column] = *result_at(routine->program, i);
        TRY(value_keep(rows->arena, &rows->table->columns[column].type, &rows->new_row[column]));
    }
    return STATUS_OK;
}

static int raise_signal(const struct routine *routine)
{
    struct diag *diag = routine->context->run.diag;
    const char *sqlstate = routine->ast->signal.sqlstate;
    const struct value *message = result_at(routine->program, 0);
    int status = message->is_null
                     ? diag_error(diag, ERR_SIGNAL, "SQLSTATE %s was signalled.", sqlstate)
                     : diag_error(diag, ERR_SIGNAL, "%.*s", (int)message->bytes.length, message->bytes.data);
    memcpy(diag->conditions[0].sqlstate, sqlstate, sizeof diag->conditions[0].sqlstate);
    return status;
}

/* *part is the branch to go on with. */
static int run_statement(const struct routine *routine, const struct routine_rows *rows, int depth, int *part,
                         int64_t *changed)
{
    struct program *program = routine->program;
    TRY(open_program(program, rows, depth));
    int status = program_next(program);
    while (status == STATUS_OK && routine->ast->kind == AST_STATEMENT_CHANGE)
        status = program_next(program);
    *changed += program->run->tally.changed;
    if (status != STATUS_OK)
        return end_is_ok(status);
    if (routine->ast->kind != AST_STATEMENT_IF)
        return routine->ast->kind == AST_STATEMENT_ASSIGN ? set_new_values(routine, rows)
                                                          : raise_signal(routine);
    *part = result_at(program, 0)->is_null || result_at(program, 0)->exact == 0;
    return STATUS_OK;
}

int routine_run(struct routine *routine, const struct routine_rows *rows, int depth, int64_t *changed)
{
    int part = 0;
    int end = routine->part_count;
    if (routine->ast->kind != AST_STATEMENT_BLOCK) {
        int status = lock(routine);
        if (status == STATUS_OK)
            status = run_statement(routine, rows, depth, &part, changed);
        if (routine->program != NULL)
            program_stop(routine->program);
        TRY(status);
        end = MIN(end, part + 1);
    }
    for (; part < end; part++)
        TRY(routine_run(routine->parts[part], rows, depth, changed));
    return STATUS_OK;
}
