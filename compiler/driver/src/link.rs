//! Compiles the inputs to quadruples, in parallel, and joins them into one module.

use rayon::prelude::*;
use svc_front::{Diagnostic, Output, SharedHeaders, Stage};
use svc_ir::{Linkage, Linker};
use svc_opt::Level;

use crate::assembly::is_assembly;
use crate::linker_options::{self, LinkerOption};
use crate::neglected::{Neglect, neglect_by_vm_linker};
use crate::object::{Linkable, Object};
use crate::retarget::retarget;
use crate::{
    Build, Error, Input, Kind, Result, STANDARD_LIBRARIES, Source, has_several_sources, lock,
};

/// The linker's options that ask for a symbol, so that an archive supplies it.
pub(crate) const ASKING_OPTIONS: [&str; 3] = ["u", "undefined", "require-defined"];
/// The other options that the VM's linker obeys.
const OBEYED_OPTIONS: [&str; 3] = ["whole-archive", "no-whole-archive", "r"];

pub(crate) struct Linked {
    pub linker: Linker,
    pub level: Level,
}

impl Build {
    /// Joins all that is or becomes quadruples. Archives also supply what is `wanted`.
    pub(crate) fn link(&self, inputs: &[Input], wanted: &[String]) -> Result<Linked> {
        let mut front = self.settings.front.clone();
        if has_several_sources(inputs) {
            front.shared_headers = Some(SharedHeaders::default());
        }
        let loaded: Vec<_> =
            inputs.par_iter().with_max_len(1).map(|input| self.load(input, &front)).collect();
        let (results, diagnostics): (Vec<_>, Vec<_>) = loaded.into_iter().unzip();
        lock(&self.diagnostics).extend(diagnostics.into_iter().flatten());

        let mut linked = Linked { linker: Linker::default(), level: self.settings.default_level };
        let options = linker_options::read(&self.settings.link_options, inputs);
        let mut wanted = wanted.to_vec();
        for option in options.iter().filter(|option| ASKING_OPTIONS.contains(&&*option.name)) {
            wanted.extend(option.value.clone());
        }
        let mut members = Vec::new();
        for (position, result) in results.into_iter().enumerate() {
            match result? {
                Some(Linkable::Object(object)) => self.add(&mut linked, object)?,
                Some(Linkable::Archive(objects)) if takes_whole_archive(&options, position) => {
                    for object in objects {
                        self.add(&mut linked, object)?;
                    }
                }
                Some(Linkable::Archive(mut objects)) => {
                    self.add_needed(&mut linked, &mut objects, &[])?;
                    members.extend(objects);
                }
                None => {}
            }
        }
        // Unlike the system's linker, this one also goes back to the archives that it has passed.
        self.add_needed(&mut linked, &mut members, &wanted)?;
        linked.level = self.settings.level.unwrap_or(linked.level);
        Ok(linked)
    }

    /// Refuses, or warns of, the options that the VM's linker does not obey.
    pub(crate) fn check_vm_linker_options(&self, inputs: &[Input], linker: &Linker) -> Result<()> {
        for option in linker_options::read(&self.settings.link_options, inputs) {
            if let ("require-defined", Some(name)) = (&*option.name, &option.value)
                && !linker.defines(name)
            {
                let problem = "is required by `--require-defined`, but is not defined".into();
                return Err(Error::BadInput { name: name.clone(), problem });
            }
            if ASKING_OPTIONS.contains(&&*option.name) || OBEYED_OPTIONS.contains(&&*option.name) {
                continue;
            }
            let (name, problem) = (option.spelling.clone(), "is not supported for the VM");
            match neglect_by_vm_linker(&option.to_string()) {
                Neglect::Harmless => {}
                Neglect::Missing => {
                    let warning =
                        Diagnostic::warning(format!("`{name}` {problem}, and is ignored"));
                    lock(&self.diagnostics).push(warning);
                }
                Neglect::Refused => return Err(Error::BadInput { name, problem: problem.into() }),
            }
        }
        Ok(())
    }

    fn add_needed(
        &self,
        linked: &mut Linked,
        members: &mut Vec<Object>,
        wanted: &[String],
    ) -> Result<()> {
        while let Some(needed) =
            members.iter().position(|member| is_needed(member, &linked.linker, wanted))
        {
            self.add(linked, members.remove(needed))?;
        }
        Ok(())
    }

    pub(crate) fn add(
        &self,
        linked: &mut Linked,
        Object { name, mut module, level }: Object,
    ) -> Result<()> {
        retarget(&name, &mut module, self.settings.arch())?;
        linked.level = linked.level.max(level.unwrap_or(Level::O0));
        Ok(self.timed("link", || linked.linker.add(&name, module))?)
    }

    pub(crate) fn load(
        &self,
        input: &Input,
        front: &svc_front::Options,
    ) -> (Result<Option<Linkable>>, Vec<Diagnostic>) {
        let is_vm = !self.settings.arch().is_native();
        if let Input::Source(source, _) = input {
            self.protect(source.file());
        }
        let fresh = |source: &Source, module| {
            Some(Linkable::Object(Object { name: source.name(), module, level: None }))
        };
        let result = match input {
            Input::Source(source, Kind::C) => {
                let (module, diagnostics) = self.compile_c(source, front);
                let module = module.and_then(|module| self.with_coverage(module, source));
                return (module.map(|module| fresh(source, module)), diagnostics);
            }
            Input::Source(source, Kind::Quadruples) => {
                source.parse_quadruples().map(|module| fresh(source, module))
            }
            Input::Source(source, Kind::Linkable) if is_assembly(input) => Err(Error::BadInput {
                name: source.name(),
                problem: "is assembly, which is past this stage: build it into a program".into(),
            }),
            Input::Source(source, Kind::Linkable) if is_vm => self.read_linkable(source).map(Some),
            Input::Source(source, Kind::Linkable) => Err(Error::BadInput {
                name: source.name(),
                problem: "is not C (.c) or quadruples (.ir)".into(),
            }),
            Input::Library(name) if is_vm && !STANDARD_LIBRARIES.contains(&name.as_str()) => {
                match self.settings.libraries_named(name).into_iter().next() {
                    Some(path) => {
                        return self
                            .load(&Input::Source(Source::File(path), Kind::Linkable), front);
                    }
                    None => Err(Error::NoLibrary(name.clone())),
                }
            }
            Input::Library(_) | Input::LinkerOption(_) => Ok(None),
        };
        (result, Vec::new())
    }

    pub(crate) fn compile_c(
        &self,
        source: &Source,
        options: &svc_front::Options,
    ) -> (Result<svc_ir::Module>, Vec<Diagnostic>) {
        let (translation, diagnostics) = self.run_front(source, Stage::Ir, options);
        let module = translation.map(|output| match output {
            Output::Module(module) => module,
            _ => unreachable!("the last stage gives a module"),
        });
        (module, diagnostics)
    }
}

/// Whether `--whole-archive` is in force for the input at `position`.
fn takes_whole_archive(options: &[LinkerOption], position: usize) -> bool {
    let is_switch = |option: &&LinkerOption| {
        option.position < position && option.name.ends_with("whole-archive")
    };
    options.iter().rfind(is_switch).is_some_and(|last| last.name == "whole-archive")
}

fn is_needed(member: &Object, linker: &Linker, wanted: &[String]) -> bool {
    let mut offered = member
        .module
        .symbols
        .values()
        .filter(|symbol| symbol.is_defined() && symbol.linkage != Linkage::Internal);
    offered.any(|symbol| {
        linker.lacks(&symbol.name) || wanted.contains(&symbol.name) && !linker.defines(&symbol.name)
    })
}
