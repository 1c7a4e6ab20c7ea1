//! How soon a program starts: from source, and from a large module.

use svc_test_support::{project_path, run};

use crate::contestants::{SVM, WASMI, contestants};
use crate::measure::{can_run, command, least_of};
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
    let mut compare = |bench: &mut Bench, what: &str, [ours, peer]: [f64; 2], limit| {
        rows.push(vec![what.to_owned(), figure(ours * 1e3), figure(peer * 1e3)]);
        bench.targets.at_most(what, ours / peer, limit);
    };
    if can_run("the start of a C script", &["tcc"]) {
        let commands = [TOOLS.svc(["run"]), command(["tcc", "-run"])];
        let times = commands
            .map(|mut command| least_of(command.arg(project_path("examples/hello.c")), RUNS, BUDGET).wall_seconds);
        compare(bench, "svc run hello.c / tcc -run", times, 3.0);
    }
    if let Some(times) = time_to_main(bench) {
        compare(bench, "SQLite, load and reach main: svm / wasmi", times, 1.0);
    }
    print_table("Start to exit, wall time", &rows);
}

fn time_to_main(bench: &Bench) -> Option<[f64; 2]> {
    let workload = bench.workloads.iter().find(|workload| workload.name == "sqlite")?;
    let pair = [SVM, WASMI].map(|name| contestants().into_iter().find(|contestant| contestant.name == name).unwrap());
    can_run("the loading of SQLite", &pair[1].needs()).then_some(())?;
    let early_exit = bench.folder.join("early_exit.c");
    std::fs::write(&early_exit, EARLY_EXIT).expect("the file can be written");
    Some(pair.map(|contestant| {
        let compiler = contestant.compiler;
        let program = bench.folder.join(format!("early_exit.{compiler:?}"));
        run(compiler.command(workload, &program).arg("-Dmain=real_main").arg(&early_exit)).success();
        least_of(&contestant.command(&program, &[]), RUNS, BUDGET).wall_seconds
    }))
}
