#!/usr/bin/env python3
"""Runs real command-line programs, unchanged, in the sandbox.

    sandboxed.py SVC [--install] [--flag=FLAG...] [NAME...]

Each is built from Debian's source with gcc and with svc. A script then uses both builds, and must
print the same and succeed. `svm` must lie beside SVC. A flag, such as --check, goes to `svc build`.
"""

import argparse
import difflib
import os
import shlex
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path

from campaign import IS_ROOT, Sources, output_of

TOOLS = ["dpkg-dev", "bison"]
MOST_SECONDS = 300


@dataclass
class Program:
    # Each is unpacked into a folder of its name.
    packages: list[str]
    # The compiler's arguments, which the shell expands.
    sources: str
    # It runs in an empty folder. `$RUN` is the program, and `$SOURCE` holds the packages.
    script: str
    # It makes the sources that the package generates.
    prepare: str = ""


def shell(script: str, folder: Path, variables: dict[str, str]) -> str:
    """What the script prints. It raises an error if the script fails."""
    done = subprocess.run(
        ["timeout", str(MOST_SECONDS), "sh", "-ec", script],
        cwd=folder, env={"PATH": os.environ["PATH"], **variables}, check=True,
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )
    return done.stdout.decode(errors="backslashreplace")


def differences(program: Program, svc: Path, flags: list[str], sources: Sources, work: Path) -> list[str]:
    for package in program.packages:
        output_of(["dpkg-source", "--no-check", "--no-copy", "-x", str(sources.fetch(package)), package], work)
    shell(program.prepare, work, {})
    shell(f"gcc -O1 -w -o native {program.sources} -pthread -lm", work, {})
    shell(f"{shlex.join([str(svc), 'build', '-w', *flags])} -o guest.bc {program.sources}", work, {})
    commands = {"gcc": f"{work}/native", "svc": f"{svc.with_name('svm')} run --dir . --env LC_ALL {work}/guest.bc"}
    outputs = []
    for name, command in commands.items():
        (work / name).mkdir()
        outputs.append(shell(program.script, work / name, {"RUN": command, "SOURCE": str(work), "LC_ALL": "C.UTF-8"}))
    if not outputs[0]:
        return ["the script prints nothing"]
    return list(difflib.unified_diff(outputs[0].splitlines(), outputs[1].splitlines(), "gcc", "svc", lineterm=""))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("svc", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--flag", action="append", default=[], help="an option for `svc build`")
    parser.add_argument("--install", action="store_true", help="install the packages they need")
    arguments = parser.parse_intermixed_args()
    table = tomllib.loads(Path(__file__).with_name("sandboxed.toml").read_text())
    if arguments.install:
        install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *TOOLS]
        output_of(install if IS_ROOT else ["sudo", *install])
    sources = Sources(Path(tempfile.gettempdir()) / "svc-projects" / "sources")
    failures = 0
    for name in arguments.names or table:
        with tempfile.TemporaryDirectory() as work:
            try:
                problems = differences(Program(**table[name]), arguments.svc.resolve(), arguments.flag, sources, Path(work))
            except subprocess.CalledProcessError as error:
                printed = error.stdout if isinstance(error.stdout, str) else error.stdout.decode(errors="replace")
                problems = [f"a step failed with status {error.returncode}:", *printed.splitlines()[-40:]]
        failures += bool(problems)
        print(f"{name}: {'FAILED' if problems else 'ok'}", *problems[:60], sep="\n", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
