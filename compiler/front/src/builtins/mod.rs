//! The names of the builtins, and of the C library's functions. The preprocessor answers
//! `__has_builtin` from them, and `check/builtins` gives each its meaning.

pub mod atomic;
pub mod float;
pub mod integer;
pub mod library;
pub mod machine;

use svc_ir::Arch;

/// Those of no other family. The parser reads some of them as keywords.
const GENERAL: &str = "assume_aligned choose_expr classify_type complex constant_p convertvector \
    dynamic_object_size expect expect_with_probability extract_return_addr frame_address \
    object_size offsetof prefetch return_address shuffle shufflevector svc_lanes trap types_compatible_p \
    unreachable va_arg va_copy va_end va_start __clear_cache alloca_with_align \
    speculation_safe_value assoc_barrier va_arg_pack va_arg_pack_len \
    FILE FUNCTION LINE";

#[derive(Clone, Copy)]
pub enum Family {
    General,
    Float,
    Integer,
    Atomic,
    Library,
    Machine,
    /// `__builtin___memcpy_chk` and its kin.
    Fortified,
}

/// The family of a builtin, and its name without `__builtin_`.
pub fn family_of(name: &str) -> Option<(Family, &str)> {
    let Some(name) = name.strip_prefix("__builtin_") else {
        return atomic::operation(name).map(|_| (Family::Atomic, name));
    };
    let is_fortified = name.starts_with("__") && name.ends_with("_chk");
    let family = if machine::targets_of(name).is_some() {
        Family::Machine
    } else if is_fortified && library::is_library_function(name) {
        Family::Fortified
    } else if GENERAL.split(' ').any(|known| known == name) {
        Family::General
    } else if float::look_up(name).is_some() {
        Family::Float
    } else if integer::look_up(name).is_some() {
        Family::Integer
    } else if library::is_library_function(name) {
        Family::Library
    } else {
        return None;
    };
    Some((family, name))
}

pub fn is_builtin(name: &str, arch: Arch) -> bool {
    match family_of(name) {
        Some((Family::Machine, name)) => {
            machine::targets_of(name).is_some_and(|targets| targets.contains(&arch))
        }
        family => family.is_some(),
    }
}
