//! The arguments that `build`, `run` and `opt` share. Clap cannot spell gcc's, so those are taken
//! out first.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use svc_driver::{FlagError, IgnoredFlag, Input, Settings, Source};
use svc_ir::Arch;

use crate::console;

pub const GCC_FLAGS_HELP: &str = "\
Options spelled as gcc spells them, anywhere among the files:
  -O0 -O1 -O2 -O3 -Os    how much to optimize
  -fliteral              lower as written: variables in memory, nothing folded or dropped
  -I DIR  -include FILE  where headers are; a header to read first
  -D NAME[=VALUE]  -U NAME
  -l NAME  -L DIR        libraries, and where they are
  -w  -Wall  -Werror  -W…  -f…  -std=EDITION
  -g                     debug information in native code
  -static  -shared  --sysroot DIR

Checked mode, for the VM:
  --check[=KIND,…]       stop at the first undefined behaviour, and explain it
  --no-check=KIND,…      leave these checks out";

/// What gcc's options on the command line said.
#[derive(Clone)]
pub struct GccFlags {
    settings: Settings,
    /// Libraries and linker options.
    inputs: Vec<Input>,
}

impl GccFlags {
    /// Removes gcc's options from the arguments of a subcommand that compiles. Exits if one is
    /// wrong.
    pub fn extract(args: &mut Vec<OsString>, command: fn() -> clap::Command) -> GccFlags {
        let mut flags = GccFlags { settings: Settings::new(Arch::Vm), inputs: Vec::new() };
        if !args.get(1).is_some_and(|name| {
            ["build", "run", "debug", "opt", "repl"].iter().any(|compiles| name == compiles)
        }) {
            return flags;
        }
        // What some options mean depends on the target, wherever that is named.
        let named =
            value_of_last(args, &["--target", "-t"]).and_then(|name| Arch::from_name(&name));
        flags.settings.front.arch = named.unwrap_or(Arch::Vm);
        let mut warnings = Vec::new();
        let mut rest = args.split_off(2).into_iter();
        while let Some(arg) = rest.next() {
            match arg.to_str() {
                Some("--") => args.extend([arg].into_iter().chain(&mut rest)),
                // The system runs a script as `svc run OPTIONS SCRIPT ARGUMENTS`.
                _ if args[1] == "run" && crate::run::is_script(&arg) => {
                    let is_separated = rest.as_slice().iter().any(|later| later == "--");
                    args.push(arg);
                    if !is_separated {
                        args.extend(["--".into()].into_iter().chain(&mut rest));
                    }
                }
                Some("-o" | "-e") => args.extend([arg].into_iter().chain(rest.next())),
                _ => match flags.settings.apply_flag(
                    &arg,
                    &mut rest,
                    &mut flags.inputs,
                    &mut warnings,
                ) {
                    Ok(true) => {}
                    Ok(false) => args.push(arg),
                    Err(error) => command().error(ErrorKind::InvalidValue, error).exit(),
                },
            }
        }
        if let Err(error) = flags.settings.judge(&warnings) {
            command().error(ErrorKind::UnknownArgument, error).exit();
        }
        for warning in warnings {
            console::warn(warning);
        }
        flags
    }

    /// Applies further options, and gives those that are ignored.
    pub fn add(&mut self, options: &[&str]) -> Result<Vec<IgnoredFlag>, FlagError> {
        let (mut rest, mut ignored) = (options.iter().map(OsString::from), Vec::new());
        while let Some(option) = rest.next() {
            if !self.settings.apply_flag(&option, &mut rest, &mut self.inputs, &mut ignored)? {
                return Err(FlagError::Unknown(option.display().to_string()));
            }
        }
        Ok(ignored)
    }

    /// The settings and inputs of a build. Without a `target`, a file of quadruples may name one.
    pub fn with_files(
        self,
        files: &[PathBuf],
        target: Option<Arch>,
    ) -> anyhow::Result<(Settings, Vec<Input>)> {
        let GccFlags { mut settings, inputs: libraries } = self;
        let input = |path: &PathBuf| {
            if path == "-" { Input::text(Source::stdin()?) } else { Ok(Input::file(path)) }
        };
        let mut inputs = files.iter().map(input).collect::<Result<Vec<_>, _>>()?;
        inputs.extend(libraries);
        settings.front.arch =
            target.or_else(|| svc_driver::target_named_by(&inputs)).unwrap_or(Arch::Vm);
        Ok((settings, inputs))
    }
}

/// The value that the last of `options` has before any `--`, in the next argument or after a `=`.
pub fn value_of_last(args: &[OsString], options: &[&str]) -> Option<String> {
    let mut value = None;
    let mut words = args.iter().map(|arg| arg.to_string_lossy()).take_while(|word| word != "--");
    while let Some(word) = words.next() {
        match word.split_once('=') {
            Some((option, joined)) if options.contains(&option) => value = Some(joined.to_owned()),
            None if options.contains(&&*word) => value = words.next().map(String::from),
            None if options.contains(&"-t")
                && let Some(joined) = word.strip_prefix("-t")
                && Arch::from_name(joined).is_some() =>
            {
                value = Some(joined.to_owned());
            }
            _ => {}
        }
    }
    value
}

pub fn target_parser() -> impl TypedValueParser<Value = Arch> {
    PossibleValuesParser::new(Arch::ALL.iter().map(|arch| arch.name()))
        .try_map(|name| Arch::from_name(&name).ok_or("unknown target"))
}

/// Ends the command with a message and the status of a usage error.
pub fn refuse(message: &str) -> ! {
    clap::Error::raw(ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}
