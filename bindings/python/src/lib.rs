//! The native half of the Python package, which `python/svc/__init__.py` wraps.
//!
//! It never calls Python. A call proceeds in slices, without the GIL, and a host function suspends
//! the guest. So Python's own loop runs the host functions and sees Ctrl-C.

mod instance;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde_json::{Value, json};
use svc::{Compiler, Diagnostic, svm};

#[pyclass(frozen)]
struct Module(svm::Module);

#[pymethods]
impl Module {
    #[new]
    fn load(file: &[u8]) -> PyResult<Module> {
        svm::Module::load(file).map(Module).map_err(refusal)
    }

    fn file(&self) -> &[u8] {
        self.0.file()
    }

    fn declarations(&self) -> Vec<(String, String)> {
        self.0.declarations()
    }
}

fn refusal(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn describe(diagnostic: &Diagnostic) -> Value {
    let location = diagnostic.location.as_ref();
    json!({
        "is_error": diagnostic.is_error(),
        "message": diagnostic.message,
        "file": location.map(|it| &it.file),
        "line": location.map(|it| it.line),
        "column": location.map(|it| it.column),
        "text": diagnostic.to_string(),
    })
}

/// Gives the module, unless there is an error, and the diagnostics as JSON.
#[pyfunction]
fn compile(
    python: Python<'_>,
    sources: Vec<(String, Vec<u8>)>,
    headers: Vec<(String, String)>,
    exports: Vec<String>,
    imports: Vec<String>,
    flags: Vec<String>,
) -> (Option<Module>, String) {
    let mut compiler = Compiler::new();
    for (name, text) in sources {
        compiler = compiler.source(name, text);
    }
    for (name, text) in headers {
        compiler = compiler.header(name, text);
    }
    for name in exports {
        compiler = compiler.export(name);
    }
    for name in imports {
        compiler = compiler.import(name);
    }
    for flag in &flags {
        compiler = compiler.flag(flag);
    }
    let (module, diagnostics) = match python.detach(|| compiler.compile()) {
        Ok(compiled) => (Some(Module(compiled.module)), compiled.warnings),
        Err(error) => (None, error.diagnostics),
    };
    (module, Value::from_iter(diagnostics.iter().map(describe)).to_string())
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Module>()?;
    module.add_class::<instance::Instance>()?;
    module.add_function(wrap_pyfunction!(compile, module)?)
}
