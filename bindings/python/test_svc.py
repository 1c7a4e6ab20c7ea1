"""`test.sh` runs these against the installed package."""

import os
import pickle
import signal
import threading

import pytest
import svc

SPIN = "int main(void) { for (volatile int i = 0;; i = !i) {} }"


def test_a_program_gets_its_input_and_gives_its_output(tmp_path):
    source = r"""#include <stdio.h>
        #include <stdlib.h>
        #include "limit.h"
        int main(int count, char **words) {
            printf("%s %s %c %c %d", words[1], getenv("A"), getchar(), getc(fopen("in.txt", "r")), LIMIT);
            fputs("made", fopen("new", "w"));
            if (!fopen("/kept/other", "w")) perror("kept");
            return 259;
        }"""
    result = svc.run(
        {"a.c": source, "limit.h": "#define LIMIT 5"}, args=["one"], env={"A": "b"}, stdin="c",
        files={"in.txt": b"d"}, folders={"/guest": tmp_path}, read_only_folders={"/kept": tmp_path},
    )
    assert (result.status, result.stdout, result.trap) == (3, b"one b c d 5", None)
    assert result.stderr == b"kept: Read-only file system\n"
    assert (tmp_path / "new").read_text() == "made"


def test_a_file_with_a_byte_order_mark_and_windows_line_ends_compiles():
    files = {"a.c": b'\xef\xbb\xbf#include "a.h"\r\nint main(void) { return N; }\r\n', "a.h": b"\xef\xbb\xbf#define N 4 // \xe9\r\n"}
    assert svc.run(files).status == 4


def test_checked_mode_gives_its_report_as_data():
    result = svc.run("int main(void) {\n int a[2];\n for (int i = 0; i <= 2; i++) a[i] = i;\n}", check=True)
    assert (result.status, result.trap.kind) == (None, "check")
    assert (result.report["kind"], result.report["location"]["line"]) == ("out-of-bounds", 3)
    assert pickle.loads(pickle.dumps(result)).report == result.report


def test_each_limit_has_its_kind():
    assert svc.run(SPIN, timeout=0.05).trap.kind == "timeout"
    assert svc.run(SPIN, timeout=0).trap.kind == "timeout"
    assert svc.run(SPIN, fuel=1000).trap.kind == "fuel"
    assert svc.run("#include <unistd.h>\nint main(void) { sleep(9999); }", timeout=0.05).trap.kind == "timeout"
    flood = svc.run("#include <stdio.h>\nint main(void) { for (;;) putchar('y'); }", output_limit=3)
    assert (flood.trap.kind, flood.stdout) == ("output", b"yyy")
    hungry = "#include <stdlib.h>\nvoid *volatile p;\nint main(void) { return !(p = malloc(2 << 20)); }"
    assert [svc.run(hungry, memory=size << 20).status for size in (1, 64)] == [1, 0]


def test_a_seed_makes_a_run_repeatable():
    module = svc.compile('#include <stdio.h>\n#include <stdlib.h>\nint main(void) { printf("%u", arc4random()); }')
    assert svc.run(module, seed=1) == svc.run(svc.Module(bytes(module)), seed=1) != svc.run(module, seed=2)


def test_diagnostics_are_data():
    with pytest.raises(svc.CompileError, match="main.c:2") as caught:
        svc.run("int main(void) {\n return missing;\n}")
    first = caught.value.diagnostics[0]
    assert (first.is_error, first.file, first.line, first.column) == (True, "main.c", 2, 9)
    with pytest.raises(svc.CompileError):
        svc.compile(f'#include "{os.path.abspath(__file__)}"')
    assert "careful" in svc.compile("#warning careful\nint main(void) {}").warnings[0].message


@pytest.mark.parametrize("error, settings", [
    (TypeError, {"timout": 1}), (TypeError, {"args": "one"}), (ValueError, {"timeout": -1}),
    (ValueError, {"memory": 1}), (FileNotFoundError, {"folders": {"/a": "no such folder"}}),
])
def test_a_wrong_setting_is_refused(error, settings):
    with pytest.raises(error):
        svc.run("int main(void) {}", **settings)


def test_an_instance_calls_its_host():
    source = """double measure(const char *, float);
        int total = 12;
        double weigh(const char *text) { return measure(text, 0.5f) + 1; }
        int divide(unsigned by) { return total / (int)by; }"""
    module = svc.compile(source, exports=["weigh", "divide", "total"], imports=["measure"])
    assert module.declarations["measure"] == "double measure(const char *, float)"
    with pytest.raises(ValueError, match="imports `measure`"):
        svc.Instance(module)
    guest = svc.Instance(module, {"measure": lambda guest, text, scale: len(guest.read_string(text)) * scale})
    text = guest.allocate(b"hello")
    assert guest.call("weigh", text) == 3.5
    guest.free(text)
    with pytest.raises(ValueError, match="null pointer"):
        guest.call("weigh", 0)
    with pytest.raises(svc.Trap, match="division by zero") as caught:
        guest.call("divide", 0)
    assert caught.value.backtrace == [svc.Frame("divide", "main.c", 4)]
    for error, arguments in [(TypeError, ()), (TypeError, (1.5,)), (OverflowError, (1 << 32,))]:
        with pytest.raises(error):
            guest.call("divide", *arguments)
    assert guest.read(guest.address_of("total"), 1) == b"\x0c"
    assert guest.call("divide", 0xFFFFFFFF) == -12
    with pytest.raises(RuntimeError, match="running"):
        svc.Instance(module, {"measure": lambda guest, *_: guest.call("divide", 1)}).call("weigh", 0)


@pytest.mark.parametrize("source", [SPIN, "#include <unistd.h>\nint main(void) { sleep(9999); }"])
def test_other_threads_run_meanwhile_and_ctrl_c_works(source):
    # Python sets no handler in a background job, where the signal starts out ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    guest = svc.Instance(svc.compile(source))
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        guest.call("_start")
