//! Where a program begins: at `_start`, or in hand-written U-code at `main`.

use std::ffi::OsString;

use anyhow::{Result, bail};
use svc_libc::{ENTRY_POINT, Libc};
use svm::{Error, Instance, Module, Type, Value};

const MAIN: &str = "main";
const POINTER_BYTES: u64 = 8;

pub enum Entry {
    Start,
    Main,
    MainWithArguments(Vec<OsString>),
}

impl Entry {
    pub fn of(module: &Module, arguments: &[OsString]) -> Result<Entry> {
        if module.exports().any(|(name, _)| name == ENTRY_POINT) {
            return Ok(Entry::Start);
        }
        let Some((_, Some(signature))) = module.exports().find(|&(name, _)| name == MAIN) else {
            bail!("it is a library, with no `main` to run");
        };
        match (&signature.params[..], signature.result) {
            ([], None | Some(Type::I32)) => Ok(Entry::Main),
            ([Type::I32, Type::I64], None | Some(Type::I32)) => {
                Ok(Entry::MainWithArguments(arguments.to_vec()))
            }
            _ => bail!(
                "its `main` is {signature}, but must take () or (i32, i64), and return i32 or nothing"
            ),
        }
    }

    /// Runs the program. What `main` returns is its exit status.
    pub fn call(&self, instance: &mut Instance<Libc>) -> Result<(), Error> {
        let arguments = match self {
            Entry::Start => return instance.call(ENTRY_POINT, ()),
            Entry::Main => Vec::new(),
            Entry::MainWithArguments(words) => {
                vec![Value::I32(words.len() as i32), Value::I64(copy_in(instance, words)? as i64)]
            }
        };
        match instance.call_dynamic(MAIN, &arguments)? {
            Some(Value::I32(status)) => Err(Error::Exit(status)),
            _ => Ok(()),
        }
    }
}

/// Puts `argv` in the guest's heap: the pointers, a null one, and then the strings.
fn copy_in(instance: &mut Instance<Libc>, words: &[OsString]) -> Result<u64, Error> {
    let mut strings = Vec::new();
    let mut offsets = Vec::new();
    for word in words {
        offsets.push(strings.len() as u64);
        strings.extend_from_slice(word.as_encoded_bytes());
        strings.push(0);
    }
    let table_size = (words.len() as u64 + 1) * POINTER_BYTES;
    let size = table_size + strings.len() as u64;
    let (memory, libc) = instance.memory_and_state();
    let start = libc
        .allocate(memory, size)
        .ok_or(Error::Unsupported("the arguments do not fit in the program's memory"))?;
    let pointers = offsets.iter().map(|offset| start + table_size + offset).chain([0]);
    let block: Vec<u8> = pointers.flat_map(u64::to_le_bytes).chain(strings).collect();
    memory.bytes_mut(start, size)?.copy_from_slice(&block);
    Ok(start)
}
