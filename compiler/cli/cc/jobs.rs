//! Carries out a command: takes each source as far as its goal, or links them all.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::slice;

use anyhow::{Context, Result, ensure};
use svc_driver::{Build, Input, Kind, Settings, Source, output};
use svc_front::{MacroOption, Output, Stage};

use super::command::{Command, Goal, Language, Operand};
use crate::console;

pub fn run(command: &Command) -> Result<ExitCode> {
    if command.goal == Goal::Program {
        return link(command).map(|()| ExitCode::SUCCESS);
    }
    // Like gcc, go on after a file with errors.
    let mut status = ExitCode::SUCCESS;
    for operand in &command.inputs {
        match operand {
            Operand::Source(path, language) => {
                let result = Job::new(command, path, *language).and_then(|job| job.run());
                if result.is_err() {
                    status = console::finish(result.map(|()| ExitCode::SUCCESS));
                }
            }
            Operand::ForLinker(input) if let Some(path) = input.path() => {
                path.metadata().with_context(|| format!("cannot read `{}`", path.display()))?;
                console::warn(&format!(
                    "`{}` is not used, because nothing is linked",
                    path.display()
                ));
            }
            Operand::ForLinker(_) => {}
        }
    }
    Ok(status)
}

fn link(command: &Command) -> Result<()> {
    let program = command.output.clone().unwrap_or("a.out".into());
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let (mut inputs, mut compiled) = (Vec::new(), Vec::new());
    for operand in &command.inputs {
        let job = match operand {
            Operand::Source(path, language) => Job::new(command, path, *language)?,
            Operand::ForLinker(input) => {
                inputs.push(input.clone());
                continue;
            }
        };
        output::check_not_input(&program, slice::from_ref(&job.input()))?;
        if matches!(job.language, Language::C | Language::Quadruples) {
            inputs.push(job.input());
            compiled.push(job);
        } else {
            let object = folder.path().join(format!("{}.o", inputs.len()));
            console::building(&job.build, || job.write_object(&object))?;
            inputs.push(Input::file(object));
        }
    }
    let mut settings = command.settings.clone();
    // CMake learns the library folders from what the linker's driver then prints.
    settings.link_options.extend(command.is_verbose.then(|| "-v".into()));
    let build = Build::new(settings);
    console::building(&build, || build.write_program(&inputs, &program))?;
    compiled.iter().try_for_each(|job| job.write_make_rule(&build))
}

/// The work on one source file.
struct Job<'a> {
    command: &'a Command,
    build: Build,
    source: Source,
    language: Language,
}

impl<'a> Job<'a> {
    fn new(command: &'a Command, path: &Path, language: Language) -> Result<Job<'a>> {
        let source = if path == "-" { Source::stdin()? } else { Source::File(path.to_owned()) };
        Ok(Job { command, build: Build::new(settings_for(command, language)), source, language })
    }

    fn input(&self) -> Input {
        Input::Source(
            self.source.clone(),
            if self.language == Language::Quadruples { Kind::Quadruples } else { Kind::C },
        )
    }

    fn is_assembly(&self) -> bool {
        matches!(self.language, Language::Assembly | Language::AssemblyWithCpp)
    }

    /// The source's name with another extension, in the working folder.
    fn beside(&self, extension: &str) -> PathBuf {
        let name = if let Source::File(path) = &self.source { path.file_name() } else { None };
        Path::new(name.unwrap_or("-".as_ref())).with_extension(extension)
    }

    fn run(&self) -> Result<()> {
        let (command, build) = (self.command, &self.build);
        let output_or =
            |extension| command.output.clone().unwrap_or_else(|| self.beside(extension));
        if let Some(path) = &command.output {
            output::check_not_input(path, &[self.input()])?;
        }
        console::building(build, || match command.goal {
            Goal::MakeRule => self.preprocess().map(drop),
            Goal::Diagnostics if self.is_assembly() => Ok(()),
            Goal::Diagnostics => self.front_text(Stage::Check).map(drop),
            Goal::Assembly if !self.is_assembly() => {
                console::print(Some(&output_or("s")), build.assembly(&[self.input()])?.as_bytes())
            }
            Goal::Preprocessed | Goal::Assembly => {
                console::print(command.output.as_deref(), &self.preprocess()?)
            }
            Goal::Object | Goal::Program => self.write_object(&output_or("o")),
        })?;
        self.write_make_rule(build)
    }

    fn front_text(&self, stage: Stage) -> Result<Vec<u8>> {
        match self.build.translate(&self.source, stage)? {
            Output::Text(text) => Ok(text),
            Output::Module(_) => unreachable!("only the last stage gives a module"),
        }
    }

    fn preprocess(&self) -> Result<Vec<u8>> {
        match self.language {
            Language::Assembly | Language::Quadruples => Ok(self.source.read()?.into_owned()),
            _ if self.command.lists_macros && self.command.goal == Goal::Preprocessed => {
                self.front_text(Stage::Macros)
            }
            _ => self.front_text(Stage::Preprocessed { line_markers: self.command.line_markers }),
        }
    }

    fn write_object(&self, path: &Path) -> Result<()> {
        if !self.is_assembly() {
            return Ok(self.build.write_object(&[self.input()], path)?);
        }
        let settings = &self.build.settings;
        ensure!(
            settings.arch().is_native(),
            "`{}` is native assembly, which the VM cannot run",
            self.source.name()
        );
        // The marker gives the assembler's messages the file's name.
        let text =
            [format!("# 1 {:?}\n", self.source.name()).into_bytes(), self.preprocess()?].concat();
        let folders =
            settings.front.include_dirs.iter().flat_map(|folder| ["-I".into(), folder.into()]);
        let mut options: Vec<_> =
            folders.chain(settings.debug_lines.then(|| "-g".into())).collect();
        options.extend(settings.assembler_options.iter().cloned());
        Ok(output::produce(path, |draft| {
            Ok(self.build.toolchain().assemble(&text, &options, draft)?)
        })?)
    }

    /// Writes the rule, if one was asked for, with the headers that `build` saw.
    fn write_make_rule(&self, build: &Build) -> Result<()> {
        let Command { goal, make_rule: rule, output, .. } = self.command;
        let object = output
            .clone()
            .filter(|_| *goal > Goal::Preprocessed)
            .unwrap_or_else(|| self.beside("o"));
        let path = match &rule.path {
            _ if *goal != Goal::MakeRule && !rule.is_by_product => return Ok(()),
            Some(path) => Some(path.clone()),
            None if *goal == Goal::MakeRule => output.clone(),
            None => Some(output.as_ref().unwrap_or(&object).with_extension("d")),
        };
        let text = rule.text(&object, self.input().path(), &build.dependencies(&self.source));
        console::print(path.as_deref(), text.as_bytes())
    }
}

fn settings_for(command: &Command, language: Language) -> Settings {
    let mut settings = command.settings.clone();
    let front = &mut settings.front;
    front.assembly = language == Language::AssemblyWithCpp;
    if language == Language::PreprocessedC {
        // These are the only predefined macros whose names a program may use for something else.
        front.macros = ["linux", "unix"].map(|name| MacroOption::Undefine(name.into())).to_vec();
        front.forced_includes.clear();
    }
    settings
}
