"""mxengine for asyncio.

A connection has a thread, which makes every call of the engine in turn. A stream with no row leaves
that thread free: its task waits on the connection's descriptor.
"""

from __future__ import annotations

import asyncio
import contextlib
import functools
import inspect
import queue
import sys
import threading
import weakref
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from mxengine import connection, cursor, errors
from mxengine.statements import STREAMS, TAKES_ROWS, Parameters
from mxengine.values import Column, Row
from mxengine.work import Work, working

__all__ = ["Connection", "Cursor", "connect"]

T = TypeVar("T")
_Job = tuple[Callable[[], Any], "asyncio.Future[Any]"]

_SAVEPOINT = '"mxengine fetch"'
_GRACE_SECONDS = 0.05  # for a call to end by itself after its task is cancelled


class _PolledConnection(connection.Connection):
    _is_polled = True


def _serve(jobs: queue.SimpleQueue[_Job | None]) -> None:
    while (job := jobs.get()) is not None:
        call, future = job
        try:
            report = functools.partial(future.set_result, call())
        except BaseException as exception:
            report = functools.partial(future.set_exception, exception)
        with contextlib.suppress(RuntimeError):  # the loop has been closed
            future.get_loop().call_soon_threadsafe(report)
        del job, call, future, report  # or they would keep the connection from being collected


async def _outlast_cancels(future: asyncio.Future[Any], timeout: float | None = None) -> None:
    with contextlib.suppress(asyncio.CancelledError):
        await asyncio.wait([future], timeout=timeout)


class Connection:
    """As mxengine.Connection, with `await`. Its tasks share its transaction."""

    _sync: connection.Connection

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=_serve, args=[self._jobs], name="mxengine", daemon=True)
        self._thread.start()
        self._end_thread = weakref.finalize(self, self._jobs.put, None)
        self._turn = asyncio.Lock()
        self._has_savepoint = False
        self._descriptor = -1
        self._waiters: set[asyncio.Future[None]] = set()

    def _submit(self, call: Callable[[], T]) -> asyncio.Future[T]:
        if not self._end_thread.alive or not self._thread.is_alive():
            raise errors.ProgrammingError("The connection is closed, or was opened before a fork.")
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._jobs.put((call, future))
        return future

    def _make_savepoint(self) -> None:
        if self._sync.in_transaction or not self._sync.autocommit:
            self._sync._native.run(f"SAVEPOINT {_SAVEPOINT}")
            self._has_savepoint = True

    def _undo_to_savepoint(self) -> None:
        if self._has_savepoint:
            self._sync._native.run(f"ROLLBACK TO {_SAVEPOINT}")

    def _after_fetch(self, call: Callable[[], T]) -> T:
        """In the thread. By now the task of the last fetch has its rows."""
        if self._has_savepoint:
            self._has_savepoint = False
            with contextlib.suppress(errors.Error):  # it went with its transaction
                self._sync._native.run(f"RELEASE {_SAVEPOINT}")
        return call()

    async def _call(self, call: Callable[[], T], undo: Callable[[], None] | None = None) -> T:
        """If the task is cancelled, so is the call; and if that succeeds anyway, `undo` is run."""
        async with self._turn:
            future = self._submit(lambda: self._after_fetch(call))
            try:
                return await asyncio.shield(future)
            except asyncio.CancelledError:
                if not future.done():
                    await _outlast_cancels(future, _GRACE_SECONDS)
                if hasattr(self, "_sync"):
                    await self._abandon(future, undo)
                raise

    async def _abandon(self, future: asyncio.Future[Any], undo: Callable[[], None] | None) -> None:
        if not future.done():
            self._sync.cancel()
        while not future.done():
            await _outlast_cancels(future)
        self._sync._native.withdraw_cancel()
        if future.exception() is None and undo is not None:
            undone = self._submit(undo)
            while not undone.done():
                await _outlast_cancels(undone)
            undone.result()

    def _wake(self) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)

    async def _await_descriptor(self) -> None:
        loop = asyncio.get_running_loop()
        waiter = loop.create_future()
        if not self._waiters:
            loop.add_reader(self._descriptor, self._wake)
        self._waiters.add(waiter)
        try:
            await waiter
        finally:
            self._waiters.remove(waiter)
            if not self._waiters and self._descriptor >= 0:
                loop.remove_reader(self._descriptor)

    @property
    def closed(self) -> bool:
        return self._sync.closed

    def cursor(self) -> Cursor:
        return Cursor(self, self._sync.cursor())

    async def execute(self, sql: str, parameters: Parameters = ()) -> Cursor:
        return await self.cursor().execute(sql, parameters)

    async def executemany(self, sql: str, rows: Iterable[Parameters]) -> Cursor:
        return await self.cursor().executemany(sql, rows)

    async def executescript(self, sql: str) -> None:
        await self._call(lambda: self._sync.executescript(sql))

    async def commit(self) -> None:
        await self._call(self._sync.commit)

    async def rollback(self, reason: str | None = None) -> None:
        await self._call(lambda: self._sync.rollback(reason))

    async def close(self) -> None:
        """Rolls back what is not committed. Tasks that wait for a row or a lock get an error."""
        if self.closed:
            return
        if self._waiters:
            asyncio.get_running_loop().remove_reader(self._descriptor)
        self._descriptor = -1
        if self._turn.locked():
            self._sync.cancel()
        await self._call(self._sync.close)
        self._end_thread()
        self._wake()

    async def __aenter__(self) -> Connection:
        return self

    async def __aexit__(self, kind: object, exception: BaseException | None, trace: object) -> None:
        await self._call(lambda: self._sync.__exit__(kind, exception, trace))

    async def work(
        self, sql: str, handler: Callable[[Row], object], parameters: Parameters = ()
    ) -> None:
        """As mxengine.Connection.work. What the handler returns is awaited, if it can be."""
        work = Work(self._sync, sql, parameters)
        await self._call(work.__enter__, lambda: work.__exit__(None, None, None))
        token = working.set(self)
        try:
            while (row := await self._next_row(work)) is not None:
                failure = None
                try:
                    if inspect.isawaitable(outcome := handler(row)):
                        await outcome
                except Exception as exception:
                    failure = exception
                await self._call(functools.partial(work.finish, row, failure))
                await asyncio.sleep(work.pause)
        finally:
            working.reset(token)
            await self._call(functools.partial(work.__exit__, *sys.exc_info()))

    async def _next_row(self, work: Work) -> Row | None:
        rows = Cursor(self, work.cursor)
        while not work.is_stopped:
            try:
                work.is_waiting = True
                await rows._fill(1, lambda: work.is_stopped)
                return work.cursor._rows.popleft() if work.cursor._rows else None
            except errors.Error as error:
                if not await self._call(functools.partial(work.survives, error)):
                    break
            finally:
                work.is_waiting = False
                if work.is_stopped and not self.closed:
                    await self._call(self._sync._native.withdraw_cancel)
        return None

    def stop_work(self) -> None:
        """Ends `work`, once the row in hand is done. Call it in the event loop."""
        self._sync.stop_work()
        self._wake()


class Cursor:
    """As mxengine.Cursor, with `await`. A fetch that is cancelled takes no row."""

    def __init__(self, owner: Connection, sync: cursor.Cursor) -> None:
        self.connection = owner
        self._sync = sync
        self.arraysize = 1
        self._has_fetched = True

    @property
    def description(self) -> tuple[Column, ...] | None:
        return self._sync.description

    @property
    def rowcount(self) -> int:
        return self._sync.rowcount

    async def execute(self, sql: str, parameters: Parameters = ()) -> Cursor:
        """If it is cancelled, rows that it has deleted for RETURNING go back."""
        self._start = functools.partial(self._sync.execute, sql, parameters)
        self._has_fetched = False

        def start() -> None:
            if isinstance(sql, str) and "returning" in sql.lower():
                self.connection._make_savepoint()
            self._start()

        await self.connection._call(start, self.connection._undo_to_savepoint)
        return self

    async def executemany(self, sql: str, rows: Iterable[Parameters]) -> Cursor:
        await self.connection._call(lambda: self._sync.executemany(sql, rows))
        return self

    def _try_fetch(self, wanted: int) -> None:
        """In the thread. Rows are taken under a savepoint, by which they can be put back."""
        owner, sync = self.connection, self._sync
        traits = 0 if sync._statement is None else sync._statement.traits
        if traits & STREAMS and owner._descriptor < 0:
            owner._descriptor = owner._sync._native.descriptor()
        if traits & TAKES_ROWS:
            owner._make_savepoint()
        self._fetched = sync._fetch(wanted)

    def _put_back(self) -> None:
        if not self.connection._has_savepoint:
            self._sync._rows.extend(self._fetched)
        self.connection._undo_to_savepoint()
        if self.connection._has_savepoint and not self._has_fetched:
            self._start()  # so that its LIMIT counts anew

    async def _fill(self, wanted: int, gives_up: Callable[[], bool] = lambda: False) -> None:
        """Adds the rows of one fetch to those that the cursor holds."""
        owner, statement = self.connection, self._sync._statement
        try:
            while not gives_up():
                try:
                    await owner._call(lambda: self._try_fetch(wanted), self._put_back)
                    self._sync._rows.extend(self._fetched)
                    self._has_fetched = True
                    return
                except cursor.WouldWait:
                    pass
                if owner._descriptor >= 0 and not gives_up():
                    await owner._await_descriptor()
        except asyncio.CancelledError:
            if statement is not None and not owner.closed:
                owner._submit(statement.stop_waiting)
            raise

    async def _fetch(self, size: int, waits_for_all: bool) -> list[Row]:
        sync = self._sync
        sync._check_rows()
        try:
            while sync._wants_more(size, waits_for_all):
                await self._fill(size - len(sync._rows))
        except BaseException as exception:
            if not (sync._rows and isinstance(exception, errors.StreamTimeout)):
                if sync._rows and not self.connection.closed:
                    await self.connection._call(sync._give_back)
                raise
        return sync._take(size)

    async def fetchone(self) -> Row | None:
        rows = await self._fetch(1, False)
        return rows[0] if rows else None

    async def fetchmany(self, size: int | None = None) -> list[Row]:
        return await self._fetch(self.arraysize if size is None else size, False)

    async def fetchall(self) -> list[Row]:
        return await self._fetch(sys.maxsize, True)

    def __aiter__(self) -> Cursor:
        return self

    async def __anext__(self) -> Row:
        row = await self.fetchone()
        if row is None:
            raise StopAsyncIteration
        return row

    async def close(self) -> None:
        if not self.connection.closed:
            await self.connection._call(self._sync.close)

    async def __aenter__(self) -> Cursor:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


async def connect(
    directory: connection.Directory = None, *, autocommit: bool = False, **settings: object
) -> Connection:
    """As mxengine.connect."""
    opened = Connection()
    opened._sync = await opened._call(
        lambda: _PolledConnection(directory, autocommit=autocommit, **settings)
    )
    return opened
