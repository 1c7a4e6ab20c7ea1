//! The operations of each shape, from the unprivileged specification's table of encodings.
//!
//! Unless a table says otherwise, a code is the whole instruction with zeros for its operands. The
//! floating-point operations that round take the dynamic mode, but conversions to integers truncate.

crate::rows! {
    Plain: u32 {
        Break "ebreak" 0x0010_0073,
        Fence "fence rw,rw" 0x0330_000f,
        FenceAcquire "fence r,rw" 0x0230_000f,
        FenceRelease "fence rw,w" 0x0310_000f,
    }

    /// An operation that ends in `32` reads and gives 32 bits, and extends its result by its sign.
    Binary: u32 {
        Add "add" 0x0000_0033,
        Sub "sub" 0x4000_0033,
        ShiftLeft "sll" 0x0000_1033,
        Less "slt" 0x0000_2033,
        LessUnsigned "sltu" 0x0000_3033,
        Xor "xor" 0x0000_4033,
        ShiftRight "srl" 0x0000_5033,
        ShiftRightSigned "sra" 0x4000_5033,
        Or "or" 0x0000_6033,
        And "and" 0x0000_7033,
        Mul "mul" 0x0200_0033,
        MulHigh "mulh" 0x0200_1033,
        MulHighUnsigned "mulhu" 0x0200_3033,
        Div "div" 0x0200_4033,
        DivUnsigned "divu" 0x0200_5033,
        Rem "rem" 0x0200_6033,
        RemUnsigned "remu" 0x0200_7033,
        Add32 "addw" 0x0000_003b,
        Sub32 "subw" 0x4000_003b,
        ShiftLeft32 "sllw" 0x0000_103b,
        ShiftRight32 "srlw" 0x0000_503b,
        ShiftRightSigned32 "sraw" 0x4000_503b,
        Mul32 "mulw" 0x0200_003b,
        Div32 "divw" 0x0200_403b,
        DivUnsigned32 "divuw" 0x0200_503b,
        Rem32 "remw" 0x0200_603b,
        RemUnsigned32 "remuw" 0x0200_703b,
        AddSingle "fadd.s" 0x0000_7053,
        AddDouble "fadd.d" 0x0200_7053,
        SubSingle "fsub.s" 0x0800_7053,
        SubDouble "fsub.d" 0x0a00_7053,
        MulSingle "fmul.s" 0x1000_7053,
        MulDouble "fmul.d" 0x1200_7053,
        DivSingle "fdiv.s" 0x1800_7053,
        DivDouble "fdiv.d" 0x1a00_7053,
        SignSingle "fsgnj.s" 0x2000_0053,
        SignDouble "fsgnj.d" 0x2200_0053,
        NegatedSignSingle "fsgnjn.s" 0x2000_1053,
        NegatedSignDouble "fsgnjn.d" 0x2200_1053,
        XoredSignSingle "fsgnjx.s" 0x2000_2053,
        XoredSignDouble "fsgnjx.d" 0x2200_2053,
        LessOrEqualSingle "fle.s" 0xa000_0053,
        LessOrEqualDouble "fle.d" 0xa200_0053,
        LessSingle "flt.s" 0xa000_1053,
        LessDouble "flt.d" 0xa200_1053,
        EqualSingle "feq.s" 0xa000_2053,
        EqualDouble "feq.d" 0xa200_2053,
    }

    /// The immediate of a shift is its count.
    Immediate: u32 {
        Add "addi" 0x0000_0013,
        ShiftLeft "slli" 0x0000_1013,
        Less "slti" 0x0000_2013,
        LessUnsigned "sltiu" 0x0000_3013,
        Xor "xori" 0x0000_4013,
        ShiftRight "srli" 0x0000_5013,
        ShiftRightSigned "srai" 0x4000_5013,
        Or "ori" 0x0000_6013,
        And "andi" 0x0000_7013,
        Add32 "addiw" 0x0000_001b,
        ShiftLeft32 "slliw" 0x0000_101b,
        ShiftRight32 "srliw" 0x0000_501b,
        ShiftRightSigned32 "sraiw" 0x4000_501b,
    }

    /// An exact conversion needs no rounding mode, and has zero there.
    Unary: u32 {
        SqrtSingle "fsqrt.s" 0x5800_7053,
        SqrtDouble "fsqrt.d" 0x5a00_7053,
        DoubleToSingle "fcvt.s.d" 0x4010_7053,
        SingleToDouble "fcvt.d.s" 0x4200_0053,
        SingleToI32 "fcvt.w.s" 0xc000_1053,
        SingleToU32 "fcvt.wu.s" 0xc010_1053,
        SingleToI64 "fcvt.l.s" 0xc020_1053,
        SingleToU64 "fcvt.lu.s" 0xc030_1053,
        DoubleToI32 "fcvt.w.d" 0xc200_1053,
        DoubleToU32 "fcvt.wu.d" 0xc210_1053,
        DoubleToI64 "fcvt.l.d" 0xc220_1053,
        DoubleToU64 "fcvt.lu.d" 0xc230_1053,
        I32ToSingle "fcvt.s.w" 0xd000_7053,
        U32ToSingle "fcvt.s.wu" 0xd010_7053,
        I64ToSingle "fcvt.s.l" 0xd020_7053,
        U64ToSingle "fcvt.s.lu" 0xd030_7053,
        I32ToDouble "fcvt.d.w" 0xd200_0053,
        U32ToDouble "fcvt.d.wu" 0xd210_0053,
        I64ToDouble "fcvt.d.l" 0xd220_7053,
        U64ToDouble "fcvt.d.lu" 0xd230_7053,
        SingleToBits "fmv.x.w" 0xe000_0053,
        DoubleToBits "fmv.x.d" 0xe200_0053,
        BitsToSingle "fmv.w.x" 0xf000_0053,
        BitsToDouble "fmv.d.x" 0xf200_0053,
    }

    Load: u32 {
        I8 "lb" 0x0000_0003,
        I16 "lh" 0x0000_1003,
        I32 "lw" 0x0000_2003,
        I64 "ld" 0x0000_3003,
        U8 "lbu" 0x0000_4003,
        U16 "lhu" 0x0000_5003,
        U32 "lwu" 0x0000_6003,
        Single "flw" 0x0000_2007,
        Double "fld" 0x0000_3007,
    }

    Store: u32 {
        I8 "sb" 0x0000_0023,
        I16 "sh" 0x0000_1023,
        I32 "sw" 0x0000_2023,
        I64 "sd" 0x0000_3023,
        Single "fsw" 0x0000_2027,
        Double "fsd" 0x0000_3027,
    }

    /// The codes are for words. All acquire and release, but a conditional store only releases.
    Atomic: u32 {
        Add "amoadd" 0x0600_202f,
        Swap "amoswap" 0x0e00_202f,
        Xor "amoxor" 0x2600_202f,
        Or "amoor" 0x4600_202f,
        And "amoand" 0x6600_202f,
        StoreConditional "sc" 0x1a00_202f,
    }

    /// The code is the psABI's relocation for the upper bits, and the instruction for the lower.
    Locate: (u32, u32) {
        /// The symbol is at a fixed distance from the code.
        Near "lla" (23, Immediate::Add.code()),
        /// Loads the address from the global offset table.
        Global "la" (20, Load::I64.code()),
        /// Loads a thread-local's distance from the thread pointer.
        ThreadOffset "la.tls.ie" (21, Load::I64.code()),
        /// Gives the argument for `__tls_get_addr`.
        ThreadEntry "la.tls.gd" (22, Immediate::Add.code()),
    }

    /// The code is `funct3`, whose lowest bit negates the condition.
    Cond: u32 {
        Equal "beq" 0,
        NotEqual "bne" 1,
        Less "blt" 4,
        GreaterOrEqual "bge" 5,
        LessUnsigned "bltu" 6,
        GreaterOrEqualUnsigned "bgeu" 7,
    }
}

impl Load {
    pub fn is_float(self) -> bool {
        matches!(self, Load::Single | Load::Double)
    }
}

impl Unary {
    /// Whether it rounds toward zero, which its text has to say.
    pub(super) fn truncates(self) -> bool {
        self.code() >> 12 & 7 == 1
    }
}
