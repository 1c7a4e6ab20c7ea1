//! Carries out a command: takes each source as far as its goal, or links them all.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use svc_driver::{Build, Input, Kind, Settings, Source, TemporaryFolder};
use svc_front::{Inclusion, MacroOption, Output, Stage};

use super::command::{Command, Goal, Language, Operand};
use crate::console;

/// What a `.gch` file holds. It exists for make's sake: svc reads the header itself each time.
const PRECOMPILED_HEADER: &[u8] = b"svc checked this header, and does not precompile it.\n";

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
                console::warn(format_args!(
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
    let mut settings = command.settings.clone();
    (settings.coverage.output, settings.coverage.is_linking) = (Some(program.clone()), true);
    if command.is_verbose {
        // CMake learns the library folders from what the linker's driver then prints.
        settings.link_options.push("-v".into());
    }
    let build = Build::new(settings);
    build.protect(command.named_files.clone());
    let folder = TemporaryFolder::new()?;
    let (mut inputs, mut compiled) = (Vec::new(), Vec::new());
    for operand in &command.inputs {
        let job = match operand {
            Operand::Source(path, language) => Job::new(command, path, *language)?,
            Operand::ForLinker(input) => {
                inputs.push(input.clone());
                continue;
            }
        };
        if matches!(job.language, Language::C | Language::Quadruples) {
            job.save_stages()?;
            inputs.push(job.input());
            compiled.push(job);
        } else {
            let object = folder.path().join(format!("{}.o", inputs.len()));
            console::building(&job.build, || job.write_object(&object))?;
            build
                .protect(job.build.dependencies(&job.source).into_iter().map(|header| header.path));
            inputs.push(Input::file(object));
        }
    }
    let outcome = console::building(&build, || build.write_program(&inputs, &program));
    list_headers(command, &build);
    outcome?;
    for job in compiled {
        job.write_make_rule(&build)?;
    }
    Ok(())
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
        let build = Build::new(settings_for(command, language));
        build.protect(command.named_files.clone());
        Ok(Job { command, build, source, language })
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
        self.save_stages()?;
        let outcome = console::building(build, || match command.goal {
            Goal::MakeRule => self.preprocess().map(drop),
            Goal::Diagnostics if self.is_assembly() => Ok(()),
            Goal::Diagnostics => self.front_text(Stage::Check).map(drop),
            Goal::Assembly if !self.is_assembly() => console::deliver(
                build,
                Some(&output_or("s")),
                build.assembly(&[self.input()])?.as_bytes(),
            ),
            Goal::Preprocessed | Goal::Assembly => {
                console::deliver(build, command.output.as_deref(), &self.preprocess()?)
            }
            Goal::Object if self.language == Language::Header => self.precompile(),
            Goal::Object | Goal::Program => self.write_object(&output_or("o")),
        });
        list_headers(command, build);
        outcome?;
        self.write_make_rule(build)
    }

    /// Under `-save-temps`, writes the preprocessed text and the assembly beside the output. Any
    /// error is left for the real work to report.
    fn save_stages(&self) -> Result<()> {
        if !self.command.saves_stages
            || self.language != Language::C
            || self.command.goal < Goal::Assembly
        {
            return Ok(());
        }
        let quiet = Build::new(self.build.settings.clone());
        let path = |extension| match &self.command.output {
            Some(output) if self.command.goal == Goal::Program => {
                output.with_file_name(self.beside(extension))
            }
            Some(output) => output.with_extension(extension),
            None => self.beside(extension),
        };
        if let Ok(Output::Text(text)) =
            quiet.translate(&self.source, Stage::Preprocessed { line_markers: true })
        {
            self.build.write(&path("i"), &text)?;
        }
        if let Ok(text) = quiet.assembly(&[self.input()]) {
            self.build.write(&path("s"), text.as_bytes())?;
        }
        Ok(())
    }

    fn precompile(&self) -> Result<()> {
        self.front_text(Stage::Check)?;
        let beside_header = PathBuf::from(self.source.name() + ".gch");
        let path = self.command.output.as_ref().unwrap_or(&beside_header);
        Ok(self.build.write(path, PRECOMPILED_HEADER)?)
    }

    fn front_text(&self, stage: Stage) -> Result<Vec<u8>> {
        match self.build.translate(&self.source, stage)? {
            Output::Text(text) => Ok(text),
            _ => unreachable!("the stages that `svc cc` stops at give text"),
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
        let mut options: Vec<OsString> = Vec::new();
        for folder in &settings.front.include_dirs {
            options.extend(["-I".into(), folder.into()]);
        }
        if settings.debug_lines {
            options.push("-g".into());
        }
        for (old, new) in &settings.front.debug_prefixes.0 {
            options.push(format!("-fdebug-prefix-map={old}={new}").into());
        }
        options.extend(settings.assembler_options.iter().cloned());
        Ok(self.build.produce(path, |draft| {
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
        let mut text = rule.text(&object, self.input().path(), &build.dependencies(&self.source));
        if let Some(path) = path.as_ref().filter(|_| rule.appends) {
            text.insert_str(0, &std::fs::read_to_string(path).unwrap_or_default());
        }
        console::deliver(build, path.as_deref(), text.as_bytes())
    }
}

fn list_headers(command: &Command, build: &Build) {
    for Inclusion { depth, name } in
        build.take_inclusions().into_iter().filter(|_| command.lists_headers)
    {
        console::tell(format_args!("{} {name}", ".".repeat(depth)));
    }
}

fn settings_for(command: &Command, language: Language) -> Settings {
    let mut settings = command.settings.clone();
    settings.coverage.output.clone_from(&command.output);
    let front = &mut settings.front;
    front.assembly = language == Language::AssemblyWithCpp;
    if language == Language::PreprocessedC {
        // These are the only predefined macros whose names a program may use for something else.
        front.macros = ["linux", "unix"].map(|name| MacroOption::Undefine(name.into())).to_vec();
        front.forced_includes.clear();
        front.macro_includes.clear();
    }
    settings
}
