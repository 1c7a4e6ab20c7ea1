//! The names of the builtins, and of the C library's functions. The preprocessor answers
//! `__has_builtin` from them, and `check/builtins` gives each its meaning.

pub mod atomic;
pub mod float;
pub mod integer;
pub mod library;

/// Those of no other family. The parser reads some of them as keywords.
const GENERAL: &str = "assume_aligned choose_expr classify_type complex constant_p convertvector \
    dynamic_object_size expect expect_with_probability extract_return_addr frame_address \
    object_size offsetof prefetch return_address shuffle shufflevector trap types_compatible_p \
    unreachable va_arg va_copy va_end va_start __clear_cache alloca_with_align \
    speculation_safe_value FILE FUNCTION LINE";

#[derive(Clone, Copy)]
pub enum Family {
    General,
    Float,
    Integer,
    Atomic,
    Library,
}

/// The family of a builtin, and its name without `__builtin_`.
pub fn family_of(name: &str) -> Option<(Family, &str)> {
    let Some(name) = name.strip_prefix("__builtin_") else {
        return atomic::operation(name).map(|_| (Family::Atomic, name));
    };
    let family = match () {
        // gcc's versions take a buffer of five words, which the library's would overrun.
        () if matches!(name, "setjmp" | "longjmp") => return None,
        () if GENERAL.split(' ').any(|known| known == name) => Family::General,
        () if float::look_up(name).is_some() => Family::Float,
        () if integer::look_up(name).is_some() => Family::Integer,
        () if library::is_library_function(name) => Family::Library,
        () => return None,
    };
    Some((family, name))
}

pub fn is_builtin(name: &str) -> bool {
    family_of(name).is_some()
}
