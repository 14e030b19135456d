/* Running sums of a file's fields, whatever the types of their columns, and the labels of totals. */
#include "shell/import/total.h"

#include <fnmatch.h>
#include <math.h>

#include "shell/import/value.h"

/* Only ASCII is sure to be matched in either case. */
#define LABEL                                                                                                \
    "@(?(sub)total?([set])|totaal|totaux|sum?(me|ma|a)|gesamt?(summe)|razem|celkem|"                         \
    "Итого|ИТОГО|итого|Всего|ВСЕГО|всего|合计|总计|合計)"

/* Before a sum, other words may go with the label. */
static bool is_label(struct span text, bool before_sum)
{
    return fnmatch(before_sum ? "?(*[ (*])" LABEL "?([ :.)*]*)" : "?(grand )" LABEL "?(:)",
                   span_excerpt(span_trim(text)).text, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static bool refuse(struct records *records, const char *complaint)
{
    return fault_advise(records->input.fault, ERROR_BAD_TEXT,
                        "Remove it, or say --keep-totals to load it as a row.",
                        "The line is labelled as a total, but %s.", complaint);
}

bool totals_add(struct totals *totals, struct records *records)
{
    if (totals->line > 0 && records->filled > 0) {
        records->line = totals->line;
        return refuse(records, "rows follow it");
    }
    bool begun = totals->begun;
    size_t numbers = 0;
    size_t sums = 0;
    size_t last_number = 0;
    size_t last_near = 0; /* the last field that is its sum, or would be but for rounding */
    for (size_t i = 0; i < records->filled && i < totals->width; i++) {
        double readings[2];
        if (!value_approximate(records->fields[i].value, readings))
            continue;
        bool is_sum = false;
        for (int mark = 0; mark < 2; mark++) {
            double sum = totals->sums[i][mark];
            double error = fabs(readings[mark] - sum);
            is_sum |= error < 1e-9 + 1e-12 * fabs(sum);
            if (error < 0.05 && error < 0.001 * fabs(sum))
                last_near = i;
            totals->sums[i][mark] += readings[mark];
        }
        numbers++;
        last_number = i;
        totals->begun |= readings[0] != 0;
        sums += is_sum;
    }
    bool all_sums = numbers > 0 && sums == numbers;
    size_t searched = all_sums ? records->filled : last_near;
    for (size_t i = 0; begun && i < searched; i++) {
        if (is_label(records->fields[i].value, i < last_number)) {
            totals->line = records->line;
            return all_sums ||
                   refuse(records, "its numbers are only nearly or partly the sums of their columns");
        }
    }
    return true;
}
