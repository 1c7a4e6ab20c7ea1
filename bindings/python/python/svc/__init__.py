"""Compiles C and runs it in a sandbox. No C compiler is needed.

>>> run("int main(void) { return 3; }").status
3
"""

import json
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack

from . import _native

__all__ = [
    "CompileError", "Diagnostic", "Exit", "Frame", "Instance", "Module", "Result", "Settings", "Trap",
    "compile", "run",
]

Source = str | bytes | Mapping[str, str | bytes]
"""The text of one file, or several files by their names. Those that end in `.h` are headers."""


@dataclass(frozen=True)
class Diagnostic:
    is_error: bool
    message: str
    file: str | None
    line: int | None
    column: int | None
    text: str
    """All of it, as the compiler would print it."""


class CompileError(Exception):
    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "\n".join(diagnostic.text for diagnostic in self.diagnostics)


@dataclass(frozen=True)
class Frame:
    function: str
    file: str | None
    line: int | None


class Trap(Exception):
    """Why a guest was stopped. A `report` has the fields that `--message-format json` prints."""

    def __init__(
        self,
        kind: Literal["fault", "check", "deadlock", "timeout", "fuel", "output"],
        message: str,
        backtrace: list[Frame],
        report: dict[str, Any] | None,
    ) -> None:
        super().__init__(kind, message, backtrace, report)
        self.kind, self.message, self.backtrace, self.report = kind, message, backtrace, report

    def __str__(self) -> str:
        return self.message


class Exit(Exception):
    """The guest has called `exit`."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class Settings(TypedDict, total=False):
    """What a guest is granted, and its limits."""

    args: Sequence[str]
    """The arguments after the program's name."""
    stdin: str | bytes
    env: Mapping[str, str]
    files: Mapping[str, str | bytes]
    """Read-only files, by the paths that open them."""
    folders: Mapping[str, str | os.PathLike[str]]
    """Folders, by their names in the guest. The first is the working folder."""
    read_only_folders: Mapping[str, str | os.PathLike[str]]
    timeout: float | None
    """The seconds that each call may take. The default is no limit."""
    fuel: int | None
    """About how many instructions each call may run. The default is no limit."""
    memory: int
    """In bytes. The default is 256 MiB."""
    output_limit: int
    """In bytes, for all calls together. The default is 16 MiB."""
    seed: int | None
    """Makes the clock, random bytes and the order of threads repeatable. A sleep then takes no time."""


class Module:
    """Compiled code, from `compile` or from the contents of a `.bc` file. `bytes(module)` gives those."""

    def __init__(self, file: bytes | _native.Module) -> None:
        self._native = file if isinstance(file, _native.Module) else _native.Module(file)
        self.warnings: list[Diagnostic] = []

    def __bytes__(self) -> bytes:
        return self._native.file()

    @property
    def declarations(self) -> dict[str, str]:
        """The C declaration of each export and import."""
        return dict(self._native.declarations())


class Instance:
    """A running copy of a module. It can be called again after any exception.

    A host function gets the instance and then its arguments. It may use the memory, but not `call`.
    Integers arrive signed, and pointers are integers. A bad address raises `ValueError`.
    """

    def __init__(
        self,
        module: Module,
        imports: Mapping[str, Callable[..., float | None]] | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        for name in settings.keys() - Settings.__annotations__.keys():
            raise TypeError(f"there is no setting `{name}`")
        self._imports = dict(imports or {})
        self._is_running = threading.Lock()
        writable = [(name, path, False) for name, path in settings.get("folders", {}).items()]
        read_only = [(name, path, True) for name, path in settings.get("read_only_folders", {}).items()]
        self._native = _native.Instance(module._native, {
            "args": ["main", *_words(settings.get("args", ()))],
            "stdin": _encoded(settings.get("stdin", b"")),
            "env": dict(settings.get("env", {})),
            "files": {name: _encoded(text) for name, text in settings.get("files", {}).items()},
            "folders": writable + read_only,
            "timeout": settings.get("timeout"),
            "fuel": settings.get("fuel"),
            "memory": settings.get("memory", 256 << 20),
            "output_limit": settings.get("output_limit", 16 << 20),
            "seed": settings.get("seed"),
            "host_functions": list(self._imports),
        })

    def call(self, name: str, *arguments: float) -> Any:
        """Calls an export, and gives its number or `None`. It may raise `Trap` or `Exit`."""
        if not self._is_running.acquire(blocking=False):
            raise RuntimeError("the instance is running")
        try:
            detail: Any = self._native.start(name, arguments)
            event = "trapped" if detail else "running"
            while event in ("running", "host"):
                if event == "host":
                    self._native.answer(self._imports[detail[0]](self, *detail[1]))
                event, detail = self._native.proceed()
        finally:
            self._is_running.release()
        if event == "exited":
            raise Exit(detail)
        if event == "trapped":
            fields = json.loads(detail)
            raise Trap(**fields | {"backtrace": [Frame(**frame) for frame in fields["backtrace"]]})
        return detail

    def read(self, address: int, size: int) -> bytes:
        return self._native.read(address, size)

    def read_string(self, address: int) -> bytes:
        """The bytes before the next NUL."""
        return self._native.read_string(address)

    def write(self, address: int, data: bytes) -> None:
        self._native.write(address, data)

    def allocate(self, data: bytes) -> int:
        """Copies `data` and a NUL to the guest's heap, and gives the address. Either side may free it."""
        address = self._native.allocate(len(data) + 1)
        self.write(address, data + b"\0")
        return address

    def free(self, address: int) -> None:
        self._native.free(address)

    def address_of(self, name: str) -> int:
        """The address of an exported variable."""
        return self._native.address_of(name)

    def take_output(self) -> tuple[bytes, bytes]:
        """What the guest has written to standard output and standard error since the last time."""
        return self._native.take_output()

    @property
    def fuel_used(self) -> int:
        return self._native.fuel_used()


@dataclass(frozen=True)
class Result:
    status: int | None
    """The exit status, unless the program was stopped by a `trap`."""
    stdout: bytes
    stderr: bytes
    trap: Trap | None
    fuel_used: int

    @property
    def report(self) -> dict[str, Any] | None:
        """What checked mode has found."""
        return self.trap.report if self.trap else None


def compile(
    source: Source,
    *,
    exports: Sequence[str] = (),
    imports: Sequence[str] = (),
    flags: Sequence[str] = (),
    check: bool = False,
) -> Module:
    """Compiles C, or raises `CompileError`. `flags` are those of `svc build`.

    With `check`, the module stops at its first undefined behaviour. Unless a flag such as `-I` names
    a folder, the source can include no file of the host's.
    """
    files = {"main.c": source} if isinstance(source, str | bytes) else source
    sources = [(name, _encoded(text)) for name, text in files.items() if not name.endswith(".h")]
    headers = [(name, _encoded(text).decode(errors="replace")) for name, text in files.items() if name.endswith(".h")]
    all_flags = [*(["--check"] if check else []), *_words(flags)]
    native, described = _native.compile(sources, headers, _words(exports), _words(imports), all_flags)
    diagnostics = [Diagnostic(**fields) for fields in json.loads(described)]
    if native is None:
        raise CompileError(diagnostics)
    module = Module(native)
    module.warnings = diagnostics
    return module


def run(
    source: Source | Module, *, flags: Sequence[str] = (), check: bool = False, **settings: Unpack[Settings]
) -> Result:
    """Runs a program's `main`, after compiling it unless it is a `Module`."""
    if not isinstance(source, Module):
        source = compile(source, flags=flags, check=check)
    elif flags or check:
        raise ValueError("`flags` and `check` must be given when the module is compiled")
    instance = Instance(source, **settings)
    status: int | None = 0
    trap = None
    try:
        instance.call("_start")
    except Exit as ending:
        status = ending.status & 0xFF
    except Trap as cause:
        status, trap = None, cause
    return Result(status, *instance.take_output(), trap, instance.fuel_used)


def _encoded(text: str | bytes) -> bytes:
    return text.encode() if isinstance(text, str) else text


def _words(words: Sequence[str]) -> list[str]:
    if isinstance(words, str):
        raise TypeError(f"expected a list of strings, such as [{words!r}]")
    return list(words)
