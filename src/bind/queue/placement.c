/* The refusals that keep streams and embedded statements meaningful. A stream has no end, so nothing may wait
 * for all of it; an embedded statement takes rows, so it must run once and be the outer side. */
#include "bind/queue/placement.h"

#include "bind/queue/outer_filter.h"

struct refusal {
    enum error_number number;
    const char *message; /* NULL if the use is allowed */
};

static const struct {
    struct refusal stream;
    struct refusal embedded;
} REFUSALS[] = {
    [USE_IN_SUBQUERY] = {
        { ERR_STREAM_IN_SUBQUERY,
          "A stream never ends, so it cannot be in a subquery. Read the table without STREAM, or join the "
          "stream in the outermost FROM." },
        { ERR_EMBEDDED_IN_SUBQUERY,
          "An embedded UPDATE or DELETE cannot be in a subquery. Join it in the outermost FROM." },
    },
    [USE_GROUPED] = {
        { ERR_STREAM_GROUPED,
          "A stream never ends, so it cannot be grouped, aggregated or made DISTINCT. Read the table without "
          "STREAM, or total the rows as you fetch them." },
        { ERR_EMBEDDED_GROUPED,
          "The rows of an embedded UPDATE or DELETE cannot be grouped, aggregated or made DISTINCT. INSERT "
          "them into a table and query that, or total them as you fetch them." },
    },
    [USE_RIGHT_OF_LEFT_JOIN] = {
        { ERR_STREAM_LEFT_JOIN,
          "A stream cannot be on the side of a join that is filled with NULLs. Write STREAM(...) LEFT JOIN "
          "the other table, or an inner join." },
        { ERR_EMBEDDED_LEFT_JOIN,
          "An embedded UPDATE or DELETE cannot be on the side of a join that is filled with NULLs. Write it "
          "on the left of a LEFT JOIN, or in an inner join." },
    },
    [USE_LEFT_OF_RIGHT_JOIN] = {
        { ERR_STREAM_RIGHT_JOIN,
          "A stream cannot be on the left of a RIGHT or FULL JOIN, where it is filled with NULLs. Write LEFT "
          "JOIN or an inner join." },
        { ERR_EMBEDDED_RIGHT_JOIN,
          "An embedded UPDATE or DELETE cannot be on the left of a RIGHT or FULL JOIN, where it is filled "
          "with NULLs. Write LEFT JOIN or an inner join." },
    },
    [USE_IN_UNION_ALL] = {
        .embedded = { ERR_EMBEDDED_SET_OPERATION,
                      "An embedded UPDATE or DELETE cannot be part of a UNION ALL. Give it a cursor of its "
                      "own." },
    },
    [USE_IN_OTHER_SET_OPERATION] = {
        { ERR_STREAM_SET_OPERATION,
          "A stream never ends, so it cannot be part of INTERSECT, EXCEPT or a UNION that removes duplicates. "
          "Write UNION ALL, or filter the stream with EXISTS." },
        { ERR_EMBEDDED_SET_OPERATION,
          "An embedded UPDATE or DELETE cannot be part of UNION, INTERSECT or EXCEPT. Give it a cursor of its "
          "own, and pick its rows with EXISTS in its WHERE." },
    },
    [USE_INSERTED] = {
        .stream = { ERR_STREAM_IN_INSERT,
                    "An INSERT from a stream would never end. Leave out STREAM to take the rows that are there "
                    "now, or fetch from the stream and insert each row." },
    },
    [USE_WITH_OFFSET] = {
        .embedded = { ERR_UNSUPPORTED,
                      "OFFSET over an embedded UPDATE or DELETE would take rows and not return them. Pick the "
                      "rows with the WHERE inside its parentheses." },
    },
    [USE_LATERAL] = {
        { ERR_STREAM_IN_SUBQUERY, "A stream never ends, so it cannot be read again for each row of the tables before it. Put it first, and make those LATERAL." },
        { ERR_EMBEDDED_IN_SUBQUERY, "An embedded UPDATE or DELETE runs once, so it cannot read the tables before it. Put it first, and make those LATERAL." },
    },
    [USE_WINDOWED] = {
        { ERR_STREAM_SEQUENCE, "A stream never ends, so window functions, SEQUENCE BY, SAMPLE and DISTINCT ON are not supported over it. Read the table without STREAM, or in a LATERAL query for each row." },
        { ERR_EMBEDDED_SEQUENCE, "Window functions, SEQUENCE BY, SAMPLE and DISTINCT ON are not supported over an embedded UPDATE or DELETE, whose rows they would take ahead or drop. INSERT the rows into a table and query that." },
    },
    [USE_RECURSIVE] = {
        { ERR_UNSUPPORTED, "A stream is not supported in a recursive query. Join the stream to a LATERAL query that has the recursion." },
        { ERR_UNSUPPORTED, "An embedded UPDATE or DELETE is not supported in a recursive query. Join it to a LATERAL query that has the recursion." },
    },
[USE_MERGED] = {
        { ERR_UNSUPPORTED, "A stream is not supported in MERGE, UPDATE ... FROM or DELETE ... USING, which would never end. Fetch from the stream, and run the statement for each row." },
        { ERR_UNSUPPORTED, "An embedded UPDATE or DELETE is not supported in MERGE, UPDATE ... FROM or DELETE ... USING, where a row that changes nothing would be lost. Write INSERT ... SELECT ... ON CONFLICT." },
    },
    [USE_UNUSED] = {
        .embedded = { ERR_UNSUPPORTED,
                      "The statement never reads this named query, so its embedded UPDATE or DELETE would not "
                      "run. Name it in FROM, or run it as a statement of its own." },
    },
};

int placement_check(struct binder *binder, enum relation_use use, struct flow flow, struct span span)
{
    const struct refusal *refusal = NULL;
    if (flow.stream && REFUSALS[use].stream.message != NULL)
        refusal = &REFUSALS[use].stream;
    else if (flow.embedded && REFUSALS[use].embedded.message != NULL)
        refusal = &REFUSALS[use].embedded;
    return refusal == NULL ? STATUS_OK
                           : diag_error_at(binder->diag, refusal->number, span, "%s", refusal->message);
}

int placement_check_join(struct binder *binder, enum ast_join_kind kind, struct flow left, struct flow right,
                         struct span span)
{
    if (left.stream && right.stream) {
        return diag_error_at(
            binder->diag, ERR_TWO_STREAMS, span,
            "Two streams cannot be joined. Read one of the tables without STREAM, or combine "
            "the streams with UNION ALL.");
    }
    if ((left.stream || left.embedded) && (right.stream || right.embedded)) {
        if (binder->refused_join != ERR_STREAM_AND_EMBEDDED) {
            binder->refused_join = left.stream || right.stream ? ERR_STREAM_AND_EMBEDDED : ERR_TWO_EMBEDDED;
            binder->refused_join_span = span;
        }
        return STATUS_OK;
    }
    if (kind == AST_JOIN_LEFT || kind == AST_JOIN_FULL)
        TRY(placement_check(binder, USE_RIGHT_OF_LEFT_JOIN, right, span));
    if (kind == AST_JOIN_RIGHT || kind == AST_JOIN_FULL)
        TRY(placement_check(binder, USE_LEFT_OF_RIGHT_JOIN, left, span));
    return STATUS_OK;
}

int placement_check_order(struct binder *binder, struct flow flow, struct span span)
{
    if (!flow.stream_union)
        return STATUS_OK;
    return diag_error_at(
        binder->diag, ERR_STREAM_UNION_ORDER, span,
        "A union of streams returns rows as they come, and cannot be ordered. Leave out ORDER "
        "BY, or give each stream a cursor of its own.");
}

/* These two wait for the end, since a join of two streams further on is to be reported first. */
static int check_refused_join(struct binder *binder)
{
    if (binder->refused_join == ERR_STREAM_AND_EMBEDDED)
        return diag_error_at(
            binder->diag, ERR_STREAM_AND_EMBEDDED, binder->refused_join_span,
            "A stream cannot be joined to an embedded UPDATE or DELETE. Read the table without "
            "STREAM, or run the change as a statement of its own for each row.");
    if (binder->refused_join == ERR_TWO_EMBEDDED)
        return diag_error_at(binder->diag, ERR_TWO_EMBEDDED, binder->refused_join_span,
                             "Two embedded statements cannot be joined. Run them one after the other in a "
                             "transaction.");
    return STATUS_OK;
}

int placement_check_statement(struct binder *binder)
{
    TRY(check_refused_join(binder));
    const struct bound_statement *statement = binder->statement;
    if (statement->embedded == NULL)
        return STATUS_OK;
    const struct source *changed = statement->embedded->source;
    const struct source *filled = statement->change == NULL ? NULL : statement->change->source;
    const char *name = changed->table->layout.name;
    for (int i = 0; i < statement->source_count; i++) {
        const struct source *source = statement->sources[i];
        if (source->table == changed->table && source != changed && source != filled) {
            return diag_error_at(
                binder->diag, ERR_EMBEDDED_TABLE_READ, source->span,
                "The statement reads %s while its embedded UPDATE or DELETE changes it. Read "
                "the table in a statement of its own.",
                name);
        }
    }
    return outer_filter_check(binder);
}
