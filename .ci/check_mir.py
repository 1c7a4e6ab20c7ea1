"""Finds the functions that rustc has miscompiled by deleting a comparison whose result is still read.

Rust 1.95 does that when it optimizes a `bool` that is both converted to a number and branched on
(rust-lang/rust#158206). Inlining decides where it strikes, so this reads the MIR that `--emit=mir` leaves in a folder.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FUNCTION = re.compile(r"^fn (.*?) \{\n(.*?)^\}", re.MULTILINE | re.DOTALL)
BOOLEAN = re.compile(r"let (?:mut )?(_\d+): bool;")
READ = re.compile(r"\b(?:copy|move) (_\d+)\b")
WRITE = re.compile(r"^ +(_\d+) = ", re.MULTILINE)


def miscompiled(mir: str) -> Iterator[str]:
    for heading, body in FUNCTION.findall(mir):
        if set(BOOLEAN.findall(body)) & set(READ.findall(body)) - set(WRITE.findall(body)):
            yield heading


def main() -> None:
    files = sorted(Path(sys.argv[1]).glob("*.mir"))
    if not files:
        sys.exit(f"{sys.argv[1]} has no .mir files")
    found = [f"{file.name}: {heading}" for file in files for heading in miscompiled(file.read_text())]
    if found:
        sys.exit("\n".join(["These read a bool that is never written. Rewrite its conversion as an `if`.", *found]))


if __name__ == "__main__":
    main()
