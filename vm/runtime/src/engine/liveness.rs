//! Finds the locals that may be read before they are next written.
//!
//! Entry zeroes only those, so the others may hold what an earlier frame left behind; and a
//! snapshot saves only those, so that nothing of the sort gets out.
//!
//! Costs O(passes × (instructions + jumps × locals / 64)). Past a budget, every local that is read
//! anywhere counts as live everywhere.

use super::body::Body;
use alloc::{vec, vec::Vec};
use svc_bytecode::Instr;

const MAX_PASSES: usize = 12;
const MAX_WORDS_PER_PASS: usize = 1 << 21;

/// A set of locals, numbered as by [`Body::local`].
#[derive(Clone)]
pub struct LocalSet(Vec<u64>);

impl LocalSet {
    fn insert(&mut self, local: usize) {
        self.0[local / 64] |= 1 << (local % 64);
    }

    pub fn remove(&mut self, local: usize) {
        self.0[local / 64] &= !(1 << (local % 64));
    }

    pub fn contains(&self, local: usize) -> bool {
        self.0[local / 64] >> (local % 64) & 1 != 0
    }
}

pub struct Liveness<'a> {
    body: &'a Body,
    words: usize,
    /// A set for each label, one after another; or `None` if `ever_read` stands for them all.
    at_labels: Option<Vec<u64>>,
    ever_read: LocalSet,
}

impl<'a> Liveness<'a> {
    pub fn of(body: &'a Body) -> Self {
        let words = body.local_count().div_ceil(64);
        let events = events_of(body, &body.code);
        let set_operations =
            events.iter().filter(|event| !matches!(event, Event::Access { .. })).count();
        // A `longjmp` is an edge from any call, which the code does not show.
        let is_solvable = !body.calls_setjmp && set_operations * words <= MAX_WORDS_PER_PASS;
        let at_labels = if is_solvable { solve(&events, body.label_count(), words) } else { None };
        let mut ever_read = LocalSet(vec![0; words]);
        if at_labels.is_none() {
            for event in events {
                if let Event::Access { local, is_read: true } = event {
                    ever_read.insert(local as usize);
                }
            }
        }
        Liveness { body, words, at_labels, ever_read }
    }

    /// The locals that are live just before an instruction.
    pub fn before(&self, instr: usize) -> LocalSet {
        let Some(at_labels) = &self.at_labels else { return self.ever_read.clone() };
        let rest = &self.body.code[instr..];
        let run = &rest[..rest.iter().position(Instr::is_terminator).map_or(0, |last| last + 1)];
        let mut live = vec![0; self.words];
        for event in events_of(self.body, run) {
            step_back(event, &mut live, at_labels);
        }
        LocalSet(live)
    }

    /// The same for several instructions, last first, in one pass.
    pub fn before_each(
        &self,
        instrs: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = LocalSet> {
        let mut end = self.body.code.len();
        let mut live = vec![0; self.words];
        instrs.map(move |instr| {
            let Some(at_labels) = &self.at_labels else { return self.ever_read.clone() };
            let between = &self.body.code[instr..end];
            end = instr;
            for event in events_of(self.body, between) {
                step_back(event, &mut live, at_labels);
            }
            LocalSet(live.clone())
        })
    }

    /// Whether a local counts as live everywhere.
    #[cfg(jit)]
    pub fn is_always_live(&self, local: usize) -> bool {
        self.ever_read.contains(local)
    }

    #[cfg(jit)]
    pub fn is_live_at(&self, label: svc_bytecode::Label, local: usize) -> bool {
        let in_set = |sets: &Vec<u64>| {
            sets[label.0 as usize * self.words + local / 64] >> (local % 64) & 1 != 0
        };
        self.is_always_live(local) || self.at_labels.as_ref().is_some_and(in_set)
    }
}

/// What an instruction means for liveness.
#[derive(Clone, Copy)]
enum Event {
    /// Reads and writes are one case, because a branch between them could not be predicted.
    Access {
        local: u32,
        is_read: bool,
    },
    Label(u32),
    JumpTo(u32),
    /// Control does not fall through here.
    End,
}

/// The events of some code, last first.
fn events_of(body: &Body, code: &[Instr]) -> Vec<Event> {
    let mut events = Vec::with_capacity(code.len());
    for instr in code.iter().rev() {
        match *instr {
            Instr::Lod(ty, index) | Instr::Str(ty, index) => {
                let (local, is_read) =
                    (body.local(ty, index) as u32, matches!(instr, Instr::Lod(..)));
                events.push(Event::Access { local, is_read });
            }
            Instr::Lab(label) => events.push(Event::Label(label.0)),
            Instr::Tjp(label) | Instr::Fjp(label) => events.push(Event::JumpTo(label.0)),
            _ if instr.is_terminator() => {
                events.push(Event::End);
                events.extend(instr.targets().map(|label| Event::JumpTo(label.0)));
            }
            _ => {}
        }
    }
    events
}

/// The set at each label, unless that takes too many passes.
fn solve(events: &[Event], labels: usize, words: usize) -> Option<Vec<u64>> {
    let (mut at_labels, mut live) = (vec![0; labels * words], vec![0; words]);
    // Whether this pass has used each label's set. Only then does a change to it call for another
    // pass.
    let mut was_used = vec![false; labels];
    for _ in 0..MAX_PASSES {
        let mut is_stale = false;
        was_used.fill(false);
        for &event in events {
            step_back(event, &mut live, &at_labels);
            match event {
                Event::JumpTo(label) => was_used[label as usize] = true,
                Event::Label(label) => {
                    for (known, &now) in at_labels[label as usize * words..].iter_mut().zip(&live) {
                        is_stale |= *known != now && was_used[label as usize];
                        *known = now;
                    }
                }
                _ => {}
            }
        }
        if !is_stale {
            return Some(at_labels);
        }
    }
    None
}

/// Turns the set that is live after an event into the one before it.
#[inline(always)]
fn step_back(event: Event, live: &mut [u64], at_labels: &[u64]) {
    match (event, live) {
        (Event::Access { local, is_read }, live) => {
            let (word, bit) = (&mut live[local as usize / 64], local % 64);
            *word = *word & !(1 << bit) | u64::from(is_read) << bit;
        }
        (Event::Label(_), _) => {}
        (Event::End, [only]) => *only = 0,
        (Event::End, live) => live.fill(0),
        (Event::JumpTo(label), [only]) => *only |= at_labels[label as usize],
        (Event::JumpTo(label), live) => {
            let there = &at_labels[label as usize * live.len()..];
            for (word, more) in live.iter_mut().zip(there) {
                *word |= more;
            }
        }
    }
}
