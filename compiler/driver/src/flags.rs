//! The options that every command spells as gcc does.

use std::ffi::{OsStr, OsString};

use svc_front::MacroOption;
use svc_ir::Arch;
use svc_opt::Level;

use crate::neglected::{Neglect, neglect_of};
use crate::{Input, Settings};

#[derive(Debug, thiserror::Error)]
pub enum FlagError {
    #[error("`{0}` needs a value")]
    NoValue(String),
    #[error("`{0}` is not supported, and ignoring it would change what the program means")]
    Unsupported(String),
    #[error("`{0}` is not an optimization level: use -O0, -O1, -O2 or -O3")]
    Level(String),
    #[error("`{0}` names no edition of C that svc knows")]
    Standard(String),
    #[error("unknown option `{0}`")]
    Unknown(String),
    #[error("there is no check `{name}`: choose among {known}")]
    Check { name: String, known: String },
    #[error("`--check` is for the VM, and not for {0}")]
    NativeCheck(Arch),
}

/// An option that is left out of the build, with a warning.
#[derive(Clone, Debug, thiserror::Error)]
pub enum IgnoredFlag {
    #[error("ignoring the unknown option `{0}`")]
    Unknown(String),
    #[error("`{0}` is not supported, and is ignored")]
    Unsupported(String),
    #[error("`{0}` is obeyed only in linking")]
    LinkOnly(String),
}

/// The options that take a value, either joined to them or as the next argument.
const VALUED: [&str; 13] = [
    "-imacros",
    "-isysroot",
    "-I",
    "-isystem",
    "-iquote",
    "-idirafter",
    "-include",
    "-D",
    "-U",
    "-L",
    "-l",
    "--sysroot=",
    "--sysroot",
];

impl Settings {
    /// Applies `flag`, with its value from `rest` if it needs one, and says whether it was one of
    /// gcc's. A library joins `inputs`, and a flag that is ignored adds to `warnings`.
    /// The target must have been chosen.
    pub fn apply_flag(
        &mut self,
        flag: &OsStr,
        rest: &mut dyn Iterator<Item = OsString>,
        inputs: &mut Vec<Input>,
        warnings: &mut Vec<IgnoredFlag>,
    ) -> Result<bool, FlagError> {
        let flag = flag.to_string_lossy();
        if self.checking.apply_flag(&flag)? {
            let is_refused = self.checking.is_on() && self.arch().is_native();
            return if is_refused { Err(FlagError::NativeCheck(self.arch())) } else { Ok(true) };
        }
        if flag.starts_with("-Wl,") {
            inputs.push(Input::LinkerOption(flag.as_ref().into()));
            return Ok(true);
        }
        let Some(name) = VALUED.into_iter().find(|name| flag.starts_with(name)) else {
            return self.apply_switch(&flag, warnings);
        };
        let value = match &flag[name.len()..] {
            "" => rest.next().ok_or_else(|| FlagError::NoValue(name.to_owned()))?,
            joined => joined.into(),
        };
        let text = value.to_string_lossy().into_owned();
        match name {
            "-I" if text == "-" => return Err(FlagError::Unsupported("-I-".into())),
            "-I" => self.front.include_dirs.push(value.into()),
            "-isystem" => self.front.system_dirs.push(value.into()),
            "-iquote" => self.front.quote_dirs.push(value.into()),
            "-idirafter" => self.front.after_dirs.push(value.into()),
            "-imacros" => self.front.macro_includes.push(value.into()),
            "-isysroot" => self.front.header_root = Some(value.into()),
            "-include" => self.front.forced_includes.push(value.into()),
            "-D" => self.front.macros.push(MacroOption::Define(text)),
            "-U" => self.front.macros.push(MacroOption::Undefine(text)),
            "-L" => self.library_dirs.push(value.into()),
            "-l" => inputs.push(Input::Library(text)),
            _ => self.front.sysroot = Some(value.into()),
        }
        Ok(true)
    }

    fn apply_switch(
        &mut self,
        flag: &str,
        warnings: &mut Vec<IgnoredFlag>,
    ) -> Result<bool, FlagError> {
        match flag {
            "-static" | "-static-pie" | "-shared" | "-rdynamic" | "-pie" | "-no-pie" => {
                self.link_options.push(flag.into());
            }
            "-pthread" => {
                self.front.macros.push(MacroOption::Define("_REENTRANT".into()));
                self.link_options.push(flag.into());
            }
            "-fintegrated-as" | "-fno-integrated-as" => {
                self.integrated_assembler = !flag.starts_with("-fno-");
            }
            "-fomit-frame-pointer" | "-fno-omit-frame-pointer" => {
                self.frame_pointers = flag.starts_with("-fno-");
            }
            "-fsemantic-interposition" | "-fno-semantic-interposition" => {
                self.interposition = !flag.starts_with("-fno-");
            }
            "-s" => self.strip = true,
            _ if self.remarks.apply_flag(flag) => {}
            _ if let Some(level) = flag.strip_prefix("-O") => {
                self.prefers_size = matches!(level, "s" | "z");
                self.front.code.fast_math |= level == "fast";
                self.level = Some(parse_level(level).ok_or_else(|| FlagError::Level(flag.into()))?);
            }
            "-gsplit-dwarf" | "-gstabs" | "-gctf" | "-gbtf" | "-gtoggle" => {
                warnings.push(IgnoredFlag::Unsupported(flag.into()));
            }
            _ if let Some(level) = flag.strip_prefix("-g") => {
                let level = level.trim_start_matches("gdb");
                (self.debug_lines, self.has_only_lines) =
                    (level != "0", level == "1" || level == "line-tables-only");
            }
            _ if self.arch().is_native() && self.apply_native_switch(flag) => {}
            _ if self.front.apply_flag(flag) => {}
            _ if flag.starts_with("-std=") => return Err(FlagError::Standard(flag.into())),
            _ if ["-W", "-f", "-m"].iter().any(|kind| flag.starts_with(kind)) => {
                match neglect_of(flag) {
                    Some(Neglect::Harmless) => {}
                    Some(Neglect::Missing) => warnings.push(IgnoredFlag::Unsupported(flag.into())),
                    Some(Neglect::Refused) => return Err(FlagError::Unsupported(flag.into())),
                    None => warnings.push(IgnoredFlag::Unknown(flag.into())),
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Applies a flag that the VM has no use for, if the target obeys it.
    pub(crate) fn apply_native_switch(&mut self, flag: &str) -> bool {
        let (is_x86, is_on) = (self.arch() == Arch::X86_64, !flag.starts_with("-fno-"));
        match flag {
            "-ffunction-sections" | "-fno-function-sections" => {
                self.choices.function_sections = is_on;
            }
            "-fdata-sections" | "-fno-data-sections" => self.choices.data_sections = is_on,
            "-fstack-clash-protection" | "-fno-stack-clash-protection" => {
                self.choices.probes_stack = is_on;
            }
            "-mcmodel=small" | "-mcmodel=medium" | "-mcmodel=large" if is_x86 => {
                self.choices.has_far_data = flag != "-mcmodel=small";
            }
            "-flto" | "-fno-lto" => self.link_time_optimization = Some(is_on),
            _ if flag.starts_with("-flto=") => self.link_time_optimization = Some(true),
            "-pg" | "-p" => {
                self.front.code.profiles = true;
                self.link_options.push(flag.into());
            }
            "-ftest-coverage" => self.coverage.writes_notes = true,
            "--coverage" | "-coverage" | "-fprofile-arcs" => {
                self.coverage.writes_notes |= flag != "-fprofile-arcs";
                self.coverage.counts = true;
                self.link_options.push("-fprofile-arcs".into());
            }
            _ => {
                return self.front.code.apply_native_flag(flag)
                    || (is_x86 && self.front.code.apply_x86_flag(flag))
                    || (self.arch() == Arch::Aarch64 && self.front.code.apply_aarch64_flag(flag));
            }
        }
        true
    }

    /// Fails under `-Werror` if gcc has no such option either, as a build system's probe expects.
    pub fn judge(&self, ignored: &[IgnoredFlag]) -> Result<(), FlagError> {
        for flag in ignored.iter().filter(|_| self.front.warnings.are_errors()) {
            if let IgnoredFlag::Unknown(flag) = flag {
                return Err(FlagError::Unknown(flag.clone()));
            }
        }
        Ok(())
    }
}

fn parse_level(level: &str) -> Option<Level> {
    match level {
        "" | "g" => Some(Level::O1),
        "s" | "z" => Some(Level::O2),
        "fast" => Some(Level::O3),
        number => Some(Level::ALL[number.parse::<usize>().ok()?.min(3)]),
    }
}
