//! Compilers and modules.

use crate::error::{Error, Failure, Kind, attempt};
use crate::{Out, Text, c_string, elements};
use std::ffi::{CString, c_char};
use std::mem::take;
use svc::{Compiler, svm};

pub struct Module {
    pub module: svm::Module,
    warnings: CString,
}

#[unsafe(no_mangle)]
extern "C" fn svc_compiler_new() -> Box<Compiler> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn svc_compiler_add_source(compiler: &mut Compiler, name: Text, text: Text) {
    *compiler = take(compiler).source(name.string(), text.bytes());
}

#[unsafe(no_mangle)]
extern "C" fn svc_compiler_add_header(compiler: &mut Compiler, name: Text, text: Text) {
    *compiler = take(compiler).header(name.string(), text.string());
}

#[unsafe(no_mangle)]
extern "C" fn svc_compiler_add_flag(compiler: &mut Compiler, flag: Text) {
    *compiler = take(compiler).flag(&flag.string());
}

#[unsafe(no_mangle)]
extern "C" fn svc_compiler_export(compiler: &mut Compiler, name: Text) {
    *compiler = take(compiler).export(name.string());
}

#[unsafe(no_mangle)]
extern "C" fn svc_compiler_import(compiler: &mut Compiler, name: Text) {
    *compiler = take(compiler).import(name.string());
}

#[unsafe(no_mangle)]
extern "C" fn svc_compile(compiler: &Compiler, result: Out<Box<Module>>) -> Failure {
    attempt(|| {
        let compiled = compiler.compile().map_err(|error| Error::new(Kind::Compile, error))?;
        let warnings: Vec<String> = compiled.warnings.iter().map(ToString::to_string).collect();
        result.write(Box::new(Module {
            module: compiled.module,
            warnings: c_string(&warnings.join("\n")),
        }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn svc_compiler_free(_: Option<Box<Compiler>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn svc_module_load(
    bytes: *const u8,
    size: usize,
    result: Out<Box<Module>>,
) -> Failure {
    // SAFETY: the header asks for `size` bytes.
    let file = unsafe { elements(bytes, size) };
    attempt(|| {
        result.write(Box::new(Module {
            module: svm::Module::load(file)?,
            warnings: CString::default(),
        }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn svc_module_bytes(module: &Module, size: Out<usize>) -> *const u8 {
    size.write(module.module.file().len());
    module.module.file().as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn svc_module_warnings(module: &Module) -> *const c_char {
    module.warnings.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn svc_module_free(_: Option<Box<Module>>) {}
