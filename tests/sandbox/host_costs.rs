//! A host call holds no copy of what the guest gives it, and pays for the time that it takes.

use crate::{TOOLS, compile, with_libc};
use std::fs;
use svc_libc::Libc;
use svc_test_support::{run, scratch_folder};
use svm::Options;

const HEADERS: &str = "#include <fcntl.h>
    #include <math.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <time.h>
    #include <unistd.h>
    #include <wchar.h>\n";

/// Each gets `text` or `wide`, which hold one very long run of digits.
const CALLS_ON_LONG_TEXTS: &[&str] = &[
    r#"snprintf(room, 9, "%s%s", text, text)"#,
    r#"snprintf(room, 9, "%ls", widen())"#,
    r#"swprintf((wchar_t *)room, 2, L"%s", text)"#,
    r#"snprintf(room, 9, text)"#,
    r#"snprintf(room, 9, around("%.0", "y"))"#,
    r#"sscanf("x", text)"#,
    r#"sscanf("x", around("%[", "]"), room)"#,
    r#"sscanf(text, "%lf", (double *)room)"#,
    r#"sscanf(text, "%d", (int *)room)"#,
    "strtod(text, NULL)",
    "strtol(text, NULL, 10)",
    "strftime(room, 9, text, &fields)",
    r#"(fields.tm_zone = text, strftime(room, 9, "%Z", &fields))"#,
    r#"strftime(text, SIZE, "%8000000Y", &fields)"#,
    r#"fopen("x", text) != NULL"#,
    "(perror(text), 0)",
];

#[cfg(target_os = "linux")]
#[test]
fn no_host_call_copies_a_long_text() {
    const SIZE: u64 = 8 << 20;
    let cases = CALLS_ON_LONG_TEXTS.iter().enumerate();
    let cases: String =
        cases.map(|(at, call)| format!("case {at}: sink = {call}; break;\n")).collect();
    let source = format!(
        "{HEADERS} enum {{ SIZE = {SIZE} }};
        _Alignas(8) char text[SIZE], room[16];
        struct tm fields;
        volatile double sink;
        wchar_t *widen(void) {{ return wmemset((wchar_t *)text, 0x10000, SIZE / 4 - 1); }}
        char *around(char *start, char *end) {{
            text[SIZE - 5] = *end;
            return memcpy(text, start, strlen(start));
        }}
        int main(int count, char **words) {{
            memset(text, '1', SIZE - 4);
            switch (atoi(words[1])) {{ {cases} }}
            write(1, \"!\", 1);
            getchar();
        }}"
    );
    let folder = scratch_folder();
    fs::write(folder.path().join("long.c"), source).unwrap();
    run(TOOLS.svc(["build", "-w", "long.c"]).current_dir(&folder)).success();
    let peak = |case: usize| {
        peak_memory_at_pause(TOOLS.svm(["run", "out.bc", &case.to_string()]).current_dir(&folder))
    };
    let without_a_call = peak(CALLS_ON_LONG_TEXTS.len());
    for (case, call) in CALLS_ON_LONG_TEXTS.iter().enumerate() {
        let more = peak(case).saturating_sub(without_a_call);
        assert!(more < SIZE / 2, "{call} took {more} bytes more");
    }
}

/// The most bytes that a command has held by the time that it prints one and waits for input.
/// The peak that a finished child reports is of no use, since it starts from this process's own.
#[cfg(target_os = "linux")]
fn peak_memory_at_pause(command: &mut std::process::Command) -> u64 {
    use std::io::Read;
    use std::process::Stdio;

    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    assert!(child.wait().unwrap().success(), "{command:?}");
    let figure = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    figure.unwrap().trim().parse::<u64>().unwrap() * 1024
}

/// What to prepare, a call that makes the host work, and the least that this work may cost.
const COSTLY_CALLS: &[(&str, &str, u64)] = &[
    ("", "nanosleep(&(struct timespec){0, 1}, 0)", 50_000),
    ("", "sin(huge)", 100),
    ("", "fmod(huge, tiny)", 60),
    ("", "remainder(huge, tiny)", 60),
    ("", "remquo(huge, tiny, &number)", 60),
    ("", r#"snprintf(text, 9, "%.1000g", 0.5)"#, 900),
    ("", r#"snprintf(text, 9, "%.0e", tiny)"#, 120),
    ("memset(text, 'x', 9000)", "!strstr(text + 1, text)", 9000),
    ("", "fputc('x', stderr)", 500),
    ("", r#"dprintf(1, "x")"#, 500),
    ("", "close(0)", 500),
    ("", "getchar()", 500),
    ("setvbuf(stdout, 0, _IOLBF, 0)", "putchar('\\n')", 500),
    (r#"file = fopen("data", "r"); setbuf(file, 0)"#, "fgetc(file)", 500),
    (r#"file = fopen("data", "r+"); fgetc(file)"#, "fputc('x', file)", 500),
    (r#"file = fopen("data", "r+"); fputc('x', file)"#, "fgetc(file)", 500),
    (r#"for (int i = 0; i < 99; i++) fputc('x', fopen("data", "r+"))"#, "fflush(0)", 40_000),
    (r#"number = open("data", O_RDWR)"#, "fsync(number)", 500_000),
    ("file = tmpfile()", r#"pwrite(fileno(file), "x", 1, 1 << 20)"#, 60_000),
    ("while (tmpfile()) {}", "!tmpfile()", 500),
    ("", r#"creat("new", 0600)"#, 10_000),
    ("", r#"rename("data", "data")"#, 10_000),
    (r#"for (int i = 0; i < 99; i++) strcat(text, "sub/../")"#, "access(text, F_OK)", 90_000),
    ("memset(text, 'x', 9000); text[9000] = -1", r#"swprintf(0, 0, L"%s", text)"#, 9000),
];

#[test]
fn fuel_covers_the_slow_paths_of_host_calls() {
    let mut source = format!(
        "{HEADERS} volatile double huge = 1e308, tiny = 3e-308, sink;
        FILE *file; int number; char text[9999];\n"
    );
    let mut exports = Vec::new();
    for (at, (preparation, call, _)) in COSTLY_CALLS.iter().enumerate() {
        source += &format!("void prepare{at}(void) {{ {preparation}; }}\n");
        source += &format!("void call{at}(void) {{ sink = {call}; }}\n");
        exports.extend([format!("prepare{at}"), format!("call{at}")]);
    }
    let module = compile(&source, &exports.iter().map(String::as_str).collect::<Vec<_>>(), &[]);
    let folder = scratch_folder();
    fs::write(folder.path().join("data"), "some text").unwrap();
    fs::create_dir(folder.path().join("sub")).unwrap();
    for (at, &(_, call, least)) in COSTLY_CALLS.iter().enumerate() {
        let libc = Libc::new().inherit_clock().folder(&folder).unwrap();
        let mut guest = with_libc(&module, libc, &Options::default());
        guest.call::<()>(&*format!("prepare{at}"), ()).unwrap();
        let before = guest.fuel_used();
        guest.call::<()>(&*format!("call{at}"), ()).unwrap();
        let cost = guest.fuel_used() - before;
        assert!(cost >= least, "{call} cost only {cost}");
    }
}
