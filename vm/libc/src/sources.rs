//! The part of the library that a compiler needs: the headers and the C half.

/// A file of the C half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    /// The name for messages and backtraces.
    pub name: &'static str,
    /// The C source.
    pub text: &'static str,
}

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The text of a header, named as between `<` and `>`.
pub fn header(name: &str) -> Option<&'static str> {
    look_up(HEADERS, name)
}

/// The names of all headers.
pub fn header_names() -> impl Iterator<Item = &'static str> {
    HEADERS.iter().map(|&(name, _)| name)
}

/// The file of the C half that defines a function or variable.
pub fn source_of(symbol: &str) -> Option<Source> {
    look_up(DEFINITIONS, symbol).copied()
}

fn look_up<T: Copy>(sorted: &[(&str, T)], key: &str) -> Option<T> {
    sorted.binary_search_by_key(&key, |&(key, _)| key).ok().map(|index| sorted[index].1)
}
