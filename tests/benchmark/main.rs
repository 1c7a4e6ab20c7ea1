//! The benchmark: svc and svm beside their peers, and the targets that they are held to.
//!
//! `cargo bench` runs every section. `cargo bench -- run lua zlib` picks sections and workloads by
//! name.

mod compile;
mod contestants;
mod embedding;
mod jit;
mod measure;
mod race;
mod repl;
mod report;
mod riscv;
mod scaling;
mod startup;

use std::path::{Path, PathBuf};

use svc_test_support::{Tools, Workload, load_workloads, tools};

use crate::report::Targets;

const TOOLS: Tools = tools!();

type Section = fn(&mut Bench);

const SECTIONS: &[(&str, Section)] = &[
    ("run", race::section),
    ("compile", compile::section),
    ("startup", startup::section),
    ("embedding", embedding::section),
    ("jit", jit::section),
    ("repl", repl::section),
    ("riscv", riscv::section),
    ("scaling", scaling::section),
];

/// What the sections share.
struct Bench {
    workloads: Vec<Workload>,
    /// For the programs that are built.
    folder: PathBuf,
    targets: Targets,
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if args.first().is_some_and(|first| first == measure::WATCH) {
        return measure::watch(&args[1..]);
    }
    let mut workloads = load_workloads("workloads.json");
    let mut sections = SECTIONS.to_vec();
    let is_known = |arg: &&String| {
        sections.iter().any(|(name, _)| name == arg)
            || workloads.iter().any(|workload| workload.name == **arg)
    };
    if let Some(unknown) = args.iter().find(|arg| !is_known(arg)) {
        panic!("`{unknown}` is neither a section nor a workload");
    }
    keep_named(&mut workloads, &args, |workload| &workload.name);
    keep_named(&mut sections, &args, |(name, _)| name);

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("benchmark");
    std::fs::create_dir_all(&folder).expect("the benchmark's folder can be made");
    let mut bench = Bench { workloads, folder, targets: Targets::default() };
    for (_, section) in &sections {
        section(&mut bench);
    }
    bench.targets.print();
}

/// Keeps the items that the arguments name, or all if they name none.
fn keep_named<T>(items: &mut Vec<T>, args: &[String], name: impl Fn(&T) -> &str) {
    let is_named = |item: &T| args.iter().any(|arg| arg == name(item));
    if items.iter().any(is_named) {
        items.retain(is_named);
    }
}
