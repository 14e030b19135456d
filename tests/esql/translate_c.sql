/* The C around the statements: what must be left alone, declarations, and scopes. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define NAME_LENGTH 8
#define ROWS (1 + 2)

/* EXEC SQL nonsense in a comment; */
// EXEC SQL nonsense in another;
#if 0
EXEC SQL nonsense that is not compiled; {
#ifdef NESTED
#else
EXEC SQL nor this;
#endif
#endif

typedef long long ticket;
struct outside {
    int number;
    long SQLCODE;
};

long SQLCODE;

EXEC SQL MODULE cat.sch.scanning NAMES ARE ISO88591;
exec sql begin declare section;
static int level = 1, other = 2; /* a comment; with a semicolon */
extern int defined_below;
const char greeting[] = "a;b";
typedef struct point {
    short x, y;
    VARCHAR label[NAME_LENGTH + 1];
#ifdef NEVER
    int absent;
#endif
    struct point *next;
} point;
exec sql end declare section;

int defined_below = 7;

EXEC SQL DECLARE global_level CURSOR FOR VALUES (:level);
EXEC SQL WHENEVER SQLERROR CALL failed;

static void failed(void)
{
    printf("failed with %ld\n", SQLCODE);
}

static void text_is_left_alone(void)
{
    const char quote = '"', *text = "EXEC SQL \"COMMIT\"; \
/* still text";
    int EXEC = 1, NOEXEC_SQL = 2;
    printf("%c %s %d\n", quote, text, EXEC + NOEXEC_SQL);
}

static void text_stays_text(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    VARCHAR text[80];
    EXEC SQL END DECLARE SECTION;
    EXEC /* between the words */
    SQL SELECT 'it''s "q" \n ??/ ??= */ /* -- // :level ; %s é' -- not the end; it's a comment
        || :greeting /* nor this; */ // nor this; ??/
        AS "odd "" ; name" \
        INTO :text;
    puts(text);
}

static void types(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    NUMERIC(4, 2) small = 1234;
    unsigned NUMERIC(9) middle;
    numeric(18,
            3) large;
    DECIMAL(5, 2) digits;
    DATE day = "2026-01-31", next_day;
    TIME(6) moment;
    TIMESTAMP stamp;
    INTERVAL DAY(3) TO SECOND(2) span;
    PIC X(3) code;
    PIC S9(3)V99 COMP price;
    VARCHAR(4) brief;
    char CHARACTER SET IS ISO88591 latin[4];
    ticket serial;
    uint16_t port;
    enum { RED, GREEN } colour = GREEN;
    struct {
        short len;
        char val[6];
    } counted;
    EXEC SQL END DECLARE SECTION;
    printf("%d %d %d %d %d %d %d %d %d\n", (int)sizeof small, (int)sizeof large, (int)sizeof digits,
           (int)sizeof next_day, (int)sizeof moment, (int)sizeof stamp, (int)sizeof span, (int)sizeof code,
           (int)sizeof brief);
    EXEC SQL SELECT 5, :small * 2, :day + INTERVAL '1' DAY, 1.5, 'abc', 9000000000, 65535, :colour, 'four'
             INTO :middle, :large, :next_day, :price, :latin, :serial, :port, :small, :counted;
    printf("%lu %lld %.10s %ld %.3s %lld %d %d %.*s\n", middle, large, next_day, price, latin, serial, port,
           small, counted.len, counted.val);
}

static void members(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    point corners[2], first, *chosen = &corners[1];
    struct outside plain;
    int start = 1, end = 2, order;
    short flag, select;
    EXEC SQL END DECLARE SECTION;
    first.next = chosen;
    EXEC SQL SELECT :start, :end, 'north', :defined_below, CAST(NULL AS INT), :other
             INTO :first.x, :chosen->y, :first.next->label, :plain.number, :order INDICATOR :flag,
                  :corners[0].x:select;
    printf("%d %d %s %d %d %d %d\n", first.x, corners[1].y, corners[1].label, plain.number, flag, corners[0].x,
           select);
}

static void rowsets(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    ROWSET [ROWS] int numbers = { 10, 20, 30 }, found, places;
    ROWSET [ROWS] VARCHAR words[6] = { "ten", "score", "more" };
    ROWSET [ROWS] short flags = { 0, -1, 0 };
    ROWSET [2] DATE days;
    int size = 2, count;
    EXEC SQL END DECLARE SECTION;
    EXEC SQL CREATE TABLE t (n INT, word VARCHAR(5));
    EXEC SQL ROWSET FOR INPUT SIZE :size INSERT INTO t VALUES (:numbers, :words :flags) ATOMIC;
    EXEC SQL SELECT COUNT(*), COUNT(word) INTO :count, :size FROM t;
    printf("%d %d %d %d\n", (int)sizeof days, (int)sizeof days[0], count, size);
    numbers[0] = 5;
    EXEC SQL ROWSET FOR INPUT SIZE 3, KEY BY place SELECT n, place INTO :found, :places FROM t WHERE n = :numbers;
    EXEC SQL GET DIAGNOSTICS :count = ROW_COUNT;
    printf("%d %d %d\n", count, found[0], places[0]);
    EXEC SQL SELECT [FIRST :size] n INTO :count FROM t ORDER BY n DESC;
    EXEC SQL SET TABLE * STREAM TIMEOUT :size;
    printf("%d\n", count);
}

static void hidden_by_parameter(double level)
{
    EXEC SQL BEGIN DECLARE SECTION;
    double twice;
    EXEC SQL END DECLARE SECTION;
    EXEC SQL SELECT :level * 2 INTO :twice;
    printf("%.1f\n", twice);
}

static void scopes(void)
{
    EXEC SQL BEGIN DECLARE SECTION;
    VARCHAR seen[20];
    EXEC SQL END DECLARE SECTION;
#ifdef NEVER
    if (0) {
#else
    if (1) {
#endif
        EXEC SQL BEGIN DECLARE SECTION;
        VARCHAR level[] = "inner";
        EXEC SQL END DECLARE SECTION;
        EXEC SQL SELECT :level INTO :seen;
        puts(seen);
    }
    for (double level = 0.5; level < 1; level++)
        EXEC SQL VALUES (CAST(CAST(:level AS NUMERIC(2, 1)) AS VARCHAR(9))) INTO :seen;
    puts(seen);
    other = other < 0 ? 0 : NAME_LENGTH * level;
    EXEC SQL SELECT CAST(:level AS VARCHAR(9)) INTO :seen;
    puts(seen);
}

static void cursor_from_file_scope(void)
{
    level = 42;
    EXEC SQL OPEN global_level;
    level = 0;
    EXEC SQL FETCH NEXT FROM "GLOBAL_LEVEL" INTO :other;
    EXEC SQL CLOSE Global_Level;
    printf("%d\n", other);
}

static void statements_as_bodies(int choice)
{
    if (choice)
        EXEC SQL VALUES (1) INTO :other;
    else
        EXEC SQL VALUES (2) INTO :other;
    if (!choice)
        EXEC SQL WHENEVER NOT FOUND CONTINUE;
    printf("%d\n", other);
    do
        EXEC SQL VALUES (:other + 1) INTO :other;
    while (other < 5);
    switch (choice) {
    case 1:
        EXEC SQL VALUES (:other * 2) INTO :other;
        break;
    default:
        goto last;
    }
    printf("%d\n", other);
last:
    EXEC SQL WHENEVER NOT FOUND CONTINUE;
}

int main(void)
{
    text_is_left_alone();
    text_stays_text();
    types();
    members();
    rowsets();
    hidden_by_parameter(1.25);
    scopes();
    cursor_from_file_scope();
    statements_as_bodies(1);
    statements_as_bodies(0);
    return 0;
}
