/* The format file, which makes a directory a database and says which version of the stored format it has. */
#ifndef STORAGE_OS_FORMAT_H
#define STORAGE_OS_FORMAT_H

struct diag;
struct directory;

#define FORMAT_FILE "format"
#define NEW_FORMAT_FILE "format.mxengine-new"
#define UNFINISHED_FILE "backup.unfinished"

enum {
    FORMAT_VERSION = 2
};

/* An error unless the path holds a database. */
int format_require(struct diag *diag, const char *path);

/* With the directory locked: accepts a database of ours, or begins to create one and gives version 0. */
int format_inspect(struct directory *directory, struct diag *diag, int *version);

/* These write the file under the name of a marker, and rename it. */
int format_begin(struct directory *directory, struct diag *diag, const char *marker);
int format_finish(struct directory *directory, struct diag *diag, const char *marker);

/* Before anything is stored that an older release would take for damage. One byte changes, in place. */
int format_raise(struct directory *directory, struct diag *diag);

#endif
