/* mxsqlc: the command line and the files. The output appears whole or not at all, never over the input. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "esql/mxsqlc/translate.h"
#include "mxengine.h"

enum {
    EXIT_BAD_SOURCE = 1,
    EXIT_TROUBLE = 2,
    READ_BYTES = 64 * 1024
};

static const char usage[] =
    "Usage: mxsqlc SOURCE [-c OUTPUT]\n"
    "Translate C or C++ with EXEC SQL statements into a program that calls libmxengine.\n"
    "\n"
    "  -c OUTPUT      where the C goes; by default, SOURCE with the suffix .c\n"
    "  -h, --help     print this help\n"
    "  -v, --version  print the version\n"
    "\n"
    "A file named - is standard input or output. To build a program:\n"
    "\n"
    "  mxsqlc prog.sql -c prog.c\n"
    "  cc prog.c $(pkg-config --cflags --libs mxengine)\n";

static int complain_of_call(const char *problem, const char *word)
{
    fprintf(stderr, "mxsqlc: %s%s\nTry 'mxsqlc --help'.\n", problem, word);
    return EXIT_TROUBLE;
}

static int complain_of_file(const char *action, const char *path)
{
    fprintf(stderr, "mxsqlc: cannot %s %s: %s\n", action, path, strerror(errno));
    return EXIT_TROUBLE;
}

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* These give false and set errno when they fail. Reading stops once there is too much to translate. */
static bool read_stream(FILE *stream, struct buffer *text)
{
    while (!feof(stream) && text->length <= TRANSLATE_MAX_BYTES) {
        if (buffer_reserve(text, READ_BYTES) != STATUS_OK)
            return false;
        text->length += fread(text->data + text->length, 1, READ_BYTES, stream);
        if (ferror(stream))
            return false;
    }
    return true;
}

static bool read_file(const char *path, struct buffer *text)
{
    FILE *stream = is_standard(path) ? stdin : fopen(path, "re");
    if (stream == NULL)
        return false;
    bool is_read = read_stream(stream, text);
    return fclose(stream) == 0 && is_read;
}

static bool write_and_close(FILE *stream, struct slice text)
{
    if (stream == NULL)
        return false;
    bool is_written = fwrite(text.data, 1, text.length, stream) == text.length;
    return fclose(stream) == 0 && is_written;
}

static bool replace_file(const char *path, struct slice text)
{
    char *draft;
    if (asprintf(&draft, "%s.%ld.tmp", path, (long)getpid()) < 0)
        return false;
    FILE *stream = fopen(draft, "wxe");
    bool is_created = stream != NULL;
    bool is_replaced = write_and_close(stream, text) && rename(draft, path) == 0;
    int error = errno;
    if (is_created && !is_replaced)
        unlink(draft);
    free(draft);
    errno = error;
    return is_replaced;
}

/* A device or a pipe is written in place, and a symbolic link is followed. */
static bool write_file(const char *path, struct slice text)
{
    struct stat file;
    if (is_standard(path))
        return write_and_close(stdout, text);
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return write_and_close(fopen(path, "we"), text);
    char *target = realpath(path, NULL);
    bool is_written = replace_file(target != NULL ? target : path, text);
    free(target);
    return is_written;
}

static bool would_overwrite(const char *source, const char *output)
{
    struct stat in;
    struct stat out;
    return (is_standard(source) ? fstat(STDIN_FILENO, &in) : stat(source, &in)) == 0 &&
           !is_standard(output) && stat(output, &out) == 0 && S_ISREG(out.st_mode) &&
           in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

static int translate_text(const char *source, struct slice text, const char *output)
{
    struct buffer program = { 0 };
    struct buffer messages = { 0 };
    int status = translate(is_standard(source) ? "<stdin>" : source, text, &program, &messages);
    if (messages.length > 0)
        fwrite(messages.data, 1, messages.length, stderr);
    int result = status == STATUS_OK ? EXIT_SUCCESS : EXIT_BAD_SOURCE;
    if (status == STATUS_NO_MEMORY) {
        errno = ENOMEM;
        result = complain_of_file("translate", source);
    } else if (status == STATUS_OK && !write_file(output, buffer_slice(&program))) {
        result = complain_of_file("write", output);
    }
    buffer_free(&program);
    buffer_free(&messages);
    return result;
}

static int translate_file(const char *source, const char *output)
{
    if (would_overwrite(source, output))
        return complain_of_call("the output would overwrite the source. Give -c another name than ", output);
    struct buffer text = { 0 };
    int result = read_file(source, &text) ? translate_text(source, buffer_slice(&text), output)
                                          : complain_of_file("read", source);
    buffer_free(&text);
    return result;
}

static int translate_to_default(const char *source)
{
    if (is_standard(source))
        return translate_file(source, "-");
    const char *name = basename(source);
    const char *suffix = strrchr(name, '.');
    if (suffix == NULL || suffix == name)
        suffix = name + strlen(name);
    bool is_cpp = strcmp(suffix, ".ecpp") == 0 || strcmp(suffix, ".ecc") == 0 || strcmp(suffix, ".ecxx") == 0;
    char *output;
    if (asprintf(&output, "%.*s.%s", (int)(suffix - source), source, is_cpp ? suffix + 2 : "c") < 0)
        return complain_of_file("translate", source);
    int result = translate_file(source, output);
    free(output);
    return result;
}

static int finish_printing(void)
{
    return fflush(stdout) == 0 ? EXIT_SUCCESS : complain_of_file("write", "standard output");
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        { "help", no_argument, NULL, 'h' },
        { "version", no_argument, NULL, 'v' },
        { 0 },
    };
    const char *output = NULL;
    for (int option; (option = getopt_long(argc, argv, ":c:hvmxg", options, NULL)) != -1;) {
        const char letter[] = { '-', (char)(option == '?' ? optopt : option), '\0' };
        switch (option) {
        case 'c':
            output = optarg;
            break;
        case 'h':
            fputs(usage, stdout);
            return finish_printing();
        case 'v':
            printf("mxsqlc (mxengine) %s\n", mx_version());
            return finish_printing();
        case ':':
            return complain_of_call("-c needs the name of a file", "");
        case '?':
            return complain_of_call("there is no option ",
                                    strncmp(argv[optind - 1], "--", 2) == 0 ? argv[optind - 1] : letter);
        default:
            return complain_of_call("module files are not supported, and no program needs one. Leave out ",
                                    letter);
        }
    }
    if (optind == argc)
        return complain_of_call("name a source file", "");
    if (optind + 1 < argc)
        return complain_of_call("only one source file is taken, and this is another: ", argv[optind + 1]);
    return output != NULL ? translate_file(argv[optind], output) : translate_to_default(argv[optind]);
}
