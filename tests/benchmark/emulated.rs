//! The targets that run under QEMU, beside gcc, file by file: bytes of code, and instructions that
//! are executed. Times would mean nothing there, so each program runs once.

use std::path::{Path, PathBuf};
use std::process::Command;

use svc_test_support::{Run, Target, Workload, project_path, run};

use crate::group::GROUPS;
use crate::measure::{can_run, command};
use crate::report::{figure, geometric_mean, print_table};
use crate::size::text_bytes;
use crate::{Bench, TOOLS};

const HOST: &str = "aarch64-unknown-linux-gnu";

/// A workload, with ratios of svc's figures over gcc's.
type Row<'a, const N: usize> = (&'a Workload, [f64; N]);

pub fn aarch64_section(bench: &mut Bench) {
    compare_code(bench, Target::Aarch64);
}

pub fn riscv_section(bench: &mut Bench) {
    compare_code(bench, Target::Riscv64);
}

fn compare_code(bench: &mut Bench, target: Target) {
    if !can_run(target.name(), target.needs()) {
        return;
    }
    let emulator = Emulator::new(target, &bench.folder);
    let mut rows = Vec::new();
    for workload in &bench.all_workloads {
        eprintln!("{}...", workload.name);
        let ours =
            emulator.build(workload, "svc", || TOOLS.svc(["cc", "--target", target.name()]), false);
        let theirs = emulator.built_by_gcc(workload);
        let [our_count, their_count] = [&ours, &theirs]
            .map(|it| emulator.count(workload.small(), std::slice::from_ref(&it.program)));
        rows.push((workload, [our_count / their_count, ours.text_bytes / theirs.text_bytes]));
    }
    report(&mut bench.targets, target.name(), [("instructions", 1.1), ("text size", 1.15)], &rows);
}

/// The count has all that svm does: starting, loading and compiling too. The runs are the full ones,
/// as for the JIT's other figures, since a small one would measure little else.
pub fn jit_section(bench: &mut Bench) {
    if !can_run("the AArch64 JIT", Target::Aarch64.needs()) {
        return;
    }
    let mut cargo = Command::new(project_path(".ci/cross-cargo"));
    let status =
        cargo.args([HOST, "build", "--release", "--bin", "svm"]).status().expect("the script runs");
    assert!(status.success(), "svm cannot be built for {HOST}");
    let svm = project_path("target/cross").join(HOST).join("release/svm");

    let emulator = Emulator::new(Target::Aarch64, &bench.folder);
    let mut rows = Vec::new();
    for workload in &bench.all_workloads {
        eprintln!("{}...", workload.name);
        let bytecode =
            crate::native::built(workload, &bench.folder, "bc", TOOLS.svc(["build", "-O2"]));
        let ours = emulator
            .count(&workload.full, &[svm.clone(), "run".into(), "--engine=jit".into(), bytecode]);
        rows.push((
            workload,
            [ours / emulator.count(&workload.full, &[emulator.built_by_gcc(workload).program])],
        ));
    }
    report(&mut bench.targets, "aarch64 JIT", [("instructions", 1.8)], &rows);
}

fn report<const N: usize>(
    targets: &mut crate::report::Targets,
    what: &str,
    columns: [(&str, f64); N],
    rows: &[Row<N>],
) {
    let line = |name: String, cells: [String; N]| [vec![name], cells.to_vec()].concat();
    let mut table = vec![line(String::new(), columns.map(|(name, _)| name.to_owned()))];
    for group in GROUPS {
        let members = || rows.iter().filter(|(workload, _)| group.has(workload));
        table.extend(
            members().map(|(workload, ratios)| line(workload.name.clone(), ratios.map(figure))),
        );
        let mean = |at: usize| {
            geometric_mean(members().map(|(_, ratios)| ratios[at])).map(figure).unwrap_or_default()
        };
        table.push(line(format!("**{}**", group.name()), std::array::from_fn(mean)));
    }
    print_table(&format!("{what} over gcc -O2"), &table);

    for (at, (name, limit)) in columns.into_iter().enumerate() {
        for (half, held_out) in [("tuned on", false), ("held out", true)] {
            let ratios = rows
                .iter()
                .filter(|(workload, _)| workload.held_out == held_out)
                .map(|(_, ratios)| ratios[at]);
            targets.at_most(
                &format!("{what} {name} / gcc -O2: mean, {half}"),
                geometric_mean(ratios),
                limit,
            );
        }
    }
}

struct Emulator<'a> {
    target: Target,
    folder: &'a Path,
    counter: PathBuf,
}

struct Built {
    program: PathBuf,
    text_bytes: f64,
}

impl Emulator<'_> {
    fn new(target: Target, folder: &Path) -> Emulator<'_> {
        let counter = folder.join("count.so");
        let source = project_path("tests/benchmark/count.c");
        run(command(["gcc", "-O2", "-shared", "-fPIC", "-o"]).arg(&counter).arg(source)).success();
        Emulator { target, folder, counter }
    }

    /// gcc may not fuse a multiplication and an addition, since svc's results stay exact.
    fn built_by_gcc(&self, workload: &Workload) -> Built {
        self.build(workload, "gcc", || command([self.target.needs()[0], "-ffp-contract=off"]), true)
    }

    /// Objects that are kept are not made again.
    fn build(
        &self,
        workload: &Workload,
        name: &str,
        compiler: impl Fn() -> Command,
        keeps: bool,
    ) -> Built {
        let folder = self.folder.join(format!("{}.{}-{name}", workload.name, self.target.name()));
        std::fs::create_dir_all(&folder).expect("the folder can be made");
        let (mut link, mut bytes) = (compiler(), 0);
        for (number, file) in workload.files().iter().enumerate() {
            let object = folder.join(format!("{number}.o"));
            if !(keeps && object.exists()) {
                run(compiler()
                    .args(["-O2", "-w", "-c", file, "-o"])
                    .arg(&object)
                    .args(workload.flags()))
                .success();
            }
            bytes += text_bytes(&object);
            link.arg(object);
        }
        let program = folder.join("program");
        run(link.args(["-lm", "-o"]).arg(&program)).success();
        Built { program, text_bytes: bytes as f64 }
    }

    fn count(&self, job: &Run, words: &[PathBuf]) -> f64 {
        let libraries = format!("/usr/{}-linux-gnu", self.target.name());
        let mut qemu = command([self.target.needs()[1], "-L", &libraries, "-plugin"]);
        let finished = run(qemu.arg(&self.counter).args(words).args(&job.args)).expect_status(0);
        assert_eq!(finished.stdout, job.expected, "{qemu:?}");
        finished
            .stderr
            .lines()
            .last()
            .and_then(|line| line.parse().ok())
            .expect("the plug-in prints its count")
    }
}
