/* Finding a command by the first words of a statement, and two helpers that every command uses. */
#include "shell/core/command.h"

#include <ctype.h>

#include "shell/core/report.h"
#include "shell/format/format.h"

const struct command *command_take(struct scan *scan)
{
    int initial = toupper((unsigned char)scan->next[0]);
    for (const struct command *command = scan->shell->commands; command->words != NULL; command++) {
        if (command->words[0] == initial && scan_words(scan, command->words))
            return command;
    }
    return NULL;
}

const struct command *command_find(struct shell *shell, const char *text)
{
    return command_take(&(struct scan){ shell, text });
}

struct output *command_output(struct shell *shell)
{
    if (shell->settings.format->transcript)
        return &shell->out;
    (void)output_flush(&shell->out);
    return &shell->err;
}

enum outcome command_out_of_memory(struct shell *shell)
{
    return report_error(shell, ERROR_NO_MEMORY, "Out of memory while running the command.");
}
