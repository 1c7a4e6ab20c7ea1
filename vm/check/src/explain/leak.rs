//! Reports the blocks that are lost at exit, by the place that allocated them.

use super::{Explainer, bytes};
use crate::{Kind, Note, Report};
use alloc::collections::BTreeMap;
use alloc::{format, vec::Vec};

impl Explainer<'_> {
    pub(super) fn leak(mut self) -> Option<Report> {
        const MOST_NOTES: usize = 8;
        let lost = self.guest.leaks();
        let first = *lost.first()?;
        let mut by_site: BTreeMap<u32, (u64, u64)> = BTreeMap::new();
        for block in &lost {
            let (count, size) = by_site.entry(block.origin).or_default();
            *count += 1;
            *size += u64::from(block.size);
        }
        let amount = |(count, size): (u64, u64)| match count {
            1 => format!("a block of {}", bytes(size)),
            _ => format!("{count} blocks with {} in all", bytes(size)),
        };
        let own = amount(by_site.remove(&first.origin)?);
        if first.link != first.origin {
            self.note_site("the first of them was allocated during this call", first.link);
        }
        for (&site, &total) in by_site.iter().take(MOST_NOTES) {
            self.note_site(format!("also lost: {}, allocated here", amount(total)), site);
        }
        if by_site.len() > MOST_NOTES {
            let message =
                format!("blocks from {} other places are lost too", by_site.len() - MOST_NOTES);
            self.notes.push(Note { message, location: None });
        }
        Some(Report {
            kind: Kind::Leak,
            message: format!("at exit, nothing points to {own}, allocated here and never freed"),
            location: self.description.locate_site(first.origin),
            notes: self.notes,
            backtrace: Vec::new(),
            omitted: 0,
        })
    }
}
