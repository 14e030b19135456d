WITH w AS (SELECT id, va FROM some_kinds WHERE va >= 'a' AND nu < 5) SELECT * FROM w FULL JOIN totals USING (id) ORDER BY la DESC LIMIT 2;
SELECT id FROM parent p WHERE (id, va) IN (SELECT id, va FROM jobs) OR up > ALL (SELECT la FROM child WHERE id = p.id) EXCEPT VALUES (?);
