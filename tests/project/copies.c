/* copies [LIBRARY]...: works in one database through the static library and through each of these shared
 * ones, by turns and at once. Its own connection is closed by a destructor, after the others are unloaded. */
#include <dlfcn.h>
#include <mxengine.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_COPIES = 4,
    ROUNDS = 10
};

static struct copy {
    void *library;
    int (*open)(const char *, const char *, mx_conn **);
    int (*exec)(mx_conn *, const char *);
    int (*close)(mx_conn *);
    mx_conn *conn;
    pthread_t thread;
} copies[MOST_COPIES] = { { .open = mx_open, .exec = mx_exec, .close = mx_close } };

static void check(int code, const char *what)
{
    if (code != MX_OK) {
        fprintf(stderr, "%s gave %d\n", what, code);
        _exit(1);
    }
}

static void run(struct copy *copy, const char *sql)
{
    check(copy->exec(copy->conn, sql), sql);
}

static void find(void *library, const char *name, void *function)
{
    void *found = dlsym(library, name);
    check(found == NULL, name);
    memcpy(function, &found, sizeof found);
}

static void load(struct copy *copy, const char *path)
{
    copy->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    check(copy->library == NULL, path);
    find(copy->library, "mx_open", &copy->open);
    find(copy->library, "mx_exec", &copy->exec);
    find(copy->library, "mx_close", &copy->close);
    check(copy->open("db", "durability=write", &copy->conn), "mx_open");
}

/* Each DROP makes every copy close its trees and open them again. */
static void *work(void *copy)
{
    for (int i = 0; i < ROUNDS; i++)
        run(copy, "BEGIN WORK; INSERT INTO t VALUES (1); CREATE TABLE u (n INT); DROP TABLE u; COMMIT WORK");
    return NULL;
}

/* Closing in a directory that has moved makes the other copies recover, and let go of their mappings. */
static void cause_recovery(struct copy *copy)
{
    check(rename("db", "moved"), "rename");
    check(copy->close(copy->conn), "mx_close");
    check(rename("moved", "db"), "rename");
    check(copy->open("db", "durability=write", &copy->conn), "mx_open");
}

/* The lowest priority runs last. */
__attribute__((destructor(101))) static void close_late(void)
{
    work(&copies[0]);
    check(mx_close(copies[0].conn), "mx_close");
}

int main(int argc, char **argv)
{
    check(argc > MOST_COPIES, "the count of libraries");
    check(mx_open("db", "durability=write", &copies[0].conn), "mx_open");
    run(&copies[0], "CREATE TABLE t (n INT)");
    for (int i = 1; i < argc; i++)
        load(&copies[i], argv[i]);
    for (int i = 0; i < argc; i++) {
        cause_recovery(&copies[i]);
        for (int j = 0; j < argc; j++)
            run(&copies[j], "SELECT * FROM t");
    }
    for (int i = 0; i < argc; i++)
        check(pthread_create(&copies[i].thread, NULL, work, &copies[i]), "pthread_create");
    for (int i = 0; i < argc; i++)
        pthread_join(copies[i].thread, NULL);
    for (int i = 1; i < argc; i++) {
        check(copies[i].close(copies[i].conn), "mx_close");
        check(dlclose(copies[i].library), "dlclose");
    }
    return 0;
}
