//! Interned spellings. Identifiers and literals become small numbers, so that tables of macros and
//! declarations are arrays, and a keyword is recognized by its number.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub u32);

/// Declares the spellings that are interned in advance: first the keywords, then other names that
/// the code tests for.
macro_rules! known_names {
    (keywords { $($keyword:ident: $($spelling:literal)|+,)* } others { $($constant:ident: $text:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keyword { $($keyword,)* }

        const KEYWORDS: &[(&str, Keyword)] = &[$($(($spelling, Keyword::$keyword),)+)*];
        const OTHERS: &[&str] = &[$($text,)*];

        impl Symbol {
            $(pub const $constant: Symbol = other_name($text);)*
        }
    };
}

const fn other_name(text: &str) -> Symbol {
    let mut index = 0;
    while !OTHERS[index].as_bytes().eq_ignore_ascii_case(text.as_bytes()) {
        index += 1;
    }
    Symbol((KEYWORDS.len() + index) as u32)
}

known_names! {
    keywords {
        Alignas: "_Alignas",
        Alignof: "_Alignof" | "__alignof" | "__alignof__",
        Asm: "__asm" | "__asm__",
        Atomic: "_Atomic",
        Attribute: "__attribute" | "__attribute__",
        Auto: "auto",
        AutoType: "__auto_type",
        BitInt: "_BitInt",
        Bool: "_Bool",
        Break: "break",
        Case: "case",
        Char: "char",
        ChooseExpr: "__builtin_choose_expr",
        Complex: "_Complex" | "__complex" | "__complex__",
        Const: "const" | "__const" | "__const__",
        Constexpr: "__constexpr",
        Continue: "continue",
        ConvertVector: "__builtin_convertvector",
        Default: "default",
        Do: "do",
        Double: "double",
        Else: "else",
        Enum: "enum",
        Extension: "__extension__",
        Extern: "extern",
        Float: "float",
        For: "for",
        Generic: "_Generic",
        Goto: "goto",
        If: "if",
        Imag: "__imag" | "__imag__",
        Inline: "__inline" | "__inline__",
        Int: "int",
        Int128: "__int128" | "__int128__",
        Label: "__label__",
        Long: "long",
        Noreturn: "_Noreturn",
        Offsetof: "__builtin_offsetof",
        Real: "__real" | "__real__",
        Register: "register",
        Restrict: "__restrict" | "__restrict__",
        Return: "return",
        Short: "short",
        Signed: "signed" | "__signed" | "__signed__",
        Sizeof: "sizeof",
        Static: "static",
        StaticAssert: "_Static_assert",
        Struct: "struct",
        Switch: "switch",
        ThreadLocal: "_Thread_local" | "__thread",
        Typedef: "typedef",
        Typeof: "__typeof" | "__typeof__",
        TypeofUnqual: "__typeof_unqual" | "__typeof_unqual__",
        TypesCompatible: "__builtin_types_compatible_p",
        Union: "union",
        Unsigned: "unsigned",
        Unsupported: "_Decimal32" | "_Decimal64" | "_Decimal128" | "_Imaginary",
        VaArg: "__builtin_va_arg",
        Void: "void",
        Volatile: "volatile" | "__volatile" | "__volatile__",
        While: "while",
    }
    others {
        // Keywords only in some editions, or only while the program has not taken the name for
        // itself.
        ALIGNAS: "alignas",
        ALIGNOF: "alignof",
        ASM: "asm",
        CONSTEXPR: "constexpr",
        INLINE: "inline",
        RESTRICT: "restrict",
        STATIC_ASSERT: "static_assert",
        THREAD_LOCAL: "thread_local",
        TYPEOF: "typeof",
        TYPEOF_UNQUAL: "typeof_unqual",

        DEFINED: "defined",
        ENTRY: "entry",
        LITERAL: "literal",
        MAIN: "main",
        STR: "str",
        TRUE: "true",
        VA_ARGS: "__VA_ARGS__",
        VA_OPT: "__VA_OPT__",
    }
}

impl Symbol {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The keyword that this spelling is in every edition.
    pub fn keyword(self) -> Option<Keyword> {
        KEYWORDS.get(self.index()).map(|&(_, keyword)| keyword)
    }
}

/// The spelling of each keyword.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    KEYWORDS
        .iter()
        .map(|&(text, _)| text)
        .chain(OTHERS[..Symbol::DEFINED.index() - KEYWORDS.len()].iter().copied())
}

pub struct Names {
    /// All the spellings, end to end.
    bytes: Vec<u8>,
    /// Symbol `n` is spelled `bytes[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    /// With each symbol's hash, so that growing the table does not read all the spellings again.
    table: HashTable<(Symbol, u32)>,
}

fn spelling<'a>(bytes: &'a [u8], bounds: &[u32], symbol: Symbol) -> &'a [u8] {
    &bytes[bounds[symbol.index()] as usize..bounds[symbol.index() + 1] as usize]
}

impl Names {
    pub fn new() -> Self {
        let mut names =
            Self { bytes: Vec::new(), bounds: vec![0], table: HashTable::with_capacity(3000) };
        for text in KEYWORDS.iter().map(|(text, _)| text).chain(OTHERS) {
            names.intern(text.as_bytes());
        }
        names
    }

    pub fn intern(&mut self, text: &[u8]) -> Symbol {
        let Self { bytes, bounds, table } = self;
        // The table takes its bucket from a hash's low bits, and its tag from the high ones.
        let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = FxBuildHasher.hash_one(text) as u32;
        if let Some(&(symbol, _)) =
            table.find(widened(hash), |&(symbol, _)| spelling(bytes, bounds, symbol) == text)
        {
            return symbol;
        }
        let symbol = Symbol(bounds.len() as u32 - 1);
        bytes.extend_from_slice(text);
        bounds.push(bytes.len() as u32);
        table.insert_unique(widened(hash), (symbol, hash), |&(_, hash)| widened(hash));
        symbol
    }

    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        spelling(&self.bytes, &self.bounds, symbol)
    }

    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }
}

/// A map from symbols that costs one array access to read.
#[derive(Clone)]
pub struct SymbolMap<T> {
    values: Vec<Option<T>>,
}

impl<T> SymbolMap<T> {
    pub fn new() -> Self {
        Self { values: Vec::new() }
    }

    pub fn get(&self, symbol: Symbol) -> Option<&T> {
        self.values.get(symbol.index())?.as_ref()
    }

    /// Sets or clears the entry, and returns what it held.
    pub fn replace(&mut self, symbol: Symbol, value: Option<T>) -> Option<T> {
        if symbol.index() >= self.values.len() {
            self.values.resize_with(symbol.index() + 1, || None);
        }
        std::mem::replace(&mut self.values[symbol.index()], value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &T)> {
        self.values
            .iter()
            .enumerate()
            .filter_map(|(index, value)| Some((Symbol(index as u32), value.as_ref()?)))
    }
}
