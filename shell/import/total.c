/* Telling a spreadsheet's row of totals from data: it has a label, and its numbers are the sums so far,
 * whatever the types of their columns. */
#include "shell/import/load.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

/* Only ASCII is sure to be matched in either case. */
#define LABEL                                                                                                \
    "@(?(sub)total?([set])|totaal|totaux|sum?(me|ma|a)|gesamt?(summe)|razem|celkem|"                         \
    "Итого|ИТОГО|итого|Всего|ВСЕГО|всего|合计|总计|合計)"

enum {
    LONGEST_LABEL = 200
};

/* Before a sum, other words may go with the label. */
static bool is_label(struct span value, bool before_sum)
{
    const char *pattern = before_sum ? "?(*[ (*])" LABEL "?([ :.)*]*)" : "*( )?(grand )" LABEL "?(:)*( )";
    return value.length <= LONGEST_LABEL && fnmatch(pattern, value.text, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static bool refuse(struct load *load, const char *complaint)
{
    load->records.line = load->totals_line;
    return import_advise(load, ERROR_BAD_TEXT, "Remove it, or say --keep-totals to load it as a row.",
                         "The line is labelled as a total, but %s.", complaint);
}

bool load_add_to_sums(struct load *load)
{
    const struct records *records = &load->records;
    if (load->totals_line > 0 && records->filled > 0)
        return refuse(load, "rows follow it");
    if (load->sums == NULL && (load->sums = calloc(load->mapping->width, sizeof *load->sums)) == NULL)
        return import_out_of_memory(load);
    bool had_sums = load->has_sums;
    size_t numbers = 0;
    size_t sums = 0;
    size_t last_number = 0;
    size_t last_near = 0; /* the last field that is its sum, or would be but for rounding */
    for (size_t i = 0; i < records->filled && i < load->mapping->width; i++) {
        double readings[2];
        if (!value_approximate(&load->notation, records->fields[i].value, readings))
            continue;
        bool is_sum = false;
        for (int mark = 0; mark < 2; mark++) {
            double sum = load->sums[i][mark];
            double error = fabs(readings[mark] - sum);
            is_sum |= error < 1e-9 + 1e-12 * fabs(sum);
            if (error < 0.05 && error < 0.001 * fabs(sum))
                last_near = i;
            load->sums[i][mark] += readings[mark];
        }
        numbers++;
        sums += is_sum;
        last_number = i;
        load->has_sums |= fabs(readings[0]) > 0 || fabs(readings[1]) > 0;
    }
    bool all_sums = numbers > 0 && sums == numbers;
    for (size_t i = 0; had_sums && i < (all_sums ? records->filled : last_near); i++) {
        if (is_label(records->fields[i].value, i < last_number)) {
            load->totals_line = records->line;
            return all_sums ||
                   refuse(load, "its numbers are only nearly or partly the sums of their columns");
        }
    }
    return true;
}
