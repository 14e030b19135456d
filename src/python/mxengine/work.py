"""The loop of `Connection.work`. mxengine.aio drives the same steps."""

from __future__ import annotations

import contextvars
import inspect
import logging
import time
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from mxengine import errors
from mxengine.statements import ONE_ROW_EACH, TAKES_ROWS, Parameters
from mxengine.values import Row

if TYPE_CHECKING:
    from mxengine.connection import Connection

log = logging.getLogger("mxengine")
working: contextvars.ContextVar[Any] = contextvars.ContextVar("mxengine.working")

_FIRST_PAUSE = 0.001
_LONGEST_PAUSE, _LONGEST_PAUSE_FOR_SAME_ROW = 0.02, 1.0


def current_connection() -> Any:
    """In a handler of `work`: the connection whose transaction holds the row."""
    try:
        return working.get()
    except LookupError:
        raise errors.ProgrammingError("Only a handler of work has a current connection.") from None


class Work:
    def __init__(self, connection: Connection, sql: str, parameters: Parameters) -> None:
        self._connection = connection
        self._sql = sql
        self._parameters = parameters
        self.is_waiting = False
        self._failed_row: Row | None = None
        self.pause = 0.0  # before the next row is taken

    def __enter__(self) -> Work:
        connection = self._connection
        if connection._work is not None:
            raise errors.ProgrammingError("The connection is at work already.")
        if connection._statements.has_changes and connection.in_transaction:
            raise errors.ProgrammingError("Commit or roll back before work, which does both.")
        if connection.in_transaction:
            connection.commit()
        self.cursor = connection.execute(self._sql, self._parameters)
        statement = self.cursor._statement
        if statement is None or not statement.traits & TAKES_ROWS:
            connection.rollback()
            raise errors.ProgrammingError("Work needs a dequeue or a subscription.")
        if not statement.traits & ONE_ROW_EACH:
            connection.rollback()
            message = "A commit could cut short the matches of a row. Join on a unique key."
            raise errors.error_for(-4150, "X0446", message)
        connection.commit()
        self._autocommit, connection.autocommit = connection.autocommit, False
        connection._work = self
        return self

    def __exit__(self, kind: object, exception: BaseException | None, trace: object) -> None:
        connection = self._connection
        connection._work, connection._stops_work = None, False
        if connection.closed:
            return
        connection._native.withdraw_cancel()
        self.cursor.close()
        if exception is None:
            connection.commit()  # of the rows that a join has discarded
        else:
            connection.rollback(self.reason(exception))
        connection.autocommit = self._autocommit

    @staticmethod
    def reason(exception: BaseException) -> str:
        return "".join(traceback.format_exception_only(type(exception), exception)).strip()

    @property
    def is_stopped(self) -> bool:
        return self._connection._stops_work

    def survives(self, error: errors.Error) -> bool:
        """Whether the work goes on after a fetch has failed. It is raised unless that is an end."""
        if isinstance(error, errors.StreamTimeout) or self.is_stopped:
            return False
        if not isinstance(error, errors.TransactionAborted) and error.sqlcode != errors.LOCK_TIMEOUT:
            raise error
        log.warning("Taking a row failed, and is tried again: %s", error)
        self._connection.rollback()
        self.cursor.execute(self._sql, self._parameters)
        return True

    def finish(self, row: Row, failure: Exception | None) -> None:
        """Ends a row's transaction. Failures in a row slow the work down."""
        try:
            if failure is None:
                self._connection.commit()
                self._failed_row, self.pause = None, 0.0
                return
        except errors.TransactionAborted as error:
            failure = error
        log.error("A job failed, and its row goes back.", exc_info=failure)
        self._connection.rollback(self.reason(failure))
        longest = _LONGEST_PAUSE_FOR_SAME_ROW if row == self._failed_row else _LONGEST_PAUSE
        self.pause = min(2 * self.pause or _FIRST_PAUSE, longest)
        self._failed_row = row

    def _next_row(self) -> Row | None:
        while True:
            self.is_waiting = True
            try:
                return None if self.is_stopped else self.cursor.fetchone()
            except errors.Error as error:
                if not self.survives(error):
                    return None
            finally:
                self.is_waiting = False
                if self.is_stopped:
                    self._connection._native.withdraw_cancel()

    def run(self, handler: Callable[[Row], object]) -> None:
        token = working.set(self._connection)
        try:
            while (row := self._next_row()) is not None:
                outcome, failure = None, None
                try:
                    outcome = handler(row)
                except Exception as exception:
                    failure = exception
                if outcome is not None and (inspect.isawaitable(outcome) or inspect.isgenerator(outcome)):
                    raise errors.ProgrammingError("The handler has not run. For async, use mxengine.aio.")
                self.finish(row, failure)
                if self.pause:
                    time.sleep(self.pause)
        finally:
            working.reset(token)
