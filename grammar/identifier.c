/* Writing names so that the lexer reads them back. */
#include "grammar/identifier.h"

#include "base/characters.h"
#include "grammar/keywords.h"

static bool needs_quotes(struct slice name)
{
    if (name.length == 0 || !character_starts_word(name.data[0]))
        return true;
    for (size_t i = 0; i < name.length; i++) {
        if (!character_is_in_word(name.data[i]) || character_upper(name.data[i]) != name.data[i])
            return true;
    }
    return keyword_is_reserved(name);
}

int identifier_append(struct buffer *buffer, const char *name)
{
    size_t length = strlen(name);
    if (!needs_quotes(slice_of(name, length)))
        return buffer_append_text(buffer, name);

    /* All the room is made first, so that a failure changes nothing. */
    TRY(buffer_reserve(buffer, 2 * length + 3));
    TRY(buffer_append_byte(buffer, '"'));
    for (size_t i = 0; i < length; i++) {
        if (name[i] == '"')
            TRY(buffer_append_byte(buffer, '"'));
        TRY(buffer_append_byte(buffer, name[i]));
    }
    return buffer_append_text(buffer, "\"");
}
