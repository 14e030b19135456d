/* The part of a commit's batch that goes to the change logs. */
#ifndef TXN_COMMIT_BUILD_LOG_H
#define TXN_COMMIT_BUILD_LOG_H

#include <stdbool.h>

struct commit;
struct committer;
struct write_tree;

/* For the tree of a table's rows. `is_in_order` says that its keys ascend in the order of their first writes.
 */
int commit_build_logs(struct committer *committer, struct commit *commit, struct write_tree *rows,
                      bool is_in_order);

#endif
