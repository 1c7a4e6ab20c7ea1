//! The limits, grants and host functions that instances are made with.

use crate::error::{Error, Failure, Kind, attempt};
use crate::value::{Value, parse_signature};
use crate::{Text, elements};
use std::ffi::{c_char, c_int, c_void};
use std::{mem::take, time::Duration};
use svc::libc::{self, FolderOptions, Libc};
use svc::svm::{self, EngineKind, Imports, Memory, Options};

type HostFunction =
    unsafe extern "C" fn(*mut c_void, &mut Memory, *const Value, &mut Value) -> *const c_char;

#[derive(Default)]
pub struct Config {
    pub imports: Imports<Libc>,
    pub options: Options,
    pub fuel: Option<u64>,
    arguments: Vec<Vec<u8>>,
    input: Option<Vec<u8>>,
    folders: Vec<(String, FolderOptions)>,
    inherits: bool,
}

impl Config {
    pub fn grants(&self) -> Result<Libc, Error> {
        let mut libc = Libc::new().arguments(&self.arguments).capture_output();
        if self.inherits {
            libc = libc.inherit_streams().inherit_clock().inherit_randomness();
        }
        if let Some(input) = &self.input {
            libc = libc.input(input.clone());
        }
        for (path, options) in &self.folders {
            let refusal = |error| {
                Error::new(Kind::Usage, format_args!("cannot grant the folder {path}: {error}"))
            };
            libc = libc.folder_with(path, options).map_err(refusal)?;
        }
        Ok(libc)
    }
}

#[unsafe(no_mangle)]
extern "C" fn svc_config_new() -> Box<Config> {
    Box::new(Config { imports: libc::imports(), ..Config::default() })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn svc_config_define(
    config: &mut Config,
    name: Text,
    signature: Text,
    function: HostFunction,
    data: *mut c_void,
) -> Failure {
    // Rust only carries the pointer, so it travels as a number, which any thread may hold.
    let data = data.expose_provenance();
    attempt(|| {
        let text = signature.string();
        let signature = parse_signature(&text).ok_or_else(|| {
            Error::new(Kind::Usage, format_args!("`{text}` is no signature such as `d(il)`"))
        })?;
        let zero = signature.result.map(|ty| svm::Value::from_bits(ty, 0));
        config.imports.define_dynamic(name.string(), signature, move |caller, arguments| {
            let arguments: Vec<Value> =
                arguments.iter().map(|&value| Value::new(Some(value))).collect();
            let (data, mut result) =
                (std::ptr::with_exposed_provenance_mut(data), Value::new(zero));
            // SAFETY: the header asks for a function that takes these, with the signature's arguments.
            let message =
                unsafe { function(data, caller.memory(), arguments.as_ptr(), &mut result) };
            if message.is_null() {
                return Ok(result.get());
            }
            // SAFETY: the header asks a function that fails for a string, which is copied at once.
            let message = unsafe { Text::new(message) }.string();
            Err(svm::Error::host(message))
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn svc_config_set_fuel(config: &mut Config, instructions: u64) {
    config.fuel = Some(instructions);
    config.options = take(&mut config.options).fuel(instructions);
}

#[unsafe(no_mangle)]
extern "C" fn svc_config_set_timeout(config: &mut Config, milliseconds: u64) {
    config.options = take(&mut config.options).timeout(Duration::from_millis(milliseconds));
}

#[unsafe(no_mangle)]
extern "C" fn svc_config_set_memory(config: &mut Config, bytes: u64) {
    config.options = take(&mut config.options).max_memory(bytes);
}

#[unsafe(no_mangle)]
extern "C" fn svc_config_use_jit(config: &mut Config) {
    config.options = take(&mut config.options).engine(EngineKind::fastest());
}

#[unsafe(no_mangle)]
extern "C" fn svc_config_add_argument(config: &mut Config, argument: Text) {
    config.arguments.push(argument.bytes().into());
}

#[unsafe(no_mangle)]
unsafe extern "C" fn svc_config_set_input(config: &mut Config, bytes: *const u8, size: usize) {
    // SAFETY: the header asks for `size` bytes.
    config.input = Some(unsafe { elements(bytes, size) }.into());
}

#[unsafe(no_mangle)]
extern "C" fn svc_config_add_folder(config: &mut Config, path: Text, is_read_only: c_int) {
    let options = FolderOptions::default();
    config
        .folders
        .push((path.string(), if is_read_only != 0 { options.read_only() } else { options }));
}

#[unsafe(no_mangle)]
extern "C" fn svc_config_inherit(config: &mut Config) {
    config.inherits = true;
}

#[unsafe(no_mangle)]
extern "C" fn svc_config_free(_: Option<Box<Config>>) {}
