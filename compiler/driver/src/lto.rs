//! `-flto` for the native targets.
//!
//! An object has its code as usual, so any linker can use it, and also carries its quadruples as
//! they were before any pass. When svc links such objects, it optimizes those together, and gives
//! the system's linker the result in their place.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use object::read::elf::ElfFile64;
use object::{Endianness, Object as _, ObjectKind, ObjectSection, ObjectSymbol, SymbolKind};

use svc_ir::{Linkage, Linker, Module, Visibility};
use svc_opt::Level;

use crate::link::{ASKING_OPTIONS, Linked};
use crate::native::{has_private_assembly, internalize, is_wrap_option};
use crate::neglected::{Neglect, neglect_by_vm_linker};
use crate::object::{self as stored, Object};
use crate::{
    Build, Input, Kind, Result, STANDARD_LIBRARIES, Settings, Source, linker_options, lock,
    on_compiler_threads,
};

/// Begins the last line of an attachment, which lists the options of its code.
const OPTIONS_LINE: &str = "; options:";

/// An object or a shared library that the link was given, or a member of an archive.
struct Part {
    /// The index of its input.
    position: usize,
    is_member: bool,
    is_taken: bool,
    defined: Vec<String>,
    undefined: Vec<String>,
    /// Those that it mentions weakly, which no archive is searched for.
    optional: Vec<String>,
    attachment: Option<Attachment>,
}

struct Attachment {
    object: Object,
    options: String,
}

impl Attachment {
    /// Gives `None` unless the text is one module that defines just these names. A tool such as
    /// `ld -r` or `objcopy` may have changed the object, and not its quadruples.
    fn read(name: String, text: &[u8], defined: &[String]) -> Option<Attachment> {
        let (quadruples, options) = str::from_utf8(text).ok()?.rsplit_once(OPTIONS_LINE)?;
        let object = stored::parse_object(name, quadruples.as_bytes()).ok()?;
        let visible = object
            .module
            .symbols
            .values()
            .filter(|it| it.is_defined() && it.linkage != Linkage::Internal);
        let names: HashSet<&String> = visible.map(|symbol| &symbol.name).collect();
        (names == defined.iter().collect())
            .then(|| Attachment { options: options.to_owned(), object })
    }
}

impl Build {
    /// What an object carries under `-flto`. A module with assembly of its own must stay alone.
    pub(crate) fn attachment(&self, module: &Module, level: Level) -> Option<String> {
        let settings = &self.settings;
        if settings.link_time_optimization != Some(true)
            || has_private_assembly(module)
            || !settings.assembler_options.is_empty()
        {
            return None;
        }
        let mut module = module.clone();
        if settings.debug_lines {
            place_files(&mut module, &self.native_options().build_folder);
        }
        let options: String = code_options(settings).map(|option| format!(" {option}")).collect();
        Some(format!("{}{OPTIONS_LINE}{options}\n", stored::print(&module, level)))
    }

    /// Compiles the sources, and the objects that carry quadruples, into one object at `path`.
    /// Gives the inputs with that in their place, unless there is nothing to gain.
    pub(crate) fn join_at_link_time(
        &self,
        inputs: &[Input],
        path: &Path,
    ) -> Result<Option<Vec<Input>>> {
        let options = linker_options::read(&self.settings.link_options, inputs);
        let needs_parts = inputs.iter().any(is_wrap_option)
            || options.iter().any(|it| it.name == "r" || it.name == "whole-archive");
        if self.settings.link_time_optimization == Some(false) || needs_parts {
            return Ok(None);
        }
        let (mut parts, is_all_known) = self.parts(inputs)?;
        if parts.iter().all(|part| part.attachment.is_none()) {
            return Ok(None);
        }
        let is_source =
            |input: &Input| matches!(input, Input::Source(_, Kind::C | Kind::Quadruples));
        let sources: Vec<Input> = inputs.iter().filter(|input| is_source(input)).cloned().collect();
        let diagnosed = lock(&self.diagnostics).len();
        let mut linked = on_compiler_threads(|| self.link(&sources, &[]))?;
        let joins_sources = !has_private_assembly(linked.linker.module());
        let asked = options.iter().filter(|it| ASKING_OPTIONS.contains(&&*it.name));
        let mut seen: HashSet<String> = asked.filter_map(|option| option.value.clone()).collect();
        take_members(&mut parts, linked.linker.module(), &seen);
        if !joins_sources {
            lock(&self.diagnostics).truncate(diagnosed);
            linked.linker = Linker::default();
        }
        let (mut joined, others): (Vec<Part>, Vec<Part>) =
            parts.into_iter().partition(|part| part.is_taken && part.attachment.is_some());
        let build = self.joint_build(&mut linked, &mut joined)?;
        for part in others {
            seen.extend([part.defined, part.undefined, part.optional].concat());
        }
        let mut module = linked.linker.finish();
        let exports = options.iter().any(|it| {
            it.name.is_empty() || neglect_by_vm_linker(&it.to_string()) != Neglect::Harmless
        });
        if is_all_known && joins_sources {
            let is_visible =
                |symbol: &&svc_ir::Symbol| exports && symbol.visibility != Visibility::Hidden;
            seen.extend(
                module.symbols.values().filter(is_visible).map(|symbol| symbol.name.clone()),
            );
            // A script or an option may name even a hidden symbol.
            if !options.iter().any(|it| {
                ["", "T", "script", "defsym", "e", "entry", "init", "fini"].contains(&&*it.name)
            }) {
                internalize(&mut module, |name| seen.contains(name));
            }
        }
        let level = self.settings.level.unwrap_or(linked.level);
        let outcome = build
            .optimize(module, level)
            .and_then(|module| build.write_native_object(&module, None, path));
        lock(&self.diagnostics).extend(build.take_diagnostics());
        outcome?;

        // Archives stay, for the members that only the system's linker will find a need of.
        let (mut result, mut object) = (Vec::new(), Some(Input::file(path)));
        for (position, input) in inputs.iter().enumerate() {
            let part = joined.iter().find(|part| part.position == position);
            let is_replaced =
                part.is_some_and(|part| !part.is_member) || (joins_sources && is_source(input));
            if is_replaced || part.is_some() {
                result.extend(object.take());
            }
            if !is_replaced {
                result.push(input.clone());
            }
        }
        Ok(Some(result))
    }

    /// Adds the quadruples of `parts` to `linked`, and gives a build with the options of them all.
    fn joint_build(&self, linked: &mut Linked, parts: &mut [Part]) -> Result<Build> {
        let mut settings = self.settings.clone();
        for Attachment { object, options } in
            parts.iter_mut().filter_map(|part| part.attachment.take())
        {
            self.add(linked, object)?;
            for option in options.split_whitespace() {
                _ = settings.apply_flag(
                    option.as_ref(),
                    &mut std::iter::empty(),
                    &mut Vec::new(),
                    &mut Vec::new(),
                );
            }
        }
        Ok(Build::new(settings))
    }

    /// The files of the link, and whether they are all that could refer to the program's symbols.
    fn parts(&self, inputs: &[Input]) -> Result<(Vec<Part>, bool)> {
        let (mut parts, mut is_all_known) = (Vec::new(), true);
        let options = linker_options::read(&self.settings.link_options, inputs);
        let prefers_archives = options.iter().any(|option| option.name.contains("static"));
        for (position, input) in inputs.iter().enumerate() {
            let file = match input {
                Input::Source(Source::File(path), Kind::Linkable) => Some(path.clone()),
                Input::Library(name) if STANDARD_LIBRARIES.contains(&name.as_str()) => continue,
                // Of a shared library and an archive, it is left to the linker to choose.
                Input::Library(name) => Some(self.settings.libraries_named(name))
                    .filter(|found| found.len() == 1 || !prefers_archives)
                    .and_then(|found| found.into_iter().next()),
                _ => continue,
            };
            let Some((name, bytes)) = file
                .filter(|file| file.is_file())
                .and_then(|file| Some((file.display().to_string(), std::fs::read(file).ok()?)))
            else {
                is_all_known = false;
                continue;
            };
            let members = self.archive_members(&name, &bytes).unwrap_or_default();
            let is_member = members.is_some();
            for (name, bytes) in members.unwrap_or_else(|| vec![(name, bytes[..].into())]) {
                match Part::read(name, &bytes, position, is_member) {
                    Some(part) => parts.push(part),
                    None => is_all_known = false,
                }
            }
        }
        Ok((parts, is_all_known))
    }
}

impl Part {
    fn read(name: String, bytes: &[u8], position: usize, is_member: bool) -> Option<Part> {
        let file = ElfFile64::<Endianness>::parse(bytes).ok()?;
        let (mut defined, mut undefined, mut optional) = (Vec::new(), Vec::new(), Vec::new());
        let symbols = if file.kind() == ObjectKind::Relocatable {
            file.symbols()
        } else {
            file.dynamic_symbols()
        };
        for symbol in symbols.filter(|symbol| symbol.is_global()) {
            let list = match (symbol.is_undefined(), symbol.is_weak()) {
                (false, _) => &mut defined,
                (true, false) => &mut undefined,
                (true, true) => &mut optional,
            };
            list.push(symbol.name().ok()?.to_owned());
        }
        let is_one_file =
            file.symbols().filter(|symbol| symbol.kind() == SymbolKind::File).count() <= 1;
        let section = file.section_by_name(svc_native::ATTACHMENT).filter(|_| is_one_file);
        let attachment =
            section.and_then(|section| Attachment::read(name, section.data().ok()?, &defined));
        Some(Part {
            position,
            is_member,
            is_taken: !is_member,
            defined,
            undefined,
            optional,
            attachment,
        })
    }
}

/// Marks the members that the system's linker would take, going through the inputs once.
fn take_members(parts: &mut [Part], sources: &Module, asked: &HashSet<String>) {
    let (mut defined, mut wanted) = (HashSet::new(), asked.clone());
    wanted.insert("main".to_owned());
    for symbol in sources.symbols.values().filter(|symbol| symbol.linkage != Linkage::Internal) {
        if symbol.is_defined() {
            defined.insert(symbol.name.clone());
        } else if symbol.linkage == Linkage::External {
            wanted.insert(symbol.name.clone());
        }
    }
    // What an object defines is never sought in an archive, or the link would fail anyway.
    defined.extend(
        parts
            .iter()
            .filter(|part| !part.is_member && part.attachment.is_some())
            .flat_map(|part| part.defined.clone()),
    );
    for input in parts.chunk_by_mut(|a, b| a.position == b.position) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for part in input.iter_mut() {
                let is_needed = !part.is_taken
                    && part
                        .defined
                        .iter()
                        .any(|name| wanted.contains(name) && !defined.contains(name));
                if is_needed || !part.is_member {
                    (part.is_taken, has_grown) = (true, is_needed);
                    defined.extend(part.defined.iter().cloned());
                    wanted.extend(part.undefined.iter().cloned());
                }
            }
        }
    }
}

/// The options that the quadruples do not record. A link applies those of each of its objects.
fn code_options(settings: &Settings) -> impl Iterator<Item = &'static str> {
    let (choices, flow) = (settings.choices, settings.front.code.flow_protection);
    let options = [
        ("-g", settings.debug_lines),
        ("-fPIC", settings.front.pic),
        ("-fno-semantic-interposition", !settings.interposition),
        ("-fno-omit-frame-pointer", settings.frame_pointers),
        ("-ffunction-sections", choices.function_sections),
        ("-fdata-sections", choices.data_sections),
        ("-mcmodel=medium", choices.has_far_data),
        ("-fstack-clash-protection", choices.probes_stack),
        (
            if settings.arch() == svc_ir::Arch::Aarch64 {
                "-mbranch-protection=standard"
            } else {
                "-fcf-protection"
            },
            flow != 0,
        ),
    ];
    options.into_iter().filter_map(|(option, is_given)| is_given.then_some(option))
}

/// Puts the build's folder in front of relative names, since the link may run in another.
fn place_files(module: &mut Module, real_folder: &str) {
    let folder = module.build_folder.clone().unwrap_or(real_folder.to_owned());
    let place =
        |file: &mut Arc<str>| *file = Path::new(&folder).join(&**file).to_string_lossy().into();
    for symbol in module.symbols.values_mut() {
        if let Some(declaration) = &mut symbol.declaration {
            place(&mut declaration.file);
        }
        for scope in symbol.as_func_mut().into_iter().flat_map(|func| func.scopes.values_mut()) {
            place(&mut scope.file);
        }
    }
}
