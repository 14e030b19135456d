/* Takes libFuzzer's place in `make check`: gives a target each file that is named, and prints TAP.
 * Each input has a process and a directory of its own, so a crash or a leak is laid at the right door. */
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"

/* The block has no byte to spare, so that ASan sees a read past the input. */
static uint8_t *read_input(const char *path, size_t *size)
{
    struct stat facts;
    FILE *file = fopen(path, "rb");
    FUZZ_REQUIRE(file != NULL && fstat(fileno(file), &facts) == 0);
    *size = (size_t)facts.st_size;
    uint8_t *data = malloc(*size > 0 ? *size : 1);
    FUZZ_REQUIRE(data != NULL && fread(data, 1, *size, file) == *size && fclose(file) == 0);
    return data;
}

static _Noreturn void try_input(const char *path)
{
    size_t size;
    uint8_t *data = read_input(path, &size);
    char scratch[] = "input.XXXXXX";
    FUZZ_REQUIRE(mkdtemp(scratch) != NULL && chdir(scratch) == 0);
    FUZZ_REQUIRE(freopen("/dev/null", "w", stdout) != NULL);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
    exit(EXIT_SUCCESS);
}

static bool passes(const char *path)
{
    FUZZ_REQUIRE(fflush(stdout) == 0);
    pid_t child = fork();
    if (child == 0)
        try_input(path);
    int status;
    FUZZ_REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    if (WIFSIGNALED(status))
        printf("# %s\n", strsignal(WTERMSIG(status)));
    return status == 0;
}

int main(int argc, char **argv)
{
    int failures = 0;
    printf("1..%d\n", argc - 1);
    for (int i = 1; i < argc; i++) {
        bool passed = passes(argv[i]);
        printf("%s %d - %s\n", passed ? "ok" : "not ok", i, basename(argv[i]));
        failures += !passed;
    }
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
