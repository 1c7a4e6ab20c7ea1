//! The options that every command spells as gcc does.

use std::ffi::{OsStr, OsString};

use svc_front::MacroOption;
use svc_opt::Level;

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
}

/// Beginnings of `-f` and `-m` options that ask for what svc does anyway, or only tune gcc.
const WITHOUT_EFFECT: &[&str] = &[
    "-fno-strict-aliasing",
    "-fstrict-aliasing",
    "-fPIE",
    "-fpie",
    "-fno-PIE",
    "-fno-pie",
    "-ffunction-sections",
    "-fdata-sections",
    "-fno-stack-protector",
    "-fasynchronous-unwind-tables",
    "-funwind-tables",
    "-fno-asynchronous-unwind-tables",
    "-fno-unwind-tables",
    "-fdiagnostics-",
    "-fno-diagnostics-",
    "-fmessage-length",
    "-ffp-contract=",
    "-fno-fast-math",
    "-fno-math-errno",
    "-fno-delete-null-pointer-checks",
    "-fno-exceptions",
    "-fno-lto",
    "-flto",
    "-fhosted",
    "-fno-plt",
    "-fno-ident",
    "-fsigned-bitfields",
    "-fdollars-in-identifiers",
    "-finput-charset=UTF-8",
    "-finput-charset=utf-8",
    "-fexec-charset=UTF-8",
    "-fexec-charset=utf-8",
    "-fopenmp-simd",
    "-mno-sse3",
    "-mno-sse4",
    "-m64",
    "-mtune=",
    "-march=x86-64",
    "-march=rv64gc",
    "-mcmodel=small",
    "-mcmodel=med",
    "-mabi=lp64d",
    "-mabi=sysv",
    "-mlittle-endian",
];

/// Beginnings of those that change the language, the layout of types or the calling convention.
const MEANINGFUL: &[&str] = &[
    "-fpack-struct",
    "-fshort-wchar",
    "-funsigned-bitfields",
    "-fno-signed-bitfields",
    "-fopenmp",
    "-fopenacc",
    "-ftrapv",
    "-fsanitize=",
    "-fms-extensions",
    "-fplan9-extensions",
    "-fpcc-struct-return",
    "-fsso-struct",
    "-fexec-charset",
    "-fwide-exec-charset",
    "-finput-charset",
    "-fsingle-precision-constant",
    "-fleading-underscore",
    "-ffixed-",
    "-fcall-used-",
    "-fcall-saved-",
    "-finstrument-functions",
    "-fprofile-arcs",
    "-fprofile-generate",
    "-ftest-coverage",
    "-frounding-math",
    "-fsplit-stack",
    "-m32",
    "-m16",
    "-mx32",
    "-mabi=",
    "-mregparm",
    "-mrtd",
    "-msoft-float",
    "-mno-sse",
    "-mgeneral-regs-only",
    "-mlong-double-",
    "-mms-bitfields",
    "-masm=intel",
    "-mno-red-zone",
    "-mcmodel=kernel",
    "-mcmodel=large",
    "-mbig-endian",
    "-mfpmath=387",
];

impl Settings {
    /// Applies `flag`, with its value from `rest` if it needs one, and says whether it was one of
    /// gcc's. A library joins `inputs`, and a flag that is ignored adds to `warnings`.
    pub fn apply_flag(
        &mut self,
        flag: &OsStr,
        rest: &mut dyn Iterator<Item = OsString>,
        inputs: &mut Vec<Input>,
        warnings: &mut Vec<String>,
    ) -> Result<bool, FlagError> {
        let flag = flag.to_string_lossy();
        let mut value = |name: &str| match flag.strip_prefix(name) {
            Some("") => rest.next().map(Some).ok_or_else(|| FlagError::NoValue(name.to_owned())),
            joined => Ok(joined.map(OsString::from)),
        };
        let text = |value: OsString| value.to_string_lossy().into_owned();
        if let Some(folder) = value("-I")? {
            self.front.include_dirs.push(folder.into());
        } else if let Some(folder) = value("-isystem")? {
            self.front.system_dirs.push(folder.into());
        } else if let Some(folder) = value("-iquote")? {
            self.front.quote_dirs.push(folder.into());
        } else if let Some(folder) = value("-idirafter")? {
            self.front.after_dirs.push(folder.into());
        } else if let Some(file) = value("-include")? {
            self.front.forced_includes.push(file.into());
        } else if let Some(definition) = value("-D")? {
            self.front.macros.push(MacroOption::Define(text(definition)));
        } else if let Some(name) = value("-U")? {
            self.front.macros.push(MacroOption::Undefine(text(name)));
        } else if let Some(folder) = value("-L")? {
            self.library_dirs.push(folder.into());
        } else if let Some(name) = value("-l")? {
            inputs.push(Input::Library(text(name)));
        } else if let Some(folder) =
            value("--sysroot=")?.map_or_else(|| value("--sysroot"), |folder| Ok(Some(folder)))?
        {
            self.front.sysroot = Some(folder.into());
        } else if flag.starts_with("-Wl,") {
            inputs.push(Input::LinkerOption(flag.as_ref().into()));
        } else {
            return self.apply_switch(&flag, warnings);
        }
        Ok(true)
    }

    fn apply_switch(&mut self, flag: &str, warnings: &mut Vec<String>) -> Result<bool, FlagError> {
        let is_among =
            |beginnings: &[&str]| beginnings.iter().any(|beginning| flag.starts_with(beginning));
        match flag {
            "-static" | "-static-pie" | "-shared" | "-rdynamic" | "-pie" | "-no-pie" => {
                self.link_options.push(flag.into())
            }
            "-pthread" => {
                self.front.macros.push(MacroOption::Define("_REENTRANT".into()));
                self.link_options.push(flag.into());
            }
            "-fomit-frame-pointer" | "-fno-omit-frame-pointer" => {
                self.frame_pointers = flag.starts_with("-fno-")
            }
            "-fsemantic-interposition" | "-fno-semantic-interposition" => {
                self.interposition = !flag.starts_with("-fno-")
            }
            "-s" => self.strip = true,
            _ if let Some(level) = flag.strip_prefix("-O") => {
                self.level = Some(parse_level(level).ok_or_else(|| FlagError::Level(flag.into()))?);
            }
            _ if flag.starts_with("-g") => self.debug_lines = flag != "-g0",
            _ if self.front.apply_flag(flag) || is_among(WITHOUT_EFFECT) => {}
            _ if flag.starts_with("-std=") => return Err(FlagError::Standard(flag.into())),
            _ if is_among(MEANINGFUL) => return Err(FlagError::Unsupported(flag.into())),
            _ if is_among(&["-W", "-f", "-m"]) => {
                warnings.push(format!("ignoring the unknown option `{flag}`"))
            }
            _ => return Ok(false),
        }
        Ok(true)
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
