-- How format-2.tar.gz was made, by the release that brought in format 2:
--
--     mxci -q 'OBEY format-2.sql (closed)' db
--     cp -a db node
--     mxci -q 'OBEY format-2.sql (killed)' db
--     mxserve --node 127.0.0.1:5441 --cluster 127.0.0.1:5441 --cluster-key key --cluster-log-kb 64 node &
--     psql -h $PWD/node -c "INSERT INTO events (body) VALUES ('{\"from\": \"raft\"}')" && kill -KILL $!
--     rm {db,node}/{shared,memtable.*} node/.s.* && tar --numeric-owner -czf format-2.tar.gz db node
--
-- The first part is in the trees' files, and the second only in the log. The node's last row is in its Raft log.

?SECTION closed
CREATE SEQUENCE tickets START WITH 10 INCREMENT BY 5;
CREATE TABLE events (
    id BIGINT DEFAULT nextval('tickets') PRIMARY KEY, doomed INT, body JSON, token UUID, at TIMESTAMPTZ, amount NUMERIC);
COMMENT ON TABLE events IS 'what happened';
CREATE INDEX by_kind ON events ((body ->> 'kind')) WHERE amount > 0;
CREATE TABLE jobs (event BIGINT, attempts INT DEFAULT 0, why TEXT);
CREATE TRIGGER enqueue AFTER INSERT ON events FOR EACH ROW INSERT INTO jobs (event) VALUES (NEW.id);
CREATE SUBSCRIPTION mirror ON CHANGES OF events RETAIN INTERVAL '9000' DAY(4);
INSERT INTO events (doomed, body, token, at, amount) VALUES
    (1, '{"kind": "sale", "n": [1, 2.50]}', '0194b5c0-0000-7000-8000-000000000001', '2026-01-31 13:45:07.25+01', 2.75),
    (2, '{"kind": "refund"}', NULL, NULL, -1);
ALTER TABLE events DROP COLUMN doomed;
SELECT [FIRST 1] id FROM STREAM(CHANGES OF events) SUBSCRIPTION mirror;
CREATE USER reader PASSWORD 'right horse';
GRANT SELECT ON events TO reader;

?SECTION killed
UPDATE events SET amount = 3 WHERE id = 15;
BEGIN WORK;
SELECT [FIRST 1] event FROM (DELETE FROM STREAM(jobs) SET ON ROLLBACK attempts = attempts + 1, why = ROLLBACK_REASON) AS q;
SH kill -KILL $PPID;
