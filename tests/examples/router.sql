/* router: moves parcels from the inbox to the outbox, up to ten
 * in a transaction, and gives each the depot for its zip code.
 * The LEFT JOIN keeps a parcel that has no route: its depot is
 * NULL. An inner join would delete it without returning it.
 *
 * CREATE TABLE inbox (parcel LARGEINT NOT NULL, zip CHAR(5));
 * CREATE TABLE routes (zip CHAR(5) PRIMARY KEY, depot CHAR(3));
 * CREATE TABLE outbox (parcel LARGEINT PRIMARY KEY, depot CHAR(3));
 */
#include <stdio.h>

long SQLCODE;

int main(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    ROWSET [10] long long parcel;
    ROWSET [10] char depot[4];
    ROWSET [10] short depot_ind;
    int count;
    VARCHAR message[512];
    EXEC SQL END DECLARE SECTION;

    EXEC SQL WHENEVER SQLERROR GOTO failed;
    EXEC SQL DECLARE arrivals CURSOR WITH HOLD FOR
        SELECT p.parcel, r.depot
        FROM (DELETE FROM STREAM(inbox)
              FOR SKIP CONFLICT ACCESS) AS p
        LEFT JOIN routes r ON r.zip = p.zip;

    EXEC SQL BEGIN WORK;
    EXEC SQL OPEN arrivals;
    for (;;) {
        EXEC SQL FETCH arrivals INTO :parcel, :depot :depot_ind;
        EXEC SQL GET DIAGNOSTICS :count = ROW_COUNT;
        EXEC SQL ROWSET FOR INPUT SIZE :count
            INSERT INTO outbox VALUES (:parcel, :depot :depot_ind);
        EXEC SQL COMMIT WORK;
        printf("routed %d\n", count);
        fflush(stdout);
        EXEC SQL BEGIN WORK;
    }

failed:
    EXEC SQL WHENEVER SQLERROR CONTINUE;
    EXEC SQL GET DIAGNOSTICS EXCEPTION 1 :message = MESSAGE_TEXT;
    fprintf(stderr, "router: %s\n", message);
    EXEC SQL ROLLBACK WORK;
    return 1;
}
