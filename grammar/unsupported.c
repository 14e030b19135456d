/* The phrases that are refused by name without having rules in the grammar. */
#include "grammar/unsupported.h"

#include <string.h>
#include <sys/param.h>

#include "base/c_locale.h"

enum {
    LONGEST_PHRASE = 4
};

/* Among the words, _ is any token and ' is any string. */
static const struct {
    const char *words;
    const char *feature;
} phrases[] = {
    { "OWNER TO", "OWNER TO" },
    { "CREATE TYPE", "A user-defined type" },
    { "CREATE DOMAIN", "A domain" },
    { "CREATE EXTENSION", "An extension" },
    { "CREATE DATABASE", "CREATE DATABASE, in place of another directory," },
    { "DROP DATABASE", "DROP DATABASE, in place of removing the directory," },
    { "CREATE POLICY", "Row-level security" },
    { "ROW LEVEL SECURITY", "Row-level security" },
    { "CREATE RULE", "A rule" },
    { "CREATE UNLOGGED", "An unlogged table" },
    { "ARRAY [", "An array" },

    { "OVERRIDING _ VALUE", "OVERRIDING" },
    { "INCLUDE (", "INCLUDE in an index" },
    { "NULLS NOT DISTINCT", "NULLS NOT DISTINCT" },
    { "WITH ( _ =", "A storage parameter" },
    { "PARTITION BY _ (", "PostgreSQL's partitioning" },
    { "PARTITION OF", "PostgreSQL's partitioning" },
    { "INHERITS (", "Inheritance" },
    { "EXCLUDE USING", "An exclusion constraint" },
    { "( LIKE", "LIKE among a table's columns, as opposed to CREATE TABLE t LIKE u," },
    { "NOT VALID", "NOT VALID" },
    { "AFTER TRUNCATE", "A trigger on TRUNCATE" },
    { "BEFORE TRUNCATE", "A trigger on TRUNCATE" },
    { "DISABLE TRIGGER", "Disabling a trigger" },
    { "ENABLE TRIGGER", "Disabling a trigger" },
    { "AS ( DELETE", "A change in WITH, as opposed to FROM," },
    { "AS ( UPDATE", "A change in WITH, as opposed to FROM," },
    { "AS ( INSERT", "A change in WITH, as opposed to RETURNING," },
    { "? '", "The operator ?, in place of -> with IS NOT NULL," },
    { "? |", "The operator ?|" },
    { "? &", "The operator ?&" },
    { "# -", "The operator #-" },
    { "IS JSON", "IS JSON" },
    { "IS NOT JSON", "IS JSON" },
    { "COLUMNS (", "JSON_TABLE" },
    { "WITH TIES", "WITH TIES" },
    { "TABLESAMPLE _ (", "TABLESAMPLE, in place of SAMPLE," },
    { "BETWEEN SYMMETRIC _", "BETWEEN SYMMETRIC" },
    { "|", "An operator on bits" },
    { "&", "An operator on bits" },
    { "< <", "An operator on bits" },
    { "> >", "An operator on bits" },
    { "= >", "A named argument" },
    { "LISTEN _", "LISTEN, in place of a stream," },
    { "NOTIFY _", "NOTIFY, in place of an INSERT that a stream reads," },
    { "PREPARE TRANSACTION", "Two-phase commit" },
};

static bool is_word(struct parser *parser, struct token token, struct slice word)
{
    struct slice text = parser_text(parser, token.span);
    if (word.data[0] == '_' || word.data[0] == '\'')
        return word.data[0] == '_' ? token.kind != TOKEN_FINISH : token.kind == TOKEN_STRING;
    return text.length == word.length && c_strncasecmp(text.data, word.data, word.length) == 0;
}

/* Whether the phrase comes next, and reaches to `offset`. */
static bool starts_phrase(struct parser *parser, struct lexer lexer, const char *words, int offset)
{
    while (*words != '\0') {
        struct slice word = slice_of(words, strcspn(words, " "));
        if (!is_word(parser, lexer_next(&lexer, TOKEN_IDENTIFIER), word))
            return false;
        words += word.length + (words[word.length] == ' ');
    }
    return lexer.position > offset;
}

int refuse_unsupported(struct parser *parser, struct token token)
{
    struct lexer starts[LONGEST_PHRASE];
    struct lexer lexer = { parser->lexer.text, 0, parser->lexer.end };
    int count = 0;
    do
        starts[count++ % LONGEST_PHRASE] = lexer;
    while (lexer_next(&lexer, TOKEN_IDENTIFIER).kind != TOKEN_FINISH && lexer.position <= token.span.offset);
    for (int start = 0; start < MIN(count, LONGEST_PHRASE); start++) {
        for (size_t i = 0; i < COUNT_OF(phrases); i++) {
            if (starts_phrase(parser, starts[start], phrases[i].words, token.span.offset))
                return parser_refuse(parser, token.span, phrases[i].feature);
        }
    }
    return STATUS_OK;
}
