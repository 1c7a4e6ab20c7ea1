//! Tests that are made at run time, from files or seeds.

use libtest_mimic::{Arguments, Completion, Trial};

use crate::is_installed;

/// A test that `needs` some programs. Without one it is skipped, or fails if `SVC_REQUIRE_TOOLS` is
/// set.
pub fn trial(
    name: impl Into<String>,
    needs: &[&'static str],
    test: impl FnOnce() + Send + 'static,
) -> Trial {
    let needs = needs.to_vec();
    Trial::ignorable_test(name, move || {
        let Some(missing) = needs.iter().find(|program| !is_installed(program)) else {
            test();
            return Ok(Completion::Completed);
        };
        let reason = format!("`{missing}` is not installed");
        if std::env::var_os("SVC_REQUIRE_TOOLS").is_some() {
            Err(reason.into())
        } else {
            Ok(Completion::ignored_with(reason))
        }
    })
}

/// The `main` of a test that has `harness = false`.
pub fn run_trials(trials: impl IntoIterator<Item = Trial>) -> ! {
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().collect()).exit()
}

/// How many cases a seeded suite runs: `usual`, unless an environment variable asks for a longer
/// campaign.
pub fn count_from_env(variable: &str, usual: u64) -> u64 {
    std::env::var(variable).map_or(usual, |count| {
        count.parse().unwrap_or_else(|_| panic!("{variable} must be a number"))
    })
}
