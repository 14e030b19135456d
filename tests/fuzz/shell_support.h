/* For the targets that run parts of the shell: a shell whose output can be read back. */
#ifndef TESTS_FUZZ_SHELL_SUPPORT_H
#define TESTS_FUZZ_SHELL_SUPPORT_H

#include <locale.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "shell/format/format.h"
#include "shell/session/dispatch.h"
#include "tests/fuzz/fuzz.h"

struct printed {
    char *text; /* from malloc, with a NUL after it */
    size_t length;
};

/* Both outputs go to one file in memory. */
static inline void open_shell(struct shell *shell, const char *set_up)
{
    int file = memfd_create("printed", MFD_CLOEXEC);
    FUZZ_REQUIRE(file >= 0 && setlocale(LC_CTYPE, "C.UTF-8") != NULL);
    output_open(&shell->out, file);
    output_open(&shell->err, file);
    shell->commands = dispatch_commands;
    shell->settings.format = &format_mxci;
    FUZZ_REQUIRE(mx_open("db", "durability=write", &shell->conn) == MX_OK);
    FUZZ_REQUIRE(mx_exec(shell->conn, set_up) == MX_OK);
}

/* Takes all that has been printed, and leaves the outputs as if nothing had been. */
static inline struct printed take_printed(struct shell *shell)
{
    int file = shell->out.descriptor;
    FUZZ_REQUIRE(output_flush(&shell->out) && output_flush(&shell->err));
    size_t length = (size_t)lseek(file, 0, SEEK_CUR);
    char *text = calloc(length + 1, 1);
    FUZZ_REQUIRE(text != NULL && pread(file, text, length, 0) == (ssize_t)length);
    FUZZ_REQUIRE(lseek(file, 0, SEEK_SET) == 0);
    shell->out.used = false;
    shell->out.after_gap = false;
    return (struct printed){ text, length };
}

static inline bool printed_alike(struct printed one, struct printed other)
{
    return one.length == other.length && memcmp(one.text, other.text, one.length) == 0;
}

#endif
