//! The benchmark: svc and svm beside their peers, and the targets that they are held to.
//!
//! `cargo bench` runs every section. `cargo bench -- run lua zlib` picks sections and workloads by
//! name. With `slice`, the section `wasm` takes a few workloads of each kind, and with `counts` it
//! also counts instructions.

mod checked;
mod compile;
mod contestants;
mod embedding;
mod emulated;
mod group;
mod jit;
mod measure;
mod native;
mod peers;
mod race;
mod repl;
mod report;
mod scaling;
mod size;
mod startup;
mod wasm;

use std::path::{Path, PathBuf};

use svc_test_support::{Tools, Workload, load_workloads, tools};

use crate::report::Targets;

const TOOLS: Tools = tools!();

type Section = fn(&mut Bench);

const SECTIONS: &[(&str, Section)] = &[
    ("run", race::section),
    ("wasm", wasm::section),
    ("native", native::section),
    ("intrinsics", native::intrinsics_section),
    ("checked", checked::section),
    ("compile", compile::section),
    ("size", size::section),
    ("startup", startup::section),
    ("embedding", embedding::section),
    ("jit", jit::section),
    ("repl", repl::section),
    ("aarch64", emulated::aarch64_section),
    ("riscv", emulated::riscv_section),
    ("aarch64-jit", emulated::jit_section),
    ("scaling", scaling::section),
];

/// Two libraries and four small programs from each half, which take five minutes.
const SLICE: &str = "lua zlib expat cmark saxpy fft avl sha256 life raytrace lists dijkstra";

/// What the sections share.
struct Bench {
    /// Those of `workloads.json`, which every contestant runs.
    workloads: Vec<Workload>,
    all_workloads: Vec<Workload>,
    simd_workloads: Vec<Workload>,
    counts_instructions: bool,
    /// For the programs that are built.
    folder: PathBuf,
    targets: Targets,
}

fn main() {
    let mut args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if args.first().is_some_and(|first| first == measure::WATCH) {
        return measure::watch(&args[1..]);
    }
    let counts_instructions = take_flag(&mut args, "counts");
    if take_flag(&mut args, "slice") {
        args.push("wasm".to_owned());
        args.extend(SLICE.split(' ').map(String::from));
    }
    let mut workloads = load_workloads("workloads.json");
    let mut all_workloads =
        ["workloads.json", "libraries.json", "more.json"].map(load_workloads).concat();
    let mut simd_workloads = load_workloads("simd.json");
    let mut sections = SECTIONS.to_vec();
    let is_known = |arg: &&String| {
        sections.iter().any(|(name, _)| name == arg)
            || all_workloads.iter().chain(&simd_workloads).any(|workload| workload.name == **arg)
    };
    if let Some(unknown) = args.iter().find(|arg| !is_known(arg)) {
        panic!("`{unknown}` is neither a section nor a workload");
    }
    keep_named(&mut all_workloads, &args, |workload| &workload.name);
    keep_named(&mut simd_workloads, &args, |workload| &workload.name);
    workloads.retain(|workload| all_workloads.iter().any(|kept| kept.name == workload.name));
    keep_named(&mut sections, &args, |(name, _)| name);

    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("benchmark");
    std::fs::create_dir_all(&folder).expect("the benchmark's folder can be made");
    let mut bench = Bench {
        workloads,
        all_workloads,
        simd_workloads,
        counts_instructions,
        folder,
        targets: Targets::default(),
    };
    for (_, section) in &sections {
        section(&mut bench);
    }
    bench.targets.print();
}

fn take_flag(args: &mut Vec<String>, flag: &str) -> bool {
    let count = args.len();
    args.retain(|arg| arg != flag);
    args.len() < count
}

/// Keeps the items that the arguments name, or all if they name none.
fn keep_named<T>(items: &mut Vec<T>, args: &[String], name: impl Fn(&T) -> &str) {
    let is_named = |item: &T| args.iter().any(|arg| arg == name(item));
    if items.iter().any(is_named) {
        items.retain(is_named);
    }
}
