//! The functions of an instance, numbered across its modules, and what each pointer leads to.

use crate::{Error, FunctionPointer, Module, Signature, TrapKind};
use alloc::vec::Vec;
use svc_bytecode::{EncodedBody, ExportKind, FUNCTION_POINTER_BASE, Proc};

#[derive(Default)]
pub(crate) struct Functions {
    /// Each starts at the number where the one before it ends.
    modules: Vec<Module>,
    /// The function that each pointer calls: its own, unless that was redefined.
    targets: Vec<u32>,
}

/// A function, seen within its module.
#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    pub module: &'a Module,
    pub index: usize,
}

impl Functions {
    #[inline]
    pub fn count(&self) -> u32 {
        self.targets.len() as u32
    }

    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    pub fn newest_module(&self) -> &Module {
        self.modules.last().expect("an instance has a module")
    }

    pub fn add(&mut self, module: &Module) {
        let first = self.count();
        assert_eq!(
            module.first_function(),
            first,
            "engines rely on the numbers that a module was linked with"
        );
        self.targets.extend(first..first + module.image().module().function_count() as u32);
        self.modules.push(module.clone());
    }

    #[inline]
    pub fn get(&self, number: u32) -> Function<'_> {
        let module = match &self.modules[..] {
            [only] => only,
            modules => {
                &modules[modules.partition_point(|module| module.first_function() <= number) - 1]
            }
        };
        Function { module, index: (number - module.first_function()) as usize }
    }

    /// The number of the function that a call through `pointer` reaches.
    #[inline]
    pub fn target(&self, pointer: u64) -> Result<u32, TrapKind> {
        let slot = usize::try_from(pointer.wrapping_sub(FUNCTION_POINTER_BASE)).ok();
        slot.and_then(|slot| self.targets.get(slot).copied()).ok_or(TrapKind::NotAFunction(pointer))
    }

    pub fn redirect(&mut self, slot: u32, function: u32) {
        self.targets[slot as usize] = function;
    }

    /// The latest export with this name, and its module.
    #[inline]
    fn export(&self, name: &str) -> Option<(&Module, ExportKind)> {
        self.modules.iter().rev().find_map(|module| Some((module, module.export(name)?)))
    }

    #[inline(always)]
    pub fn exported(&self, name: &str) -> Result<FunctionPointer, Error> {
        match self.export(name) {
            Some((module, ExportKind::Function(index))) => Ok(FunctionPointer(
                FUNCTION_POINTER_BASE + u64::from(module.first_function() + index),
            )),
            _ => Err(Error::MissingExport(name.into())),
        }
    }

    pub fn exported_data(&self, name: &str) -> Result<u64, Error> {
        match self.export(name) {
            Some((_, ExportKind::Data { address, .. })) => Ok(address.into()),
            _ => Err(Error::MissingExport(name.into())),
        }
    }
}

impl<'a> Function<'a> {
    pub fn name(self) -> &'a str {
        self.module.image().module().function_name(self.index)
    }

    #[inline]
    pub fn signature(self) -> &'a Signature {
        self.module.image().signature_of(self.index)
    }

    /// Its place among the module's procs, unless it is an import.
    #[inline]
    pub fn proc_index(self) -> Option<usize> {
        self.index.checked_sub(self.module.image().module().imports.len())
    }

    #[inline]
    pub fn proc(self) -> Option<&'a Proc<EncodedBody>> {
        self.proc_index().map(|index| &self.module.image().module().procs[index])
    }

    /// Whether an indirect call with this signature may reach it. Old C passes extra arguments,
    /// mixes up the widths of integers and ignores results, and all of that works on real machines.
    pub fn tolerates(self, call: &Signature) -> bool {
        let alike = |a: crate::Type, b: crate::Type| a == b || !(a.is_float() || b.is_float());
        let own = self.signature();
        own.params.len() <= call.params.len()
            && own.params.iter().zip(&call.params).all(|(&a, &b)| alike(a, b))
            && call
                .result
                .is_none_or(|wanted| own.result.is_some_and(|result| alike(result, wanted)))
    }
}
