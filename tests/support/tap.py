"""python -m tap FILE [CASE]...: runs the functions named test_* of a file, and prints TAP.

Each runs in an empty directory of its own, and a coroutine in an event loop of its own.
"""

import asyncio
import contextlib
import inspect
import os
import runpy
import sys
import tempfile
import time
import traceback
from unittest import SkipTest


@contextlib.contextmanager
def raises(kind, words="", **attributes):
    try:
        yield
    except kind as error:
        assert words in str(error), error
        for name, wanted in attributes.items():
            same(getattr(error, name), wanted)
    else:
        raise AssertionError(f"{kind.__name__} was not raised")


def same(got, wanted):
    assert got == wanted, f"got {got!r}, wanted {wanted!r}"


def until(condition):
    """Waits for it, and gives it. The deadline only guards against hangs."""
    deadline = time.monotonic() + 30
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.005)
    return outcome


def run(test):
    """A connection that was left open may be closing in its own thread as the directory is removed."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory, contextlib.chdir(directory):
        asyncio.run(test()) if inspect.iscoroutinefunction(test) else test()


def main(path, *chosen):
    sys.path.insert(0, os.path.dirname(path))
    names = runpy.run_path(path)
    tests = [name for name in names if name.startswith("test_") and (name in chosen or not chosen)]
    print(f"1..{len(tests)}", flush=True)
    failures = 0
    for number, name in enumerate(tests, 1):
        title = f"{number} - {name.removeprefix('test_').replace('_', ' ')}"
        try:
            run(names[name])
            print(f"ok {title}", flush=True)
        except SkipTest as reason:
            print(f"ok {title} # SKIP {reason}", flush=True)
        except Exception:
            failures += 1
            print(f"not ok {title}", *traceback.format_exc().splitlines(), sep="\n# ", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
