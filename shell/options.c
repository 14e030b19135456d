/* mxci's options: one table, from which both getopt_long's list and --help are made, and the checks of
 * which options go together. */
#include "shell/options.h"

#include <getopt.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "shell/core/scan.h"
#include "shell/format/format.h"
#include "shell/worker/jobs.h"

struct parser {
    struct shell *shell;
    struct invocation *invocation;
    const struct option_spec *option; /* the one being applied */
    const char *import_option;        /* the last that only --import takes */
};

struct option_spec {
    const char *name;
    const char *argument; /* as the help calls it; NULL if there is none */
    const char *help;
    bool (*apply)(struct parser *parser, const char *value);
    enum task task; /* the one that it chooses, if any */
    char letter;    /* of its short form, or 0 */
};

PRINTF_LIKE(2) static bool refuse(struct parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    output_text(&parser->shell->err, "mxci: ");
    output_vprintf(&parser->shell->err, format, arguments);
    va_end(arguments);
    return false;
}

static bool only_informs(enum task task)
{
    return task == TASK_HELP || task == TASK_VERSION;
}

static bool apply_task(struct parser *parser, const char *value)
{
    struct invocation *invocation = parser->invocation;
    if (invocation->task != TASK_STANDARD_INPUT && !only_informs(parser->option->task))
        return refuse(parser,
                      "give only one -i, -q, --dump, --import, --backup, --restore, --check or --metrics");
    invocation->task = parser->option->task;
    invocation->operand = value;
    return true;
}

static bool apply_to_import(struct parser *parser, const char *value)
{
    const char *name = parser->option->name;
    const char *wanted = import_set_option(&parser->invocation->import, name, value);
    parser->import_option = name;
    return wanted == NULL || refuse(parser, "%s takes %s, not '%s'", name, wanted, value);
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

static bool apply_jobs(struct parser *parser, const char *value)
{
    char *end;
    long jobs = strtol(value, &end, 10);
    if (*end != '\0' || jobs < 1 || jobs > MOST_JOBS)
        return refuse(parser, "--jobs takes a number from 1 to %d, not '%s'", MOST_JOBS, value);
    parser->invocation->jobs = (int)jobs;
    return true;
}

static bool apply_archive(struct parser *parser, const char *value)
{
    parser->invocation->restore.archive = value;
    return true;
}

static bool apply_until(struct parser *parser, const char *value)
{
    parser->invocation->restore.until = value;
    return true;
}

static const struct option_spec options[] = {
    { "-i", "FILE", "run a script, then exit", apply_task, .task = TASK_FILE, .letter = 'i' },
    { "-q", "TEXT", "run these statements, then exit; the last ; is optional", apply_task, .task = TASK_TEXT,
      .letter = 'q' },
    { "--format", "FORMAT", "how rows are printed; the default is mxci", .apply = apply_format },
    { "--no-header", NULL, "print no column headings", .apply = apply_no_header },
    { "--param", "NAME=VALUE", "give a value to the parameter ?NAME", .apply = apply_param },
    { "--bail", NULL, "stop a script even at the DROP of what does not exist", .apply = apply_bail },
    { "--keep-going", NULL, "go on with a script after a statement that fails", .apply = apply_keep_going },
    { "--dump", NULL, "print the database as SQL that makes it again, then exit", apply_task,
      .task = TASK_DUMP },
    { "--backup", "COPY", "copy the database, even in use, to a new directory", apply_task,
      .task = TASK_BACKUP },
    { "--restore", "BACKUP", "make DIR a new database from a backup", apply_task, .task = TASK_RESTORE },
    { "--archive", "ARCHIVE", "and from the commits after it that are archived there",
      .apply = apply_archive },
    { "--until", "MOMENT", "up to this commit number, or this time in UTC", .apply = apply_until },
    { "--check", NULL, "verify the database, and name each thing that is wrong", apply_task,
      .task = TASK_CHECK },
    { "--metrics", NULL, "print the state of queues in the text format of Prometheus", apply_task,
      .task = TASK_METRICS },
    { "--each", "COMMAND", "give it each row that -q dequeues; exit 0 commits the row", .apply = apply_each },
    { "--jobs", "N", "run that for up to so many rows at once", .apply = apply_jobs },
    { "--import", "FILE", "load CSV, TSV or JSON Lines, then exit; - is standard input", apply_task,
      .task = TASK_IMPORT },
    { "--into", "TABLE", "where to load it, perhaps with (columns)", .apply = apply_to_import },
    { "--input-format", "FMT", "the file is csv, tsv, jsonl, lines or spreadsheet",
      .apply = apply_to_import },
    { "--encoding", "NAME", "the file's encoding", .apply = apply_to_import },
    { "--delimiter", "CHAR", "what stands between its fields", .apply = apply_to_import },
    { "--decimal", "MARK", "its numbers have a decimal point or comma", .apply = apply_to_import },
    { "--date-order", "ORDER", "its dates are dmy, mdy or ymd", .apply = apply_to_import },
    { "--null", "TEXT", "what stands for NULL in it", .apply = apply_to_import },
    { "--header-line", "N", "its header is on this line", .apply = apply_to_import },
    { "--keep-blank-rows", NULL, "load its rows of empty fields too", .apply = apply_to_import },
    { "--keep-totals", NULL, "load its totals and repeated headers too", .apply = apply_to_import },
    { "--skip-unknown", NULL, "leave out its fields that name no column", .apply = apply_to_import },
    { "--continuous", NULL, "commit its rows as they arrive", .apply = apply_to_import },
    { "--help", NULL, "print this text", apply_task, .task = TASK_HELP, .letter = 'h' },
    { "--version", NULL, "print the version", apply_task, .task = TASK_VERSION, .letter = 'v' },
};

/* What getopt_long gives for an option. */
static int key_of(size_t index)
{
    return options[index].letter != 0 ? options[index].letter : UCHAR_MAX + 1 + (int)index;
}

/* Two things that getopt_long allows are refused: an abbreviation, which a later option could make ambiguous,
 * and several letters in one word. */
static bool apply_option(struct parser *parser, const char *word, int key)
{
    size_t index = 0;
    while (index < COUNT_OF(options) && key_of(index) != (key == '?' || key == ':' ? optopt : key))
        index++;
    if (index == COUNT_OF(options) || (word[1] == '-' && strcspn(word, "=") != strlen(options[index].name)))
        return refuse(parser, "there is no option '%s'", word);
    const struct option_spec *option = &options[index];
    if (key == ':')
        return refuse(parser, "%s needs its %s", option->name, option->argument);
    if (option->argument == NULL && (key == '?' || (word[1] != '-' && word[2] != '\0')))
        return refuse(parser, "%s takes no value", option->name);
    parser->option = option;
    return option->apply(parser, optarg);
}

static bool apply_directory(struct parser *parser, const char *word)
{
    const char *earlier = parser->invocation->directory;
    parser->invocation->directory = word;
    return earlier == NULL ||
           refuse(parser, "'%s' and '%s' cannot both be the database; statements go after -q", earlier, word);
}

static bool parse_words(struct parser *parser, int argc, char **argv)
{
    struct option long_options[COUNT_OF(options) + 1] = { 0 };
    for (size_t i = 0, count = 0; i < COUNT_OF(options); i++) {
        if (options[i].name[1] == '-')
            long_options[count++] =
                (struct option){ options[i].name + 2,
                                 options[i].argument != NULL ? required_argument : no_argument, NULL,
                                 key_of(i) };
    }
    bool valid = true;
    while (valid && optind < argc && !only_informs(parser->invocation->task)) {
        const char *word = argv[optind];
        int key = getopt_long(argc, argv, "-:i:q:hv", long_options, NULL);
        if (key == -1)
            break; /* after -- */
        valid = word[0] == '-' ? apply_option(parser, word, key) : apply_directory(parser, word);
    }
    while (valid && optind < argc && !only_informs(parser->invocation->task))
        valid = apply_directory(parser, argv[optind++]);
    return valid;
}

static bool check_each(struct parser *parser)
{
    if (parser->invocation->jobs != 0 && parser->invocation->each == NULL)
        return refuse(parser, "--jobs needs --each");
    return parser->invocation->each == NULL || parser->invocation->task == TASK_TEXT ||
           refuse(parser, "--each needs a query after -q");
}

static bool check_keep_going(struct parser *parser)
{
    const struct invocation *invocation = parser->invocation;
    bool runs_script = invocation->task == TASK_STANDARD_INPUT || invocation->task == TASK_FILE ||
                       invocation->task == TASK_TEXT;
    if (parser->shell->settings.on_failure != ON_FAILURE_KEEP_GOING ||
        (runs_script && invocation->each == NULL))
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
    if (invocation->directory == NULL ||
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
    if (invocation->task != TASK_IMPORT)
        return parser->import_option == NULL || refuse(parser, "%s needs --import", parser->import_option);
    invocation->import.path = invocation->operand;
    invocation->import.no_header = settings->no_header;
    if (invocation->import.format == IMPORT_ANY_FORMAT)
        (void)import_set_option(&invocation->import, "--input-format", settings->format->name);
    return invocation->import.table != NULL || refuse(parser, "--import needs --into TABLE");
}

static bool check_restore(struct parser *parser)
{
    struct invocation *invocation = parser->invocation;
    mx_restore_request *restore = &invocation->restore;
    if (invocation->task != TASK_RESTORE)
        return (restore->archive == NULL && restore->until == NULL) ||
               refuse(parser, "--archive and --until need --restore");
    restore->backup = invocation->operand;
    if (restore->until != NULL && restore->archive == NULL)
        return refuse(parser, "--until needs --archive");
    return invocation->directory != NULL || refuse(parser, "--restore needs the new database's directory");
}

bool options_parse(struct shell *shell, int argc, char **argv, struct invocation *invocation)
{
    struct parser parser = { .shell = shell, .invocation = invocation };
    *invocation = (struct invocation){ .task = TASK_STANDARD_INPUT };
    if (parse_words(&parser, argc, argv) &&
        (only_informs(invocation->task) ||
         (check_directory(&parser) && check_each(&parser) && check_keep_going(&parser) &&
          check_import(&parser) && check_restore(&parser))))
        return true;
    output_text(&shell->err, "\nTry 'mxci --help'.\n");
    return false;
}

static void print_option(struct output *out, const struct option_spec *option)
{
    char usage[32];
    int length = option->letter != 0 && option->name[1] == '-' ? sprintf(usage, "-%c, ", option->letter) : 0;
    (void)snprintf(usage + length, sizeof usage - (size_t)length, "%s %s", option->name,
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
