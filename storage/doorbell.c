/* Waking a link that waits in someone's poll loop rather than on its futex. Its descriptor is an epoll set of
 * a timer and a FIFO, which is named after its session so that any process can write to it.
 *
 * A waker raises the wake count and then takes is_polled; the link sets is_polled and then compares the
 * count. One of the two always sees the other. Everyone opens the FIFO for reading too, so nobody gets
 * SIGPIPE. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/descriptor.h"
#include "storage/database.h"

struct fifo_name {
    char text[FILE_NAME_SIZE];
};

static struct fifo_name fifo_name(uint64_t session)
{
    struct fifo_name name;
    (void)snprintf(name.text, sizeof name.text, DOORBELL_PREFIX "%" PRIu64, session);
    return name;
}

static int open_fifo(const struct database *database, uint64_t session)
{
    return descriptor_open(database->directory_fd, fifo_name(session).text, O_RDWR | O_NONBLOCK | O_NOFOLLOW);
}

static bool watch(int set, int descriptor)
{
    return epoll_ctl(set, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){ .events = EPOLLIN }) == 0;
}

/* Sets errno if it fails. */
static bool build(struct store *store)
{
    struct doorbell *bell = &store->doorbell;
    doorbell_remove(store->database, store->session);
    struct fifo_name name = fifo_name(store->session);
    if (mkfifoat(store->database->directory_fd, name.text, FILE_MODE) != 0)
        return false;
    (void)fchmodat(store->database->directory_fd, name.text, FILE_MODE,
                   0); /* the umask may keep even us out */
    bell->fifo = access_adopt(store->database, open_fifo(store->database, store->session));
    bool were_reserved = descriptor_reserve_standard();
    if (bell->fifo >= 0)
        bell->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (bell->timer >= 0)
        bell->set = epoll_create1(EPOLL_CLOEXEC);
    descriptor_release_standard(were_reserved);
    return bell->set >= 0 && watch(bell->set, bell->fifo) && watch(bell->set, bell->timer);
}

int store_poll_open(struct store *store, int *descriptor)
{
    if (!store_polls(store)) {
        store->database->shared->slots[store->slot].has_doorbell = true;
        if (!build(store)) {
            int error = errno;
            doorbell_close(store);
            return directory_error(store->database, store->diag, error, "make",
                                   fifo_name(store->session).text);
        }
    }
    *descriptor = store->doorbell.set;
    return STATUS_OK;
}

/* A FIFO that is full is readable already. */
static void press(int fifo)
{
    while (write(fifo, "", 1) < 0 && errno == EINTR)
        continue;
}

static void listen_to_fifo(struct doorbell *bell, bool listens)
{
    (void)epoll_ctl(bell->set, EPOLL_CTL_MOD, bell->fifo,
                    &(struct epoll_event){ .events = listens ? EPOLLIN : 0 });
    bell->is_mute = !listens;
}

void store_poll_ring(struct store *store)
{
    if (store->database->is_inherited)
        return;
    if (atomic_exchange(&store->database->shared->slots[store->slot].is_polled, false) ||
        store->doorbell.is_mute)
        press(store->doorbell.fifo);
    if (store->doorbell.is_mute)
        listen_to_fifo(&store->doorbell, true);
}

void store_poll_wake_self(struct store *store)
{
    if (store->doorbell.is_mute || store->database->is_inherited)
        return;
    store->database->shared->slots[store->slot].wake_count++;
    store_poll_ring(store);
}

static void silence(const struct doorbell *bell, int64_t until)
{
    char presses[64];
    while (read(bell->fifo, presses, sizeof presses) == sizeof presses)
        continue;
    struct itimerspec alarm = { 0 };
    if (until != FOREVER)
        alarm.it_value = (struct timespec){ .tv_sec = until / SECOND, .tv_nsec = until % SECOND * 1000 };
    (void)timerfd_settime(bell->timer, TFD_TIMER_ABSTIME, &alarm, NULL);
}

/* The set stops listening to the FIFO, since a waker may still be on its way to it. */
void store_poll_mute(struct store *store)
{
    if (store->doorbell.is_mute || store->database->is_inherited)
        return;
    store->database->shared->slots[store->slot].is_polled = false;
    listen_to_fifo(&store->doorbell, false);
    silence(&store->doorbell, FOREVER);
}

void store_poll_rest(struct store *store, uint32_t wake_count, int64_t until)
{
    if (store->database->is_inherited)
        return;
    silence(&store->doorbell, until);
    store->database->shared->slots[store->slot].is_polled = true;
    if (store_wake_count(store) != wake_count)
        store_poll_ring(store);
}

/* If the FIFO cannot be opened, the link's timer makes up for it. */
void doorbell_ring(const struct database *database, struct shared_slot *slot)
{
    if (!slot->is_polled || !atomic_exchange(&slot->is_polled, false))
        return;
    int fifo = open_fifo(database, slot->session);
    if (fifo < 0)
        return;
    press(fifo);
    close(fifo);
}

void doorbell_remove(const struct database *database, uint64_t session)
{
    (void)unlinkat(database->directory_fd, fifo_name(session).text, 0);
}

void doorbell_close(struct store *store)
{
    const int descriptors[] = { store->doorbell.set, store->doorbell.timer, store->doorbell.fifo };
    for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
    store->doorbell = NO_DOORBELL;
}
