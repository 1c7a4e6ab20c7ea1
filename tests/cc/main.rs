//! `svc cc` in place of gcc.

mod builds;
mod command_line;
mod headers;
mod ignored;
mod linking;
mod objects;
mod outputs;
mod preprocessing;
mod workplace;

fn main() {
    let groups = [
        builds::trials(),
        command_line::trials(),
        headers::trials(),
        ignored::trials(),
        linking::trials(),
        objects::trials(),
        outputs::trials(),
        preprocessing::trials(),
    ];
    svc_test_support::run_trials(groups.into_iter().flatten())
}
