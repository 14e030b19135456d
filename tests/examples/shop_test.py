"""The shop takes its orders while workers are killed at random, and each has its effects once."""

import contextlib
import http.client
import json
import os
import pathlib
import random
import runpy
import signal
import subprocess
import sys
from decimal import Decimal

import mxengine
from tap import same, until

SHOP = pathlib.Path(__file__).parent / "shop"
ORDERS = 10_000
PRICES = {"bolt": Decimal("0.25"), "drill": Decimal("79.99"), "nut": Decimal("0.10")}
HOLDERS = """SELECT process_id FROM information_schema.connections
             WHERE rows_held > 0 AND process_id NOT IN (?, ?)"""


@contextlib.contextmanager
def running(*arguments):
    with subprocess.Popen([sys.executable, *arguments], cwd=SHOP, stdout=-1, stderr=-3) as process:
        try:
            yield process
        finally:
            process.terminate()


def request(port, method, path, body=None):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as client:
        client.request(method, path, body and json.dumps(body))
        response = client.getresponse()
        return response.status, json.load(response)


def test_every_order_has_its_effects_exactly_once():
    chance = random.Random(1)
    directory = os.path.abspath("db")
    query = runpy.run_path(SHOP / "jobs.py")["QUERY"]
    orders = [
        {"id": n, "item": chance.choice(list(PRICES)), "quantity": chance.randint(1, 9)}
        for n in range(ORDERS)
    ]
    connection = mxengine.connect(directory, autocommit=True)

    def rows(sql, *values):
        return connection.execute(sql, values).fetchall()

    with running("web.py", directory) as web:
        port = int(web.stdout.readline())
        worker = ["-m", "mxengine", "worker", "jobs:fulfil", directory]
        with running(*worker, "--query", query, "--processes", "8"):
            kills = 0
            for order in orders:
                for _ in range(chance.choice([1] * 20 + [2])):
                    same(request(port, "POST", "/orders", order)[0], 202)
                if kills < order["id"] / 100:
                    for victim, in rows(HOLDERS, web.pid, os.getpid())[:1]:
                        with contextlib.suppress(ProcessLookupError):
                            os.kill(victim, signal.SIGKILL)
                            kills += 1
            until(lambda: not rows("SELECT * FROM jobs LIMIT 1"))
        same(request(port, "GET", "/orders/7"), (200, {**orders[7], "state": "paid"}))
        same(request(port, "POST", "/orders", {"id": -1, "item": "saw", "quantity": 1})[0], 400)

    amounts = [(order["id"], order["quantity"] * PRICES[order["item"]]) for order in orders]
    same(rows("SELECT * FROM payments ORDER BY 1"), amounts)
    same(rows("SELECT order_id, CAST(body ->> 'paid' AS NUMERIC) FROM mail ORDER BY 1"), amounts)
    sold = [(name, sum(order["quantity"] for order in orders if order["item"] == name)) for name in PRICES]
    same(rows("SELECT name, sold FROM items ORDER BY 1"), sold)
    (retried,), = rows("SELECT COUNT(*) FROM mail WHERE body ->> 'attempts' <> '0'")
    print(f"# {kills} workers were killed, and {retried} orders were tried again")
    assert retried > 0
