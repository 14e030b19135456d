INSERT INTO parent (id, va) VALUES (1, 'z') ON CONFLICT (id) DO UPDATE SET va = excluded.va RETURNING id, up;
UPDATE parent SET id = id + 10 WHERE va < 'c'; DELETE FROM parent WHERE id = 12;
UPDATE some_kinds SET nu = nu / 2; ALTER TABLE child ADD COLUMN da DATE DEFAULT DATE '2026-01-31';
CREATE TABLE copied AS SELECT * FROM kinds; COMMIT;
