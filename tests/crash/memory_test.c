/* Fails the allocations of each scene in turn; see trial.h. */
#include "tests/crash/heap.h"
#include "tests/crash/trial.h"

enum {
    USUAL_SAMPLE = 8
};

static bool explains(int code, const char *message)
{
    (void)message;
    return code == MX_NO_MEMORY;
}

int main(int argc, char **argv)
{
    struct hazard hazard = {
        .request = "allocation",
        .sample = crew_setting("MX_ALLOCATIONS", USUAL_SAMPLE),
        .only = crew_setting("MX_ALLOCATION", 0),
        .fail_at = heap_fail_at,
        .recover = heap_recover,
        .explains = explains,
    };
    return trial_walk(&hazard, argc, argv);
}
