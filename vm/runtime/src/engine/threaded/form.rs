//! The names of the interpreter's steps, which the build script shares with the translator.
//!
//! A step's *form* is a list of symbols that spells its Rust type: `Add U64 Slot Acc Imm` is
//! `Add<U64, Slot, Acc, Imm>`. After the operation come its type and variant, its destination, and
//! its sources.

macro_rules! symbols {
    ($($symbol:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Symbol {
            $($symbol),*
        }

        impl Symbol {
            #[allow(dead_code, reason = "only the build script reads names")]
            pub const ALL: &[Symbol] = &[$(Symbol::$symbol),*];
        }
    };
}

symbols! {
    Acc Slot Imm
    I8 U8 I16 U16 I32 U32 I64 U64 F32 F64
    Eq Ne Lt Le Gt Ge NotLt NotLe NotGt NotGe AnyBit NoBit
    ByI32 ByU32 ByU64 ByBytes
    Move Add Sub Mul Div Rem And Or Xor Shl Shr Rotl MulHigh
    Neg Not Clz Ctz Popcnt Bswap Abs Sqrt Convert Reinterpret Compare Select Index
    Load LoadIndexed Store StoreIndexed Mov Fill
    Jump Branch Switch Call CallIndirect Setjmp Longjmp Return ReturnNothing
    OpenFrame CloseFrame Alloca Getsp Setsp Trap Unreachable
}

const SYMBOL_BITS: u32 = 7;
/// A form has at most seven symbols, and the rest of a key numbers a handler.
const FORM_BITS: u32 = 7 * SYMBOL_BITS;
#[allow(dead_code, reason = "only the build script adds handlers")]
pub const MAX_HANDLERS: usize = (1 << (64 - FORM_BITS)) - 1;
pub const VACANT: u16 = u16::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form(u64);

impl Form {
    pub const EMPTY: Form = Form(0);

    #[inline]
    pub fn of(symbols: &[Symbol]) -> Form {
        let mut form = Form::EMPTY;
        for &symbol in symbols {
            form = form.with(symbol);
        }
        form
    }

    pub fn with(self, symbol: Symbol) -> Form {
        Form(self.0 << SYMBOL_BITS | (symbol as u64 + 1))
    }
}

/// What finds the handler that runs the steps of handler `prefix`, if any, and then one of this
/// form.
pub fn key(prefix: Option<u16>, form: Form) -> u64 {
    prefix.map_or(0, |number| u64::from(number) + 1) << FORM_BITS | form.0
}

/// The buckets in which a key may lie, in order. Their count is a power of two.
pub fn probe(key: u64, buckets: usize) -> impl Iterator<Item = usize> {
    let first = (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - buckets.ilog2())) as usize;
    (first..).map(move |bucket| bucket & (buckets - 1))
}
