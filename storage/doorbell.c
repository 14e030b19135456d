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
#include "storage/store.h"

struct fifo_name {
    char text[FILE_NAME_SIZE];
};

static struct fifo_name fifo_name(uint64_t session)
{
    struct fifo_name name;
    (void)snprintf(name.text, sizeof name.text, DOORBELL_PREFIX "%" PRIu64, session);
    return name;
}

static int open_fifo(const struct store *store, uint64_t session)
{
    return descriptor_open(store->directory_fd, fifo_name(session).text, O_RDWR | O_NONBLOCK | O_NOFOLLOW);
}

static bool watch(int set, int descriptor)
{
    return epoll_ctl(set, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){ .events = EPOLLIN }) == 0;
}

/* Sets errno if it fails. */
static bool build(struct link *link)
{
    struct doorbell *bell = &link->doorbell;
    doorbell_remove(link->store, link->session);
    struct fifo_name name = fifo_name(link->session);
    if (mkfifoat(link->store->directory_fd, name.text, FILE_MODE) != 0)
        return false;
    (void)fchmodat(link->store->directory_fd, name.text, FILE_MODE, 0); /* the umask may keep even us out */
    bell->fifo = access_adopt(link->store, open_fifo(link->store, link->session));
    bool were_reserved = descriptor_reserve_standard();
    if (bell->fifo >= 0)
        bell->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    if (bell->timer >= 0)
        bell->set = epoll_create1(EPOLL_CLOEXEC);
    descriptor_release_standard(were_reserved);
    return bell->set >= 0 && watch(bell->set, bell->fifo) && watch(bell->set, bell->timer);
}

int link_poll_open(struct link *link, int *descriptor)
{
    if (!link_polls(link)) {
        link->store->shared->slots[link->slot].has_doorbell = true;
        if (!build(link)) {
            int error = errno;
            doorbell_close(link);
            return directory_error(link->store, link->diag, error, "make", fifo_name(link->session).text);
        }
    }
    *descriptor = link->doorbell.set;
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

void link_poll_ring(struct link *link)
{
    if (link->store->is_inherited)
        return;
    if (atomic_exchange(&link->store->shared->slots[link->slot].is_polled, false) || link->doorbell.is_mute)
        press(link->doorbell.fifo);
    if (link->doorbell.is_mute)
        listen_to_fifo(&link->doorbell, true);
}

void link_poll_stir(struct link *link)
{
    if (link->doorbell.is_mute || link->store->is_inherited)
        return;
    link->store->shared->slots[link->slot].wake_count++;
    link_poll_ring(link);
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
void link_poll_mute(struct link *link)
{
    if (link->doorbell.is_mute || link->store->is_inherited)
        return;
    link->store->shared->slots[link->slot].is_polled = false;
    listen_to_fifo(&link->doorbell, false);
    silence(&link->doorbell, FOREVER);
}

void link_poll_rest(struct link *link, uint32_t wake_count, int64_t until)
{
    if (link->store->is_inherited)
        return;
    silence(&link->doorbell, until);
    link->store->shared->slots[link->slot].is_polled = true;
    if (link_wake_count(link) != wake_count)
        link_poll_ring(link);
}

/* If the FIFO cannot be opened, the link's timer makes up for it. */
void doorbell_ring(const struct store *store, struct shared_slot *slot)
{
    if (!slot->is_polled || !atomic_exchange(&slot->is_polled, false))
        return;
    int fifo = open_fifo(store, slot->session);
    if (fifo < 0)
        return;
    press(fifo);
    close(fifo);
}

void doorbell_remove(const struct store *store, uint64_t session)
{
    (void)unlinkat(store->directory_fd, fifo_name(session).text, 0);
}

void doorbell_close(struct link *link)
{
    const int descriptors[] = { link->doorbell.set, link->doorbell.timer, link->doorbell.fifo };
    for (size_t i = 0; i < COUNT_OF(descriptors); i++) {
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    }
    link->doorbell = NO_DOORBELL;
}
