//! Measures the CPU time and peak memory of a command, its children included.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Instant;

use svc_test_support::{is_installed, run};
use wait4::Wait4;

/// The first argument that makes the benchmark watch one command.
pub const WATCH: &str = "--watch";

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// User and system time.
    pub seconds: f64,
    pub wall_seconds: f64,
    pub peak_bytes: f64,
}

impl Usage {
    /// Noise only ever adds, so of several measurements the least is the truest.
    pub fn least(self, other: Usage) -> Usage {
        Usage {
            seconds: self.seconds.min(other.seconds),
            wall_seconds: self.wall_seconds.min(other.wall_seconds),
            peak_bytes: self.peak_bytes.min(other.peak_bytes),
        }
    }
}

pub struct Measured {
    pub usage: Usage,
    pub output: String,
    pub messages: String,
}

/// Runs a command, which must succeed.
///
/// A child's peak memory starts from its parent's, so a fresh, small process starts the command.
pub fn measure(command: &Command) -> Measured {
    let mut watcher =
        Command::new(std::env::current_exe().expect("the benchmark knows its own path"));
    // If the time limit ends the watcher, that ends its whole group.
    watcher.process_group(0);
    let finished = run(watcher.arg(WATCH).arg(command.get_program()).args(command.get_args()))
        .expect_status(0);
    let (messages, report) = finished.stderr.trim_end().rsplit_once('\n').unwrap();
    let figures: Vec<f64> = report.split(' ').map(|figure| figure.parse().unwrap()).collect();
    Measured {
        usage: Usage { seconds: figures[0], wall_seconds: figures[1], peak_bytes: figures[2] },
        output: finished.stdout,
        messages: messages.to_owned(),
    }
}

/// How many instructions a command runs, in all or within one function, by callgrind.
pub fn count_instructions(counted: &Command, only_within: Option<&str>) -> f64 {
    let mut valgrind = command(["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]);
    valgrind.args(only_within.map(|function| format!("--toggle-collect={function}")));
    valgrind.arg(counted.get_program()).args(counted.get_args());
    let messages = run(&mut valgrind).expect_status(0).stderr;
    let (_, rest) = messages.split_once("Collected : ").expect("callgrind prints its count");
    let count = rest.split_whitespace().next().unwrap().parse().unwrap();
    assert!(count > 0.0, "callgrind saw no call of {only_within:?}");
    count
}

/// The least of up to `rounds` measurements of each command. Taking turns spreads a noisy spell
/// over all of them. A command sits out once its runs have taken `budget` seconds.
pub fn in_turns(commands: &[Command], rounds: usize, budget: f64) -> Vec<Usage> {
    let mut least: Vec<Usage> = commands.iter().map(|command| measure(command).usage).collect();
    for round in 1..rounds {
        for (command, least) in commands.iter().zip(&mut least) {
            if least.wall_seconds * (round as f64) < budget {
                *least = least.least(measure(command).usage);
            }
        }
    }
    least
}

pub fn watch(command: &[String]) {
    let start = Instant::now();
    let used = Command::new(&command[0])
        .args(&command[1..])
        .spawn()
        .and_then(|child| child.wait4())
        .expect("the command runs");
    let seconds = (used.rusage.utime + used.rusage.stime).as_secs_f64();
    eprintln!("\n{seconds} {} {}", start.elapsed().as_secs_f64(), used.rusage.maxrss);
    std::process::exit(used.status.code().unwrap_or(1));
}

/// Whether all these programs are installed. If not, it says what is skipped.
pub fn can_run(what: &str, needs: &[&str]) -> bool {
    let missing = needs.iter().find(|program| !is_installed(program));
    if let Some(program) = missing {
        println!("Skipping {what}: `{program}` is not installed.");
    }
    missing.is_none()
}

/// A command from words.
pub fn command<S: AsRef<std::ffi::OsStr>>(words: impl IntoIterator<Item = S>) -> Command {
    let mut words = words.into_iter();
    let mut command = Command::new(words.next().expect("a command has a program"));
    command.args(words);
    command
}
