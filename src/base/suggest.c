/* Near names, by edit distance: an added, missing or changed character, or two neighbours swapped, is one
 * edit. The case of ASCII letters is free. */
#include "base/suggest.h"

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/utf8.h"

enum {
    CHARACTERS_PER_EDIT = 3,
    MOST_EDITS = 3
};

struct letters {
    int count;
    uint32_t at[LIMIT_NAME_CHARACTERS];
};

/* False if the text is too long to be a name. */
static bool fold(const char *text, struct letters *letters)
{
    size_t length = strlen(text);
    letters->count = 0;
    for (size_t offset = 0; offset < length;) {
        if (letters->count == LIMIT_NAME_CHARACTERS)
            return false;
        uint32_t letter = 0;
        offset += utf8_decode(text + offset, length - offset, &letter);
        letters->at[letters->count++] = letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
    }
    return true;
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int edit_distance(const struct letters *a, const struct letters *b)
{
    int rows[3][LIMIT_NAME_CHARACTERS + 1] = { { 0 } };
    for (int j = 0; j <= b->count; j++)
        rows[0][j] = j;
    for (int i = 1; i <= a->count; i++) {
        int *row = rows[i % 3];
        const int *above = rows[(i + 2) % 3];
        const int *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (int j = 1; j <= b->count; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + (a->at[i - 1] != b->at[j - 1]));
            if (i > 1 && j > 1 && a->at[i - 1] == b->at[j - 2] && a->at[i - 2] == b->at[j - 1])
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a->count % 3][b->count];
}

void suggest_consider(struct suggestion *suggestion, const char *candidate)
{
    struct letters wanted;
    struct letters offered;
    if (strcmp(suggestion->wanted, candidate) == 0 || !fold(suggestion->wanted, &wanted) ||
        !fold(candidate, &offered))
        return;
    int longer = wanted.count > offered.count ? wanted.count : offered.count;
    int allowed = least(longer / CHARACTERS_PER_EDIT, MOST_EDITS);
    if (suggestion->best != NULL)
        allowed = least(allowed, suggestion->distance - 1);
    if (abs(wanted.count - offered.count) > allowed)
        return;
    int distance = edit_distance(&wanted, &offered);
    if (distance <= allowed) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

static bool is_plain(const char *name)
{
    return name[0] >= 'A' && name[0] <= 'Z' &&
           name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")] == '\0';
}

void suggest_append(const struct suggestion *suggestion, struct diag *diag)
{
    if (suggestion->best == NULL)
        return;
    if (is_plain(suggestion->best)) {
        diag_append(diag, "Did you mean %s?", suggestion->best);
        return;
    }
    char doubled[4 * LIMIT_NAME_CHARACTERS + 1]; /* a character takes at most four bytes, a quote two */
    size_t length = 0;
    for (const char *at = suggestion->best; *at != '\0'; at++) {
        if (*at == '"')
            doubled[length++] = '"';
        doubled[length++] = *at;
    }
    diag_append(diag, "Did you mean \"%.*s\"?", (int)length, doubled);
}
