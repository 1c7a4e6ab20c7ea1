//! An instance whose code can be replaced while its data stays.

use std::fmt;

use svc_driver::live::{Reloader, Version};
use svc_libc::Libc;
use svm::{FunctionPointer, Imports, Instance, Module, Options};

use crate::{Compiler, Diagnostic, Error};

/// A library in an [`Instance`], which can be [reloaded](Plugin::reload) from new source.
pub struct Plugin<T> {
    instance: Instance<T>,
    imports: Imports<T>,
    reloader: Reloader,
}

fn error_of(problem: impl ToString) -> Error {
    Error { diagnostics: problem.to_string().lines().map(Diagnostic::error).collect() }
}

impl<T: AsMut<Libc>> Plugin<T> {
    /// Compiles the first version, and runs its constructors. Its variables go on the C library's
    /// heap, and 4 MiB of its memory are set aside for the constants of all versions.
    pub fn new(
        compiler: &Compiler,
        imports: Imports<T>,
        state: T,
        options: &Options,
    ) -> Result<Self, Error> {
        let reloader = Reloader::new(compiler.settings.clone());
        let module = Module::load(reloader.first_module().map_err(error_of)?).map_err(error_of)?;
        let instance = Instance::new(&module, &imports, state, options).map_err(error_of)?;
        let mut plugin = Plugin { instance, imports, reloader };
        plugin.reload(compiler)?;
        Ok(plugin)
    }

    /// Replaces all of the code, and gives the warnings. The heap and the variables stay, `static`
    /// ones too, and pointers to functions lead to the new code. Constructors do not run again.
    ///
    /// It fails if the type of a variable has changed, or that of a function that is exported or
    /// pointed to. That includes what those types point to. The old version then goes on.
    pub fn reload(&mut self, compiler: &Compiler) -> Result<Vec<Diagnostic>, Error> {
        let mut diagnostics = compiler.problems.clone();
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Error { diagnostics });
        }
        if self.instance.is_paused() {
            return Err(error_of("a plug-in cannot be reloaded while a call is paused"));
        }
        let (memory, state) = self.instance.memory_and_state();
        let mut allocate = |size| {
            let address = state.as_mut().allocate(memory, size)?;
            memory.bytes_mut(address, size).ok()?.fill(0);
            Some(address)
        };
        let (version, more) =
            self.reloader.compile(compiler.settings.clone(), &compiler.inputs, &mut allocate);
        diagnostics.extend(more);
        match version.map(|version| self.add(version)) {
            Ok(Ok(())) => return Ok(diagnostics),
            Ok(Err(error)) => diagnostics.extend(error_of(error).diagnostics),
            Err(svc_driver::Error::Diagnosed) => {}
            Err(error) => diagnostics.extend(error_of(error).diagnostics),
        }
        Err(Error { diagnostics })
    }

    fn add(&mut self, version: Version) -> Result<(), svm::Error> {
        self.instance.link(&Module::load(&version.extension.bytecode[..])?, &self.imports)?;
        for &(old, new) in &version.extension.redefinitions {
            self.instance.redefine(FunctionPointer(old), FunctionPointer(new))?;
        }
        let initializer = version.extension.initializer;
        self.reloader.commit(version);
        initializer.map_or(Ok(()), |function| self.instance.call(FunctionPointer(function), ()))
    }

    /// The instance, to call. It cannot go into a snapshot.
    pub fn instance(&mut self) -> &mut Instance<T> {
        &mut self.instance
    }
}

impl<T> fmt::Debug for Plugin<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plugin").field("instance", &self.instance).finish_non_exhaustive()
    }
}
