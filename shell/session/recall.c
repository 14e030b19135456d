/* The commands HISTORY, REPEAT (or !) and FC, which list, rerun and edit the session's earlier statements.
 * Statement number n is kept at n % RECALL_SIZE. */
#include "shell/session/recall.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "shell/base/interrupt.h"
#include "shell/base/text.h"
#include "shell/command/log.h"
#include "shell/core/command.h"
#include "shell/core/report.h"
#include "shell/core/scan.h"
#include "shell/core/source.h"
#include "shell/session/session.h"
#include "shell/terminal/fc.h"

enum {
    USUALLY_LISTED = 10,
    LONGEST_KEPT = 64 * 1024 /* bytes; the history would else hold fifty statements of any size */
};

void recall_add(struct recall *recall, const char *text)
{
    char **place = &recall->texts[++recall->latest % RECALL_SIZE];
    free(*place);
    *place = strnlen(text, LONGEST_KEPT + 1) <= LONGEST_KEPT ? strdup(text) : NULL;
}

void recall_free(struct recall *recall)
{
    for (size_t i = 0; i < RECALL_SIZE; i++)
        free(recall->texts[i]);
}

static const char *numbered(const struct recall *recall, int64_t number)
{
    bool kept = number >= 1 && number <= recall->latest && number > recall->latest - RECALL_SIZE;
    return kept ? recall->texts[number % RECALL_SIZE] : NULL;
}

enum outcome recall_history(struct shell *shell, const char *arguments)
{
    struct scan scan = { shell, arguments };
    int64_t count = USUALLY_LISTED;
    if (!scan_at_end(&scan) && !(scan_need_count(&scan, &count) && scan_need_end(&scan)))
        return OUTCOME_FAILED;
    for (int64_t back = count < RECALL_SIZE ? count : RECALL_SIZE; back > 0; back--) {
        int64_t number = shell->recall.latest + 1 - back;
        const char *text = numbered(&shell->recall, number);
        if (text != NULL)
            output_printf(command_output(shell), "%" PRId64 "> %s\n", number, text);
    }
    return OUTCOME_DONE;
}

static const char *latest_with_prefix(const struct recall *recall, const char *prefix, size_t length)
{
    for (int64_t back = 0; back < RECALL_SIZE; back++) {
        const char *text = numbered(recall, recall->latest - back);
        if (text != NULL && strncasecmp(text, prefix, length) == 0)
            return text;
    }
    return NULL;
}

/* A copy of the statement that the arguments name, or NULL after a report. */
static char *choose(struct shell *shell, const char *arguments)
{
    if (!shell->source->interactive) {
        report_error(shell, ERROR_UNSUPPORTED, "REPEAT, ! and FC work only at a terminal, not in a script.");
        return NULL;
    }
    struct scan scan = { shell, arguments };
    bool back = scan_words(&scan, "-");
    const char *text;
    if (back || isdigit((unsigned char)arguments[0])) {
        int64_t number;
        if (!scan_need_count(&scan, &number) || !scan_need_end(&scan))
            return NULL;
        text = numbered(&shell->recall, back ? shell->recall.latest + 1 - number : number);
    } else {
        size_t length = text_trim(arguments, strlen(arguments), TEXT_BLANKS ";");
        text = latest_with_prefix(&shell->recall, arguments, length);
    }
    char *copy = text != NULL ? strdup(text) : NULL;
    if (text == NULL)
        report_error(shell, ERROR_NO_HISTORY, "The history has no such statement. HISTORY lists the last %d.",
                     RECALL_SIZE);
    else if (copy == NULL)
        command_out_of_memory(shell);
    return copy;
}

static void replay(struct shell *shell, const char *text)
{
    text = scan_skip(text);
    if (text[0] == '\0')
        return;
    if (shell->source->remember != NULL)
        shell->source->remember(text);
    log_input(shell, ">>", text, strlen(text), true);
    session_run_statement(shell, &(struct statement){ .text = text, .length = strlen(text), .line = 1 });
}

enum outcome recall_repeat(struct shell *shell, const char *arguments)
{
    char *text = choose(shell, arguments);
    if (text == NULL)
        return OUTCOME_FAILED;
    output_printf(command_output(shell), ">>%s\n", text);
    replay(shell, text);
    free(text);
    return OUTCOME_DONE;
}

enum outcome recall_fix(struct shell *shell, const char *arguments)
{
    char *original = choose(shell, arguments);
    if (original == NULL)
        return OUTCOME_FAILED;
    char *text = fc_edit(shell, original);
    if (text != NULL && !interrupt_pending())
        replay(shell, text);
    free(text);
    free(original);
    return OUTCOME_DONE;
}
