//! How soon the JIT is up to speed: the time to compile all of SQLite, and a plot of successive
//! calls.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use plotters::prelude::*;
use svc_libc::Libc;
use svc_test_support::{project_path, run};
use svm::{EngineKind, Instance, Module, Options};

use crate::contestants::Compiler;
use crate::measure::{can_run, command};
use crate::peers::{has_wasmtime, wasm_module};
use crate::report::{figure, print_table};
use crate::{Bench, TOOLS};

const ROUNDS: usize = 3;
const RUNS_IN_A_TURN: usize = 3;
/// `warm_up.c` times this many calls.
const CALLS: usize = 12;

/// Prints the version, and the CPU seconds of compiling a module on one thread.
const WASMTIME: &str = "
import importlib.metadata, sys, time, wasmtime
config = wasmtime.Config()
config.parallel_compilation = False
engine, wasm = wasmtime.Engine(config), open(sys.argv[1], 'rb').read()
start = time.process_time()
wasmtime.Module(engine, wasm)
print(importlib.metadata.version('wasmtime'), time.process_time() - start)";

pub fn section(bench: &mut Bench) {
    if !svm::HAS_JIT {
        return println!("Skipping the JIT: this host has none.");
    }
    compile_sqlite(bench);
    if can_run("the plot of successive calls", &["gcc"]) {
        successive_calls(bench);
    }
}

fn compile_sqlite(bench: &mut Bench) {
    let Some(workload) = bench.workloads.iter().find(|workload| workload.name == "sqlite") else {
        return;
    };
    let program = bench.folder.join("all_functions.bc");
    run(&mut Compiler::Vm.command(workload, &program)).success();
    let (file, imports) = (std::fs::read(program).unwrap(), svc_libc::imports());
    let load_and_compile = || {
        let start = Instant::now();
        let (module, options) =
            (Module::load(file.clone()).unwrap(), Options::default().engine(EngineKind::Jit));
        Instance::new(&module, &imports, Libc::new(), &options).unwrap().translate_all().unwrap();
        start.elapsed().as_secs_f64()
    };
    let has_peer = has_wasmtime() && can_run("wasmtime", Compiler::Wasm.needs());
    let wasm = has_peer.then(|| wasm_module(workload, &bench.folder));
    let (mut ours, mut theirs, mut version) = (f64::INFINITY, f64::INFINITY, String::new());
    for _ in 0..ROUNDS {
        for _ in 0..RUNS_IN_A_TURN {
            ours = ours.min(load_and_compile());
        }
        if let Some(wasm) = &wasm {
            let printed = run(command(["python3", "-c", WASMTIME]).arg(wasm)).success();
            let (name, seconds) = printed.trim().split_once(' ').expect("a version and a time");
            version = name.to_owned();
            theirs = theirs.min(seconds.parse().expect("the time is a number"));
        }
    }
    let mut rows =
        vec![vec![String::new(), "ms".into()], vec!["svm jit".into(), figure(ours * 1e3)]];
    if wasm.is_some() {
        rows.push(vec![format!("wasmtime {version}"), figure(theirs * 1e3)]);
        bench.targets.at_most("compiling all of SQLite: svm jit / wasmtime", ours / theirs, 0.1);
    }
    print_table("Verifying and compiling every function of SQLite, on one thread", &rows);
}

fn successive_calls(bench: &Bench) {
    let [bytecode, native] = ["vm", "x86_64"].map(|target| {
        let program = bench.folder.join(format!("warm_up.{target}"));
        run(TOOLS
            .svc(["build", "-t", target, "-o"])
            .arg(&program)
            .arg(project_path("tests/benchmark/warm_up.c")))
        .success();
        program
    });
    let series = [
        ("interpreter", microseconds(TOOLS.svm(["run", "--engine", "interp"]).arg(&bytecode))),
        ("JIT", microseconds(TOOLS.svm(["run", "--engine", "jit"]).arg(&bytecode))),
        ("native", microseconds(&mut Command::new(native))),
    ];
    let mut rows =
        vec![[String::new()].into_iter().chain((1..=CALLS).map(|call| call.to_string())).collect()];
    rows.extend(series.iter().map(|(name, times)| {
        [name.to_string()].into_iter().chain(times.iter().copied().map(figure)).collect()
    }));
    print_table("Twelve successive calls, µs", &rows);
    let path = bench.folder.join("warm-up.svg");
    plot(&path, &series).expect("the plot can be written");
    println!("\nThe plot is {}; docs/warm-up.svg is a copy of it.", path.display());
}

/// For each call, the least time in several runs.
fn microseconds(command: &mut Command) -> Vec<f64> {
    let mut least = vec![f64::INFINITY; CALLS];
    for _ in 0..20 {
        let printed = run(command).success();
        assert_eq!(printed.lines().count(), CALLS, "{printed}");
        for (least, nanoseconds) in least.iter_mut().zip(printed.lines()) {
            *least = least.min(nanoseconds.parse::<f64>().unwrap() / 1e3);
        }
    }
    least
}

fn plot(path: &Path, series: &[(&str, Vec<f64>)]) -> Result<(), Box<dyn std::error::Error>> {
    let canvas = SVGBackend::new(path, (640, 340)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let longest = series.iter().flat_map(|(_, times)| times).copied().fold(0.0, f64::max);
    let mut builder = ChartBuilder::on(&canvas);
    let mut chart = builder
        .margin(12)
        .x_label_area_size(40)
        .y_label_area_size(56)
        .build_cartesian_2d(1..12, 0.0..1.3 * longest)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .x_labels(12)
        .x_desc("call")
        .y_desc("microseconds")
        .draw()?;
    for ((name, times), colour) in
        series.iter().zip([RGBColor(213, 94, 0), RGBColor(0, 114, 178), RGBColor(0, 158, 115)])
    {
        let line = chart.draw_series(LineSeries::new(
            (1..).zip(times.iter().copied()),
            colour.stroke_width(2),
        ))?;
        line.label(*name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperRight)
        .background_style(WHITE)
        .draw()?;
    Ok(canvas.present()?)
}
