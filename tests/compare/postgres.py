"""Runs random statements in mxci and in PostgreSQL, and prints each whose rows differ.

Usage: tests/support/python tests/compare/postgres.py MXCI [COUNT [SEED [FAMILY...]]]

families.py makes the statements, and leaves out what the manual lists as differences.
"""

import csv
import io
import random
import re
import subprocess
import sys
import tempfile
from decimal import Context, InvalidOperation

import peers
from families import FAMILIES, tables

MARK = "@@@"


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
    with tempfile.TemporaryDirectory() as directory, peers.postgres("fsync=off") as server:
        server += " options=--client_min_messages=error"
        psql = [peers.postgres_program("psql"), "-Xqt", "--csv", server]
        ours = [mxci, "--format", "csv", "--no-header", "--keep-going", f"{directory}/ours"]
        counts = [compare([ours, psql], name, int(count), seed) for name in families or FAMILIES]
    return 1 if any(counts) else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
