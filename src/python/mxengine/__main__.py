"""python -m mxengine worker: runs a handler in several processes, and keeps them running."""

import argparse
import asyncio
import contextlib
import importlib
import inspect
import logging
import multiprocessing.connection
import operator
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import Any

import mxengine
from mxengine import aio
from mxengine.work import Work, log

Handler = Callable[[mxengine.Row], Any]

_STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT}
_SHORTEST_LIFE_SECONDS = 1.0  # a worker that dies sooner is restarted only then


def _load_handler(name: str) -> Handler:
    module, _, path = name.partition(":")
    try:
        handler: Handler = operator.attrgetter(path)(importlib.import_module(module))
    except (ImportError, AttributeError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"{name} is no module:function ({error})") from None
    if not callable(handler):
        raise argparse.ArgumentTypeError(f"{name} cannot be called")
    return handler


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1000:
        raise argparse.ArgumentTypeError(f"{text} is not a number from 1 to 1000")
    return int(text)


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text} is not of the form NAME=VALUE")
    return name, value


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m mxengine")
    worker = parser.add_subparsers(required=True).add_parser(
        "worker", help="call a function for each row of a queue, in a transaction each"
    )
    worker.add_argument("handler", metavar="module:function", type=_load_handler)
    worker.add_argument("directory", nargs="?", help="the database; by default $MX_DATABASE")
    worker.add_argument("--database", metavar="DIRECTORY", help="the same")
    worker.add_argument("--query", metavar="SQL", required=True, help="a dequeue or a subscription")
    worker.add_argument("--processes", metavar="N", type=_count, default=1)
    worker.add_argument("--set", metavar="NAME=VALUE", type=_setting, action="append", default=[])
    options, rest = parser.parse_known_args(arguments)
    if len(rest) == 1 and options.directory is None and not rest[0].startswith("-"):
        options.directory = rest.pop()  # argparse takes no positional argument after an option here
    if rest or (options.directory and options.database):
        worker.error(f"unrecognized arguments: {' '.join(rest or [options.directory])}")
    options.directory = options.directory or options.database
    return options


def _stop_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    multiprocessing.connection.wait([parent.sentinel])
    os.kill(os.getpid(), signal.SIGTERM)


def _handle_stop_signals(stop: Callable[[], object]) -> None:
    """They are blocked until now, so that none comes too early to be heard."""
    for number in _STOP_SIGNALS:
        signal.signal(number, lambda *_: stop())
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)


async def _work_in_loop(options: argparse.Namespace) -> None:
    connection = await aio.connect(options.directory, **dict(options.set))
    loop = asyncio.get_running_loop()
    _handle_stop_signals(lambda: loop.call_soon_threadsafe(connection.stop_work))
    await connection.work(options.query, options.handler)
    await connection.close()


def _work(options: argparse.Namespace) -> None:
    """A worker whose query ends, or that is told to stop, exits with 0 and is not restarted."""
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
    try:
        _run_handler(options)
    except SystemExit as request:
        raise SystemExit(request.code or 1) from None


def _run_handler(options: argparse.Namespace) -> None:
    if inspect.iscoroutinefunction(options.handler):
        return asyncio.run(_work_in_loop(options))
    with contextlib.closing(mxengine.connect(options.directory, **dict(options.set))) as connection:
        _handle_stop_signals(connection.stop_work)
        connection.work(options.query, options.handler)


class _Supervisor:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        # By pidfd, since a handler's own children would keep a worker's sentinel open.
        self._workers: dict[int, tuple[BaseProcess, float]] = {}
        self._restarts = [0.0] * options.processes  # when to start each worker that is missing
        self._stops = 0

    def _stop(self) -> None:
        """The first signal lets each worker finish its row. A second one does not."""
        self._stops += 1
        for worker, _ in self._workers.values():
            worker.terminate() if self._stops == 1 else worker.kill()

    def _start(self) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        if not self._stops:
            worker = multiprocessing.get_context("fork").Process(target=_work, args=[self._options])
            worker.start()
            self._workers[os.pidfd_open(worker.pid or 0)] = worker, time.monotonic()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOP_SIGNALS)

    def _collect(self, descriptor: int) -> None:
        worker, started = self._workers.pop(descriptor)
        os.close(descriptor)
        worker.join()
        if worker.exitcode != 0 and not self._stops:
            log.error("Worker %s ended with status %s, and is restarted.", worker.pid, worker.exitcode)
            self._restarts.append(started + _SHORTEST_LIFE_SECONDS)

    def run(self) -> int:
        _handle_stop_signals(self._stop)
        while self._workers or (self._restarts and not self._stops):
            self._restarts.sort()
            while self._restarts and self._restarts[0] <= time.monotonic():
                del self._restarts[0]
                self._start()
            pause = self._restarts[0] - time.monotonic() if self._restarts else None
            ended = multiprocessing.connection.wait(self._workers, pause if self._workers else pause or 0)
            for descriptor in self._workers.keys() & set(ended):
                self._collect(descriptor)
        return 0 if self._stops < 2 else 1


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    logging.basicConfig(format="%(asctime)s worker %(process)d: %(message)s")
    try:
        with contextlib.closing(mxengine.connect(options.directory, **dict(options.set))) as trial:
            with Work(trial, options.query, ()):
                pass
    except mxengine.Error as error:
        print(f"mxengine: {error}", file=sys.stderr)
        return 2
    return _Supervisor(options).run()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
