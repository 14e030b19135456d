/* Digests, by libmd, and bytes in hexadecimal. A string is taken as its UTF-8. */
#include <md5.h>
#include <sha2.h>
#include <string.h>
#include <sys/types.h>

#include "func/family.h"
#include "value/text.h"

static int return_hex(const struct call *call, struct diag *diag, struct arena *arena, struct slice bytes,
                      struct value *result)
{
    char *out;
    TRY(call_make_room(call, diag, arena, (int128)bytes.length * 2, &out, result));
    text_put_hex(out, bytes);
    for (size_t i = 0; i < bytes.length * 2; i++)
        out[i] = text_ascii_case(out[i], LETTERS_LOWER);
    return STATUS_OK;
}

static int md5(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
               struct value *result)
{
    MD5_CTX context;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&context);
    if (args[0].bytes.length > 0)
        MD5Update(&context, (const uint8_t *)args[0].bytes.data, args[0].bytes.length);
    MD5Final(digest, &context);
    return return_hex(call, diag, arena, slice_of(digest, sizeof digest), result);
}

static int sha256(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                  struct value *result)
{
    (void)call;
    (void)diag;
    SHA2_CTX context;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *)args[0].bytes.data, args[0].bytes.length);
    SHA256Final(digest, &context);
    return call_return_copy(arena, (const char *)digest, sizeof digest, result);
}

static int digest_type(struct call *call, const struct argument *args, struct diag *diag)
{
    call->result = call->run == md5 ? call_text_type(MD5_DIGEST_STRING_LENGTH - 1) : type_of(TYPE_BYTEA);
    return type_is_binary(&call->arg_types[0]) ? STATUS_OK : argument_text(call, args, 0, diag);
}

static int encode(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                  struct value *result)
{
    return return_hex(call, diag, arena, args[0].bytes, result);
}

static int encode_type(struct call *call, const struct argument *args, struct diag *diag)
{
    if (strcmp(argument_word(call, args, 1).text, "HEX") != 0)
        return diag_error(diag, ERR_UNSUPPORTED, "ENCODE to anything but 'hex' is not supported.");
    if (argument_adapts(call, args, 0))
        call->arg_types[0] = type_of(TYPE_BYTEA);
    call->result = type_of(TYPE_VARCHAR);
    return type_is_binary(&call->arg_types[0]) ? STATUS_OK : argument_text(call, args, 0, diag);
}

static const struct function functions[] = {
    { .name = "ENCODE", .min_args = 2, .max_args = 2, .type = encode_type, .call = encode },
    { .name = "MD5", .min_args = 1, .max_args = 1, .type = digest_type, .call = md5 },
    { .name = "SHA256", .min_args = 1, .max_args = 1, .type = digest_type, .call = sha256 },
};

const struct function_family family_digests = { functions, COUNT_OF(functions) };
