//! The state that `#pragma pack` keeps.

use crate::names::Symbol;
use crate::preprocess::Pack;

#[derive(Clone, Default)]
pub struct Packing {
    /// The greatest alignment of a member.
    pub limit: Option<u32>,
    saved: Vec<(Option<Symbol>, Option<u32>)>,
}

impl Packing {
    pub fn obey(&mut self, pragma: Pack) {
        match pragma {
            Pack::Set(limit) => self.limit = limit,
            Pack::Push(name, limit) => {
                self.saved.push((name, self.limit));
                self.limit = limit.or(self.limit).filter(|&limit| limit != 0);
            }
            Pack::Pop(name) => {
                if let Some(index) = name
                    .and_then(|name| self.saved.iter().rposition(|&(saved, _)| saved == Some(name)))
                {
                    self.saved.truncate(index + 1);
                }
                self.limit = self.saved.pop().map_or(self.limit, |(_, limit)| limit);
            }
        }
    }
}
