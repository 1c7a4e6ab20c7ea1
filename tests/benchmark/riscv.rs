//! The size of RISC-V code beside gcc's, file by file.

use std::path::Path;
use std::process::Command;

use object::{Object, ObjectSection, SectionKind};
use svc_test_support::run;

use crate::measure::{can_run, command};
use crate::report::{figure, geometric_mean, print_table};
use crate::{Bench, TOOLS};

const GCC: &str = "riscv64-linux-gnu-gcc";

pub fn section(bench: &mut Bench) {
    if !can_run("RISC-V code size", &[GCC]) {
        return;
    }
    let object = bench.folder.join("riscv.o");
    let mut rows =
        vec![["", "files", "gcc -O2, kB", "svc -O2, kB", "mean ratio"].map(String::from).to_vec()];
    let mut all = Vec::new();
    for workload in &bench.workloads {
        let sizes = workload.files().into_iter().map(|file| {
            let compilers =
                [command([GCC, "-c"]), TOOLS.svc(["build", "-t", "riscv64", "--emit", "obj"])];
            compilers.map(|mut compiler| {
                text_size(compiler.args(["-O2", "-w", &file]).args(workload.flags()), &object)
            })
        });
        // A file that is all data has no ratio.
        let sizes: Vec<[f64; 2]> = sizes.filter(|[gcc, _]| *gcc > 0.0).collect();
        let ratios = sizes.iter().map(|[gcc, svc]| svc / gcc);
        let [gcc, svc] =
            [0, 1].map(|side| figure(sizes.iter().map(|sizes| sizes[side]).sum::<f64>() / 1e3));
        let mean = geometric_mean(ratios.clone()).map(figure).unwrap_or_default();
        rows.push(vec![workload.name.clone(), sizes.len().to_string(), gcc, svc, mean]);
        all.extend(ratios);
    }
    print_table("RISC-V text size", &rows);
    bench.targets.at_most(
        "RISC-V text size / gcc -O2, mean of the files",
        geometric_mean(all),
        1.3,
    );
}

fn text_size(compiler: &mut Command, object: &Path) -> f64 {
    run(compiler.arg("-o").arg(object)).success();
    let bytes = std::fs::read(object).expect("the object was written");
    let file = object::File::parse(&*bytes).expect("the object is ELF");
    file.sections()
        .filter(|section| section.kind() == SectionKind::Text)
        .map(|section| section.size() as f64)
        .sum()
}
