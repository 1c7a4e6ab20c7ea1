//! Compiles the inputs to quadruples, in parallel, and joins them into one module.

use rayon::prelude::*;
use svc_front::{Diagnostic, Output, Stage};
use svc_ir::{Arch, Linkage, Linker};
use svc_opt::Level;

use crate::object::{self, Linkable, Object};
use crate::{Build, Error, Input, Kind, Result, Source, lock};

/// The libraries that are part of the C library, on the VM and in glibc.
pub(crate) const STANDARD_LIBRARIES: &[&str] = &["c", "m", "dl", "rt", "pthread"];

pub(crate) struct Linked {
    pub linker: Linker,
    pub level: Level,
}

impl Build {
    /// Joins all that is or becomes quadruples. Archives also supply what is `wanted`.
    pub(crate) fn link(&self, inputs: &[Input], wanted: &[String]) -> Result<Linked> {
        let loaded: Vec<_> =
            inputs.par_iter().with_max_len(1).map(|input| self.load(input)).collect();
        let (results, diagnostics): (Vec<_>, Vec<_>) = loaded.into_iter().unzip();
        lock(&self.diagnostics).extend(diagnostics.into_iter().flatten());

        let mut linked = Linked { linker: Linker::default(), level: self.settings.default_level };
        let mut members = Vec::new();
        let mut takes_whole_archives = false;
        for (input, result) in inputs.iter().zip(results) {
            if let (Input::LinkerOption(option), Arch::Vm) = (input, self.settings.arch()) {
                for word in option.to_string_lossy().split([',', '=']) {
                    match word.trim_start_matches('-') {
                        "whole-archive" => takes_whole_archives = true,
                        "no-whole-archive" => takes_whole_archives = false,
                        "wrap" | "defsym" if word.starts_with('-') => {
                            let problem = "is not supported for the VM".into();
                            return Err(Error::BadInput { name: word.into(), problem });
                        }
                        _ => {}
                    }
                }
            }
            match result? {
                Some(Linkable::Object(object)) => self.add(&mut linked, object)?,
                Some(Linkable::Archive(objects)) if takes_whole_archives => {
                    objects.into_iter().try_for_each(|object| self.add(&mut linked, object))?
                }
                Some(Linkable::Archive(mut objects)) => {
                    self.add_needed(&mut linked, &mut objects, &[])?;
                    members.extend(objects);
                }
                None => {}
            }
        }
        // Unlike the system's linker, this one also goes back to the archives that it has passed.
        self.add_needed(&mut linked, &mut members, wanted)?;
        linked.level = self.settings.level.unwrap_or(linked.level);
        Ok(linked)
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

    fn add(&self, linked: &mut Linked, Object { name, module, level }: Object) -> Result<()> {
        let wanted = self.settings.arch();
        if let Some(made_for) = module.target.filter(|&target| target != wanted) {
            return Err(Error::WrongTarget { name, made_for, wanted });
        }
        linked.level = linked.level.max(level.unwrap_or(Level::O0));
        Ok(self.timed("link", || linked.linker.add(&name, module))?)
    }

    fn load(&self, input: &Input) -> (Result<Option<Linkable>>, Vec<Diagnostic>) {
        let is_vm = self.settings.arch() == Arch::Vm;
        let read_linkable =
            |source: &Source| object::parse(source.name(), &source.read()?).map(Some);
        let fresh = |source: &Source, module| {
            Some(Linkable::Object(Object { name: source.name(), module, level: None }))
        };
        let result = match input {
            Input::Source(source, Kind::C) => {
                let (module, diagnostics) = self.compile_c(source, &self.settings.front);
                return (module.map(|module| fresh(source, module)), diagnostics);
            }
            Input::Source(source, Kind::Quadruples) => {
                source.parse_quadruples().map(|module| fresh(source, module))
            }
            Input::Source(source, Kind::Linkable) if is_vm => read_linkable(source),
            Input::Source(source, Kind::Linkable) => Err(Error::BadInput {
                name: source.name(),
                problem: "is not C (.c) or quadruples (.ir)".into(),
            }),
            Input::Library(name) if is_vm && !STANDARD_LIBRARIES.contains(&name.as_str()) => {
                let paths = self
                    .settings
                    .library_dirs
                    .iter()
                    .map(|folder| folder.join(format!("lib{name}.a")));
                let path = paths
                    .into_iter()
                    .find(|path| path.exists())
                    .ok_or_else(|| Error::NoLibrary(name.clone()));
                path.and_then(|path| read_linkable(&Source::File(path)))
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
            Output::Text(_) => unreachable!("the last stage gives a module"),
        });
        (module, diagnostics)
    }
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
