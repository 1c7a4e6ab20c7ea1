//! The names and types of the C library, as `library.txt` lists them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::types::Type;

#[derive(Clone, Copy)]
pub struct Entry {
    pub header: &'static str,
    /// The result and then the parameters, a letter each, or `-` if it is not a function.
    pub letters: &'static str,
}

static LIBRARY: LazyLock<FxHashMap<&str, Entry>> = LazyLock::new(|| {
    let (mut library, mut header) = (FxHashMap::default(), "");
    for line in include_str!("library.txt").lines().filter(|line| !line.starts_with('#')) {
        match line.split_once(' ') {
            Some((letters, names)) => {
                library.extend(names.split(' ').map(|name| (name, Entry { header, letters })));
            }
            None => header = line.trim_matches(['<', '>']),
        }
    }
    library
});

/// `sinf` is `sin` for `float`, and `sinl` for `long double`.
pub fn without_suffix(name: &str) -> Option<(&str, Type)> {
    const SUFFIXES: [(&str, Type); 8] = [
        ("f", Type::FLOAT),
        ("l", Type::LONG_DOUBLE),
        ("f32", Type::FLOAT32),
        ("f64", Type::FLOAT64),
        ("f32x", Type::FLOAT32X),
        ("f64x", Type::FLOAT64X),
        ("f128", Type::FLOAT128),
        ("q", Type::FLOAT128),
    ];
    SUFFIXES.into_iter().find_map(|(suffix, ty)| Some((name.strip_suffix(suffix)?, ty)))
}

/// The entry for `name`, its name in the table, and the type that its suffix chooses.
pub fn look_up(name: &str) -> Option<(Entry, &'static str, Type)> {
    let find =
        |(stem, real)| LIBRARY.get_key_value(stem).map(|(&stem, &entry)| (entry, stem, real));
    find((name, Type::DOUBLE)).or_else(|| {
        without_suffix(name).and_then(find).filter(|(entry, ..)| entry.letters.contains(['R', 'C']))
    })
}

pub fn header_for(name: &str) -> Option<&'static str> {
    look_up(name).map(|(entry, ..)| entry.header)
}

pub fn is_library_function(name: &str) -> bool {
    look_up(name).is_some_and(|(entry, ..)| entry.letters != "-")
}
