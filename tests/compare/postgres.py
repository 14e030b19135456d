#!/usr/bin/env python3
"""Runs random statements in mxci and in PostgreSQL, and prints each whose rows differ.

Usage: postgres.py MXCI [COUNT [SEED [FAMILY...]]]

PostgreSQL runs in a scratch directory, on a socket there. families.py makes the statements, and
leaves out what the manual lists as differences.
"""

import csv
import glob
import io
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from decimal import Context, InvalidOperation

from families import FAMILIES, tables

MARK = "@@@"


@contextmanager
def postgres(directory):
    """Gives the command line of a psql that reaches a new server."""
    programs = sorted(glob.glob("/usr/lib/postgresql/*/bin"))[-1]
    owner = {"user": "postgres"} if os.geteuid() == 0 else {}
    if owner:
        shutil.chown(directory, "postgres")

    def run(program, *arguments):
        command = [f"{programs}/{program}", "-D", f"{directory}/postgres", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=directory, **owner)

    run("initdb", "--no-sync", "--auth=trust", "--locale=C.UTF-8", "--username=postgres")
    run("pg_ctl", "-l", "log", "-o", f"-c listen_addresses= -c fsync=off -k {directory}", "start")
    try:
        server = f"host={directory} user=postgres options=--client_min_messages=error"
        yield [f"{programs}/psql", "-Xqt", "--csv", server]
    finally:
        run("pg_ctl", "-m", "immediate", "stop")


def plain(cell):
    """A cell without what is only a matter of display."""
    cell = {"t": "TRUE", "f": "FALSE"}.get(cell, cell)
    cell = re.sub(r"(:\d\d)(?:\.0+\b|(\.\d*?[1-9])0*\b)", r"\1\2", cell)
    cell = re.sub(r"(:\d\d(?:\.\d+)?[+-]\d\d):00$", r"\1", cell)
    try:
        return f"{Context(prec=10).create_decimal(cell).normalize() + 0:f}"
    except InvalidOperation:
        return cell


def results(command, statements):
    """The rows of each statement, sorted; a failure is one row that starts with "error"."""
    script = "".join(f"{statement};\nSELECT '{MARK}';\n" for statement in statements)
    output = subprocess.run(
        command, input=script, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ).stdout
    for part in output.split(f"{MARK}\n")[:-1]:
        if error := re.search(r"ERROR.*", part):
            yield [["error", error.group()]]
        else:
            rows = csv.reader(io.StringIO(part))
            yield sorted([plain(cell) for cell in row] or [""] for row in rows)


def agree(ours, theirs):
    return ours == theirs or all(rows and rows[0][0] == "error" for rows in (ours, theirs))


def compare(shells, family, count, seed):
    """Prints the differences, and gives their number."""
    chance = random.Random(seed)
    statements = tables(chance)
    for _ in range(count):
        statements += FAMILIES[family](chance).split(";\n")
    ours, theirs = (list(results(shell, statements)) for shell in shells)
    differences = failures = 0
    for statement, our_rows, their_rows in zip(statements, ours, theirs, strict=True):
        failures += bool(their_rows) and their_rows[0][0] == "error"
        if not agree(our_rows, their_rows):
            differences += 1
            print(statement)
            print("    mxengine:  ", [row for row in our_rows if row not in their_rows][:2])
            print("    PostgreSQL:", [row for row in their_rows if row not in our_rows][:2])
    print(f"{family}: {len(statements)} statements, {failures} errors, {differences} differences")
    return differences


def main(mxci, count=1000, seed=1, *families):
    with tempfile.TemporaryDirectory() as directory, postgres(directory) as psql:
        ours = [mxci, "--format", "csv", "--no-header", "--keep-going", f"{directory}/ours"]
        counts = [compare([ours, psql], name, int(count), seed) for name in families or FAMILIES]
    return 1 if any(counts) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
