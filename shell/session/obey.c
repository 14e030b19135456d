/* The OBEY command, which runs a script file or one ?SECTION of it. Sections are found by lines, before
 * anything is read as SQL, so a fault in one cannot hide another. */
#include "shell/session/obey.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shell/base/text.h"
#include "shell/command/log.h"
#include "shell/core/report.h"
#include "shell/core/source.h"
#include "shell/session/session.h"

enum {
    DEEPEST_NESTING = 32,
    HEADER_SIZE = 1024
};

/* Reads a line, and keeps as much of its start as fits. False at the end of the file. */
static bool read_line_start(FILE *file, char start[HEADER_SIZE])
{
    size_t length = 0;
    int byte;
    while ((byte = getc(file)) != EOF && byte != '\n') {
        if (length < HEADER_SIZE - 1)
            start[length++] = (char)byte;
    }
    start[length] = '\0';
    return byte != EOF || length > 0;
}

/* Gives the source the size and the first line of the section. Returns its offset, or -1 if there is none. */
static off_t find_section(FILE *file, const char *name, struct source *source)
{
    char line[HEADER_SIZE];
    off_t start = -1;
    for (unsigned long number = 1; read_line_start(file, line); number++) {
        struct scan scan = { .next = text_skip_marks(line) };
        bool is_header = scan_words(&scan, "?SECTION");
        if (start >= 0 && is_header)
            break;
        if (start >= 0) {
            source->unread = (size_t)(ftello(file) - start);
        } else if (is_header && scan_words(&scan, name)) {
            start = ftello(file);
            source->unread = 0;
            source->lines_skipped = number;
        }
    }
    return start;
}

static bool select_section(struct shell *shell, struct source *source, const char *name)
{
    struct stat about;
    if (fstat(source->descriptor, &about) == 0 && !S_ISREG(about.st_mode)) {
        report_error(shell, ERROR_CANNOT_READ, "Cannot look for a section in %s: It is not a regular file.",
                     source->name);
        return false;
    }
    FILE *file = fopen(source->name, "re");
    off_t start = file != NULL ? find_section(file, name, source) : -1;
    bool failed =
        file == NULL || ferror(file) != 0 || (start >= 0 && lseek(source->descriptor, start, SEEK_SET) < 0);
    if (failed)
        report_error(shell, ERROR_CANNOT_READ, "Cannot look for a section in %s: %s.", source->name,
                     strerror(errno));
    else if (start < 0)
        report_error(shell, ERROR_NO_SECTION, "No line of %s starts with ?SECTION %s.", source->name, name);
    if (file != NULL)
        (void)fclose(file);
    return !failed && start >= 0;
}

/* Its statements have answered for themselves, so it fails only if it was cut short. */
static enum outcome run_script(struct shell *shell, struct source *source)
{
    shell->depth++;
    session_run_source(shell, source);
    shell->depth--;
    bool cut_short = shell->unwinding;
    shell->unwinding = cut_short && shell->depth > 0;
    return cut_short ? OUTCOME_FAILED : OUTCOME_DONE;
}

static enum outcome obey(struct shell *shell, const char *path, const char *section)
{
    if (shell->depth == DEEPEST_NESTING) {
        report_error(shell, ERROR_LIMIT, "Scripts are nested more than %d deep. Does %s obey itself?",
                     DEEPEST_NESTING, path);
        shell->unwinding = true;
        return OUTCOME_FAILED;
    }
    struct source source;
    int error = source_open_file(&source, path);
    if (error != 0)
        return report_error(shell, ERROR_CANNOT_READ, "Cannot read %s: %s.", path, strerror(error));
    enum outcome outcome = OUTCOME_FAILED;
    if (log_is_file(shell, source.descriptor))
        report_error(shell, ERROR_CANNOT_READ, "Cannot obey %s while it is the log. Stop that with LOG;",
                     path);
    else if (section == NULL || select_section(shell, &source, section))
        outcome = run_script(shell, &source);
    source_close(&source);
    return outcome;
}

enum outcome obey_command(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    char *path = scan_need_path(&scan);
    char *section = NULL;
    bool valid = path != NULL;
    if (valid && scan_words(&scan, "(")) {
        section = scan_need_name(&scan);
        valid = section != NULL && scan_need_words(&scan, ")");
    }
    enum outcome outcome = valid && scan_need_end(&scan) ? obey(shell, path, section) : OUTCOME_FAILED;
    free(section);
    free(path);
    return outcome;
}
