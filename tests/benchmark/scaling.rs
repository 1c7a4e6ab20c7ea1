//! How compile time grows: each shape of `tests/stress/shapes.py` at its usual size, and at ten
//! times that.

use svc_test_support::{Target, project_path, run};

use crate::measure::{Usage, can_run, command, in_turns};
use crate::report::{figure, print_table, worst};
use crate::{Bench, TOOLS};

pub fn section(bench: &mut Bench) {
    if !can_run("the stress shapes", &["python3", "gcc"]) {
        return;
    }
    let mut rows = vec![
        ["", "target", "usual, s", "ten times, s", "growth", "peak, MB"].map(String::from).to_vec(),
    ];
    let (mut growths, mut peaks) = (Vec::new(), Vec::new());
    for line in shapes(&["list"]).lines() {
        let mut words = line.split_whitespace();
        let (shape, size) = words
            .next()
            .zip(words.next().and_then(|size| size.parse::<u64>().ok()))
            .expect("a shape and its size");
        for target in [Target::Vm, Target::X86_64] {
            let [usual, large] = build_and_check(bench, shape, [size, 10 * size], target);
            let figures = [
                usual.seconds,
                large.seconds,
                large.seconds / usual.seconds,
                large.peak_bytes / 1e6,
            ];
            rows.push(
                [shape, target.name()]
                    .map(String::from)
                    .into_iter()
                    .chain(figures.map(figure))
                    .collect(),
            );
            growths.push(figures[2]);
            peaks.push(figures[3]);
        }
    }
    print_table("Compile time at -O2 as the input grows", &rows);
    bench.targets.at_most(
        "compile time of a shape at ten times its size / usual, worst",
        worst(growths),
        15.0,
    );
    bench.targets.at_most("compiler's peak memory on those, MB", worst(peaks), 2147.0);
}

fn shapes(args: &[&str]) -> String {
    run(command(["python3"]).arg(project_path("tests/stress/shapes.py")).args(args)).success()
}

fn build_and_check(bench: &Bench, shape: &str, sizes: [u64; 2], target: Target) -> [Usage; 2] {
    let programs = ["usual", "large"].map(|name| bench.folder.join(name));
    let builds = [0, 1].map(|which| {
        let source = programs[which].with_extension("c");
        std::fs::write(&source, shapes(&[shape, &sizes[which].to_string()]))
            .expect("the source can be written");
        let mut build = TOOLS.svc(["build", "-O2", "-t", target.name(), "-o"]);
        build.arg(&programs[which]).arg(source);
        build
    });
    let usages = in_turns(&builds, 3, 8.0);
    for program in &programs {
        run(&mut TOOLS.runners(target, program).remove(0)).success();
    }
    [usages[0], usages[1]]
}
