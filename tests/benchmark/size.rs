//! How large the libraries' code is at `-Os`, beside gcc's.

use std::process::Command;

use object::{Object, ObjectSection, SectionKind};
use svc_test_support::{Workload, run};

use crate::measure::{can_run, command};
use crate::report::{figure, geometric_mean, print_table};
use crate::{Bench, TOOLS};

pub fn section(bench: &mut Bench) {
    if !can_run("the sizes", &["gcc"]) {
        return;
    }
    let mut rows = vec![["", "svc", "gcc", "svc / gcc"].map(String::from).to_vec()];
    let mut ratios = Vec::new();
    for library in bench.all_workloads.iter().filter(|workload| workload.files().len() > 1) {
        let ours = code_bytes(|| TOOLS.svc(["cc"]), library, bench);
        let theirs = code_bytes(|| command(["gcc"]), library, bench);
        ratios.push(ours as f64 / theirs as f64);
        rows.push(vec![
            library.name.clone(),
            ours.to_string(),
            theirs.to_string(),
            figure(ours as f64 / theirs as f64),
        ]);
    }
    print_table("Bytes of code at -Os, file by file", &rows);
    bench.targets.at_most("Code at -Os / gcc -Os", geometric_mean(ratios), 1.15);
}

fn code_bytes(compiler: impl Fn() -> Command, library: &Workload, bench: &Bench) -> u64 {
    let path = bench.folder.join("small.o");
    let mut total = 0;
    for file in library.files() {
        run(compiler().args(library.flags()).args(["-Os", "-w", "-c", &file, "-o"]).arg(&path))
            .success();
        total += text_bytes(&path);
    }
    total
}

pub fn text_bytes(object: &std::path::Path) -> u64 {
    let bytes = std::fs::read(object).expect("the object was written");
    let object = object::File::parse(&*bytes).expect("it is ELF");
    object.sections().filter(|it| it.kind() == SectionKind::Text).map(|it| it.size()).sum()
}
