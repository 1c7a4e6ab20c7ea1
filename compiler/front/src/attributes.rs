//! The attributes that svc knows, and what those of a declaration say once the checker has read
//! them.

use svc_ir::{Inlining, Protector, TlsModel, Visibility};

use crate::ast::Name;
use crate::names::Symbol;

/// What svc does about an attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Support {
    Obeyed,
    /// It is a hint or a promise, which a compiler is free to make no use of.
    Hint,
    /// The program is right without it but lacks what it asked for, so there is a warning.
    Missing,
    /// The program would be wrong without it, so there is an error.
    Refused,
}

const KNOWN: [(Support, &str); 4] = [
    (
        Support::Obeyed,
        "alias aligned always_inline cleanup cold common constructor copy deprecated destructor \
         export_name import_name error force_align_arg_pointer format format_arg gnu_inline ifunc maybe_unused mode naked \
         no_instrument_function no_stack_protector nocommon nodiscard noinline noipa noreturn \
         _Noreturn optimize optnone packed retain returns_twice section stack_protect symver \
         target tls_model transparent_union unavailable uninitialized unused used vector_size visibility \
         warn_unused_result warning weak weakref",
    ),
    (
        Support::Hint,
        "access alloc_align alloc_size artificial assume_aligned cdecl cf_check const \
         designated_init externally_visible fallthrough fastcall flatten gcc_struct hot leaf malloc \
         may_alias no_address_safety_analysis no_icf no_profile_instrument_function no_reorder \
         no_sanitize no_sanitize_address no_sanitize_coverage no_sanitize_thread \
         no_sanitize_undefined no_split_stack no_stack_limit noclone nodirect_extern_access nonnull \
         nonstring noplt nothrow pure regparm reproducible returns_nonnull sentinel simd stdcall \
         sysv_abi tainted_args unsequenced warn_if_not_aligned warn_unused",
    ),
    (
        Support::Missing,
        "function_return indirect_branch indirect_return ms_hook_prologue nocf_check noinit \
         patchable_function_entry persistent target_clones zero_call_used_regs",
    ),
    (Support::Refused, "interrupt ms_abi ms_struct no_caller_saved_registers scalar_storage_order"),
];

pub fn support_for(name: &str) -> Option<Support> {
    let row = KNOWN.iter().find(|(_, names)| names.split(' ').any(|known| known == name));
    row.map(|&(support, _)| support)
}

/// What `__has_attribute` gives. `simd` is kept quiet because its intrinsics are missing.
pub fn is_announced(name: &str) -> bool {
    matches!(support_for(name), Some(Support::Obeyed | Support::Hint)) && name != "simd"
}

/// What `__has_c_attribute` gives.
pub fn standard_date(name: &str) -> Option<u32> {
    match name {
        "deprecated" | "fallthrough" | "maybe_unused" => Some(201_904),
        "nodiscard" => Some(202_003),
        "noreturn" | "_Noreturn" => Some(202_202),
        "reproducible" | "unsequenced" => Some(202_207),
        _ => None,
    }
}

/// `internal` promises more than `hidden`, which svc makes no use of.
pub fn visibility_named(name: &str) -> Option<Visibility> {
    if name == "internal" { Some(Visibility::Hidden) } else { Visibility::from_name(name) }
}

/// Says that a function's arguments follow a format. Positions count from 1.
#[derive(Clone, Copy)]
pub struct FormatAttribute {
    pub is_scanf: bool,
    pub format: u16,
    /// 0 if the arguments come in a `va_list`.
    pub first_argument: u16,
}

macro_rules! attributes {
    (flags { $($flag:ident)* } values { $($value:ident: $type:ty,)* }) => {
        #[derive(Clone, Copy, Default)]
        pub struct Attributes {
            $(pub $flag: bool,)*
            $(pub $value: Option<$type>,)*
            pub align: Option<u32>,
        }

        impl Attributes {
            /// Adds those of another declaration of the same thing.
            pub fn merge(&mut self, later: &Attributes) {
                $(self.$flag |= later.$flag;)*
                $(self.$value = later.$value.or(self.$value);)*
                self.align = self.align.max(later.align);
            }
        }
    };
}

attributes! {
    flags {
        is_packed is_weak is_weak_reference is_used is_retained may_be_unused is_noreturn
        returns_twice is_optnone is_cold is_gnu_inline is_deprecated must_use_result is_transparent is_naked
        is_artificial is_unavailable is_unprofiled is_uninitialized realigns translates_format
    }
    values {
        mode: Name,
        vector_size: u32,
        alias: Symbol,
        section: Symbol,
        cleanup: Name,
        constructor: u16,
        destructor: u16,
        inlining: Inlining,
        visibility: Visibility,
        is_common: bool,
        wrapv: bool,
        rounding_math: bool,
        format: FormatAttribute,
        protector: Protector,
        tls_model: TlsModel,
        error: Symbol,
        warning: Symbol,
        resolver: Symbol,
        versions: Symbol,
        target: Symbol,
        target_of_pragmas: Symbol,
        fast_math: bool,
        export_name: Symbol,
        import_name: Symbol,
    }
}
