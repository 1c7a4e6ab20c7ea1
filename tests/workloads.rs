//! Real programs, on every target, and by way of their printed quadruples.

use svc_test_support::{
    Run, Target, Trial, Workload, has_features, load_workloads, run, run_trials, scratch_folder,
    tools, trial,
};

fn main() {
    let mut trials = Vec::new();
    for workload in [load_workloads("workloads.json"), load_workloads("libraries.json")].concat() {
        add_thorough_trials(&workload, &mut trials);
    }
    for workload in load_workloads("more.json") {
        add_brief_trials(&workload, &mut trials);
    }
    for workload in load_workloads("simd.json") {
        for level in ["-O0", "-O2"] {
            let trial = from_source(&workload, Target::X86_64, level, workload.small());
            trials.push(if has_features(&workload.features()) {
                trial
            } else {
                trial.with_ignored_flag(true)
            });
        }
    }
    run_trials(trials)
}

fn add_thorough_trials(workload: &Workload, trials: &mut Vec<Trial>) {
    for target in Target::ALL {
        let is_emulated = target.needs().len() > 1;
        let run = if is_emulated { workload.small() } else { &workload.full };
        trials.push(from_source(workload, target, "-O0", run));
        trials.push(from_source(workload, target, "-O2", run));
    }
    trials.push(checked(workload));
    #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_os = "linux")))]
    trials.push(machine_code_is_proved_safe(workload.clone()));
    let workload = workload.clone();
    trials.push(trial(format!("{}::through_text", workload.name), &[], move || {
        through_text(&workload);
    }));
}

fn add_brief_trials(workload: &Workload, trials: &mut Vec<Trial>) {
    for target in Target::ALL {
        trials.push(from_source(workload, target, "-O2", workload.small()));
    }
}

fn from_source(workload: &Workload, target: Target, level: &'static str, run: &Run) -> Trial {
    let name = format!("{}::{}::{}", workload.name, target.name(), &level[1..]);
    let (workload, run) = (workload.clone(), run.clone());
    trial(name, target.needs(), move || {
        let args = [workload.cc_args(), vec![level.into()]].concat();
        tools!().check(target, args, &run.args, &run.expected);
    })
}

fn checked(workload: &Workload) -> Trial {
    let workload = workload.clone();
    trial(format!("{}::checked", workload.name), &[], move || {
        let (args, run) = ([workload.cc_args(), workload.checks()].concat(), workload.small());
        tools!().check(Target::Vm, args, &run.args, &run.expected);
    })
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

#[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_os = "linux")))]
fn machine_code_is_proved_safe(workload: Workload) -> Trial {
    trial(format!("{}::machine_code", workload.name), &[], move || {
        let folder = scratch_folder();
        let program = folder.path().join("program.bc");
        run(tools!().svc(["build", "-o"]).arg(&program).args(workload.cc_args())).success();
        let module = svm::Module::load(std::fs::read(program).unwrap()).unwrap();
        svc_jit_checker::check_module(&module).unwrap_or_else(|fault| panic!("{fault}"));
    })
}
