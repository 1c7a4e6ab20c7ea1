//! Records the start of a run instruction by instruction, for the page to step through.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde_json::{Value, json};
use svc_inspect::views::Views;
use svc_ir::Arch;
use svc_libc::ENTRY_POINT;
use svm::{EngineKind, Error, Instance};

use crate::project::Project;
use crate::running;

const MOST_STEPS: usize = 20_000;
/// Fuel is paid in advance, and for host calls too, so this is well above the number of steps.
const FUEL: u64 = 2_000_000;

/// The U-code of each procedure, and the steps as `[procedure, instruction, depth, operands]`.
pub fn trace(project: &Project) -> Result<Value> {
    let module = project.module(project.settings(Arch::Vm)?)?;
    let options = running::limits().engine(EngineKind::Reference).fuel(FUEL);
    let imports = svc_libc::imports_for(&module);
    let mut instance = Instance::new(&module, &imports, running::libc(project), &options)?;
    let steps = Arc::new(Mutex::new(Vec::new()));
    let record = steps.clone();
    instance.observe(move |step| {
        let mut steps = record.lock().expect("there is one thread");
        if steps.len() < MOST_STEPS {
            let operands: Vec<_> = step.operands.iter().map(ToString::to_string).collect();
            steps.push(json!([step.function_name, step.index, step.depth, operands]));
        }
    })?;
    let is_paused = matches!(instance.call::<()>(ENTRY_POINT, ()), Err(Error::Paused(_)));
    let steps = std::mem::take(&mut *steps.lock().expect("there is one thread"));
    let text = svc_bytecode::disassemble(&svc_bytecode::decode(module.file())?);
    Ok(json!({
        "procedures": Views::new(project.names()).code(&text, None),
        "isWhole": !is_paused && steps.len() < MOST_STEPS,
        "steps": steps,
    }))
}
