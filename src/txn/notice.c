/* Writing a connection's notice, and reading another's. A reader trusts nothing in it. */
#include <errno.h>
#include <stdio.h>

#include "base/utf8.h"
#include "txn/activity.h"
#include "txn/state.h"

enum {
    WORD = sizeof(uint64_t),
    READ_TRIES = 100
};

/* Inside the visit that takes the slot. */
int notice_put_up(struct txn *txn)
{
    struct notice *notice = &txn->board->notices[txn->link.slot];
    TRY(link_reserve_area(&txn->link, notice, sizeof *notice));
    (void)snprintf(notice->program, sizeof notice->program, "%s", program_invocation_short_name);
    notice->phase = CALL_NONE;
    notice->shown = 0;
    notice->texts[0].length = 0;
    for (int i = 0; i < NOTICE_TEXTS; i++)
        notice->texts[i].version = 0;
    txn->notice = notice;
    return STATUS_OK;
}

static void write_text(struct notice_text *place, struct slice text)
{
    size_t length = text.length < NOTICE_TEXT_BYTES ? text.length : NOTICE_TEXT_BYTES - 1;
    uint32_t version = atomic_load_explicit(&place->version, memory_order_relaxed);
    atomic_store_explicit(&place->version, version + 1, memory_order_relaxed);
    for (size_t at = 0; at < length; at += WORD) {
        uint64_t word = 0;
        memcpy(&word, text.data + at, length - at < WORD ? length - at : WORD);
        atomic_store_explicit(&place->words[at / WORD], word, memory_order_release);
    }
    atomic_store_explicit(&place->length, (uint32_t)length, memory_order_release);
    atomic_store_explicit(&place->version, version + 2, memory_order_release);
}

void activity_show_statement(struct txn *txn, uint64_t number, struct slice text)
{
    int place = number == 0 ? 0 : 1 + (int)(number % (NOTICE_TEXTS - 1));
    if (number == 0 || txn->noticed[place] != number)
        write_text(&txn->notice->texts[place], text);
    txn->noticed[place] = number;
    atomic_store_explicit(&txn->notice->shown, place, memory_order_release);
}

/* False if it changed meanwhile. */
static bool read_text(const struct notice_text *place, char text[NOTICE_TEXT_BYTES])
{
    uint32_t version = place->version;
    size_t length = place->length % NOTICE_TEXT_BYTES;
    for (size_t at = 0; at < length; at += WORD) {
        uint64_t word = place->words[at / WORD];
        memcpy(text + at, &word, WORD);
    }
    text[length] = '\0';
    return version % 2 == 0 && place->version == version;
}

/* A text may have been cut inside a character, and a program's name is any bytes. */
static void make_utf8(char *text)
{
    size_t length = strlen(text);
    for (size_t at = 0; (at += utf8_valid_prefix(text + at, length - at)) < length;)
        text[at] = '?';
}

void notice_read(const struct notice *notice, struct connection_activity *activity)
{
    memcpy(activity->program, notice->program, sizeof activity->program);
    activity->program[sizeof activity->program - 1] = '\0';
    make_utf8(activity->program);

    bool is_whole = false;
    for (int tries = 0; tries < READ_TRIES && !is_whole; tries++)
        is_whole = read_text(&notice->texts[(unsigned)notice->shown % NOTICE_TEXTS], activity->statement);
    if (!is_whole)
        activity->statement[0] = '\0';
    make_utf8(activity->statement);
}
