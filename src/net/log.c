/* A line is one write, so those of several threads do not mix. */
#include "net/log.h"

#include <stdio.h>
#include <time.h>

bool log_line(const char *format, ...)
{
    char text[1024];
    char moment[32];
    struct tm parts;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *at = text; *at != '\0'; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7F || (at[0] == '\xC2' && (at[1] & 0xE0) == 0x80))
            *at = '?';
    }
    (void)strftime(moment, sizeof moment, "%FT%TZ", gmtime_r(&(time_t){ time(NULL) }, &parts));
    (void)fprintf(stderr, "%s mxserve: %s\n", moment, text);
    return false;
}
