/* The receiver sends its status and FRAME_WANT_COPY. It gets each file as a FRAME_FILE and some FRAME_DATA,
 * the format file last, which is what makes a directory a database; and then FRAME_END. */
#include "cluster/copy.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "net/log.h"
#include "net/monotonic.h"

#define LAST_FILE "format"

enum {
    CHUNK_BYTES = 256 * 1024,
    PATIENCE = 60000, /* milliseconds without progress */
    POLL_INTERVAL = 100
};

static int is_file(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int by_sending_order(const struct dirent **a, const struct dirent **b)
{
    return (strcmp((*a)->d_name, LAST_FILE) == 0) - (strcmp((*b)->d_name, LAST_FILE) == 0);
}

/* Calls `work` for each file until it gives false. */
static bool each_file(struct copy *copy, const char *path, bool backward,
                      bool (*work)(struct copy *copy, int directory, const char *name))
{
    struct dirent **entries = NULL;
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int count = directory < 0 ? -1 : scandir(path, &entries, is_file, by_sending_order);
    bool is_done = count >= 0;
    for (int i = 0; i < count; i++) {
        struct dirent *entry = entries[backward ? count - 1 - i : i];
        is_done = is_done && work(copy, directory, entry->d_name);
        free(entry);
    }
    free((void *)entries);
    if (directory >= 0)
        close(directory);
    return is_done;
}

static bool remove_file(struct copy *copy, int directory, const char *name)
{
    (void)copy;
    return unlinkat(directory, name, 0) == 0;
}

static void remove_directory(const char *path)
{
    if (each_file(NULL, path, true, remove_file))
        (void)rmdir(path);
}

static void name_outgoing(char path[PATH_MAX], const char *directory, int number)
{
    (void)snprintf(path, PATH_MAX, "%s/outgoing.%d", directory, number);
}

void copy_clean_up(const char *directory)
{
    char path[PATH_MAX];
    for (int number = 0; number < MX_MOST_NODES; number++) {
        name_outgoing(path, directory, number);
        remove_directory(path);
    }
}

/* Lets the link move, or a little time pass. False, with errno, if it is no use waiting longer. */
static bool wait_on_link(struct copy *copy)
{
    struct link *link = copy->link;
    size_t backlog = link_backlog(link);
    if (!link->has_more_to_read)
        (void)poll(&(struct pollfd){ .fd = link->socket, .events = link_events(link) }, 1, POLL_INTERVAL);
    errno = copy->must_stop ? ECANCELED : link->is_broken ? ECONNRESET : ETIMEDOUT;
    if (copy->must_stop || link->is_broken || milliseconds() - link->heard_at > PATIENCE)
        return false;
    link_send(link);
    link_receive(link);
    if (link_backlog(link) < backlog)
        link->heard_at = milliseconds();
    return true;
}

static bool send_frame(struct copy *copy, enum frame_type type, const void *body, size_t size)
{
    size_t place = link_begin_frame(copy->link, type);
    put_bytes(&copy->link->out, body, size);
    link_end_frame(copy->link, place);
    link_send(copy->link);
    copy->link->heard_at = milliseconds();
    while (link_backlog(copy->link) > 0 || copy->must_stop) {
        if (!wait_on_link(copy))
            return false;
    }
    return true;
}

static void *finish_as(struct copy *copy, bool has_succeeded)
{
    link_close(&copy->link);
    copy->state = has_succeeded ? COPY_DONE : COPY_FAILED;
    return NULL;
}

static void start_thread(struct copy *copy, void *(*run)(void *argument))
{
    copy->state = COPY_RUNNING;
    if (pthread_create(&copy->thread, NULL, run, copy) == 0)
        return;
    link_close(&copy->link);
    copy->state = COPY_IDLE;
}

void copy_finish(struct copy *copy)
{
    if (copy->state == COPY_IDLE)
        return;
    copy->must_stop = true;
    pthread_join(copy->thread, NULL);
    *copy = (struct copy){ 0 };
}

/* ---- Sending ---- */

static void keep_in_touch(void *context, const char *activity, double fraction)
{
    (void)activity;
    (void)fraction;
    struct copy *copy = context;
    if ((copy->must_stop || milliseconds() - copy->link->heard_at > POLL_INTERVAL) &&
        !send_frame(copy, FRAME_DATA, NULL, 0))
        mx_cancel(copy->conn);
}

static bool back_up(struct copy *copy, const char *path)
{
    bool is_made =
        (mx_open_existing(copy->directory, NULL, &copy->conn) == MX_OK &&
         mx_set_progress(copy->conn, keep_in_touch, copy) == MX_OK && mx_backup(copy->conn, path) == MX_OK) ||
        log_line("Cannot make a copy for the node %s. %s", copy->link->name, mx_error_message(copy->conn));
    (void)mx_close(copy->conn);
    return is_made;
}

static bool send_file(struct copy *copy, int directory, const char *name)
{
    char chunk[CHUNK_BYTES];
    int file = openat(directory, name, O_RDONLY | O_CLOEXEC);
    bool is_sent = file >= 0 && send_frame(copy, FRAME_FILE, name, strlen(name) + 1);
    for (ssize_t size; is_sent && (size = read(file, chunk, sizeof chunk)) != 0;)
        is_sent = size > 0 && send_frame(copy, FRAME_DATA, chunk, (size_t)size);
    if (file >= 0)
        close(file);
    return is_sent;
}

static void *send_all(void *argument)
{
    struct copy *copy = argument;
    char path[PATH_MAX];
    name_outgoing(path, copy->directory, copy->number);
    (void)log_line("Sending a copy of the database to the node %s.", copy->link->name);
    bool is_sent = back_up(copy, path) &&
                   ((each_file(copy, path, false, send_file) && send_frame(copy, FRAME_END, NULL, 0)) ||
                    log_line("Cannot send the copy to the node %s: %s.", copy->link->name, strerror(errno)));
    remove_directory(path);
    return finish_as(copy, is_sent);
}

void copy_send(struct copy *copy, const char *directory, int number, struct link **link)
{
    *copy = (struct copy){ .directory = directory, .link = *link, .number = number };
    *link = NULL;
    start_thread(copy, send_all);
}

/* ---- Receiving ---- */

struct arrival {
    int directory;
    int file; /* or -1 */
    bool is_whole;
};

static bool finish_file(struct arrival *arrival)
{
    if (arrival->file < 0)
        return true;
    bool is_synced = fsync(arrival->file) == 0 && fsync(arrival->directory) == 0;
    close(arrival->file);
    arrival->file = -1;
    return is_synced;
}

/* The disk is set to work at once, so that the sync at the end does not hold up the Raft log's. */
static bool write_chunk(int file, struct reader *chunk)
{
    for (ssize_t done; chunk->left > 0; (void)take_bytes(chunk, (size_t)done)) {
        if ((done = write(file, chunk->next, chunk->left)) < 0)
            return false;
        (void)sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
    }
    return true;
}

static bool take_frame(struct copy *copy, struct arrival *arrival, enum frame_type type, struct reader *body)
{
    errno = EPROTO;
    if (type == FRAME_STATUS)
        return copy->link->is_trusted = status_take(body, &copy->own, &(struct status){ 0 }) == NULL;
    if (!copy->link->is_trusted)
        return false;
    if (type == FRAME_DATA)
        return write_chunk(arrival->file, body);
    if (type == FRAME_END)
        return arrival->is_whole = finish_file(arrival);
    const char *name = take_string(body);
    return type == FRAME_FILE && name[0] != '.' && strchr(name, '/') == NULL && finish_file(arrival) &&
           (arrival->file =
                openat(arrival->directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) >= 0;
}

static bool receive_files(struct copy *copy, struct arrival *arrival)
{
    enum frame_type type;
    struct reader body;
    while (!arrival->is_whole) {
        if (!(link_next_frame(copy->link, &type, &body) ? take_frame(copy, arrival, type, &body)
                                                        : wait_on_link(copy)))
            return false;
    }
    return true;
}

static bool ask(struct copy *copy)
{
    struct sockaddr_storage address;
    errno = EHOSTUNREACH;
    socklen_t size = link_resolve(copy->source, (unsigned)copy->number, &address);
    if (size == 0 || (copy->link = link_connect(copy->credentials, &address, size)) == NULL)
        return false;
    status_send(copy->link, &copy->own, copy->source);
    return send_frame(copy, FRAME_WANT_COPY, NULL, 0);
}

static void *receive_all(void *argument)
{
    struct copy *copy = argument;
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/replacement", copy->directory);
    (void)log_line("Fetching a copy of the database from the node %s.", copy->source);
    remove_directory(path);
    struct arrival arrival = {
        .directory = mkdir(path, 0700) == 0 ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1, .file = -1
    };
    bool is_whole = (arrival.directory >= 0 && ask(copy) && receive_files(copy, &arrival)) ||
                    log_line("Cannot fetch the copy from the node %s: %s.", copy->source, strerror(errno));
    (void)finish_file(&arrival);
    if (arrival.directory >= 0)
        close(arrival.directory);
    if (!is_whole)
        remove_directory(path);
    return finish_as(copy, is_whole);
}

void copy_receive(struct copy *copy, const char *directory, const struct credentials *credentials,
                  const struct status *own, const struct peer *source)
{
    *copy = (struct copy){
        .directory = directory, .number = (int)source->attempts - 1, .credentials = credentials, .own = *own
    };
    memcpy(copy->source, source->address, sizeof copy->source);
    start_thread(copy, receive_all);
}
