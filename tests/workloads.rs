//! Real programs, on every target, and by way of their printed quadruples.

use svc_test_support::{
    Target, Workload, files_under, load_workloads, run, run_trials, scratch_folder, tools, trial,
};

fn main() {
    let manifests = files_under("tests/workloads", "json");
    let mut trials = Vec::new();
    for workload in manifests.iter().flat_map(|manifest| load_workloads(manifest.to_str().unwrap()))
    {
        for (target, level) in
            Target::ALL.into_iter().flat_map(|target| [(target, "-O0"), (target, "-O2")])
        {
            let (name, workload) = (
                format!("{}::{}::{}", workload.name, target.name(), &level[1..]),
                workload.clone(),
            );
            trials.push(trial(name, target.needs(), move || from_source(&workload, target, level)));
        }
        trials.push(trial(format!("{}::through_text", workload.name), &[], move || {
            through_text(&workload);
        }));
    }
    run_trials(trials)
}

fn from_source(workload: &Workload, target: Target, level: &str) {
    let is_emulated = target.needs().len() > 1;
    let run = if is_emulated { workload.small() } else { &workload.full };
    tools!().check(
        target,
        [workload.cc_args(), vec![level.into()]].concat(),
        &run.args,
        &run.expected,
    );
}

fn through_text(workload: &Workload) {
    let folder = scratch_folder();
    let text = folder.path().join("program.ir");
    run(tools!().svc(["build", "--emit", "ir", "-o"]).arg(&text).args(workload.cc_args()))
        .success();
    tools!().check(
        Target::Vm,
        [text.as_os_str(), "-O0".as_ref()],
        &workload.small().args,
        &workload.small().expected,
    );
}
