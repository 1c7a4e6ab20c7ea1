//! How the text form spells temporaries, slots, labels and strings.

use std::fmt::{self, Display};

use rustc_hash::FxHashSet;

use crate::{Block, Func, Index, Slot, Table, Temp};

/// A unique spelling for everything in one function, sigil included.
pub struct Names {
    /// Empty for a temporary that the function never mentions.
    pub temps: Table<Temp, String>,
    pub slots: Table<Slot, String>,
    pub labels: Table<Block, String>,
}

impl Names {
    pub fn new(func: &Func) -> Names {
        let mut mentioned = func.use_counts();
        for temp in func.blocks.values().flat_map(|block| block.definitions()) {
            mentioned[temp] += 1;
        }
        let mut taken = FxHashSet::default();
        let mut unique = |sigil: &str, name: Option<&str>, stem: &str, number: usize| {
            let mut name = name.map_or_else(|| format!("{stem}{number}"), str::to_owned);
            loop {
                let spelling = format!("{sigil}{}", Name(&name));
                if taken.insert(spelling.clone()) {
                    return spelling;
                }
                name = format!("{name}.{number}");
            }
        };
        let temps = func.temps.indices().map(|temp| match mentioned[temp] {
            0 => String::new(),
            _ => unique("%", func.names.get(&temp).map(|name| &**name), "t", temp.index()),
        });
        let temps = temps.collect();
        let slots = func
            .slots
            .iter()
            .map(|(slot, data)| unique("$", data.name.as_deref(), "s", slot.index()))
            .collect();
        let labels = func.blocks.iter().map(|(block, data)| {
            let name = data.name.as_deref().or((block == Func::ENTRY).then_some("entry"));
            unique("", name, "L", block.index())
        });
        Names { temps, slots, labels: labels.collect() }
    }
}

/// Whether a name may contain `c` without quotes.
pub(super) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

/// A name, in quotes if it needs them.
pub(super) struct Name<'a>(pub &'a str);

impl Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.0.is_empty() && self.0.chars().all(is_name_char) {
            f.write_str(self.0)
        } else {
            Quoted(self.0).fmt(f)
        }
    }
}

/// Bytes in quotes, with escapes for all but printable ASCII.
pub(super) struct Quoted<T>(pub T);

impl<T: AsRef<[u8]>> Display for Quoted<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\"{}\"", self.0.as_ref().escape_ascii())
    }
}
