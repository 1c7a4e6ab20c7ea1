//! The operations of each shape, from the index of encodings in Arm's architecture manual.
//!
//! Unless a table says otherwise, a code is the whole instruction in its narrowest size, with zeros
//! for its operands.

/// What the operands of a vector operation are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Two vectors and a result, whose lanes are integers, floats or only bits.
    Integers,
    Floats,
    Bits,
    /// The same, but the result is also a third operand.
    Blend,
    /// One vector and a result.
    OneOfIntegers,
    OneOfFloats,
    /// One vector of eight bytes, which gives another or one byte.
    EightBytes,
    SumOfBytes,
    /// The number is the count.
    ShiftLeft,
    ShiftRight,
    /// Half of the lanes of one vector, or of two, give lanes of twice the size.
    Widen,
    WidenTwo,
    /// Two floats become two of the other size.
    FloatWiden,
    FloatNarrow,
    /// An integer register, or the lane with the number, goes to all lanes.
    Splat,
    SplatLane,
    /// An integer register, or the first lane, goes to the lane with the number.
    Insert,
    InsertLane,
    /// The lane with the number goes to an integer register.
    Extract,
    /// The bytes of both vectors, from the one with the number on.
    Join,
    /// The right vector indexes the bytes of the left one, or of [`TABLE`](super::TABLE).
    LookUp,
    LookUpPair,
    Zero,
}

crate::rows! {
    /// The hints for branch protection do nothing on a processor without it.
    Plain: u32 {
        Nothing "nop" 0xd503_201f,
        Break "brk #1000" 0xd420_7d00,
        Return "ret" 0xd65f_03c0,
        Fence "dmb ish" 0xd503_3bbf,
        BranchTarget "bti jc" 0xd503_24df,
        SignReturn "paciasp" 0xd503_233f,
        AuthenticateReturn "autiasp" 0xd503_23bf,
        StripReturn "xpaclri" 0xd503_20ff,
    }

    /// The codes are those for a shifted register.
    Alu: u32 {
        Add "add" 0x0b00_0000,
        AddWithFlags "adds" 0x2b00_0000,
        Sub "sub" 0x4b00_0000,
        SubWithFlags "subs" 0x6b00_0000,
        And "and" 0x0a00_0000,
        Or "orr" 0x2a00_0000,
        Xor "eor" 0x4a00_0000,
        AndWithFlags "ands" 0x6a00_0000,
        AndNot "bic" 0x0a20_0000,
        OrNot "orn" 0x2a20_0000,
        XorNot "eon" 0x4a20_0000,
    }

    Shift: u32 {
        Left "lsl" 0,
        Right "lsr" 1,
        RightSigned "asr" 2,
        Rotate "ror" 3,
    }

    Extend: u32 {
        U8 "uxtb" 0,
        U16 "uxth" 1,
        U32 "uxtw" 2,
        None "uxtx" 3,
        I8 "sxtb" 4,
        I16 "sxth" 5,
        I32 "sxtw" 6,
    }

    /// The other parts become ones, become zeros, or stay.
    Wide: u32 {
        Inverted "movn" 0x1280_0000,
        Zeroing "movz" 0x5280_0000,
        Keeping "movk" 0x7280_0000,
    }

    Bitfield: u32 {
        Signed "sbfm" 0x1300_0000,
        Unsigned "ubfm" 0x5300_0000,
    }

    Unary: u32 {
        ReverseBits "rbit" 0x5ac0_0000,
        ReverseBytes "rev" 0x5ac0_0800,
        LeadingZeros "clz" 0x5ac0_1000,
        FloatCopy "fmov" 0x1e20_4000,
        FloatAbs "fabs" 0x1e20_c000,
        FloatNeg "fneg" 0x1e21_4000,
        FloatSqrt "fsqrt" 0x1e21_c000,
    }

    /// The high halves of products are for doublewords only.
    Binary: u32 {
        DivUnsigned "udiv" 0x1ac0_0800,
        Div "sdiv" 0x1ac0_0c00,
        ShiftLeft "lsl" 0x1ac0_2000,
        ShiftRight "lsr" 0x1ac0_2400,
        ShiftRightSigned "asr" 0x1ac0_2800,
        Rotate "ror" 0x1ac0_2c00,
        MulHigh "smulh" 0x9b40_7c00,
        MulHighUnsigned "umulh" 0x9bc0_7c00,
        FloatMul "fmul" 0x1e20_0800,
        FloatDiv "fdiv" 0x1e20_1800,
        FloatAdd "fadd" 0x1e20_2800,
        FloatSub "fsub" 0x1e20_3800,
    }

    /// The last four multiply words, and add to a doubleword.
    Multiply: u32 {
        Add "madd" 0x1b00_0000,
        Sub "msub" 0x1b00_8000,
        AddSigned "smaddl" 0x9b20_0000,
        SubSigned "smsubl" 0x9b20_8000,
        AddUnsigned "umaddl" 0x9ba0_0000,
        SubUnsigned "umsubl" 0x9ba0_8000,
    }

    /// Conversions to integers truncate and saturate. Bits keep their size, and floats change it.
    Convert: u32 {
        SignedToFloat "scvtf" 0x1e22_0000,
        UnsignedToFloat "ucvtf" 0x1e23_0000,
        BitsToFloat "fmov" 0x1e27_0000,
        FloatToSigned "fcvtzs" 0x1e38_0000,
        FloatToUnsigned "fcvtzu" 0x1e39_0000,
        FloatToBits "fmov" 0x1e26_0000,
        FloatToFloat "fcvt" 0x1e22_4000,
    }

    /// What becomes of the second choice.
    Select: u32 {
        Plain "csel" 0x1a80_0000,
        Incremented "csinc" 0x1a80_0400,
        Inverted "csinv" 0x5a80_0000,
        Negated "csneg" 0x5a80_0400,
        Float "fcsel" 0x1e20_0c00,
    }

    FloatCompare: u32 {
        Quiet "fcmp" 0x1e20_2000,
        Ordered "fcmpe" 0x1e20_2010,
    }

    /// The code is the unscaled form, the logarithm of the bytes, and the register's letter.
    Access: (u32, u8, char) {
        LoadU8 "ldrb" (0x3840_0000, 0, 'w'),
        LoadU16 "ldrh" (0x7840_0000, 1, 'w'),
        LoadU32 "ldr" (0xb840_0000, 2, 'w'),
        Load64 "ldr" (0xf840_0000, 3, 'x'),
        LoadI8ToWord "ldrsb" (0x38c0_0000, 0, 'w'),
        LoadI16ToWord "ldrsh" (0x78c0_0000, 1, 'w'),
        LoadI8 "ldrsb" (0x3880_0000, 0, 'x'),
        LoadI16 "ldrsh" (0x7880_0000, 1, 'x'),
        LoadI32 "ldrsw" (0xb880_0000, 2, 'x'),
        LoadSingle "ldr" (0xbc40_0000, 2, 's'),
        LoadDouble "ldr" (0xfc40_0000, 3, 'd'),
        LoadVector "ldr" (0x3cc0_0000, 4, 'q'),
        Store8 "strb" (0x3800_0000, 0, 'w'),
        Store16 "strh" (0x7800_0000, 1, 'w'),
        Store32 "str" (0xb800_0000, 2, 'w'),
        Store64 "str" (0xf800_0000, 3, 'x'),
        StoreSingle "str" (0xbc00_0000, 2, 's'),
        StoreDouble "str" (0xfc00_0000, 3, 'd'),
        StoreVector "str" (0x3c80_0000, 4, 'q'),
    }

    /// The loads acquire, and the store releases.
    Ordered: u32 {
        Load "ldar" 0x08df_fc00,
        LoadExclusive "ldaxr" 0x085f_fc00,
        Store "stlr" 0x089f_fc00,
    }

    /// Each takes two instructions. The mnemonic is the text for their relocations, and the code
    /// has the psABI's numbers for those.
    Locate: (u32, u32) {
        /// The symbol is within 4 GiB of the code.
        Near "" (275, 277),
        /// Loads the address from the global offset table.
        Global "got" (311, 312),
        /// Loads a thread-local's distance from the thread pointer.
        ThreadOffset "gottprel" (541, 542),
        /// Adds that distance to the register, for a thread-local of this executable.
        OwnThreadLocal "tprel" (549, 551),
    }

    /// The lowest bit of the code negates the condition.
    Cond: u32 {
        Equal "eq" 0,
        NotEqual "ne" 1,
        AboveOrEqual "hs" 2,
        Below "lo" 3,
        Negative "mi" 4,
        NotNegative "pl" 5,
        Overflow "vs" 6,
        NoOverflow "vc" 7,
        Above "hi" 8,
        BelowOrEqual "ls" 9,
        GreaterOrEqual "ge" 10,
        Less "lt" 11,
        Greater "gt" 12,
        LessOrEqual "le" 13,
    }

    /// Products, minima and maxima of integers have no lanes of eight bytes.
    Simd: (u32, Form) {
        Add "add" (0x4e20_8400, Form::Integers),
        Sub "sub" (0x6e20_8400, Form::Integers),
        Mul "mul" (0x4e20_9c00, Form::Integers),
        Max "smax" (0x4e20_6400, Form::Integers),
        Min "smin" (0x4e20_6c00, Form::Integers),
        MaxUnsigned "umax" (0x6e20_6400, Form::Integers),
        MinUnsigned "umin" (0x6e20_6c00, Form::Integers),
        Equal "cmeq" (0x6e20_8c00, Form::Integers),
        Greater "cmgt" (0x4e20_3400, Form::Integers),
        GreaterOrEqual "cmge" (0x4e20_3c00, Form::Integers),
        Above "cmhi" (0x6e20_3400, Form::Integers),
        AboveOrEqual "cmhs" (0x6e20_3c00, Form::Integers),
        /// A negative count shifts to the right.
        ShiftSigned "sshl" (0x4e20_4400, Form::Integers),
        ShiftUnsigned "ushl" (0x6e20_4400, Form::Integers),
        Evens "uzp1" (0x4e00_1800, Form::Integers),
        Odds "uzp2" (0x4e00_5800, Form::Integers),
        InterleaveLow "zip1" (0x4e00_3800, Form::Integers),
        InterleaveHigh "zip2" (0x4e00_7800, Form::Integers),
        InterleaveEvens "trn1" (0x4e00_2800, Form::Integers),
        InterleaveOdds "trn2" (0x4e00_6800, Form::Integers),
        FloatAdd "fadd" (0x4e20_d400, Form::Floats),
        FloatSub "fsub" (0x4ea0_d400, Form::Floats),
        FloatMul "fmul" (0x6e20_dc00, Form::Floats),
        FloatDiv "fdiv" (0x6e20_fc00, Form::Floats),
        FloatEqual "fcmeq" (0x4e20_e400, Form::Floats),
        FloatGreaterOrEqual "fcmge" (0x6e20_e400, Form::Floats),
        FloatGreater "fcmgt" (0x6ea0_e400, Form::Floats),
        And "and" (0x4e20_1c00, Form::Bits),
        AndNot "bic" (0x4e60_1c00, Form::Bits),
        Or "orr" (0x4ea0_1c00, Form::Bits),
        Xor "eor" (0x6e20_1c00, Form::Bits),
        /// The result starts as the mask.
        BlendByResult "bsl" (0x6e60_1c00, Form::Blend),
        /// The right vector is the mask.
        BlendIfSet "bit" (0x6ea0_1c00, Form::Blend),
        BlendIfClear "bif" (0x6ee0_1c00, Form::Blend),
        Abs "abs" (0x4e20_b800, Form::OneOfIntegers),
        Neg "neg" (0x6e20_b800, Form::OneOfIntegers),
        /// Its lanes are bytes.
        Not "mvn" (0x6e20_5800, Form::OneOfIntegers),
        FloatAbs "fabs" (0x4ea0_f800, Form::OneOfFloats),
        FloatSqrt "fsqrt" (0x6ea1_f800, Form::OneOfFloats),
        SignedToFloat "scvtf" (0x4e21_d800, Form::OneOfFloats),
        UnsignedToFloat "ucvtf" (0x6e21_d800, Form::OneOfFloats),
        FloatToSigned "fcvtzs" (0x4ea1_b800, Form::OneOfFloats),
        FloatToUnsigned "fcvtzu" (0x6ea1_b800, Form::OneOfFloats),
        CountOnes "cnt" (0x0e20_5800, Form::EightBytes),
        SumOfBytes "addv" (0x0e31_b800, Form::SumOfBytes),
        ShiftLeft "shl" (0x4f00_5400, Form::ShiftLeft),
        ShiftRightSigned "sshr" (0x4f00_0400, Form::ShiftRight),
        ShiftRight "ushr" (0x6f00_0400, Form::ShiftRight),
        WidenSigned "sxtl" (0x0f00_a400, Form::Widen),
        WidenSignedHigh "sxtl2" (0x4f00_a400, Form::Widen),
        WidenUnsigned "uxtl" (0x2f00_a400, Form::Widen),
        WidenUnsignedHigh "uxtl2" (0x6f00_a400, Form::Widen),
        MulSigned "smull" (0x0e20_c000, Form::WidenTwo),
        MulSignedHigh "smull2" (0x4e20_c000, Form::WidenTwo),
        MulUnsigned "umull" (0x2e20_c000, Form::WidenTwo),
        MulUnsignedHigh "umull2" (0x6e20_c000, Form::WidenTwo),
        FloatWiden "fcvtl" (0x0e61_7800, Form::FloatWiden),
        FloatNarrow "fcvtn" (0x0e61_6800, Form::FloatNarrow),
        Splat "dup" (0x4e00_0c00, Form::Splat),
        SplatLane "dup" (0x4e00_0400, Form::SplatLane),
        Insert "ins" (0x4e00_1c00, Form::Insert),
        InsertLane "ins" (0x6e00_0400, Form::InsertLane),
        Extract "umov" (0x0e00_3c00, Form::Extract),
        Join "ext" (0x6e00_0000, Form::Join),
        LookUp "tbl" (0x4e00_0000, Form::LookUp),
        LookUpPair "tbl" (0x4e00_2000, Form::LookUpPair),
        Zero "movi" (0x6f00_e400, Form::Zero),
    }
}

impl Alu {
    pub fn is_logical(self) -> bool {
        self.code() & 1 << 24 == 0
    }
}

impl Unary {
    pub fn is_float(self) -> bool {
        self.mnemonic().starts_with('f')
    }
}

impl Binary {
    pub fn is_float(self) -> bool {
        self.mnemonic().starts_with('f')
    }
}

impl Multiply {
    pub fn widens(self) -> bool {
        !matches!(self, Multiply::Add | Multiply::Sub)
    }
}

impl Convert {
    pub fn takes_float(self) -> bool {
        !matches!(self, Convert::SignedToFloat | Convert::UnsignedToFloat | Convert::BitsToFloat)
    }

    pub fn gives_float(self) -> bool {
        !self.takes_float() || self == Convert::FloatToFloat
    }
}

impl Access {
    /// The load or store of all that a register has of so many bytes. A load extends by zeros.
    pub fn plain(is_load: bool, is_float: bool, bytes: u32) -> Access {
        let (load, store) = match (is_float, bytes) {
            (false, 1) => (Access::LoadU8, Access::Store8),
            (false, 2) => (Access::LoadU16, Access::Store16),
            (false, 4) => (Access::LoadU32, Access::Store32),
            (false, _) => (Access::Load64, Access::Store64),
            (true, 4) => (Access::LoadSingle, Access::StoreSingle),
            (true, 8) => (Access::LoadDouble, Access::StoreDouble),
            (true, _) => (Access::LoadVector, Access::StoreVector),
        };
        if is_load { load } else { store }
    }

    pub fn is_load(self) -> bool {
        self.mnemonic().starts_with('l')
    }

    pub fn is_float(self) -> bool {
        !matches!(self.code().2, 'w' | 'x')
    }

    pub fn bytes(self) -> i32 {
        1 << self.code().1
    }

    /// Whether the instruction can hold an offset.
    pub fn fits(self, offset: i32) -> bool {
        Access::fits_step(offset) || self.fits_scaled(offset)
    }

    /// Whether the instruction can move its base so far.
    pub fn fits_step(step: i32) -> bool {
        (-256..256).contains(&step)
    }

    pub(super) fn fits_scaled(self, offset: i32) -> bool {
        offset % self.bytes() == 0 && (0..4096).contains(&(offset / self.bytes()))
    }

    /// Whether one instruction makes two such accesses, with this offset or step.
    pub fn fits_pair(self, offset: i32) -> bool {
        self.bytes() >= 4
            && offset % self.bytes() == 0
            && (-64..64).contains(&(offset / self.bytes()))
    }
}

impl Simd {
    pub fn form(self) -> Form {
        self.code().1
    }
}

impl core::ops::Not for Cond {
    type Output = Cond;

    fn not(self) -> Cond {
        Cond::ALL[self.code() as usize ^ 1]
    }
}
