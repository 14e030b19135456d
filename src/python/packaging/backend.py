"""The build backend for pip: setuptools, with the engine compiled into the extension."""

import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from setuptools import Extension, build_meta, setup
from setuptools.command.build_ext import build_ext

FOLDERS = "base value ast func txn catalog bind plan exec session api python/native".split()
SOURCES = [*(Path("src", name) for name in FOLDERS), Path("grammar"), Path("storage")]

# Each header that is needed, with its library and its Debian package.
NEEDS = [
    ("Python.h", None, "python3-dev"),
    ("db.h", "db", "libdb5.3-dev"),
    ("nettle/pbkdf2.h", "nettle", "nettle-dev"),
    ("pcre2.h", "pcre2-8", "libpcre2-dev"),
    ("sha2.h", "md", "libmd-dev"),
    ("unistr.h", "unistring", "libunistring-dev"),
    ("xxhash.h", None, "libxxhash-dev"),
    ("yajl/yajl_parse.h", "yajl", "libyajl-dev"),
]

VERSION = re.findall(r"AC_INIT\(\[mxengine\], \[(.*?)\]", Path("configure.ac").read_text())[0]
FLAGS = ["-std=c11", "-pthread", "-fvisibility=hidden", "-g0", "-D_GNU_SOURCE", "-DNDEBUG"]
FLAGS += ["-DPCRE2_CODE_UNIT_WIDTH=8", f'-DPACKAGE_VERSION="{VERSION}"', "-I.", "-Isrc"]


class BuildEngine(build_ext):
    def has_header(self, header: str) -> bool:
        folders = [f"-I{folder}" for folder in self.include_dirs]
        command = [*self.compiler.compiler_so, *FLAGS, *folders, "-E", "-"]
        text = f"#include <{header}>".encode()
        return subprocess.run(command, input=text, capture_output=True).returncode == 0

    def check_packages(self) -> None:
        if shutil.which(self.compiler.compiler_so[0]) is None:
            missing = ["gcc"]
        else:
            missing = [package for header, _, package in NEEDS if not self.has_header(header)]
        if shutil.which("lemon") is None:
            missing.append("lemon")
        if missing:
            raise SystemExit(
                "mxengine needs what this machine lacks. On Debian: "
                f"sudo apt-get install {' '.join(missing)}"
            )

    def generate_parser(self) -> Path:
        parts = re.findall(r"grammar/rules/\w+\.lemon", Path("grammar/local.mk").read_text())
        grammar = Path(self.build_temp, "grammar/sql.lemon")
        grammar.parent.mkdir(parents=True, exist_ok=True)
        grammar.write_text("".join(Path(part).read_text() for part in parts))
        self.spawn(["lemon", "-q", str(grammar)])
        return grammar.with_suffix(".c")

    def build_extension(self, extension: Any) -> None:
        """setuptools alone would compile the files one after another."""
        self.check_packages()
        sources = [self.generate_parser()]
        for folder in SOURCES:
            sources += sorted(set(folder.rglob("*.c")) - {Path("grammar/sql.c")})

        def compile_file(source: Path) -> Any:
            flags = [f"-I{self.build_temp}", *FLAGS]
            return self.compiler.compile([str(source)], self.build_temp, extra_postargs=flags)[0]

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            objects = list(pool.map(compile_file, sources))
        self.compiler.link_shared_object(
            objects,
            self.get_ext_fullpath(extension.name),
            libraries=[*(library for _, library, _ in NEEDS if library), "m"],
            extra_postargs=["-pthread", "-Wl,-Bsymbolic"],
        )


class Backend(build_meta._BuildMetaBackend):
    def run_setup(self, setup_script: str = "") -> None:
        setup(
            version=VERSION,
            ext_modules=[Extension("mxengine._native", [])],
            cmdclass={"build_ext": BuildEngine},
        )

    def build_sdist(self, *arguments: Any, **options: Any) -> str:
        raise SystemExit("An sdist is not supported. pip installs the tarball of `make dist`.")


backend = Backend()
get_requires_for_build_wheel = backend.get_requires_for_build_wheel
prepare_metadata_for_build_wheel = backend.prepare_metadata_for_build_wheel
build_wheel = backend.build_wheel
build_sdist = backend.build_sdist
