/* Decides from the words before the cursor what kind of word Tab should complete: a command, a keyword, a
 * table or a column. Where several kinds could come, the likelier one hides the others, so that a short
 * prefix is enough. */
#include "shell/completion/completion.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "shell/command/commands.h"
#include "shell/core/command.h"
#include "shell/format/format.h"

static const char statement_starts[] =
    "ALTER BEGIN COMMENT COMMIT CONTROL CQD CREATE DELETE DROP EXPLAIN GRANT INSERT LOCK MERGE RELEASE "
    "REVOKE ROLLBACK SAVEPOINT SELECT SET START TRUNCATE UPDATE UPSERT VACUUM VALUES WITH";

static const char after_operand[] =
    "ACCESS AFTER AND AS ASC BETWEEN CROSS DESC ELSE END EXCEPT FOR FROM FULL GROUP HAVING IN INNER "
    "INTERSECT IS JOIN LEFT LIKE LIMIT NOT ON OR ORDER OVER RETURNING RIGHT SELECT SET THEN UNION USING "
    "VALUES WHERE";

/* What follows these commands is no SQL. */
static const char without_sql[] =
    "CLOSE DISPLAY ENV ERROR EXECUTE EXIT FC FETCH GET HISTORY OPEN REPEAT RESET SHOW SHOWCONTROL";

static const char before_table[] =
    "FROM JOIN INTO UPDATE TABLE VIEW REFERENCES INVOKE SHOWDDL TRUNCATE USING";

static const struct {
    const char *after;
    const char *next;
} followers[] = {
    { "CREATE", "INDEX SCHEMA SEQUENCE SUBSCRIPTION TABLE TRIGGER UNIQUE USER VIEW" },
    { "DROP", "COLUMN CONSTRAINT INDEX SCHEMA SEQUENCE SUBSCRIPTION TABLE TRIGGER USER VIEW" },
    { "ALTER", "COLUMN DATABASE SEQUENCE SUBSCRIPTION TABLE USER" },
    { "CHANGES", "OF" },
    { "INSERT MERGE UPSERT", "INTO" },
    { "DELETE", "FROM" },
    { "GROUP ORDER PARTITION", "BY" },
    { "BEGIN COMMIT ROLLBACK", "WORK" },
    { "CONTROL", "QUERY TABLE" },
    { "QUERY", "DEFAULT" },
    { "GET", "INDEXES SCHEMAS SEQUENCES SUBSCRIPTIONS TABLES TRIGGERS VIEWS" },
    { "SHOWCONTROL", "ALL DEFAULT" },
    { "SKIP", "CONFLICT" },
    { "CONFLICT", "ACCESS" },
    { "PRIMARY FOREIGN", "KEY" },
};

bool completion_wants_file(const struct words *words)
{
    if (words->before == 0 || !word_among(&words->all[0], "CD IMPORT LOG LS OBEY SH"))
        return false;
    for (size_t i = 1; i < words->before; i++) {
        if (word_among(&words->all[i], "INTO"))
            return false;
    }
    return true;
}

/* The next word of each command whose words so far are those from `first` to the cursor. */
static void add_commands(struct candidates *candidates, size_t first)
{
    const struct words *words = candidates->words;
    for (const struct command *command = candidates->shell->commands; command->words != NULL; command++) {
        const char *rest = command->syntax != NULL ? command->words : "";
        for (size_t at = first; at < words->before && rest[0] != '\0'; at++) {
            size_t length = strcspn(rest, " ");
            const struct word *word = &words->all[at];
            bool same = length == word->length && strncasecmp(rest, word->text, length) == 0;
            rest = same && rest[length] == ' ' ? rest + length + 1 : "";
        }
        if (isalpha((unsigned char)rest[0]))
            candidates_add_keyword(candidates, rest, strcspn(rest, " "));
    }
}

static void add_list(struct candidates *candidates, const char *(*item)(int index))
{
    const char *text;
    for (int i = 0; (text = item(i)) != NULL; i++)
        candidates_add_keyword(candidates, text, strlen(text));
}

static const char *any_keyword(int index)
{
    return mx_keyword(index, NULL);
}

/* Whether the clause that the cursor is in is a FROM. Whatever is in brackets before it does not count. */
static bool in_from_clause(const struct words *words)
{
    int depth = 0;
    for (size_t distance = 1; distance <= words->before && depth >= 0; distance++) {
        const struct word *word = words_back(words, distance);
        depth += word_among(word, ")") - word_among(word, "(");
        if (depth == 0 && word_among(word, "FROM SELECT WHERE BY SET VALUES RETURNING"))
            return word_among(word, "FROM");
    }
    return false;
}

/* How far back the word is that precedes the name being typed, with its qualifiers. */
static size_t before_name(const struct words *words)
{
    size_t distance = 1;
    while (word_among(words_back(words, distance), "."))
        distance += 2;
    return distance;
}

static bool wants_subscription(const struct words *words)
{
    size_t distance = before_name(words);
    const struct word *earlier = words_back(words, distance + 1);
    if (word_among(words_back(words, distance), "("))
        return word_among(earlier, "BACKLOG HISTORY");
    return word_among(words_back(words, distance), "SUBSCRIPTION") && word_among(earlier, "ALTER DROP )");
}

/* Whether an object of this kind is being named, one that exists. */
static bool wants_existing(const struct words *words, const char *kind)
{
    size_t distance = before_name(words);
    return word_among(words_back(words, distance), kind) &&
           word_among(words_back(words, distance + 1), "ALTER DROP ON SHOWDDL");
}

static bool wants_sequence(const struct words *words)
{
    size_t distance = before_name(words);
    return wants_existing(words, "SEQUENCE") || (word_among(words_back(words, distance), "FOR") &&
                                                 word_among(words_back(words, distance + 1), "VALUE"));
}

static bool wants_table(const struct words *words)
{
    size_t distance = before_name(words);
    const struct word *last = words_back(words, distance);
    if (word_among(last, "( OF"))
        return word_among(words_back(words, distance + 1), "STREAM CHANGES");
    if (word_among(last, "VACUUM"))
        return distance == words->before; /* elsewhere it is a name */
    if (word_among(last, "ON"))
        return word_among(words_back(words, distance + 2), "INDEX SUBSCRIPTION TRIGGER BEFORE AFTER OR");
    return word_among(last, ",") ? in_from_clause(words) : word_among(last, before_table);
}

static bool follows_operand(const struct words *words)
{
    const struct word *last = words_back(words, 1);
    if (word_among(last, "*"))
        return word_among(words_back(words, 2), "SELECT DISTINCT ] . ,");
    if (last->kind == WORD_SYMBOL)
        return word_among(last, ")");
    return !word_among(last, "BY SET RETURNING") && !word_is_reserved(last);
}

static void add_sources(struct candidates *candidates)
{
    const struct word *last = words_back(candidates->words, 1);
    candidates_add_tables(candidates);
    if (candidates->count > 0 || word_among(last, "."))
        return;
    candidates_add_schemas(candidates);
    if (word_among(last, "FROM JOIN UPDATE ,"))
        candidates_add_keywords(candidates, word_among(last, "UPDATE") ? "STREAM" : "BACKLOG STREAM");
}

/* The words that only a few can follow. */
static void add_fixed(struct candidates *candidates)
{
    const struct words *words = candidates->words;
    const struct word *last = words_back(words, 1);
    add_commands(candidates, 0);
    if (words->before == 1 && word_among(last, "SET"))
        candidates_add_keywords(candidates, "CATALOG SCHEMA TABLE TRANSACTION");
    if (words->before == 1 && word_among(last, "START"))
        candidates_add_keywords(candidates, "TRANSACTION");
    if (word_among(last, "CQD") || (word_among(last, "DEFAULT") && word_among(words_back(words, 2), "QUERY")))
        add_list(candidates, mx_setting_name);
    for (size_t i = 0; i < COUNT_OF(followers); i++) {
        if (word_among(last, followers[i].after))
            candidates_add_keywords(candidates, followers[i].next);
    }
}

static void add_in_statement(struct candidates *candidates)
{
    const struct words *words = candidates->words;
    add_fixed(candidates);
    if (candidates->count > 0)
        return;
    bool operand = !follows_operand(words);
    if (operand)
        candidates_add_columns(candidates);
    else
        candidates_add_keywords(candidates, after_operand);
    if (candidates->count > 0 || words->typed.length == 0 || word_among(words_back(words, 1), "."))
        return;
    add_list(candidates, any_keyword);
    if (operand)
        add_list(candidates, mx_function_name);
}

/* False if the statement is no SET of the shell's own. */
static bool add_setting(struct candidates *candidates)
{
    const struct words *words = candidates->words;
    if (words->before < 2 || !word_among(&words->all[0], "SET"))
        return false;
    if (words->before == 2 && word_among(&words->all[1], "FORMAT"))
        add_list(candidates, format_name);
    if (words->before == 2 && word_among(&words->all[1], "STATISTICS WARNINGS"))
        candidates_add_keywords(candidates, "ON OFF");
    return word_among(&words->all[1], "FORMAT LIST_COUNT PARAM STATISTICS WARNINGS");
}

void completion_gather(struct candidates *candidates)
{
    const struct words *words = candidates->words;
    if (words->before == 0) {
        add_commands(candidates, 0);
        candidates_add_keywords(candidates, statement_starts);
    } else if (words->before == 3 && word_among(&words->all[0], "PREPARE")) {
        candidates_add_keywords(candidates, statement_starts);
    } else if (word_among(&words->all[0], "HELP")) {
        add_commands(candidates, 1);
        if (words->before == 1)
            add_list(candidates, help_topic_name);
    } else if (word_among(words_back(words, 1), "SCHEMA")) {
        candidates_add_schemas(candidates);
    } else if (wants_subscription(words)) {
        candidates_add_subscriptions(candidates);
    } else if (wants_sequence(words)) {
        candidates_add_sequences(candidates);
    } else if (wants_existing(words, "TRIGGER")) {
        candidates_add_triggers(candidates);
    } else if (wants_table(words)) {
        add_sources(candidates);
    } else if (word_among(&words->all[0], without_sql)) {
        add_fixed(candidates);
    } else if (!add_setting(candidates)) {
        add_in_statement(candidates);
    }
}
