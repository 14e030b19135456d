/* Recording errors and warnings. */
#include "base/diag.h"

#include <assert.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/utf8.h"

/* A message quotes what users gave and may have been cut, so bytes that are not UTF-8 are replaced. */
static void write_message(char *message, size_t size, const char *format, va_list arguments)
{
    (void)c_vsnprintf(message, size, format, arguments);
    size_t length = strlen(message);
    for (size_t at = utf8_valid_prefix(message, length); at < length;
         at += utf8_valid_prefix(message + at, length - at))
        message[at] = '?';
}

static bool has_condition(const struct diag *diag, const struct condition *condition)
{
    for (int i = 0; i < diag->count; i++) {
        const struct condition *other = &diag->conditions[i];
        if (other->code == condition->code && strcmp(other->message, condition->message) == 0)
            return true;
    }
    return false;
}

static void put_first(struct diag *diag, const struct condition *condition)
{
    if (diag->count < DIAG_MAX_CONDITIONS)
        diag->count++;
    memmove(&diag->conditions[1], &diag->conditions[0], (size_t)(diag->count - 1) * sizeof *condition);
    diag->conditions[0] = *condition;
    diag->has_subject = false;
    diag->row = -1;
}

void diag_add(struct diag *diag, int code, struct span span, const char *format, ...)
{
    if (code < 0 ? diag_failed(diag) : diag->count == DIAG_MAX_CONDITIONS)
        return;
    const struct error_info *info = error_find(code < 0 ? -code : code);
    assert(info != NULL);

    struct condition condition = { .code = code, .span = span };
    va_list arguments;
    va_start(arguments, format);
    write_message(condition.message, sizeof condition.message, format, arguments);
    va_end(arguments);

    if (code < 0) {
        memcpy(condition.sqlstate, info->sqlstate, sizeof condition.sqlstate);
        put_first(diag, &condition);
    } else if (!has_condition(diag, &condition)) {
        error_warning_state(info, condition.sqlstate);
        diag->conditions[diag->count++] = condition;
    }
}

int diag_system_error(struct diag *diag, int error, const char *action, const char *path)
{
    if (error == ENOMEM)
        return STATUS_NO_MEMORY;
    if (error == ENOSPC || error == EDQUOT)
        return diag_error(diag, ERR_DISK_FULL, "Cannot %s %s: the disk is full.", action, path);
    return diag_error(diag, ERR_IO, "Cannot %s %s: %s.", action, path, c_strerror(error));
}

void diag_append(struct diag *diag, const char *format, ...)
{
    if (!diag_failed(diag))
        return;
    char *message = diag->conditions[0].message;
    size_t length = strlen(message);
    if (length + 2 >= DIAG_MESSAGE_SIZE)
        return;
    message[length++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    write_message(message + length, DIAG_MESSAGE_SIZE - length, format, arguments);
    va_end(arguments);
}

int diag_locate(struct diag *diag, int status, struct span span)
{
    if (status < 0 && diag_failed(diag) && diag->conditions[0].span.offset < 0)
        diag->conditions[0].span = span;
    return status;
}

static void copy_name(char room[DIAG_NAME_SIZE], const char *name)
{
    (void)snprintf(room, DIAG_NAME_SIZE, "%s", name == NULL ? "" : name);
}

void diag_set_subject(struct diag *diag, int status, const struct object_name *table, const char *column,
                      const char *constraint)
{
    if (!diag_failed(diag) || diag->conditions[0].code != status || diag->has_subject)
        return;
    struct object_name name = table == NULL ? (struct object_name){ 0 } : *table;
    copy_name(diag->subject.catalog, name.catalog);
    copy_name(diag->subject.schema, name.schema);
    copy_name(diag->subject.table, name.object);
    copy_name(diag->subject.column, column);
    copy_name(diag->subject.constraint, constraint);
    diag->has_subject = true;
}

void diag_forget_error(struct diag *diag)
{
    if (!diag_failed(diag))
        return;
    diag->count--;
    memmove(&diag->conditions[0], &diag->conditions[1], (size_t)diag->count * sizeof diag->conditions[0]);
}

void diag_demote_error(struct diag *diag, int number, const char *preface)
{
    struct condition error = diag->conditions[0];
    diag_forget_error(diag);
    diag_warning(diag, number, "%s %s", preface, error.message);
}
