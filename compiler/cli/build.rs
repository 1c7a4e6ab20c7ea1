//! `svc build`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use svc_driver::{Build, Input, Kind, Settings};
use svc_front::{Output, Stage};
use svc_inspect::Sources;
use svc_ir::{Arch, Module};
use svc_opt::Level;

use crate::arguments::{GCC_FLAGS_HELP, GccFlags, refuse, target_parser};
use crate::console;
use crate::launch::reports::MessageFormat;

/// Compile C to bytecode or to a native program
#[derive(clap::Args)]
#[command(after_help = format!("{GCC_FLAGS_HELP}\n\n{EXAMPLES}"))]
pub struct Arguments {
    /// C (.c), quadruples (.ir), assembly or U-code (.s), objects and archives; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The machine to compile for [default: the one that an .ir file names, or vm]
    #[arg(short, long, value_parser = target_parser())]
    target: Option<Arch>,
    /// Where the result goes [default: out.bc or a.out; standard output for text]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Stop at a stage, and write that
    #[arg(long, value_name = "KIND")]
    emit: Option<Emit>,
    /// Put the lines of C into `--emit ir` and `--emit asm`, as comments
    #[arg(long)]
    source: bool,
    /// Print `--emit ast` for Graphviz
    #[arg(long)]
    dot: bool,
    /// The one function that `--emit ir`, `triples`, `asm` or `html` shows
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Offer a function or variable to the VM's host; the module then needs no `main`
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    export: Vec<String>,
    /// Leave a function to the VM's host
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    import: Vec<String>,
    /// Leave out the names and line tables that backtraces and U-code use
    #[arg(long)]
    strip: bool,
    /// Check the quadruples after each pass, and each register allocation
    #[arg(long)]
    verify_each: bool,
    /// Show where the compile time goes
    #[arg(long)]
    time_passes: bool,
    /// How diagnostics are written
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    message_format: MessageFormat,
}

const EXAMPLES: &str = "\
Examples:
  svc build main.c util.c -o prog.bc
  svc build -t x86_64 -O2 prog.c -lm -o prog
  svc build --emit ir --source prog.c
  svc build --emit html prog.c -o report.html
  svc build --export update --import draw plugin.c";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Emit {
    /// The preprocessed source
    Pp,
    /// The tokens that the parser reads
    Tokens,
    /// The syntax tree
    Ast,
    /// The typed tree, with the implicit conversions
    Hir,
    /// The optimized quadruples
    Ir,
    /// The same as triples, which name a value by its position
    Triples,
    /// Assembly, or U-code for the VM
    Asm,
    /// An object file
    Obj,
    /// A page that steps through every stage
    Html,
}

pub fn run(arguments: Arguments, flags: GccFlags) -> anyhow::Result<ExitCode> {
    console::choose_format(arguments.message_format);
    let (settings, inputs) = flags.with_files(&arguments.files, arguments.target)?;
    arguments.check(settings.arch());
    let build = Build::new(Settings {
        exports: arguments.export.clone(),
        imports: arguments.import.clone(),
        strip: settings.strip || arguments.strip,
        debug_lines: settings.debug_lines || arguments.source,
        check: arguments.verify_each,
        ..settings
    });
    if let Some(text) = console::building(&build, || arguments.produce(&build, &inputs))? {
        console::deliver(&build, arguments.output.as_deref(), &text)?;
    }
    if arguments.time_passes {
        console::show_times(build.times());
    }
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    fn check(&self, arch: Arch) {
        if self.source && !matches!(self.emit, Some(Emit::Ir | Emit::Asm)) {
            refuse("`--source` needs `--emit ir` or `--emit asm`");
        }
        let shows_functions =
            matches!(self.emit, Some(Emit::Ir | Emit::Triples | Emit::Asm | Emit::Html));
        if self.function.is_some() && !shows_functions {
            refuse("`--function` needs `--emit ir`, `triples`, `asm` or `html`");
        }
        if self.dot && self.emit != Some(Emit::Ast) {
            refuse("`--dot` needs `--emit ast`");
        }
        if arch.is_native() && !(self.export.is_empty() && self.import.is_empty()) {
            refuse("`--export` and `--import` are for the VM");
        }
    }

    /// Writes a binary result, or gives a text.
    fn produce(&self, build: &Build, inputs: &[Input]) -> anyhow::Result<Option<Vec<u8>>> {
        let arch = build.settings.arch();
        let output = |usual: PathBuf| self.output.clone().unwrap_or(usual);
        let text = match self.emit {
            None => {
                build.write_program(
                    inputs,
                    &output(if arch.is_native() { "a.out" } else { "out.bc" }.into()),
                )?;
                return Ok(None);
            }
            Some(Emit::Obj) => {
                let first =
                    self.files[0].file_name().filter(|&name| name != "-").unwrap_or("out".as_ref());
                build.write_object(inputs, &output(Path::new(first).with_extension("o")))?;
                return Ok(None);
            }
            Some(Emit::Pp) => {
                return front_text(build, inputs, Stage::Preprocessed { line_markers: true })
                    .map(Some);
            }
            Some(Emit::Tokens) => return front_text(build, inputs, Stage::Tokens).map(Some),
            Some(Emit::Ast) if self.dot => {
                return front_text(build, inputs, Stage::AstNodes).map(Some);
            }
            Some(Emit::Ast) => return front_text(build, inputs, Stage::Ast).map(Some),
            Some(Emit::Hir) => return front_text(build, inputs, Stage::Hir).map(Some),
            Some(Emit::Ir) => self.quadruples_text(build, inputs)?,
            Some(Emit::Triples) => {
                svc_inspect::triples::print(&quadruples(build, inputs)?, self.function.as_deref())?
            }
            Some(Emit::Asm) => self.assembly_text(build, inputs)?,
            Some(Emit::Html) => svc_inspect::report(build, inputs, self.function.as_deref())?,
        };
        Ok(Some(text.into_bytes()))
    }

    fn quadruples_text(&self, build: &Build, inputs: &[Input]) -> anyhow::Result<String> {
        let (module, mut sources) = (quadruples(build, inputs)?, Sources::new(inputs));
        let text = if self.source {
            svc_ir::text::print_with_source(&module, &mut |file, line| sources.line(file, line))
        } else {
            svc_ir::text::print(&module)
        };
        match &self.function {
            Some(name) => Ok(svc_inspect::quadruples_of_function(&text, &module, name)?),
            None => Ok(text),
        }
    }

    fn assembly_text(&self, build: &Build, inputs: &[Input]) -> anyhow::Result<String> {
        let mut text = build.assembly(inputs)?;
        if self.source {
            let arch = build.settings.arch();
            text = svc_inspect::assembly_with_source(&text, arch, &mut Sources::new(inputs));
        }
        match &self.function {
            Some(name) => Ok(svc_inspect::assembly_of_function(&text, name)?),
            None => Ok(text),
        }
    }
}

/// Even `-O0` drops unused functions and inlines the forced ones, which `-fliteral` does not show.
fn quadruples(build: &Build, inputs: &[Input]) -> svc_driver::Result<Module> {
    let settings = &build.settings;
    if settings.front.code.is_literal && settings.level.is_none_or(|level| level == Level::O0) {
        build.linked_quadruples(inputs)
    } else {
        build.quadruples(inputs)
    }
}

fn front_text(build: &Build, inputs: &[Input], stage: Stage) -> anyhow::Result<Vec<u8>> {
    let mut all = Vec::new();
    for input in inputs {
        let Input::Source(source, kind) = input else { continue };
        anyhow::ensure!(*kind == Kind::C, "`{}` is not C, so it has no such stage", source.name());
        all.extend(match build.translate(source, stage)? {
            Output::Text(text) => text,
            Output::Tokens(tokens) => svc_inspect::token_table(&tokens).into_bytes(),
            Output::Tree(nodes) => svc_inspect::tree_graph(&source.name(), &nodes).into_bytes(),
            Output::Module(_) => unreachable!("only the last stage gives a module"),
        });
    }
    Ok(all)
}
