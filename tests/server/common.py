"""What the tests of mxserve share."""

import os
import socket
import struct

import psycopg

from serving import mxci
from tap import until

QUEUE = "CREATE TABLE q (n INT, tries INT DEFAULT 0)"
TAKE = """SELECT n, tries FROM (DELETE FROM STREAM(q) SET ON ROLLBACK tries = tries + 1
          FOR SKIP CONFLICT ACCESS) AS q"""


def connect(**options):
    return psycopg.connect(**{"host": os.path.abspath("db"), "autocommit": True, **options})


def rows(connection, sql, values=None):
    return connection.execute(sql, values).fetchall()


def await_waiters(count=1):
    sql = "SELECT COUNT(*) FROM information_schema.connections WHERE state IN ('WAITING', 'BLOCKED')"
    until(lambda: mxci(sql) == [str(count)])


def packet(kind, *fields):
    """A str is a string, and bytes are themselves."""
    body = b"".join(field.encode() + b"\0" if isinstance(field, str) else field for field in fields)
    return kind.encode() + struct.pack("!i", len(body) + 4) + body


def parse(sql, name=""):
    return packet("P", name, sql, bytes(2))


def bind(portal="", statement=""):
    return packet("B", portal, statement, bytes(6))


def execute(portal="", most=0):
    return packet("E", portal, struct.pack("!i", most))


SYNC = packet("S")


class Raw:
    """A client that writes its own messages."""

    def __init__(self, port=None, user="owner"):
        self.socket = socket.socket(socket.AF_UNIX if port is None else socket.AF_INET)
        self.socket.settimeout(30)
        self.socket.connect("db/.s.PGSQL.5432" if port is None else ("127.0.0.1", port))
        self.file = self.socket.makefile("rb")
        if user is not None:
            self.send(packet("", struct.pack("!i", 3 << 16), "user", user, ""))
        if user is not None and port is None:
            self.ask()

    def send(self, *packets):
        if packets:
            self.socket.sendall(b"".join(packets))

    def read(self):
        """The kind is "" at the end."""
        head = self.file.read(5)
        return (chr(head[0]), self.file.read(struct.unpack("!i", head[1:])[0] - 4)) if head else ("", b"")

    def ask(self, *packets, last="Z"):
        """The kinds of the answers, with an error's SQLSTATE and a ReadyForQuery's state."""
        self.send(*packets)
        answers = ""
        while True:
            kind, body = self.read()
            state = body.split(b"\0C")[1][:5] if kind == "E" else body if kind == "Z" else b""
            answers += kind + (f"({state.decode()})" if state else "")
            if kind in (last, ""):
                return answers

    def close(self):
        self.file.close()
        self.socket.close()
