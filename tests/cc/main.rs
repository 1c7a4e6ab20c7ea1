//! `svc cc` in place of gcc.

mod builds;
mod command_line;
mod debugging;
mod hardening;
mod headers;
mod ignored;
mod link_time;
mod linking;
mod objects;
mod outputs;
mod preprocessing;
mod profiling;
mod workplace;

fn main() {
    let groups = [
        builds::trials(),
        command_line::trials(),
        debugging::trials(),
        hardening::trials(),
        headers::trials(),
        link_time::trials(),
        profiling::trials(),
        ignored::trials(),
        linking::trials(),
        objects::trials(),
        outputs::trials(),
        preprocessing::trials(),
    ];
    svc_test_support::run_trials(groups.into_iter().flatten())
}
