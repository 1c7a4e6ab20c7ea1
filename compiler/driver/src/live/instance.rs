//! Puts a REPL's modules into its running instance.

use svc_bytecode::FUNCTION_POINTER_BASE;
use svc_ir::Module;
use svc_libc::Libc;
use svm::{FunctionPointer, Imports, Instance};

use super::LiveLinker;
use crate::Result;

/// A pointer that no code uses. It can hold a function while two others change places.
const SPARE_POINTER: u64 = FUNCTION_POINTER_BASE;

/// What a module has brought to the instance.
#[derive(Default)]
pub struct Installed {
    /// The function that runs its constructors, if it has any.
    pub initializer: Option<u64>,
    /// The pairs of pointers whose functions have changed places. [`swap_functions`] undoes that.
    pub swaps: Vec<(u64, u64)>,
}

impl LiveLinker {
    /// Compiles `module` and adds it to the instance. The functions `steps` are about to run.
    pub fn install(
        &mut self,
        module: Module,
        steps: &[String],
        instance: &mut Instance<Libc>,
        imports: &Imports<Libc>,
    ) -> Result<Installed> {
        if module.symbols.is_empty() && module.assembly.is_empty() {
            return Ok(Installed::default());
        }
        let extension = self.extend(module, steps, &mut |size| allocate_zeroed(instance, size))?;
        instance.link(&svm::Module::load(&extension.bytecode[..])?, imports)?;
        // No code uses the new pointer, so it can keep the old body.
        for &pointers in &extension.redefinitions {
            swap_functions(instance, pointers)?;
        }
        let installed = Installed {
            initializer: extension.initializer,
            swaps: extension.redefinitions.clone(),
        };
        self.commit(extension);
        Ok(installed)
    }
}

/// Makes each of two pointers reach the function that the other did.
pub fn swap_functions(instance: &mut Instance<Libc>, (one, other): (u64, u64)) -> Result<()> {
    for (pointer, target) in [(SPARE_POINTER, one), (one, other), (other, SPARE_POINTER)] {
        instance.redefine(FunctionPointer(pointer), FunctionPointer(target))?;
    }
    Ok(())
}

/// It reads the block before writing it, so that fresh pages stay uncommitted.
fn allocate_zeroed(instance: &mut Instance<Libc>, size: u64) -> Option<u64> {
    let (memory, libc) = instance.memory_and_state();
    let address = libc.allocate(memory, size)?;
    for byte in memory.bytes_mut(address, size).ok()?.iter_mut().filter(|byte| **byte != 0) {
        *byte = 0;
    }
    Some(address)
}
