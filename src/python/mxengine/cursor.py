"""The cursor of PEP 249."""

from __future__ import annotations

import itertools
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from mxengine import _native
from mxengine.errors import NotSupportedError, ProgrammingError, StreamTimeout, error_for
from mxengine.statements import (
    EXPLAIN,
    LOCKS_ROWS,
    OTHER,
    SELECT,
    SETS_SESSION,
    STREAMS,
    TAKES_ROWS,
    Parameters,
    values_for,
)
from mxengine.values import Column, Row

if TYPE_CHECKING:
    from mxengine.connection import Connection

_ROWSET = 256  # rows of a plain query that are fetched at once
_PARAMETER_ROWS = 4096


class WouldWait(Exception):
    """A fetch on a connection of mxengine.aio found no row."""


class Cursor:
    """Runs statements, and reads their rows. It stays open through commits and rollbacks.

    Only a plain query is read ahead: no row is taken or locked before it is asked for.
    """

    arraysize = 1
    lastrowid = None  # a SYSKEY is given at commit; use RETURNING for other keys
    description: tuple[Column, ...] | None = None
    rowcount = -1
    _statement: _native.Statement | None = None  # while it may have more rows
    _is_closed = False
    _rows: deque[Row]
    _takes_rows: int
    _sql: str
    _idle: dict[str, _native.Statement]  # where the statement goes back to

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def _release(self) -> None:
        statement, self._statement = self._statement, None
        if statement is not None and statement.close_cursor():
            self._idle[self._sql] = statement

    __del__ = _release

    def _check_open(self) -> None:
        if self._is_closed or self.connection._native.closed:
            raise ProgrammingError(f"The {'cursor' if self._is_closed else 'connection'} is closed.")

    def _begin(self, sql: str) -> _native.Statement:
        self._check_open()
        if self._statement is not None:
            self._release()
        self.description, self.rowcount = None, -1
        return self.connection._statements.borrow(sql)

    def execute(self, sql: str, parameters: Parameters = ()) -> Cursor:
        statement = self._begin(sql)
        statements = self.connection._statements
        kind, traits = statement.kind, statement.traits
        try:
            values = parameters if type(parameters) is tuple else values_for(statement, parameters)
            count = statement.execute(values)
        finally:
            if statement.layout is None:
                statements.idle[sql] = statement
        if traits & SETS_SESSION:
            statements.forget()
        elif kind != SELECT and kind != EXPLAIN:
            statements.has_changes = True
            self.rowcount = -1 if kind == OTHER else count
        if statement.layout is not None:
            self.description = statement.layout[0]
            self._statement, self._sql, self._idle = statement, sql, statements.idle
            self._rows, self._takes_rows = deque(), traits & TAKES_ROWS
        return self

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> Cursor:
        """Runs a change for each of the rows, in rowsets. If any fails, all are undone."""
        statement = self._begin(sql)
        count, remaining = 0, iter(rows)
        with self.connection._atomic():
            while rowset := tuple(itertools.islice(remaining, _PARAMETER_ROWS)):
                values = (row if type(row) is tuple else values_for(statement, row) for row in rowset)
                count += statement.execute_many(tuple(values))
        self.rowcount = count
        self.connection._statements.has_changes = True
        self.connection._statements.idle[sql] = statement
        return self

    def _fetch(self, wanted: int) -> list[Row]:
        """One call of the engine. Only a plain query may give more rows than are wanted."""
        statement = self._statement
        if statement is None:
            return []
        traits = statement.traits
        if traits & TAKES_ROWS:
            if self.connection._autocommit and not self.connection.in_transaction:
                raise error_for(-8877, "25P01", "Taking rows needs a transaction: turn autocommit off.")
            self.connection._statements.has_changes = True
        elif not traits & (STREAMS | LOCKS_ROWS):
            wanted = _ROWSET
        rows = statement.fetch(wanted)
        if rows is None:
            raise WouldWait
        if not rows or (len(rows) < min(wanted, _ROWSET) and not traits & (STREAMS | TAKES_ROWS)):
            self._release()
        return rows

    def _check_rows(self) -> None:
        if self.description is None or self.connection._native.closed:
            self._check_open()
            raise error_for(-8005, "24000", "No statement that gives rows has been executed.")

    def fetchone(self) -> Row | None:
        """The next row, for which a stream waits; or None at the end."""
        self._check_rows()
        if not self._rows:
            self._rows.extend(self._fetch(1))
        return self._rows.popleft() if self._rows else None

    def _wants_more(self, size: int, waits_for_all: bool) -> bool:
        if self._statement is None or len(self._rows) >= size:
            return False
        return waits_for_all or not (self._rows and self._statement.traits & STREAMS)

    def _give_back(self) -> None:
        """After a failure. Rows that were taken, and that nobody has seen, must not be committed."""
        if self._rows and self._takes_rows:
            self._rows.clear()
            self.connection._native.abort()

    def _take(self, size: int) -> list[Row]:
        if size < 0:
            raise ProgrammingError(f"{size} rows cannot be fetched.")
        if size < len(self._rows):
            return [self._rows.popleft() for _ in range(size)]
        rows = list(self._rows)
        self._rows.clear()
        return rows

    def _gather(self, size: int, waits_for_all: bool) -> list[Row]:
        self._check_rows()
        try:
            while self._wants_more(size, waits_for_all):
                self._rows.extend(self._fetch(size - len(self._rows)))
        except BaseException as exception:
            if not (self._rows and isinstance(exception, StreamTimeout)):
                self._give_back()
                raise
        return self._take(size)

    def fetchmany(self, size: int | None = None) -> list[Row]:
        """Up to so many rows. A stream waits for the first, and adds those that are there."""
        return self._gather(self.arraysize if size is None else size, False)

    def fetchall(self) -> list[Row]:
        """The remaining rows. Those of a stream end at its LIMIT, or when it times out."""
        return self._gather(sys.maxsize, True)

    def __iter__(self) -> Iterator[Row]:
        while (row := self.fetchone()) is not None:
            yield row
            rows = self._rows
            while rows:
                yield rows.popleft()

    def __next__(self) -> Row:
        row = self.fetchone()
        if row is None:
            raise StopIteration
        return row

    def close(self) -> None:
        self._release()
        if self.description is not None:
            self._rows.clear()
        self._is_closed, self.description = True, None

    def __enter__(self) -> Cursor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def setinputsizes(self, sizes: Any) -> None:
        """Does nothing, as PEP 249 allows."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Does nothing, as PEP 249 allows."""

    def callproc(self, name: str, parameters: Parameters = ()) -> None:
        raise NotSupportedError("Stored procedures are not supported.")
