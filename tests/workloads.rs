//! Real programs, on every target, and by way of their printed quadruples.
//!
//! Only the first manifest's are tried, for the VM and for this machine, unless `SVC_WORKLOADS=rest` asks
//! for all the other trials instead.

use svc_test_support::{
    Run, Target, Trial, Workload, has_features, load_workloads, run, run_trials, scratch_folder,
    tools, trial,
};

fn main() {
    let is_near = |target: &Target| *target == Target::Vm || target.is_host();
    let (near, far): (Vec<Target>, Vec<Target>) = Target::ALL.into_iter().partition(is_near);
    let mut trials = Vec::new();
    if std::env::var("SVC_WORKLOADS").is_ok_and(|which| which == "rest") {
        add_the_rest(&far, &mut trials);
    } else {
        for workload in load_workloads("workloads.json") {
            add_builds(&workload, &near, &mut trials);
            add_trials_of_the_vm(&workload, &mut trials);
        }
    }
    run_trials(trials)
}

fn add_the_rest(far: &[Target], trials: &mut Vec<Trial>) {
    for workload in load_workloads("workloads.json") {
        add_builds(&workload, far, trials);
    }
    for workload in load_workloads("libraries.json") {
        add_builds(&workload, &Target::ALL, trials);
        add_trials_of_the_vm(&workload, trials);
    }
    for workload in load_workloads("more.json") {
        for target in Target::ALL {
            trials.push(from_source(&workload, target, "-O2", workload.small()));
        }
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
}

fn add_builds(workload: &Workload, targets: &[Target], trials: &mut Vec<Trial>) {
    for &target in targets {
        let is_emulated = target.needs().len() > 1;
        let run = if is_emulated { workload.small() } else { &workload.full };
        trials.push(from_source(workload, target, "-O0", run));
        trials.push(from_source(workload, target, "-O2", run));
    }
}

fn add_trials_of_the_vm(workload: &Workload, trials: &mut Vec<Trial>) {
    trials.push(checked(workload));
    #[cfg(any(target_arch = "x86_64", all(target_arch = "aarch64", target_os = "linux")))]
    trials.push(machine_code_is_proved_safe(workload.clone()));
    let workload = workload.clone();
    trials.push(trial(format!("{}::through_text", workload.name), &[], move || {
        through_text(&workload);
    }));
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
