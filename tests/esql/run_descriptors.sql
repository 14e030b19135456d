/* SQL descriptors. */
#include <stdint.h>
#include <string.h>

#include "run.h"

static long SQLCODE;
EXEC SQL BEGIN DECLARE SECTION;
static int count, type, length, precision, scale, nullable, code, number;
static short indicator;
static long address;
static NUMERIC(9,2) price;
static VARCHAR name[20], text[60], output[4] = "out";
EXEC SQL END DECLARE SECTION;

static void describing(void)
{
    EXEC SQL PREPARE s FROM 'SELECT k, price, tag, born, doc FROM described WHERE k > ? AND tag <> ?';
    EXEC SQL DESCRIBE OUTPUT s USING SQL DESCRIPTOR :output;
    EXEC SQL GET DESCRIPTOR 'OUT' :count = COUNT;
    EXEC SQL GET DESCRIPTOR :output VALUE 2 :type = TYPE, :precision = PRECISION, :scale = SCALE, :name = NAME,
        :nullable = NULLABLE;
    same("DESCRIBE OUTPUT", "5: 2 9 2 PRICE 1", "%d: %d %d %d %s %d", count, type, precision, scale, name, nullable);
    EXEC SQL GET DESCRIPTOR :output VALUE 4 :type = TYPE, :code = DATETIME_CODE, :length = LENGTH;
    same("a datetime has a code", "9 1 10", "%d %d %d", type, code, length);
    EXEC SQL DESCRIBE INPUT s USING SQL DESCRIPTOR inputs;
    EXEC SQL GET DESCRIPTOR inputs :count = COUNT;
    same("DESCRIBE INPUT", "2", "%d", count);
    EXEC SQL ALLOCATE DESCRIPTOR small WITH MAX 1;
    EXEC SQL DESCRIBE s USING SQL DESCRIPTOR small;
    same("it must have room", "1", "%d", SQLCODE < 0);
    EXEC SQL DEALLOCATE DESCRIPTOR small;
    EXEC SQL GET DESCRIPTOR small :count = COUNT;
    same("one that is deallocated is gone", "-8803", "%ld", SQLCODE);
}

static void data(void)
{
    EXEC SQL DECLARE c CURSOR FOR s;
    EXEC SQL SET DESCRIPTOR inputs VALUE 1 VARIABLE_DATA = 0;
    EXEC SQL OPEN c USING SQL DESCRIPTOR inputs;
    same("each input needs its data", "-8830", "%ld", SQLCODE);
    EXEC SQL SET DESCRIPTOR inputs VALUE 2 VARIABLE_DATA = 'none', INDICATOR_DATA = 0;
    EXEC SQL OPEN c USING SQL DESCRIPTOR inputs;
    EXEC SQL FETCH c INTO SQL DESCRIPTOR :output;
    EXEC SQL GET DESCRIPTOR :output VALUE 2 :price = VARIABLE_DATA;
    EXEC SQL GET DESCRIPTOR :output VALUE 3 :name = VARIABLE_DATA, :length = RETURNED_LENGTH;
    EXEC SQL GET DESCRIPTOR :output VALUE 5 :text = VARIABLE_DATA, :type = TYPE;
    same("a row is fetched into it", "150 é 1 12 {\"a\": 1}", "%d %s %d %d %s", (int)price, name, length, type, text);
    EXEC SQL FETCH c INTO SQL DESCRIPTOR :output;
    EXEC SQL GET DESCRIPTOR :output VALUE 2 :price = VARIABLE_DATA, :indicator = INDICATOR_DATA;
    same("a NULL shows in INDICATOR_DATA", "0 -1", "%ld %d", SQLCODE, indicator);
    EXEC SQL GET DESCRIPTOR :output VALUE 2 :price = VARIABLE_DATA;
    same("and is an error without it", "-8420", "%ld", SQLCODE);
    EXEC SQL CLOSE c;
}

static void pointers(void)
{
    int32_t keys[3] = { 5, 6, 7 };
    char tags[3][4] = { "a", "b", "c" };
    short nulls[3] = { 0, -1, 0 };
    char fixed[6] = "*****";
    EXEC SQL PREPARE s FROM 'INSERT INTO described (k, tag) VALUES (?[3], ?[3])';
    EXEC SQL DESCRIBE INPUT s USING SQL DESCRIPTOR inputs;
    address = (long)keys;
    EXEC SQL SET DESCRIPTOR inputs VALUE 1 VARIABLE_POINTER = :address, ROWSET_VAR_LAYOUT_SIZE = 4;
    address = (long)tags;
    EXEC SQL SET DESCRIPTOR inputs VALUE 2 VARIABLE_POINTER = :address, ROWSET_VAR_LAYOUT_SIZE = 4;
    address = (long)nulls;
    EXEC SQL SET DESCRIPTOR inputs VALUE 2 INDICATOR_POINTER = :address, ROWSET_IND_LAYOUT_SIZE = 2;
    EXEC SQL EXECUTE s USING SQL DESCRIPTOR inputs;
    same("pointers give a rowset", "5,a; 6,NULL; 7,c", "%s", rows_of("SELECT k, tag FROM described WHERE k > 2"));

    EXEC SQL PREPARE s FROM 'SELECT tag FROM described WHERE k = 5';
    address = (long)fixed;
    EXEC SQL SET DESCRIPTOR :output COUNT = 1;
    EXEC SQL SET DESCRIPTOR :output VALUE 1 TYPE = 1, LENGTH = 3, VARIABLE_POINTER = :address;
    EXEC SQL EXECUTE s INTO SQL DESCRIPTOR :output;
    same("a CHAR at a pointer takes its LENGTH and no more", "a  **", "%s", fixed);
    number = 1;
    EXEC SQL SET DESCRIPTOR :output VALUE 1 VARIABLE_POINTER = :number;
    same("an int cannot hold a pointer", "-15015", "%ld", SQLCODE);
    EXEC SQL SET DESCRIPTOR :output VALUE 1 TYPE = 77;
    same("a TYPE must be known", "-8830", "%ld", SQLCODE);
}

void test_descriptors(void)
{
    given("CREATE TABLE described (k INT PRIMARY KEY, price NUMERIC(9,2), tag VARCHAR(3), born DATE, doc JSON);"
          "INSERT INTO described VALUES (1, 1.5, 'é', '2026-01-31', '{\"a\":1}'), (2, NULL, 'b', NULL, NULL)");
    EXEC SQL ALLOCATE DESCRIPTOR GLOBAL :output WITH MAX 10;
    EXEC SQL ALLOCATE DESCRIPTOR inputs;
    describing();
    data();
    pointers();
}
