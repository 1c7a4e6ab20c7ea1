//! The operations of each shape, with the opcodes of Intel's manual, volume 2.
//!
//! An opcode of 32 bits is written `0xPP_EE_OO`: a mandatory prefix, the `0f` escape, and the
//! opcode itself. A digit is what the manual writes as `/digit`.

crate::rows! {
    /// The code is all the bytes.
    Plain: &'static [u8] {
        Return "ret" &[0xc3],
        Undefined "ud2" &[0x0f, 0x0b],
        Fence "mfence" &[0x0f, 0xae, 0xf0],
        /// Clears all but the low 16 bytes of each vector register, so that older code runs at full speed.
        ZeroUpper "vzeroupper" &[0xc5, 0xf8, 0x77],
        BranchTarget "endbr64" &[0xf3, 0x0f, 0x1e, 0xfa],
        /// This prefix lets the indirect jump after it go where there is no `endbr64`.
        Untracked ".byte 0x3e" &[0x3e],
        ThreadPointer "movq %fs:0,%rax" &[0x64, 0x48, 0x8b, 0x04, 0x25, 0, 0, 0, 0],
        StackGuard "movq %fs:40,%rax" &[0x64, 0x48, 0x8b, 0x04, 0x25, 40, 0, 0, 0],
        X87Add "faddp" &[0xde, 0xc1],
        X87Multiply "fmulp" &[0xde, 0xc9],
        /// This and the next compute `st(0) op st(1)`, whatever AT&T syntax makes them look like.
        X87Subtract "fsubp %st,%st(1)" &[0xde, 0xe1],
        X87Divide "fdivp %st,%st(1)" &[0xde, 0xf1],
        X87Negate "fchs" &[0xd9, 0xe0],
        X87Compare "fcomip" &[0xdf, 0xf1],
        X87CompareQuietly "fucomip" &[0xdf, 0xe9],
        X87Drop "fstp %st(0)" &[0xdd, 0xd8],
    }

    /// The code is an opcode and a digit.
    OnMemory: (u32, u8) {
        Prefetch "prefetcht0" (0x0f_18, 1),
        X87Load "fldt" (0xdb, 5),
        X87LoadDouble "fldl" (0xdd, 0),
        X87LoadInteger "fildq" (0xdf, 5),
        X87AddSingle "fadds" (0xd8, 0),
        X87Store "fstpt" (0xdb, 7),
        X87StoreSingle "fstps" (0xd9, 3),
        X87StoreDouble "fstpl" (0xdd, 3),
        X87StoreInteger "fistpq" (0xdf, 7),
        X87LoadControl "fldcw" (0xd9, 5),
        X87StoreControl "fnstcw" (0xd9, 7),
    }

    /// The code is an opcode and the size of the source.
    Extend: (u32, super::Size) {
        ZeroByte "movzb" (0x0f_b6, super::Size::Byte),
        ZeroWord "movzw" (0x0f_b7, super::Size::Word),
        SignByte "movsb" (0x0f_be, super::Size::Byte),
        SignWord "movsw" (0x0f_bf, super::Size::Word),
        SignLong "movsl" (0x63, super::Size::Long),
    }

    /// The code is a digit, and eight times it is the first of the operation's opcodes.
    Alu: u8 {
        Add "add" 0,
        Or "or" 1,
        Adc "adc" 2,
        Sbb "sbb" 3,
        And "and" 4,
        Sub "sub" 5,
        Xor "xor" 6,
        Cmp "cmp" 7,
    }

    /// The code is a digit.
    Unary: u8 {
        Inc "inc" 0,
        Dec "dec" 1,
        Not "not" 2,
        Neg "neg" 3,
    }

    /// The code is a digit.
    Shift: u8 {
        Rol "rol" 0,
        Shl "shl" 4,
        Shr "shr" 5,
        Sar "sar" 7,
    }

    /// The code is a digit.
    DoubleWidth: u8 {
        Mul "mul" 4,
        Imul "imul" 5,
        Div "div" 6,
        Idiv "idiv" 7,
    }

    Count: u32 {
        ScanForward "bsf" 0x0f_bc,
        ScanReverse "bsr" 0x0f_bd,
        /// Newer processors take this for the faster `tzcnt`, and older ones for `bsf`.
        TrailingZeros "rep bsf" 0xf3_0f_bc,
        /// This and the next are not in the base instruction set.
        LeadingZeros "lzcnt" 0xf3_0f_bd,
        Ones "popcnt" 0xf3_0f_b8,
    }

    /// The code is the opcode for bytes.
    Atomic: u32 {
        Exchange "xchg" 0x86,
        Add "lock xadd" 0xf0_0f_c0,
        /// It compares the memory with `rax`, and leaves the old value there.
        CompareExchange "lock cmpxchg" 0xf0_0f_b0,
    }

    /// The lowest bit of the code negates a condition, and `ALL` is in the order of the codes.
    Cond: u8 {
        Overflow "o" 0,
        NoOverflow "no" 1,
        Below "b" 2,
        AboveOrEqual "ae" 3,
        Equal "e" 4,
        NotEqual "ne" 5,
        BelowOrEqual "be" 6,
        Above "a" 7,
        Sign "s" 8,
        NoSign "ns" 9,
        Parity "p" 10,
        NoParity "np" 11,
        Less "l" 12,
        GreaterOrEqual "ge" 13,
        LessOrEqual "le" 14,
        Greater "g" 15,
    }

    /// The code is the opcode of the direct form, and the digit of the indirect one.
    Transfer: (u8, u8) {
        Call "call" (0xe8, 2),
        Jump "jmp" (0xe9, 4),
    }

    /// The mnemonic is the symbol's suffix, and the code is the psABI's number for the relocation.
    Locate: u32 {
        /// Loads the address from the global offset table.
        Global "GOTPCREL" 42,
        /// Finds a thread-local of this executable.
        OwnThreadLocal "tpoff" 23,
        /// Finds a thread-local of a library that is loaded at start-up.
        ThreadLocal "gottpoff" 22,
    }

    /// The code is the prefix of a scalar operation.
    Precision: u32 {
        Single "ss" 0xf3_00_00,
        Double "sd" 0xf2_00_00,
    }

    Scalar: u32 {
        Sqrt "sqrt" 0x0f_51,
        Add "add" 0x0f_58,
        Mul "mul" 0x0f_59,
        /// Converts from the instruction's precision to the other.
        Convert "cvt" 0x0f_5a,
        Sub "sub" 0x0f_5c,
        Min "min" 0x0f_5d,
        Div "div" 0x0f_5e,
        Max "max" 0x0f_5f,
    }

    FloatCompare: u32 {
        /// Only a signalling NaN raises an exception.
        Quiet "ucomi" 0x0f_2e,
        Ordered "comi" 0x0f_2f,
    }

    Packed: u32 {
        Move "movaps" 0x0f_28,
        And "andps" 0x0f_54,
        Xor "xorps" 0x0f_57,
    }
}

impl core::ops::Not for Cond {
    type Output = Cond;

    #[inline]
    fn not(self) -> Cond {
        Cond::ALL[usize::from(self.code() ^ 1)]
    }
}
