SELECT id, bo, sm + la, nu * de, re / db, ch || va, UPPER(tx), bl, da + ym, ti - ds, ts - ts FROM kinds WHERE id > 2;
SELECT ROUND(nu, id), SUBSTRING(va, id, sm), LPAD(ch, id, tx), EXTRACT(DAY FROM ds), DAYOFYEAR(da) FROM kinds;
SELECT MIN(bl), AVG(de), SUM(ym), STDDEV(re), COUNT(DISTINCT ti) FROM kinds GROUP BY bo HAVING MAX(ts) > '2026-01-31' ORDER BY 1;
