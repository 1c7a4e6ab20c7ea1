//! The header's `svc_value`, and signatures as text.

use std::ffi::c_int;
use svc::svm::{self, Signature, Type};

/// In the order of the header's constants.
const TYPES: [Option<Type>; 5] =
    [None, Some(Type::I32), Some(Type::I64), Some(Type::F32), Some(Type::F64)];
const LETTERS: &str = "vilfd";

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Value {
    ty: c_int,
    contents: Contents,
}

#[derive(Clone, Copy)]
#[repr(C)]
union Contents {
    narrow: u32,
    wide: u64,
}

fn is_wide(ty: Type) -> bool {
    matches!(ty, Type::I64 | Type::F64)
}

impl Value {
    pub fn new(value: Option<svm::Value>) -> Value {
        let ty = TYPES
            .iter()
            .position(|&ty| ty == value.map(svm::Value::ty))
            .expect("each type is listed");
        let mut contents = Contents { wide: 0 };
        match value {
            Some(value) if is_wide(value.ty()) => contents.wide = value.to_bits(),
            Some(value) => contents.narrow = value.to_bits() as u32,
            None => {}
        }
        Value { ty: ty as c_int, contents }
    }

    /// Nothing, if its type is void or unknown.
    pub fn get(self) -> Option<svm::Value> {
        let ty = (*TYPES.get(self.ty as usize)?)?;
        // SAFETY: both `new` and the header have the member set that the type names.
        let bits =
            unsafe { if is_wide(ty) { self.contents.wide } else { self.contents.narrow.into() } };
        Some(svm::Value::from_bits(ty, bits))
    }
}

/// Reads a signature such as `d(il)`.
pub fn parse_signature(text: &str) -> Option<Signature> {
    let type_named = |letter: char| LETTERS.find(letter).map(|position| TYPES[position]);
    let (result, params) = text.strip_suffix(')')?.split_once('(')?;
    let params = params.chars().map(|letter| type_named(letter)?).collect::<Option<_>>()?;
    Some(Signature { params, result: type_named(result.parse().ok()?)? })
}
