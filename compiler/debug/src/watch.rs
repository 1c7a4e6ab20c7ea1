//! Notices when a watched object changes. While there is one, the guest reports every step.

use svc_check::layout::{frame, header, state};
use svc_check::protocol::SiteWord;
use svc_check::{Place, View};

/// Each step compares all of a watched object.
pub const LARGEST_WATCHED: u64 = 4096;

#[derive(Clone, Copy, Debug)]
pub enum Spot {
    /// In the frame at this depth of this thread.
    InFrame {
        place: Place,
        depth: u32,
        thread: u32,
    },
    Pointer(u64),
}

/// An object's bytes and then its shadow, unless it does not exist.
pub type Sample = Option<Vec<u8>>;

#[derive(Clone, Debug)]
pub struct Watch {
    pub number: u32,
    pub spot: Spot,
    pub size: u64,
    pub sample: Sample,
}

#[derive(Default)]
pub struct Watcher {
    pub watches: Vec<Watch>,
    /// The limit that the guest would have if nothing were watched.
    pub depth_limit: u32,
    /// The first watch that the last step changed, with its samples before and after.
    pub change: Option<(u32, Sample, Sample)>,
}

pub fn depth(guest: View<'_>) -> u32 {
    guest.field(guest.state(state::FRAME), frame::DEPTH) as u32
}

/// The site of the step that the guest stands at.
pub fn site(guest: View<'_>) -> u32 {
    SiteWord(guest.field(guest.state(state::FRAME), frame::SITE) as u32).site()
}

/// The address of the byte that makes the guest pause at a site.
pub fn flag_of(guest: View<'_>, site: u32) -> u64 {
    guest.field(guest.state(state::HEADER), header::BREAKPOINTS) + u64::from(site)
}

impl Watch {
    fn contents<'a>(&self, guest: View<'a>) -> Option<(&'a [u8], &'a [u8])> {
        let place = match self.spot {
            // A frame neither begins nor ends while another thread runs.
            Spot::InFrame { place, thread, .. } if thread != guest.thread() => {
                self.sample.as_ref().and(Some(place))?
            }
            Spot::InFrame { place, depth: own, .. } => {
                Some(place).filter(|_| depth(guest) >= own)?
            }
            Spot::Pointer(pointer) => guest.place(pointer, self.size, false)?,
        };
        let shadow = place.shadow.filter(|_| guest.kinds().has(svc_check::Kind::Uninitialized));
        Some((
            guest.bytes(place.address, self.size)?,
            shadow.and_then(|shadow| guest.bytes(shadow, self.size)).unwrap_or_default(),
        ))
    }

    pub fn take_sample(&mut self, guest: View<'_>) -> Sample {
        let sample = self.contents(guest).map(|(bytes, shadow)| [bytes, shadow].concat());
        std::mem::replace(&mut self.sample, sample)
    }

    fn has_changed(&self, guest: View<'_>) -> bool {
        self.sample.as_ref().map(|sample| sample.split_at(self.size as usize))
            != self.contents(guest)
    }
}

impl Watcher {
    pub fn should_pause(&mut self, guest: View<'_>) -> bool {
        for watch in self.watches.iter_mut().filter(|watch| watch.has_changed(guest)) {
            let old = watch.take_sample(guest);
            self.change.get_or_insert((watch.number, old, watch.sample.clone()));
        }
        self.change.is_some()
            || guest.state_word(state::CLOCK) >= guest.state_word(state::ALARM)
            || depth(guest) <= self.depth_limit
            || guest.bytes(flag_of(guest, site(guest)), 1) != Some(&[0])
    }
}
