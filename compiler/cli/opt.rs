//! `svc opt`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use svc_driver::{Build, Input};
use svc_inspect::{Analysis, Changes, Format};
use svc_ir::{Arch, Module};
use svc_opt::{Level, PASSES, Pass};

use crate::arguments::{GccFlags, refuse, target_parser};
use crate::console;
use crate::pass_names::PassParser;

/// Run optimization passes on quadruples, and show what they do
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Quadruples (.ir) or C (.c); - is standard input
    #[arg(value_name = "FILE", required_unless_present_any = ["list_passes", "print_pipeline"])]
    files: Vec<PathBuf>,
    /// The passes to run, in order. -O1, -O2 and -O3 stand for their lists
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = PassParser, hide_possible_values = true)]
    passes: Option<Vec<&'static Pass>>,
    /// Describe each pass
    #[arg(long, exclusive = true)]
    list_passes: bool,
    /// Print the passes that would run, as --passes takes them
    #[arg(long)]
    print_pipeline: bool,
    /// Print a diff for each pass that changes something, instead of the result
    #[arg(long, conflicts_with = "print")]
    diff: bool,
    /// Print an analysis of the result, instead of the result
    #[arg(long, value_name = "ANALYSIS", value_enum)]
    print: Option<Printed>,
    /// How many registers `--print colouring` has, of each kind [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    registers: Option<u8>,
    /// Print the analysis for Graphviz
    #[arg(long, requires = "print")]
    dot: bool,
    /// Show only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Check the quadruples after each pass
    #[arg(long)]
    verify_each: bool,
    /// Stop after this many passes
    #[arg(long, value_name = "N")]
    opt_limit: Option<usize>,
    /// Show how long each pass took
    #[arg(long)]
    time_passes: bool,
    /// Whose costs and registers to use [default: the one that the file names, or vm]
    #[arg(short, long, value_parser = target_parser())]
    target: Option<Arch>,
    /// Where the text goes [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  svc build -O0 --emit ir prog.c -o prog.ir
  svc opt --passes promote,sccp,dce prog.ir
  svc opt -O2 --diff --function main prog.ir
  svc opt -fliteral --passes promote --diff prog.c
  svc opt --print reaching prog.c
  svc opt --print colouring --registers 3 prog.c
  svc opt -O2 --print interference -t x86_64 prog.c
  svc opt --print cfg --dot prog.ir | dot -Tsvg -O";

const DEFAULT_REGISTERS: u8 = 3;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Printed {
    /// The control-flow graph
    Cfg,
    /// Immediate dominators and dominance frontiers
    Dominators,
    /// Natural loops
    Loops,
    /// Live variables
    Liveness,
    /// Reaching definitions, round by round
    #[value(alias = "reaching-definitions")]
    Reaching,
    /// Available expressions, round by round
    #[value(alias = "available-expressions")]
    Available,
    /// The graph that the target's allocator colours
    Interference,
    /// Graph colouring with --registers, step by step
    #[value(alias = "coloring")]
    Colouring,
}

pub fn run(arguments: Arguments, flags: GccFlags) -> anyhow::Result<ExitCode> {
    let (settings, inputs) = flags.with_files(&arguments.files, arguments.target)?;
    if arguments.passes.is_some() && settings.level.is_some() {
        refuse("`--passes` and `-O` cannot be used together");
    }
    if arguments.registers.is_some() && arguments.print != Some(Printed::Colouring) {
        refuse("`--registers` needs `--print colouring`");
    }
    let mut passes = arguments
        .passes
        .clone()
        .unwrap_or_else(|| svc_opt::pipeline(settings.level.unwrap_or(Level::O0)));
    if let Some(limit) = arguments.opt_limit.filter(|&limit| limit < passes.len()) {
        console::tell(format_args!(
            "svc: note: stopping before pass {} of {}, `{}`",
            limit + 1,
            passes.len(),
            passes[limit].name
        ));
        passes.truncate(limit);
    }
    let build = Build::new(settings);
    build.protect(arguments.files.clone());
    let text = if arguments.list_passes {
        PASSES.iter().map(|pass| format!("{:<16}{}\n", pass.name, pass.summary)).collect()
    } else if arguments.print_pipeline {
        passes.iter().map(|pass| pass.name).collect::<Vec<_>>().join(",") + "\n"
    } else {
        console::building(&build, || {
            svc_driver::on_compiler_threads(|| arguments.optimize(&build, &inputs, &passes))
        })?
    };
    console::deliver(&build, arguments.output.as_deref(), text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

impl Arguments {
    fn analysis(&self) -> Option<Analysis> {
        Some(match self.print? {
            Printed::Cfg => Analysis::Cfg,
            Printed::Dominators => Analysis::Dominators,
            Printed::Loops => Analysis::Loops,
            Printed::Liveness => Analysis::Liveness,
            Printed::Reaching => Analysis::ReachingDefinitions,
            Printed::Available => Analysis::AvailableExpressions,
            Printed::Interference => Analysis::Interference,
            Printed::Colouring => Analysis::Colouring {
                registers: self.registers.unwrap_or(DEFAULT_REGISTERS).into(),
            },
        })
    }

    fn optimize(
        &self,
        build: &Build,
        inputs: &[Input],
        passes: &[&Pass],
    ) -> anyhow::Result<String> {
        let only = self.function.as_deref();
        let mut module = build.linked_quadruples(inputs)?;
        for (sym, func) in svc_inspect::functions(&module, only)? {
            if func.attributes.optnone && !passes.is_empty() {
                console::tell(format_args!(
                    "svc: note: skipping `{}`, which is marked optnone",
                    module.symbols[sym].name
                ));
            }
        }
        let diffs = self.run_passes(&mut module, passes, build.settings.arch())?;
        Ok(match (self.analysis(), only) {
            _ if self.diff => diffs,
            (Some(analysis), _) => svc_inspect::analyze(
                build,
                &module,
                only,
                analysis,
                if self.dot { Format::Dot } else { Format::Text },
            )?,
            (None, Some(_)) => {
                svc_ir::text::print_symbol(&module, svc_inspect::functions(&module, only)?[0].0)
            }
            (None, None) => svc_ir::text::print(&module),
        })
    }

    /// Gives the diffs, if they are wanted.
    fn run_passes(
        &self,
        module: &mut Module,
        passes: &[&Pass],
        arch: Arch,
    ) -> anyhow::Result<String> {
        let mut changes = self.diff.then(|| Changes::new(module, self.function.as_deref()));
        let (mut diffs, mut count) = (String::new(), 0);
        let timings = svc_opt::run_observed(module, passes, arch, |pass, module| {
            count += 1;
            let step = format!("{} (pass {count})", pass.name);
            if self.verify_each {
                svc_ir::verify(module)
                    .map_err(|error| anyhow!("internal error after {step}: {error}"))?;
            }
            if let Some(changes) = &mut changes {
                for change in changes.update(module) {
                    diffs += &change.unified(&step);
                }
            }
            anyhow::Ok(())
        })?;
        if self.time_passes {
            console::show_times(timings.iter());
        }
        Ok(diffs)
    }
}
