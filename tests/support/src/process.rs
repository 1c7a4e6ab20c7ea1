//! Runs commands, with a limit on their time.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::process::Command;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use wait_timeout::ChildExt;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Clone, Debug)]
pub struct Finished {
    pub command: String,
    /// `None` if a signal or the time limit ended it.
    pub status: Option<i32>,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Its output. It must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        self.expect_status(0).stdout
    }

    /// Its messages. It must have failed with this status.
    #[track_caller]
    pub fn failure(self, status: i32) -> String {
        self.expect_status(status).stderr
    }

    #[track_caller]
    pub fn expect_status(self, expected: i32) -> Finished {
        let Finished { command, status, timed_out, stdout, stderr } = &self;
        assert!(
            *status == Some(expected),
            "{command}\nstatus {status:?}, timed out: {timed_out}\n{stdout:.2000}\n{stderr:.4000}"
        );
        self
    }
}

/// Runs a command with no input.
pub fn run(command: &mut Command) -> Finished {
    run_with(command, b"", PATIENCE)
}

pub fn run_with(command: &mut Command, input: &[u8], limit: Duration) -> Finished {
    let attempt = |command: &mut Command| -> std::io::Result<Finished> {
        let [mut stdin, stdout, stderr] =
            [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
        stdin.write_all(input)?;
        stdin.rewind()?;
        let mut child =
            command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
        let status = child.wait_timeout(limit)?;
        if status.is_none() {
            // A command that was made to lead a process group takes its children with it.
            _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
            child.kill()?;
            child.wait()?;
        }
        Ok(Finished {
            command: format!("{command:?}"),
            status: status.and_then(|status| status.code()),
            timed_out: status.is_none(),
            stdout: contents(stdout)?,
            stderr: contents(stderr)?,
        })
    };
    attempt(command).unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"))
}

fn contents(mut file: File) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Whether a program of this name is on the `PATH`.
pub fn is_installed(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(program).is_file())
}
