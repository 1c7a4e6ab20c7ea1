//! Enumerations whose members have a spelling in the text form.

/// Declares an enum with `ALL`, `name` and `from_name`, so that each spelling is written once.
macro_rules! named_enum {
    ($(#[$attribute:meta])* $enum:ident { $($(#[$doc:meta])* $member:ident = $name:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $enum {
            $($(#[$doc])* $member,)*
        }

        impl $enum {
            pub const ALL: &[Self] = &[$(Self::$member),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$member => $name,)*
                }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$member),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $enum {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

pub(crate) use named_enum;
