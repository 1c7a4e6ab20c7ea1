//! The functions of the C library whose behaviour the optimizer relies on. C17 7.1.3 reserves their
//! names.

use svc_ir::{Body, Passed, Signature, Symbol, Ty};

use crate::context::Effect;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Library {
    Memcpy,
    Memmove,
    Memset,
    Memcmp,
    Strlen,
    Strcmp,
    Sqrt(Ty),
    Fabs(Ty),
    Floor(Ty),
    Ceil(Ty),
    Fmin(Ty),
    Fmax(Ty),
    /// One that gives memory which no other pointer leads to, with its parameters.
    Allocator(&'static [Ty]),
    /// Some other function that only reads memory, with its parameters and result.
    Reader(&'static [Ty], Ty),
    /// Some other function of its arguments alone, which leaves `errno` alone too.
    Pure(&'static [Ty], Ty),
}

impl Library {
    /// A program's own definition is not the library's.
    pub fn of(symbol: &Symbol) -> Option<Library> {
        if !matches!(symbol.body, Body::ExternFunc) {
            return None;
        }
        Some(match symbol.name.as_str() {
            "memcpy" => Library::Memcpy,
            "memmove" => Library::Memmove,
            "memset" => Library::Memset,
            "memcmp" => Library::Memcmp,
            "strlen" => Library::Strlen,
            "sqrt" => Library::Sqrt(Ty::F64),
            "sqrtf" => Library::Sqrt(Ty::F32),
            "fabs" => Library::Fabs(Ty::F64),
            "fabsf" => Library::Fabs(Ty::F32),
            "floor" => Library::Floor(Ty::F64),
            "floorf" => Library::Floor(Ty::F32),
            "ceil" => Library::Ceil(Ty::F64),
            "ceilf" => Library::Ceil(Ty::F32),
            "fmin" => Library::Fmin(Ty::F64),
            "fminf" => Library::Fmin(Ty::F32),
            "fmax" => Library::Fmax(Ty::F64),
            "fmaxf" => Library::Fmax(Ty::F32),
            "malloc" => Library::Allocator(&[Ty::I64]),
            "calloc" => Library::Allocator(&[Ty::I64; 2]),
            "memchr" => Library::Reader(&[Ty::I64, Ty::I32, Ty::I64], Ty::I64),
            "strchr" | "strrchr" => Library::Reader(&[Ty::I64, Ty::I32], Ty::I64),
            "strcmp" => Library::Strcmp,
            "strncmp" => Library::Reader(&[Ty::I64; 3], Ty::I32),
            "strspn" | "strcspn" | "strpbrk" | "strstr" => Library::Reader(&[Ty::I64; 2], Ty::I64),
            "tolower" | "toupper" => Library::Reader(&[Ty::I32], Ty::I32),
            "abs" => Library::Pure(&[Ty::I32], Ty::I32),
            "labs" | "llabs" => Library::Pure(&[Ty::I64], Ty::I64),
            "trunc" => Library::Pure(&[Ty::F64], Ty::F64),
            "truncf" => Library::Pure(&[Ty::F32], Ty::F32),
            // What glibc's macros expand to.
            "__errno_location"
            | "__ctype_b_loc"
            | "__ctype_tolower_loc"
            | "__ctype_toupper_loc" => Library::Pure(&[], Ty::I64),
            _ => return None,
        })
    }

    pub fn effect(self) -> Effect {
        match self {
            Library::Memcpy
            | Library::Memmove
            | Library::Memset
            | Library::Sqrt(_)
            | Library::Allocator(_) => Effect::Writes,
            Library::Memcmp | Library::Strlen | Library::Strcmp | Library::Reader(..) => {
                Effect::Reads
            }
            Library::Fabs(_)
            | Library::Floor(_)
            | Library::Ceil(_)
            | Library::Fmin(_)
            | Library::Fmax(_)
            | Library::Pure(..) => Effect::None,
        }
    }

    /// Whether it only gives an address that is fixed for the thread, and so may be called early.
    pub fn always_gives_the_same(self) -> bool {
        matches!(self, Library::Pure([], _))
    }

    /// Whether a call with this signature is a proper one.
    pub fn accepts(self, signature: &Signature) -> bool {
        let is = |params: &[Ty], result: Ty| {
            let scalars = params.iter().map(|&ty| Passed::Scalar(ty));
            signature.params.iter().cloned().eq(scalars)
                && signature.result.as_ref().is_none_or(|given| *given == Passed::Scalar(result))
        };
        match self {
            Library::Memcpy | Library::Memmove => is(&[Ty::I64; 3], Ty::I64),
            Library::Memset => is(&[Ty::I64, Ty::I32, Ty::I64], Ty::I64),
            Library::Memcmp => is(&[Ty::I64; 3], Ty::I32),
            Library::Strcmp => is(&[Ty::I64; 2], Ty::I32),
            Library::Strlen => is(&[Ty::I64], Ty::I64),
            Library::Allocator(params) => is(params, Ty::I64),
            Library::Sqrt(ty) | Library::Fabs(ty) | Library::Floor(ty) | Library::Ceil(ty) => {
                is(&[ty], ty)
            }
            Library::Fmin(ty) | Library::Fmax(ty) => is(&[ty; 2], ty),
            Library::Reader(params, result) | Library::Pure(params, result) => is(params, result),
        }
    }
}
