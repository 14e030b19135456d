/* Macros that any file of the shell may use. */
#ifndef SHELL_BASE_MACROS_H
#define SHELL_BASE_MACROS_H

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#endif
