//! Instances, their calls and their memory.

use crate::compiler::Module;
use crate::config::Config;
use crate::error::{Error, Failure, Kind, attempt};
use crate::value::Value;
use crate::{Out, Text, elements};
use std::cell::{RefCell, RefMut};
use std::ffi::{CStr, c_char, c_int};
use std::ptr;
use svc::libc::{ENTRY_POINT, Libc};
use svc::svm::{self, Memory};

/// The cells turn a host function's use of its own instance into an error.
pub struct Instance {
    guest: RefCell<svm::Instance<Libc>>,
    fuel: Option<u64>,
    /// What was last taken of standard output, and of standard error.
    taken: RefCell<[Vec<u8>; 2]>,
}

impl Instance {
    fn guest(&self) -> Result<RefMut<'_, svm::Instance<Libc>>, Error> {
        self.guest
            .try_borrow_mut()
            .map_err(|_| Error::new(Kind::Usage, "a host function cannot use its own instance"))
    }

    fn call(
        &self,
        name: &str,
        arguments: &[svm::Value],
    ) -> Result<Result<Option<svm::Value>, svm::Error>, Error> {
        let mut guest = self.guest()?;
        if let Some(fuel) = self.fuel {
            guest.set_fuel(fuel);
        }
        let result = guest.call_dynamic(name, arguments);
        let flushed = guest.state_mut().try_flush();
        Ok(result.and_then(|value| flushed.map(|()| value)))
    }
}

#[unsafe(no_mangle)]
extern "C" fn svc_instance_new(
    module: &Module,
    config: &Config,
    result: Out<Box<Instance>>,
) -> Failure {
    attempt(|| {
        let guest =
            svm::Instance::new(&module.module, &config.imports, config.grants()?, &config.options)?;
        result.write(Box::new(Instance {
            guest: guest.into(),
            fuel: config.fuel,
            taken: RefCell::default(),
        }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn svc_call(
    instance: &Instance,
    name: Text,
    arguments: *const Value,
    count: usize,
    result: *mut Value,
) -> Failure {
    attempt(|| {
        // SAFETY: the header asks for `count` values.
        let arguments = unsafe { elements(arguments, count) };
        let arguments: Option<Vec<_>> = arguments.iter().map(|value| value.get()).collect();
        let arguments =
            arguments.ok_or_else(|| Error::new(Kind::Usage, "an argument has no type"))?;
        let value = Value::new(instance.call(&name.string(), &arguments)??);
        if !result.is_null() {
            // SAFETY: the header asks for room for a value. It may be an argument's, which was copied.
            unsafe { result.write(value) };
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn svc_run(instance: &Instance, status: Out<c_int>) -> Failure {
    attempt(|| {
        status.write(match instance.call(ENTRY_POINT, &[])? {
            Ok(_) => 0,
            Err(svm::Error::Exit(status)) => status,
            Err(error) => return Err(error.into()),
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn svc_global(instance: &Instance, name: Text, address: Out<u64>) -> Failure {
    attempt(|| {
        address.write(instance.guest()?.global(&name.string())?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn svc_allocate(instance: &Instance, size: u64, address: Out<u64>) -> Failure {
    attempt(|| {
        let mut guest = instance.guest()?;
        let (memory, libc) = guest.memory_and_state();
        address.write(
            libc.allocate(memory, size)
                .ok_or_else(|| Error::new(Kind::Usage, "the guest's memory is full"))?,
        );
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn svc_deallocate(instance: &Instance, address: u64) -> Failure {
    attempt(|| Ok(instance.guest()?.state_mut().free(address)?))
}

#[unsafe(no_mangle)]
extern "C" fn svc_instance_memory(instance: &Instance) -> *mut Memory {
    instance.guest().map_or(ptr::null_mut(), |mut guest| ptr::from_mut(guest.memory_mut()))
}

#[unsafe(no_mangle)]
extern "C" fn svc_take_output(
    instance: &Instance,
    stream: c_int,
    size: Option<Out<usize>>,
) -> *const c_char {
    let mut bytes = match (instance.guest(), stream) {
        (Ok(mut guest), 1) => guest.state_mut().take_output(),
        (Ok(mut guest), 2) => guest.state_mut().take_errors(),
        _ => Vec::new(),
    };
    if let Some(size) = size {
        size.write(bytes.len());
    }
    bytes.push(0);
    let kept = &mut instance.taken.borrow_mut()[usize::from(stream == 2)];
    *kept = bytes;
    kept.as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn svc_instance_free(_: Option<Box<Instance>>) {}

#[unsafe(no_mangle)]
extern "C" fn svc_memory_read(memory: &Memory, address: u64, size: u64) -> *const u8 {
    memory.bytes(address, size).map_or(ptr::null(), <[u8]>::as_ptr)
}

#[unsafe(no_mangle)]
extern "C" fn svc_memory_write(memory: &mut Memory, address: u64, size: u64) -> *mut u8 {
    memory.bytes_mut(address, size).map_or(ptr::null_mut(), <[u8]>::as_mut_ptr)
}

#[unsafe(no_mangle)]
extern "C" fn svc_memory_string(memory: &Memory, address: u64) -> *const c_char {
    memory.c_str(address).map_or(ptr::null(), CStr::as_ptr)
}
