//! The rare operations, which passes treat as opaque and each target expands in its own way.

use crate::named::named_enum;
use crate::{Operand, Ty, Width};

named_enum! {
    /// An operation with a fixed list of operands; see [`Intrinsic::operands`] and
    /// [`Intrinsic::result`].
    ///
    /// The atomic ones are sequentially consistent, act on as many bytes as the quad's integer
    /// [`Width`] says, and extend their result as a load of that width would. The `ld.…` ones take
    /// each `long double` by address, destination first (it may be a source too), and do not occur
    /// on the VM.
    Intrinsic {
        /// Ends the program abnormally.
        Trap = "trap",
        /// `(size, constant alignment)`: stack memory that lasts until a `StackRestore` or the
        /// return.
        Alloca = "alloca",
        StackSave = "stack.save",
        /// `(what StackSave gave)`
        StackRestore = "stack.restore",
        FrameAddress = "frame.address",
        ReturnAddress = "return.address",
        /// `(address of a va_list)`. `va_copy` is a plain copy, and `va_end` nothing.
        VaStart = "va.start",
        /// `(symbol)`: this thread's instance of a thread-local, whose symbol may appear nowhere
        /// else.
        ThreadAddress = "thread.address",
        ThreadPointer = "thread.pointer",
        /// The secret word that a protected frame holds below its return address.
        StackGuard = "stack.guard",
        /// `(function, slot)`: the function is this one's personality routine. Its data is an `i32`
        /// with the distance from the frame's address to the slot.
        OnUnwind = "on.unwind",
        /// `(value)`: 1 if the optimizer has made it a constant, and otherwise 0.
        IsConstant = "is.constant",
        /// `(address, kind)`: how many bytes are left of the object, as `__builtin_object_size`
        /// says for kinds 0 to 3. With 4 added, the answer may be computed at run time.
        ObjectSize = "object.size",
        /// `(address, size)`: the address, which is that of a member of so many bytes.
        Member = "member",

        // What the front end tells checked mode of the source. No pass or target sees these.
        /// `(column)`: where the quads that follow it in its block are, on their line.
        CheckAt = "check.at",
        /// A debugger can stop here.
        CheckStatement = "check.statement",
        /// `(slot, whether it has been initialized)`: a variable's declaration is reached.
        CheckDeclare = "check.declare",
        /// `(slot)`: a variable's scope ends.
        CheckEnd = "check.end",
        /// `(address, size)`: the address, which may only reach the array of so many bytes there.
        CheckArray = "check.array",
        /// `(address)`: the address, which may reach all of its object.
        CheckWhole = "check.whole",
        /// `(value, count, width, whether the result must fit a signed integer)`: a shift follows.
        CheckShift = "check.shift",
        /// `(f64, width, whether it is signed)`: a conversion to an integer follows.
        CheckConvert = "check.convert",
        /// `(class)`: the class of one more variadic argument of the next call.
        CheckArgument = "check.argument",
        /// The return that follows has no value in the source.
        CheckNoResult = "check.no_result",

        /// `(message, whether it is an error)`: a diagnostic, if it outlasts the optimizer.
        Complain = "complain",
        Prefetch = "prefetch",
        Fence = "fence",
        /// `(address, value)`: the old value, as with the next six.
        AtomicSwap = "atomic.swap",
        AtomicAdd = "atomic.add",
        AtomicSub = "atomic.sub",
        AtomicAnd = "atomic.and",
        AtomicOr = "atomic.or",
        AtomicXor = "atomic.xor",
        AtomicNand = "atomic.nand",
        /// `(address, expected, desired)`: the old value. It never fails spuriously.
        AtomicCompareSwap = "atomic.cas",
        LdAdd = "ld.add",
        LdSub = "ld.sub",
        LdMul = "ld.mul",
        LdDiv = "ld.div",
        LdNeg = "ld.neg",
        /// `(left, right)`: 1 or 0, and 0 with a NaN, as with the next two.
        LdEq = "ld.eq",
        LdLt = "ld.lt",
        LdLe = "ld.le",
        LdFromInt = "ld.from.int",
        LdFromUint = "ld.from.uint",
        LdFromF64 = "ld.from.f64",
        LdToInt = "ld.to.int",
        LdToUint = "ld.to.uint",
        LdToF32 = "ld.to.f32",
        LdToF64 = "ld.to.f64",
    }
}

impl Intrinsic {
    /// Whether the quad's width means anything.
    pub fn is_atomic(self) -> bool {
        (Intrinsic::AtomicSwap..=Intrinsic::AtomicCompareSwap).contains(&self)
    }

    pub fn is_for_checking(self) -> bool {
        (Intrinsic::CheckAt..=Intrinsic::CheckNoResult).contains(&self)
    }

    pub fn is_long_double(self) -> bool {
        self >= Intrinsic::LdAdd
    }

    /// For a question to the optimizer, the answer that is right when nothing is known.
    pub fn cautious_answer(self, args: &[Operand]) -> Option<Operand> {
        match self {
            Intrinsic::IsConstant => Some(Operand::I32(0)),
            Intrinsic::ObjectSize => {
                let wants_least = args[1].as_int().is_some_and(|kind| kind & 2 != 0);
                Some(Operand::I64(if wants_least { 0 } else { -1 }))
            }
            Intrinsic::Member => Some(args[0]),
            _ => None,
        }
    }

    pub fn operands(self, width: Width) -> Vec<Ty> {
        use Intrinsic::*;
        match self {
            Trap | StackSave | FrameAddress | ReturnAddress | Fence | ThreadPointer
            | StackGuard => vec![],
            CheckStatement | CheckNoResult => vec![],
            IsConstant | CheckAt | CheckEnd | CheckWhole | CheckArgument => vec![Ty::I64],
            CheckDeclare | CheckArray => vec![Ty::I64; 2],
            CheckShift => vec![Ty::I64; 4],
            CheckConvert => vec![Ty::F64, Ty::I64, Ty::I64],
            OnUnwind | ObjectSize | Member | Complain => vec![Ty::I64; 2],
            StackRestore | VaStart | ThreadAddress | Prefetch | LdToInt | LdToUint | LdToF32
            | LdToF64 => vec![Ty::I64],
            Alloca | LdNeg | LdEq | LdLt | LdLe | LdFromInt | LdFromUint => vec![Ty::I64; 2],
            LdAdd | LdSub | LdMul | LdDiv => vec![Ty::I64; 3],
            LdFromF64 => vec![Ty::I64, Ty::F64],
            AtomicSwap | AtomicAdd | AtomicSub | AtomicAnd | AtomicOr | AtomicXor | AtomicNand => {
                vec![Ty::I64, width.ty()]
            }
            AtomicCompareSwap => vec![Ty::I64, width.ty(), width.ty()],
        }
    }

    pub fn result(self, width: Width) -> Option<Ty> {
        use Intrinsic::*;
        match self {
            Alloca | StackSave | FrameAddress | ReturnAddress | ThreadAddress | LdToInt
            | LdToUint => Some(Ty::I64),
            ThreadPointer | StackGuard | ObjectSize | Member | CheckArray | CheckWhole => {
                Some(Ty::I64)
            }
            IsConstant | LdEq | LdLt | LdLe => Some(Ty::I32),
            LdToF32 => Some(Ty::F32),
            LdToF64 => Some(Ty::F64),
            _ => self.is_atomic().then(|| width.ty()),
        }
    }
}
