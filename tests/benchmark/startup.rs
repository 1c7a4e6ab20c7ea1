//! How soon a program starts: from source, and from a large module.

use std::process::Command;

use svc_test_support::{project_path, run};

use crate::contestants::{SVM, WASMI, contestants};
use crate::measure::{can_run, command, in_turns};
use crate::report::{figure, print_table};
use crate::{Bench, TOOLS};

const RUNS: usize = 30;
const BUDGET: f64 = 3.0;

/// Takes the place of a workload's `main`, and keeps the real one from being dropped.
const EARLY_EXIT: &str = "
#undef main
int real_main(int argc, char **argv);
int main(int argc, char **argv) { return argc > 1 ? real_main(argc, argv) : 0; }
";

pub fn section(bench: &mut Bench) {
    let mut rows = vec![["", "svc or svm, ms", "peer, ms"].map(String::from).to_vec()];
    let mut compare = |bench: &mut Bench, what: &str, commands: [Command; 2], limit| {
        let usages = in_turns(&commands, RUNS, BUDGET);
        let (ours, peer) = (usages[0].seconds, usages[1].seconds);
        rows.push(vec![what.to_owned(), figure(ours * 1e3), figure(peer * 1e3)]);
        bench.targets.at_most(what, ours / peer, limit);
    };
    if can_run("the start of a C script", &["tcc"]) {
        let mut commands = [TOOLS.svc(["run"]), command(["tcc", "-run"])];
        for command in &mut commands {
            command.arg(project_path("examples/hello.c"));
        }
        compare(bench, "svc run hello.c / tcc -run", commands, 1.1);
    }
    if let Some(commands) = early_exits(bench) {
        compare(bench, "SQLite, load and reach main: svm / wasmi", commands, 1.0);
    }
    print_table("Start to exit, CPU time", &rows);
}

/// The commands with which svm and wasmi load SQLite, and leave its `main` at once.
fn early_exits(bench: &Bench) -> Option<[Command; 2]> {
    let workload = bench.workloads.iter().find(|workload| workload.name == "sqlite")?;
    let pair = [SVM, WASMI]
        .map(|name| contestants().into_iter().find(|contestant| contestant.name == name).unwrap());
    if !can_run("the loading of SQLite", &pair[1].needs()) {
        return None;
    }
    let early_exit = bench.folder.join("early_exit.c");
    std::fs::write(&early_exit, EARLY_EXIT).expect("the file can be written");
    Some(pair.map(|contestant| {
        let compiler = contestant.compiler;
        let program = bench.folder.join(format!("early_exit.{compiler:?}"));
        run(compiler.command(workload, &program).arg("-Dmain=real_main").arg(&early_exit))
            .success();
        contestant.command(&program, &[])
    }))
}
