/* The table of options, from which both the parser and the help are made. */
#include "shell/options.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "shell/core/scan.h"
#include "shell/format/format.h"

struct parser {
    struct shell *shell;
    struct invocation *invocation;
    char **words;              /* those not read yet, up to a NULL */
    const char *option;        /* the name of the one being applied */
    const char *import_option; /* the last that only --import takes */
};

struct option {
    const char *name;
    const char *alias;    /* another spelling, or NULL */
    const char *argument; /* as the help calls it; NULL if there is none */
    const char *help;
    bool (*apply)(struct parser *parser, const char *value);
};

static bool refuse(struct parser *parser, const char *format, ...) PRINTF_LIKE(2);

static bool refuse(struct parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    output_text(&parser->shell->err, "mxci: ");
    output_vprintf(&parser->shell->err, format, arguments);
    va_end(arguments);
    return false;
}

static bool choose_task(struct parser *parser, enum task task, const char *operand)
{
    if (parser->invocation->task != TASK_STANDARD_INPUT)
        return refuse(parser, "give only one -i, -q, --dump, --import, --backup or --check");
    parser->invocation->task = task;
    parser->invocation->operand = operand;
    return true;
}

static bool apply_file(struct parser *parser, const char *value)
{
    return choose_task(parser, TASK_FILE, value);
}

static bool apply_text(struct parser *parser, const char *value)
{
    return choose_task(parser, TASK_TEXT, value);
}

static bool apply_dump(struct parser *parser, const char *value)
{
    return choose_task(parser, TASK_DUMP, value);
}

static bool apply_backup(struct parser *parser, const char *value)
{
    return choose_task(parser, TASK_BACKUP, value);
}

static bool apply_check(struct parser *parser, const char *value)
{
    return choose_task(parser, TASK_CHECK, value);
}

static bool apply_import(struct parser *parser, const char *value)
{
    parser->invocation->import.path = value;
    return choose_task(parser, TASK_IMPORT, value);
}

static bool apply_to_import(struct parser *parser, const char *value)
{
    const char *wanted = import_set_option(&parser->invocation->import, parser->option, value);
    parser->import_option = parser->option;
    return wanted == NULL || refuse(parser, "%s takes %s, not '%s'", parser->option, wanted, value);
}

static bool apply_format(struct parser *parser, const char *value)
{
    const struct format *format = format_find(value);
    if (format != NULL) {
        parser->shell->settings.format = format;
        return true;
    }
    (void)refuse(parser, "the format '%s' is unknown; choose one of ", value);
    format_list(&parser->shell->err);
    return false;
}

static bool apply_no_header(struct parser *parser, const char *value)
{
    (void)value;
    parser->shell->settings.no_header = true;
    return true;
}

static bool apply_param(struct parser *parser, const char *value)
{
    const char *name = value + (value[0] == '?' || value[0] == ':');
    size_t length = strcspn(name, "=");
    if (length == 0 || name[length] != '=')
        return refuse(parser, "--param takes NAME=VALUE, not '%s'", value);
    return params_set(&parser->shell->settings.params, name, length, name + length + 1) ||
           refuse(parser, "out of memory");
}

static bool choose_on_failure(struct parser *parser, enum on_failure wanted)
{
    enum on_failure *chosen = &parser->shell->settings.on_failure;
    if (*chosen != ON_FAILURE_STOP && *chosen != wanted)
        return refuse(parser, "give only one of --bail and --keep-going");
    *chosen = wanted;
    return true;
}

static bool apply_bail(struct parser *parser, const char *value)
{
    (void)value;
    return choose_on_failure(parser, ON_FAILURE_BAIL);
}

static bool apply_keep_going(struct parser *parser, const char *value)
{
    (void)value;
    return choose_on_failure(parser, ON_FAILURE_KEEP_GOING);
}

static bool apply_each(struct parser *parser, const char *value)
{
    if (parser->invocation->each != NULL || value[strspn(value, " \t\n")] == '\0')
        return refuse(parser, "--each takes one command, which is not empty");
    parser->invocation->each = value;
    return true;
}

static bool apply_help(struct parser *parser, const char *value)
{
    (void)value;
    parser->invocation->task = TASK_HELP;
    return true;
}

static bool apply_version(struct parser *parser, const char *value)
{
    (void)value;
    parser->invocation->task = TASK_VERSION;
    return true;
}

static const struct option options[] = {
    { "-i", NULL, "FILE", "run a script, then exit", apply_file },
    { "-q", NULL, "TEXT", "run these statements, then exit; the last ; is optional", apply_text },
    { "--format", NULL, "FORMAT", "how rows are printed; the default is mxci", apply_format },
    { "--no-header", NULL, NULL, "print no column headings", apply_no_header },
    { "--param", NULL, "NAME=VALUE", "give a value to the parameter ?NAME", apply_param },
    { "--bail", NULL, NULL, "stop a script even at the DROP of what does not exist", apply_bail },
    { "--keep-going", NULL, NULL, "go on with a script after a statement that fails", apply_keep_going },
    { "--dump", NULL, NULL, "print the database as SQL that makes it again, then exit", apply_dump },
    { "--backup", NULL, "COPY", "copy the database, even in use, to a new directory", apply_backup },
    { "--check", NULL, NULL, "verify the database, and name each thing that is wrong", apply_check },
    { "--each", NULL, "COMMAND", "give it each row that -q dequeues; exit 0 commits the row", apply_each },
    { "--import", NULL, "FILE", "load CSV, TSV or JSON Lines, then exit; - is standard input", apply_import },
    { "--into", NULL, "TABLE", "where to load it, perhaps with (columns)", apply_to_import },
    { "--input-format", NULL, "FMT", "the file is csv, tsv, jsonl, lines or spreadsheet", apply_to_import },
    { "--encoding", NULL, "NAME", "the file's encoding", apply_to_import },
    { "--delimiter", NULL, "CHAR", "what stands between its fields", apply_to_import },
    { "--decimal", NULL, "MARK", "its numbers have a decimal point or comma", apply_to_import },
    { "--date-order", NULL, "ORDER", "its dates are dmy, mdy or ymd", apply_to_import },
    { "--null", NULL, "TEXT", "what stands for NULL in it", apply_to_import },
    { "--header-line", NULL, "N", "its header is on this line", apply_to_import },
    { "--keep-blank-rows", NULL, NULL, "load its rows of empty fields too", apply_to_import },
    { "--keep-totals", NULL, NULL, "load its totals and repeated headers too", apply_to_import },
    { "--skip-unknown", NULL, NULL, "leave out its fields that name no column", apply_to_import },
    { "--continuous", NULL, NULL, "commit its rows as they arrive", apply_to_import },
    { "--help", "-h", NULL, "print this text", apply_help },
    { "--version", "-v", NULL, "print the version", apply_version },
};

static bool is_spelled(const char *name, const char *word, size_t length)
{
    return name != NULL && strlen(name) == length && strncmp(name, word, length) == 0;
}

/* Unlike getopt_long this takes no abbreviation, which a later option could make ambiguous. */
static const struct option *find_option(const char *word, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (is_spelled(options[i].name, word, length) || is_spelled(options[i].alias, word, length))
            return &options[i];
    }
    return NULL;
}

/* The value is the next word, or is joined to the option: -iFILE, --format=csv. */
static bool parse_option(struct parser *parser, const char *word)
{
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word, "=") : strnlen(word, 2);
    const char *value = word[length] == '\0' ? NULL : word + length + is_long;
    const struct option *option = find_option(word, length);
    if (option == NULL)
        return refuse(parser, "there is no option '%s'", word);
    if (option->argument == NULL && value != NULL)
        return refuse(parser, "%s takes no value", option->name);
    if (option->argument != NULL && value == NULL) {
        if (*parser->words == NULL)
            return refuse(parser, "%s needs its %s", option->name, option->argument);
        value = *parser->words++;
    }
    parser->option = option->name;
    return option->apply(parser, value);
}

static bool parse_words(struct parser *parser)
{
    struct invocation *invocation = parser->invocation;
    bool options_ended = false;
    while (*parser->words != NULL && invocation->task != TASK_HELP && invocation->task != TASK_VERSION) {
        const char *word = *parser->words++;
        if (!options_ended && strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (!options_ended && word[0] == '-') {
            if (!parse_option(parser, word))
                return false;
        } else if (invocation->directory == NULL) {
            invocation->directory = word;
        } else {
            return refuse(parser, "'%s' and '%s' cannot both be the database; statements go after -q",
                          invocation->directory, word);
        }
    }
    return true;
}

static bool check_each(struct parser *parser)
{
    enum task task = parser->invocation->task;
    return parser->invocation->each == NULL || task == TASK_TEXT || task == TASK_HELP ||
           task == TASK_VERSION || refuse(parser, "--each needs a query after -q");
}

static bool check_keep_going(struct parser *parser)
{
    const struct invocation *invocation = parser->invocation;
    bool runs_script = invocation->task == TASK_STANDARD_INPUT || invocation->task == TASK_FILE ||
                       invocation->task == TASK_TEXT;
    if (parser->shell->settings.on_failure != ON_FAILURE_KEEP_GOING || invocation->task == TASK_HELP ||
        invocation->task == TASK_VERSION || (runs_script && invocation->each == NULL))
        return true;
    return refuse(parser,
                  "--keep-going is only for scripts, not for --each, --import, --dump, --backup or --check");
}

/* A name such as "update notes" or "create" is left alone. */
static bool is_plainly_sql(const char *word)
{
    static const char pattern[] =
        ";\\s*$|^[[:space:](]*("
        "(SELECT|VALUES)\\s*[[:space:](*'\"[]|(EXPLAIN|INVOKE|SHOWDDL|OBEY|DESCRIBE|PRAGMA)\\s|"
        "INSERT\\s+INTO\\s|DELETE\\s+FROM\\s|UPDATE\\s.*\\sSET\\s|WITH\\s.*\\sAS\\s*\\(|"
        "(CREATE|DROP|ALTER|TRUNCATE|LOCK|SET|GET|SHOW)\\s+(\\w+\\s+){0,2}"
        "(TABLE|VIEW|INDEX|INDEXE|SCHEMA|CATALOG|DATABASE|SUBSCRIPTION|TRIGGER|FUNCTION|TRANSACTION)S?(\\s|$)"
        "|"
        "(BEGIN|START|COMMIT|ROLLBACK)\\s+(WORK|TRANSACTION)(\\s|$)|CONTROL\\s+QUERY\\s)";
    regex_t regex;
    if (regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    bool matches = regexec(&regex, scan_skip(word), 0, NULL, 0) == 0;
    regfree(&regex);
    return matches;
}

static bool check_directory(struct parser *parser)
{
    const struct invocation *invocation = parser->invocation;
    struct stat about;
    if (invocation->directory == NULL || invocation->task == TASK_HELP || invocation->task == TASK_VERSION ||
        (stat(invocation->directory, &about) == 0 && S_ISDIR(about.st_mode)) ||
        !is_plainly_sql(invocation->directory))
        return true;
    return refuse(parser, "'%s' looks like SQL, and names no directory; statements go after -q",
                  invocation->directory);
}

/* A file that was written with --format and --no-header is read with the same words. */
static bool check_import(struct parser *parser)
{
    struct invocation *invocation = parser->invocation;
    const struct settings *settings = &parser->shell->settings;
    if (invocation->task == TASK_HELP || invocation->task == TASK_VERSION)
        return true;
    if (invocation->task != TASK_IMPORT)
        return parser->import_option == NULL || refuse(parser, "%s needs --import", parser->import_option);
    invocation->import.no_header = settings->no_header;
    if (invocation->import.format == IMPORT_ANY_FORMAT)
        (void)import_set_option(&invocation->import, "--input-format", settings->format->name);
    return invocation->import.table != NULL || refuse(parser, "--import needs --into TABLE");
}

bool options_parse(struct shell *shell, int argc, char **argv, struct invocation *invocation)
{
    struct parser parser = { .shell = shell, .invocation = invocation, .words = argv + (argc > 0) };
    *invocation = (struct invocation){ .task = TASK_STANDARD_INPUT };
    if (parse_words(&parser) && check_directory(&parser) && check_each(&parser) &&
        check_keep_going(&parser) && check_import(&parser))
        return true;
    output_text(&shell->err, "\nTry 'mxci --help'.\n");
    return false;
}

static void print_option(struct output *out, const struct option *option)
{
    char usage[32];
    (void)snprintf(usage, sizeof usage, "%s%s%s %s", option->alias != NULL ? option->alias : "",
                   option->alias != NULL ? ", " : "", option->name,
                   option->argument != NULL ? option->argument : "");
    output_printf(out, "  %-20s%s\n", usage, option->help);
}

void options_print_help(struct output *out)
{
    output_text(out, "Usage: mxci [OPTION]... [DIR]\n"
                     "Run SQL on the mxengine database in DIR, which is created if it is missing.\n"
                     "Without DIR it is $MX_DATABASE, else mxengine/default in your XDG data directory.\n"
                     "Without -i or -q, statements come from standard input.\n\n");
    for (size_t i = 0; i < COUNT_OF(options); i++)
        print_option(out, &options[i]);
    output_text(out, "\nFormats: ");
    format_list(out);
    output_text(out, ".\nExit status: 0; 1 if a statement failed; 2 for a wrong call or a database that\n"
                     "cannot be opened; 3 if a stream timed out; 130 if a script was interrupted.\n");
}
