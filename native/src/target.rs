//! What a native target has to supply: one trait for each part of the job.

use svc_codegen::{Class, Label, MachineFunction, MachineOperand, RegSet, Target};
use svc_ir::{Features, Func, Op, Operand, Signature, Sym, Temp, Test, UnOp, VaArg};
use svc_isa::{Memory, Operands, Place, Reg};

use crate::convention::Convention;
use crate::emit::{Callee, Placement, Writer};
use crate::instruction::{AsmArg, Instruction, Listed, Virtual};
use crate::numbering::Numbering;
use crate::output::Format;
use crate::select::{AsmLetter, Facts, FrameNeeds, Selected, Selector, Transfers};

/// A whole native target.
pub(crate) trait Isa:
    Machine<Inst<Listed>: PartialEq> + Abi + Select + Emit + InlineAsm
{
}

impl<T: Machine<Inst<Listed>: PartialEq> + Abi + Select + Emit + InlineAsm> Isa for T {}

/// The instructions and registers of a target.
pub(crate) trait Machine: Target<Op = Instruction<Self>> + Sized + 'static {
    /// An instruction of `svc-isa`, over registers of type `R`.
    type Inst<R: Copy + Send>: Copy + Send;
    /// The same over real registers, with the bound that lets it be printed and encoded.
    type Real: svc_isa::Instruction + Send + From<Self::Inst<Reg>>;
    /// What can be turned into instructions only once its registers and the next block are known.
    type Special: PartialEq;

    const NUMBERING: &Numbering;
    const STACK_POINTER: Reg;
    const FRAME_POINTER: Reg;
    /// What a call may destroy.
    const CALLER_SAVED: RegSet;
    const CALLEE_SAVED: RegSet;
    /// Those of the latter of which a call keeps only eight bytes.
    const KEPT_IN_PART: RegSet = RegSet::EMPTY;
    const FORMAT: Format;

    fn map<R, O>(inst: Self::Inst<R>, to: &mut O) -> Self::Inst<O::Reg>
    where
        R: Copy + Send,
        O: Operands<R, Reg: Copy + Send>;
}

/// The calling convention.
pub(crate) trait Abi: Machine {
    /// Holds the address for an indirect sibling call. It is neither an argument nor restored by
    /// the epilogue.
    const TAIL_CALLEE: Reg;
    /// Where a function that returns through memory hands the address back, if it does.
    const RESULT_ADDRESS: Option<Reg>;
    /// Where a variadic call says how many floating-point registers it uses, if it does.
    const FLOAT_COUNT: Option<Reg>;

    fn convention(signature: &Signature) -> Convention;
    /// Adds to a variadic function's entry the registers that may hold further arguments.
    fn receive_variadic(selector: &mut Selector<Self>, entry: &mut Transfers);
    fn va_start(selector: &mut Selector<Self>, list: Operand);
    fn va_arg(selector: &mut Selector<Self>, dest: Option<Temp>, va_arg: &VaArg);
}

/// Instruction selection.
pub(crate) trait Select: Machine {
    /// Copies and fills up to this many bytes are done in place, not by a call.
    const INLINE_COPY: u64;
    const TRAP: Self::Inst<Virtual>;
    const FENCE: Self::Inst<Virtual>;

    /// A copy between integer registers, either of which may be the stack pointer.
    fn copy_pointer(dest: Virtual, source: Virtual) -> Self::Inst<Virtual>;
    /// Whether a conversion leaves the register as it is.
    fn is_free(op: UnOp, source: Temp, facts: &Facts) -> bool;
    /// Replaces the operations on vectors by machine instructions, on a target that has any.
    fn lower_vectors(_: &mut Func) {}
    /// May give a function more registers, once its instructions are known.
    fn choose_registers(
        _: &FrameNeeds,
        _: &mut MachineFunction<Self>,
        _: &mut [Selected<Self>],
        _: &mut [MachineOperand],
    ) {
    }
    /// Selects any quad but a call, an `asm` statement, or one that the shared walk expands itself.
    fn select(selector: &mut Selector<Self>, dest: Option<Temp>, op: &Op);
    fn select_branch(selector: &mut Selector<Self>, test: Test);
    /// Selects a jump through a table. `index` is an `i64`; above `last` it takes the first edge.
    fn select_table(
        selector: &mut Selector<Self>,
        index: Operand,
        last: Option<u32>,
        entries: Vec<u32>,
    );
    fn select_thread_address(selector: &mut Selector<Self>, dest: Temp, variable: Sym);
    /// Lowers the stack pointer by `bytes`, and then gives `dest` the address of `memory`.
    fn select_alloca(
        selector: &mut Selector<Self>,
        dest: Temp,
        bytes: Operand,
        memory: Memory<Virtual>,
    );
    /// Copies (or, without `from`, zeroes) 16 bytes at once, and tells whether the target can.
    fn copy_wide(_: &mut Selector<Self>, _to: (Operand, i32), _: Option<(Operand, i32)>) -> bool {
        false
    }
}

/// The instructions that are chosen after allocation: moves, jumps and frames.
pub(crate) trait Emit: Machine {
    /// The bytes below the stack pointer that a leaf function may use.
    const RED_ZONE: u32;
    /// The register that a call leaves the return address in, if it does not push it.
    const LINK: Option<Reg>;
    /// How far below the top of the saved registers the frame pointer points.
    const FRAME_POINTER_DEPTH: u32;
    const FUNCTION_ALIGNMENT: u32;
    /// What any instruction needs.
    const LEAST_ALIGNMENT: u32;
    /// What the top of a hot loop is aligned to, and the most padding that this is worth.
    const LOOP_ALIGNMENT: Option<(u8, u8)>;
    /// A return that runs less often than this jumps to an epilogue that is already there.
    const SHARED_EPILOGUE_BELOW: f32;
    const RETURN: Self::Inst<Reg>;
    /// What marks a place that an indirect call or jump may go to.
    const BRANCH_TARGET: Option<Self::Inst<Reg>> = None;

    /// What a function with vectors of over 16 bytes does before it lets other code run.
    const CLEAR_UPPER: Option<Self::Inst<Reg>> = None;

    /// The form of an instruction that suits a function with these features.
    fn adapted(inst: Self::Inst<Reg>, _: Features) -> Self::Inst<Reg> {
        inst
    }
    /// The register that stands for [`Location::Scratch`](svc_codegen::Location).
    fn scratch(class: Class) -> Reg;
    /// A shorter instruction that does as well, though it may be slower.
    fn shortened(inst: Self::Inst<Reg>) -> Self::Inst<Reg> {
        inst
    }
    /// Writes a selected instruction, whose offset into the frame may turn out not to fit it.
    fn write(writer: &mut Writer<Self>, inst: Self::Inst<Reg>) {
        writer.put(inst);
    }
    fn write_special(
        writer: &mut Writer<Self>,
        special: &Self::Special,
        placement: &mut Placement<Self>,
        successors: &[Label],
    );
    fn write_copy(writer: &mut Writer<Self>, from: Place, to: Place);
    /// Copies a value of the floating-point class, in a function that has vectors.
    fn write_vector_copy(_: &mut Writer<Self>, _from: Place, _to: Place) {
        unreachable!("the target has no vectors")
    }
    /// Exchanges two registers without the scratch register, and tells whether the target can.
    fn write_exchange(_: &mut Writer<Self>, _: Reg, _: Reg) -> bool {
        false
    }
    fn write_constant(writer: &mut Writer<Self>, constant: Operand, to: Place);
    /// Moves an argument or result that is wider than a value, on a target that has such.
    fn write_wide(_: &mut Writer<Self>, _: Reg, _: Memory, _is_load: bool) {}
    fn write_jump(writer: &mut Writer<Self>, label: u32);
    fn write_call(writer: &mut Writer<Self>, callee: Callee, is_tail: bool);
    fn write_prologue(writer: &mut Writer<Self>);
    /// Writes all of the epilogue that comes before the return instruction.
    fn write_epilogue(writer: &mut Writer<Self>);

    /// Changes the items of a function, once all have been written.
    fn revise(_: &mut Writer<Self>) {}
}

/// The constraints, register names and operand modifiers of `asm` statements.
pub(crate) trait InlineAsm: Machine {
    /// A template that has one of these words is taken to call a function.
    const CALL_MNEMONICS: &'static [&'static str];

    fn asm_letter(letter: char) -> Option<AsmLetter>;
    /// The register that a clobber or a register variable names.
    fn register_named(name: &str) -> Option<Reg>;
    /// The text that gives an operand 1 or 0 from the flags, if the target has any.
    fn read_flag(_condition: &str, _operand: usize) -> Option<String> {
        None
    }

    /// A memory operand, if it needs no register.
    fn asm_memory(_: &mut Selector<Self>, _address: Operand) -> Option<Memory<Virtual>> {
        None
    }
    /// The part of a template that is meant for this assembler's syntax.
    fn asm_dialect(template: &str) -> String {
        template.to_owned()
    }
    /// Appends one operand of a template, and tells whether the modifier suits it.
    fn print_operand(
        writer: &Writer<Self>,
        arg: AsmArg<Reg>,
        modifier: Option<char>,
        out: &mut String,
    ) -> bool;
}

/// The bytes that a call pushes.
pub(crate) const fn return_address_bytes<I: Emit>() -> u32 {
    if I::LINK.is_some() { 0 } else { 8 }
}
