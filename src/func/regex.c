/* The operators and functions of regular expressions, with PostgreSQL's arguments. */
#include <string.h>

#include "base/utf8.h"
#include "func/family.h"
#include "func/matcher.h"
#include "value/text.h"

/* The arguments that may follow the text and the pattern, by their letters in options_of. */
enum option {
    REPLACEMENT = 'r',
    START = 's',
    OCCURRENCE = 'o',
    END_OPTION = 'e',
    FLAGS = 'f',
    GROUP = 'g'
};

/* The variants. */
enum {
    LIKE,
    LIKE_ANY_CASE,
    COUNT,
    INSTR,
    SUBSTR,
    REPLACE,
    SPLIT
};

/* A letter for each argument, from the third on. */
static const char *options_of(const struct call *call)
{
    static const char *const options[] = {
        [LIKE] = "f",      [LIKE_ANY_CASE] = "", [COUNT] = "sf", [INSTR] = "soefg",
        [SUBSTR] = "sofg", [REPLACE] = "rsof",   [SPLIT] = "f"
    };
    bool has_only_flags =
        call->function->variant == REPLACE && call->arg_count == 4 && !type_is_number(&call->arg_types[3]);
    return has_only_flags ? "rf" : options[call->function->variant];
}

/* Its place among the arguments, or -1. */
static int place_of(const struct call *call, enum option option)
{
    const char *options = options_of(call);
    int place = 2 + (int)(strchrnul(options, (int)option) - options);
    return options[place - 2] != '\0' && place < call->arg_count ? place : -1;
}

static int number_option(const struct call *call, struct diag *diag, const struct value *args,
                         enum option option, int least, int128 *number)
{
    int place = place_of(call, option);
    if (place < 0)
        return STATUS_OK;
    *number = args[place].exact;
    if (*number >= least)
        return STATUS_OK;
    return diag_error(diag, ERR_BAD_ARGUMENT, "Argument %d of %s must be at least %d.", place + 1,
                      call->function->name, least);
}

static struct slice flags_of(const struct call *call, const struct value *flags)
{
    return flags != NULL ? flags->bytes
                         : slice_of_string(call->function->variant == LIKE_ANY_CASE ? "i" : "");
}

/* `work` is given a matcher that stands at START. */
typedef int work_fn(const struct call *call, struct matcher *matcher, const struct value *args, void *result);

static int with_matcher(const struct call *call, struct diag *diag, struct arena *arena,
                        const struct value *args, work_fn *work, void *result)
{
    const void *code = call->prepared;
    int flags = place_of(call, FLAGS);
    if (code == NULL)
        TRY(matcher_compile(diag, arena, args[1].bytes, flags_of(call, flags < 0 ? NULL : &args[flags]),
                            &code));
    int128 start = 1;
    TRY(number_option(call, diag, args, START, 1, &start));
    struct slice text = args[0].bytes;
    struct matcher matcher;
    int status = matcher_open(&matcher, diag, code, text);
    if (start > 1)
        matcher.from =
            start - 1 > utf8_count(text.data, text.length) ? SIZE_MAX : text_first(text, start - 1).length;
    if (status == STATUS_OK)
        status = work(call, &matcher, args, result);
    matcher_close(&matcher);
    return status;
}

/* ---- Testing, counting and finding ---- */

static int count_matches(const struct call *call, struct matcher *matcher, const struct value *args,
                         void *result)
{
    (void)args;
    int64_t most = call->function->variant == COUNT ? INT64_MAX : 1;
    int64_t count = 0;
    int status = STATUS_OK;
    while (count < most && (status = matcher_next(matcher)) == STATUS_OK)
        count++;
    *(struct value *)result = value_exact(count);
    return end_is_ok(status);
}

static int find_match(const struct call *call, struct matcher *matcher, const struct value *args,
                      void *context)
{
    struct value *result = context;
    int128 occurrence = 1;
    int128 wants_end = 0;
    int128 group = 0;
    TRY(number_option(call, matcher->diag, args, OCCURRENCE, 1, &occurrence));
    TRY(number_option(call, matcher->diag, args, END_OPTION, 0, &wants_end));
    TRY(number_option(call, matcher->diag, args, GROUP, 0, &group));
    int status = STATUS_OK;
    while (status == STATUS_OK && occurrence-- > 0)
        status = matcher_next(matcher);
    struct slice found;
    if (status != STATUS_OK || !matcher_group(matcher, group, &found))
        *result = call->function->variant == SUBSTR ? value_null() : value_exact(0);
    else if (call->function->variant == SUBSTR)
        *result = value_bytes(found.data, found.length);
    else
        *result = value_exact(1 + utf8_count(matcher->text.data, (size_t)(found.data - matcher->text.data) +
                                                                     (wants_end != 0 ? found.length : 0)));
    return end_is_ok(status);
}

static int search(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                  struct value *result)
{
    return with_matcher(call, diag, arena, args,
                        call->function->variant <= COUNT ? count_matches : find_match, result);
}

/* ---- Replacing ---- */

/* \1 to \9 are groups, \& is the whole match, and \\ is a backslash. */
static int append_replacement(struct buffer *out, const struct matcher *matcher, struct slice replacement)
{
    for (size_t at = 0; at < replacement.length; at++) {
        struct slice piece = slice_of(replacement.data + at, 1);
        int next = piece.data[0] == '\\' && at + 1 < replacement.length ? piece.data[1] : 0;
        bool is_group = next == '&' || (next >= '1' && next <= '9');
        at += is_group || next == '\\';
        if (!is_group || matcher_group(matcher, next == '&' ? 0 : next - '0', &piece))
            TRY(buffer_append_slice(out, piece));
        TRY(text_check_size(matcher->diag, out->length));
    }
    return STATUS_OK;
}

static int replace_matches(const struct call *call, struct matcher *matcher, const struct value *args,
                           void *out)
{
    int flags = place_of(call, FLAGS);
    int128 occurrence = flags < 0 || args[flags].bytes.length == 0 ||
                        memchr(args[flags].bytes.data, 'g', args[flags].bytes.length) == NULL;
    TRY(number_option(call, matcher->diag, args, OCCURRENCE, 0, &occurrence));
    size_t done = 0;
    int status = STATUS_OK;
    for (int64_t n = 1; (occurrence == 0 || n <= occurrence) && (status = matcher_next(matcher)) == STATUS_OK;
         n++) {
        if (n < occurrence)
            continue;
        TRY(buffer_append(out, matcher->text.data + done, matcher->groups[0] - done));
        TRY(append_replacement(out, matcher, args[2].bytes));
        done = matcher->groups[1];
    }
    TRY(end_is_ok(status));
    return buffer_append_slice(out, slice_from(matcher->text, done));
}

static int build_replaced(const struct call *call, struct diag *diag, struct arena *arena,
                          const struct value *args, struct buffer *out)
{
    return with_matcher(call, diag, arena, args, replace_matches, out);
}

static int replace(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                   struct value *result)
{
    return call_return_built(call, diag, arena, args, build_replaced, result);
}

/* ---- Splitting. An empty match at either end of a piece is no separator. ---- */

/* Moves cursor->rest past the next separator, and leaves the piece before that in cursor->last. */
static int find_piece(const struct call *call, struct matcher *matcher, const struct value *args,
                      void *context)
{
    (void)call;
    (void)args;
    struct table_cursor *cursor = context;
    size_t start = matcher->text.length - cursor->rest.length;
    int status;
    matcher->from = start;
    while ((status = matcher_next(matcher)) == STATUS_OK &&
           (matcher->groups[1] == start || matcher->groups[0] == matcher->text.length))
        continue;
    size_t end = status == STATUS_OK ? matcher->groups[0] : matcher->text.length;
    cursor->last = value_bytes(matcher->text.data + start, end - start);
    cursor->rest = status == STATUS_OK ? slice_from(matcher->text, matcher->groups[1]) : slice_of(NULL, 0);
    return end_is_ok(status);
}

static int next_piece(const struct call *call, struct diag *diag, struct arena *arena,
                      const struct value *args, struct table_cursor *cursor, struct value *row)
{
    if (cursor->count == 0)
        cursor->rest = args[0].bytes;
    else if (cursor->rest.data == NULL)
        return STATUS_END;
    TRY(with_matcher(call, diag, arena, args, find_piece, cursor));
    *row = cursor->last;
    return STATUS_OK;
}

/* ---- Typing ---- */

static bool is_known(const struct call *call, const struct argument *args, int place)
{
    return args[place].constant != NULL && !args[place].constant->is_null &&
           type_is_text(&call->arg_types[place]);
}

static int regex_type(struct call *call, const struct argument *args, struct diag *diag)
{
    int variant = call->function->variant;
    int flags = place_of(call, FLAGS);
    for (int i = 0; i < call->arg_count; i++) {
        bool is_text = i < 2 || i == flags || i == place_of(call, REPLACEMENT);
        TRY((is_text ? argument_text : argument_whole)(call, args, i, diag));
    }
    call->result = type_of(variant < COUNT ? TYPE_BOOLEAN : variant < SUBSTR ? TYPE_INTEGER : TYPE_VARCHAR);
    if (call->prepared != NULL || !is_known(call, args, 1) || (flags >= 0 && !is_known(call, args, flags)))
        return STATUS_OK;
    return matcher_compile(diag, call->arena, args[1].constant->bytes,
                           flags_of(call, flags < 0 ? NULL : args[flags].constant), &call->prepared);
}

static const struct function functions[] = {
    { .name = "REGEXP_COUNT",
      .min_args = 2,
      .max_args = 4,
      .type = regex_type,
      .call = search,
      .variant = COUNT },
    { .name = "REGEXP_INSTR",
      .min_args = 2,
      .max_args = 7,
      .type = regex_type,
      .call = search,
      .variant = INSTR },
    { .name = "REGEXP_LIKE",
      .min_args = 2,
      .max_args = 3,
      .type = regex_type,
      .call = search,
      .variant = LIKE },
    { .name = "REGEXP_REPLACE",
      .min_args = 3,
      .max_args = 6,
      .type = regex_type,
      .call = replace,
      .variant = REPLACE },
    { .name = "REGEXP_SPLIT_TO_TABLE",
      .min_args = 2,
      .max_args = 3,
      .type = regex_type,
      .next = next_piece,
      .variant = SPLIT },
    { .name = "REGEXP_SUBSTR",
      .min_args = 2,
      .max_args = 6,
      .type = regex_type,
      .call = search,
      .variant = SUBSTR },
    { .name = "~", .min_args = 2, .max_args = 2, .type = regex_type, .call = search, .variant = LIKE },
    { .name = "~*",
      .min_args = 2,
      .max_args = 2,
      .type = regex_type,
      .call = search,
      .variant = LIKE_ANY_CASE },
};

const struct function_family family_regex = { functions, COUNT_OF(functions) };
