"""The connection of PEP 249."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator

from mxengine import _native, errors
from mxengine.cursor import Cursor
from mxengine.statements import Parameters, Statements
from mxengine.values import Row
from mxengine.work import Work

Directory = str | bytes | os.PathLike[str] | None

_native.note_main_thread(threading.main_thread().ident)
os.register_at_fork(after_in_child=lambda: _native.note_main_thread(threading.get_ident()))


class Connection:
    """One session with a database. One thread at a time may use it, and no child of a fork."""

    Warning = errors.Warning
    Error = errors.Error
    InterfaceError = errors.InterfaceError
    DatabaseError = errors.DatabaseError
    DataError = errors.DataError
    OperationalError = errors.OperationalError
    IntegrityError = errors.IntegrityError
    InternalError = errors.InternalError
    ProgrammingError = errors.ProgrammingError
    NotSupportedError = errors.NotSupportedError

    _is_polled = False

    def __init__(
        self, directory: Directory = None, *, autocommit: bool = False, **settings: object
    ) -> None:
        """Opens the database in a directory, or the default one, and creates it if need be.

        The settings are those of CONTROL QUERY DEFAULT, such as durability="write".
        """
        options = [f"{name}={value}" for name, value in settings.items()]
        if any(len(option.split()) != 1 for option in options):
            raise errors.error_for(-2055, "42000", "A setting cannot have a blank in it.")
        path = None if directory is None else os.fsencode(directory)
        self._native = _native.Connection(path, " ".join(options))
        self._statements = Statements(self._native, self._is_polled)
        self._work: Work | None = None
        self._stops_work = False
        self.autocommit = autocommit

    @property
    def autocommit(self) -> bool:
        """Whether each statement outside BEGIN commits by itself. Set it between transactions."""
        return self._autocommit

    @autocommit.setter
    def autocommit(self, is_on: bool) -> None:
        self._native.run(f"SET TRANSACTION AUTOCOMMIT {'ON' if is_on else 'OFF'}")
        self._autocommit = bool(is_on)

    @property
    def in_transaction(self) -> bool:
        return self._native.in_transaction

    @property
    def closed(self) -> bool:
        return self._native.closed

    def setting(self, name: str) -> str | None:
        """The value of a setting of CONTROL QUERY DEFAULT, or None if there is no such setting."""
        return self._native.setting(name)

    def cursor(self) -> Cursor:
        cursor = Cursor(self)
        cursor._check_open()
        return cursor

    def execute(self, sql: str, parameters: Parameters = ()) -> Cursor:
        return Cursor(self).execute(sql, parameters)

    def executemany(self, sql: str, rows: Iterable[Parameters]) -> Cursor:
        return Cursor(self).executemany(sql, rows)

    def executescript(self, sql: str) -> None:
        """Runs statements that are apart by semicolons, up to the first that fails."""
        self._statements.forget()
        self._statements.has_changes = True
        self._native.run(sql)

    def commit(self) -> None:
        self._native.run("COMMIT")
        self._statements.has_changes = False

    def rollback(self, reason: str | None = None) -> None:
        """The reason is the ROLLBACK_REASON of SET ON ROLLBACK."""
        if reason is None:
            self._native.run("ROLLBACK")
        else:
            self.execute("ROLLBACK BECAUSE ?", (reason.encode(errors="replace").decode(),))
        self._statements.has_changes = False

    def cancel(self) -> None:
        """From any thread or a signal handler: fails the call that runs, or else the next wait."""
        self._native.cancel()

    def close(self) -> None:
        """Rolls back what is not committed."""
        self._native.close()

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, kind: object, exception: BaseException | None, trace: object) -> None:
        """Commits, or after an exception rolls back. As in sqlite3, the connection stays open."""
        if exception is None:
            self.commit()
        elif not self.closed:
            self.rollback(Work.reason(exception))

    @contextlib.contextmanager
    def _atomic(self) -> Iterator[None]:
        if self._autocommit and not self.in_transaction:
            self._native.run("BEGIN")
            with self:
                yield
            return
        self._native.run('SAVEPOINT "mxengine"')
        try:
            yield
        except BaseException:
            with contextlib.suppress(errors.Error):  # the whole transaction may be undone already
                self._native.run('ROLLBACK TO "mxengine"; RELEASE "mxengine"')
            raise
        self._native.run('RELEASE "mxengine"')

    def work(self, sql: str, handler: Callable[[Row], object], parameters: Parameters = ()) -> None:
        """Calls the handler for each row of a dequeue, in a transaction of its own.

        That commits when the handler returns. When it raises, the row goes back with the exception
        as its reason, which is logged, and the work goes on. It ends with the query, at a
        STREAM_TIMEOUT, or by `stop_work`.
        """
        with Work(self, sql, parameters) as work:
            work.run(handler)

    def stop_work(self) -> None:
        """From any thread or a signal handler: ends `work`, or the next, after the row in hand."""
        self._stops_work = True
        if (work := self._work) is not None and work.is_waiting:
            self.cancel()
