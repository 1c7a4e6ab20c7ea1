//! The targets, and one description of each. The stages ask the description for a fact, rather
//! than test which target they have.

use crate::named::named_enum;
use crate::{Feature, Features, Ty};

named_enum! {
    /// A machine that quadruples can be compiled for.
    Arch {
        Vm = "vm",
        X86_64 = "x86_64",
        Riscv64 = "riscv64",
        Aarch64 = "aarch64",
    }
}

impl Arch {
    pub fn description(self) -> &'static TargetDescription {
        match self {
            Arch::Vm => &VM,
            Arch::X86_64 => &X86_64,
            Arch::Riscv64 => &RISCV64,
            Arch::Aarch64 => &AARCH64,
        }
    }

    /// The widest vector that its registers hold, for a function with these features.
    pub fn widest_vector(self, features: Features) -> Option<Ty> {
        Ty::vector(features.vector_bytes()).filter(|_| self.description().has_vectors)
    }

    /// The features of the x86-64 whose vector instructions are most like those of a function with
    /// these. The vectorizer judges its code by them.
    pub fn comparable_features(self, features: Features) -> Features {
        if self == Arch::Aarch64 { Features::NONE.with(Feature::Sse42) } else { features }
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
    /// What Debian calls the machine in the names of its packages, unless svc needs none.
    pub debian_name: Option<&'static str>,
    pub assembly: AssemblySyntax,
    /// The variable that holds the stack's guard, unless that is with the thread's own data.
    pub guard_variable: Option<&'static str>,
    /// The function that `-pg` calls.
    pub call_counter: &'static str,

    // C's types.
    pub char_is_signed: bool,
    pub wchar_is_signed: bool,
    /// Whether a bit-field without a name still aligns its struct.
    pub aligns_to_padding: bool,
    /// The alignment of a `_BitInt` of over 64 bits.
    pub wide_bit_int_alignment: u32,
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

/// What the stages before the back end have to know of a target's assembly text. In a template, `?`
/// stands for a number or for a register's name.
pub struct AssemblySyntax {
    pub comment_mark: &'static str,
    pub jump: &'static str,
    /// The template that gives a number to the `int` operand `@`, and keeps the flags.
    pub set_operand: &'static str,
    /// The templates that copy a register to operand 0, and back.
    pub read_register: &'static str,
    pub write_register: &'static str,
    /// The constraint letters of its own that allow only memory.
    pub memory_letters: &'static str,
    /// The registers that a call keeps, but for the frame pointer.
    pub kept_registers: &'static [&'static str],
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
    /// A struct, which walks two areas of saved registers and then the stack.
    TwoSaveAreas,
}

static VM: TargetDescription = TargetDescription {
    triple: "vm-unknown-none",
    is_native: false,
    macros: &[("__svm__", "1"), ("__STDC_IEC_559__", "1"), ("__STDC_ISO_10646__", "201706L")],
    debian_name: None,
    // Its `asm` statements have no text, so the templates only make such a statement fail.
    assembly: AssemblySyntax { comment_mark: ";", ..X86_64_SYNTAX },
    guard_variable: None,
    call_counter: "",
    wchar_is_signed: true,
    aligns_to_padding: false,
    wide_bit_int_alignment: 8,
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

const X86_64_SYNTAX: AssemblySyntax = AssemblySyntax {
    comment_mark: "#",
    jump: "jmp",
    set_operand: "movl $?, %@",
    read_register: "mov %%?, %0",
    write_register: "mov %0, %%?",
    memory_letters: "",
    kept_registers: &["rbx", "r12", "r13", "r14", "r15"],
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
    debian_name: Some("amd64"),
    assembly: X86_64_SYNTAX,
    guard_variable: None,
    call_counter: "mcount",
    wchar_is_signed: true,
    aligns_to_padding: false,
    wide_bit_int_alignment: 8,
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
    debian_name: Some("riscv64"),
    assembly: AssemblySyntax {
        comment_mark: "#",
        jump: "j",
        set_operand: "li %@, ?",
        read_register: "mv %0, ?",
        write_register: "mv ?, %0",
        memory_letters: "A",
        kept_registers: &[
            "s1", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "fs0", "fs1",
            "fs2", "fs3", "fs4", "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11",
        ],
    },
    guard_variable: Some("__stack_chk_guard"),
    call_counter: "_mcount",
    wchar_is_signed: true,
    aligns_to_padding: false,
    wide_bit_int_alignment: 16,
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

static AARCH64: TargetDescription = TargetDescription {
    triple: "aarch64-linux-gnu",
    is_native: true,
    // `__ARM_NEON` is left out, since it would promise `<arm_neon.h>`.
    macros: &[
        ("__aarch64__", "1"),
        ("__AARCH64EL__", "1"),
        ("__AARCH64_CMODEL_SMALL__", "1"),
        ("__ARM_64BIT_STATE", "1"),
        ("__ARM_ARCH", "8"),
        ("__ARM_ARCH_8A", "1"),
        ("__ARM_ARCH_ISA_A64", "1"),
        ("__ARM_ARCH_PROFILE", "65"),
        ("__ARM_FP", "14"),
        ("__ARM_PCS_AAPCS64", "1"),
        ("__ARM_FEATURE_UNALIGNED", "1"),
        ("__ARM_SIZEOF_WCHAR_T", "4"),
        ("__GCC_ASM_FLAG_OUTPUTS__", "1"),
    ],
    debian_name: Some("arm64"),
    assembly: AssemblySyntax {
        comment_mark: "//",
        jump: "b",
        set_operand: "mov %w@, ?",
        read_register: "mov %0, ?",
        write_register: "mov ?, %0",
        memory_letters: "Q",
        kept_registers: &[
            "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "d8", "d9",
            "d10", "d11", "d12", "d13", "d14", "d15",
        ],
    },
    guard_variable: Some("__stack_chk_guard"),
    call_counter: "_mcount",
    wchar_is_signed: false,
    aligns_to_padding: true,
    wide_bit_int_alignment: 16,
    char_is_signed: false,
    long_double: LongDouble::Binary128,
    va_list: VaList::TwoSaveAreas,
    largest_vector_alignment: 16,
    large_array_alignment: 1,
    has_coherent_code_cache: false,
    has_conditional_move: true,
    has_vectors: true,
    has_scaled_index: true,
    has_fast_unaligned_access: true,
    extends_by_sign: false,
};
