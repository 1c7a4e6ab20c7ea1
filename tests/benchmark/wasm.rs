//! svm's engines beside the fastest WebAssembly engines, on every workload.

use std::path::{Path, PathBuf};
use std::process::Command;

use svc_test_support::{Workload, run};

use crate::contestants::Compiler;
use crate::group::{GROUPS, Group};
use crate::measure::{can_run, command, count_instructions, measure};
use crate::report::{Targets, figure, geometric_mean, print_table, worst};
use crate::{Bench, TOOLS, peers};

const ROUNDS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Engine {
    Wasmtime,
    SilverfirJit,
    SilverfirInterpreter,
    Jit,
    JitWithFuel,
    JitWithoutGuards,
    Interpreter,
}

use Engine::*;

const ENGINES: [Engine; 7] =
    [Wasmtime, SilverfirJit, SilverfirInterpreter, Jit, JitWithFuel, JitWithoutGuards, Interpreter];

/// A column of the table: the first engine's time over the second's.
type Ratio = (Engine, Engine);

const COLUMNS: [(&str, Ratio); 5] = [
    ("JIT / wasmtime", (Jit, Wasmtime)),
    ("JIT / Silverfir's", (Jit, SilverfirJit)),
    ("interpreter / Silverfir's", (Interpreter, SilverfirInterpreter)),
    ("JIT: fuel / none", (JitWithFuel, Jit)),
    ("JIT: checks / guards", (JitWithoutGuards, Jit)),
];

/// One workload, built for both kinds of engine.
struct Entrant<'a> {
    workload: &'a Workload,
    bytecode: PathBuf,
    wasm: PathBuf,
    silverfir: &'a Path,
    /// For each engine, the CPU time of each round.
    seconds: [Vec<f64>; ENGINES.len()],
}

pub fn section(bench: &mut Bench) {
    let has_peers = can_run("WebAssembly", Compiler::Wasm.needs()) && peers::has_wasmtime();
    if !has_peers || !svm::HAS_JIT {
        return println!("Skipping the race with WebAssembly.");
    }
    let silverfir = peers::silverfir(&bench.folder);
    let mut entrants = Vec::new();
    for workload in &bench.all_workloads {
        eprintln!("{}...", workload.name);
        let mut entrant = Entrant::build(workload, &silverfir, &bench.folder);
        entrant.time();
        entrants.push(entrant);
    }
    print_times(&entrants);
    if bench.counts_instructions && can_run("instruction counts", &["valgrind"]) {
        print_counts(&entrants);
    }
    judge(&entrants, &mut bench.targets);
}

impl<'a> Entrant<'a> {
    fn build(workload: &'a Workload, silverfir: &'a Path, folder: &Path) -> Self {
        let bytecode = folder.join(format!("{}.bc", workload.name));
        run(&mut Compiler::Vm.command(workload, &bytecode)).success();
        let wasm = peers::wasm_module(workload, folder);
        Entrant { workload, bytecode, wasm, silverfir, seconds: Default::default() }
    }

    fn command(&self, engine: Engine) -> Command {
        let silverfir = |tier: &str| command([self.silverfir.as_os_str(), tier.as_ref()]);
        let (mut command, program) = match engine {
            Wasmtime => (peers::wasmtime(), &self.wasm),
            SilverfirJit => (silverfir("jit"), &self.wasm),
            SilverfirInterpreter => (silverfir("interp"), &self.wasm),
            Interpreter => (TOOLS.svm(["run", "--engine", "interp"]), &self.bytecode),
            _ => (TOOLS.svm(["run", "--engine", "jit"]), &self.bytecode),
        };
        command.args((engine == JitWithFuel).then_some("--fuel=1000000000000000"));
        command.args((engine == JitWithoutGuards).then_some("--no-guard-pages"));
        command.arg(program).args(&self.workload.portable().args);
        command
    }

    fn time(&mut self) {
        let commands = ENGINES.map(|engine| self.command(engine));
        for _ in 0..ROUNDS {
            for (engine, command) in ENGINES.into_iter().zip(&commands) {
                let measured = measure(command);
                assert_eq!(measured.output, self.workload.portable().expected, "{command:?}");
                let mut seconds = measured.usage.seconds;
                if engine == Wasmtime {
                    let last_line = measured.messages.lines().last().unwrap_or_default();
                    seconds = last_line.parse().expect("wasmtime's host prints its time");
                }
                self.seconds[engine as usize].push(seconds);
            }
        }
    }

    fn least(&self, engine: Engine) -> f64 {
        self.seconds[engine as usize].iter().copied().fold(f64::INFINITY, f64::min)
    }

    fn ratio(&self, (ours, theirs): Ratio) -> f64 {
        self.least(ours) / self.least(theirs)
    }

    fn ratio_in_round(&self, (ours, theirs): Ratio, round: usize) -> f64 {
        self.seconds[ours as usize][round] / self.seconds[theirs as usize][round]
    }

    /// Whether each engine won some round.
    fn is_too_close(&self, ratio: Ratio) -> bool {
        let wins = (0..ROUNDS).filter(|&round| self.ratio_in_round(ratio, round) < 1.0).count();
        0 < wins && wins < ROUNDS
    }
}

fn members<'a, 'b>(group: Group, entrants: &'a [Entrant<'b>]) -> Vec<&'a Entrant<'b>> {
    entrants.iter().filter(|entrant| group.has(entrant.workload)).collect()
}

fn mean(entrants: &[&Entrant<'_>], ratio: Ratio) -> Option<f64> {
    geometric_mean(entrants.iter().map(|entrant| entrant.ratio(ratio)))
}

/// The mean of the least times' ratios, and half the range that single rounds give for it.
fn with_spread(entrants: &[&Entrant<'_>], ratio: Ratio) -> String {
    let (mut lowest, mut highest) = (f64::INFINITY, 0.0_f64);
    for round in 0..ROUNDS {
        let ratios = entrants.iter().map(|entrant| entrant.ratio_in_round(ratio, round));
        let in_round = geometric_mean(ratios).expect("the group is not empty");
        (lowest, highest) = (lowest.min(in_round), highest.max(in_round));
    }
    let mean = mean(entrants, ratio).expect("the group is not empty");
    format!("{mean:.2} ±{:.2}", (highest - lowest) / 2.0)
}

fn print_times(entrants: &[Entrant<'_>]) {
    let row = |name: String, seconds: String, members: &[&Entrant<'_>]| {
        let mut row = vec![name, seconds];
        row.extend(COLUMNS.map(|(_, ratio)| with_spread(members, ratio)));
        row
    };
    let mut heading = vec![String::new(), "wasmtime, s".to_owned()];
    heading.extend(COLUMNS.map(|(name, _)| name.to_owned()));
    let mut rows = vec![heading];
    for group in GROUPS {
        let members = members(group, entrants);
        for &entrant in &members {
            let seconds = figure(entrant.least(Wasmtime));
            rows.push(row(entrant.workload.name.clone(), seconds, &[entrant]));
        }
        if !members.is_empty() {
            rows.push(row(format!("**{}**", group.name()), String::new(), &members));
        }
    }
    print_table("Beside WebAssembly", &rows);
}

/// Counts instructions where the rounds disagree about whether svm or its peer is faster.
fn print_counts(entrants: &[Entrant<'_>]) {
    let mut rows = vec![["", "ratio", "of times", "of instructions"].map(String::from).to_vec()];
    for entrant in entrants {
        let count = |engine: Engine| {
            let only_within = (engine == Wasmtime).then_some("*Func>::call_unchecked_raw*");
            count_instructions(&entrant.command(engine), only_within)
        };
        for &(name, ratio) in &COLUMNS[..3] {
            if entrant.is_too_close(ratio) {
                let (times, counts) = (entrant.ratio(ratio), count(ratio.0) / count(ratio.1));
                let workload = entrant.workload.name.clone();
                rows.push(vec![workload, name.to_owned(), figure(times), figure(counts)]);
            }
        }
    }
    print_table("Where noise hides the difference", &rows);
}

fn judge(entrants: &[Entrant<'_>], targets: &mut Targets) {
    for group in GROUPS {
        let (members, name) = (members(group, entrants), group.name());
        let (jit, interpreter) = if group.libraries { (0.9, 0.55) } else { (1.1, 0.8) };
        targets.at_most(&format!("JIT / wasmtime: {name}"), mean(&members, (Jit, Wasmtime)), jit);
        if group.libraries {
            let ratios = members.iter().map(|entrant| entrant.ratio((Jit, Wasmtime)));
            targets.at_most(&format!("JIT / wasmtime: worst of the {name}"), worst(ratios), 1.25);
        }
        let measured = mean(&members, (Interpreter, SilverfirInterpreter));
        targets.at_most(&format!("interpreter / Silverfir's: {name}"), measured, interpreter);
    }
    let all: Vec<_> = entrants.iter().collect();
    targets.at_most("JIT with fuel / without, mean", mean(&all, (JitWithFuel, Jit)), 1.1);
}
