"""A shop's web application: python web.py DIRECTORY serves it on the loopback, and prints its port.

POST /orders stores an order and its job in one transaction. GET /orders/ID says how far it has got.
"""

import json
import sys
from wsgiref.simple_server import WSGIRequestHandler, make_server

import mxengine

SCHEMA = """
    CREATE TABLE IF NOT EXISTS items (name TEXT PRIMARY KEY, price NUMERIC(8,2), sold INT DEFAULT 0);
    CREATE TABLE IF NOT EXISTS orders (
        id INT PRIMARY KEY, item TEXT REFERENCES items, quantity INT CHECK (quantity > 0),
        state TEXT DEFAULT 'placed');
    CREATE TABLE IF NOT EXISTS jobs (order_id INT, attempts INT DEFAULT 0);
    CREATE TABLE IF NOT EXISTS payments (order_id INT, amount NUMERIC(12,2));
    CREATE TABLE IF NOT EXISTS mail (order_id INT, body JSON);
    INSERT INTO items (name, price) VALUES ('nut', 0.10), ('bolt', 0.25), ('drill', 79.99)
        ON CONFLICT DO NOTHING;
"""


class Shop:
    def __init__(self, directory):
        self.connection = mxengine.connect(directory)
        with self.connection:
            self.connection.executescript(SCHEMA)

    def place(self, order):
        """The client chooses the id, so that it can safely send an order again."""
        sql = """INSERT INTO orders (id, item, quantity) VALUES (:id, :item, :quantity)
                 ON CONFLICT DO NOTHING"""
        if self.connection.execute(sql, order).rowcount == 1:
            self.connection.execute("INSERT INTO jobs (order_id) VALUES (:id)", order)
        return "202 Accepted", {"id": order["id"]}

    def look_up(self, order_id):
        row = self.connection.execute("SELECT * FROM orders WHERE id = ?", [order_id]).fetchone()
        return ("200 OK", dict(row)) if row else ("404 Not Found", {})

    def __call__(self, request, respond):
        try:
            with self.connection:
                if request["REQUEST_METHOD"] == "POST":
                    body = request["wsgi.input"].read(int(request["CONTENT_LENGTH"]))
                    status, answer = self.place(json.loads(body))
                else:
                    status, answer = self.look_up(request["PATH_INFO"].removeprefix("/orders/"))
        except (ValueError, mxengine.DataError, mxengine.IntegrityError) as error:
            status, answer = "400 Bad Request", {"error": str(error)}
        respond(status, [("Content-Type", "application/json")])
        return [json.dumps(answer).encode()]


class QuietHandler(WSGIRequestHandler):
    def log_request(self, *arguments):
        pass


if __name__ == "__main__":
    server = make_server("127.0.0.1", 0, Shop(sys.argv[1]), handler_class=QuietHandler)
    print(server.server_port, flush=True)
    server.serve_forever()
