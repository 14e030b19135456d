/* Calls of the C library, made in the C locale. */
#include "base/c_locale.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* glibc gives a constant object for this one. */
locale_t c_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", NULL);
}

int c_strcasecmp(const char *left, const char *right)
{
    return strcasecmp_l(left, right, c_locale());
}

int c_strncasecmp(const char *left, const char *right, size_t length)
{
    return strncasecmp_l(left, right, length, c_locale());
}

const char *c_strerror(int error)
{
    return strerror_l(error, c_locale());
}

int c_vsnprintf(char *text, size_t size, const char *format, va_list arguments)
{
    locale_t hosts = uselocale(c_locale());
    int length = vsnprintf(text, size, format, arguments);
    uselocale(hosts);
    return length;
}
