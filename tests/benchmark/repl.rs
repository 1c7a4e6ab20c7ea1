//! How soon the REPL answers: at its start, early in a session and late in one; and how fast its
//! code runs.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use svc_test_support::project_path;

use crate::measure::in_turns;
use crate::report::{figure, print_table};
use crate::{Bench, TOOLS};

const RUNS: usize = 10;
const BUDGET: f64 = 5.0;
/// The entries around the 20th and the 2,000th whose median is taken.
const WINDOW: usize = 21;

pub fn section(bench: &mut Bench) {
    let times = entry_times(2000 + WINDOW);
    let [early, late] =
        [20, 2000].map(|middle| median(&times[middle - WINDOW / 2..][..WINDOW]) * 1e3);
    let kernel = project_path("tests/workloads/kernels/matmul.c");
    let kernel = kernel.to_str().expect("the path is UTF-8");
    let commands =
        [&["repl", "-e", ""][..], &["repl", "-e", "main(1, 0);", kernel], &["run", kernel]];
    let usages = in_turns(&commands.map(|args| TOOLS.svc(args)), RUNS, BUDGET);
    let [start, loaded, built] = [0, 1, 2].map(|which| usages[which].wall_seconds * 1e3);
    let rows = [
        ("start and leave", start),
        ("entry 20", early),
        ("entry 2,000", late),
        ("matmul, loaded and called", loaded),
        ("matmul, by svc run", built),
    ];
    let rows = rows.map(|(what, time)| vec![what.to_owned(), figure(time)]);
    print_table(
        "The REPL, wall time",
        &[&[vec![String::new(), "ms".to_owned()]], &rows[..]].concat(),
    );
    bench.targets.at_most("REPL: start and leave, ms", start, 50.0);
    bench.targets.at_most("REPL: an entry, ms", early.max(late), 5.0);
    bench.targets.at_most("REPL: entry 2,000 / entry 20", late / early, 2.0);
}

/// Each entry defines a variable, and a function that calls the one before it, and shows a value.
fn entry_times(count: usize) -> Vec<f64> {
    let mut repl = TOOLS
        .svc(["repl"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("svc starts");
    let (mut input, mut output) =
        (repl.stdin.take().unwrap(), BufReader::new(repl.stdout.take().unwrap()).lines());
    writeln!(input, "int f0(int n) {{ return n; }}").expect("the REPL reads");
    let mut times = Vec::with_capacity(count);
    for index in 1..=count {
        let before = index - 1;
        let entry = format!(
            "int v{index} = {index}; int f{index}(int n) {{ return n ? f{before}(n - 1) + v{index} : 0; }} f{index}(1)\n"
        );
        let start = Instant::now();
        input.write_all(entry.as_bytes()).expect("the REPL reads");
        assert_eq!(output.next().and_then(Result::ok), Some(format!("(int) {index}")));
        times.push(start.elapsed().as_secs_f64());
    }
    drop(input);
    assert!(repl.wait().is_ok_and(|status| status.success()));
    times
}

fn median(times: &[f64]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}
