//! What checked mode costs, beside gcc's sanitizers and valgrind, and how soon the debugger steps back.

use std::process::Command;
use std::time::Instant;

use svc_debug::{Debugger, Direction, Motion, Stop, Target};
use svc_driver::{Build, Input, Settings};
use svc_test_support::Workload;

use crate::measure::{can_run, command, in_turns, measure};
use crate::native::{built, built_once};
use crate::report::{figure, geometric_mean, print_table, worst};
use crate::{Bench, TOOLS};

const ROUNDS: usize = 3;
/// A command is not repeated once its runs have taken so many seconds.
const BUDGET: f64 = 3.0;

pub fn section(bench: &mut Bench) {
    if can_run("checked mode", &["gcc", "valgrind"]) {
        beside_peers(bench);
    }
    stepping_back(bench);
}

fn beside_peers(bench: &mut Bench) {
    let heading =
        ["", "checked, s", "/ unchecked", "/ sanitizers", "/ valgrind", "memory / unchecked"];
    let mut rows = vec![heading.map(String::from).to_vec()];
    let mut all_ratios: Vec<[f64; 4]> = Vec::new();
    for workload in &bench.all_workloads {
        eprintln!("checking {}...", workload.name);
        let commands = contestants(workload, bench);
        assert_eq!(measure(&commands[0]).output, workload.full.expected, "{}", workload.name);
        let [checked, plain, sanitized, valgrind] = in_turns(&commands, ROUNDS, BUDGET)[..] else {
            unreachable!("there are four contestants")
        };
        let ratios = [
            checked.seconds / plain.seconds,
            checked.seconds / sanitized.seconds,
            checked.seconds / valgrind.seconds,
            checked.peak_bytes / plain.peak_bytes,
        ];
        let mut row = vec![workload.name.clone(), figure(checked.seconds)];
        row.extend(ratios.map(figure));
        rows.push(row);
        all_ratios.push(ratios);
    }
    let column = |at: usize| all_ratios.iter().map(move |ratios| ratios[at]);
    let mut means = vec!["geometric mean".to_owned(), String::new()];
    means.extend((0..4).filter_map(|at| geometric_mean(column(at))).map(figure));
    rows.push(means);
    print_table("Checked mode", &rows);
    let targets = &mut bench.targets;
    targets.at_most("checked / gcc's sanitizers, mean", geometric_mean(column(1)), 2.0);
    targets.at_most("checked / valgrind, mean", geometric_mean(column(2)), 0.333);
    targets.at_most("checked memory / unchecked, mean", geometric_mean(column(3)), 3.0);
}

/// Checked, unchecked, under the sanitizers, and under valgrind.
fn contestants(workload: &Workload, bench: &Bench) -> [Command; 4] {
    let folder = &bench.folder;
    let mut checking = TOOLS.svc(["build", "-O2"]);
    checking.args(workload.checks());
    let programs = [
        (TOOLS.svm(["run"]), built(workload, folder, "checked", checking)),
        (TOOLS.svm(["run"]), built(workload, folder, "unchecked", TOOLS.svc(["build", "-O2"]))),
        (
            // A library's own leaks must not end the measurement.
            command(["env", "LSAN_OPTIONS=exitcode=0"]),
            built_once(
                workload,
                folder,
                "sanitized",
                command(["gcc", "-O2", "-fsanitize=address,undefined"]),
            ),
        ),
        (
            command(["valgrind", "-q"]),
            built_once(workload, folder, "plain", command(["gcc", "-O2"])),
        ),
    ];
    programs.map(|(mut runner, program)| {
        runner.arg(program).args(&workload.full.args);
        runner
    })
}

/// Each trip of the loop takes over a hundred instructions, and writes all over 16 MiB.
const LONG_RUN: &str = "\
#include <stdlib.h>
static unsigned mix(unsigned seed) {
    return seed * 1664525u + 1013904223u;
}
void arrive(void) {}
int main(void) {
    unsigned *cells = calloc(1 << 22, sizeof *cells), seed = 1;
    for (int i = 0; i < 20000000; i++) {
        seed = mix(seed);
        cells[seed >> 10] += seed;
    }
    arrive();
    free(cells);
}
";

fn stepping_back(bench: &mut Bench) {
    let path = bench.folder.join("long_run.c");
    std::fs::write(&path, LONG_RUN).expect("the benchmark's folder can be written");
    let mut settings = Settings::new(svc_ir::Arch::Vm);
    settings.checking.is_for_debugger = true;
    let bytecode = Build::new(settings).bytecode(&[Input::file(path)]).expect("it builds");
    let module = svm::Module::load(bytecode).expect("it loads");
    let options = svm::Options::default().engine(svm::EngineKind::fastest());
    let mut debugger = Debugger::new(&module, svc_libc::Libc::new(), &options).expect("it starts");
    debugger.add_breakpoint(Target::Function("arrive"), None).expect("the function exists");
    let stop = debugger.go(Motion::Continue, Direction::Forwards).expect("it runs");
    assert!(matches!(stop, Stop::Breakpoint(_)), "{stop:?}");

    let mut rows = vec![["", "worst of 20, ms"].map(String::from).to_vec()];
    for (name, motion) in [("reverse-step", Motion::Step), ("reverse-next", Motion::Next(0))] {
        let mut times = Vec::new();
        for _ in 0..20 {
            let (start, before) = (Instant::now(), debugger.clock());
            debugger.go(motion, Direction::Backwards).expect("it goes back");
            times.push(start.elapsed().as_secs_f64() * 1e3);
            assert!(debugger.clock() < before);
        }
        let slowest = worst(times).expect("there are times");
        rows.push(vec![name.to_owned(), figure(slowest)]);
        bench.targets.at_most(&format!("{name} after a long run, ms"), slowest, 100.0);
    }
    print_table("Stepping back", &rows);
}
