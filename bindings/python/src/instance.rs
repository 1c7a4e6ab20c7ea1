//! An instance, whose calls proceed one slice at a time.

use crate::{Module, refusal};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyMemoryError, PyOverflowError, PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use svc::libc::{self, Fault, FolderOptions, Libc};
use svc::svm::{
    self, Backtrace, Caller, EngineKind, Error, Options, Pause, Trap, TrapKind, Type, Value,
};

/// Runs `$action` with `$rust` as the Rust type for a result type, and `$wrap` as what makes a
/// [`Value`] of that.
macro_rules! for_type {
    ($ty:expr, |$wrap:ident: $rust:ident| $action:expr) => {
        match $ty {
            None => for_type!(@ (), |()| None, $wrap, $rust, $action),
            Some(Type::I32) => for_type!(@ i32, |it| Some(Value::I32(it)), $wrap, $rust, $action),
            Some(Type::I64) => for_type!(@ i64, |it| Some(Value::I64(it)), $wrap, $rust, $action),
            Some(Type::F32) => for_type!(@ f32, |it| Some(Value::F32(it)), $wrap, $rust, $action),
            Some(Type::F64) => for_type!(@ f64, |it| Some(Value::F64(it)), $wrap, $rust, $action),
        }
    };
    (@ $ty:ty, $make:expr, $wrap:ident, $rust:ident, $action:expr) => {{
        type $rust = $ty;
        let $wrap: fn($ty) -> Option<Value> = $make;
        $action
    }};
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    args: Vec<String>,
    stdin: Vec<u8>,
    env: BTreeMap<String, String>,
    files: BTreeMap<String, Vec<u8>>,
    /// Each has its name in the guest, its path, and whether it is read-only.
    folders: Vec<(String, PathBuf, bool)>,
    timeout: Option<f64>,
    fuel: Option<u64>,
    memory: u64,
    output_limit: u64,
    seed: Option<u64>,
    host_functions: Vec<String>,
}

struct State {
    libc: Libc,
    /// The result type of the call under way.
    result: Option<Type>,
    /// The host function that the guest waits for, with its arguments and its result type.
    request: Option<(String, Vec<Value>, Option<Type>)>,
}

impl AsMut<Libc> for State {
    fn as_mut(&mut self) -> &mut Libc {
        &mut self.libc
    }
}

#[pyclass(frozen)]
pub struct Instance {
    guest: Mutex<svm::Instance<State>>,
    module: svm::Module,
    fuel: Option<u64>,
}

impl Settings {
    fn options(&self) -> PyResult<Options> {
        // Guard pages would need a handler for SIGSEGV, which is Python's to install.
        let mut options = Options::default().engine(EngineKind::fastest()).guard_pages(false);
        options = options.max_memory(self.memory).schedule_seed(self.seed.unwrap_or(0));
        if let Some(seconds) = self.timeout {
            options = options.timeout(
                Duration::try_from_secs_f64(seconds)
                    .map_err(|error| refusal(format!("timeout: {error}")))?,
            );
        }
        if let Some(fuel) = self.fuel {
            options = options.fuel(fuel);
        }
        Ok(options)
    }

    fn grants(self) -> PyResult<Libc> {
        let mut libc = Libc::new().arguments(self.args).input(self.stdin).capture_output();
        libc =
            libc.buffer_limit(self.memory.max(self.output_limit)).output_limit(self.output_limit);
        libc = match self.seed {
            Some(seed) => libc.seed(seed),
            None => libc.inherit_clock().inherit_randomness(),
        };
        for (name, value) in self.env {
            libc = libc.env(name, value);
        }
        for (name, contents) in self.files {
            libc = libc.file(&name, contents);
        }
        for (name, path, is_read_only) in self.folders {
            let options = FolderOptions::default().named(name);
            let granted =
                libc.folder_with(&path, &if is_read_only { options.read_only() } else { options });
            libc = granted.map_err(|error| {
                std::io::Error::new(error.kind(), format!("{}: {error}", path.display()))
            })?;
        }
        Ok(libc)
    }
}

fn to_guest(object: &Bound<'_, PyAny>, ty: Type) -> PyResult<Value> {
    let bits = match ty {
        Type::F32 => return Ok(Value::F32(object.extract()?)),
        Type::F64 => return Ok(Value::F64(object.extract()?)),
        Type::I32 => 32,
        Type::I64 => 64,
    };
    // The VM's integers are neither signed nor unsigned, so either range will do.
    let number: i128 = object.extract()?;
    if !(-(1 << (bits - 1))..1 << bits).contains(&number) {
        return Err(PyOverflowError::new_err(format!("{number} does not fit in {bits} bits")));
    }
    Ok(Value::from_bits(ty, number as u64))
}

fn to_python(python: Python<'_>, value: Value) -> PyResult<Py<PyAny>> {
    match value {
        Value::I32(number) => number.into_py_any(python),
        Value::I64(number) => number.into_py_any(python),
        Value::F32(number) => number.into_py_any(python),
        Value::F64(number) => number.into_py_any(python),
    }
}

fn describe(
    kind: &str,
    message: String,
    backtrace: &Backtrace,
    report: Option<&svm::check::Report>,
) -> String {
    let mut frames = Vec::new();
    for frame in backtrace.frames() {
        let (file, line) = frame.location.clone().unzip();
        frames.push(json!({"function": frame.function, "file": file, "line": line}));
    }
    json!({"kind": kind, "message": message, "backtrace": frames, "report": report}).to_string()
}

fn describe_trap(trap: &Trap) -> String {
    let kind = match trap.kind() {
        TrapKind::TimedOut => "timeout",
        TrapKind::Checked => "check",
        TrapKind::Deadlock => "deadlock",
        _ if trap.host_error().and_then(|error| error.downcast_ref())
            == Some(&Fault::OutputLimit) =>
        {
            "output"
        }
        _ => "fault",
    };
    describe(kind, trap.to_string(), trap.backtrace(), trap.report())
}

/// Runs the paused call for one slice. Dropping the future leaves it paused.
fn run_slice(guest: &mut svm::Instance<State>) -> Poll<Result<Option<Value>, Error>> {
    let mut context = Context::from_waker(Waker::noop());
    for_type!(guest.state().result, |wrap: R| std::pin::pin!(guest.resume_async::<R>())
        .poll(&mut context)
        .map_ok(wrap))
}

impl Instance {
    fn guest(&self) -> PyResult<MutexGuard<'_, svm::Instance<State>>> {
        self.guest.try_lock().map_err(|_| PyRuntimeError::new_err("the instance is running"))
    }
}

#[pymethods]
impl Instance {
    #[new]
    fn new(python: Python<'_>, module: &Module, settings: Settings) -> PyResult<Instance> {
        let (module, options, fuel) = (module.0.clone(), settings.options()?, settings.fuel);
        let mut imports = libc::imports_for(&module);
        for (name, signature) in module
            .imports()
            .filter(|(name, _)| settings.host_functions.iter().any(|own| own == name))
        {
            let (name, result) = (name.to_owned(), signature.result);
            imports.define_dynamic(
                name.clone(),
                signature.clone(),
                move |caller: &mut Caller<'_, State>, arguments| {
                    caller.state().request = Some((name.clone(), arguments.into(), result));
                    for_type!(result, |wrap: R| caller.suspend::<R>().map(wrap))
                },
            );
        }
        let state = State { libc: settings.grants()?, result: None, request: None };
        let guest = python.detach(|| svm::Instance::new(&module, &imports, state, &options));
        let guest = guest.map_err(|error| match error {
            Error::Paused(_) | Error::Trap(_) => {
                refusal(format!("a constructor did not finish: {error}"))
            }
            _ => refusal(error),
        })?;
        Ok(Instance { guest: Mutex::new(guest), module, fuel })
    }

    /// Begins a call, and leaves it paused before its first instruction. It gives the trap if even that
    /// fails.
    fn start(&self, name: &str, arguments: Vec<Bound<'_, PyAny>>) -> PyResult<Option<String>> {
        let signature = self
            .module
            .exports()
            .find_map(|(export, signature)| signature.filter(|_| export == name));
        let signature = signature.ok_or_else(|| refusal(Error::MissingExport(name.into())))?;
        if arguments.len() != signature.params.len() {
            let (wanted, given) = (signature.params.len(), arguments.len());
            return Err(PyTypeError::new_err(format!(
                "`{name}` takes {wanted} arguments, and was given {given}"
            )));
        }
        let values =
            arguments.iter().zip(&signature.params).map(|(object, &ty)| to_guest(object, ty));
        let values = values.collect::<PyResult<Vec<_>>>()?;
        let mut guest = self.guest()?;
        if let Some(fuel) = self.fuel {
            guest.set_fuel(fuel);
        }
        guest.state_mut().result = signature.result;
        let interrupt = guest.interrupt_handle();
        interrupt.interrupt();
        let outcome = guest.call_dynamic(name, &values);
        interrupt.cancel();
        match outcome {
            Err(Error::Trap(trap)) => Ok(Some(describe_trap(&trap))),
            Ok(_) | Err(Error::Paused(_)) => Ok(None),
            Err(error) => Err(refusal(error)),
        }
    }

    /// Runs a slice, and says what came of it: "running", "returned", "exited", "host" or "trapped".
    fn proceed(&self, python: Python<'_>) -> PyResult<(&'static str, Py<PyAny>)> {
        let guest = &mut *self.guest()?;
        let Poll::Ready(outcome) = python.detach(|| run_slice(guest)) else {
            return Ok(("running", python.None()));
        };
        Ok(match outcome {
            Ok(None) => ("returned", python.None()),
            Ok(Some(value)) => ("returned", to_python(python, value)?),
            Err(Error::Exit(status)) => ("exited", status.into_py_any(python)?),
            Err(Error::Paused(Pause::Suspended)) => {
                let (name, arguments, _) =
                    guest.state().request.as_ref().expect("only a request suspends");
                let arguments = arguments.iter().map(|&value| to_python(python, value));
                ("host", (name, arguments.collect::<PyResult<Vec<_>>>()?).into_py_any(python)?)
            }
            Err(Error::Paused(pause)) => (
                "trapped",
                describe("fuel", pause.to_string(), &guest.backtrace(), None)
                    .into_py_any(python)?,
            ),
            Err(Error::Trap(trap)) => ("trapped", describe_trap(&trap).into_py_any(python)?),
            Err(error) => return Err(refusal(error)),
        })
    }

    fn answer(&self, result: Bound<'_, PyAny>) -> PyResult<()> {
        let mut guest = self.guest()?;
        let ty = guest.state_mut().request.take().and_then(|(.., ty)| ty);
        let answered = match ty.map(|ty| to_guest(&result, ty)).transpose()? {
            None => guest.answer(()),
            Some(Value::I32(number)) => guest.answer(number),
            Some(Value::I64(number)) => guest.answer(number),
            Some(Value::F32(number)) => guest.answer(number),
            Some(Value::F64(number)) => guest.answer(number),
        };
        answered.map_err(refusal)
    }

    fn read(&self, address: u64, size: u64) -> PyResult<Vec<u8>> {
        Ok(self.guest()?.memory().bytes(address, size).map_err(refusal)?.into())
    }

    fn read_string(&self, address: u64) -> PyResult<Vec<u8>> {
        Ok(self.guest()?.memory().c_str(address).map_err(refusal)?.to_bytes().into())
    }

    fn write(&self, address: u64, data: &[u8]) -> PyResult<()> {
        self.guest()?.memory_mut().write_bytes(address, data).map_err(refusal)
    }

    fn allocate(&self, size: u64) -> PyResult<u64> {
        let mut guest = self.guest()?;
        let (memory, state) = guest.memory_and_state();
        state
            .libc
            .allocate(memory, size)
            .ok_or_else(|| PyMemoryError::new_err("the guest's memory is full"))
    }

    fn free(&self, address: u64) -> PyResult<()> {
        self.guest()?.state_mut().libc.free(address).map_err(refusal)
    }

    fn address_of(&self, name: &str) -> PyResult<u64> {
        self.guest()?.global(name).map_err(refusal)
    }

    fn take_output(&self) -> PyResult<(Vec<u8>, Vec<u8>)> {
        let mut guest = self.guest()?;
        let libc = &mut guest.state_mut().libc;
        libc.flush();
        Ok((libc.take_output(), libc.take_errors()))
    }

    fn fuel_used(&self) -> PyResult<u64> {
        Ok(self.guest()?.fuel_used())
    }
}
