//! Reads gcc's command line. The options that `svc build` shares are left to the driver.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use svc_driver::output::STANDARD_INPUT;
use svc_driver::{FlagError, IgnoredFlag, Input, Settings};
use svc_ir::Arch;
use svc_opt::Level;

use super::long_options;
use super::make_rule::{self, MakeRule};

/// Where the work stops. Of several, the first in this order wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    MakeRule,
    Preprocessed,
    Diagnostics,
    Assembly,
    Object,
    Program,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    /// C that is checked, and gives a `.gch` file in place of code.
    Header,
    PreprocessedC,
    Quadruples,
    Assembly,
    AssemblyWithCpp,
}

/// One argument whose position matters.
pub enum Operand {
    /// The path `-` is standard input.
    Source(PathBuf, Language),
    ForLinker(Input),
}

/// What is printed in place of any work.
pub enum Question {
    Help,
    Version,
    Machine,
    GccVersion,
    FullGccVersion,
    /// A `-print-…` option or `-Wl,--version`, which the system's driver answers.
    Toolchain(String),
}

pub struct Command {
    pub settings: Settings,
    pub inputs: Vec<Operand>,
    pub goal: Goal,
    pub output: Option<PathBuf>,
    pub question: Option<Question>,
    pub is_verbose: bool,
    /// `-v` or `-Wp,-v`.
    pub lists_search_path: bool,
    /// `-dM`.
    pub lists_macros: bool,
    /// `-H`.
    pub lists_headers: bool,
    /// `-save-temps`.
    pub saves_stages: bool,
    /// Cleared by `-P`.
    pub line_markers: bool,
    pub make_rule: MakeRule,
    pub warnings: Vec<IgnoredFlag>,
    /// The files that the command line names for reading.
    pub named_files: Vec<PathBuf>,
    /// What the last `-x` said.
    language: Option<Language>,
    /// What the last `-iprefix` said.
    prefix: String,
}

/// Options that go to the system's driver when it links, and those among them that take a value.
const LINK_SWITCHES: &[&str] = &[
    "-nostdlib",
    "-nostartfiles",
    "-nodefaultlibs",
    "-nolibc",
    "-export-dynamic",
    "-static-libgcc",
    "-shared-libgcc",
    "-r",
];
const LINK_VALUES: &[&str] = &["-z", "-u", "-T", "-B", "-e"];
const WITHOUT_EFFECT: &[&str] = &[
    "-pipe",
    "-pedantic",
    "--pedantic",
    "-no-canonical-prefixes",
    "-nostdinc++",
    "-pass-exit-codes",
    "-Qunused-arguments",
];

type Rest<'a> = dyn Iterator<Item = OsString> + 'a;

impl Command {
    pub fn parse(args: Vec<OsString>, response_files: Vec<PathBuf>) -> Result<Command> {
        let mut command = Command {
            settings: Settings { default_level: Level::O0, ..Settings::new(host()) },
            inputs: Vec::new(),
            goal: Goal::Program,
            output: None,
            question: None,
            is_verbose: false,
            lists_search_path: false,
            lists_macros: false,
            lists_headers: false,
            saves_stages: false,
            prefix: String::new(),
            line_markers: true,
            make_rule: MakeRule::default(),
            warnings: Vec::new(),
            named_files: response_files,
            language: None,
        };
        // What some options mean depends on the target, wherever that is named.
        if let Some(name) = crate::arguments::value_of_last(&args, &["--target", "-target"]) {
            command.settings.front.arch = target(&name)?;
        }
        command.read(&mut args.into_iter())?;
        command.settings.judge(&command.warnings)?;
        ensure!(
            !command.settings.front.allows_missing_headers || command.goal == Goal::MakeRule,
            "`-MG` needs `-M` or `-MM`"
        );
        command.read_environment();
        command.settle_headers();
        let sources =
            command.inputs.iter().filter(|input| matches!(input, Operand::Source(..))).count();
        let writes_each = !matches!(command.goal, Goal::Program | Goal::Diagnostics);
        ensure!(
            sources < 2 || !writes_each || command.output.is_none(),
            "`-o` with `-c`, `-S` or `-E` takes one file"
        );
        let is_vm_library =
            !command.settings.arch().is_native() && command.settings.has_link_option("-shared");
        ensure!(!is_vm_library, "the VM has no shared libraries: make an archive with `ar`");
        Ok(command)
    }

    /// Whether any input goes through the preprocessor.
    pub fn preprocesses(&self) -> bool {
        use Language::{AssemblyWithCpp, C, Header};
        self.inputs
            .iter()
            .any(|input| matches!(input, Operand::Source(_, C | Header | AssemblyWithCpp)))
    }

    /// The folders in gcc's variables come after those of the matching options.
    fn read_environment(&mut self) {
        let settings = &mut self.settings;
        settings.front.include_dirs.extend(folders_in("CPATH"));
        settings.front.system_dirs.extend(folders_in("C_INCLUDE_PATH"));
        self.make_rule.read_environment();
        // The system's driver reads this one for itself.
        if !settings.arch().is_native() {
            settings.library_dirs.extend(folders_in("LIBRARY_PATH"));
        }
    }

    /// A header is compiled as plain C where the command shows that it wants code from it: by
    /// linking other files too, or by the name of its output. Otherwise nothing is linked.
    fn settle_headers(&mut self) {
        let is_other_file = |input: &Operand| match input {
            Operand::Source(_, language) => *language != Language::Header,
            Operand::ForLinker(input) => input.path().is_some(),
        };
        let links_others = self.goal == Goal::Program && self.inputs.iter().any(is_other_file);
        let names_code = self.output.as_ref().is_some_and(|path| {
            let name = path.to_string_lossy();
            !(name.contains(".gch") || name.ends_with(".pch") || name == "/dev/null")
        });
        for input in &mut self.inputs {
            let Operand::Source(_, language @ Language::Header) = input else { continue };
            if links_others || names_code {
                *language = Language::C;
            } else {
                self.goal = self.goal.min(Goal::Object);
            }
        }
    }

    fn read(&mut self, args: &mut Rest) -> Result<()> {
        while let Some(arg) = args.next() {
            let arg = arg.to_str().and_then(long_options::shortened).unwrap_or(arg);
            let text = arg.to_string_lossy();
            if text == "-" || !text.starts_with('-') {
                self.add_file(Path::new(&arg))?;
            } else if !(self.apply_switch(&text) || self.apply_valued(&text, args)?) {
                self.apply_shared(&arg, args)?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path) -> Result<()> {
        let suggested = match path.extension().and_then(OsStr::to_str) {
            _ if self.language.is_some() => self.language,
            Some("c") => Some(Language::C),
            Some("h") => Some(Language::Header),
            Some("i") => Some(Language::PreprocessedC),
            Some("ir") => Some(Language::Quadruples),
            Some("s") => Some(Language::Assembly),
            Some("S" | "sx") => Some(Language::AssemblyWithCpp),
            Some("cc" | "cpp" | "cxx" | "c++" | "C" | "m" | "mm") => {
                bail!("`{}` is not C", path.display())
            }
            _ => (path == "-").then_some(Language::C),
        };
        self.named_files.push(if path == "-" { STANDARD_INPUT.into() } else { path.to_owned() });
        self.inputs.push(match suggested {
            Some(language) => Operand::Source(path.to_owned(), language),
            None => Operand::ForLinker(Input::file(path)),
        });
        Ok(())
    }

    fn apply_switch(&mut self, flag: &str) -> bool {
        match flag {
            "-c" => self.stop_at(Goal::Object),
            "-S" => self.stop_at(Goal::Assembly),
            "-E" => self.stop_at(Goal::Preprocessed),
            "-fsyntax-only" => self.stop_at(Goal::Diagnostics),
            "-P" => self.line_markers = false,
            "-dM" => self.lists_macros = true,
            "-dD" | "-dN" => {
                let kept = &mut self.settings.front.kept;
                (kept.definitions, kept.only_names) = (true, flag == "-dN");
            }
            "-dI" => self.settings.front.kept.includes = true,
            "-C" => self.settings.front.kept.comments = true,
            "-H" => self.lists_headers = true,
            "-MG" => self.settings.front.allows_missing_headers = true,
            "-fpreprocessed" => self.language = Some(Language::PreprocessedC),
            "-save-temps" | "-save-temps=cwd" | "-save-temps=obj" => self.saves_stages = true,
            // Only the system's driver, which links, reads such a file.
            _ if flag.starts_with("-specs=") => {
                self.settings.link_options.push(flag.into());
                self.warnings.push(IgnoredFlag::LinkOnly(flag.into()));
            }
            "-M" | "-MM" => {
                self.make_rule.omits_system_headers = flag == "-MM";
                self.stop_at(Goal::MakeRule);
            }
            "-MD" | "-MMD" => {
                (self.make_rule.is_by_product, self.make_rule.omits_system_headers) =
                    (true, flag == "-MMD");
            }
            "-MP" => self.make_rule.has_phony_targets = true,
            "-v" | "--verbose" => (self.is_verbose, self.lists_search_path) = (true, true),
            "--verify-each" => self.settings.check = true,
            "--help" | "-h" => self.question = Some(Question::Help),
            "--version" => self.question = Some(Question::Version),
            "-dumpmachine" => self.question = Some(Question::Machine),
            "-dumpversion" => _ = self.question.get_or_insert(Question::GccVersion),
            "-dumpfullversion" => self.question = Some(Question::FullGccVersion),
            _ if flag.starts_with("-print-")
                || flag.starts_with("--print-")
                || flag == "-Wl,--version" =>
            {
                self.question = Some(Question::Toolchain(flag.to_owned()));
            }
            _ if flag.starts_with("-Wa,") => self.settings.assembler_options.push(flag.into()),
            _ if flag.starts_with("-fuse-ld=") || LINK_SWITCHES.contains(&flag) => {
                self.settings.link_options.push(flag.into());
            }
            "-pedantic-errors" | "-CC" | "-dU" | "-time" => {
                self.warnings.push(IgnoredFlag::Unsupported(flag.into()));
            }
            _ => return WITHOUT_EFFECT.contains(&flag),
        }
        true
    }

    fn stop_at(&mut self, goal: Goal) {
        self.goal = self.goal.min(goal);
    }

    fn apply_valued(&mut self, flag: &str, rest: &mut Rest) -> Result<bool> {
        const NAMES: &[&str] = &[
            "-o",
            "-x",
            "-MF",
            "-MT",
            "-MQ",
            "-Xlinker",
            "-Xassembler",
            "-Wp,",
            "-Xpreprocessor",
            "--target",
            "-target",
            "--param",
            "-iprefix",
            "-iwithprefixbefore",
            "-iwithprefix",
        ];
        let Some(&name) = NAMES
            .iter()
            .chain(LINK_VALUES)
            .find(|name| flag.starts_with(**name) && !matches!(flag, "-undef" | "-export-dynamic"))
        else {
            return Ok(false);
        };
        let value = match &flag[name.len()..] {
            "" => rest.next().ok_or_else(|| FlagError::NoValue(name.to_owned()))?,
            joined if name.starts_with("--") => joined.trim_start_matches('=').into(),
            joined => joined.into(),
        };
        let text = value.to_string_lossy().into_owned();
        match name {
            "-o" => self.output = Some(value.into()),
            "-x" => self.language = language(&text)?,
            "-MF" => self.make_rule.path = Some(value.into()),
            "-MT" => self.make_rule.targets.push(text),
            "-MQ" => self.make_rule.targets.push(make_rule::quoted(&text)),
            "-Xlinker" => self.inputs.extend(
                [name.into(), value].map(|word| Operand::ForLinker(Input::LinkerOption(word))),
            ),
            "-Xassembler" => self.settings.assembler_options.extend([name.into(), value]),
            "-Wp," | "-Xpreprocessor" => self.read_preprocessor_options(&text)?,
            "--target" | "-target" => self.settings.front.arch = target(&text)?,
            "--param" => {}
            "-iprefix" => self.prefix = text,
            "-iwithprefix" => {
                self.settings.front.after_dirs.push((self.prefix.clone() + &text).into());
            }
            "-iwithprefixbefore" => {
                self.settings.front.include_dirs.push((self.prefix.clone() + &text).into());
            }
            _ => self.settings.link_options.extend([name.into(), value]),
        }
        Ok(true)
    }

    /// Given straight to the preprocessor, `-MD` takes the name of its file, and `-v` lists only
    /// the search path.
    fn read_preprocessor_options(&mut self, options: &str) -> Result<()> {
        let mut words: Vec<OsString> = Vec::new();
        for word in options.split(',') {
            match word {
                "-v" => self.lists_search_path = true,
                "-MD" | "-MMD" => words.extend([word.into(), "-MF".into()]),
                _ => words.push(word.into()),
            }
        }
        self.read(&mut words.into_iter())
    }

    fn apply_shared(&mut self, flag: &OsStr, rest: &mut Rest) -> Result<()> {
        let mut inputs = Vec::new();
        let is_known = self.settings.apply_flag(flag, rest, &mut inputs, &mut self.warnings)?;
        ensure!(
            is_known,
            "unknown option `{}`; `svc cc --help` lists those that exist",
            flag.display()
        );
        self.inputs.extend(inputs.into_iter().map(Operand::ForLinker));
        Ok(())
    }
}

/// The folders that a variable lists. An empty item is the working folder.
fn folders_in(variable: &str) -> Vec<PathBuf> {
    let Some(list) = std::env::var_os(variable).filter(|list| !list.is_empty()) else {
        return Vec::new();
    };
    std::env::split_paths(&list)
        .map(|item| if item.as_os_str().is_empty() { ".".into() } else { item })
        .collect()
}

/// The VM, on a machine for which svc has no native target.
fn host() -> Arch {
    Arch::from_name(std::env::consts::ARCH)
        .filter(|_| cfg!(target_os = "linux"))
        .unwrap_or(Arch::Vm)
}

/// Takes a target's name, or a triple that begins with it.
fn target(name: &str) -> Result<Arch> {
    let machine = name.split('-').next().map(|machine| machine.trim_end_matches("gc"));
    let arch = machine.and_then(Arch::from_name);
    let arch =
        arch.filter(|&arch| !arch.is_native() || !name.contains('-') || name.contains("-linux"));
    arch.with_context(|| format!("unknown target `{name}`: use x86_64, aarch64, riscv64 or vm"))
}

fn language(name: &str) -> Result<Option<Language>> {
    match name {
        "none" => Ok(None),
        "c" => Ok(Some(Language::C)),
        "c-header" => Ok(Some(Language::Header)),
        "cpp-output" => Ok(Some(Language::PreprocessedC)),
        "ir" => Ok(Some(Language::Quadruples)),
        "assembler" => Ok(Some(Language::Assembly)),
        "assembler-with-cpp" => Ok(Some(Language::AssemblyWithCpp)),
        _ => Err(anyhow!("svc does not compile the language `{name}`")),
    }
}
