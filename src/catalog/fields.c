/* Writing and reading tagged fields. */
#include "catalog/fields.h"

#include "base/utf8.h"

static void field_put_bytes(struct field_writer *writer, int tag, struct slice bytes)
{
    if (writer->status == STATUS_OK)
        writer->status = buffer_append_varint(&writer->bytes, (uint64_t)tag);
    if (writer->status == STATUS_OK)
        writer->status = buffer_append_counted(&writer->bytes, bytes);
}

void field_put_text(struct field_writer *writer, int tag, const char *text)
{
    if (text != NULL)
        field_put_bytes(writer, tag, slice_of_string(text));
}

void field_put_number(struct field_writer *writer, int tag, uint64_t number)
{
    char varint[VARINT_MAX_SIZE];
    if (number != 0)
        field_put_bytes(writer, tag, slice_of(varint, put_varint(varint, number)));
}

void field_put_nested(struct field_writer *writer, int tag, struct field_writer *nested)
{
    writer->status = first_error(writer->status, nested->status);
    field_put_bytes(writer, tag, buffer_slice(&nested->bytes));
    buffer_free(&nested->bytes);
}

void field_note(struct field_reader *reader, int status)
{
    reader->status = first_error(reader->status, status);
}

void field_require(struct field_reader *reader, bool condition)
{
    if (!condition)
        field_note(reader, -ERR_DAMAGED);
}

bool field_take_bytes(struct field_reader *reader, int tag, struct slice *bytes)
{
    struct slice rest = reader->rest;
    uint64_t next_tag = 0;
    if (reader->status != STATUS_OK || !take_varint(&rest, &next_tag) || next_tag != (uint64_t)tag ||
        !take_counted(&rest, bytes))
        return false;
    reader->rest = rest;
    return true;
}

const char *field_take_text(struct field_reader *reader, int tag)
{
    struct slice bytes;
    if (!field_take_bytes(reader, tag, &bytes))
        return NULL;
    field_require(reader, utf8_valid_prefix(bytes.data, bytes.length) == bytes.length &&
                              memchr(bytes.data, '\0', bytes.length) == NULL);
    const char *text = arena_strndup(reader->arena, bytes.data, bytes.length);
    if (text == NULL)
        field_note(reader, STATUS_NO_MEMORY);
    return text;
}

uint64_t field_take_number(struct field_reader *reader, int tag, uint64_t most)
{
    struct slice bytes;
    uint64_t number = 0;
    if (!field_take_bytes(reader, tag, &bytes))
        return 0;
    field_require(reader, take_varint(&bytes, &number) && bytes.length == 0 && number <= most);
    return reader->status == STATUS_OK ? number : 0;
}

bool field_take_flag(struct field_reader *reader, int tag)
{
    return field_take_number(reader, tag, 1) == 1;
}

bool field_take_nested(struct field_reader *reader, int tag, struct field_reader *nested)
{
    *nested = (struct field_reader){ .arena = reader->arena };
    return field_take_bytes(reader, tag, &nested->rest);
}

int field_end(struct field_reader *reader)
{
    field_require(reader, reader->rest.length == 0);
    return reader->status;
}
