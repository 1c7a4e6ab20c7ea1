//! The targets, and one description of each. The stages ask the description for a fact, rather
//! than test which target they have.

use crate::named::named_enum;
use crate::{Features, Ty};

named_enum! {
    /// A machine that quadruples can be compiled for.
    Arch {
        Vm = "vm",
        X86_64 = "x86_64",
        Riscv64 = "riscv64",
    }
}

impl Arch {
    pub fn description(self) -> &'static TargetDescription {
        match self {
            Arch::Vm => &VM,
            Arch::X86_64 => &X86_64,
            Arch::Riscv64 => &RISCV64,
        }
    }

    /// The widest vector that its registers hold, for a function with these features.
    pub fn widest_vector(self, features: Features) -> Option<Ty> {
        Ty::vector(features.vector_bytes()).filter(|_| self.description().has_vectors)
    }

    /// Whether its code runs on a processor under Linux, with threads, glibc and ELF files.
    pub fn is_native(self) -> bool {
        self.description().is_native
    }
}

/// All that differs between targets outside their back ends. Every target is little-endian and
/// LP64, so the sizes of the other C types are not listed.
pub struct TargetDescription {
    pub triple: &'static str,
    is_native: bool,
    /// The predefined macros that name the machine, each with its value.
    pub macros: &'static [(&'static str, &'static str)],
    /// The Debian package that holds the C library's headers, unless they are built into svc.
    pub header_package: Option<&'static str>,
    /// What begins a comment in its assembly text.
    pub comment_mark: char,

    // C's types.
    pub char_is_signed: bool,
    pub long_double: LongDouble,
    pub va_list: VaList,
    /// A vector is aligned to its size, but to no more than this.
    pub largest_vector_alignment: u32,
    /// The alignment that the psABI promises for an array variable of 16 bytes or more.
    pub large_array_alignment: u32,

    // What the machine does, or does cheaply.
    /// Whether code that was just written to memory can run without a flush of the cache.
    pub has_coherent_code_cache: bool,
    pub has_conditional_move: bool,
    pub has_vectors: bool,
    /// Whether a load or store can add an index that is scaled by 1, 2, 4 or 8.
    pub has_scaled_index: bool,
    pub has_fast_unaligned_access: bool,
    /// Whether a 32-bit result is extended by its sign for nothing, rather than by zeros.
    pub extends_by_sign: bool,
}

/// The format of `long double`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LongDouble {
    Binary64,
    /// Eighty bits, padded to 16 bytes.
    X87,
    Binary128,
}

/// The type of `va_list`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VaList {
    CharPointer,
    VoidPointer,
    /// An array of one struct, which walks the saved registers and then the stack.
    RegisterSaveArea,
}

static VM: TargetDescription = TargetDescription {
    triple: "vm-unknown-none",
    is_native: false,
    macros: &[("__svm__", "1"), ("__STDC_IEC_559__", "1"), ("__STDC_ISO_10646__", "201706L")],
    header_package: None,
    comment_mark: ';',
    char_is_signed: true,
    long_double: LongDouble::Binary64,
    va_list: VaList::CharPointer,
    // Stored VM objects have this layout, and must link with new ones.
    largest_vector_alignment: 16,
    large_array_alignment: 1,
    has_coherent_code_cache: true,
    has_conditional_move: true,
    has_vectors: false,
    has_scaled_index: true,
    has_fast_unaligned_access: true,
    extends_by_sign: false,
};

static X86_64: TargetDescription = TargetDescription {
    triple: "x86_64-linux-gnu",
    is_native: true,
    macros: &[
        ("__x86_64", "1"),
        ("__x86_64__", "1"),
        ("__amd64", "1"),
        ("__amd64__", "1"),
        ("__SSE__", "1"),
        ("__SSE2__", "1"),
        ("__SSE_MATH__", "1"),
        ("__SSE2_MATH__", "1"),
        ("__SIZEOF_FLOAT80__", "16"),
        ("__SIZEOF_FLOAT128__", "16"),
        ("__GCC_ASM_FLAG_OUTPUTS__", "1"),
    ],
    header_package: Some("libc6-dev"),
    comment_mark: '#',
    char_is_signed: true,
    long_double: LongDouble::X87,
    va_list: VaList::RegisterSaveArea,
    largest_vector_alignment: u32::MAX,
    large_array_alignment: 16,
    has_coherent_code_cache: true,
    has_conditional_move: true,
    has_vectors: true,
    has_scaled_index: true,
    has_fast_unaligned_access: true,
    extends_by_sign: false,
};

static RISCV64: TargetDescription = TargetDescription {
    triple: "riscv64-linux-gnu",
    is_native: true,
    macros: &[
        ("__riscv", "1"),
        ("__riscv_xlen", "64"),
        ("__riscv_flen", "64"),
        ("__riscv_mul", "1"),
        ("__riscv_div", "1"),
        ("__riscv_muldiv", "1"),
        ("__riscv_atomic", "1"),
        ("__riscv_fdiv", "1"),
        ("__riscv_fsqrt", "1"),
        ("__riscv_compressed", "1"),
        ("__riscv_float_abi_double", "1"),
        ("__riscv_cmodel_medany", "1"),
    ],
    header_package: Some("libc6-dev-riscv64-cross"),
    comment_mark: '#',
    char_is_signed: false,
    long_double: LongDouble::Binary128,
    va_list: VaList::VoidPointer,
    largest_vector_alignment: u32::MAX,
    large_array_alignment: 1,
    has_coherent_code_cache: false,
    has_conditional_move: false,
    has_vectors: false,
    has_scaled_index: false,
    has_fast_unaligned_access: false,
    extends_by_sign: true,
};
