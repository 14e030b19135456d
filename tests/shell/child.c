/* Starting mxci, talking to it, and seeing it end. */
#include "child.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

/* In seconds. Only a guard against hangs. */
static int patience(void)
{
    const char *setting = getenv("MX_TEST_PATIENCE");
    long seconds = setting != NULL ? strtol(setting, NULL, 10) : 0;
    return seconds > 0 && seconds < 3600 ? (int)seconds : 60;
}

static bool complain(const struct child *child, const char *problem, const char *detail)
{
    printf("# %s %s; the last output was:\n# ", problem, detail);
    for (size_t i = child->length > 2000 ? child->length - 2000 : 0; i < child->length; i++) {
        if (child->text[i] == '\n')
            printf("\n# ");
        else
            putchar(child->text[i] == '\033' ? '~' : child->text[i]);
    }
    putchar('\n');
    return false;
}

static pid_t fork_on_terminal(struct child *child)
{
    pid_t pid = forkpty(&child->output, NULL, NULL, &(struct winsize){ .ws_row = 24, .ws_col = 200 });
    if (pid > 0) {
        fcntl(child->output, F_SETFD, FD_CLOEXEC);
        child->input = fcntl(child->output, F_DUPFD_CLOEXEC, 0);
    }
    return pid;
}

static bool make_output(enum child_link link, int ends[2])
{
    if (link == CHILD_PACKETS)
        return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0;
    return pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[0], F_SETPIPE_SZ, 1) > 0;
}

static pid_t fork_on_pipes(struct child *child, enum child_link link)
{
    int input[2];
    int output[2];
    if (pipe2(input, O_CLOEXEC) != 0 || !make_output(link, output))
        return -1;
    pid_t pid = fork();
    if (pid == 0) {
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    }
    close(input[0]);
    close(output[1]);
    child->input = input[1];
    child->output = output[0];
    return pid;
}

static void stop(struct child *child)
{
    if (child->pid > 0) {
        kill(child->pid, SIGKILL);
        waitpid(child->pid, NULL, 0);
    }
    child_hang_up(&child->input);
    child_hang_up(&child->output);
    memset(child, 0, sizeof *child);
    child->input = -1;
    child->output = -1;
}

bool child_start(struct child *child, enum child_link link, const char *const *arguments)
{
    const char *program = getenv("MXCI");
    if (program == NULL)
        return complain(child, "MXCI", "is not set");
    stop(child);
    fflush(stdout);
    child->pid = link == CHILD_TERMINAL ? fork_on_terminal(child) : fork_on_pipes(child, link);
    if (child->pid == 0) {
        signal(SIGPIPE, SIG_DFL);
        execv(program, (char *const *)arguments);
        _exit(127);
    }
    return child->pid > 0 || complain(child, "cannot start", program);
}

bool child_send(struct child *child, const char *text)
{
    size_t length = strlen(text);
    return write(child->input, text, length) == (ssize_t)length ||
           complain(child, "cannot send", "the input");
}

bool child_resize(struct child *child, unsigned short columns)
{
    return ioctl(child->output, TIOCSWINSZ, &(struct winsize){ .ws_row = 24, .ws_col = columns }) == 0;
}

bool child_echoes(const struct child *child)
{
    struct termios modes;
    return tcgetattr(child->output, &modes) == 0 && (modes.c_lflag & ECHO) != 0;
}

bool child_has_output(struct child *child)
{
    return poll(&(struct pollfd){ .fd = child->output, .events = POLLIN }, 1, patience() * 1000) == 1;
}

static bool read_more(struct child *child)
{
    if (!child_has_output(child))
        return false;
    char *fresh = child->text + child->length;
    ssize_t count = read(child->output, fresh, sizeof child->text - 1 - child->length);
    for (ssize_t i = 0; i < count; i++) {
        if (fresh[i] != '\r')
            child->text[child->length++] = fresh[i];
    }
    child->text[child->length] = '\0';
    child->reads += count > 0;
    return count > 0;
}

bool child_expect(struct child *child, const char *text)
{
    do {
        const char *found = strstr(child->text + child->matched, text);
        if (found != NULL) {
            child->matched = (size_t)(found - child->text) + strlen(text);
            return true;
        }
    } while (read_more(child));
    return complain(child, "never saw", text[0] == '\n' ? text + 1 : text);
}

bool child_hang_up(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
    return true;
}

bool child_exits(struct child *child, int status)
{
    int how = 0;
    struct rusage usage;
    alarm((unsigned)patience());
    pid_t ended = wait4(child->pid, &how, 0, &usage);
    alarm(0);
    if (ended != child->pid)
        return complain(child, "mxci", "did not end");
    child->pid = 0;
    child->peak_kib = usage.ru_maxrss;
    if (WIFEXITED(how) && WEXITSTATUS(how) == status)
        return true;
    printf("# wanted exit status %d, and the wait status is %#x\n", status, (unsigned)how);
    return complain(child, "mxci", "ended wrongly");
}

bool child_finish(struct child *child, int status)
{
    while (read_more(child))
        continue;
    return child_exits(child, status);
}

bool run_sql(const char *sql, const char *rows)
{
    static struct child other = { .input = -1, .output = -1 };
    bool right = child_start(&other, CHILD_PIPES, ARGUMENTS("--format", "csv", "--no-header", "-q", sql)) &&
                 child_finish(&other, 0) &&
                 (strcmp(other.text, rows) == 0 || complain(&other, "wrong rows from", sql));
    stop(&other);
    return right;
}

static void on_alarm(int number)
{
    (void)number;
}

int run_child_cases(const struct child_case *cases, size_t count)
{
    static struct child child = { .input = -1, .output = -1 };
    signal(SIGPIPE, SIG_IGN);
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = on_alarm }, NULL);
    setenv("TERM", "xterm", 1);
    setenv("INPUTRC", "/dev/null", 1);
    setenv("LC_ALL", "C", 1);

    int status = EXIT_SUCCESS;
    printf("1..%zu\n", count);
    for (size_t i = 0; i < count; i++) {
        char directory[32];
        snprintf(directory, sizeof directory, "db%zu", i + 1);
        setenv("MX_DATABASE", directory, 1);
        bool passed = cases[i].run(&child);
        stop(&child);
        printf("%s %zu - %s\n", passed ? "ok" : "not ok", i + 1, cases[i].title);
        if (!passed)
            status = EXIT_FAILURE;
    }
    return status;
}
