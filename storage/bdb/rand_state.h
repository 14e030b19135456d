/* Berkeley DB calls srand and rand whenever it makes an environment or a file. Between these two calls the
 * C library's generator has a state of ours, so that the host's sequence goes on afterwards where it was.
 * They nest, across threads too. */
#ifndef STORAGE_BDB_RAND_STATE_H
#define STORAGE_BDB_RAND_STATE_H

void rand_state_set_aside(void);
void rand_state_restore(void);

#endif
