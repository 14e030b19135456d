// Typed round trips, a transaction with an error in it, and a dequeue, through node-postgres.
const assert = require("node:assert/strict");
const { Client } = require("pg");

async function main() {
  const db = new Client();
  await db.connect();
  const moment = new Date(2026, 0, 31, 1, 2, 3, 4);
  const values = ["1099511627776", "Zoë's", "12.50", 0.1, true, new Date(2026, 0, 31), moment, moment,
    Buffer.from([0, 255]), { a: 1 }];
  await db.query("INSERT INTO t VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)", values);
  const { rows } = await db.query("SELECT * FROM t WHERE n = ANY($1)", [[values[0]]]);
  assert.deepEqual(Object.values(rows[0]), values);

  const stateOf = (sql) => db.query(sql).catch((error) => error.code);
  await db.query("BEGIN");
  console.log(await stateOf("INSERT INTO t (n) SELECT n FROM t"), await stateOf("SELECT 1"));
  await db.query("ROLLBACK");

  await db.query("BEGIN");
  console.log((await db.query(process.env.TAKE)).rows[0].n);
  await db.query("COMMIT");
  await db.end();
}

main();
