//! svc's x86-64 code beside gcc's and clang's, with the same options on each side.

use std::path::{Path, PathBuf};
use std::process::Command;

use svc_test_support::{Workload, has_features, run};

use crate::group::GROUPS;
use crate::measure::{can_run, command, in_turns, measure};
use crate::report::{Targets, figure, geometric_mean, print_table, worst};
use crate::{Bench, TOOLS};

const ROUNDS: usize = 7;
/// A program is not run again once its runs have taken so many seconds.
const BUDGET: f64 = 5.0;
const WHOLE: [&str; 3] = ["-O3", "-march=native", "-flto"];

/// svc's times over its peers'.
struct Ratios<'a> {
    workload: &'a Workload,
    /// At `-O2`, each file alone, over gcc.
    by_file: f64,
    /// With the [`WHOLE`] options, over the faster of gcc and clang.
    whole: f64,
}

pub fn section(bench: &mut Bench) {
    if !can_run("native code", &["gcc", "clang", "ld.lld"]) {
        return;
    }
    let mut commands = Vec::new();
    for workload in &bench.all_workloads {
        eprintln!("{}...", workload.name);
        let folder = &bench.folder;
        // Neither peer may fuse a multiplication and an addition, since svc's results stay exact.
        let peer = |compiler: &[&str]| {
            command(compiler.iter().chain(&WHOLE).chain(&["-ffp-contract=off"]))
        };
        let programs = [
            by_file(workload, folder),
            built_once(workload, folder, "plain", command(["gcc", "-O2"])),
            built(workload, folder, "whole", TOOLS.svc(["cc"].into_iter().chain(WHOLE))),
            built_once(workload, folder, "gcc-whole", peer(&["gcc"])),
            built_once(workload, folder, "clang-whole", peer(&["clang", "-fuse-ld=lld"])),
        ];
        commands.extend(programs.map(|program| tried(workload, program)));
    }
    // Each round goes through all the workloads, since a noisy spell can outlast all the runs of one.
    let usages = in_turns(&commands, ROUNDS, BUDGET);
    let mut all = Vec::new();
    for (workload, usages) in bench.all_workloads.iter().zip(usages.as_chunks::<5>().0) {
        let [ours, gcc, ours_whole, gcc_whole, clang_whole] = usages.map(|usage| usage.seconds);
        all.push(Ratios {
            workload,
            by_file: ours / gcc,
            whole: ours_whole / gcc_whole.min(clang_whole),
        });
    }
    judge(&all, &mut bench.targets);
}

/// The libraries whose speed comes from intrinsics.
pub fn intrinsics_section(bench: &mut Bench) {
    if !can_run("the intrinsics", &["gcc"]) {
        return;
    }
    let mut rows = vec![["", "gcc -O2, s", "svc / gcc"].map(String::from).to_vec()];
    let mut ratios = Vec::new();
    for workload in &bench.simd_workloads {
        if !has_features(&workload.features()) {
            println!("Skipping {}: this processor lacks a feature that it needs.", workload.name);
            continue;
        }
        let gcc = built_once(workload, &bench.folder, "plain", command(["gcc", "-O2"]));
        let commands =
            [by_file(workload, &bench.folder), gcc].map(|program| tried(workload, program));
        let usages = in_turns(&commands, ROUNDS, BUDGET);
        let (ours, gcc) = (usages[0].seconds, usages[1].seconds);
        rows.push(vec![workload.name.clone(), figure(gcc), figure(ours / gcc)]);
        ratios.push(ours / gcc);
    }
    print_table("Intrinsics, file by file", &rows);
    bench.targets.at_most("libraries' SIMD paths / gcc -O2, worst", worst(ratios), 1.15);
}

fn program_path(workload: &Workload, folder: &Path, kind: &str) -> PathBuf {
    folder.join(format!("{}.{kind}", workload.name))
}

pub fn built(workload: &Workload, folder: &Path, kind: &str, mut compiler: Command) -> PathBuf {
    let program = program_path(workload, folder, kind);
    run(compiler.args(workload.cc_args()).args(["-w", "-lm", "-o"]).arg(&program)).success();
    program
}

/// A peer takes minutes over the large libraries, and its programs do not change with svc.
pub fn built_once(workload: &Workload, folder: &Path, kind: &str, compiler: Command) -> PathBuf {
    let program = program_path(workload, folder, kind);
    if program.exists() { program } else { built(workload, folder, kind, compiler) }
}

/// svc optimizes the files of one command together, so each gets its own.
fn by_file(workload: &Workload, folder: &Path) -> PathBuf {
    let (objects, program) =
        (svc_test_support::scratch_folder(), program_path(workload, folder, "by-file"));
    let mut link = TOOLS.svc(["cc"]);
    for (number, file) in workload.files().iter().enumerate() {
        let object = objects.path().join(format!("{number}.o"));
        run(TOOLS.svc(["cc", "-O2", "-w", "-c", file, "-o"]).arg(&object).args(workload.flags()))
            .success();
        link.arg(object);
    }
    run(link.args(["-lm", "-o"]).arg(&program)).success();
    program
}

/// The command for a program's full run, which has been seen to give the right output.
fn tried(workload: &Workload, program: PathBuf) -> Command {
    let mut command = Command::new(program);
    command.args(&workload.full.args);
    assert_eq!(measure(&command).output, workload.full.expected, "{command:?}");
    command
}

fn judge(all: &[Ratios], targets: &mut Targets) {
    let mut rows = vec![["", "-O2, file by file", "-O3, whole"].map(String::from).to_vec()];
    for group in GROUPS {
        let members: Vec<&Ratios> = all.iter().filter(|it| group.has(it.workload)).collect();
        for member in &members {
            rows.push(vec![
                member.workload.name.clone(),
                figure(member.by_file),
                figure(member.whole),
            ]);
        }
        let by_file = geometric_mean(members.iter().map(|it| it.by_file));
        let whole = geometric_mean(members.iter().map(|it| it.whole));
        if let (Some(by_file), Some(whole)) = (by_file, whole) {
            rows.push(vec![format!("**{}**", group.name()), figure(by_file), figure(whole)]);
        }
    }
    print_table("Native code beside gcc and clang", &rows);

    for (half, held_out) in [("tuned on", false), ("held out", true)] {
        let members = || all.iter().filter(|it| it.workload.held_out == held_out);
        let by_file = || members().map(|it| it.by_file);
        let small = || members().filter(|it| it.workload.package.is_none()).map(|it| it.whole);
        let mut at_most = |what: &str, measured, limit| {
            targets.at_most(&format!("{what}, {half}"), measured, limit);
        };
        at_most("-O2 file by file / gcc: mean", geometric_mean(by_file()), 1.0);
        at_most("-O2 file by file / gcc: worst", worst(by_file()), 1.35);
        at_most(
            "-O3 whole / gcc or clang: mean",
            geometric_mean(members().map(|it| it.whole)),
            1.05,
        );
        at_most(
            "-O3 whole / gcc or clang: mean of the small programs",
            geometric_mean(small()),
            1.05,
        );
        at_most("-O3 whole / gcc or clang: worst small program", worst(small()), 2.0);
    }
}
