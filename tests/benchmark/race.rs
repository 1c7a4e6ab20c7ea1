//! The main table: each contestant's compile time, run time, peak memory and output size on each
//! workload.

use std::collections::HashMap;
use std::path::Path;

use svc_test_support::Workload;

use crate::Bench;
use crate::contestants::*;
use crate::measure::{Measured, Usage, can_run, in_turns, measure};
use crate::report::{Targets, figure, geometric_mean, print_table, worst};

const ROUNDS: usize = 3;
/// A build is repeated while all its runs have taken less than this many seconds.
const BUILD_BUDGET: f64 = 20.0;
/// One noisy spell can cover three short runs, so a program gets more turns until it has run for
/// this many seconds.
const RUN_BUDGET: f64 = 3.0;
const MOST_RUNS: usize = 15;
const LIBC_FREE_KERNELS: [&str; 4] = ["calls", "matmul", "nbody", "sieve"];

#[derive(Clone, Copy)]
struct Outcome {
    build: Usage,
    run: Usage,
    size: f64,
}

type Metric = fn(&Outcome) -> f64;
const COMPILE_TIME: Metric = |outcome| outcome.build.seconds;
const RUN_TIME: Metric = |outcome| outcome.run.seconds;
const MEMORY: Metric = |outcome| outcome.run.peak_bytes / 1e6;
const SIZE: Metric = |outcome| outcome.size / 1e3;

struct Results<'a> {
    /// For each workload, the outcomes by contestant.
    rows: Vec<(&'a Workload, HashMap<&'static str, Outcome>)>,
}

pub fn section(bench: &mut Bench) {
    let mut contestants = contestants();
    contestants.push(looping(&bench.folder));
    contestants.retain(|contestant| can_run(contestant.name, &contestant.needs()));
    let results = Results {
        rows: bench
            .workloads
            .iter()
            .map(|workload| (workload, race(workload, &contestants, &bench.folder)))
            .collect(),
    };
    results.print(&contestants);
    results.judge(&mut bench.targets);
}

fn race(
    workload: &Workload,
    contestants: &[Contestant],
    folder: &Path,
) -> HashMap<&'static str, Outcome> {
    eprintln!("{}...", workload.name);
    let program = |compiler: Compiler| folder.join(format!("{}.{compiler:?}", workload.name));
    let compilers = Compiler::ALL
        .into_iter()
        .filter(|&compiler| contestants.iter().any(|each| each.compiler == compiler));
    let commands: Vec<_> =
        compilers.clone().map(|compiler| compiler.command(workload, &program(compiler))).collect();
    let builds: HashMap<Compiler, Usage> =
        compilers.zip(in_turns(&commands, ROUNDS, BUILD_BUDGET)).collect();

    let mut outcomes: HashMap<_, Outcome> = HashMap::new();
    for (round, contestant) in
        (0..MOST_RUNS).flat_map(|round| contestants.iter().map(move |each| (round, each)))
    {
        if round >= ROUNDS && outcomes[contestant.name].run.seconds * round as f64 >= RUN_BUDGET {
            continue;
        }
        let program = program(contestant.compiler);
        let Measured { usage: run, output, .. } =
            measure(&contestant.command(&program, &workload.portable().args));
        assert_eq!(
            output,
            workload.portable().expected,
            "{} under {}",
            workload.name,
            contestant.name
        );
        let size = program.metadata().expect("the program was built").len() as f64;
        let outcome = outcomes.entry(contestant.name).or_insert(Outcome {
            build: builds[&contestant.compiler],
            run,
            size,
        });
        outcome.run = outcome.run.least(run);
    }
    outcomes
}

impl Results<'_> {
    fn ratios(
        &self,
        metric: Metric,
        ours: &str,
        peer: &str,
        is_chosen: impl Fn(&Workload) -> bool,
    ) -> Vec<f64> {
        let chosen = self.rows.iter().filter(|(workload, _)| is_chosen(workload));
        chosen
            .filter_map(|(_, outcomes)| {
                Some(metric(outcomes.get(ours)?) / metric(outcomes.get(peer)?))
            })
            .collect()
    }

    /// The first contestant's figures, and the others' as multiples of them.
    fn print(&self, contestants: &[Contestant]) {
        let (base, others) = (contestants[0].name, &contestants[1..]);
        let mut table = vec![
            ["", base]
                .into_iter()
                .chain(others.iter().map(|other| other.name))
                .map(String::from)
                .collect(),
        ];
        let metrics = [
            ("compile time", "s", COMPILE_TIME),
            ("run time", "s", RUN_TIME),
            ("peak memory", "MB", MEMORY),
            ("size", "kB", SIZE),
        ];
        for (title, unit, metric) in metrics {
            table.push(vec![format!("**{title}**")]);
            for (workload, outcomes) in &self.rows {
                let absolute = metric(&outcomes[base]);
                let ratios =
                    others.iter().map(|other| figure(metric(&outcomes[other.name]) / absolute));
                table.push(
                    [workload.name.clone(), format!("{} {unit}", figure(absolute))]
                        .into_iter()
                        .chain(ratios)
                        .collect(),
                );
            }
            let means = others.iter().map(|other| {
                geometric_mean(self.ratios(metric, other.name, base, |_| true)).map(figure)
            });
            table.push(
                ["geometric mean".into(), "1".into()].into_iter().chain(means.flatten()).collect(),
            );
        }
        print_table(&format!("Workloads, relative to {base}"), &table);
    }

    fn judge(&self, targets: &mut Targets) {
        let all = |metric, ours, peer| self.ratios(metric, ours, peer, |_| true);
        let libraries = |metric, ours, peer| {
            self.ratios(metric, ours, peer, |workload| workload.package.is_some())
        };
        let is_sqlite = |workload: &Workload| workload.name == "sqlite";

        targets.at_most(
            "x86-64 compile time / gcc -O2, worst library",
            worst(libraries(COMPILE_TIME, NATIVE, GCC)),
            0.06,
        );
        targets.at_most(
            "x86-64 -O0 run time / gcc -O0, mean",
            geometric_mean(all(RUN_TIME, NATIVE_O0, GCC_O0)),
            1.0,
        );
        targets.at_most(
            "SQLite, vm -O0 compile time / gcc -O0",
            worst(self.ratios(COMPILE_TIME, SVM_O0, GCC_O0, is_sqlite)),
            0.125,
        );
        let sqlite = self.rows.iter().filter(|(workload, _)| is_sqlite(workload));
        let builds =
            sqlite.flat_map(|(_, outcomes)| [NATIVE, SVM].map(|name| outcomes.get(name))).flatten();
        targets.at_most(
            "SQLite, -O2 compiler's peak memory, MB",
            worst(builds.map(|outcome| outcome.build.peak_bytes / 1e6)),
            500.0,
        );

        targets.at_most(
            "svm run time / wasmi, mean",
            geometric_mean(all(RUN_TIME, SVM, WASMI)),
            0.7,
        );
        targets.at_most("svm run time / wasmi, worst", worst(all(RUN_TIME, SVM, WASMI)), 1.0);
        let kernels = self.ratios(RUN_TIME, SVM, WASMI, |workload| {
            LIBC_FREE_KERNELS.contains(&workload.name.as_str())
        });
        targets.at_most(
            "svm run time / wasmi, mean of the kernels without libc",
            geometric_mean(kernels),
            0.8,
        );
        targets.at_most(
            "bytecode size / wasm, mean of the libraries",
            geometric_mean(libraries(SIZE, SVM, WASMI)),
            1.0,
        );
        targets.at_most(
            "svm peak memory / wasmi, mean",
            geometric_mean(all(MEMORY, SVM, WASMI)),
            1.25,
        );
        targets.at_most(
            "loop dispatcher's run time / wasmi, mean",
            geometric_mean(all(RUN_TIME, LOOP, WASMI)),
            2.0,
        );
        targets.at_most(
            "JIT run time, whole / gcc -O2, file by file, mean",
            geometric_mean(all(RUN_TIME, JIT, GCC)),
            2.0,
        );
    }
}
