"""PostgreSQL and Redis for comparisons. Each runs in a scratch directory, on a socket there."""

import contextlib
import glob
import os
import shutil
import subprocess
import tempfile

from tap import until


def has_postgres():
    return bool(glob.glob("/usr/lib/postgresql/*/bin/pgbench"))


def postgres_program(name):
    return f"{max(glob.glob('/usr/lib/postgresql/*/bin'))}/{name}"


def run_postgres(directory, program, *arguments):
    """PostgreSQL will not run as root."""
    owner = {"user": "nobody"} if os.geteuid() == 0 else {}
    if owner:
        shutil.chown(directory, "nobody")
    command = [postgres_program(program), "-D", f"{directory}/data", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=directory, **owner)


@contextlib.contextmanager
def postgres(*settings, primary=None):
    """Gives the options of a connection to a new server, or to a standby of another."""
    with tempfile.TemporaryDirectory() as directory:
        if primary is None:
            run_postgres(directory, "initdb", "--no-sync", "--auth=trust", "--locale=C.UTF-8", "-Upostgres")
        else:
            run_postgres(directory, "pg_basebackup", "-R", "--checkpoint=fast", "-d", primary)
        options = "".join(f" -c {setting}" for setting in ("listen_addresses=", *settings))
        run_postgres(directory, "pg_ctl", "-l", "log", "-o", f"-k {directory}{options}", "start")
        try:
            yield f"host={directory} user=postgres"
        finally:
            run_postgres(directory, "pg_ctl", "-m", "immediate", "stop")


@contextlib.contextmanager
def redis():
    """Gives the socket of a new server with an append-only file."""
    with tempfile.TemporaryDirectory() as directory:
        path = f"{directory}/socket"
        options = ["--port", "0", "--unixsocket", path, "--save", "", "--appendonly", "yes"]
        with subprocess.Popen(["redis-server", *options], cwd=directory, stdout=subprocess.DEVNULL) as server:
            try:
                until(lambda: os.path.exists(path))
                yield path
            finally:
                server.kill()
