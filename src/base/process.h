/* Naming a process to another. A pid means something only in its own pid namespace: in a container beside it,
 * the same number is some other process. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include <stdint.h>

/* The pid and its namespace, in one word that shared memory can hold. */
uint64_t process_self(void);

/* 0 if the process is in another namespace than this one. */
int process_pid(uint64_t process);

/* What follows the word "process" in a message: "12", or "12 of another pid namespace". */
struct process_name {
    char text[48];
};
struct process_name process_name(uint64_t process);

#endif
