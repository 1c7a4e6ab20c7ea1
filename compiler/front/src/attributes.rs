//! What the attributes of a declaration say, once the checker has read them.

use svc_ir::{Inlining, Visibility};

use crate::ast::Name;
use crate::names::Symbol;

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
        is_packed is_weak is_weak_reference is_used may_be_unused is_noreturn returns_twice is_optnone is_cold
        is_gnu_inline is_deprecated must_use_result is_transparent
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
        format: FormatAttribute,
    }
}
