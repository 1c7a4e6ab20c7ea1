//! How fast svc compiles one large file without optimizing, beside tcc.

use std::process::Command;

use svc_test_support::Workload;

use crate::measure::{can_run, command, in_turns};
use crate::report::{figure, print_table};
use crate::{Bench, TOOLS};

pub fn section(bench: &mut Bench) {
    let Some(sqlite) = bench.workloads.iter().find(|workload| workload.name == "sqlite") else {
        return;
    };
    if !can_run("SQLite's object", &["tcc"]) {
        return;
    }
    let commands = [TOOLS.svc(["cc", "-O0"]), command(["tcc"])].map(|cc| object(cc, sqlite, bench));
    let [ours, theirs] = in_turns(&commands, 9, 10.0)[..] else { unreachable!() };
    let row = |name: &str, seconds: f64| vec![name.to_owned(), figure(seconds * 1e3)];
    let rows = [
        vec![String::new(), "ms".to_owned()],
        row("svc cc -O0 -c", ours.seconds),
        row("tcc -c", theirs.seconds),
    ];
    print_table("An object of SQLite, CPU time", &rows);
    bench.targets.at_most("SQLite, svc cc -O0 -c / tcc -c", ours.seconds / theirs.seconds, 4.0);
}

fn object(mut cc: Command, workload: &Workload, bench: &Bench) -> Command {
    cc.args(workload.flags()).args(["-w", "-c", &workload.files()[0], "-o"]);
    cc.arg(bench.folder.join("object.o"));
    cc
}
