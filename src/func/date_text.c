/* Datetimes as text: DAYNAME, MONTHNAME, DATEFORMAT and TO_CHAR. Each comes down to a pattern. */
#include <stdio.h>

#include "base/c_locale.h"
#include "func/date_pattern.h"
#include "func/family.h"
#include "func/number_pattern.h"
#include "value/datetime.h"

enum {
    LONGEST_NAME = 9,
    PICTURE_SIZE = 40,
};

static int return_pattern(const struct call *call, struct diag *diag, struct arena *arena,
                          struct slice pattern, const struct value *datetime, struct value *result)
{
    size_t size;
    char *out;
    TRY(date_pattern_write(diag, pattern, &call->arg_types[0], (int64_t)datetime->exact, NULL, &size));
    TRY(call_make_room(call, diag, arena, size, &out, result));
    return date_pattern_write(diag, pattern, &call->arg_types[0], (int64_t)datetime->exact, out, &size);
}

/* ---- DAYNAME and MONTHNAME ---- */

static int name(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                struct value *result)
{
    const char *pattern = call->function->variant == FIELD_DAY ? "Day" : "Month";
    return return_pattern(call, diag, arena, slice_of_string(pattern), args, result);
}

static int name_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = call_text_type(LONGEST_NAME);
    return argument_dated(call, args, 0, diag);
}

/* ---- DATEFORMAT ---- */

static const struct style {
    const char *name;
    const char *date;
    const char *time;
    const char *after_time;
} styles[] = {
    { "DEFAULT", "YYYY-MM-DD", "HH24:MI:SS", "" },
    { "USA", "MM/DD/YYYY", "HH12:MI:SS", " AM" },
    { "EUROPEAN", "DD.MM.YYYY", "HH24.MI.SS", "" },
};

static struct slice style_pattern(const struct call *call, char room[PICTURE_SIZE])
{
    const struct style *style = &styles[call->choice];
    const struct type *type = &call->arg_types[0];
    bool has_time = type->kind != TYPE_DATE;
    int length = snprintf(room, PICTURE_SIZE, "%s%s%s%s%s", type->kind == TYPE_TIME ? "" : style->date,
                          type_is_timestamp(type) ? " " : "", has_time ? style->time : "",
                          type->scale > 0 ? ".FF" : "", has_time ? style->after_time : "");
    return slice_of(room, (size_t)length);
}

static int in_style(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    char room[PICTURE_SIZE];
    return return_pattern(call, diag, arena, style_pattern(call, room), args, result);
}

static int style_type(struct call *call, const struct argument *args, struct diag *diag)
{
    TRY(argument_datetime(call, args, 0, diag));
    struct word word = argument_word(call, args, 1);
    for (call->choice = 0; strcmp(word.text, styles[call->choice].name) != 0;) {
        if (++call->choice == (int)COUNT_OF(styles))
            return argument_refuse_word(call, args, 1, diag, "DEFAULT, USA or EUROPEAN");
    }
    char room[PICTURE_SIZE];
    size_t size;
    TRY(date_pattern_write(diag, style_pattern(call, room), &call->arg_types[0], 0, NULL, &size));
    call->result = (struct type){ .kind = TYPE_CHAR, .length = (int)size };
    return STATUS_OK;
}

/* ---- TO_CHAR ---- */

static int to_char(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                   struct value *result)
{
    if (call->arg_count == 2 && type_is_number(&call->arg_types[0]))
        return call_return_built(call, diag, arena, args, number_pattern_write, result);
    if (call->arg_count == 2)
        return return_pattern(call, diag, arena, args[1].bytes, args, result);
    *result = args[0];
    return value_convert(diag, arena, CONVERT_CAST, &call->arg_types[0], &call->result, result);
}

static int to_char_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = type_of(TYPE_VARCHAR);
    if (call->arg_count == 1)
        return call->arg_types[0].kind == TYPE_UNKNOWN ? argument_text(call, args, 0, diag) : STATUS_OK;
    if (type_is_number(&call->arg_types[0])) {
        call->arg_types[0] = type_of(TYPE_DECFLOAT);
        return argument_text(call, args, 1, diag);
    }
    TRY(argument_datetime(call, args, 0, diag));
    TRY(argument_text(call, args, 1, diag));
    if (args[1].constant == NULL || args[1].constant->is_null)
        return STATUS_OK;

    const int64_t longest = 244 * MICROSECONDS_PER_DAY; /* 1970-09-02: a Wednesday in September */
    size_t size;
    TRY(date_pattern_write(diag, args[1].constant->bytes, &call->arg_types[0], longest, NULL, &size));
    /* A zone's name, and a number after FM, can be longer at another moment. */
    struct slice pattern = args[1].constant->bytes;
    bool varies = call->arg_types[0].kind == TYPE_TIMESTAMPTZ;
    for (; !varies && pattern.length > 0; pattern = slice_from(pattern, 1))
        varies = pattern.length > 2 && c_strncasecmp(pattern.data, "fm", 2) == 0;
    call->result = call_text_type(varies ? 0 : size);
    return STATUS_OK;
}

static const struct function functions[] = {
    { .name = "DATEFORMAT", .min_args = 2, .max_args = 2, .type = style_type, .call = in_style },
    { .name = "DAYNAME",
      .min_args = 1,
      .max_args = 1,
      .type = name_type,
      .call = name,
      .variant = FIELD_DAY },
    { .name = "MONTHNAME",
      .min_args = 1,
      .max_args = 1,
      .type = name_type,
      .call = name,
      .variant = FIELD_MONTH },
    { .name = "TO_CHAR", .min_args = 1, .max_args = 2, .type = to_char_type, .call = to_char },
};

const struct function_family family_date_text = { functions, COUNT_OF(functions) };
