"""The shop's workers: python -m mxengine worker jobs:fulfil --query "$QUERY" --processes 4 DIRECTORY"""

import mxengine

QUERY = """SELECT * FROM (DELETE FROM STREAM(jobs) SET ON ROLLBACK attempts = attempts + 1
                          FOR SKIP CONFLICT ACCESS) AS job
           JOIN orders ON id = order_id"""


def fulfil(order):
    """All of this commits together with the taking of the job, or none of it does."""
    execute = mxengine.current_connection().execute
    sql = "UPDATE items SET sold = sold + ? WHERE name = ? RETURNING price"
    amount = order.quantity * execute(sql, [order.quantity, order.item]).fetchone().price
    execute("INSERT INTO payments VALUES (?, ?)", [order.id, amount])
    execute("INSERT INTO mail VALUES (?, ?)", [order.id, {"paid": amount, "attempts": order.attempts}])
    execute("UPDATE orders SET state = 'paid' WHERE id = ?", [order.id])
