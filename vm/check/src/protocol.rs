//! The numbers that checked code passes to the checker. Stored modules rely on them.

/// The host function that a debug build calls when it should pause. The debugger supplies it.
pub const PAUSE_FUNCTION: &str = "__svm_check_pause";
/// The host function with which a debug build lets another thread have a turn.
pub const TURN_FUNCTION: &str = "__svm_thread_turn";
/// Begins the names of the host functions for threads.
pub const THREAD_PREFIX: &str = "__svm_thread_";
/// Begins the names of the checker's host functions.
pub const FUNCTION_PREFIX: &str = "__svm_check_";

/// The number of a site, and what must be known of it without reading the description.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SiteWord(pub u32);

impl SiteWord {
    /// The bit that says that the call there uses its result.
    pub const USES_RESULT: u32 = 1;
    const IN_LIBRARY: u32 = 2;

    pub fn new(site: u32, is_in_library: bool) -> SiteWord {
        SiteWord(site << 2 | if is_in_library { Self::IN_LIBRARY } else { 0 })
    }

    pub fn site(self) -> u32 {
        self.0 >> 2
    }

    pub fn is_in_library(self) -> bool {
        self.0 & Self::IN_LIBRARY != 0
    }
}

macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($(#[$meaning:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$meaning])* $variant,)*
        }

        impl $name {
            pub fn from_number(number: u8) -> Option<$name> {
                [$($name::$variant),*].get(usize::from(number)).copied()
            }
        }
    };
}

numbered! {
    /// A test that the compiled code makes itself. A failure comes with a detail and two values.
    Check {
        UnsetBranch,
        UnsetAddress,
        UnsetArgument,
        UnsetDivisor,
        /// For this and the next five, the detail is the width in bits, and the values are the
        /// operands.
        Add,
        Subtract,
        Multiply,
        ZeroDivisor,
        Quotient,
        Shift,
        /// The detail is the integer's width, and the values are the bits of the `double` and
        /// whether the integer is signed.
        Conversion,
        /// For this and the next, the detail is the array's size, and the values are the pointer and
        /// its offset in the array.
        ReadOutsideArray,
        WriteOutsideArray,
        /// The detail is the size, and the values are the two addresses.
        Overlap,
        /// This function was called through a pointer of another type.
        CalledAsOtherType,
        /// This call disagrees with the definition of its callee.
        CallDisagrees,
        MissingReturn,
    }
}

numbered! {
    /// As much of the type of a variadic argument as decides whether it may be taken as another.
    Class {
        Int,
        Long,
        Double,
        Struct,
        /// To `void`, or to something unknown.
        Pointer,
        CharPointer,
        ShortPointer,
        IntPointer,
        LongPointer,
        FloatPointer,
        DoublePointer,
        StructPointer,
    }
}

impl Class {
    /// The class of a pointer to an integer of so many bytes.
    pub fn pointer_to_integer(size: u64) -> Class {
        match size {
            1 => Class::CharPointer,
            2 => Class::ShortPointer,
            4 => Class::IntPointer,
            _ => Class::LongPointer,
        }
    }

    fn is_pointer(self) -> bool {
        self as u8 >= Class::Pointer as u8
    }

    /// Whether an argument of this class may be taken as one of the class `wanted`. Every machine
    /// passes a pointer as it does a `long`, and programs rely on that.
    pub fn suits(self, wanted: Class) -> bool {
        match (self, wanted) {
            (Class::Long | Class::Pointer, other) | (other, Class::Long | Class::Pointer) => {
                other == Class::Long || other.is_pointer()
            }
            _ => self == wanted,
        }
    }

    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Class::Int => "an `int`",
            Class::Long => "a 64-bit integer",
            Class::Double => "a `double`",
            Class::Struct => "a struct",
            Class::Pointer => "a pointer",
            Class::CharPointer => "a `char *`",
            Class::ShortPointer => "a `short *`",
            Class::IntPointer => "an `int *`",
            Class::LongPointer => "a `long *`",
            Class::FloatPointer => "a `float *`",
            Class::DoublePointer => "a `double *`",
            Class::StructPointer => "a pointer to a struct or to a pointer",
        }
    }
}
