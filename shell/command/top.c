/* The TOP command: takes a sample of every table's activity at intervals, and prints it. On a terminal
 * each sample is drawn over the last; elsewhere it follows it. */
#include "shell/command/commands.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "shell/base/interrupt.h"
#include "shell/base/text.h"
#include "shell/command/top_sample.h"
#include "shell/core/command.h"
#include "shell/core/scan.h"
#include "shell/core/screen.h"
#include "shell/sql/sql.h"

#define SHORTEST_INTERVAL 0.01
#define LONGEST_INTERVAL 86400.0

enum {
    PLAIN_SAMPLES = 2,   /* the fewest that give rates */
    NARROWEST_NAME = 16, /* before columns are left out */
    CELL_SIZE = 32,
    LINES_AROUND = 3 /* title, headings, and the last line */
};

static const struct {
    const char *heading;
    bool is_rate;
} figures[FIGURE_COUNT] = {
    [FIGURE_ROWS] = { "ROWS" },
    [FIGURE_HELD] = { "HELD" },
    [FIGURE_OLDEST] = { "OLDEST" },
    [FIGURE_PUBLISHED] = { "IN/S", true },
    [FIGURE_CONSUMED] = { "OUT/S", true },
    [FIGURE_ROLLED_BACK] = { "BACK/S", true },
    [FIGURE_WAITING] = { "WAITING" },
    [FIGURE_UNCOMPUTABLE] = { "BAD" },
    [FIGURE_CONSUMERS] = { "CONSUMERS" },
    [FIGURE_SUBSCRIBERS] = { "SUBSCRIBERS" },
    [FIGURE_BYTES] = { "DISK" },
};

struct top {
    struct shell *shell;
    double interval;
    int64_t samples; /* 0 for no end */
    bool is_on_screen;
    struct sample sample;
    struct output frame;
};

/* What fits. */
struct page {
    struct output *out;
    const char *line_end;
    size_t columns;
    size_t note_count;
    size_t table_count;
    size_t name_width;
    int figure_count;
    int widths[FIGURE_COUNT];
};

static int format_bytes(char cell[CELL_SIZE], int64_t bytes)
{
    const char *unit = "KMGTP";
    double size = (double)bytes / 1024;
    for (; size >= 1000 && unit[1] != '\0'; unit++)
        size /= 1024;
    return snprintf(cell, CELL_SIZE, "%.*f%c", size < 10, size, *unit);
}

/* A count that fell belongs to another table of the same name, and has no rate. */
static int format_cell(char cell[CELL_SIZE], const struct sampled_table *table, int figure)
{
    double rate = table->rates[figure];
    if (figure == FIGURE_BYTES)
        return format_bytes(cell, table->figures[figure]);
    if (figure == FIGURE_OLDEST)
        return snprintf(cell, CELL_SIZE, "%s",
                        table->figures[figure] < 0 ? "-" : sample_age(table->figures[figure]).text);
    if (!figures[figure].is_rate)
        return snprintf(cell, CELL_SIZE, "%" PRId64, table->figures[figure]);
    if (!table->has_rates || rate < 0)
        return snprintf(cell, CELL_SIZE, "-");
    return snprintf(cell, CELL_SIZE, "%.*f", rate > 0 && rate < 10, rate);
}

/* Figures have room to grow, so that the columns seldom move. */
static int measure_figure(const struct sample *sample, size_t table_count, int figure)
{
    int width =
        (int)strlen(figures[figure].heading) + (figure <= FIGURE_CONSUMED && figure != FIGURE_OLDEST ? 2 : 0);
    for (size_t i = 0; i < table_count; i++) {
        char cell[CELL_SIZE];
        int length = format_cell(cell, &sample->tables[i], figure);
        width = MAX(width, length);
    }
    return width + 1;
}

static void fit_columns(struct page *page, const struct sample *sample)
{
    size_t widest = strlen("TABLE");
    for (size_t i = 0; i < page->table_count; i++) {
        size_t width = text_width(sample->tables[i].name, strlen(sample->tables[i].name));
        widest = MAX(widest, width);
    }
    size_t room = page->columns;
    size_t kept = MIN(MIN(widest, NARROWEST_NAME), room / 2);
    for (; page->figure_count < FIGURE_COUNT; page->figure_count++) {
        int width = measure_figure(sample, page->table_count, page->figure_count);
        if (kept + (size_t)width > room)
            break;
        page->widths[page->figure_count] = width;
        room -= (size_t)width;
    }
    page->name_width = MIN(widest, room);
}

static void print_name(const struct page *page, const char *name)
{
    size_t length = strlen(name);
    bool is_cut = page->name_width > 0 && text_width(name, length) > page->name_width;
    length = text_fit(name, length, page->name_width - is_cut);
    output_visible(page->out, name, length);
    output_repeat(page->out, '+', is_cut);
    output_repeat(page->out, ' ', page->name_width - is_cut - text_width(name, length));
}

/* With no table, the headings. */
static void print_row(const struct page *page, const struct sampled_table *table)
{
    print_name(page, table == NULL ? "TABLE" : table->name);
    for (int figure = 0; figure < page->figure_count; figure++) {
        char cell[CELL_SIZE];
        if (table != NULL)
            (void)format_cell(cell, table, figure);
        output_printf(page->out, "%*s", page->widths[figure], table == NULL ? figures[figure].heading : cell);
    }
    output_text(page->out, page->line_end);
}

static void print_notes(const struct page *page, const struct sample *sample, size_t first, size_t end)
{
    for (size_t i = first; i < MIN(end, page->note_count); i++) {
        const char *note = sample->notes[i];
        output_visible(page->out, note, text_fit(note, strlen(note), page->columns));
        output_text(page->out, page->line_end);
    }
}

static void print_sample(struct page *page, const struct sample *sample)
{
    char title[64];
    struct tm local = { 0 };
    (void)localtime_r(&sample->time, &local);
    (void)snprintf(title, sizeof title, "%02d:%02d:%02d  %zu table(s)", local.tm_hour, local.tm_min,
                   local.tm_sec, sample->count);
    output_write(page->out, title, MIN(strlen(title), page->columns));
    output_text(page->out, page->line_end);
    print_notes(page, sample, 0, sample->headline_count);
    fit_columns(page, sample);
    print_row(page, NULL);
    for (size_t i = 0; i < page->table_count; i++)
        print_row(page, &sample->tables[i]);
    print_notes(page, sample, sample->headline_count, sample->note_count);
}

/* The last column stays empty, because erasing the rest of a full line would take its last character. */
static bool draw_frame(struct top *top)
{
    size_t lines;
    size_t columns;
    screen_size(&lines, &columns);
    size_t room = lines - MIN(lines, LINES_AROUND);
    size_t table_count = MIN(top->sample.count, room - MIN(top->sample.note_count, room / 2));
    size_t note_count = MIN(top->sample.note_count, room - table_count);
    size_t left_out = top->sample.count - table_count + top->sample.note_count - note_count;
    struct page page = { .out = &top->frame,
                         .line_end = SCREEN_END_LINE,
                         .columns = columns - 1,
                         .note_count = note_count,
                         .table_count = table_count };
    output_text(page.out, SCREEN_HOME);
    print_sample(&page, &top->sample);
    char last[64] = "q to stop.";
    if (left_out > 0)
        (void)snprintf(last, sizeof last, "%zu more do not fit. q to stop.", left_out);
    output_write(page.out, last, MIN(strlen(last), page.columns));
    output_text(page.out, SCREEN_END_PAGE);
    return output_flush(page.out);
}

static bool show(struct top *top)
{
    if (top->is_on_screen)
        return draw_frame(top);
    struct page page = { .out = command_output(top->shell),
                         .line_end = "\n",
                         .columns = SIZE_MAX,
                         .note_count = top->sample.note_count,
                         .table_count = top->sample.count };
    output_gap(page.out);
    print_sample(&page, &top->sample);
    return output_flush(page.out);
}

/* A terminal that has hung up counts as a q. */
static bool quit_was_typed(void)
{
    char key;
    ssize_t count = read(STDIN_FILENO, &key, 1);
    return count == 1 ? key == 'q' || key == 'Q' : count == 0 || errno != EINTR;
}

/* False if there is to be no other sample. Any key and any signal, such as a resize, redraws the screen. */
static bool await_next_sample(struct top *top)
{
    for (double left; (left = top->sample.monotonic_time + top->interval - sample_clock()) > 0;) {
        int ready = interrupt_await_within(top->is_on_screen ? STDIN_FILENO : -1, left);
        if (interrupt_pending() || (ready > 0 && quit_was_typed()))
            return false;
        if (ready != 0 && top->is_on_screen && !draw_frame(top))
            return false;
    }
    return !interrupt_pending();
}

/* Gives the SQLCODE of the last sample. */
static int watch(struct top *top)
{
    for (int64_t taken = 1;; taken++) {
        int code = sample_take(top->shell->conn, &top->sample);
        if (code != MX_OK || !show(top) || taken == top->samples || !await_next_sample(top))
            return code;
    }
}

static bool need_interval(struct scan *scan, double *interval)
{
    char *end;
    *interval = strtod(scan->next, &end);
    if (!(*interval >= SHORTEST_INTERVAL && *interval <= LONGEST_INTERVAL) || scan_is_word_byte(*end))
        return scan_expected(scan, "a number of seconds from 0.01 to 86400");
    scan->next = scan_skip(end);
    return true;
}

static bool read_arguments(struct top *top, const char *arguments)
{
    struct scan scan = { top->shell, arguments };
    return (!scan_words(&scan, "EVERY") || need_interval(&scan, &top->interval)) &&
           (!scan_words(&scan, "COUNT") || scan_need_count(&scan, &top->samples)) && scan_need_end(&scan);
}

enum outcome top_command(struct shell *shell, const char *arguments)
{
    struct top top = { .shell = shell, .interval = 1 };
    if (!read_arguments(&top, arguments))
        return OUTCOME_FAILED;
    /* Frames bypass the log, and keep their escape sequences. */
    output_open(&top.frame, shell->out.descriptor);
    top.frame.terminal = false;
    top.is_on_screen = top.samples == 0 && screen_enter_full(shell);
    if (top.samples == 0 && !top.is_on_screen)
        top.samples = PLAIN_SAMPLES;
    int code = watch(&top);
    if (top.is_on_screen)
        screen_leave_full();
    sample_free(&top.sample);
    if (code == MX_NO_MEMORY)
        return command_out_of_memory(shell);
    if (code != MX_OK)
        return sql_outcome(shell, code);
    return interrupt_pending() ? OUTCOME_INTERRUPTED : OUTCOME_DONE;
}
