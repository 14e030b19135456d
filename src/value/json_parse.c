/* Checking JSON with YAJL, and writing its canonical text as the tokens come. An object's members are put in
 * order when it ends. */
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <yajl/yajl_parse.h>

#include "base/utf8.h"
#include "value/json.h"
#include "value/scan.h"
#include "value/text.h"

enum {
    MOST_EXPONENT_DIGITS = 8
};

/* Of an object that has not ended. The offsets are into the text that is being written. */
struct member {
    size_t start;
    size_t end;
    size_t name_length;
};

struct parse {
    struct diag *diag;
    int status;
    struct buffer out;
    struct buffer members; /* of struct member */
    struct buffer sorted;
    int depth;
    size_t first_member[LIMIT_JSON_DEPTH];
    struct arena yajl_memory;
    jmp_buf out_of_memory; /* YAJL does not check its allocations */
};

static void *reallocate(void *context, void *old, size_t size)
{
    struct parse *parse = context;
    max_align_t *block = arena_alloc(&parse->yajl_memory, sizeof *block + size);
    if (block == NULL)
        longjmp(parse->out_of_memory, 1);
    *(size_t *)block = size;
    if (old != NULL)
        memcpy(block + 1, old, MIN(size, *(size_t *)((max_align_t *)old - 1)));
    return block + 1;
}

static void *allocate(void *context, size_t size)
{
    return reallocate(context, NULL, size);
}

static void leave(void *context, void *block)
{
    (void)context;
    (void)block;
}

/* ---- Writing ---- */

/* Writes the comma that a member needs, unless it is the first or follows its key. */
static int separate(struct buffer *out)
{
    bool is_first = out->length == 0 || strchr("[{ ", out->data[out->length - 1]) != NULL;
    return is_first ? STATUS_OK : buffer_append(out, ", ", 2);
}

static int put_token(struct parse *parse, struct slice token)
{
    TRY(separate(&parse->out));
    return buffer_append_slice(&parse->out, token);
}

static int put_number(struct parse *parse, struct slice number)
{
    size_t digits = 0;
    while (digits < number.length && strchr("0123456789", number.data[number.length - 1 - digits]) != NULL)
        digits++;
    bool has_exponent =
        memchr(number.data, 'e', number.length) != NULL || memchr(number.data, 'E', number.length) != NULL;
    if (has_exponent && digits > MOST_EXPONENT_DIGITS)
        return diag_error(parse->diag, ERR_BAD_JSON,
                          "The exponent of the JSON number %s has more than %d digits.",
                          value_quote_text(number).text, MOST_EXPONENT_DIGITS);
    return put_token(parse, number);
}

static int put_string(struct parse *parse, struct slice text)
{
    TRY(separate(&parse->out));
    return json_append_string(&parse->out, text);
}

static int put_key(struct parse *parse, struct slice name)
{
    TRY(separate(&parse->out));
    struct member member = { .start = parse->out.length, .name_length = name.length };
    TRY(buffer_append(&parse->members, &member, sizeof member));
    TRY(json_append_string(&parse->out, name));
    return buffer_append(&parse->out, ": ", 2);
}

static int open_container(struct parse *parse, const char *bracket)
{
    if (parse->depth == LIMIT_JSON_DEPTH)
        return diag_error(parse->diag, ERR_LIMIT, "The JSON is nested more than %d deep.", LIMIT_JSON_DEPTH);
    parse->first_member[parse->depth++] = parse->members.length / sizeof(struct member);
    return put_token(parse, slice_of(bracket, 1));
}

static int compare_names(const struct member *a, const struct member *b, const char *text)
{
    if (a->name_length != b->name_length)
        return a->name_length < b->name_length ? -1 : 1;
    struct slice members[] = { slice_of(text + a->start, a->end - a->start),
                               slice_of(text + b->start, b->end - b->start) };
    struct slice names[2];
    json_take(&members[0], &names[0]);
    json_take(&members[1], &names[1]);
    return slice_compare(names[0], names[1]);
}

static int compare_members(const void *left, const void *right, void *text)
{
    const struct member *a = left;
    const struct member *b = right;
    int order = compare_names(a, b, text);
    return order != 0 ? order : (a->start > b->start) - (a->start < b->start);
}

/* Of several with one name, the last is kept. */
static int sort_members(struct parse *parse, struct member *members, size_t count)
{
    char *text = parse->out.data;
    size_t start = members[0].start;
    qsort_r(members, count, sizeof *members, compare_members, text);
    parse->sorted.length = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && compare_names(&members[i], &members[i + 1], text) == 0)
            continue;
        TRY(separate(&parse->sorted));
        TRY(buffer_append(&parse->sorted, text + members[i].start, members[i].end - members[i].start));
    }
    parse->out.length = start;
    return buffer_append_slice(&parse->out, buffer_slice(&parse->sorted));
}

static int close_object(struct parse *parse)
{
    size_t first = parse->first_member[--parse->depth];
    size_t end = parse->members.length / sizeof(struct member);
    struct member *members = (struct member *)parse->members.data;
    bool is_sorted = true;
    for (size_t i = first; i < end; i++) {
        members[i].end = i + 1 < end ? members[i + 1].start - strlen(", ") : parse->out.length;
        is_sorted &= i == first || compare_names(&members[i - 1], &members[i], parse->out.data) < 0;
    }
    if (!is_sorted)
        TRY(sort_members(parse, members + first, end - first));
    parse->members.length = first * sizeof(struct member);
    return buffer_append_byte(&parse->out, '}');
}

/* ---- YAJL's callbacks ---- */

static int goes_on(struct parse *parse, int status)
{
    parse->status = status == STATUS_OK ? text_check_size(parse->diag, parse->out.length) : status;
    return parse->status == STATUS_OK;
}

static int on_null(void *parse)
{
    return goes_on(parse, put_token(parse, slice_of_string("null")));
}

static int on_boolean(void *parse, int truth)
{
    return goes_on(parse, put_token(parse, slice_of_string(truth ? "true" : "false")));
}

static int on_number(void *parse, const char *text, size_t length)
{
    return goes_on(parse, put_number(parse, slice_of(text, length)));
}

static int on_string(void *parse, const unsigned char *text, size_t length)
{
    return goes_on(parse, put_string(parse, slice_of(text, length)));
}

static int on_key(void *parse, const unsigned char *text, size_t length)
{
    return goes_on(parse, put_key(parse, slice_of(text, length)));
}

static int on_object(void *parse)
{
    return goes_on(parse, open_container(parse, "{"));
}

static int on_object_end(void *parse)
{
    return goes_on(parse, close_object(parse));
}

static int on_array(void *parse)
{
    return goes_on(parse, open_container(parse, "["));
}

static int on_array_end(void *context)
{
    struct parse *parse = context;
    parse->depth--;
    return goes_on(parse, buffer_append_byte(&parse->out, ']'));
}

/* ---- Parsing ---- */

static int refuse(struct diag *diag, struct slice text, size_t offset, const char *reason)
{
    return diag_error(diag, ERR_BAD_JSON, "%s is not JSON: at character %zu, %.*s.",
                      value_quote_text(text).text, utf8_count(text.data, offset), (int)strcspn(reason, ".\n"),
                      reason);
}

/* 1 for the first half of a surrogate pair, 2 for the second, and 0 for any other escape. */
static int surrogate_half(struct slice escape)
{
    char high = 0;
    if (escape.length < 6 || !scan_word(&escape, "\\u") || !text_read_hex(&high, slice_of(escape.data, 2)))
        return 0;
    return (high & 0xF8) != 0xD8 ? 0 : 1 + ((high & 0x04) != 0);
}

/* YAJL would put something else in the place of half a pair. */
static int check_surrogates(struct diag *diag, struct slice text)
{
    for (size_t at = 0; at < text.length;) {
        const char *backslash = memchr(text.data + at, '\\', text.length - at);
        if (backslash == NULL)
            break;
        at = (size_t)(backslash - text.data);
        int half = surrogate_half(slice_from(text, at));
        if (half == 2 || (half == 1 && surrogate_half(slice_from(text, at + 6)) != 2))
            return refuse(diag, text, at + 1, "half of a surrogate pair");
        at += half == 1 ? 12 : 2;
    }
    return STATUS_OK;
}

static int run_yajl(struct parse *parse, struct slice text)
{
    static const yajl_callbacks callbacks = { on_null,       on_boolean, NULL,        NULL,
                                              on_number,     on_string,  on_object,   on_key,
                                              on_object_end, on_array,   on_array_end };
    if (setjmp(parse->out_of_memory) != 0)
        return STATUS_NO_MEMORY;
    yajl_handle yajl =
        yajl_alloc(&callbacks, &(yajl_alloc_funcs){ allocate, reallocate, leave, parse }, parse);
    bool has_read = yajl_parse(yajl, (const unsigned char *)text.data, text.length) == yajl_status_ok;
    if ((has_read && yajl_complete_parse(yajl) == yajl_status_ok) || parse->status != STATUS_OK)
        return parse->status;
    if (has_read)
        return refuse(parse->diag, text, text.length, "it ends too soon or in the middle of a value");
    const char *reason = strchrnul((const char *)yajl_get_error(yajl, 0, NULL, 0), ':');
    return refuse(parse->diag, text, MIN(yajl_get_bytes_consumed(yajl), text.length),
                  reason + strspn(reason, ": "));
}

int json_parse(struct diag *diag, struct arena *arena, struct slice text, struct slice *json)
{
    TRY(check_surrogates(diag, text));
    struct parse parse = { .diag = diag };
    int status = run_yajl(&parse, text);
    if (status == STATUS_OK)
        status = text_keep(diag, arena, buffer_slice(&parse.out), json);
    arena_free(&parse.yajl_memory);
    buffer_free(&parse.out);
    buffer_free(&parse.members);
    buffer_free(&parse.sorted);
    return status;
}
