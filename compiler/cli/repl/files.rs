//! The commands that read, write and edit files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use svc_driver::{Build, Input, TemporaryFolder, output};

use super::program::{Outcome, Program, complain};
use crate::console;

/// Begins each file that `:save` writes, which tells those that it may replace.
const SAVED_MARK: &str = "/* Saved from svc repl. */\n";

/// The files that the argument of `:load` names: one, as it is written, or else words and patterns
/// as in a shell.
fn files(argument: &str) -> Vec<PathBuf> {
    let words = shlex::split(argument).filter(|_| !std::path::Path::new(argument).is_file());
    let expand = |word: String| {
        let matches: Vec<PathBuf> = glob::glob(&word).into_iter().flatten().flatten().collect();
        if matches.is_empty() { vec![word.into()] } else { matches }
    };
    words.map_or(vec![argument.into()], |words| words.into_iter().flat_map(expand).collect())
}

pub fn load(program: &mut Program, argument: &str) -> Result<Outcome> {
    for path in files(argument) {
        let outcome = program.load(&path)?;
        if outcome != Outcome::Done {
            return Ok(outcome);
        }
    }
    Ok(Outcome::Done)
}

pub fn source(program: &mut Program, name: &str) -> Result<String, Outcome> {
    let found = program.session.source_of(name);
    found.ok_or_else(|| complain(format_args!("no entry or loaded file defines `{name}`")))
}

/// Edits the last entry, the entry with a number, the definition of a name, or a file.
pub fn edit(program: &mut Program, argument: &str) -> Result<Outcome> {
    let path = Path::new(argument);
    if path.extension().is_some() {
        return match run_editor(path) {
            Ok(()) => program.load(path),
            Err(error) => Ok(complain(format_args!("{error:#}"))),
        };
    }
    let text = match argument.parse::<usize>() {
        _ if argument.is_empty() => Ok(program.history.last().cloned().unwrap_or_default()),
        Ok(number) => {
            let entry = program.history.get(number.wrapping_sub(1)).cloned();
            entry.ok_or_else(|| {
                complain(format_args!("there is no entry {number}; `:history` lists them"))
            })
        }
        Err(_) => source(program, argument),
    };
    match text.and_then(|text| edited(&text).map_err(|error| complain(format_args!("{error:#}")))) {
        Ok(text) if text.trim_ascii().is_empty() => Ok(Outcome::Done),
        Ok(text) => program.enter(&text, true),
        Err(outcome) => Ok(outcome),
    }
}

fn edited(text: &str) -> Result<Vec<u8>> {
    let folder = TemporaryFolder::new()?;
    let path = folder.path().join("entry.c");
    fs::write(&path, format!("{text}\n")).context("cannot write the entry for the editor")?;
    run_editor(&path)?;
    fs::read(&path).context("cannot read what the editor wrote")
}

fn run_editor(path: &Path) -> Result<()> {
    let chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let editor = chosen.into_iter().find(|it| !it.trim().is_empty()).unwrap_or_else(|| "vi".into());
    let words = shlex::split(&editor).unwrap_or_default();
    let (name, options) =
        words.split_first().with_context(|| format!("`{editor}` is not a command"))?;
    let status = Command::new(name)
        .args(options)
        .arg(Path::new(".").join(path))
        .status()
        .with_context(|| format!("cannot run the editor `{name}`; set EDITOR to yours"))?;
    ensure!(status.success(), "the editor `{name}` failed, so nothing is entered");
    Ok(())
}

/// Writes the program, and then builds it to be sure of it.
pub fn save(program: &mut Program, argument: &str) -> Result<Outcome> {
    let path = Path::new(argument);
    if path.is_file() && !fs::read(path).is_ok_and(|old| old.starts_with(SAVED_MARK.as_bytes())) {
        return Ok(complain(format_args!("`{argument}` exists, and `:save` did not write it")));
    }
    // A path in an `#include` starts from the file that has it.
    let is_here = path.parent().is_none_or(|folder| folder == "" || folder == ".");
    let path_of = |name: &str| match std::path::absolute(name) {
        Ok(absolute) if !is_here => absolute.display().to_string(),
        _ => name.to_owned(),
    };
    let saved = program.session.save(&path_of);
    if let Err(error) = output::write(path, format!("{SAVED_MARK}{}", saved.text).as_bytes()) {
        return Ok(complain(error));
    }
    for omission in &saved.omissions {
        console::tell(format_args!("note: {omission}"));
    }
    let source = Input::Source(svc_driver::Source::File(path.to_owned()), svc_driver::Kind::C);
    let inputs = [&[source], &program.compiled_inputs[..]].concat();
    let mut settings = program.settings.clone();
    settings.front.forced_includes.clear();
    let build = Build::new(settings);
    if let Err(error) = build.bytecode(&inputs) {
        for diagnostic in build.take_diagnostics().iter().filter(|it| it.is_error()) {
            console::show(diagnostic);
        }
        return Ok(complain(format_args!(
            "`{argument}` is written, but does not build as it is: {error}"
        )));
    }
    let others = program.compiled_inputs.iter().map(|input| match input {
        Input::Library(name) => format!(" -l{name}"),
        _ => format!(" {}", input.path().unwrap_or(Path::new("")).display()),
    });
    console::tell(format_args!(
        "saved; `svc run {argument}{}` runs it",
        others.collect::<String>()
    ));
    Ok(Outcome::Done)
}
