//! `svc build`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use svc_driver::{Build, Input, Kind, Settings};
use svc_front::{Output, Stage};
use svc_inspect::Sources;
use svc_ir::Arch;

use crate::arguments::{GCC_FLAGS_HELP, GccFlags, refuse, target_parser};
use crate::console;
use crate::launch::reports::MessageFormat;

/// Compile C to bytecode or to a native program
#[derive(clap::Args)]
#[command(after_help = format!("{GCC_FLAGS_HELP}\n\n{EXAMPLES}"))]
pub struct Arguments {
    /// C (.c), quadruples (.ir), objects and archives; - is standard input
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
    /// The one function that `--emit html` shows
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Offer a function or variable to the VM's host; the module then needs no `main`
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    export: Vec<String>,
    /// Leave a function to the VM's host
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    import: Vec<String>,
    /// Leave out the names and line tables that backtraces use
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
    /// The syntax tree
    Ast,
    /// The typed tree, with the implicit conversions
    Hir,
    /// The optimized quadruples
    Ir,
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
        if self.function.is_some() && self.emit != Some(Emit::Html) {
            refuse("`--function` needs `--emit html`");
        }
        if arch.is_native() && !(self.export.is_empty() && self.import.is_empty()) {
            refuse("`--export` and `--import` are for the VM");
        }
    }

    /// Writes a binary result, or gives a text.
    fn produce(&self, build: &Build, inputs: &[Input]) -> anyhow::Result<Option<Vec<u8>>> {
        let arch = build.settings.arch();
        let output = |usual: PathBuf| self.output.clone().unwrap_or(usual);
        let mut sources = Sources::new(inputs);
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
            Some(Emit::Ast) => return front_text(build, inputs, Stage::Ast).map(Some),
            Some(Emit::Hir) => return front_text(build, inputs, Stage::Hir).map(Some),
            Some(Emit::Ir) if self.source => {
                svc_ir::text::print_with_source(&build.quadruples(inputs)?, &mut |file, line| {
                    sources.line(file, line)
                })
            }
            Some(Emit::Ir) => svc_ir::text::print(&build.quadruples(inputs)?),
            Some(Emit::Asm) if self.source => {
                svc_inspect::assembly_with_source(&build.assembly(inputs)?, arch, &mut sources)
            }
            Some(Emit::Asm) => build.assembly(inputs)?,
            Some(Emit::Html) => svc_inspect::report(build, inputs, self.function.as_deref())?,
        };
        Ok(Some(text.into_bytes()))
    }
}

fn front_text(build: &Build, inputs: &[Input], stage: Stage) -> anyhow::Result<Vec<u8>> {
    let mut all = Vec::new();
    for input in inputs {
        let Input::Source(source, kind) = input else { continue };
        anyhow::ensure!(*kind == Kind::C, "`{}` is not C, so it has no such stage", source.name());
        if let Output::Text(text) = build.translate(source, stage)? {
            all.extend(text);
        }
    }
    Ok(all)
}
