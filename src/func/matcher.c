/* PCRE2 behind an arena and our limits. */
#include "func/matcher.h"

#include <pcre2.h>
#include <sys/param.h>

#include "base/utf8.h"

static void *allocate(size_t size, void *arena)
{
    return arena_alloc(arena, size);
}

static void leave(void *block, void *arena)
{
    (void)block;
    (void)arena;
}

static int read_flags(struct diag *diag, struct slice flags, uint32_t *options)
{
    static const struct {
        char letter;
        uint32_t sets;
        uint32_t clears;
    } known[] = {
        { 'i', PCRE2_CASELESS, 0 },
        { 'c', 0, PCRE2_CASELESS },
        { 'n', PCRE2_MULTILINE, PCRE2_DOTALL },
        { 'm', PCRE2_MULTILINE, PCRE2_DOTALL },
        { 's', PCRE2_DOTALL, PCRE2_MULTILINE },
        { 'x', PCRE2_EXTENDED, 0 },
        { 'g', 0, 0 },
    };
    for (size_t at = 0; at < flags.length; at++) {
        size_t i = 0;
        while (i < COUNT_OF(known) && known[i].letter != flags.data[at])
            i++;
        if (i == COUNT_OF(known))
            return diag_error(diag, ERR_BAD_REGEX,
                              "%s are not flags of a regular expression. Write any of c, g, i, n, s and x.",
                              value_quote_text(flags).text);
        *options = (*options | known[i].sets) & ~known[i].clears;
    }
    return STATUS_OK;
}

int matcher_compile(struct diag *diag, struct arena *arena, struct slice pattern, struct slice flags,
                    const void **code)
{
    uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY | PCRE2_NEVER_BACKSLASH_C |
                       PCRE2_AUTO_CALLOUT;
    TRY(read_flags(diag, flags, &options));
    pcre2_general_context *memory = pcre2_general_context_create(allocate, leave, arena);
    TRY_ALLOC(memory);
    pcre2_compile_context *context = pcre2_compile_context_create(memory);
    TRY_ALLOC(context);
    int error;
    size_t offset;
    *code = pcre2_compile((PCRE2_SPTR)(pattern.length > 0 ? pattern.data : ""), pattern.length, options,
                          &error, &offset, context);
    if (*code != NULL || error == PCRE2_ERROR_HEAP_FAILED)
        return *code != NULL ? STATUS_OK : STATUS_NO_MEMORY;
    PCRE2_UCHAR reason[128];
    pcre2_get_error_message(error, reason, sizeof reason);
    return diag_error(diag, ERR_BAD_REGEX, "%s is not a valid regular expression: at character %zu, %s.",
                      value_quote_text(pattern).text, utf8_count(pattern.data, offset), (const char *)reason);
}

/* PCRE2's own limit starts again at each place where a match is tried, and does not count a run of
 * characters. */
static int count_step(pcre2_callout_block *block, void *context)
{
    struct matcher *matcher = context;
    matcher->steps +=
        1 +
        (block->current_position > matcher->position ? block->current_position - matcher->position : 0) / 8;
    matcher->position = block->current_position;
    return matcher->steps > LIMIT_REGEX_STEPS ? PCRE2_ERROR_MATCHLIMIT : 0;
}

int matcher_open(struct matcher *matcher, struct diag *diag, const void *code, struct slice text)
{
    uint32_t groups = 0;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &groups);
    *matcher =
        (struct matcher){ .diag = diag, .text = text.length > 0 ? text : slice_of("", 0), .code = code };
    TRY_ALLOC(matcher->data = pcre2_match_data_create(groups + 1, NULL));
    TRY_ALLOC(matcher->context = pcre2_match_context_create(NULL));
    matcher->groups = pcre2_get_ovector_pointer(matcher->data);
    pcre2_set_callout(matcher->context, count_step, matcher);
    pcre2_set_match_limit(matcher->context, LIMIT_REGEX_STEPS);
    pcre2_set_heap_limit(matcher->context, LIMIT_REGEX_BYTES / 1024);
    return STATUS_OK;
}

void matcher_close(struct matcher *matcher)
{
    pcre2_match_data_free(matcher->data);
    pcre2_match_context_free(matcher->context);
}

int matcher_next(struct matcher *matcher)
{
    struct slice text = matcher->text;
    if (matcher->from > text.length)
        return STATUS_END;
    int found = pcre2_match(matcher->code, (PCRE2_SPTR)text.data, text.length, matcher->from,
                            PCRE2_NO_UTF_CHECK, matcher->data, matcher->context);
    if (found == PCRE2_ERROR_NOMATCH || found == PCRE2_ERROR_NOMEMORY)
        return found == PCRE2_ERROR_NOMATCH ? STATUS_END : STATUS_NO_MEMORY;
    if (found < 0)
        return diag_error(matcher->diag, ERR_LIMIT,
                          "The regular expression takes more than %d steps or %d MiB on %s. Repeats inside "
                          "repeats, as in (a+)+, are the usual cause.",
                          LIMIT_REGEX_STEPS, LIMIT_REGEX_BYTES / (1024 * 1024), value_quote_text(text).text);
    size_t end = matcher->groups[1];
    matcher->group_count = found;
    matcher->from =
        end > matcher->groups[0] ? end : end + MAX(utf8_skip(text.data + end, text.length - end, 1), 1);
    return STATUS_OK;
}

bool matcher_group(const struct matcher *matcher, int128 group, struct slice *text)
{
    if (group >= matcher->group_count || matcher->groups[2 * group] == PCRE2_UNSET)
        return false;
    *text = slice_of(matcher->text.data + matcher->groups[2 * group],
                     matcher->groups[2 * group + 1] - matcher->groups[2 * group]);
    return true;
}
