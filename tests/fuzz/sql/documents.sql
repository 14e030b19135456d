SELECT id, js -> 'a' ->> 0, JSON_TYPEOF(js), tz AT TIME ZONE 'Europe/Berlin', uu, bt FROM docs WHERE js @> '{}' OR la > 1;
SELECT SUM(la) OVER (ORDER BY id ROWS 1 PRECEDING), LAG(js) OVER w, RANK() OVER w FROM docs WINDOW w AS (ORDER BY tz);
SELECT va, STRING_AGG(tx, ',' ORDER BY id), PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY db) FROM kinds GROUP BY CUBE (va, bo);
WITH RECURSIVE r (id) AS (SELECT 1 UNION SELECT p.id FROM parent p JOIN r ON p.up = r.id) SELECT * FROM r, GENERATE_SERIES(1, id);
SELECT RUNNINGSUM(id), MOVINGMAX(va, 2), DIFF1(nu), ROWS SINCE (bo) FROM kinds TRANSPOSE sm, la AS v KEY BY k SEQUENCE BY id;
MERGE INTO docs d USING kinds k ON d.id = k.id WHEN MATCHED AND bo THEN DELETE WHEN MATCHED THEN UPDATE SET js = TO_JSON(k.va);
UPDATE docs SET js = JSONB_SET(js, '{a,0}', '1'), la = -1 FROM parent p WHERE p.id = docs.id AND p.va ~ '^a';
SELECT * FROM (DELETE FROM STREAM(docs) WHERE la > 1) d ORDER BY js ->> 'a';
TRUNCATE parent CASCADE;
