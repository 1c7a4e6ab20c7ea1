//! How compile time grows: each shape of `tests/stress/shapes.py` at its usual size, and at ten times that.

use svc_test_support::{Target, project_path, run};

use crate::measure::{Usage, can_run, command, least_of};
use crate::report::{figure, print_table, worst};
use crate::{Bench, TOOLS};

pub fn section(bench: &mut Bench) {
    if !can_run("the stress shapes", &["python3", "gcc"]) {
        return;
    }
    let mut rows = vec![["", "target", "usual, s", "ten times, s", "growth", "peak, MB"].map(String::from).to_vec()];
    let (mut growths, mut peaks) = (Vec::new(), Vec::new());
    for line in shapes(&["list"]).lines() {
        let mut words = line.split_whitespace();
        let (shape, size) =
            words.next().zip(words.next().and_then(|size| size.parse::<u64>().ok())).expect("a shape and its size");
        for target in [Target::Vm, Target::X86_64] {
            let [usual, large] = [size, 10 * size].map(|size| build_and_check(bench, shape, size, target));
            let figures = [usual.seconds, large.seconds, large.seconds / usual.seconds, large.peak_bytes / 1e6];
            rows.push([shape, target.name()].map(String::from).into_iter().chain(figures.map(figure)).collect());
            growths.push(figures[2]);
            peaks.push(figures[3]);
        }
    }
    print_table("Compile time at -O2 as the input grows", &rows);
    bench.targets.at_most("compile time of a shape at ten times its size / usual, worst", worst(growths), 15.0);
    bench.targets.at_most("compiler's peak memory on those, MB", worst(peaks), 2147.0);
}

fn shapes(args: &[&str]) -> String {
    run(command(["python3"]).arg(project_path("tests/stress/shapes.py")).args(args)).success()
}

fn build_and_check(bench: &Bench, shape: &str, size: u64, target: Target) -> Usage {
    let (source, program) = (bench.folder.join("shape.c"), bench.folder.join("shape"));
    std::fs::write(&source, shapes(&[shape, &size.to_string()])).expect("the source can be written");
    let usage = least_of(TOOLS.svc(["build", "-O2", "-t", target.name(), "-o"]).arg(&program).arg(&source), 3, 8.0);
    run(&mut TOOLS.runners(target, &program).remove(0)).success();
    usage
}
