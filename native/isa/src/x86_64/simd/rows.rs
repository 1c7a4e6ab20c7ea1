//! The instructions of SSE, AVX and their kin, from Intel's manual, volume 2.
//!
//! A row has an opcode, a shape of operands, the lengths that it comes in, and the extension that
//! brought it. The opcode is written `0xPP_MM_OO`: a mandatory prefix, the map (`0f`, `38` or `3a`),
//! and the opcode itself.
#![expect(clippy::mistyped_literal_suffixes, reason = "an underscore sets an opcode apart")]

use super::Extension::*;
use super::Part::*;
use super::{EVEX_W, Form, Lengths, Row, Shape, W};

const UNARY: Shape = Shape::new(Form::Unary);
const BINARY: Shape = Shape::new(Form::Binary);
const COMMUTING: Shape = Shape::new(Form::Commuting);
const REVERSED: Shape = Shape::new(Form::Reversed);
const ACCUMULATE: Shape = Shape::new(Form::Accumulate);
const OUT: Shape = Shape::new(Form::Out);
const TEST: Shape = Shape::new(Form::Test);
const CHECKSUM: Shape = BINARY.general(4);

const fn shift(digit: u8) -> Shape {
    Shape::new(Form::Shift(digit)).from(Register).immediate()
}

const fn blend(vex_opcode: u8) -> Shape {
    Shape::new(Form::Blend(vex_opcode))
}

// The last letter is that of the widest register. F is for floats, I for integers, and B for bytes
// and words, since each of those came to that register with another extension.
const X: Lengths = [Some(Sse2), None, None];
const FY: Lengths = [Some(Sse2), Some(Avx), None];
const IY: Lengths = [Some(Sse2), Some(Avx2), None];
const FZ: Lengths = [Some(Sse2), Some(Avx), Some(Avx512f)];
const IZ: Lengths = [Some(Sse2), Some(Avx2), Some(Avx512f)];
const BZ: Lengths = [Some(Sse2), Some(Avx2), Some(Avx512bw)];
const Y: Lengths = [None, Some(Avx), None];
const YZ: Lengths = [None, Some(Avx2), Some(Avx512f)];
const Z: Lengths = [None, None, Some(Avx512f)];
const EVEX: Lengths = [Some(Avx512vl), Some(Avx512vl), Some(Avx512f)];
const CARRYLESS: Lengths = [Some(Sse2), Some(Vpclmulqdq), Some(Vpclmulqdq)];

macro_rules! simd_rows {
    ($($name:ident $mnemonic:literal $opcode:expr, $shape:expr, $lengths:ident, $extension:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum SimdOp {
            $($name,)*
        }

        impl SimdOp {
            pub const ALL: &[SimdOp] = &[$(SimdOp::$name),*];

            pub fn row(self) -> &'static Row {
                static ROWS: &[Row] = &[$(Row {
                    name: stringify!($name),
                    mnemonic: $mnemonic,
                    opcode: $opcode,
                    shape: $shape,
                    lengths: $lengths,
                    extension: $extension,
                }),*];
                &ROWS[self as usize]
            }
        }
    };
}

simd_rows! {
    // Moves.
    Movaps "movaps" 0x0f_28, UNARY, FZ, Sse2;
    Movups "movups" 0x0f_10, UNARY, FZ, Sse2;
    MovupsStore "movups" 0x0f_11, OUT, FZ, Sse2;
    MovssLoad "movss" 0xf3_0f_10, UNARY.from(Memory(4)), X, Sse2;
    MovsdLoad "movsd" 0xf2_0f_10, UNARY.from(Memory(8)), X, Sse2;
    MovssStore "movss" 0xf3_0f_11, OUT.from(Memory(4)), X, Sse2;
    MovsdStore "movsd" 0xf2_0f_11, OUT.from(Memory(8)), X, Sse2;
    Movss "movss" 0xf3_0f_10, BINARY.from(Register), X, Sse2;
    Movsd "movsd" 0xf2_0f_10, BINARY.from(Register), X, Sse2;
    Movq "movq" 0xf3_0f_7e, UNARY.from(Low(8)), X, Sse2;
    MovqStore "movq" 0x66_0f_d6, OUT.from(Memory(8)), X, Sse2;
    MovdIn "movd" 0x66_0f_6e, UNARY.from(General(4)), X, Sse2;
    MovqIn "movq" W | 0x66_0f_6e, UNARY.from(GeneralRegister(8)), X, Sse2;
    MovdOut "movd" 0x66_0f_7e, OUT.from(General(4)), X, Sse2;
    MovqOut "movq" W | 0x66_0f_7e, OUT.from(GeneralRegister(8)), X, Sse2;
    Pinsrb "pinsrb" 0x66_3a_20, BINARY.from(General(1)).immediate(), X, Sse41;
    Pinsrw "pinsrw" 0x66_0f_c4, BINARY.from(General(2)).immediate(), X, Sse2;
    Pinsrd "pinsrd" 0x66_3a_22, BINARY.from(General(4)).immediate(), X, Sse41;
    Pinsrq "pinsrq" W | 0x66_3a_22, BINARY.from(General(8)).immediate(), X, Sse41;
    Insertps "insertps" 0x66_3a_21, BINARY.from(Register).immediate(), X, Sse41;
    Pextrb "pextrb" 0x66_3a_14, OUT.from(General(1)).immediate(), X, Sse41;
    Pextrw "pextrw" 0x66_0f_c5, UNARY.from(Register).to(General(4)).immediate(), X, Sse2;
    Pextrd "pextrd" 0x66_3a_16, OUT.from(General(4)).immediate(), X, Sse41;
    Pextrq "pextrq" W | 0x66_3a_16, OUT.from(General(8)).immediate(), X, Sse41;
    Pmovmskb "pmovmskb" 0x66_0f_d7, UNARY.from(Register).to(General(4)), IY, Sse2;
    Movmskps "movmskps" 0x0f_50, UNARY.from(Register).to(General(4)), FY, Sse2;
    Movmskpd "movmskpd" 0x66_0f_50, UNARY.from(Register).to(General(4)), FY, Sse2;
    Vpbroadcastb "vpbroadcastb" 0x66_38_78, UNARY.from(Low(1)), BZ, Avx2;
    Vpbroadcastw "vpbroadcastw" 0x66_38_79, UNARY.from(Low(2)), BZ, Avx2;
    Vpbroadcastd "vpbroadcastd" 0x66_38_58, UNARY.from(Low(4)), IZ, Avx2;
    Vpbroadcastq "vpbroadcastq" EVEX_W | 0x66_38_59, UNARY.from(Low(8)), IZ, Avx2;
    Vbroadcastss "vbroadcastss" 0x66_38_18, UNARY.from(Low(4)), IZ, Avx2;
    Vbroadcastsd "vbroadcastsd" EVEX_W | 0x66_38_19, UNARY.from(Low(8)), YZ, Avx2;
    Vinsertf128 "vinsertf128" 0x66_3a_18, BINARY.from(Half).immediate(), Y, Avx;
    Vextractf128 "vextractf128" 0x66_3a_19, OUT.from(Half).immediate(), Y, Avx;
    Vinsertf64x4 "vinsertf64x4" W | 0x66_3a_1a, BINARY.from(Half).immediate(), Z, Avx512f;
    Vextractf64x4 "vextractf64x4" W | 0x66_3a_1b, OUT.from(Half).immediate(), Z, Avx512f;

    // Shuffles.
    Punpcklbw "punpcklbw" 0x66_0f_60, BINARY, BZ, Sse2;
    Punpcklwd "punpcklwd" 0x66_0f_61, BINARY, BZ, Sse2;
    Punpckldq "punpckldq" 0x66_0f_62, BINARY, IZ, Sse2;
    Punpcklqdq "punpcklqdq" EVEX_W | 0x66_0f_6c, BINARY, IZ, Sse2;
    Punpckhbw "punpckhbw" 0x66_0f_68, BINARY, BZ, Sse2;
    Punpckhwd "punpckhwd" 0x66_0f_69, BINARY, BZ, Sse2;
    Punpckhdq "punpckhdq" 0x66_0f_6a, BINARY, IZ, Sse2;
    Punpckhqdq "punpckhqdq" EVEX_W | 0x66_0f_6d, BINARY, IZ, Sse2;
    Unpcklps "unpcklps" 0x0f_14, BINARY, FZ, Sse2;
    Unpckhps "unpckhps" 0x0f_15, BINARY, FZ, Sse2;
    Unpcklpd "unpcklpd" EVEX_W | 0x66_0f_14, BINARY, FZ, Sse2;
    Unpckhpd "unpckhpd" EVEX_W | 0x66_0f_15, BINARY, FZ, Sse2;
    Shufps "shufps" 0x0f_c6, BINARY.immediate(), FZ, Sse2;
    Shufpd "shufpd" EVEX_W | 0x66_0f_c6, BINARY.immediate(), FZ, Sse2;
    Pshufd "pshufd" 0x66_0f_70, UNARY.immediate(), IZ, Sse2;
    Pshuflw "pshuflw" 0xf2_0f_70, UNARY.immediate(), BZ, Sse2;
    Pshufhw "pshufhw" 0xf3_0f_70, UNARY.immediate(), BZ, Sse2;
    Pshufb "pshufb" 0x66_38_00, BINARY, BZ, Ssse3;
    Palignr "palignr" 0x66_3a_0f, BINARY.immediate(), BZ, Ssse3;
    Psrldq "psrldq" 0x66_0f_73, shift(3), BZ, Sse2;
    Pslldq "pslldq" 0x66_0f_73, shift(7), BZ, Sse2;
    Blendps "blendps" 0x66_3a_0c, BINARY.immediate(), FY, Sse41;
    Blendpd "blendpd" 0x66_3a_0d, BINARY.immediate(), FY, Sse41;
    Pblendw "pblendw" 0x66_3a_0e, BINARY.immediate(), IY, Sse41;
    Blendvps "blendvps" 0x66_38_14, blend(0x4a), FY, Sse41;
    Blendvpd "blendvpd" 0x66_38_15, blend(0x4b), FY, Sse41;
    Pblendvb "pblendvb" 0x66_38_10, blend(0x4c), IY, Sse41;
    Vpermilps "vpermilps" 0x66_38_0c, BINARY, FZ, Avx;
    Vpermilpd "vpermilpd" EVEX_W | 0x66_38_0d, BINARY, FZ, Avx;
    VpermilpsBy "vpermilps" 0x66_3a_04, UNARY.immediate(), FZ, Avx;
    VpermilpdBy "vpermilpd" EVEX_W | 0x66_3a_05, UNARY.immediate(), FZ, Avx;
    Vperm2f128 "vperm2f128" 0x66_3a_06, BINARY.immediate(), Y, Avx;
    Vpermq "vpermq" W | 0x66_3a_00, UNARY.immediate(), YZ, Avx2;
    Vpermd "vpermd" 0x66_38_36, BINARY, YZ, Avx2;
    Vshufi32x4 "vshufi32x4" 0x66_3a_43, BINARY.immediate(), Z, Avx512f;
    Vpermt2d "vpermt2d" 0x66_38_7e, ACCUMULATE, EVEX, Avx512f;
    Vpermt2q "vpermt2q" W | 0x66_38_7e, ACCUMULATE, EVEX, Avx512f;
    Packsswb "packsswb" 0x66_0f_63, BINARY, BZ, Sse2;
    Packssdw "packssdw" 0x66_0f_6b, BINARY, BZ, Sse2;
    Packuswb "packuswb" 0x66_0f_67, BINARY, BZ, Sse2;
    Packusdw "packusdw" 0x66_38_2b, BINARY, BZ, Sse41;

    // Bits.
    Pand "pand" 0x66_0f_db, COMMUTING, IY, Sse2;
    Pandn "pandn" 0x66_0f_df, BINARY, IY, Sse2;
    Por "por" 0x66_0f_eb, COMMUTING, IY, Sse2;
    Pxor "pxor" 0x66_0f_ef, COMMUTING, IY, Sse2;
    Andps "andps" 0x0f_54, COMMUTING, FY, Sse2;
    Andnps "andnps" 0x0f_55, BINARY, FY, Sse2;
    Orps "orps" 0x0f_56, COMMUTING, FY, Sse2;
    Xorps "xorps" 0x0f_57, COMMUTING, FY, Sse2;
    Vpandd "vpandd" 0x66_0f_db, COMMUTING, EVEX, Avx512f;
    Vpandnd "vpandnd" 0x66_0f_df, BINARY, EVEX, Avx512f;
    Vpord "vpord" 0x66_0f_eb, COMMUTING, EVEX, Avx512f;
    Vpxord "vpxord" 0x66_0f_ef, COMMUTING, EVEX, Avx512f;
    Vpternlogd "vpternlogd" 0x66_3a_25, ACCUMULATE.immediate(), EVEX, Avx512f;
    PsllwBy "psllw" 0x66_0f_71, shift(6), BZ, Sse2;
    PslldBy "pslld" 0x66_0f_72, shift(6), IZ, Sse2;
    PsllqBy "psllq" EVEX_W | 0x66_0f_73, shift(6), IZ, Sse2;
    PsrlwBy "psrlw" 0x66_0f_71, shift(2), BZ, Sse2;
    PsrldBy "psrld" 0x66_0f_72, shift(2), IZ, Sse2;
    PsrlqBy "psrlq" EVEX_W | 0x66_0f_73, shift(2), IZ, Sse2;
    PsrawBy "psraw" 0x66_0f_71, shift(4), BZ, Sse2;
    PsradBy "psrad" 0x66_0f_72, shift(4), IZ, Sse2;
    VpsraqBy "vpsraq" W | 0x66_0f_72, shift(4), EVEX, Avx512f;
    Vprold "vprold" 0x66_0f_72, shift(1), EVEX, Avx512f;
    Vprolq "vprolq" W | 0x66_0f_72, shift(1), EVEX, Avx512f;
    Psllw "psllw" 0x66_0f_f1, BINARY.from(Low(16)), BZ, Sse2;
    Pslld "pslld" 0x66_0f_f2, BINARY.from(Low(16)), IZ, Sse2;
    Psllq "psllq" EVEX_W | 0x66_0f_f3, BINARY.from(Low(16)), IZ, Sse2;
    Psrlw "psrlw" 0x66_0f_d1, BINARY.from(Low(16)), BZ, Sse2;
    Psrld "psrld" 0x66_0f_d2, BINARY.from(Low(16)), IZ, Sse2;
    Psrlq "psrlq" EVEX_W | 0x66_0f_d3, BINARY.from(Low(16)), IZ, Sse2;
    Psraw "psraw" 0x66_0f_e1, BINARY.from(Low(16)), BZ, Sse2;
    Psrad "psrad" 0x66_0f_e2, BINARY.from(Low(16)), IZ, Sse2;
    Vpsllvd "vpsllvd" 0x66_38_47, BINARY, IZ, Avx2;
    Vpsllvq "vpsllvq" W | 0x66_38_47, BINARY, IZ, Avx2;
    Vpsrlvd "vpsrlvd" 0x66_38_45, BINARY, IZ, Avx2;
    Vpsrlvq "vpsrlvq" W | 0x66_38_45, BINARY, IZ, Avx2;
    Vpsravd "vpsravd" 0x66_38_46, BINARY, IZ, Avx2;

    // Integer arithmetic.
    Paddb "paddb" 0x66_0f_fc, COMMUTING, BZ, Sse2;
    Paddw "paddw" 0x66_0f_fd, COMMUTING, BZ, Sse2;
    Paddd "paddd" 0x66_0f_fe, COMMUTING, IZ, Sse2;
    Paddq "paddq" EVEX_W | 0x66_0f_d4, COMMUTING, IZ, Sse2;
    Psubb "psubb" 0x66_0f_f8, BINARY, BZ, Sse2;
    Psubw "psubw" 0x66_0f_f9, BINARY, BZ, Sse2;
    Psubd "psubd" 0x66_0f_fa, BINARY, IZ, Sse2;
    Psubq "psubq" EVEX_W | 0x66_0f_fb, BINARY, IZ, Sse2;
    Paddsb "paddsb" 0x66_0f_ec, COMMUTING, BZ, Sse2;
    Paddsw "paddsw" 0x66_0f_ed, COMMUTING, BZ, Sse2;
    Paddusb "paddusb" 0x66_0f_dc, COMMUTING, BZ, Sse2;
    Paddusw "paddusw" 0x66_0f_dd, COMMUTING, BZ, Sse2;
    Psubsb "psubsb" 0x66_0f_e8, BINARY, BZ, Sse2;
    Psubsw "psubsw" 0x66_0f_e9, BINARY, BZ, Sse2;
    Psubusb "psubusb" 0x66_0f_d8, BINARY, BZ, Sse2;
    Psubusw "psubusw" 0x66_0f_d9, BINARY, BZ, Sse2;
    Pmullw "pmullw" 0x66_0f_d5, COMMUTING, BZ, Sse2;
    Pmulld "pmulld" 0x66_38_40, COMMUTING, IZ, Sse41;
    Pmulhw "pmulhw" 0x66_0f_e5, COMMUTING, BZ, Sse2;
    Pmulhuw "pmulhuw" 0x66_0f_e4, COMMUTING, BZ, Sse2;
    Pmulhrsw "pmulhrsw" 0x66_38_0b, COMMUTING, BZ, Ssse3;
    Pmuludq "pmuludq" EVEX_W | 0x66_0f_f4, COMMUTING, IZ, Sse2;
    Pmuldq "pmuldq" EVEX_W | 0x66_38_28, COMMUTING, IZ, Sse41;
    Pmaddwd "pmaddwd" 0x66_0f_f5, COMMUTING, BZ, Sse2;
    Pmaddubsw "pmaddubsw" 0x66_38_04, BINARY, BZ, Ssse3;
    Psadbw "psadbw" 0x66_0f_f6, COMMUTING, BZ, Sse2;
    Mpsadbw "mpsadbw" 0x66_3a_42, BINARY.immediate(), IY, Sse41;
    Pavgb "pavgb" 0x66_0f_e0, COMMUTING, BZ, Sse2;
    Pavgw "pavgw" 0x66_0f_e3, COMMUTING, BZ, Sse2;
    Pabsb "pabsb" 0x66_38_1c, UNARY, BZ, Ssse3;
    Pabsw "pabsw" 0x66_38_1d, UNARY, BZ, Ssse3;
    Pabsd "pabsd" 0x66_38_1e, UNARY, IZ, Ssse3;
    Psignb "psignb" 0x66_38_08, BINARY, IY, Ssse3;
    Psignw "psignw" 0x66_38_09, BINARY, IY, Ssse3;
    Psignd "psignd" 0x66_38_0a, BINARY, IY, Ssse3;
    Phaddw "phaddw" 0x66_38_01, BINARY, IY, Ssse3;
    Phaddd "phaddd" 0x66_38_02, BINARY, IY, Ssse3;
    Phaddsw "phaddsw" 0x66_38_03, BINARY, IY, Ssse3;
    Phsubw "phsubw" 0x66_38_05, BINARY, IY, Ssse3;
    Phsubd "phsubd" 0x66_38_06, BINARY, IY, Ssse3;
    Phsubsw "phsubsw" 0x66_38_07, BINARY, IY, Ssse3;
    Phminposuw "phminposuw" 0x66_38_41, UNARY, X, Sse41;
    Pminsb "pminsb" 0x66_38_38, COMMUTING, BZ, Sse41;
    Pminsw "pminsw" 0x66_0f_ea, COMMUTING, BZ, Sse2;
    Pminsd "pminsd" 0x66_38_39, COMMUTING, IZ, Sse41;
    Pminub "pminub" 0x66_0f_da, COMMUTING, BZ, Sse2;
    Pminuw "pminuw" 0x66_38_3a, COMMUTING, BZ, Sse41;
    Pminud "pminud" 0x66_38_3b, COMMUTING, IZ, Sse41;
    Pmaxsb "pmaxsb" 0x66_38_3c, COMMUTING, BZ, Sse41;
    Pmaxsw "pmaxsw" 0x66_0f_ee, COMMUTING, BZ, Sse2;
    Pmaxsd "pmaxsd" 0x66_38_3d, COMMUTING, IZ, Sse41;
    Pmaxub "pmaxub" 0x66_0f_de, COMMUTING, BZ, Sse2;
    Pmaxuw "pmaxuw" 0x66_38_3e, COMMUTING, BZ, Sse41;
    Pmaxud "pmaxud" 0x66_38_3f, COMMUTING, IZ, Sse41;
    Pcmpeqb "pcmpeqb" 0x66_0f_74, COMMUTING, IY, Sse2;
    Pcmpeqw "pcmpeqw" 0x66_0f_75, COMMUTING, IY, Sse2;
    Pcmpeqd "pcmpeqd" 0x66_0f_76, COMMUTING, IY, Sse2;
    Pcmpeqq "pcmpeqq" 0x66_38_29, COMMUTING, IY, Sse41;
    Pcmpgtb "pcmpgtb" 0x66_0f_64, BINARY, IY, Sse2;
    Pcmpgtw "pcmpgtw" 0x66_0f_65, BINARY, IY, Sse2;
    Pcmpgtd "pcmpgtd" 0x66_0f_66, BINARY, IY, Sse2;
    Pcmpgtq "pcmpgtq" 0x66_38_37, BINARY, IY, Sse42;
    VpdpbusdVex "{vex} vpdpbusd" 0x66_38_50, ACCUMULATE, IY, AvxVnni;
    Vpdpbusd "vpdpbusd" 0x66_38_50, ACCUMULATE, EVEX, Avx512vnni;

    // Conversions.
    Pmovsxbw "pmovsxbw" 0x66_38_20, UNARY.from(Half), BZ, Sse41;
    Pmovsxbd "pmovsxbd" 0x66_38_21, UNARY.from(Quarter), IZ, Sse41;
    Pmovsxbq "pmovsxbq" 0x66_38_22, UNARY.from(Eighth), IZ, Sse41;
    Pmovsxwd "pmovsxwd" 0x66_38_23, UNARY.from(Half), IZ, Sse41;
    Pmovsxwq "pmovsxwq" 0x66_38_24, UNARY.from(Quarter), IZ, Sse41;
    Pmovsxdq "pmovsxdq" 0x66_38_25, UNARY.from(Half), IZ, Sse41;
    Pmovzxbw "pmovzxbw" 0x66_38_30, UNARY.from(Half), BZ, Sse41;
    Pmovzxbd "pmovzxbd" 0x66_38_31, UNARY.from(Quarter), IZ, Sse41;
    Pmovzxbq "pmovzxbq" 0x66_38_32, UNARY.from(Eighth), IZ, Sse41;
    Pmovzxwd "pmovzxwd" 0x66_38_33, UNARY.from(Half), IZ, Sse41;
    Pmovzxwq "pmovzxwq" 0x66_38_34, UNARY.from(Quarter), IZ, Sse41;
    Pmovzxdq "pmovzxdq" 0x66_38_35, UNARY.from(Half), IZ, Sse41;
    Cvtdq2ps "cvtdq2ps" 0x0f_5b, UNARY, FZ, Sse2;
    Cvtps2dq "cvtps2dq" 0x66_0f_5b, UNARY, FZ, Sse2;
    Cvttps2dq "cvttps2dq" 0xf3_0f_5b, UNARY, FZ, Sse2;
    Cvtdq2pd "cvtdq2pd" 0xf3_0f_e6, UNARY.from(Half), FZ, Sse2;
    Cvtps2pd "cvtps2pd" 0x0f_5a, UNARY.from(Half), FZ, Sse2;
    Cvtpd2dq "cvtpd2dq" EVEX_W | 0xf2_0f_e6, UNARY.from(Register).to(Half), FZ, Sse2;
    Cvttpd2dq "cvttpd2dq" EVEX_W | 0x66_0f_e6, UNARY.from(Register).to(Half), FZ, Sse2;
    Cvtpd2ps "cvtpd2ps" EVEX_W | 0x66_0f_5a, UNARY.from(Register).to(Half), FZ, Sse2;
    Cvtss2sd "cvtss2sd" 0xf3_0f_5a, BINARY.from(Low(4)), X, Sse2;
    Cvtsd2ss "cvtsd2ss" 0xf2_0f_5a, BINARY.from(Low(8)), X, Sse2;
    Cvtsi2ssl "cvtsi2ssl" 0xf3_0f_2a, BINARY.from(General(4)), X, Sse2;
    Cvtss2sil "cvtss2sil" 0xf3_0f_2d, UNARY.from(Low(4)).to(General(4)), X, Sse2;
    Cvttss2sil "cvttss2sil" 0xf3_0f_2c, UNARY.from(Low(4)).to(General(4)), X, Sse2;
    Cvtsi2ssq "cvtsi2ssq" W | 0xf3_0f_2a, BINARY.from(General(8)), X, Sse2;
    Cvtss2siq "cvtss2siq" W | 0xf3_0f_2d, UNARY.from(Low(4)).to(General(8)), X, Sse2;
    Cvttss2siq "cvttss2siq" W | 0xf3_0f_2c, UNARY.from(Low(4)).to(General(8)), X, Sse2;
    Cvtsi2sdl "cvtsi2sdl" 0xf2_0f_2a, BINARY.from(General(4)), X, Sse2;
    Cvtsd2sil "cvtsd2sil" 0xf2_0f_2d, UNARY.from(Low(8)).to(General(4)), X, Sse2;
    Cvttsd2sil "cvttsd2sil" 0xf2_0f_2c, UNARY.from(Low(8)).to(General(4)), X, Sse2;
    Cvtsi2sdq "cvtsi2sdq" W | 0xf2_0f_2a, BINARY.from(General(8)), X, Sse2;
    Cvtsd2siq "cvtsd2siq" W | 0xf2_0f_2d, UNARY.from(Low(8)).to(General(8)), X, Sse2;
    Cvttsd2siq "cvttsd2siq" W | 0xf2_0f_2c, UNARY.from(Low(8)).to(General(8)), X, Sse2;

    // Floating-point arithmetic.
    Addps "addps" 0x0f_58, COMMUTING, FZ, Sse2;
    Addpd "addpd" EVEX_W | 0x66_0f_58, COMMUTING, FZ, Sse2;
    Addss "addss" 0xf3_0f_58, BINARY.from(Low(4)), X, Sse2;
    Addsd "addsd" 0xf2_0f_58, BINARY.from(Low(8)), X, Sse2;
    Mulps "mulps" 0x0f_59, COMMUTING, FZ, Sse2;
    Mulpd "mulpd" EVEX_W | 0x66_0f_59, COMMUTING, FZ, Sse2;
    Mulss "mulss" 0xf3_0f_59, BINARY.from(Low(4)), X, Sse2;
    Mulsd "mulsd" 0xf2_0f_59, BINARY.from(Low(8)), X, Sse2;
    Subps "subps" 0x0f_5c, BINARY, FZ, Sse2;
    Subpd "subpd" EVEX_W | 0x66_0f_5c, BINARY, FZ, Sse2;
    Subss "subss" 0xf3_0f_5c, BINARY.from(Low(4)), X, Sse2;
    Subsd "subsd" 0xf2_0f_5c, BINARY.from(Low(8)), X, Sse2;
    Minps "minps" 0x0f_5d, BINARY, FZ, Sse2;
    Minpd "minpd" EVEX_W | 0x66_0f_5d, BINARY, FZ, Sse2;
    Minss "minss" 0xf3_0f_5d, BINARY.from(Low(4)), X, Sse2;
    Minsd "minsd" 0xf2_0f_5d, BINARY.from(Low(8)), X, Sse2;
    Divps "divps" 0x0f_5e, BINARY, FZ, Sse2;
    Divpd "divpd" EVEX_W | 0x66_0f_5e, BINARY, FZ, Sse2;
    Divss "divss" 0xf3_0f_5e, BINARY.from(Low(4)), X, Sse2;
    Divsd "divsd" 0xf2_0f_5e, BINARY.from(Low(8)), X, Sse2;
    Maxps "maxps" 0x0f_5f, BINARY, FZ, Sse2;
    Maxpd "maxpd" EVEX_W | 0x66_0f_5f, BINARY, FZ, Sse2;
    Maxss "maxss" 0xf3_0f_5f, BINARY.from(Low(4)), X, Sse2;
    Maxsd "maxsd" 0xf2_0f_5f, BINARY.from(Low(8)), X, Sse2;
    Sqrtps "sqrtps" 0x0f_51, UNARY, FZ, Sse2;
    Sqrtpd "sqrtpd" EVEX_W | 0x66_0f_51, UNARY, FZ, Sse2;
    Sqrtss "sqrtss" 0xf3_0f_51, BINARY.from(Low(4)), X, Sse2;
    Sqrtsd "sqrtsd" 0xf2_0f_51, BINARY.from(Low(8)), X, Sse2;
    Rsqrtps "rsqrtps" 0x0f_52, UNARY, FY, Sse2;
    Rsqrtss "rsqrtss" 0xf3_0f_52, BINARY.from(Low(4)), X, Sse2;
    Rcpps "rcpps" 0x0f_53, UNARY, FY, Sse2;
    Rcpss "rcpss" 0xf3_0f_53, BINARY.from(Low(4)), X, Sse2;
    Cmpps "cmpps" 0x0f_c2, BINARY.immediate(), FY, Sse2;
    Cmppd "cmppd" 0x66_0f_c2, BINARY.immediate(), FY, Sse2;
    Cmpss "cmpss" 0xf3_0f_c2, BINARY.from(Low(4)).immediate(), X, Sse2;
    Cmpsd "cmpsd" 0xf2_0f_c2, BINARY.from(Low(8)).immediate(), X, Sse2;
    Ucomiss "ucomiss" 0x0f_2e, TEST.from(Low(4)), X, Sse2;
    Ucomisd "ucomisd" 0x66_0f_2e, TEST.from(Low(8)), X, Sse2;
    Comiss "comiss" 0x0f_2f, TEST.from(Low(4)), X, Sse2;
    Comisd "comisd" 0x66_0f_2f, TEST.from(Low(8)), X, Sse2;
    Addsubps "addsubps" 0xf2_0f_d0, BINARY, FY, Sse3;
    Addsubpd "addsubpd" 0x66_0f_d0, BINARY, FY, Sse3;
    Haddps "haddps" 0xf2_0f_7c, BINARY, FY, Sse3;
    Haddpd "haddpd" 0x66_0f_7c, BINARY, FY, Sse3;
    Hsubps "hsubps" 0xf2_0f_7d, BINARY, FY, Sse3;
    Hsubpd "hsubpd" 0x66_0f_7d, BINARY, FY, Sse3;
    Roundps "roundps" 0x66_3a_08, UNARY.immediate(), FY, Sse41;
    Roundpd "roundpd" 0x66_3a_09, UNARY.immediate(), FY, Sse41;
    Roundss "roundss" 0x66_3a_0a, BINARY.from(Low(4)).immediate(), X, Sse41;
    Roundsd "roundsd" 0x66_3a_0b, BINARY.from(Low(8)).immediate(), X, Sse41;
    Dpps "dpps" 0x66_3a_40, BINARY.immediate(), FY, Sse41;
    Dppd "dppd" 0x66_3a_41, BINARY.immediate(), X, Sse41;

    // Fused. With 213 it is `first * extra + source`, and with 231 `extra * source + first`.
    Vfmadd213ps "vfmadd213ps" 0x66_38_a8, ACCUMULATE, FY, Fma;
    Vfmadd213pd "vfmadd213pd" W | 0x66_38_a8, ACCUMULATE, FY, Fma;
    Vfmadd213ss "vfmadd213ss" 0x66_38_a9, ACCUMULATE.from(Low(4)), X, Fma;
    Vfmadd213sd "vfmadd213sd" W | 0x66_38_a9, ACCUMULATE.from(Low(8)), X, Fma;
    Vfmsub213ps "vfmsub213ps" 0x66_38_aa, ACCUMULATE, FY, Fma;
    Vfmsub213pd "vfmsub213pd" W | 0x66_38_aa, ACCUMULATE, FY, Fma;
    Vfmsub213ss "vfmsub213ss" 0x66_38_ab, ACCUMULATE.from(Low(4)), X, Fma;
    Vfmsub213sd "vfmsub213sd" W | 0x66_38_ab, ACCUMULATE.from(Low(8)), X, Fma;
    Vfnmadd213ps "vfnmadd213ps" 0x66_38_ac, ACCUMULATE, FY, Fma;
    Vfnmadd213pd "vfnmadd213pd" W | 0x66_38_ac, ACCUMULATE, FY, Fma;
    Vfnmadd213ss "vfnmadd213ss" 0x66_38_ad, ACCUMULATE.from(Low(4)), X, Fma;
    Vfnmadd213sd "vfnmadd213sd" W | 0x66_38_ad, ACCUMULATE.from(Low(8)), X, Fma;
    Vfnmsub213ps "vfnmsub213ps" 0x66_38_ae, ACCUMULATE, FY, Fma;
    Vfnmsub213pd "vfnmsub213pd" W | 0x66_38_ae, ACCUMULATE, FY, Fma;
    Vfnmsub213ss "vfnmsub213ss" 0x66_38_af, ACCUMULATE.from(Low(4)), X, Fma;
    Vfnmsub213sd "vfnmsub213sd" W | 0x66_38_af, ACCUMULATE.from(Low(8)), X, Fma;
    Vfmadd231ps "vfmadd231ps" 0x66_38_b8, ACCUMULATE, FY, Fma;
    Vfmadd231pd "vfmadd231pd" W | 0x66_38_b8, ACCUMULATE, FY, Fma;
    Vfmadd231ss "vfmadd231ss" 0x66_38_b9, ACCUMULATE.from(Low(4)), X, Fma;
    Vfmadd231sd "vfmadd231sd" W | 0x66_38_b9, ACCUMULATE.from(Low(8)), X, Fma;
    Vfnmadd231ps "vfnmadd231ps" 0x66_38_bc, ACCUMULATE, FY, Fma;
    Vfnmadd231pd "vfnmadd231pd" W | 0x66_38_bc, ACCUMULATE, FY, Fma;
    Vfnmadd231ss "vfnmadd231ss" 0x66_38_bd, ACCUMULATE.from(Low(4)), X, Fma;
    Vfnmadd231sd "vfnmadd231sd" W | 0x66_38_bd, ACCUMULATE.from(Low(8)), X, Fma;
    Vfmsub231ps "vfmsub231ps" 0x66_38_ba, ACCUMULATE, FY, Fma;
    Vfmsub231pd "vfmsub231pd" W | 0x66_38_ba, ACCUMULATE, FY, Fma;
    Vfmsub231ss "vfmsub231ss" 0x66_38_bb, ACCUMULATE.from(Low(4)), X, Fma;
    Vfmsub231sd "vfmsub231sd" W | 0x66_38_bb, ACCUMULATE.from(Low(8)), X, Fma;
    Vfmaddsub213ps "vfmaddsub213ps" 0x66_38_a6, ACCUMULATE, FY, Fma;
    Vfmaddsub213pd "vfmaddsub213pd" W | 0x66_38_a6, ACCUMULATE, FY, Fma;
    Vfmsubadd213ps "vfmsubadd213ps" 0x66_38_a7, ACCUMULATE, FY, Fma;
    Vfmsubadd213pd "vfmsubadd213pd" W | 0x66_38_a7, ACCUMULATE, FY, Fma;

    // Cryptography and checksums.
    Aesenc "aesenc" 0x66_38_dc, BINARY, X, Aes;
    Aesenclast "aesenclast" 0x66_38_dd, BINARY, X, Aes;
    Aesdec "aesdec" 0x66_38_de, BINARY, X, Aes;
    Aesdeclast "aesdeclast" 0x66_38_df, BINARY, X, Aes;
    Aesimc "aesimc" 0x66_38_db, UNARY, X, Aes;
    Aeskeygenassist "aeskeygenassist" 0x66_3a_df, UNARY.immediate(), X, Aes;
    Pclmulqdq "pclmulqdq" 0x66_3a_44, BINARY.immediate(), CARRYLESS, Pclmul;
    Crc32b "crc32b" 0xf2_38_f0, CHECKSUM.from(Byte), X, Sse42;
    Crc32l "crc32l" 0xf2_38_f1, CHECKSUM, X, Sse42;
    Crc32q "crc32q" W | 0xf2_38_f1, CHECKSUM.general(8), X, Sse42;

    // Bit manipulation in general registers.
    Andnl "andnl" 0x38_f2, BINARY.general(4), X, Bmi;
    Andnq "andnq" W | 0x38_f2, BINARY.general(8), X, Bmi;
    Bextrl "bextrl" 0x38_f7, REVERSED.general(4), X, Bmi;
    Bextrq "bextrq" W | 0x38_f7, REVERSED.general(8), X, Bmi;
    Bzhil "bzhil" 0x38_f5, REVERSED.general(4), X, Bmi2;
    Bzhiq "bzhiq" W | 0x38_f5, REVERSED.general(8), X, Bmi2;
    Pdepl "pdepl" 0xf2_38_f5, BINARY.general(4), X, Bmi2;
    Pdepq "pdepq" W | 0xf2_38_f5, BINARY.general(8), X, Bmi2;
    Pextl "pextl" 0xf3_38_f5, BINARY.general(4), X, Bmi2;
    Pextq "pextq" W | 0xf3_38_f5, BINARY.general(8), X, Bmi2;
    Shlxl "shlxl" 0x66_38_f7, REVERSED.general(4), X, Bmi2;
    Shlxq "shlxq" W | 0x66_38_f7, REVERSED.general(8), X, Bmi2;
    Shrxl "shrxl" 0xf2_38_f7, REVERSED.general(4), X, Bmi2;
    Shrxq "shrxq" W | 0xf2_38_f7, REVERSED.general(8), X, Bmi2;
    Sarxl "sarxl" 0xf3_38_f7, REVERSED.general(4), X, Bmi2;
    Sarxq "sarxq" W | 0xf3_38_f7, REVERSED.general(8), X, Bmi2;
    Rorxl "rorxl" 0xf2_3a_f0, UNARY.immediate().general(4), X, Bmi2;
    Rorxq "rorxq" W | 0xf2_3a_f0, UNARY.immediate().general(8), X, Bmi2;
}
