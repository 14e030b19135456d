/* The preprocessor, on any bytes. It either names an error and writes nothing, or writes C whose lines the
 * compiler numbers as the source's. */
#include "esql/c_source/source.h"
#include "esql/mxsqlc/translate.h"
#include "tests/fuzz/fuzz.h"

#define NAME "fuzzed.sql"

static bool holds(struct slice text, const char *part)
{
    return text.length > 0 && memmem(text.data, text.length, part, strlen(part)) != NULL;
}

static struct slice take_line(struct slice *text)
{
    const char *end = memchr(text->data, '\n', text->length);
    FUZZ_REQUIRE(end != NULL);
    struct slice line = slice_of(text->data, (size_t)(end + 1 - text->data));
    *text = slice_from(*text, line.length);
    return line;
}

static void check_messages(struct slice messages)
{
    while (messages.length > 0) {
        struct slice line = take_line(&messages);
        FUZZ_REQUIRE(slice_starts_with(line, slice_of(NAME ":", strlen(NAME ":"))));
        FUZZ_REQUIRE(holds(line, ": error: ") || holds(line, ": warning: "));
    }
}

/* The number that the compiler would give to a line after the last. */
static long next_line_number(struct slice program)
{
    long number = 1;
    while (program.length > 0) {
        struct slice line = take_line(&program);
        bool is_ours = slice_starts_with(line, slice_of("#line ", strlen("#line "))) && holds(line, NAME);
        number = is_ours ? strtol(line.data + strlen("#line "), NULL, 10) : number + 1;
    }
    return number;
}

static void check_lines(struct slice text, struct slice program)
{
    struct arena arena = { 0 };
    struct source source;
    FUZZ_REQUIRE(source_load(&source, &arena, NAME, text) == STATUS_OK);
    FUZZ_REQUIRE(next_line_number(program) == next_line_number(slice_of(source.text, (size_t)source.length)));
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice text = slice_of(data, size);
    struct buffer program = { 0 };
    struct buffer messages = { 0 };
    int status = translate(NAME, text, &program, &messages);
    check_messages(buffer_slice(&messages));
    if (status != STATUS_OK)
        FUZZ_REQUIRE(program.length == 0 && holds(buffer_slice(&messages), ": error: "));
    else if (!holds(text, NAME))
        check_lines(text, buffer_slice(&program));
    buffer_free(&program);
    buffer_free(&messages);
    return 0;
}
