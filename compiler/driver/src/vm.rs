//! Builds for the VM: optimizes and compiles the whole program, the C library's C half included.

use svc_bytecode::{ENTRY_POINT, INITIALIZER};
use svc_check::layout::STATE_SYMBOL;
use svc_ir::{Body, EXPORT_PREFIX, IMPORT_PREFIX, Linkage, Module};
use svc_stack::HostFunction;

use crate::assembly::{assemble_ucode, is_assembly};
use crate::link::Linked;
use crate::{
    Build, Error, Input, Result, has_several_sources, interface, is_large, on_compiler_threads,
    on_enough_threads,
};

const MAIN: &str = "main";
const STARTUP_SECTIONS: &[&str] =
    &[".preinit_array", ".init_array", ".fini_array", ".ctors", ".dtors"];

impl Build {
    /// The bytes of a bytecode file.
    pub fn bytecode(&self, inputs: &[Input]) -> Result<Vec<u8>> {
        if inputs.iter().any(is_assembly) {
            return assemble_ucode(inputs, &self.settings);
        }
        let (mut module, interface) = on_enough_threads(has_several_sources(inputs), || {
            let wanted = [&self.settings.exports[..], &[MAIN.to_owned()]].concat();
            let linked = self.link(inputs, &wanted)?;
            self.check_vm_linker_options(inputs, &linked.linker)?;
            let mut exports = self.settings.exports.clone();
            exports.extend(interface::named_with(linked.linker.module(), EXPORT_PREFIX));
            if exports.is_empty() && !linked.linker.defines(MAIN) {
                return Err(Error::NoMain);
            }
            let shown = [&exports[..], &self.imports(linked.linker.module())].concat();
            let interface = interface::describe(linked.linker.module(), &shown);
            let (module, exports) = self.whole_program(linked, exports)?;
            let imports = self.imports(&module);
            Ok((self.compile_for_vm(module, &exports, &imports)?, interface))
        })?;
        if !self.settings.strip && !interface.symbols.is_empty() {
            module.debug.interface = interface.encode();
        }
        self.timed("encode", || encode(&module))
    }

    /// A module that keeps every external symbol, and leaves what is undefined to its host.
    pub fn bytecode_listing(&self, inputs: &[Input]) -> Result<svc_bytecode::Module> {
        on_compiler_threads(|| {
            let linked = self.link(inputs, &[])?;
            let symbols = linked.linker.module().symbols.values();
            let externals =
                symbols.filter(|symbol| symbol.is_defined() && symbol.linkage != Linkage::Internal);
            let externals = externals.map(|symbol| symbol.name.clone()).collect();
            let (module, exports) = self.whole_program(linked, externals)?;
            self.compile_open(module, &exports)
        })
    }

    /// Compiles a module that may lack definitions: the functions that it calls become imports, and
    /// the rest null.
    pub fn compile_open(
        &self,
        mut module: Module,
        exports: &[String],
    ) -> Result<svc_bytecode::Module> {
        let imports = svc_stack::unknown_callees(&module, host_function);
        for symbol in module
            .symbols
            .values_mut()
            .filter(|symbol| matches!(symbol.body, Body::ExternFunc | Body::ExternData))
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
        let is_startup_list =
            |section: &String| STARTUP_SECTIONS.iter().any(|list| section.starts_with(list));
        let mut symbols = linker.module().symbols.values();
        if let Some(entry) =
            symbols.find(|symbol| symbol.section.as_ref().is_some_and(is_startup_list))
        {
            let problem =
                "is in a section that the VM does not run: use `constructor` or `destructor`"
                    .into();
            return Err(Error::BadInput { name: entry.name.clone(), problem });
        }
        let has_constructor =
            linker.module().funcs().any(|(_, func)| func.attributes.constructor.is_some());
        if linker.defines(MAIN) {
            exports.push(ENTRY_POINT.to_owned());
        } else if has_constructor {
            exports.push(INITIALIZER.to_owned());
        }
        exports.sort_unstable();
        exports.dedup();
        self.add_libc(&mut linker, &exports)?;
        let mut module = linker.finish();
        svc_stack::keep_bounded_sections(&mut module);
        svc_stack::lower_thread_locals(&mut module);
        svc_stack::define_startup(&mut module);
        svc_opt::internalize(&mut module, |name| {
            exports.binary_search_by(|export| export.as_str().cmp(name)).is_ok()
        });
        // An object that was compiled with `--check` asks for it too.
        if self.settings.checking.is_on() || svc_instrument::has_marks(&module) {
            let is_open = exports.iter().any(|name| name != ENTRY_POINT)
                || !self.settings.imports.is_empty()
                || interface::named_with(&module, IMPORT_PREFIX).next().is_some();
            self.instrument(
                &mut self.settings.checking.instrumenter(is_open, false),
                &mut module,
                |_| false,
            )?;
            exports.retain(|name| name != INITIALIZER);
            exports.extend([INITIALIZER, STATE_SYMBOL].map(String::from));
        }
        Ok((self.optimize(module, level)?, exports))
    }

    pub(crate) fn vm_options<'a>(
        &self,
        exports: &'a [String],
        imports: &'a [String],
    ) -> svc_stack::Options<'a> {
        svc_stack::Options {
            exports,
            imports,
            host_function,
            first_function: 0,
            check_allocation: self.settings.check,
        }
    }

    fn compile_for_vm(
        &self,
        module: Module,
        exports: &[String],
        imports: &[String],
    ) -> Result<svc_bytecode::Module> {
        let options = self.vm_options(exports, imports);
        let generate =
            || on_enough_threads(is_large(&module), || svc_stack::compile(module, &options));
        let mut compiled = self.timed("code generation", generate)?;
        interface::use_host_names(&mut compiled);
        if self.settings.strip {
            compiled.strip();
        }
        Ok(compiled)
    }
}

pub(crate) fn encode(module: &svc_bytecode::Module) -> Result<Vec<u8>> {
    svc_bytecode::encode(module)
        .map_err(|error| Error::Internal { stage: "code generation", problem: error.to_string() })
}

fn host_function(name: &str) -> Option<HostFunction> {
    Some(HostFunction {
        signature: svc_libc::toolchain::host_signature(name)?,
        is_variadic: svc_libc::toolchain::is_variadic(name),
    })
}
