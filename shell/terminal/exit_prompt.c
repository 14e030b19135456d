/* Asks whether to commit or roll back when the user leaves the shell with a transaction open. */
#include "shell/terminal/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "shell/base/interrupt.h"
#include "shell/base/text.h"
#include "shell/core/report.h"
#include "shell/core/source.h"

static const char question[] = "\nA transaction is open. Do you want to commit it?\n"
                               "                 Y to commit the transaction and leave\n"
                               "                 N to abort the transaction and leave\n"
                               "                 anything else to resume the session\n";

/* The whole word, or its first letter. */
static bool says(const char *answer, const char *word)
{
    answer += strspn(answer, TEXT_BLANKS);
    size_t length = text_trim(answer, strlen(answer), TEXT_BLANKS ";");
    return (length == 1 || length == strlen(word)) && strncasecmp(answer, word, length) == 0;
}

static bool end_transaction(struct shell *shell, struct output *screen, const char *sql, const char *done)
{
    int code = mx_exec(shell->conn, sql);
    report_conditions(shell);
    if (code >= 0)
        output_text(screen, done);
    return code >= 0;
}

/* The end of the input counts as N: after a hang-up, no other answer will ever come. */
static bool ask_to_commit(struct shell *shell, struct output *screen)
{
    output_text(screen, question);
    char *answer = terminal_ask(shell, "Commit? ");
    bool commit = answer != NULL && says(answer, "yes");
    bool undo = answer != NULL ? says(answer, "no") : !interrupt_pending();
    free(answer);
    interrupt_clear();
    if (commit)
        return end_transaction(shell, screen, "COMMIT WORK", "Transaction committed.\n");
    if (undo)
        (void)end_transaction(shell, screen, "ROLLBACK WORK", "Transaction aborted.\n");
    else
        output_text(screen, "Transaction state maintained.\n");
    return undo;
}

bool terminal_stays(struct shell *shell, struct source *source)
{
    if (mx_transaction_state(shell->conn) != MX_TRANSACTION_OPEN || shell->out.error != 0)
        return false;
    struct output *screen = shell->out.terminal ? &shell->out : &shell->err;
    shell->leaving = ask_to_commit(shell, screen);
    (void)output_flush(screen);
    source->length = 0;
    return !shell->leaving;
}
