/* What other families need for making JSON. */
#ifndef FUNC_JSON_BUILD_H
#define FUNC_JSON_BUILD_H

struct argument;
struct buffer;
struct call;
struct diag;
struct type;
struct value;

/* Appends a key and its colon. */
int json_build_key(struct diag *diag, struct buffer *out, const struct type *type, const struct value *key);

/* These type || and - for a JSON operand, and choose what they run. */
int json_concatenation_type(struct call *call, const struct argument *args, struct diag *diag);
int json_removal_type(struct call *call, const struct argument *args, struct diag *diag);

#endif
