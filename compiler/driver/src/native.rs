//! Builds for the native targets, which end in the system's linker.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use svc_front::CodeOptions;
use svc_ir::{Arch, Inlining, Linkage, Module, Op, Symbol, Visibility};
use svc_native::{Relocation, Toolchain};

use crate::joining::defines_assembly_names;
use crate::{
    Build, Input, Kind, Result, STANDARD_LIBRARIES, Source, TemporaryFolder, has_several_sources,
    is_large, lock, on_enough_threads,
};

/// What glibc takes from a program that defines it, besides the names that begin with an
/// underscore.
const SEEN_BY_LIBC: &[&str] = &[
    "main",
    "malloc",
    "calloc",
    "realloc",
    "free",
    "memalign",
    "posix_memalign",
    "aligned_alloc",
    "valloc",
    "pvalloc",
    "malloc_usable_size",
    "environ",
    "optarg",
    "optind",
    "opterr",
    "optopt",
    "argp_program_version",
    "argp_program_version_hook",
    "argp_program_bug_address",
    "argp_err_exit_status",
    "error_print_progname",
    "error_one_per_line",
    "error_message_count",
    "getdate_err",
    "obstack_alloc_failed_handler",
    "obstack_exit_failure",
    "program_invocation_name",
    "program_invocation_short_name",
    "re_syntax_options",
    "stdin",
    "stdout",
    "stderr",
];

impl Build {
    pub fn toolchain(&self) -> Toolchain {
        Toolchain::new(self.settings.arch()).with_sysroot(self.settings.front.sysroot.clone())
    }

    pub fn native_options(&self) -> svc_native::Options {
        let settings = &self.settings;
        let is_shared = settings.front.pic || settings.has_link_option("-shared");
        let flow = settings.front.code.flow_protection;
        svc_native::Options {
            choices: svc_native::Choices {
                marks_branch_targets: flow & CodeOptions::BRANCHES != 0,
                protects_returns: flow & CodeOptions::RETURNS != 0,
                ..settings.choices
            },
            attachment: None,
            arch: settings.arch(),
            relocation: if is_shared { Relocation::Pic } else { Relocation::Pie },
            debug_lines: settings.debug_lines,
            build_folder: std::env::current_dir().unwrap_or_default().display().to_string(),
            // gdb knows the end of a prologue, where the parameters are in place, by the frame
            // pointer.
            frame_pointers: settings.frame_pointers || settings.is_for_debugging(),
            check_allocation: settings.check,
        }
    }

    /// The loader may replace a shared library's visible functions, so the optimizer has to see
    /// them as weak. As with gcc, those declared `inline` are trusted. Gives the names for
    /// [`strengthen`].
    pub(crate) fn weaken_replaceable(&self, module: &mut Module) -> HashSet<String> {
        let is_shared =
            self.settings.arch() != Arch::Vm && self.native_options().relocation == Relocation::Pic;
        let mut names = HashSet::new();
        if !is_shared || !self.settings.interposition {
            return names;
        }
        for symbol in module.symbols.values_mut() {
            if (symbol.linkage, symbol.visibility) == (Linkage::External, Visibility::Default)
                && symbol.as_func().is_some_and(|func| func.attributes.inlining < Inlining::Hinted)
            {
                symbol.linkage = Linkage::Weak;
                names.insert(symbol.name.clone());
            }
        }
        names
    }

    pub fn native_assembly(&self, module: &Module) -> Result<String> {
        self.assembly_under(module, &self.native_options())
    }

    fn assembly_under(&self, module: &Module, options: &svc_native::Options) -> Result<String> {
        let generate = || svc_native::assembly(module, options);
        Ok(self.timed("code generation", || on_enough_threads(is_large(module), generate))?)
    }

    pub(crate) fn write_native_object(
        &self,
        module: &Module,
        attachment: Option<String>,
        path: &Path,
    ) -> Result<()> {
        let options = svc_native::Options { attachment, ..self.native_options() };
        // Options for the assembler mean something only to the system's.
        if self.settings.integrated_assembler && self.settings.assembler_options.is_empty() {
            let generate = || svc_native::object(module, &options);
            if let Some(object) =
                self.timed("code generation", || on_enough_threads(is_large(module), generate))?
            {
                return self.write(path, &object);
            }
        }
        let assembly = self.assembly_under(module, &options)?;
        let mut options = self.settings.assembler_options.clone();
        // The assembler writes the working folder into the line tables unless it is told otherwise.
        if let (Some(mapped), Ok(real)) = (&module.build_folder, std::env::current_dir()) {
            options.push(format!("-fdebug-prefix-map={}={mapped}", real.display()).into());
        }
        let assemble = |draft: &Path| self.toolchain().assemble(&assembly, &options, draft);
        self.produce(path, |draft| Ok(self.timed("assembler", || assemble(draft))?))
    }

    pub(crate) fn write_native_program(&self, inputs: &[Input], path: &Path) -> Result<()> {
        let folder = TemporaryFolder::new()?;
        let joined = self.join_at_link_time(inputs, &folder.path().join("joined.o"))?;
        let inputs = joined.as_deref().unwrap_or(inputs);
        let mut args: Vec<OsString> = Vec::new();
        // An object's place among the others decides the order of constructors, and which weak
        // definition is kept.
        for run in inputs.split_inclusive(|input| matches!(input, Input::Source(_, Kind::Linkable)))
        {
            let options =
                run.iter().take_while(|input| matches!(input, Input::LinkerOption(_))).count();
            args.extend(run[..options].iter().filter_map(linker_argument));
            for module in
                on_enough_threads(has_several_sources(run), || self.native_modules(run, inputs))?
            {
                let object = folder.path().join(format!("program{}.o", args.len()));
                self.write_native_object(&module, None, &object)?;
                args.push(object.into());
            }
            args.extend(run[options..].iter().filter_map(linker_argument));
        }
        args.extend(self.settings.libatomic_if_needed(inputs, &args));
        args.extend(
            self.settings.library_dirs.iter().flat_map(|folder| ["-L".into(), folder.into()]),
        );
        args.extend(self.settings.link_options.iter().cloned());
        if self.settings.strip {
            args.push("-s".into());
        }
        self.produce(
            path,
            |draft| Ok(self.timed("linker", || self.toolchain().link(&args, draft))?),
        )
    }

    /// The optimized sources of `run`, a part of `inputs`: one module, unless joining them could
    /// change their meaning.
    fn native_modules(&self, run: &[Input], inputs: &[Input]) -> Result<Vec<Module>> {
        let is_source =
            |input: &&Input| matches!(input, Input::Source(_, Kind::C | Kind::Quadruples));
        let sources: Vec<Input> = run.iter().filter(is_source).cloned().collect();
        if sources.is_empty() {
            return Ok(Vec::new());
        }
        let diagnosed = lock(&self.diagnostics).len();
        let linked = self.link(&sources, &[])?;
        if sources.len() > 1
            && (inputs.iter().any(is_wrap_option) || has_private_assembly(linked.linker.module()))
        {
            lock(&self.diagnostics).truncate(diagnosed);
            return sources.chunks(1).map(|source| self.quadruples(source)).collect();
        }
        let mut module = linked.linker.finish();
        // Someone who is debugging may ask for a variable that the program never uses.
        if self.is_whole_program(inputs) && !self.settings.is_for_debugging() {
            internalize(&mut module, |_| false);
        }
        Ok(vec![self.optimize(module, linked.level)?])
    }

    /// Whether nothing but the C library sees the symbols of the sources.
    fn is_whole_program(&self, inputs: &[Input]) -> bool {
        let is_private = |input: &Input| match input {
            Input::Source(_, kind) => *kind != Kind::Linkable,
            Input::Library(name) => STANDARD_LIBRARIES.contains(&name.as_str()),
            Input::LinkerOption(_) => false,
        };
        let is_plain = |option: &OsString| {
            ["-static", "-static-pie", "-pie", "-no-pie", "-pthread"]
                .iter()
                .any(|plain| option == plain)
        };
        inputs.iter().all(is_private) && self.settings.link_options.iter().all(is_plain)
    }
}

pub(crate) fn strengthen(module: &mut Module, names: &HashSet<String>) {
    let weakened = module.symbols.values_mut().filter(|symbol| names.contains(&symbol.name));
    for symbol in weakened {
        symbol.linkage = Linkage::External;
    }
}

fn linker_argument(input: &Input) -> Option<OsString> {
    match input {
        Input::Source(Source::File(path), Kind::Linkable) => Some(Path::new(".").join(path).into()),
        Input::Source(..) => None,
        Input::Library(name) => Some(format!("-l{name}").into()),
        Input::LinkerOption(option) => Some(option.clone()),
    }
}

/// `--wrap` redirects only the references that cross from one object to another.
pub(crate) fn is_wrap_option(input: &Input) -> bool {
    let Input::LinkerOption(option) = input else { return false };
    option.to_string_lossy().split([',', '=']).any(|word| matches!(word, "--wrap" | "-wrap"))
}

/// Whether assembly text may define or mention a name that belongs to one file alone.
pub(crate) fn has_private_assembly(module: &Module) -> bool {
    let words: HashSet<&str> = assembly_words(module).collect();
    let is_mentioned = |symbol: &Symbol| {
        symbol.linkage == Linkage::Internal && words.contains(symbol.name.as_str())
    };
    !module.assembly.is_empty()
        || !module.reserved_registers.is_empty()
        || defines_assembly_names(module)
        || module.symbols.values().any(is_mentioned)
}

fn assembly_words(module: &Module) -> impl Iterator<Item = &str> {
    let templates =
        module.funcs().flat_map(|(_, func)| func.quads()).filter_map(|quad| match &quad.op {
            Op::Asm(asm) => Some(&asm.template),
            _ => None,
        });
    templates
        .chain(&module.assembly)
        .flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'))
}

/// `is_seen` tells which names something else besides the C library may use.
pub(crate) fn internalize(module: &mut Module, is_seen: impl Fn(&str) -> bool) {
    // What lies in a named section is reached by way of the section, as with `__start_NAME` or
    // `.init_array`.
    let placed = module
        .symbols
        .values()
        .filter(|symbol| symbol.section.is_some())
        .map(|symbol| symbol.name.as_str());
    let kept: HashSet<String> = assembly_words(module).chain(placed).map(str::to_owned).collect();
    svc_opt::internalize(module, |name| {
        name.starts_with('_')
            || SEEN_BY_LIBC.contains(&name)
            || kept.contains(name)
            || is_seen(name)
    });
}
