/* What can be granted. The numbers are stored. */
#ifndef AST_PRIVILEGE_H
#define AST_PRIVILEGE_H

enum privilege {
    PRIVILEGE_SELECT = 1,
    PRIVILEGE_INSERT = 2,
    PRIVILEGE_UPDATE = 4,
    PRIVILEGE_DELETE = 8,
    PRIVILEGE_TRUNCATE = 16,
    PRIVILEGE_USAGE = 32, /* of a sequence or a subscription */
    ALL_PRIVILEGES = 63
};

/* Of the lowest in a set. */
static inline const char *privilege_name(unsigned privileges)
{
    static const char *const names[] = { "SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "USAGE" };
    return names[__builtin_ctz(privileges)];
}

#endif
