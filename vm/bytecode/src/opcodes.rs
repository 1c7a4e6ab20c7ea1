//! The opcode table. The encoder, decoder, assembler, disassembler and the verifier's stack effects
//! all expand from it.

use crate::{BinaryOp::*, Condition::*, Conversion::*, Type::*, UnaryOp::*, Width::*};
use crate::{Index, Instr, JumpTable, Label, Type};
use alloc::boxed::Box;

/// An instruction's row of the table.
#[derive(Clone, Copy, Debug)]
pub struct Opcode {
    pub byte: u8,
    pub mnemonic: &'static str,
    /// The operand types, top of the stack last.
    pub pops: &'static [Type],
    pub pushes: Option<Type>,
}

/// The operand that follows an opcode, by the way it is written down.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Immediate<'a> {
    None,
    Label(&'a Label),
    Table(&'a JumpTable),
    Function(&'a u32),
    Signature(&'a u32),
    Number(&'a u32),
    Int(&'a i32),
    Long(&'a i64),
    Float(&'a u32),
    Double(&'a u64),
}

/// Bytes or text from which each kind of [`Immediate`] can be read.
pub(crate) trait ImmediateSource {
    type Error;
    fn label(&mut self) -> Result<Label, Self::Error>;
    fn table(&mut self) -> Result<Box<JumpTable>, Self::Error>;
    fn function(&mut self) -> Result<u32, Self::Error>;
    fn signature(&mut self) -> Result<u32, Self::Error>;
    fn number(&mut self) -> Result<u32, Self::Error>;
    fn int(&mut self) -> Result<i32, Self::Error>;
    fn long(&mut self) -> Result<i64, Self::Error>;
    fn float(&mut self) -> Result<u32, Self::Error>;
    fn double(&mut self) -> Result<u64, Self::Error>;
}

#[rustfmt::skip]
macro_rules! read {
    ($source:ident, Label) => { $source.label() };
    ($source:ident, Table) => { $source.table() };
    ($source:ident, Function) => { $source.function() };
    ($source:ident, Signature) => { $source.signature() };
    ($source:ident, Number) => { $source.number() };
    ($source:ident, Int) => { $source.int() };
    ($source:ident, Long) => { $source.long() };
    ($source:ident, Float) => { $source.float() };
    ($source:ident, Double) => { $source.double() };
}

/// The first of the expressions given, which makes the last a default.
macro_rules! first {
    ($first:expr $(, $rest:expr)?) => {
        $first
    };
}

macro_rules! opcodes {
    ($($byte:literal $mnemonic:literal $variant:ident $(($($field:tt)*))?
        {$($immediate:ident: $kind:ident)?} [$($pop:ident)*] -> [$($push:ident)?];)*) => {
        /// Every opcode, indexed by its byte.
        pub static OPCODES: &[Opcode] = &[$(Opcode {
            byte: $byte,
            mnemonic: $mnemonic,
            pops: &[$($pop),*],
            pushes: first!($(Some($push),)? None),
        }),*];

        impl Instr {
            /// The instruction's opcode and operand, unless it pairs an operator with a type that
            /// lacks it.
            #[inline(always)]
            pub(crate) fn parts(&self) -> Option<(&'static Opcode, Immediate<'_>)> {
                let (byte, immediate): (usize, _) = match self {
                    $(Instr::$variant $(($($field)*))? =>
                        ($byte, first!($(Immediate::$kind($immediate),)? Immediate::None)),)*
                    _ => return None,
                };
                Some((&OPCODES[byte], immediate))
            }

            /// Gives `visit` the instruction with this opcode, if there is one, taking its operand
            /// from `source`.
            #[inline(always)]
            pub(crate) fn read<S: ImmediateSource, T>(
                byte: u8,
                source: &mut S,
                mut visit: impl FnMut(&'static Opcode, Instr) -> T,
            ) -> Result<Option<T>, S::Error> {
                Ok(Some(match byte {
                    $($byte => {
                        $(let $immediate = read!(source, $kind)?;)?
                        visit(&OPCODES[$byte], Instr::$variant $(($($field)*))?)
                    })*
                    _ => return Ok(None),
                }))
            }
        }
    };
}

impl Instr {
    /// The instruction's row of the table, unless it pairs an operator with a type that lacks it.
    #[inline]
    pub fn opcode(&self) -> Option<&'static Opcode> {
        self.parts().map(|(opcode, _)| opcode)
    }
}

opcodes! {
    // Control. The verifier works out the effects that depend on a signature or on the stack.
    0x00 "lab"           Lab(label)                      {label: Label}          []            -> [];
    0x01 "ujp"           Ujp(to)                         {to: Label}             []            -> [];
    0x02 "tjp"           Tjp(to)                         {to: Label}             [I32]         -> [];
    0x03 "fjp"           Fjp(to)                         {to: Label}             [I32]         -> [];
    0x04 "xjp"           Xjp(table)                      {table: Table}          [I32]         -> [];
    0x05 "call"          Call(callee)                    {callee: Function}      []            -> [];
    0x06 "calli"         Calli(signature)                {signature: Signature}  [I64]         -> [];
    0x07 "ret"           Ret                             {}                      []            -> [];
    0x08 "retv"          Retv                            {}                      []            -> [];
    0x09 "trap"          Trap                            {}                      []            -> [];
    0x0a "unreachable"   Unreachable                     {}                      []            -> [];
    0x0b "setjmp"        Setjmp                          {}                      [I64]         -> [I32];
    0x0c "longjmp"       Longjmp                         {}                      [I64 I32]     -> [];
    0x0d "dup"           Dup                             {}                      []            -> [];
    0x0e "pop"           Pop                             {}                      []            -> [];

    // Constants, addresses and locals.
    0x0f "ldc.i32"       LdcI32(value)                   {value: Int}            []            -> [I32];
    0x10 "ldc.i64"       LdcI64(value)                   {value: Long}           []            -> [I64];
    0x11 "ldc.f32"       LdcF32(value)                   {value: Float}          []            -> [F32];
    0x12 "ldc.f64"       LdcF64(value)                   {value: Double}         []            -> [F64];
    0x13 "ldf"           Ldf(function)                   {function: Function}    []            -> [I64];
    0x14 "lda"           Lda(offset)                     {offset: Number}        []            -> [I64];
    0x15 "lod.i32"       Lod(I32, local)                 {local: Number}         []            -> [I32];
    0x16 "lod.i64"       Lod(I64, local)                 {local: Number}         []            -> [I64];
    0x17 "lod.f32"       Lod(F32, local)                 {local: Number}         []            -> [F32];
    0x18 "lod.f64"       Lod(F64, local)                 {local: Number}         []            -> [F64];
    0x19 "str.i32"       Str(I32, local)                 {local: Number}         [I32]         -> [];
    0x1a "str.i64"       Str(I64, local)                 {local: Number}         [I64]         -> [];
    0x1b "str.f32"       Str(F32, local)                 {local: Number}         [F32]         -> [];
    0x1c "str.f64"       Str(F64, local)                 {local: Number}         [F64]         -> [];

    // Memory.
    0x1d "ldi.i32"       Ldi(I32, Full, offset)          {offset: Int}           [I64]         -> [I32];
    0x1e "ldi.i32.s8"    Ldi(I32, S8, offset)            {offset: Int}           [I64]         -> [I32];
    0x1f "ldi.i32.u8"    Ldi(I32, U8, offset)            {offset: Int}           [I64]         -> [I32];
    0x20 "ldi.i32.s16"   Ldi(I32, S16, offset)           {offset: Int}           [I64]         -> [I32];
    0x21 "ldi.i32.u16"   Ldi(I32, U16, offset)           {offset: Int}           [I64]         -> [I32];
    0x22 "ldi.i64"       Ldi(I64, Full, offset)          {offset: Int}           [I64]         -> [I64];
    0x23 "ldi.i64.s8"    Ldi(I64, S8, offset)            {offset: Int}           [I64]         -> [I64];
    0x24 "ldi.i64.u8"    Ldi(I64, U8, offset)            {offset: Int}           [I64]         -> [I64];
    0x25 "ldi.i64.s16"   Ldi(I64, S16, offset)           {offset: Int}           [I64]         -> [I64];
    0x26 "ldi.i64.u16"   Ldi(I64, U16, offset)           {offset: Int}           [I64]         -> [I64];
    0x27 "ldi.i64.s32"   Ldi(I64, S32, offset)           {offset: Int}           [I64]         -> [I64];
    0x28 "ldi.i64.u32"   Ldi(I64, U32, offset)           {offset: Int}           [I64]         -> [I64];
    0x29 "ldi.f32"       Ldi(F32, Full, offset)          {offset: Int}           [I64]         -> [F32];
    0x2a "ldi.f64"       Ldi(F64, Full, offset)          {offset: Int}           [I64]         -> [F64];
    0x2b "sti.i32"       Sti(I32, Full, offset)          {offset: Int}           [I64 I32]     -> [];
    0x2c "sti.i32.8"     Sti(I32, U8, offset)            {offset: Int}           [I64 I32]     -> [];
    0x2d "sti.i32.16"    Sti(I32, U16, offset)           {offset: Int}           [I64 I32]     -> [];
    0x2e "sti.i64"       Sti(I64, Full, offset)          {offset: Int}           [I64 I64]     -> [];
    0x2f "sti.i64.8"     Sti(I64, U8, offset)            {offset: Int}           [I64 I64]     -> [];
    0x30 "sti.i64.16"    Sti(I64, U16, offset)           {offset: Int}           [I64 I64]     -> [];
    0x31 "sti.i64.32"    Sti(I64, U32, offset)           {offset: Int}           [I64 I64]     -> [];
    0x32 "sti.f32"       Sti(F32, Full, offset)          {offset: Int}           [I64 F32]     -> [];
    0x33 "sti.f64"       Sti(F64, Full, offset)          {offset: Int}           [I64 F64]     -> [];
    0x34 "ixa.s32"       Ixa(Index::S32, scale)          {scale: Number}         [I64 I32]     -> [I64];
    0x35 "ixa.u32"       Ixa(Index::U32, scale)          {scale: Number}         [I64 I32]     -> [I64];
    0x36 "ixa.i64"       Ixa(Index::I64, scale)          {scale: Number}         [I64 I64]     -> [I64];
    0x37 "mov"           Mov                             {}                      [I64 I64 I64] -> [];
    0x38 "fill"          Fill                            {}                      [I64 I32 I64] -> [];
    0x39 "alloca"        Alloca                          {}                      [I64]         -> [I64];
    0x3a "getsp"         Getsp                           {}                      []            -> [I64];
    0x3b "setsp"         Setsp                           {}                      [I64]         -> [];

    // Arithmetic.
    0x3c "add.i32"       Binary(Add, I32)                {}                      [I32 I32]     -> [I32];
    0x3d "sub.i32"       Binary(Sub, I32)                {}                      [I32 I32]     -> [I32];
    0x3e "mult.i32"      Binary(Mult, I32)               {}                      [I32 I32]     -> [I32];
    0x3f "div.i32"       Binary(Div, I32)                {}                      [I32 I32]     -> [I32];
    0x40 "divu.i32"      Binary(DivU, I32)               {}                      [I32 I32]     -> [I32];
    0x41 "mod.i32"       Binary(Mod, I32)                {}                      [I32 I32]     -> [I32];
    0x42 "modu.i32"      Binary(ModU, I32)               {}                      [I32 I32]     -> [I32];
    0x43 "and.i32"       Binary(And, I32)                {}                      [I32 I32]     -> [I32];
    0x44 "or.i32"        Binary(Or, I32)                 {}                      [I32 I32]     -> [I32];
    0x45 "xor.i32"       Binary(Xor, I32)                {}                      [I32 I32]     -> [I32];
    0x46 "shl.i32"       Binary(Shl, I32)                {}                      [I32 I32]     -> [I32];
    0x47 "shr.i32"       Binary(Shr, I32)                {}                      [I32 I32]     -> [I32];
    0x48 "shru.i32"      Binary(ShrU, I32)               {}                      [I32 I32]     -> [I32];
    0x49 "rotl.i32"      Binary(Rotl, I32)               {}                      [I32 I32]     -> [I32];
    0x4a "mulh.i32"      Binary(MulH, I32)               {}                      [I32 I32]     -> [I32];
    0x4b "mulhu.i32"     Binary(MulHU, I32)              {}                      [I32 I32]     -> [I32];
    0x4c "add.i64"       Binary(Add, I64)                {}                      [I64 I64]     -> [I64];
    0x4d "sub.i64"       Binary(Sub, I64)                {}                      [I64 I64]     -> [I64];
    0x4e "mult.i64"      Binary(Mult, I64)               {}                      [I64 I64]     -> [I64];
    0x4f "div.i64"       Binary(Div, I64)                {}                      [I64 I64]     -> [I64];
    0x50 "divu.i64"      Binary(DivU, I64)               {}                      [I64 I64]     -> [I64];
    0x51 "mod.i64"       Binary(Mod, I64)                {}                      [I64 I64]     -> [I64];
    0x52 "modu.i64"      Binary(ModU, I64)               {}                      [I64 I64]     -> [I64];
    0x53 "and.i64"       Binary(And, I64)                {}                      [I64 I64]     -> [I64];
    0x54 "or.i64"        Binary(Or, I64)                 {}                      [I64 I64]     -> [I64];
    0x55 "xor.i64"       Binary(Xor, I64)                {}                      [I64 I64]     -> [I64];
    0x56 "shl.i64"       Binary(Shl, I64)                {}                      [I64 I32]     -> [I64];
    0x57 "shr.i64"       Binary(Shr, I64)                {}                      [I64 I32]     -> [I64];
    0x58 "shru.i64"      Binary(ShrU, I64)               {}                      [I64 I32]     -> [I64];
    0x59 "rotl.i64"      Binary(Rotl, I64)               {}                      [I64 I32]     -> [I64];
    0x5a "mulh.i64"      Binary(MulH, I64)               {}                      [I64 I64]     -> [I64];
    0x5b "mulhu.i64"     Binary(MulHU, I64)              {}                      [I64 I64]     -> [I64];
    0x5c "add.f32"       Binary(Add, F32)                {}                      [F32 F32]     -> [F32];
    0x5d "sub.f32"       Binary(Sub, F32)                {}                      [F32 F32]     -> [F32];
    0x5e "mult.f32"      Binary(Mult, F32)               {}                      [F32 F32]     -> [F32];
    0x5f "div.f32"       Binary(Div, F32)                {}                      [F32 F32]     -> [F32];
    0x60 "add.f64"       Binary(Add, F64)                {}                      [F64 F64]     -> [F64];
    0x61 "sub.f64"       Binary(Sub, F64)                {}                      [F64 F64]     -> [F64];
    0x62 "mult.f64"      Binary(Mult, F64)               {}                      [F64 F64]     -> [F64];
    0x63 "div.f64"       Binary(Div, F64)                {}                      [F64 F64]     -> [F64];
    0x64 "neg.i32"       Unary(Neg, I32)                 {}                      [I32]         -> [I32];
    0x65 "not.i32"       Unary(Not, I32)                 {}                      [I32]         -> [I32];
    0x66 "clz.i32"       Unary(Clz, I32)                 {}                      [I32]         -> [I32];
    0x67 "ctz.i32"       Unary(Ctz, I32)                 {}                      [I32]         -> [I32];
    0x68 "popcnt.i32"    Unary(Popcnt, I32)              {}                      [I32]         -> [I32];
    0x69 "bswap.i32"     Unary(Bswap, I32)               {}                      [I32]         -> [I32];
    0x6a "ext8.i32"      Unary(Ext8, I32)                {}                      [I32]         -> [I32];
    0x6b "ext16.i32"     Unary(Ext16, I32)               {}                      [I32]         -> [I32];
    0x6c "neg.i64"       Unary(Neg, I64)                 {}                      [I64]         -> [I64];
    0x6d "not.i64"       Unary(Not, I64)                 {}                      [I64]         -> [I64];
    0x6e "clz.i64"       Unary(Clz, I64)                 {}                      [I64]         -> [I64];
    0x6f "ctz.i64"       Unary(Ctz, I64)                 {}                      [I64]         -> [I64];
    0x70 "popcnt.i64"    Unary(Popcnt, I64)              {}                      [I64]         -> [I64];
    0x71 "bswap.i64"     Unary(Bswap, I64)               {}                      [I64]         -> [I64];
    0x72 "ext8.i64"      Unary(Ext8, I64)                {}                      [I64]         -> [I64];
    0x73 "ext16.i64"     Unary(Ext16, I64)               {}                      [I64]         -> [I64];
    0x74 "neg.f32"       Unary(Neg, F32)                 {}                      [F32]         -> [F32];
    0x75 "abs.f32"       Unary(Abs, F32)                 {}                      [F32]         -> [F32];
    0x76 "sqrt.f32"      Unary(Sqrt, F32)                {}                      [F32]         -> [F32];
    0x77 "neg.f64"       Unary(Neg, F64)                 {}                      [F64]         -> [F64];
    0x78 "abs.f64"       Unary(Abs, F64)                 {}                      [F64]         -> [F64];
    0x79 "sqrt.f64"      Unary(Sqrt, F64)                {}                      [F64]         -> [F64];

    // Comparisons and selection.
    0x7a "eq.i32"        Compare(Eq, I32)                {}                      [I32 I32]     -> [I32];
    0x7b "ne.i32"        Compare(Ne, I32)                {}                      [I32 I32]     -> [I32];
    0x7c "lt.i32"        Compare(Lt, I32)                {}                      [I32 I32]     -> [I32];
    0x7d "le.i32"        Compare(Le, I32)                {}                      [I32 I32]     -> [I32];
    0x7e "gt.i32"        Compare(Gt, I32)                {}                      [I32 I32]     -> [I32];
    0x7f "ge.i32"        Compare(Ge, I32)                {}                      [I32 I32]     -> [I32];
    0x80 "ltu.i32"       Compare(LtU, I32)               {}                      [I32 I32]     -> [I32];
    0x81 "leu.i32"       Compare(LeU, I32)               {}                      [I32 I32]     -> [I32];
    0x82 "gtu.i32"       Compare(GtU, I32)               {}                      [I32 I32]     -> [I32];
    0x83 "geu.i32"       Compare(GeU, I32)               {}                      [I32 I32]     -> [I32];
    0x84 "eq.i64"        Compare(Eq, I64)                {}                      [I64 I64]     -> [I32];
    0x85 "ne.i64"        Compare(Ne, I64)                {}                      [I64 I64]     -> [I32];
    0x86 "lt.i64"        Compare(Lt, I64)                {}                      [I64 I64]     -> [I32];
    0x87 "le.i64"        Compare(Le, I64)                {}                      [I64 I64]     -> [I32];
    0x88 "gt.i64"        Compare(Gt, I64)                {}                      [I64 I64]     -> [I32];
    0x89 "ge.i64"        Compare(Ge, I64)                {}                      [I64 I64]     -> [I32];
    0x8a "ltu.i64"       Compare(LtU, I64)               {}                      [I64 I64]     -> [I32];
    0x8b "leu.i64"       Compare(LeU, I64)               {}                      [I64 I64]     -> [I32];
    0x8c "gtu.i64"       Compare(GtU, I64)               {}                      [I64 I64]     -> [I32];
    0x8d "geu.i64"       Compare(GeU, I64)               {}                      [I64 I64]     -> [I32];
    0x8e "eq.f32"        Compare(Eq, F32)                {}                      [F32 F32]     -> [I32];
    0x8f "ne.f32"        Compare(Ne, F32)                {}                      [F32 F32]     -> [I32];
    0x90 "lt.f32"        Compare(Lt, F32)                {}                      [F32 F32]     -> [I32];
    0x91 "le.f32"        Compare(Le, F32)                {}                      [F32 F32]     -> [I32];
    0x92 "gt.f32"        Compare(Gt, F32)                {}                      [F32 F32]     -> [I32];
    0x93 "ge.f32"        Compare(Ge, F32)                {}                      [F32 F32]     -> [I32];
    0x94 "eq.f64"        Compare(Eq, F64)                {}                      [F64 F64]     -> [I32];
    0x95 "ne.f64"        Compare(Ne, F64)                {}                      [F64 F64]     -> [I32];
    0x96 "lt.f64"        Compare(Lt, F64)                {}                      [F64 F64]     -> [I32];
    0x97 "le.f64"        Compare(Le, F64)                {}                      [F64 F64]     -> [I32];
    0x98 "gt.f64"        Compare(Gt, F64)                {}                      [F64 F64]     -> [I32];
    0x99 "ge.f64"        Compare(Ge, F64)                {}                      [F64 F64]     -> [I32];
    0x9a "sel.i32"       Sel(I32)                        {}                      [I32 I32 I32] -> [I32];
    0x9b "sel.i64"       Sel(I64)                        {}                      [I64 I64 I32] -> [I64];
    0x9c "sel.f32"       Sel(F32)                        {}                      [F32 F32 I32] -> [F32];
    0x9d "sel.f64"       Sel(F64)                        {}                      [F64 F64 I32] -> [F64];

    // Conversions, named source first.
    0x9e "cvt.i32.i64"   Convert(Signed, I32, I64)       {}                      [I32]         -> [I64];
    0x9f "cvtu.i32.i64"  Convert(Unsigned, I32, I64)     {}                      [I32]         -> [I64];
    0xa0 "cvt.i32.f32"   Convert(Signed, I32, F32)       {}                      [I32]         -> [F32];
    0xa1 "cvtu.i32.f32"  Convert(Unsigned, I32, F32)     {}                      [I32]         -> [F32];
    0xa2 "cvt.i32.f64"   Convert(Signed, I32, F64)       {}                      [I32]         -> [F64];
    0xa3 "cvtu.i32.f64"  Convert(Unsigned, I32, F64)     {}                      [I32]         -> [F64];
    0xa4 "cvt.i64.i32"   Convert(Signed, I64, I32)       {}                      [I64]         -> [I32];
    0xa5 "cvt.i64.f32"   Convert(Signed, I64, F32)       {}                      [I64]         -> [F32];
    0xa6 "cvtu.i64.f32"  Convert(Unsigned, I64, F32)     {}                      [I64]         -> [F32];
    0xa7 "cvt.i64.f64"   Convert(Signed, I64, F64)       {}                      [I64]         -> [F64];
    0xa8 "cvtu.i64.f64"  Convert(Unsigned, I64, F64)     {}                      [I64]         -> [F64];
    0xa9 "cvt.f32.i32"   Convert(Signed, F32, I32)       {}                      [F32]         -> [I32];
    0xaa "cvtu.f32.i32"  Convert(Unsigned, F32, I32)     {}                      [F32]         -> [I32];
    0xab "cvt.f32.i64"   Convert(Signed, F32, I64)       {}                      [F32]         -> [I64];
    0xac "cvtu.f32.i64"  Convert(Unsigned, F32, I64)     {}                      [F32]         -> [I64];
    0xad "cvt.f32.f64"   Convert(Signed, F32, F64)       {}                      [F32]         -> [F64];
    0xae "cvt.f64.i32"   Convert(Signed, F64, I32)       {}                      [F64]         -> [I32];
    0xaf "cvtu.f64.i32"  Convert(Unsigned, F64, I32)     {}                      [F64]         -> [I32];
    0xb0 "cvt.f64.i64"   Convert(Signed, F64, I64)       {}                      [F64]         -> [I64];
    0xb1 "cvtu.f64.i64"  Convert(Unsigned, F64, I64)     {}                      [F64]         -> [I64];
    0xb2 "cvt.f64.f32"   Convert(Signed, F64, F32)       {}                      [F64]         -> [F32];
    0xb3 "bits.i32.f32"  Convert(Bits, I32, F32)         {}                      [I32]         -> [F32];
    0xb4 "bits.i64.f64"  Convert(Bits, I64, F64)         {}                      [I64]         -> [F64];
    0xb5 "bits.f32.i32"  Convert(Bits, F32, I32)         {}                      [F32]         -> [I32];
    0xb6 "bits.f64.i64"  Convert(Bits, F64, I64)         {}                      [F64]         -> [I64];
}
