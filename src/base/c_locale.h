/* The C locale, for those calls of the C library that would otherwise follow the host program's: in Turkish
 * the capital of i is not I, and in German a half is 0,5. tests/project/exports.sh refuses their plain forms.
 */
#ifndef BASE_C_LOCALE_H
#define BASE_C_LOCALE_H

#include <locale.h>
#include <stdarg.h>
#include <stddef.h>

/* For strtod_l, isalpha_l and their like. It cannot fail, and is not to be freed. */
locale_t c_locale(void);

/* Only ASCII letters have another case. */
int c_strcasecmp(const char *left, const char *right);
int c_strncasecmp(const char *left, const char *right, size_t length);

const char *c_strerror(int error);

__attribute__((format(printf, 3, 0))) int c_vsnprintf(char *text, size_t size, const char *format,
                                                      va_list arguments);

#endif
