//! Builds for the VM: adds the C library's C half, then optimizes and compiles the whole program.

use std::collections::HashSet;

use rayon::prelude::*;
use svc_bytecode::ENTRY_POINT;
use svc_ir::{Arch, Body, Linkage, Linker, Module, Sym, Symbol};
use svc_stack::{HostFunction, INITIALIZER};

use crate::link::Linked;
use crate::{Build, Error, Input, Result, Settings, Source, lock, on_compiler_threads};

const MAIN: &str = "main";

impl Build {
    /// The bytes of a bytecode file.
    pub fn bytecode(&self, inputs: &[Input]) -> Result<Vec<u8>> {
        let module = on_compiler_threads(|| {
            let wanted = [&self.settings.exports[..], &[MAIN.to_owned()]].concat();
            let linked = self.link(inputs, &wanted)?;
            if self.settings.exports.is_empty() && !linked.linker.defines(MAIN) {
                return Err(Error::NoMain);
            }
            let (module, exports) = self.whole_program(linked, self.settings.exports.clone())?;
            self.compile_for_vm(module, &exports, &self.settings.imports)
        })?;
        let encoded = self.timed("encode", || svc_bytecode::encode(&module));
        encoded.map_err(|error| Error::Internal { stage: "code generation", problem: error.to_string() })
    }

    /// A module that keeps every external symbol, and leaves what is undefined to its host.
    pub fn bytecode_listing(&self, inputs: &[Input]) -> Result<svc_bytecode::Module> {
        on_compiler_threads(|| {
            let linked = self.link(inputs, &[])?;
            let symbols = linked.linker.module().symbols.values();
            let externals = symbols.filter(|symbol| symbol.is_defined() && symbol.linkage != Linkage::Internal);
            let externals = externals.map(|symbol| symbol.name.clone()).collect();
            let (module, exports) = self.whole_program(linked, externals)?;
            self.compile_open(module, &exports)
        })
    }

    /// Compiles a module that may lack definitions: the functions that it calls become imports, and the rest null.
    pub fn compile_open(&self, mut module: Module, exports: &[String]) -> Result<svc_bytecode::Module> {
        let imports = svc_stack::unknown_callees(&module, host_function);
        for symbol in
            module.symbols.values_mut().filter(|symbol| matches!(symbol.body, Body::ExternFunc | Body::ExternData))
        {
            symbol.linkage = Linkage::Weak;
        }
        self.compile_for_vm(module, exports, &imports)
    }

    /// The optimized program, and all that it exports.
    fn whole_program(
        &self,
        Linked { mut linker, level }: Linked,
        mut exports: Vec<String>,
    ) -> Result<(Module, Vec<String>)> {
        let has_constructor = linker.module().funcs().any(|(_, func)| func.attributes.constructor.is_some());
        if linker.defines(MAIN) {
            exports.push(ENTRY_POINT.to_owned());
        } else if has_constructor {
            exports.push(INITIALIZER.to_owned());
        }
        exports.sort_unstable();
        exports.dedup();
        self.add_libc(&mut linker, &exports)?;
        let mut module = linker.finish();
        svc_stack::define_startup(&mut module);
        svc_opt::internalize(&mut module, |name| exports.binary_search_by(|export| export.as_str().cmp(name)).is_ok());
        Ok((self.optimize(module, level)?, exports))
    }

    /// Compiles and links the files of the C library that define what the program lacks, and what those lack.
    pub fn add_libc(&self, linker: &mut Linker, exports: &[String]) -> Result<()> {
        let declare = |name: &String| Symbol::new(name, Linkage::External, Body::ExternFunc);
        linker.add("the exports", Module { symbols: exports.iter().map(declare).collect(), ..Module::default() })?;
        let mut options = Settings::new(Arch::Vm).front;
        (options.builtins, options.file_access) = (false, false);
        let mut added = HashSet::new();
        loop {
            let lacking = lacking(linker, exports).into_iter().filter(|&name| !self.is_supplied(name));
            let mut files: Vec<_> = lacking.filter_map(svc_libc::toolchain::source_of).collect();
            files.retain(|file| added.insert(file.name));
            if files.is_empty() {
                return Ok(());
            }
            let source =
                |file: &svc_libc::toolchain::Source| Source::Memory { name: file.name.into(), bytes: file.text.into() };
            let compiled: Vec<_> = files.par_iter().map(|file| self.compile_c(&source(file), &options)).collect();
            for (file, (module, diagnostics)) in files.iter().zip(compiled) {
                lock(&self.diagnostics).extend(diagnostics);
                linker.add(file.name, weakened(module?))?;
            }
        }
    }

    fn is_supplied(&self, name: &str) -> bool {
        svc_stack::is_builtin(name) || self.settings.imports.iter().any(|import| import == name)
    }

    pub(crate) fn vm_options<'a>(&self, exports: &'a [String], imports: &'a [String]) -> svc_stack::Options<'a> {
        svc_stack::Options { exports, imports, host_function, first_function: 0, check_allocation: self.settings.check }
    }

    fn compile_for_vm(&self, module: Module, exports: &[String], imports: &[String]) -> Result<svc_bytecode::Module> {
        let options = self.vm_options(exports, imports);
        let mut compiled = self.timed("code generation", || svc_stack::compile(module, &options))?;
        if self.settings.strip {
            compiled.strip();
        }
        Ok(compiled)
    }
}

fn host_function(name: &str) -> Option<HostFunction> {
    Some(HostFunction {
        signature: svc_libc::toolchain::host_signature(name)?,
        is_variadic: svc_libc::toolchain::is_variadic(name),
    })
}

/// The undefined symbols that the running program could reach.
pub(crate) fn lacking<'a>(linker: &'a Linker, exports: &[String]) -> Vec<&'a str> {
    let module = linker.module();
    let roots = module.symbols.iter().filter(|(_, symbol)| symbol.is_self_used()).map(|(sym, _)| sym);
    let roots: Vec<Sym> = roots.chain(exports.iter().filter_map(|name| linker.global(name))).collect();
    let reached = module.reachable_from(roots);
    let undefined = module.symbols.iter().filter(|&(sym, symbol)| reached[sym] && !symbol.is_defined());
    undefined.map(|(_, symbol)| symbol.name.as_str()).collect()
}

/// A program's own definition beats the library's.
fn weakened(mut module: Module) -> Module {
    for symbol in
        module.symbols.values_mut().filter(|symbol| symbol.is_defined() && symbol.linkage == Linkage::External)
    {
        symbol.linkage = Linkage::Weak;
    }
    module
}
