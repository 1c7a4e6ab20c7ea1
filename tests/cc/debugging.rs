//! What gdb shows of a program, beside what it shows of gcc's build.

use std::collections::HashMap;

use svc_test_support::{Trial, trial};

use crate::workplace::{Workplace, assert_contains};

const PROGRAM: &str = include_str!("variables.c");
const GLOBALS: &str = "ratio names per_thread last";
const TYPED: &str = "visit flags number colour copy hook lanes grid names ratio last.weights";

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("debugging::same_code", &["gcc"], same_code),
        trial("debugging::at_entry", &["gcc", "gdb"], at_entry),
    ];
    for assembler in ["-fintegrated-as", "-fno-integrated-as"] {
        trials.push(trial(
            format!("debugging::unoptimized{assembler}"),
            &["gcc", "gdb"],
            move || unoptimized(assembler),
        ));
        trials.push(trial(
            format!("debugging::optimized{assembler}"),
            &["gcc", "gdb"],
            move || optimized(assembler),
        ));
    }
    trials
}

/// Builds the program, and gives what `commands` print at each call of `keep`, in its caller.
fn session(compiler: &str, commands: &str) -> Vec<String> {
    let place = Workplace::new();
    place.write("a.c", PROGRAM);
    place.write("script", &format!("break keep\ncommands\nsilent\necho BREAK\\n\nup-silently\n{commands}\ncontinue\nend\nrun\n"));
    let text = place.shell(&format!("{compiler} -g a.c && gdb -nx -batch -x script a.out | sed 's/0x[0-9a-f]\\{{6,\\}}/ADDRESS/g; /^\\[/d'"));
    let stops: Vec<String> = text.split("BREAK\n").skip(1).map(str::to_owned).collect();
    assert_eq!(stops.len(), 2 + 2 * (PROGRAM.matches("// STOP").count() - 2), "{text}");
    stops
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort_unstable();
    lines
}

fn unoptimized(assembler: &str) {
    let globals: String = GLOBALS.split(' ').map(|name| format!("print {name}\n")).collect();
    let types: String =
        TYPED.split(' ').map(|name| format!("whatis {name}\nptype {name}\n")).collect();
    let commands = format!("frame\ninfo args\ninfo locals\n{globals}frame function visit\n{types}");
    let (ours, theirs) =
        (session(&format!("svc cc {assembler}"), &commands), session("gcc", &commands));
    for (ours, theirs) in ours.iter().zip(&theirs) {
        assert_eq!(sorted_lines(ours), sorted_lines(theirs));
    }
}

/// Each variable has the value that it has without optimization, or none.
fn optimized(assembler: &str) {
    let commands = "info args\ninfo locals\nbacktrace -frame-arguments none";
    let (ours, truth) =
        (session(&format!("svc cc -O2 {assembler}"), commands), session("gcc", commands));
    let mut shown: HashMap<&str, usize> = HashMap::new();
    for (ours, truth) in ours.iter().zip(&truth) {
        for line in
            ours.lines().filter(|line| !line.starts_with('#') && !line.ends_with("<optimized out>"))
        {
            assert!(truth.lines().any(|right| right == line), "{line} is not in:\n{truth}");
            *shown.entry(line.split(' ').next().unwrap()).or_default() += 1;
        }
    }
    assert!(
        ["count", "calls", "total_here"].iter().all(|name| shown.contains_key(name)),
        "{shown:?}"
    );
    assert_contains(&ours[1], "scaled (amount=..., factor=...) at a.c:21");
    assert_contains(&ours[1], " visit (");
}

fn same_code() {
    let place = Workplace::new();
    place.write("a.c", PROGRAM);
    for level in ["-O1", "-O2", "-Os"] {
        let code =
            |flag: &str| place.shell(&format!("svc cc {level} {flag} -c a.c && objdump -d a.o"));
        assert_eq!(code("-g"), code(""));
    }
}

fn at_entry() {
    let place = Workplace::new();
    place.write("a.c", PROGRAM);
    for level in ["-O0", "-O2"] {
        let stop = place.shell(&format!(
            "svc cc {level} -g a.c && gdb -nx -batch -ex 'break visit' -ex run a.out"
        ));
        assert_contains(&stop, "visit (count=2, ");
        assert_contains(&stop, "weight=0.25, hook=0x0)");
    }
}
