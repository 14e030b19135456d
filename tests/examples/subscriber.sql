/* subscriber NAME: prints each quote, and saves its SYSKEY under
 * NAME. Started again, it goes on from there. It misses no quote,
 * and repeats one only if it died between printing and saving.
 *
 * CREATE TABLE quotes (symbol VARCHAR(8) NOT NULL,
 *                      price NUMERIC(9,2) NOT NULL);
 * CREATE TABLE bookmarks (name VARCHAR(32) PRIMARY KEY,
 *                         last_key LARGEINT NOT NULL);
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long SQLCODE;

EXEC SQL BEGIN DECLARE SECTION;
VARCHAR name[33];
long long last_key;
VARCHAR symbol[9];
NUMERIC(9,2) price; /* an integer: hundredths */
VARCHAR message[512];
EXEC SQL END DECLARE SECTION;

/* Exiting rolls back. */
static void fail(void)
{
    EXEC SQL GET DIAGNOSTICS EXCEPTION 1 :message = MESSAGE_TEXT;
    fprintf(stderr, "subscriber: %s\n", message);
    exit(1);
}

EXEC SQL WHENEVER SQLERROR CALL fail;

int main(int argc, char **argv)
{
    if (argc != 2 || strlen(argv[1]) >= sizeof name) {
        fputs("usage: subscriber NAME (up to 32 bytes)\n", stderr);
        return 2;
    }
    strcpy(name, argv[1]);

    EXEC SQL SELECT last_key INTO :last_key
        FROM bookmarks WHERE name = :name;
    if (SQLCODE == 100) {
        EXEC SQL INSERT INTO bookmarks VALUES (:name, 0);
    }
    EXEC SQL COMMIT WORK;

    EXEC SQL DECLARE feed CURSOR WITH HOLD FOR
        SELECT SYSKEY, symbol, price FROM STREAM(quotes)
        WHERE SYSKEY > :last_key;
    EXEC SQL OPEN feed;
    for (;;) {
        EXEC SQL FETCH feed INTO :last_key, :symbol, :price;
        printf("%s %.2f\n", symbol, price / 100.0);
        if (fflush(stdout) != 0 || ferror(stdout)) {
            fputs("subscriber: Cannot write.\n", stderr);
            return 1;
        }
        EXEC SQL UPDATE bookmarks SET last_key = :last_key
            WHERE name = :name;
        EXEC SQL COMMIT WORK;
    }
}
