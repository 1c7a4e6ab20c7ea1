//! The debugger on a pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};
use svc_test_support::{scratch_folder, tools};

/// Only a hang takes this long.
const PATIENCE_MS: u64 = 120_000;

const PROGRAM: &str = r#"#include <stdio.h>
static long revolutions;
int main(void) {
    int start = 0;
    printf("first?\n");
    scanf("%d", &start);
    printf("spinning from %d\n", start);
    for (;;) revolutions++;
}
"#;

/// Types some keys, and waits for some text.
#[track_caller]
fn press(terminal: &mut PtySession, keys: &str, expected: &str) {
    terminal.send(keys).unwrap();
    terminal.flush().unwrap();
    terminal.exp_string(expected).unwrap();
}

/// The editor turns bracketed paste on when it is ready for a new line.
#[track_caller]
fn command(terminal: &mut PtySession, keys: &str, expected: &str) {
    terminal.exp_string("\x1b[?2004h").unwrap();
    press(terminal, keys, expected);
}

pub fn a_session() {
    let folder = scratch_folder();
    std::fs::write(folder.path().join("spin.c"), PROGRAM).unwrap();
    let mut debugger = tools!().svc(["debug", "spin.c"]);
    debugger
        .current_dir(&folder)
        .env("TERM", "xterm")
        .env("SVC_HISTORY", folder.path().join("history"));
    let terminal = &mut spawn_command(debugger, Some(PATIENCE_MS)).unwrap();

    // The program reads from the same terminal, and Ctrl-C stops only the program.
    command(terminal, "cont\t\r", "first?");
    press(terminal, "41\r", "spinning from 41");
    press(terminal, "\x03", "Interrupted");
    command(terminal, "print revol\t >= 0\r", "revolutions >= 0 = 1");
    command(terminal, "never finished\x03", "");

    // The replay asks for no input. An empty line repeats a motion, and the arrow recalls a command.
    command(terminal, "start\r", "int start = 0;");
    command(terminal, "next\r", "first?");
    command(terminal, "\r", "scanf");
    command(terminal, "print start + 1\r", "start + 1 = 1");
    command(terminal, "next\r", "spinning from %d");
    command(terminal, "\x1b[A\x1b[A\r", "start + 1 = 42");
    command(terminal, "\x04", "");
    terminal.exp_eof().unwrap();
}
