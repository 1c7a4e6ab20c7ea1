//! The kinds of warning, and the `-W` flags that turn them on, off and into errors.

/// The widest flag that turns a warning on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    Default,
    /// It is on by default, as in clang. gcc needs `-Wall`, so without that `-Werror` spares it.
    Offered,
    All,
    Extra,
    /// Only its own flag does.
    Alone,
}

macro_rules! warnings {
    ($($variant:ident $name:literal $group:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Warning { $($variant,)* }

        const TABLE: &[(&str, Group)] = &[$(($name, Group::$group),)*];
    };
}

warnings! {
    FromAttribute "attribute-warning" Default,
    Attributes "attributes" Default,
    BuiltinMismatch "builtin-declaration-mismatch" Default,
    Cpp "cpp" Default,
    Deprecated "deprecated-declarations" Default,
    DiscardedQualifiers "discarded-qualifiers" Default,
    DivByZero "div-by-zero" Default,
    ExcessInitializers "excess-initializers" Default,
    ExtraTokens "extra-tokens" Default,
    ImplicitFunction "implicit-function-declaration" Default,
    ImplicitInt "implicit-int" Default,
    IncompatiblePointers "incompatible-pointer-types" Default,
    IntConversion "int-conversion" Default,
    Literal "literal" Default,
    MacroRedefined "macro-redefined" Default,
    Multichar "multichar" Default,
    Nonstandard "nonstandard" Default,
    Overflow "overflow" Default,
    ReturnLocalAddress "return-local-addr" Default,
    ReturnMismatch "return-mismatch" Default,
    ShiftCount "shift-count-overflow" Default,
    SizeofArrayArgument "sizeof-array-argument" Default,
    StaleUsers "stale-users" Default,
    Unsupported "unsupported" Default,
    UnusedResult "unused-result" Default,
    ArrayBounds "array-bounds" Offered,
    Format "format" Offered,
    MemsetTransposed "memset-transposed-args" Offered,
    SizeofPointer "sizeof-pointer-memaccess" Offered,
    InfiniteRecursion "infinite-recursion" All,
    Parentheses "parentheses" All,
    PointerSign "pointer-sign" All,
    ReturnType "return-type" All,
    Switch "switch" All,
    Uninitialized "uninitialized" All,
    UnknownPragmas "unknown-pragmas" All,
    UnusedButSet "unused-but-set-variable" All,
    UnusedFunction "unused-function" All,
    UnusedLabel "unused-label" All,
    UnusedValue "unused-value" All,
    UnusedVariable "unused-variable" All,
    SignCompare "sign-compare" Extra,
    UnusedParameter "unused-parameter" Extra,
    FormatSecurity "format-security" Alone,
    Shadow "shadow" Alone,
    Undef "undef" Alone,
    Vla "vla" Alone,
}

impl Warning {
    pub fn name(self) -> &'static str {
        TABLE[self as usize].0
    }

    const fn bit(self) -> u64 {
        1 << self as u32
    }
}

/// These warnings speak of svc rather than of the program, so they become errors only by name.
const SPARED: u64 = Warning::Unsupported.bit() | Warning::UnknownPragmas.bit();

fn select(wanted: impl Fn(&str, Group) -> bool) -> u64 {
    let chosen = TABLE.iter().enumerate().filter(|(_, (name, group))| wanted(name, *group));
    chosen.fold(0, |set, (index, _)| set | 1 << index)
}

/// Which warnings are reported, and which of those count as errors. The sets hold a bit per kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warnings {
    enabled: u64,
    /// Named in a flag of their own, which beats a group's flag in either order.
    named: u64,
    errors: u64,
    never_errors: u64,
    /// On, although no flag has asked for them.
    offered: u64,
    all_errors: bool,
    silent: bool,
}

impl Default for Warnings {
    fn default() -> Self {
        let offered = select(|_, group| group == Group::Offered);
        let enabled = offered | select(|_, group| group == Group::Default);
        Self {
            enabled,
            named: 0,
            errors: 0,
            never_errors: SPARED,
            offered,
            all_errors: false,
            silent: false,
        }
    }
}

impl Warnings {
    /// Applies `-w` or a `-W…` flag. Returns `false` if it is not one that the front end knows.
    pub fn apply_flag(&mut self, flag: &str) -> bool {
        match flag {
            "-w" => self.silent = true,
            "-Werror" => self.all_errors = true,
            "-Wno-error" => self.all_errors = false,
            _ => return flag.strip_prefix("-W").is_some_and(|name| self.apply_named(name)),
        }
        true
    }

    fn apply_named(&mut self, flag: &str) -> bool {
        let (on, flag) = flag.strip_prefix("no-").map_or((true, flag), |rest| (false, rest));
        let (as_error, flag) =
            flag.strip_prefix("error=").map_or((false, flag), |rest| (true, rest));
        let (name, level) = flag.split_once('=').unwrap_or((flag, "1"));
        let exact = select(|known, _| known == name);
        let family = match name {
            "all" => select(|_, group| matches!(group, Group::Offered | Group::All)),
            "format" if level == "2" => Warning::FormatSecurity.bit(),
            "extra" | "" => select(|_, group| group == Group::Extra),
            "unused" => select(|known, group| known.starts_with("unused-") && group == Group::All),
            "implicit" => select(|known, _| known.starts_with("implicit-")),
            _ => 0,
        };
        let affected = exact | (family & !self.named);
        if on {
            self.offered &= !affected;
        }
        match (as_error, on && level != "0") {
            (true, true) => {
                self.enabled |= affected;
                self.errors |= affected;
                self.never_errors &= !(exact | (affected & !SPARED));
            }
            (true, false) => self.never_errors |= exact | family,
            (false, true) => self.enabled |= affected,
            (false, false) => self.enabled &= !affected,
        }
        if !on && !as_error && name == "unused" {
            self.named |= family;
        }
        if on || !as_error {
            self.named |= exact;
        }
        exact | family != 0
    }

    /// Whether `-Werror` is in force.
    pub fn are_errors(&self) -> bool {
        self.all_errors
    }

    pub(crate) fn is_enabled(&self, warning: Warning) -> bool {
        !self.silent && self.enabled & warning.bit() != 0
    }

    pub(crate) fn is_error(&self, warning: Warning) -> bool {
        (self.all_errors || self.errors & warning.bit() != 0)
            && (self.never_errors | self.offered) & warning.bit() == 0
    }
}
