"""mxengine: an embedded SQL database in which any table is also a queue. See mxpython(7)."""

import datetime

from mxengine import _native
from mxengine.connection import Connection
from mxengine.cursor import Cursor
from mxengine.errors import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
    StreamTimeout,
    TransactionAborted,
    Warning,
)
from mxengine.values import Kind, Row
from mxengine.work import current_connection

__all__ = [
    "Connection",
    "Cursor",
    "DataError",
    "DatabaseError",
    "Error",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "Kind",
    "NotSupportedError",
    "OperationalError",
    "ProgrammingError",
    "Row",
    "StreamTimeout",
    "TransactionAborted",
    "Warning",
    "connect",
    "current_connection",
]
__version__ = _native.version

apilevel = "2.0"
threadsafety = 1
paramstyle = "qmark"  # and :name, with a mapping

connect = Connection

Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime
DateFromTicks = Date.fromtimestamp
TimestampFromTicks = Timestamp.fromtimestamp
Binary = bytes


def TimeFromTicks(ticks: float) -> datetime.time:
    return TimestampFromTicks(ticks).time()


class _TypeObject:
    """Equal to each of its type codes."""

    def __init__(self, *kinds: Kind) -> None:
        self._kinds = kinds

    def __eq__(self, other: object) -> bool:
        return other is self or other in self._kinds

    def __hash__(self) -> int:
        return hash(self._kinds)


STRING = _TypeObject(Kind.CHAR, Kind.VARCHAR)
BINARY = _TypeObject(Kind.BLOB)
NUMBER = _TypeObject(*(kind for kind in Kind if Kind.SMALLINT <= kind <= Kind.DOUBLE))
DATETIME = _TypeObject(Kind.DATE, Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.INTERVAL)
ROWID = _TypeObject()


def __getattr__(name: str) -> object:
    """mxengine.aio needs no import of its own, and asyncio is not loaded until it is used."""
    if name == "aio":
        return __import__("mxengine.aio", fromlist=["connect"])
    raise AttributeError(f"module 'mxengine' has no attribute {name!r}")
