/* Forking the jobs, and waiting for them. The exit status of each is its enum outcome. */

#include "shell/worker/jobs.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell/core/report.h"

struct jobs {
    struct shell *shell;
    pid_t running[MOST_JOBS];
    int count;
    enum outcome worst;
};

static void signal_all(const struct jobs *jobs, int number)
{
    for (int i = 0; i < jobs->count; i++)
        (void)kill(jobs->running[i], number);
}

static void note_outcome(struct jobs *jobs, enum outcome outcome)
{
    jobs->worst = outcome > jobs->worst ? outcome : jobs->worst;
    if (outcome == OUTCOME_FAILED || outcome == OUTCOME_TIMED_OUT)
        signal_all(jobs, SIGTERM);
}

static void reap(struct jobs *jobs)
{
    for (int i = jobs->count; i-- > 0;) {
        int status;
        if (waitpid(jobs->running[i], &status, WNOHANG) <= 0)
            continue;
        jobs->running[i] = jobs->running[--jobs->count];
        if (WIFSIGNALED(status))
            report_note(jobs->shell, "A job was ended by signal %d, so the others stop too.",
                        WTERMSIG(status));
        note_outcome(jobs, WIFEXITED(status) ? (enum outcome)WEXITSTATUS(status) : OUTCOME_FAILED);
    }
}

enum outcome jobs_run(struct shell *shell, int count, job_fn *job, void *context)
{
    struct jobs jobs = { .shell = shell };
    sigset_t awaited;
    sigset_t before;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    (void)output_flush(&shell->err);
    for (pid_t parent = getpid(); jobs.count < count && jobs.worst == OUTCOME_DONE;) {
        pid_t child = fork();
        if (child == 0) {
            sigprocmask(SIG_SETMASK, &before, NULL);
            _exit(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent ? (int)job(context)
                                                                               : OUTCOME_FAILED);
        }
        if (child > 0) {
            jobs.running[jobs.count++] = child;
        } else {
            report_error(shell, ERROR_IO, "Cannot start a job: %s.", strerror(errno));
            note_outcome(&jobs, OUTCOME_FAILED);
        }
    }
    int passed_on = 0;
    while (jobs.count > 0) {
        int number = sigwaitinfo(&awaited, NULL);
        if (number == SIGINT || number == SIGTERM) {
            signal_all(&jobs, number);
            passed_on = number;
        }
        reap(&jobs);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (passed_on != 0)
        (void)raise(passed_on);
    return jobs.worst;
}
