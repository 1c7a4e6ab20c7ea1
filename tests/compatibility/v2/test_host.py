"""A program against the Python package of the second release. bindings/python/test.sh runs it."""

import json
from pathlib import Path

import pytest
import svc

HERE = Path(__file__).parent


def test_a_program_runs_with_its_grants(tmp_path):
    source = {
        "main.c": """#include <stdio.h>
            #include <stdlib.h>
            #include "own.h"
            int main(int argc, char **argv) {
                printf("%s %s %c %c", argv[1], getenv("KEY"), getchar(), fgetc(fopen("given", "r")));
                fputs(fopen("shown/test_host.py", "r") && fopen("made", "w") ? "yes" : "no", stderr);
                return STATUS + MORE;
            }""",
        "own.h": "#define STATUS 2",
    }
    result = svc.run(
        source, flags=["-DMORE=1"], args=["word"], stdin="x", env={"KEY": "value"}, files={"given": b"y"},
        folders={"work": tmp_path}, read_only_folders={"shown": HERE}, timeout=60, fuel=10**7, memory=64 << 20,
        output_limit=100, seed=1,
    )
    assert (result.status, result.stdout, result.stderr, result.trap) == (3, b"word value x y", b"yes", None)
    assert result.fuel_used > 0 and (tmp_path / "made").exists()


def test_errors_are_values():
    with pytest.raises(svc.CompileError) as failure:
        svc.compile("int x;\nlong x;", exports=["x"])
    [error] = failure.value.diagnostics
    assert (error.is_error, error.file, error.line, error.column) == (True, "main.c", 2, 6)
    assert error.message in error.text

    trap = svc.run("int main(int argc, char **argv) { return 1 / (argc - 1); }").trap
    frame = trap.backtrace[0]
    assert (trap.kind, frame.function, frame.file, frame.line) == ("fault", "main", "main.c", 1) and trap.message
    assert svc.run("int main(void) { for (;;); }", fuel=1000).trap.kind == "fuel"
    assert svc.run("int main(void) { int a[1], i = 1; a[i] = 0; }", check=True).report["kind"] == "out-of-bounds"


def test_a_stored_module_reports_as_it_did():
    report = svc.run(svc.Module((HERE / "faulty.bc").read_bytes())).report
    stored = json.loads((HERE / "faulty.json").read_text())
    assert (report["kind"], report["location"]) == (stored["kind"], stored["location"])


def test_a_host_calls_a_plugin():
    source = """#include <stdio.h>
        #include <stdlib.h>
        int measure(char *); char mark = 'a';
        int relay(char *text) { int idle; putchar(mark); fflush(0); return measure(text); }
        void quit(void) { exit(4); }"""
    module = svc.compile(source, exports=["relay", "quit", "mark"], imports=["measure"], flags=["-Wall"])
    assert module.declarations["quit"] == "void quit(void)" and not module.warnings[0].is_error
    guest = svc.Instance(svc.Module(bytes(module)), {"measure": lambda guest, text: len(guest.read_string(text))})
    text = guest.allocate(b"four")
    guest.write(guest.address_of("mark"), b"b")
    assert (guest.call("relay", text), guest.read(text, 2), guest.take_output()) == (4, b"fo", (b"b", b""))
    guest.free(text)
    with pytest.raises(svc.Exit) as ending:
        guest.call("quit")
    assert ending.value.status == 4 and guest.fuel_used > 0
