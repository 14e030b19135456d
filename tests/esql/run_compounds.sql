/* Compound statements, SET of host variables, and triggers in embedded SQL. */
#include "run.h"

static long SQLCODE;
EXEC SQL BEGIN DECLARE SECTION;
static char SQLSTATE[6];
static int account, amount, balance;
static VARCHAR verdict[10];
EXEC SQL END DECLARE SECTION;

static const char *withdraw(int from, int wanted)
{
    account = from;
    amount = wanted;
    EXEC SQL BEGIN
        SET :verdict = 'unknown';
        SELECT balance INTO :balance FROM accounts WHERE id = :account;
        IF :amount > :balance THEN
            SET :verdict = 'refused';
        ELSEIF CASE WHEN :amount < 0 THEN 1 END = 1 THEN
            UPDATE accounts SET balance = 0;
            SIGNAL SQLSTATE '45001' ('A negative amount.');
        ELSE
            UPDATE accounts SET balance = balance - :amount WHERE id = :account;
            SET :verdict, :balance = 'paid', :balance - :amount;
        END IF;
    END;
    return verdict;
}

static void branches(void)
{
    const char *outcome = withdraw(1, 30);
    same("each step sees what those before have set", "paid 70 0", "%s %d %ld", outcome, balance, SQLCODE);
    same("ROW_COUNT is of the rows changed", "1", "%ld", row_count());
    same("IF chooses a branch", "refused", "%s", withdraw(1, 71));
    outcome = withdraw(1, -1);
    same("SIGNAL fails the statement", "unknown -3193 45001", "%s %ld %s", outcome, SQLCODE, SQLSTATE);
    same("whose changes are undone, and no others", "70; 5", "%s", rows_of("SELECT balance FROM accounts"));
    outcome = withdraw(3, 1);
    same("a SELECT with no row ends it", "unknown 8014", "%s %ld", outcome, SQLCODE);
}

static void failures(void)
{
    EXEC SQL BEGIN SELECT balance INTO :balance FROM accounts; END;
    same("a SELECT with several rows is an error", "-8011", "%ld", SQLCODE);
    EXEC SQL BEGIN DELETE FROM accounts; SELECT balance INTO :balance FROM accounts; END;
    same("no row after a change is one too", "-8015", "%ld", SQLCODE);
    EXEC SQL COMMIT WORK;
    same("and aborts the transaction", "1 100; 5", "%d %s", SQLCODE < 0, rows_of("SELECT balance FROM accounts"));

    given("COMMIT; SET TRANSACTION AUTOCOMMIT ON");
    withdraw(1, -1);
    withdraw(1, 1);
    EXEC SQL ROLLBACK WORK;
    same("under autocommit it is one transaction", "99; 5", "%s", rows_of("SELECT balance FROM accounts"));
    given("SET TRANSACTION AUTOCOMMIT OFF");
}

void test_compounds(void)
{
    given("CREATE TABLE accounts (id INT PRIMARY KEY, balance INT); INSERT INTO accounts VALUES (1, 100), (2, 5); COMMIT");
    branches();
    failures();
    EXEC SQL SET :account, :amount = (SELECT MIN(id), MAX(balance) FROM accounts);
    same("SET takes a query, outside a compound statement too", "1 99", "%d %d", account, amount);
    EXEC SQL CREATE TRIGGER doubled BEFORE INSERT ON accounts
        BEGIN SET NEW.balance = NEW.balance * 2; SET NEW.id = 3; END;
    EXEC SQL INSERT INTO accounts VALUES (0, 4);
    same("a trigger's body is part of its statement", "8", "%s", rows_of("SELECT balance FROM accounts WHERE id = 3"));
}
