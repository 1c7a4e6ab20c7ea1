//! A function's machine code, and what a checker needs to know besides.

use super::stubs::{Shared, move_or_fill};
use super::{Jit, compiler};
use crate::engine::fast::code::with_procedure;
use crate::engine::fast::context::{Context, TableEntry};
use crate::functions::Function;
use crate::{Error, Module};
use alloc::vec::Vec;
use core::mem::offset_of;

/// What the tests' checker of machine code is given. It is not part of the API.
#[doc(hidden)]
pub struct MachineCode {
    /// Each address in a jump table is an offset in these.
    pub bytes: Vec<u8>,
    pub uses_guards: bool,
    /// Where a call comes in.
    pub entry: usize,
    /// Where else the host can set a frame going. It reaches a label by way of `reload`.
    pub start: usize,
    pub reload: usize,
    pub labels: Vec<usize>,
    pub return_addresses: Vec<usize>,
    /// The size of the frame, where the next one starts, and where the frame address is.
    pub frame_bytes: i64,
    pub stride_bytes: i64,
    pub frame_address: Option<i64>,
    pub frame_size: u32,
    /// The offset of each jump table, and how many targets it has.
    pub tables: Vec<(usize, usize)>,
    pub writable_start: u32,
    pub static_end: u32,
    /// Offsets in the context.
    pub read_limits: i64,
    pub write_limits: i64,
    pub address_limit: i64,
    pub stack_limit: i64,
    pub stack_top: i64,
    pub stack_pointer: i64,
    pub frames_end: i64,
    pub table: i64,
    pub table_length: i64,
    pub table_entry_bytes: i64,
    pub context_bytes: i64,
    /// The fields that code may change as it likes.
    pub scratch_fields: [i64; 3],
    /// The host's addresses of the module's routines, and of the helpers that code may call. The
    /// last helper keeps all but the scratch registers.
    pub routines: Vec<u64>,
    pub helpers: [u64; 3],
    /// Where code may jump to stop.
    pub exits: [u64; 2],
}

impl Module {
    /// Compiles each proc as the JIT would. It is not part of the API.
    #[doc(hidden)]
    pub fn machine_code(&self, kind: Jit) -> Result<Vec<MachineCode>, Error> {
        Shared::prepare()?;
        let contents = self.image().module();
        let procs = contents.imports.len()..contents.function_count();
        Ok(procs.map(|index| list(Function { module: self, index }, kind)).collect())
    }
}

fn list(function: Function<'_>, kind: Jit) -> MachineCode {
    macro_rules! field {
        ($($path:tt)*) => { offset_of!(Context, $($path)*) as i64 };
    }
    with_procedure(kind, function, |procedure| {
        let compiled = compiler::generate(procedure, kind);
        let (code, shared) = (&compiled.code, Shared::get());
        let mut bytes = compiled.asm.bytes().to_vec();
        for &(place, target) in &compiled.addresses {
            bytes[place..place + 8].copy_from_slice(&target.to_le_bytes());
        }
        let is_open = |instr| code.trusting_labels.binary_search(instr).is_err();
        let labels = code.labels.iter().filter(|site| is_open(&site.instr));
        let layout = function.module.image().module().layout;
        MachineCode {
            bytes,
            uses_guards: kind != Jit::Checking,
            entry: code.entry,
            start: code.start,
            reload: code.reload.expect("the JIT makes one"),
            labels: labels.map(|site| site.offset as usize).collect(),
            return_addresses: code.calls.iter().map(|site| site.offset as usize).collect(),
            frame_bytes: 8 * i64::from(code.frame_words),
            stride_bytes: 8 * i64::from(code.shape.stride),
            frame_address: code.shape.frame_address.map(|slot| 8 * i64::from(slot)),
            frame_size: procedure.body.proc.frame_size,
            tables: compiled.tables,
            writable_start: layout.writable_start,
            static_end: layout.static_end,
            read_limits: field!(read_limits),
            write_limits: field!(write_limits),
            address_limit: field!(address_limit),
            stack_limit: field!(stack.limit),
            stack_top: field!(stack.top),
            stack_pointer: field!(stack.pointer),
            frames_end: field!(frames_end),
            table: field!(table),
            table_length: field!(table_length),
            table_entry_bytes: size_of::<TableEntry>() as i64,
            context_bytes: size_of::<Context>() as i64,
            scratch_fields: [field!(fuel), field!(depth_left), field!(details) + 8],
            routines: procedure.routines.iter().map(|it| &raw const *it as u64).collect(),
            helpers: [
                move_or_fill::<true> as *const () as usize,
                move_or_fill::<false> as *const () as usize,
                shared.call_preserving,
            ]
            .map(|it| it as u64),
            exits: [shared.stop as u64, shared.refused as u64],
        }
    })
}
