//! What a debugger is told of the source: its types, and where its variables are.
//!
//! None of this keeps a value alive or changes the code. A pass that moves a variable's value says
//! where it went, or else that it is no longer known.

use std::sync::Arc;

use crate::named::named_enum;
use crate::{Func, Operand, Scope, Slot, index};

index! {
    /// An entry of [`Module::types`](crate::Module::types).
    SourceType,
}

/// A C type. A name is empty if there is none.
#[derive(Clone, Debug, PartialEq)]
pub enum TypeData {
    Void,
    Basic {
        name: String,
        encoding: Encoding,
        size: u64,
    },
    Derived(Derivation, SourceType),
    Typedef(String, SourceType),
    Array {
        element: SourceType,
        length: Length,
    },
    Vector {
        lane: SourceType,
        count: u64,
    },
    /// The parameters are absent without a prototype.
    Function {
        result: SourceType,
        parameters: Option<Vec<SourceType>>,
        is_variadic: bool,
    },
    /// The size is absent if it is incomplete.
    Record {
        name: String,
        is_union: bool,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enum {
        name: String,
        underlying: SourceType,
        enumerators: Vec<(String, i128)>,
    },
}

named_enum! {
    /// How the bits of a basic type are read.
    Encoding {
        Bool = "bool",
        Signed = "signed",
        Unsigned = "unsigned",
        Float = "float",
        Complex = "complex",
    }
}

named_enum! {
    Derivation {
        Pointer = "pointer",
        Const = "const",
        Volatile = "volatile",
        Restrict = "restrict",
        Atomic = "atomic",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Unknown,
    Fixed(u64),
    /// It is among the [`Variable::lengths`] of each variable that has the type.
    Variable,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub ty: SourceType,
    pub first_bit: u64,
    /// Present for a bit-field.
    pub width: Option<u32>,
}

/// A function or a static object, as the source declares it.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub name: String,
    pub ty: SourceType,
    pub file: Arc<str>,
    pub line: u32,
    /// The function whose `static` variable it is.
    pub function: Option<String>,
}

/// A parameter or an automatic variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: Arc<str>,
    pub ty: SourceType,
    pub scope: Scope,
    pub line: u32,
    pub is_parameter: bool,
    pub home: Home,
    /// The slot with the length of each variable-length array in its type, outermost first.
    pub lengths: Vec<Slot>,
}

/// Where a variable is, for all of its life.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Home {
    Unknown,
    /// It never changes, and equals this number or temporary.
    Value(Operand),
    In(Slot),
    /// The slot holds its address.
    Behind(Slot),
}

impl TypeData {
    /// Visits each type that this one names.
    pub fn for_each_type_mut(&mut self, mut visit: impl FnMut(&mut SourceType)) {
        match self {
            TypeData::Void | TypeData::Basic { .. } => {}
            TypeData::Derived(_, ty)
            | TypeData::Typedef(_, ty)
            | TypeData::Array { element: ty, .. }
            | TypeData::Vector { lane: ty, .. }
            | TypeData::Enum { underlying: ty, .. } => visit(ty),
            TypeData::Function { result, parameters, .. } => {
                visit(result);
                for parameter in parameters.iter_mut().flatten() {
                    visit(parameter);
                }
            }
            TypeData::Record { members, .. } => {
                for member in members {
                    visit(&mut member.ty);
                }
            }
        }
    }
}

impl Variable {
    /// Follows its temporary and its slots to where they have moved. `None` says that one is gone.
    pub fn relocate(&mut self, moved: impl Fn(Operand) -> Option<Operand>) {
        let slot = |slot: Slot| match moved(slot.into()) {
            Some(Operand::Slot(slot, 0)) => Some(slot),
            _ => None,
        };
        let is_number_or_temp =
            |value: &Operand| !matches!(value, Operand::Sym(..) | Operand::Slot(..));
        let home = match self.home {
            Home::Value(value @ Operand::Temp(_)) => {
                moved(value).filter(is_number_or_temp).map(Home::Value)
            }
            Home::In(old) => slot(old).map(Home::In),
            Home::Behind(old) => slot(old).map(Home::Behind),
            home => Some(home),
        };
        let lengths: Option<Vec<Slot>> = self.lengths.iter().map(|&old| slot(old)).collect();
        (self.home, self.lengths) = home.zip(lengths).unwrap_or((Home::Unknown, Vec::new()));
    }
}

impl Func {
    /// Has each variable [follow](Variable::relocate) its temporary or slot.
    pub fn relocate_variables(&mut self, moved: impl Fn(Operand) -> Option<Operand>) {
        for variable in &mut self.variables {
            variable.relocate(&moved);
        }
    }
}
