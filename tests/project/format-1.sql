-- How format-1.tar.gz was made, by the release that brought in format 1:
--
--     mxci --bail -q 'OBEY format-1.sql (closed)' db
--     mxci --bail -q 'OBEY format-1.sql (killed)' db
--     rm db/__db.* && : >db/shared && tar --numeric-owner -czf format-1.tar.gz db
--
-- The first part is in the trees' files, and the second only in the log. format-1-backup.tar.gz is that release's
-- backup of the result, made while a dequeue with SET ON ROLLBACK attempts = 9 held the first row of jobs.

?SECTION closed
CREATE CATALOG shop;
CREATE SCHEMA shop.sales;
SET SCHEMA shop.sales;

CREATE TABLE kinds (
    id INT NOT NULL PRIMARY KEY, small SMALLINT UNSIGNED, large LARGEINT, wide NUMERIC(38, 10), pic PIC S9(5)V9(2),
    single REAL, twice DOUBLE PRECISION, code CHAR(4) UPSHIFT, word VARCHAR(10), story TEXT, bytes BLOB, flag BOOLEAN,
    day DATE, clock TIME(2), moment TIMESTAMP, months INTERVAL YEAR TO MONTH, span INTERVAL DAY(3) TO SECOND);
INSERT INTO kinds VALUES
    (1, 65535, -9223372036854775807, 1234567890123456789012345678.0123456789, -12345.67, 0.1, -2.5E300, 'ab', 'naïve €',
     REPEAT('long ', 2000), X'00FF00', TRUE, DATE '2026-01-31', TIME '13:45:07.25',
     TIMESTAMP '0001-01-01 00:00:00.000001', INTERVAL '-2-7' YEAR TO MONTH, INTERVAL '100 12:30:00.5' DAY(3) TO SECOND);
INSERT INTO kinds (id, word, bytes) VALUES (2, '', X'');
CREATE INDEX kinds_up ON kinds (small, large, wide, pic, single, twice, code, word, bytes, flag, day, clock, moment);
CREATE INDEX kinds_down ON kinds (word DESC, bytes DESC, twice DESC, wide DESC, months DESC, span DESC);

CREATE TABLE customers (
    id INT GENERATED ALWAYS AS IDENTITY (START WITH 100 INCREMENT BY 10) PRIMARY KEY,
    name VARCHAR(20) HEADING 'Name' NOT NULL UNIQUE, doomed INT);
INSERT INTO customers (name) VALUES ('north'), ('south');
ALTER TABLE customers DROP COLUMN doomed;
ALTER TABLE customers ADD COLUMN rating INT DEFAULT 3 CONSTRAINT rated CHECK (rating BETWEEN 1 AND 5);

CREATE TABLE orders (
    id INT NOT NULL, customer INT REFERENCES customers ON DELETE CASCADE, total NUMERIC(8, 2), PRIMARY KEY (id DESC));
CREATE INDEX orders_by_customer ON orders (customer, total);
INSERT INTO orders
    WITH d (n) AS (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9))
    SELECT a.n * 100 + b.n * 10 + c.n, 100 + 10 * MOD(c.n, 2), a.n + b.n * 0.01 FROM d a, d b, d c;
DELETE FROM orders WHERE id >= 600;
VACUUM orders;
CREATE VIEW large_orders AS SELECT id, total FROM orders WHERE total > 5.08 WITH CHECK OPTION;

CREATE TABLE jobs (body VARCHAR(10), attempts INT DEFAULT 0);
INSERT INTO jobs (body) VALUES ('before');
CREATE SUBSCRIPTION audit ON jobs;
INSERT INTO jobs (body) VALUES ('first'), ('second');
SELECT [FIRST 1] body FROM STREAM(jobs) SUBSCRIPTION audit;

?SECTION killed
SET SCHEMA shop.sales;
INSERT INTO customers (name) VALUES ('east');
UPDATE jobs SET body = 'changed' WHERE body = 'second';
CREATE TABLE late (n INT NOT NULL PRIMARY KEY);
INSERT INTO late VALUES (7);
BEGIN WORK;
INSERT INTO late VALUES (8);
SELECT [FIRST 1] body FROM (DELETE FROM STREAM(jobs) SET ON ROLLBACK attempts = attempts + 1) AS q;
SH kill -KILL $PPID;
