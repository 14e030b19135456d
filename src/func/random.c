/* Functions that give another value each time: random numbers and UUIDs from the kernel. */
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "func/family.h"

enum {
    CLOCK_FRACTION_BITS = 12 /* of a millisecond, in a UUID of version 7 */
};

static int fill_randomly(struct diag *diag, void *bytes, size_t size)
{
    return getentropy(bytes, size) == 0
               ? STATUS_OK
               : diag_system_error(diag, errno, "read", "the kernel's random numbers");
}

static int random_fraction(const struct call *call, struct diag *diag, struct arena *arena,
                           const struct value *args, struct value *result)
{
    (void)call;
    (void)arena;
    (void)args;
    uint64_t bits;
    TRY(fill_randomly(diag, &bits, sizeof bits));
    *result = value_real(ldexp((double)(bits >> (64 - DBL_MANT_DIG)), -DBL_MANT_DIG));
    return STATUS_OK;
}

/* Milliseconds and their fraction. It rises with each call in this process, even if the clock does not. */
static uint64_t next_uuid_time(void)
{
    static _Atomic uint64_t last;
    uint64_t now = (uint64_t)(((uint128)clock_utc() << CLOCK_FRACTION_BITS) / MILLISECOND);
    uint64_t before = atomic_load(&last);
    while (!atomic_compare_exchange_weak(&last, &before, MAX(now, before + 1)))
        continue;
    return MAX(now, before + 1);
}

/* The variant is the version, of RFC 9562. */
static int new_uuid(const struct call *call, struct diag *diag, struct arena *arena, const struct value *args,
                    struct value *result)
{
    (void)args;
    unsigned char bytes[UUID_SIZE];
    TRY(fill_randomly(diag, bytes, sizeof bytes));
    if (call->function->variant == 7) {
        uint64_t time = next_uuid_time();
        put_u64(bytes, time >> CLOCK_FRACTION_BITS << 16 | (time & ((1U << CLOCK_FRACTION_BITS) - 1)));
    }
    bytes[6] = (unsigned char)((bytes[6] & 0x0F) | call->function->variant << 4);
    bytes[8] = (bytes[8] & 0x3F) | 0x80;
    return call_return_copy(arena, (const char *)bytes, sizeof bytes, result);
}

static int result_type(struct call *call, const struct argument *args, struct diag *diag)
{
    (void)args;
    (void)diag;
    call->result = type_of(call->run == new_uuid ? TYPE_UUID : TYPE_DOUBLE);
    return STATUS_OK;
}

static const struct function functions[] = {
    { .name = "GEN_RANDOM_UUID", .type = result_type, .call = new_uuid, .is_volatile = true, .variant = 4 },
    { .name = "RANDOM", .type = result_type, .call = random_fraction, .is_volatile = true },
    { .name = "UUIDV7", .type = result_type, .call = new_uuid, .is_volatile = true, .variant = 7 },
};

const struct function_family family_random = { functions, COUNT_OF(functions) };
