"""Running mxserve and mxci, for the tests and benchmarks of the server and the cluster."""

import contextlib
import os
import socket
import subprocess

PROGRAMS = os.environ["TOP_BUILDDIR"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def mxci(sql, directory="db"):
    """The lines that it prints, in a process that embeds the library."""
    command = [f"{PROGRAMS}/mxci", "--format", "csv", "--no-header", "-q", sql, directory]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def launch(*options, directory="db", prefix=()):
    """Its log is the file DIRECTORY.log."""
    with open(f"{directory}.log", "a") as log:
        command = [*prefix, f"{PROGRAMS}/mxserve", *options, directory]
        environment = {name: value for name, value in os.environ.items() if name != "ASAN_OPTIONS"}
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True, env=environment)


def log_of(directory="db"):
    with open(f"{directory}.log") as log:
        return log.read()


def start(*options, directory="db", prefix=()):
    server = launch(*options, directory=directory, prefix=prefix)
    assert "ready" in server.stdout.readline(), log_of(directory)
    return server


def refusal(*options, directory="db"):
    """What a server says that does not start."""
    server = launch(*options, directory=directory)
    try:
        assert server.stdout.readline() == "" and server.wait() != 0
    finally:
        server.kill()
    return log_of(directory)


@contextlib.contextmanager
def serving(*options, directory="db"):
    """It must stop cleanly."""
    server = start(*options, directory=directory)
    try:
        yield server
        server.terminate()
        assert server.wait(30) == 0, log_of(directory)
    finally:
        server.kill()
