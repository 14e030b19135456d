/* Waking a connection that waits in someone's poll loop rather than on its futex. Its descriptor is an
 * epoll set of a timer and a FIFO, which is named after its session so that any process can write to it.
 *
 * A waker raises the wake count and then takes is_polled; the connection sets is_polled and then compares
 * the count. One of the two always sees the other. Everyone opens the FIFO for reading too, so nobody gets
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
#include "storage/os/directory.h"
#include "storage/region/handle.h"
#include "storage/region/region.h"

static struct file_name fifo_name(uint64_t session)
{
    return file_name(FIFO_PREFIX, session);
}

static int open_fifo(const struct region *region, uint64_t session)
{
    return descriptor_open(region->directory->fd, fifo_name(session).text, O_RDWR | O_NONBLOCK | O_NOFOLLOW);
}

static bool watch(int set, int descriptor)
{
    return epoll_ctl(set, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){ .events = EPOLLIN }) == 0;
}

/* Sets errno if it fails. */
static bool build(struct store *store)
{
    struct poll_set *poll = &store->poll;
    poll_remove_fifo(store->region, store->session);
    struct file_name name = fifo_name(store->session);
    if (mkfifoat(store->region->directory->fd, name.text, FILE_MODE) != 0)
        return false;
    (void)fchmodat(store->region->directory->fd, name.text, FILE_MODE,
                   0); /* the umask may keep even us out */
    poll->fifo = directory_adopt(store->region->directory, open_fifo(store->region, store->session));
    bool were_reserved = descriptor_reserve_standard();
    if (poll->fifo >= 0)
        poll->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (poll->timer >= 0)
        poll->set = epoll_create1(EPOLL_CLOEXEC);
    descriptor_release_standard(were_reserved);
    return poll->set >= 0 && watch(poll->set, poll->fifo) && watch(poll->set, poll->timer);
}

int store_poll_open(struct store *store, int *descriptor)
{
    if (!store_polls(store)) {
        store->region->header->slots[store->slot].has_fifo = true;
        if (!build(store)) {
            int error = errno;
            poll_close(store);
            return directory_error(store->region->directory, store->diag, error, "make",
                                   fifo_name(store->session).text);
        }
    }
    *descriptor = store->poll.set;
    return STATUS_OK;
}

/* A FIFO that is full is readable already. */
static void write_byte(int fifo)
{
    while (write(fifo, "", 1) < 0 && errno == EINTR)
        continue;
}

static void listen_to_fifo(struct poll_set *poll, bool listens)
{
    (void)epoll_ctl(poll->set, EPOLL_CTL_MOD, poll->fifo,
                    &(struct epoll_event){ .events = listens ? EPOLLIN : 0 });
    poll->is_mute = !listens;
}

void store_poll_ring(struct store *store)
{
    if (store->region->is_inherited)
        return;
    if (atomic_exchange(&store->region->header->slots[store->slot].is_polled, false) || store->poll.is_mute)
        write_byte(store->poll.fifo);
    if (store->poll.is_mute)
        listen_to_fifo(&store->poll, true);
}

void store_poll_wake_self(struct store *store)
{
    if (store->poll.is_mute || store->region->is_inherited)
        return;
    store->region->header->slots[store->slot].wake_count++;
    store_poll_ring(store);
}

static void silence(const struct poll_set *poll, int64_t until)
{
    char bytes[64];
    while (read(poll->fifo, bytes, sizeof bytes) == sizeof bytes)
        continue;
    struct itimerspec alarm = { 0 };
    if (until != FOREVER)
        alarm.it_value = (struct timespec){ .tv_sec = until / SECOND, .tv_nsec = until % SECOND * 1000 };
    (void)timerfd_settime(poll->timer, TFD_TIMER_ABSTIME, &alarm, NULL);
}

/* The set stops listening to the FIFO, since a waker may still be on its way to it. */
void store_poll_mute(struct store *store)
{
    if (store->poll.is_mute || store->region->is_inherited)
        return;
    store->region->header->slots[store->slot].is_polled = false;
    listen_to_fifo(&store->poll, false);
    silence(&store->poll, FOREVER);
}

void store_poll_rest(struct store *store, uint32_t wake_count, int64_t until)
{
    if (store->region->is_inherited)
        return;
    silence(&store->poll, until);
    store->region->header->slots[store->slot].is_polled = true;
    if (store_wake_count(store) != wake_count)
        store_poll_ring(store);
}

void poll_notify(const struct region *region, struct region_slot *slot)
{
    if (!slot->is_polled || !atomic_exchange(&slot->is_polled, false))
        return;
    int fifo = open_fifo(region, slot->session);
    if (fifo < 0)
        return;
    write_byte(fifo);
    close(fifo);
}

void poll_remove_fifo(const struct region *region, uint64_t session)
{
    (void)unlinkat(region->directory->fd, fifo_name(session).text, 0);
}

void poll_close(struct store *store)
{
    const int descriptors[] = { store->poll.set, store->poll.timer, store->poll.fifo };
    for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
    store->poll = NO_POLL_SET;
}
