-- How format-1-numbers.tar.gz was made, by the release that brought in format 1:
--
--     mxci --bail db <format-1-numbers.sql
--     tar --numeric-owner -czf format-1-numbers.tar.gz db
--
-- It holds what that release's arithmetic gave another meaning to.

CREATE TABLE sales (
    id NUMERIC NOT NULL PRIMARY KEY, cents BIGINT, units DECIMAL UNSIGNED DEFAULT CAST(2.25 AS DECIMAL),
    price NUMERIC(6, 2) CONSTRAINT small CHECK (CAST(price AS NUMERIC) <= 10));
INSERT INTO sales VALUES (1.75, 1999, 3, 1.999), (2, 551, 4, 10.25);
ALTER TABLE sales ADD COLUMN fee NUMERIC(3, 2) DEFAULT 0.129;
CREATE TABLE averages AS SELECT AVG(id) AS mean FROM sales;
CREATE TABLE spare LIKE sales;
INSERT INTO spare (id) VALUES (1), (1);
CREATE VIEW whole (n, word, alias) AS
    SELECT CAST((price) AS dec), 'CAST(price AS NUMERIC)', CAST((SELECT 1.25 AS numeric) AS NUMERIC(3, 2)) FROM sales;
CREATE VIEW euros AS SELECT id, cents / 100.0 AS amount FROM sales;
