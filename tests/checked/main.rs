//! Checked mode and the debugger. `transcripts/` has their messages, and the debugger's piped sessions.

mod editors;
mod library;
mod programs;
mod terminal;

use svc_test_support::{run_trials, trial};

fn main() {
    let mut trials = programs::trials();
    trials.extend(library::trials());
    trials.push(trial("terminal", &[], terminal::a_session));
    trials.push(trial("editors", &["node", "npm"], editors::sessions));
    run_trials(trials)
}
