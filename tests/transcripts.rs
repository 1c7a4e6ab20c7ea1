//! Runs the examples in the README, the manual, the specifications and `transcripts/`, and checks
//! what they print.
//!
//! Each page gets a folder with a copy of `examples/`. A fence that names a file after its
//! language, as in
//! "```c prog.c", writes that file. In a `console` fence, each line that begins with `$ ` is a
//! shell command, and its output follows, with `[status N]` if it fails. A line
//! `<!-- needs: gcc dot -->` names the programs that a page cannot do without. `BLESS=1` rewrites
//! the output.

use std::path::Path;
use std::process::Command;

use svc_test_support::{
    check_golden, files_under, project_path, read, run, run_trials, scratch_folder, tools, trial,
};

fn main() {
    let mut pages = Vec::new();
    for folder in ["docs", "spec", "tests/transcripts"] {
        pages.extend(files_under(folder, "md"));
    }
    pages.push(project_path("README.md"));
    let mut trials = Vec::new();
    for path in pages {
        // A trial's list of needs must outlive it, and borrows from the page.
        let text: &'static str = read(&path).leak();
        if text.contains("```console") {
            let name = path.strip_prefix(project_path("")).unwrap().display().to_string();
            trials.push(trial(name, &needs(text), move || check_golden(&path, &replay(text))));
        }
    }
    run_trials(trials)
}

/// The programs that a page cannot do without.
fn needs(page: &str) -> Vec<&str> {
    let names = page.lines().find_map(|line| line.strip_prefix("<!-- needs:")?.strip_suffix("-->"));
    names.unwrap_or_default().split_whitespace().collect()
}

/// The page, with the output that its commands have now.
fn replay(page: &str) -> String {
    let folder = scratch_folder();
    run(Command::new("cp").arg("-r").arg(project_path("examples")).arg(folder.path())).success();
    let mut replayed = String::new();
    let mut lines = page.split_inclusive('\n');
    while let Some(line) = lines.next() {
        replayed += line;
        let Some(info) = line.strip_prefix("```") else { continue };
        let body: String = lines.by_ref().take_while(|line| !line.starts_with("```")).collect();
        match info.split_whitespace().collect::<Vec<_>>()[..] {
            ["console"] => {
                for command in body.lines().filter_map(|line| line.strip_prefix("$ ")) {
                    replayed += &format!("$ {command}\n{}", output(command, folder.path()));
                }
            }
            [_, file] => {
                std::fs::write(folder.path().join(file), &body).unwrap();
                replayed += &body;
            }
            _ => replayed += &body,
        }
        replayed += "```\n";
    }
    replayed
}

fn output(command: &str, folder: &Path) -> String {
    let path = std::env::var_os("PATH").unwrap();
    let path = [Path::new(tools!().svc).with_file_name("")]
        .into_iter()
        .chain(std::env::split_paths(&path));
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("exec 2>&1; {command}")])
        .env("PATH", std::env::join_paths(path).unwrap());
    let finished = run(shell.env("LC_ALL", "C").current_dir(folder));
    let mut text = finished.stdout;
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    match finished.status {
        Some(0) => text,
        status => format!("{text}[status {}]\n", status.unwrap_or(-1)),
    }
}
