/* Following the shape of a C or C++ file without its headers or macros. */
#include "esql/mxsqlc/c_walk.h"

#include "esql/c_source/c_declaration.h"
#include "esql/exec_sql/embedded.h"

enum block_kind {
    BLOCK_FILE, /* also a namespace and extern "C", whose names outlive them */
    BLOCK_CLASS,
    BLOCK_CODE
};

/* Blocks are never freed, so an #if can remember one. */
struct block {
    enum block_kind kind;
    int braces; /* around it, its own included */
    int depth;  /* the same, less those of BLOCK_FILE */
    int function;
    int outer_parentheses;
    const struct block *outer;
};

/* Each branch of an #if starts in the same block, since each may open or close the same brace. */
struct conditional {
    const struct block *block;
    const struct conditional *outer;
};

struct walker {
    struct unit *unit;
    struct c_lexer lexer;
    const struct block *block;
    const struct conditional *conditional;
    struct c_token previous;
    struct c_token before_previous;
    int parentheses;            /* open in this block */
    enum block_kind next_block; /* what the words since the last statement say that a { would open */
    int declared_to;            /* declarations before this offset have been read */
};

static void enter(struct walker *walker, const struct block *block)
{
    walker->block = block;
    walker->unit->depth = block->depth;
    walker->unit->function = block->function;
}

static int open_block(struct walker *walker, struct c_token brace)
{
    const struct block *outer = walker->block;
    if (outer->braces == UNIT_DEEPEST_BRACES) {
        (void)unit_error(walker->unit, brace.span, "Braces are nested more than %d deep.",
                         UNIT_DEEPEST_BRACES);
        return unit_give_up(walker->unit);
    }
    struct block *block = ARENA_NEW(&walker->unit->arena, struct block);
    TRY_ALLOC(block);
    block->braces = outer->braces + 1;
    block->kind = walker->next_block;
    if (outer->kind == BLOCK_FILE && word_is(walker->before_previous.text, "extern"))
        block->kind = BLOCK_FILE;
    block->depth = outer->depth + (block->kind != BLOCK_FILE);
    block->function = outer->function;
    if (block->function == 0 && block->kind == BLOCK_CODE)
        block->function = span_end(brace.span);
    block->outer_parentheses = walker->parentheses;
    block->outer = outer;
    walker->parentheses = 0;
    enter(walker, block);
    return STATUS_OK;
}

static void close_block(struct walker *walker)
{
    const struct block *block = walker->block;
    if (block->outer == NULL)
        return;
    if (block->kind == BLOCK_CLASS)
        c_names_leave_class(&walker->unit->names, block->outer->depth);
    else
        c_names_leave(&walker->unit->names, block->outer->depth);
    walker->parentheses = block->outer_parentheses;
    enter(walker, block->outer);
}

/* The variable of a for loop that has no braces ends here, and so do a prototype's parameters. */
static void end_statement(struct walker *walker)
{
    if (walker->parentheses == 0)
        c_names_leave(&walker->unit->names, walker->block->depth);
}

static int follow_symbol(struct walker *walker, struct c_token token)
{
    char symbol = token.text.data[0];
    if (symbol == '{')
        TRY(open_block(walker, token));
    else if (symbol == '}')
        close_block(walker);
    else if (symbol == ';')
        end_statement(walker);
    else if (symbol == '(')
        walker->parentheses++;
    else if (symbol == ')' && walker->parentheses > 0)
        walker->parentheses--;
    if (strchr("{};)", symbol) != NULL)
        walker->next_block = BLOCK_CODE;
    return STATUS_OK;
}

static bool may_start_declaration(const struct walker *walker, enum c_place *place)
{
    struct slice previous = walker->previous.text;
    if (walker->parentheses == 0) {
        *place = walker->block->kind == BLOCK_CLASS ? C_IN_CLASS : C_IN_BLOCK;
        /* In a section, anything: a macro may stand before a declaration. */
        return walker->unit->in_section || walker->previous.kind == C_END ||
               walker->previous.kind == C_EXEC_SQL || word_is(previous, "; { } :") ||
               (walker->unit->function == 0 && word_is(previous, ") \"C\""));
    }
    if (walker->unit->function == 0) {
        *place = C_IN_PARAMETERS;
        return walker->parentheses == 1 && word_is(previous, "( ,");
    }
    *place = C_IN_FOR;
    return word_is(previous, "(") && word_is(walker->before_previous.text, "for");
}

static int follow_word(struct walker *walker, struct c_token word)
{
    struct unit *unit = walker->unit;
    if (word_is(word.text, "struct union class enum"))
        walker->next_block = BLOCK_CLASS;
    if (word_is(word.text, "namespace"))
        walker->next_block = BLOCK_FILE;
    if (walker->block->kind == BLOCK_CODE && !word_is(walker->previous.text, ". ->")) {
        for (int i = 0; i < OUTCOME_COUNT; i++)
            unit->outcomes[i].is_read |= word_is(word.text, outcome_names[i]);
    }
    enum c_place place;
    if (word.span.offset < walker->declared_to || !may_start_declaration(walker, &place))
        return STATUS_OK;
    int reached;
    int status = c_declaration_read(unit, place, word.span.offset, &reached);
    /* Outside a section, what was read may be a class, whose methods have declarations of their own. */
    if (unit->in_section)
        walker->declared_to = reached;
    return unit_report(unit, status);
}

static int check_macro(struct unit *unit, struct c_lexer lexer, int end)
{
    for (;;) {
        struct c_token token = c_lexer_next(&lexer);
        if (token.span.offset >= end)
            return STATUS_OK;
        if (token.kind == C_EXEC_SQL)
            return unit_report(unit, unit_refuse(unit, token.span, "EXEC SQL in a macro", "Use a function."));
    }
}

static int follow_directive(struct walker *walker, struct c_token directive)
{
    struct unit *unit = walker->unit;
    struct c_lexer after_hash = { walker->lexer.text, directive.span.offset + 1 };
    struct slice name = c_lexer_peek(after_hash).text;
    int end = span_end(directive.span);
    if (word_is(name, "define"))
        return check_macro(unit, after_hash, end);
    if (word_is(name, "if ifdef ifndef")) {
        struct conditional *conditional = ARENA_NEW(&unit->arena, struct conditional);
        TRY_ALLOC(conditional);
        *conditional = (struct conditional){ walker->block, walker->conditional };
        walker->conditional = conditional;
    }
    if (walker->conditional == NULL || !word_is(name, "else elif elifdef elifndef endif"))
        return STATUS_OK;
    if (word_is(name, "endif")) {
        walker->conditional = walker->conditional->outer;
    } else {
        enter(walker, walker->conditional->block);
        c_names_leave(&unit->names, unit->depth);
    }
    /* The compiler counts the lines of a branch that it skips, and does not see the #line among them. */
    if (end >= unit->writer.copied && end < unit->source.length) {
        writer_copy_to(&unit->writer, end);
        writer_line(&unit->writer, end + 1);
        unit->writer.copied++;
    }
    return STATUS_OK;
}

static int follow_embedded(struct walker *walker, struct c_token start)
{
    bool must_be_statement = walker->unit->function != 0 && word_is(walker->previous.text, ") : else do");
    TRY(embedded_translate(walker->unit, start.span, must_be_statement, &walker->lexer.position));
    end_statement(walker);
    walker->next_block = BLOCK_CODE;
    return STATUS_OK;
}

int c_walk(struct unit *unit)
{
    static const struct block file = { .kind = BLOCK_FILE };
    struct walker walker = {
        .unit = unit, .lexer = { unit->source.text, 0 }, .block = &file, .next_block = BLOCK_CODE
    };
    for (;;) {
        struct c_token token = c_lexer_next(&walker.lexer);
        if (token.kind == C_END || unit->has_given_up)
            return STATUS_OK;
        if (token.kind == C_DIRECTIVE) {
            TRY(follow_directive(&walker, token));
            continue;
        }
        if (token.kind == C_EXEC_SQL)
            TRY(follow_embedded(&walker, token));
        else if (token.kind == C_WORD)
            TRY(follow_word(&walker, token));
        else if (token.kind == C_SYMBOL)
            TRY(follow_symbol(&walker, token));
        walker.before_previous = walker.previous;
        walker.previous = token;
    }
}
