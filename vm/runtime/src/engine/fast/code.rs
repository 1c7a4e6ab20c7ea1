//! Translated functions, which all instances of a module share.

use super::Backend;
use super::layout::{Layout, Shape};
use crate::engine::Body;
use crate::engine::liveness::Liveness;
use crate::engine::lower::{Lowered, lower};
use crate::functions::Function;
use crate::{Error, Module, Signature, Type};
use alloc::{boxed::Box, vec::Vec};
use core::sync::atomic::{AtomicUsize, Ordering};
use once_cell::race::OnceBox;

#[derive(Default)]
pub struct CodeTables {
    /// A module's routines, for each backend that has been used.
    routines: [OnceBox<Vec<Routine>>; 4],
}

/// A function as callers see it, whether or not it has been translated.
#[repr(C)]
pub struct Routine {
    /// Where a call goes: to the function's code, or to one of the backend's stubs.
    entry: AtomicUsize,
    /// The function's number in an instance.
    pub function: u32,
    code: OnceBox<Code>,
}

pub struct Code {
    /// Keeps the addresses valid.
    pub _storage: Box<dyn Send + Sync>,
    /// What the offsets of sites count from.
    pub base: usize,
    /// Where a call goes, and where the code goes on once the call has been checked and charged.
    pub entry: usize,
    pub start: usize,
    /// Code that reloads registers from the frame and jumps to the value that it is given, if the
    /// backend needs any.
    pub reload: Option<usize>,
    pub entry_cost: i32,
    pub shape: Shape,
    /// The words that the code may touch, the next frame's arguments included.
    pub frame_words: u32,
    /// Each list is in order of offset, and the first two also in order of instruction.
    pub labels: Box<[Site]>,
    /// The return address of each call and `setjmp`.
    pub calls: Box<[Site]>,
    /// The end of each operation that may trap.
    pub faults: Box<[Site]>,
    /// For each of the faults, if any can be a [`Stop::Refused`](super::context::Stop).
    pub references: Box<[Reference]>,
    /// The instructions of the labels whose code relies on how it was reached, in order.
    pub trusting_labels: Box<[u32]>,
    /// The instruction of each `setjmp`, with the cost of the run after it.
    pub setjmps: Box<[(u32, i32)]>,
}

/// A place in translated code that stands for an instruction.
#[derive(Clone, Copy)]
pub struct Site {
    pub offset: u32,
    pub instr: u32,
    /// The fuel that the stack code has been charged by then, and this code has not.
    pub unpaid: i32,
}

/// An access to the guest's address `register * scale + offset`.
#[derive(Clone, Copy, Default)]
pub struct Reference {
    pub register: u8,
    pub scale: u8,
    pub writes: bool,
    pub offset: i32,
}

/// How a frame returns to its caller.
#[derive(Clone, Copy)]
pub struct WayBack {
    /// How many words after the caller's frame it starts.
    pub distance: u32,
    pub address: usize,
}

/// What a backend translates.
pub struct Procedure<'a> {
    pub module: &'a Module,
    #[cfg_attr(not(jit), expect(dead_code, reason = "only the JIT needs it"))]
    pub number: u32,
    pub routines: &'a [Routine],
    pub body: &'a Body,
    #[cfg_attr(not(jit), expect(dead_code, reason = "only the JIT needs it"))]
    pub liveness: &'a Liveness<'a>,
    pub layout: Layout,
    pub lowered: Lowered,
}

impl Procedure<'_> {
    /// The index of each `setjmp`, and the cost of the run that follows it.
    pub fn setjmps(&self) -> Box<[(u32, i32)]> {
        let mut places = Vec::new();
        if self.body.calls_setjmp {
            for (at, instr) in self.body.code.iter().enumerate() {
                if *instr == svc_bytecode::Instr::Setjmp {
                    places.push((at as u32, self.body.costs.starting_at(at + 1)));
                }
            }
        }
        places.into()
    }

    pub fn writable_start(&self) -> u32 {
        self.module.image().module().layout.writable_start
    }

    /// What an indirect call with one of the module's signatures looks for in the table.
    pub fn call_key(&self, signature: u32) -> u64 {
        signature_key(&self.module.image().module().signatures[signature as usize])
            .unwrap_or(u64::MAX)
    }
}

/// A number that only signatures that can stand in for each other share, unless there are too many
/// parameters.
pub fn signature_key(signature: &Signature) -> Option<u64> {
    if signature.params.len() >= 30 {
        return None;
    }
    // Each type is a digit in base 4, and both integer types have the same one.
    let digit = |ty: Type| (ty as u64).max(Type::I64 as u64);
    let mut key = 1;
    for &ty in &signature.params {
        key = 4 * key + digit(ty);
    }
    Some(4 * key + signature.result.map_or(0, digit))
}

#[inline]
pub fn routines<B: Backend>(backend: B, module: &Module) -> &[Routine] {
    module.code().routines[backend.table()].get_or_init(|| {
        let count = module.image().module().function_count();
        Box::new((0..count).map(|index| Routine::new::<B>(Function { module, index })).collect())
    })
}

#[inline]
pub fn routine<B: Backend>(backend: B, function: Function<'_>) -> &Routine {
    &routines(backend, function.module)[function.index]
}

/// The code of a proc that has been translated.
#[inline]
pub fn translated<B: Backend>(backend: B, function: Function<'_>) -> Option<&Code> {
    function.module.code().routines[backend.table()].get()?.get(function.index)?.code.get()
}

/// The code of a proc, which is translated on first use.
#[inline]
pub fn code_of<B: Backend>(backend: B, function: Function<'_>) -> Result<&Code, Error> {
    match translated(backend, function) {
        Some(code) => Ok(code),
        None => translate(backend, function),
    }
}

#[cold]
fn translate<B: Backend>(backend: B, function: Function<'_>) -> Result<&Code, Error> {
    let routine = routine(backend, function);
    let code = routine.code.get_or_try_init(|| {
        with_procedure(backend, function, |it| backend.translate(it)).map(Box::new)
    })?;
    routine.entry.store(code.entry, Ordering::Release);
    Ok(code)
}

/// Decodes and lowers a proc for `translate`.
pub fn with_procedure<B: Backend, T>(
    backend: B,
    function: Function<'_>,
    translate: impl FnOnce(&Procedure<'_>) -> T,
) -> T {
    let module = function.module;
    let body = &Body::of(function).expect("imports have no code");
    let liveness = &Liveness::of(body);
    translate(&Procedure {
        module,
        number: routine(backend, function).function,
        routines: routines(backend, module),
        body,
        liveness,
        layout: Layout::of(body),
        lowered: lower(module, body, liveness),
    })
}

impl Routine {
    /// Where generated code finds what [`entry`](Self::entry) gives.
    #[cfg(jit)]
    pub const ENTRY_OFFSET: usize = core::mem::offset_of!(Routine, entry);

    #[inline(always)]
    pub fn entry(&self) -> usize {
        self.entry.load(Ordering::Acquire)
    }

    fn new<B: Backend>(function: Function<'_>) -> Routine {
        let entry =
            if function.proc().is_some() { B::stubs().untranslated } else { B::stubs().host };
        let number = function.module.first_function() + function.index as u32;
        Routine { entry: entry.into(), function: number, code: OnceBox::new() }
    }
}

impl Code {
    /// The way back to the call with this return address.
    pub fn way_back(&self, address: usize) -> WayBack {
        WayBack { distance: self.shape.stride, address }
    }

    /// The first of `sites` at or after an address.
    pub fn site_at(&self, sites: &[Site], address: usize) -> Site {
        sites[self.position_of(sites, address)]
    }

    pub fn position_of(&self, sites: &[Site], address: usize) -> usize {
        sites.partition_point(|site| self.base + (site.offset as usize) < address)
    }

    pub fn address_of(&self, sites: &[Site], instr: u32) -> Option<usize> {
        let site = sites[sites.binary_search_by_key(&instr, |site| site.instr).ok()?];
        Some(self.base + site.offset as usize)
    }
}
