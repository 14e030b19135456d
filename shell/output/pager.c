/* The pager is started when the output first proves longer than the screen, and gets all that is still
 * unwritten. */
#include "shell/output/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell/base/interrupt.h"
#include "shell/base/process.h"
#include "shell/base/text.h"
#include "shell/output/output.h"

void pager_begin(struct pager *pager, struct output *output, bool wanted)
{
    struct winsize size;
    const char *command = wanted ? getenv("PAGER") : NULL;
    *pager = (struct pager){ .descriptor = output->descriptor };
    if (command == NULL || command[0] == '\0' || output->pager != NULL || !output->terminal ||
        ioctl(output->descriptor, TIOCGWINSZ, &size) != 0 || size.ws_row < 3 || !output_flush(output))
        return;
    pager->output = output;
    pager->lines_left = size.ws_row - 2U;
    output->pager = pager;
}

/* If that fails, the output stays on the terminal. */
static void start(struct pager *pager)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    struct process process = { .command = getenv("PAGER"), .input = ends[0], .output = pager->descriptor };
    if (process_start(&process, &pager->child) == 0)
        pager->descriptor = ends[1];
    else
        close(ends[1]);
    close(ends[0]);
}

int pager_descriptor(struct pager *pager, const char *text, size_t length)
{
    size_t columns = output_columns(pager->output);
    for (const char *end = text + length; pager->lines_left > 0 && text < end;) {
        const char *stop = memchr(text, '\n', (size_t)(end - text));
        size_t size = (size_t)((stop == NULL ? end : stop) - text);
        size_t lines = 1 + (MAX(text_width(text, size), 1U) - 1) / columns;
        pager->lines_left -= MIN(lines, pager->lines_left);
        if (pager->lines_left == 0)
            start(pager);
        text += size + 1;
    }
    return pager->descriptor;
}

bool pager_end(struct pager *pager)
{
    struct output *output = pager->output;
    if (output == NULL)
        return true;
    bool is_whole = output_flush(output);
    output->pager = NULL;
    if (pager->descriptor == output->descriptor)
        return true;
    close(pager->descriptor);
    int status = 0;
    while (waitpid(pager->child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFEXITED(status) && WEXITSTATUS(status) == 127) { /* there is no such command */
        output->error = unsetenv("PAGER");
        output_text(output, "$PAGER could not be run, and is no longer used. Repeat the statement.\n");
    }
    if (is_whole) /* a Ctrl-C was for the pager alone */
        interrupt_clear();
    if (output->error == EPIPE)
        output->error = 0;
    return is_whole;
}
