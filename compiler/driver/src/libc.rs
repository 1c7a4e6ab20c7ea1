//! Finds, compiles and links the files of the C library's C half that a program for the VM needs.

use std::collections::HashSet;

use rayon::prelude::*;
use svc_front::Diagnostic;
use svc_ir::{Arch, Body, Linkage, Linker, Module, Sym, Symbol};
use svc_libc::toolchain::{Source as File, source_of};

use crate::{Build, Result, Settings, Source, lock};

/// What one module, as it grows, has asked for so far.
#[derive(Default)]
pub(crate) struct Wanted {
    files: HashSet<&'static str>,
    /// The definitions whose references have been followed.
    followed: Vec<bool>,
    /// The symbols that were reached, but that a later file could still define or replace.
    open: Vec<Sym>,
}

impl Wanted {
    /// The further files that define what `exports` can reach and nothing else supplies, unless
    /// there are none.
    pub fn next_files(
        &mut self,
        linker: &Linker,
        exports: &[String],
        is_supplied: impl Fn(&str) -> bool,
    ) -> Option<Vec<File>> {
        let names = self
            .lacking(linker, exports)
            .into_iter()
            .filter(|&name| !svc_stack::is_builtin(name) && !is_supplied(name));
        let files: Vec<File> =
            names.filter_map(source_of).filter(|file| self.files.insert(file.name)).collect();
        (!files.is_empty()).then_some(files)
    }

    /// The undefined symbols that the running program could reach. Each call goes on from where the
    /// last one stopped.
    fn lacking<'a>(&mut self, linker: &'a Linker, exports: &[String]) -> Vec<&'a str> {
        let symbols = &linker.module().symbols;
        let mut pending = std::mem::take(&mut self.open);
        // What lies in a named section may be reached by way of the section.
        let is_root = |symbol: &Symbol| symbol.is_self_used() || symbol.section.is_some();
        pending.extend(symbols.iter().filter(|(_, symbol)| is_root(symbol)).map(|(sym, _)| sym));
        pending.extend(exports.iter().filter_map(|name| linker.global(name)));
        self.followed.resize(symbols.len(), false);
        while let Some(sym) = pending.pop() {
            if !std::mem::replace(&mut self.followed[sym.0 as usize], true) {
                symbols[sym].for_each_reference(|next| {
                    if !self.followed[next.0 as usize] {
                        pending.push(next);
                    }
                });
                let is_settled = symbols[sym].is_defined() && symbols[sym].is_final();
                if !is_settled {
                    self.open.push(sym);
                }
            }
        }
        self.open.sort_unstable();
        for sym in &self.open {
            self.followed[sym.0 as usize] = false;
        }
        let undefined =
            self.open.iter().map(|&sym| &symbols[sym]).filter(|symbol| !symbol.is_defined());
        undefined.map(|symbol| symbol.name.as_str()).collect()
    }
}

impl Build {
    /// Compiles and links the files of the C library that define what the program lacks, and what
    /// those lack.
    pub fn add_libc(&self, linker: &mut Linker, exports: &[String]) -> Result<()> {
        let declare = |name: &String| Symbol::new(name, Linkage::External, Body::ExternFunc);
        linker.add(
            "the exports",
            Module { symbols: exports.iter().map(declare).collect(), ..Module::default() },
        )?;
        let mut wanted = Wanted::default();
        while let Some(files) = wanted.next_files(linker, exports, |name| self.is_imported(name)) {
            let compiled: Vec<_> =
                files.par_iter().map(|file| self.compile_libc_file(file)).collect();
            for (file, (module, diagnostics)) in files.iter().zip(compiled) {
                lock(&self.diagnostics).extend(diagnostics);
                linker.add(file.name, weakened(module?))?;
            }
        }
        Ok(())
    }

    fn is_imported(&self, name: &str) -> bool {
        self.settings.imports.iter().any(|import| import == name)
    }

    pub(crate) fn compile_libc_file(&self, file: &File) -> (Result<Module>, Vec<Diagnostic>) {
        let mut options = Settings::new(Arch::Vm).front;
        options.file_access = false;
        self.compile_c(
            &Source::Memory { name: file.name.into(), bytes: file.text.into() },
            &options,
        )
    }
}

/// A program's own definition beats the library's.
fn weakened(mut module: Module) -> Module {
    for symbol in module
        .symbols
        .values_mut()
        .filter(|symbol| symbol.is_defined() && symbol.linkage == Linkage::External)
    {
        symbol.linkage = Linkage::Weak;
    }
    module
}
