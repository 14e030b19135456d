/* Reading paths, and following their steps. */
#include "func/json_path.h"

#include <string.h>

#include "base/utf8.h"
#include "value/json.h"
#include "value/scan.h"

static int refuse(struct diag *diag, const struct json_path *path)
{
    return diag_error(diag, ERR_BAD_ARGUMENT,
                      "%s is not a path, from character %zu on. Write keys and positions as in '{to,tags,0}' "
                      "or '$.to.tags[0]'; wildcards and filters are not supported.",
                      value_quote_text(path->whole).text,
                      utf8_count(path->whole.data, (size_t)(path->rest.data - path->whole.data)) + 1);
}

int json_path_open(struct diag *diag, struct slice text, struct json_path *path)
{
    *path = (struct json_path){ .whole = text, .rest = scan_trim(text) };
    path->is_standard = scan_byte(&path->rest, '$');
    if (path->is_standard)
        return STATUS_OK;
    if (path->rest.length < 2 || path->rest.data[path->rest.length - 1] != '}' ||
        !scan_byte(&path->rest, '{'))
        return refuse(diag, path);
    path->rest.length--;
    scan_spaces(&path->rest);
    return STATUS_OK;
}

/* What follows an opening quote. A backslash makes the next character an ordinary one. */
static int take_quoted(struct diag *diag, struct arena *arena, struct json_path *path, struct slice *key)
{
    struct slice *in = &path->rest;
    size_t end = 0;
    while (end < in->length && in->data[end] != '"')
        end += 1 + (in->data[end] == '\\');
    if (end >= in->length)
        return refuse(diag, path);
    char *out = arena_alloc(arena, end + 1);
    TRY_ALLOC(out);
    *key = slice_of(out, 0);
    for (size_t at = 0; at < end; at++) {
        at += in->data[at] == '\\';
        out[key->length++] = in->data[at];
    }
    *in = slice_from(*in, end + 1);
    return STATUS_OK;
}

static int take_key(struct diag *diag, struct arena *arena, struct json_path *path, const char *stops,
                    struct slice *key)
{
    if (scan_byte(&path->rest, '"'))
        return take_quoted(diag, arena, path, key);
    size_t length = 0;
    while (length < path->rest.length && strchr(stops, path->rest.data[length]) == NULL)
        length++;
    *key = scan_trim(slice_of(path->rest.data, length));
    path->rest = slice_from(path->rest, length);
    return key->length > 0 ? STATUS_OK : refuse(diag, path);
}

static bool take_index(struct slice *in, int64_t *index)
{
    bool is_negative = scan_sign(in);
    if (!scan_number(in, 18, index))
        return false;
    *index = is_negative ? -*index : *index;
    return true;
}

static int next_standard(struct diag *diag, struct arena *arena, struct json_path *path,
                         struct json_step *step)
{
    step->has_key = scan_byte(&path->rest, '.');
    if (step->has_key)
        return take_key(diag, arena, path, ".[*?( ", &step->key);
    step->has_index = true;
    if (!scan_byte(&path->rest, '['))
        return refuse(diag, path);
    step->index = -1;
    bool is_valid = scan_word(&path->rest, "last") || take_index(&path->rest, &step->index);
    return is_valid && scan_byte(&path->rest, ']') ? STATUS_OK : refuse(diag, path);
}

int json_path_next(struct diag *diag, struct arena *arena, struct json_path *path, struct json_step *step)
{
    *step = (struct json_step){ .has_key = true };
    if (path->rest.length == 0)
        return STATUS_END;
    if (path->is_standard)
        return next_standard(diag, arena, path, step);
    TRY(take_key(diag, arena, path, ",{}\"", &step->key));
    struct slice number = step->key;
    step->has_index = take_index(&number, &step->index) && number.length == 0;
    scan_spaces(&path->rest);
    if (path->rest.length > 0 && (path->rest.length == 1 || !scan_byte(&path->rest, ',')))
        return refuse(diag, path);
    scan_spaces(&path->rest);
    return STATUS_OK;
}

bool json_step_into(struct slice *json, const struct json_step *step)
{
    enum json_kind kind = json_kind_of(*json);
    if (!(kind == JSON_OBJECT && step->has_key) && !(kind == JSON_ARRAY && step->has_index))
        return false;
    int64_t before =
        kind == JSON_ARRAY && step->index < 0 ? step->index + json_array_length(*json) : step->index;
    for (struct slice rest = json_members(*json), member; json_take(&rest, &member);) {
        bool is_found = kind == JSON_ARRAY ? before-- == 0 : json_string_is(member, step->key);
        if (kind == JSON_OBJECT)
            json_take(&rest, &member);
        if (is_found) {
            *json = member;
            return true;
        }
    }
    return false;
}
