//! `svc cc` in place of gcc.

mod builds;
mod command_line;
mod headers;
mod objects;
mod workplace;

fn main() {
    svc_test_support::run_trials(
        [builds::trials(), command_line::trials(), headers::trials(), objects::trials()]
            .into_iter()
            .flatten(),
    )
}
