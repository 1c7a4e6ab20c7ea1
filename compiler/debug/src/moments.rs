//! The saved states of a guest. They are dense around the present, and thin out away from it.

use std::collections::BTreeMap;
use std::sync::Arc;

use svm::Moment;

const MOST_MOMENTS: usize = 64;
/// All the moments together take no more than this, or than three of them would.
const MOST_BYTES: usize = 256 << 20;
const FEWEST_MOMENTS: usize = 3;

/// By the step that each was taken at. The first is never dropped.
#[derive(Default)]
pub struct Moments(BTreeMap<u64, Moment>);

impl Moments {
    /// The last one at or before a step.
    pub fn latest(&self, clock: u64) -> Option<(u64, &Moment)> {
        self.0.range(..=clock).next_back().map(|(&clock, moment)| (clock, moment))
    }

    pub fn add(&mut self, present: u64, moment: Moment) {
        self.0.insert(present, moment);
        while self.0.len() > MOST_MOMENTS
            || (self.0.len() > FEWEST_MOMENTS && self.bytes() > MOST_BYTES)
        {
            let clocks: Vec<u64> = self.0.keys().copied().collect();
            // A gap matters less the further it is from the present.
            let loss =
                |three: &&[u64]| (three[2] - three[0]) as f64 / three[1].abs_diff(present) as f64;
            let least = clocks.windows(3).min_by(|one, other| loss(one).total_cmp(&loss(other)));
            self.0.remove(&least.expect("there are more than three")[1]);
        }
    }

    fn bytes(&self) -> usize {
        let pages = self.0.values().flat_map(|moment| &moment.pages);
        pages
            .map(|(_, page)| page.len() / Arc::strong_count(page) + size_of::<(u32, Arc<[u8]>)>())
            .sum()
    }
}
