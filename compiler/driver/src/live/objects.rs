//! Objects, archives and files of quadruples, for a live instance.

use svc_ir::{Body, Linkage, Linker, Module, Symbol};

use super::{Kind, LiveLinker};
use crate::object::{Linkable, Object};
use crate::retarget::retarget;
use crate::{Input, Result};

impl LiveLinker {
    /// Reads an input that is not C, and gives the module to [install](Self::install).
    /// That of an archive only asks for what earlier entries have left undefined.
    pub fn read(&mut self, input: &Input) -> Result<Module> {
        let arch = self.build.settings.arch();
        match self.build.load(input, &self.build.settings.front).0? {
            None => Ok(Module::default()),
            Some(Linkable::Object(Object { name, mut module, .. })) => {
                retarget(&name, &mut module, arch)?;
                // Its functions replace those of their names, but a variable cannot move.
                let is_variable = |kind: &Kind| matches!(kind, Kind::Data);
                Ok(self.shared(module, is_variable))
            }
            Some(Linkable::Archive(mut members)) => {
                for member in &mut members {
                    retarget(&member.name, &mut member.module, arch)?;
                }
                self.members.extend(members);
                Ok(self.requests())
            }
        }
    }

    /// A module that declares each missing thing which an archive has.
    fn requests(&self) -> Module {
        let mut missing: Vec<(&String, Body)> = Vec::new();
        for (name, known) in &self.known {
            match known.kind {
                Kind::Stub => missing.push((name, Body::ExternFunc)),
                Kind::Reserved(_) => missing.push((name, Body::ExternData)),
                Kind::Function(_) | Kind::Data => {}
            }
        }
        missing.retain(|(name, _)| self.member_that_defines(name).is_some());
        missing.sort_by_key(|&(name, _)| name);
        let mut module = Module::default();
        for (name, body) in missing {
            module.symbols.push(Symbol::new(name, Linkage::External, body));
        }
        module
    }

    pub(super) fn member_that_defines(&self, name: &str) -> Option<&Object> {
        self.members.iter().find(|member| offered(member).any(|offered| offered == name))
    }

    pub(super) fn add_needed_members(&self, linker: &mut Linker) -> Result<()> {
        let is_definition = |kind: &Kind| matches!(kind, Kind::Function(_) | Kind::Data);
        let is_missing = |linker: &Linker, name: &str| {
            linker.lacks(name)
                && !self.known.get(name).is_some_and(|known| is_definition(&known.kind))
        };
        while let Some(member) =
            self.members.iter().find(|member| offered(member).any(|name| is_missing(linker, name)))
        {
            linker.add(&member.name, self.shared(member.module.clone(), is_definition))?;
        }
        Ok(())
    }

    /// Lets later entries define the module's external symbols again. Where the instance already
    /// has one of a kind that `stays`, the module uses that instead of its own.
    fn shared(&self, mut module: Module, stays: impl Fn(&Kind) -> bool) -> Module {
        for symbol in module.symbols.values_mut().filter(|symbol| is_offered(symbol)) {
            if self.known.get(&symbol.name).is_some_and(|known| stays(&known.kind)) {
                let is_data = symbol.as_data().is_some();
                symbol.body = if is_data { Body::ExternData } else { Body::ExternFunc };
                symbol.linkage = Linkage::External;
            } else {
                symbol.linkage = Linkage::Weak;
            }
        }
        module
    }
}

fn is_offered(symbol: &Symbol) -> bool {
    symbol.is_defined() && !matches!(symbol.linkage, Linkage::Internal | Linkage::InlineOnly)
}

fn offered(member: &Object) -> impl Iterator<Item = &str> {
    member.module.symbols.values().filter(|symbol| is_offered(symbol)).map(|symbol| &*symbol.name)
}
