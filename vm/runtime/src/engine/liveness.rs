//! Finds the locals that may be read before they are next written.
//!
//! Entry zeroes only those, so the others may hold what an earlier frame left behind; and a snapshot
//! saves only those, so that nothing of the sort gets out.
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
        let mut liveness = Liveness { body, words, at_labels: None, ever_read: LocalSet(vec![0; words]) };
        let edges: usize =
            body.code.iter().map(|instr| instr.targets().count() + usize::from(instr.is_terminator())).sum();
        // A `longjmp` is an edge from any call, which the code does not show.
        if !body.calls_setjmp && (body.label_count() + edges) * words <= MAX_WORDS_PER_PASS {
            liveness.at_labels = liveness.solve();
        }
        for instr in if liveness.at_labels.is_none() { &body.code[..] } else { &[] } {
            if let Instr::Lod(ty, index) = *instr {
                liveness.ever_read.insert(body.local(ty, index));
            }
        }
        liveness
    }

    /// The locals that are live just before an instruction.
    pub fn before(&self, instr: usize) -> LocalSet {
        let Some(at_labels) = &self.at_labels else { return self.ever_read.clone() };
        let rest = &self.body.code[instr..];
        let run = &rest[..rest.iter().position(Instr::is_terminator).map_or(0, |last| last + 1)];
        let mut live = vec![0; self.words];
        run.iter().rev().for_each(|instr| self.step_back(instr, &mut live, at_labels));
        LocalSet(live)
    }

    /// Whether a local counts as live everywhere.
    #[cfg(jit)]
    pub fn is_always_live(&self, local: usize) -> bool {
        self.ever_read.contains(local)
    }

    #[cfg(jit)]
    pub fn is_live_at(&self, label: svc_bytecode::Label, local: usize) -> bool {
        let in_set = |sets: &Vec<u64>| sets[label.0 as usize * self.words + local / 64] >> (local % 64) & 1 != 0;
        self.is_always_live(local) || self.at_labels.as_ref().is_some_and(in_set)
    }

    fn solve(&self) -> Option<Vec<u64>> {
        let mut at_labels = vec![0; self.body.label_count() * self.words];
        let mut live = vec![0; self.words];
        for _ in 0..MAX_PASSES {
            let mut changed = false;
            for instr in self.body.code.iter().rev() {
                self.step_back(instr, &mut live, &at_labels);
                if let Instr::Lab(label) = instr {
                    let known = &mut at_labels[label.0 as usize * self.words..][..self.words];
                    changed |= *known != *live;
                    known.copy_from_slice(&live);
                }
            }
            if !changed {
                return Some(at_labels);
            }
        }
        None
    }

    /// Turns the set that is live after an instruction into the one before it.
    #[inline]
    fn step_back(&self, instr: &Instr, live: &mut [u64], at_labels: &[u64]) {
        match *instr {
            Instr::Lod(ty, index) | Instr::Str(ty, index) => {
                let local = self.body.local(ty, index);
                let (word, bit) = (&mut live[local / 64], 1 << (local % 64));
                *word = if matches!(instr, Instr::Lod(..)) { *word | bit } else { *word & !bit };
            }
            _ => {
                if instr.is_terminator() {
                    live.fill(0);
                }
                for label in instr.targets() {
                    let there = &at_labels[label.0 as usize * self.words..];
                    live.iter_mut().zip(there).for_each(|(word, more)| *word |= more);
                }
            }
        }
    }
}
