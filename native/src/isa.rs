//! What a native target has to supply, beside its registers: a convention, instruction selection
//! and syntax.

use svc_codegen::{Class, Label, Reg, RegSet, Target};
use svc_ir::{Operand, Signature, Sym, Temp, Test, VaArg};

use crate::convention::Convention;
use crate::emit::{Placed, Spot, Writer};
use crate::instruction::{Arg, Instruction};
use crate::select::{AsmLetter, Facts, Selector, Transfers};

/// Registers with consecutive numbers.
pub(crate) const fn consecutive<const N: usize>(first: Reg) -> [Reg; N] {
    let mut registers = [first; N];
    let mut position = 0;
    while position < N {
        registers[position].0 += position as u8;
        position += 1;
    }
    registers
}

/// A native target.
pub(crate) trait Isa: Target<Op = Instruction<Self::Special>> + Sized {
    /// The instructions whose text depends on more than a template can say.
    type Special;

    const STACK_POINTER: Reg;
    const FRAME_POINTER: Reg;
    /// What a call may destroy.
    const CALLER_SAVED: RegSet;
    const CALLEE_SAVED: RegSet;
    /// Holds the address for an indirect sibling call: it is neither an argument nor restored by
    /// the epilogue.
    const TAIL_CALLEE: Reg;
    /// Where a function that returns through memory hands the address back, if it does.
    const RESULT_ADDRESS: Option<Reg>;
    /// Where a variadic call says how many floating-point registers it uses, if it does.
    const FLOAT_COUNT: Option<Reg>;
    /// The registers that `asm` operands get, by class, least useful to other code first.
    const ASM_REGISTERS: [&'static [Reg]; 2];
    /// Copies and fills up to this many bytes are done in place, not by a call.
    const INLINE_COPY: u64;

    // The calling convention.

    fn convention(signature: &Signature) -> Convention;
    /// Adds to a variadic function's entry the registers that may hold further arguments.
    fn receive_variadic(selector: &mut Selector<Self>, entry: &mut Transfers);
    fn va_start(selector: &mut Selector<Self>, list: Operand);
    fn va_arg(selector: &mut Selector<Self>, dest: Option<Temp>, va_arg: &VaArg);

    // Instruction selection.

    /// Whether a conversion leaves the register as it is.
    fn is_free(op: svc_ir::UnOp, source: Temp, facts: &Facts) -> bool;
    fn thread_address(selector: &mut Selector<Self>, dest: Temp, variable: Sym);
    /// Selects any quad but a call, an `asm` statement, or one of those that `select` expands
    /// itself.
    fn select(selector: &mut Selector<Self>, dest: Option<Temp>, op: &svc_ir::Op);
    fn select_branch(selector: &mut Selector<Self>, test: Test);
    /// A jump through a table. `index` is an `i64`; above `last` it takes the first edge.
    fn select_table(
        selector: &mut Selector<Self>,
        index: Operand,
        last: Option<u32>,
        entries: Vec<u32>,
    );
    /// Copies (or, without `from`, zeroes) 16 bytes at once, if the target can.
    fn copy_wide(
        selector: &mut Selector<Self>,
        to: (Operand, i32),
        from: Option<(Operand, i32)>,
    ) -> bool;
    /// A memory operand of an `asm` statement, if it needs no register.
    fn asm_memory(selector: &mut Selector<Self>, address: Operand) -> Option<Arg>;
    fn asm_letter(letter: char) -> Option<AsmLetter>;
    /// The register that a clobber or a register variable names.
    fn register_named(name: &str) -> Option<Reg>;

    // Syntax.

    /// What every file starts with.
    const PREAMBLE: &'static str;
    /// The bytes that a call pushes.
    const RETURN_ADDRESS_BYTES: u32;
    /// The register that a call leaves the return address in, if any.
    const LINK: Option<Reg>;
    /// The bytes below the stack pointer that a leaf function may use.
    const RED_ZONE: u32;
    const FUNCTION_ALIGNMENT: u32;
    /// The directive before the top of a hot loop.
    const LOOP_ALIGNMENT: Option<&'static str>;
    /// A return that runs less often than this jumps to an epilogue that is already there.
    const SHARED_EPILOGUE_BELOW: f32;
    const TRAP: &'static str;

    /// Writes one operand of a template, and tells whether the modifier suits it.
    fn write_operand(writer: &mut Writer<Self>, operand: Placed, modifier: Option<char>) -> bool;
    /// The part of an `asm` template that is meant for this assembler syntax.
    fn asm_dialect(template: &str) -> String {
        template.to_owned()
    }
    /// Whether an instruction cannot encode an operand as it is.
    fn is_out_of_reach(_: Placed) -> bool {
        false
    }
    /// Makes an operand fit an instruction, with instructions of its own if need be.
    fn reach(_: &mut Writer<Self>, operand: Placed) -> Placed {
        operand
    }
    fn write_special(
        writer: &mut Writer<Self>,
        special: &Self::Special,
        args: &[Placed],
        successors: &[Label],
    );
    /// The place that stands for [`Location::Scratch`](svc_codegen::Location).
    fn scratch(class: Class) -> Reg;
    fn write_copy(writer: &mut Writer<Self>, from: Spot, to: Spot);
    /// Exchanges two registers without the scratch register, and tells whether the target can.
    fn write_exchange(_: &mut Writer<Self>, _: Reg, _: Reg) -> bool {
        false
    }
    fn write_constant(writer: &mut Writer<Self>, constant: Operand, to: Spot);
    /// Moves an argument or result that is wider than a value.
    fn write_wide(_: &mut Writer<Self>, _: Reg, _memory: Spot, _is_load: bool) {}
    fn write_jump(writer: &mut Writer<Self>, target: Spot);
    fn write_call(writer: &mut Writer<Self>, callee: Spot, is_tail: bool);
    fn write_prologue(writer: &mut Writer<Self>);
    /// Up to the return instruction, which is `ret`.
    fn write_epilogue(writer: &mut Writer<Self>);
    fn dwarf_number(reg: Reg) -> u8;
}
