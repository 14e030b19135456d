/* Reporting the progress and the faults of a long task to its callbacks. */
#include "base/observer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

void observer_begin(struct observer *observer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(observer->activity, sizeof observer->activity, format, arguments);
    va_end(arguments);
    observer->activity[utf8_valid_prefix(observer->activity, strlen(observer->activity))] = '\0';
    observer_advance(observer, 0);
}

void observer_advance(struct observer *observer, double fraction)
{
    if (observer->progress != NULL)
        observer->progress(observer->progress_context, observer->activity, fraction < 1 ? fraction : 1);
}

int observer_absorb(struct observer *observer, int status)
{
    if (status != -ERR_DAMAGED && status != -ERR_IO)
        return status;
    observer->fault_count++;
    observer->fault(observer->fault_context);
    diag_forget_error(observer->diag);
    return STATUS_OK;
}
