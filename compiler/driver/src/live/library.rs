//! The C library's C half, for a live instance.
//!
//! Each module gets its own copy of the functions that it uses, so that they are inlined as in a
//! whole program. Only the library's writable data is shared between modules.

use std::collections::HashSet;

use svc_bytecode::INITIALIZER;
use svc_ir::{Body, Linkage, Linker, Module, Symbol};
use svc_libc::toolchain::{Source, sources};

use super::LiveLinker;
use crate::libc::Wanted;
use crate::{Error, Result};

fn is_writable(symbol: &Symbol) -> bool {
    symbol.as_data().is_some_and(|data| !data.read_only)
}

impl LiveLinker {
    /// Adds what `module` needs of the archives and the library. What later modules may use stays external.
    pub(super) fn with_library(&mut self, module: Module) -> Result<Module> {
        let mut linker = Linker::default();
        linker.add("the entry", module)?;
        self.add_needed_members(&mut linker)?;
        let shared = linker
            .module()
            .symbols
            .values()
            .filter(|symbol| symbol.is_defined() && symbol.linkage != Linkage::Internal);
        let mut shared: Vec<String> = shared.map(|symbol| symbol.name.clone()).collect();
        let mut wanted = Wanted::default();
        // A file that wraps the host's functions goes on doing so for every later entry.
        let is_in_use =
            |file: &&Source| !file.wrapped.is_empty() && self.library.contains_key(file.name);
        let mut wrappers = Some(sources().iter().filter(is_in_use).copied().collect());
        while let Some(files) = wrappers
            .take()
            .or_else(|| wanted.next_files(&linker, &shared, |name| self.known.contains_key(name)))
        {
            for file in files {
                let part = self.library_file(&file)?;
                shared.extend(
                    part.symbols
                        .values()
                        .filter(|symbol| is_writable(symbol))
                        .map(|symbol| symbol.name.clone()),
                );
                linker.add(file.name, part)?;
            }
        }
        let mut module = linker.finish();
        let own_thread_local = module.symbols.values().find(|symbol| symbol.thread_local);
        let thread_local =
            own_thread_local.map(|symbol| &symbol.name).or(self.thread_local.as_ref());
        if let Some(name) = thread_local.filter(|_| svc_stack::has_threads(&module)) {
            if own_thread_local.is_none() {
                // This entry is the one that asks for threads, and the later ones should not fail too.
                self.library.retain(|_, file| !svc_stack::has_threads(file));
            }
            let problem = "is thread-local, which the REPL cannot combine with threads".into();
            return Err(Error::BadInput { name: name.clone(), problem });
        }
        self.thread_local = thread_local.cloned();
        svc_stack::lower_thread_locals(&mut module);
        if module.funcs().any(|(_, func)| func.attributes.constructor.is_some()) {
            shared.push(INITIALIZER.to_owned());
        }
        svc_stack::define_startup(&mut module);
        let shared: HashSet<String> = shared.into_iter().collect();
        svc_opt::internalize(&mut module, |name| shared.contains(name));
        Ok(module)
    }

    /// A file of the library, without the definitions that the instance already has.
    fn library_file(&mut self, file: &Source) -> Result<Module> {
        if !self.library.contains_key(file.name) {
            self.library.insert(file.name, self.build.compile_libc_file(file).0?);
        }
        let mut module = self.library[file.name].clone();
        for symbol in module.symbols.values_mut().filter(|symbol| symbol.is_defined()) {
            match symbol.linkage {
                Linkage::Internal if is_writable(symbol) => {
                    symbol.name = format!("{}.{}", symbol.name, file.name);
                }
                Linkage::Internal => continue,
                _ => {}
            }
            symbol.linkage = Linkage::Weak;
            if self.known.contains_key(&symbol.name) {
                symbol.body =
                    if symbol.as_data().is_some() { Body::ExternData } else { Body::ExternFunc };
                symbol.linkage = Linkage::External;
            }
        }
        Ok(module)
    }
}
