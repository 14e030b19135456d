"""The Python of the manual and of the README runs as it is printed."""

import logging
import os
import pathlib
import re
import subprocess
import sys
import textwrap

import sqlalchemy.dialects

from tap import same

TOP = pathlib.Path(__file__).parents[2]


def test_the_manual():
    sqlalchemy.dialects.registry.register("mxengine", "mxengine.sqlalchemy", "Dialect")
    logging.disable()
    page = (TOP / "man/mxpython.7").read_text().replace("\\(aq", "'")
    examples = re.findall(r"tested Python\n\.Bd.*?\n(.*?)\.Ed", page, re.S)
    same(len(examples), 4)
    exec("\n".join(examples), {})


def test_the_readme():
    program = re.findall(r"    import mxengine\n.*?\n(?=\n\S)", (TOP / "README").read_text(), re.S)[0]
    command = [sys.executable, "-u", "-c", textwrap.dedent(program)]
    with subprocess.Popen(command, env={**os.environ, "MX_DATABASE": "db"}, stdout=-1, text=True) as worker:
        line = worker.stdout.readline()
        worker.kill()
    same(line, "ann@example.org\n")
