//! Covers a function's steps with as few handlers as the catalogue allows.
//!
//! Costs O(steps): the catalogue bounds both the length of a handler and the choices for a step.

use super::form::{Form, Symbol};
use super::handlers;
use super::select::Step;
use alloc::{vec, vec::Vec};

const MAX_STEPS: usize = 4;

/// The place chosen for each operand of a step.
pub type Choice = [Option<Symbol>; 4];

/// A handler, and how it runs the steps from some point on.
#[derive(Clone, Copy, Default)]
pub struct Cover {
    pub handler: u16,
    pub length: usize,
    pub choices: [Choice; MAX_STEPS],
}

/// Calls `visit` with each handler that follows those of `prefix` with `step`, the best places
/// first, until it returns true.
fn any_handler(
    prefix: Option<u16>,
    step: &Step,
    visit: &mut impl FnMut(u16, Choice) -> bool,
) -> bool {
    let [dest, first, second, third] = step.operands.each_ref().map(|place| {
        let is_absent = place.choices == [None; 2];
        place.choices.into_iter().filter(Option::is_some).chain(is_absent.then_some(None))
    });
    for dest in dest {
        for first in first.clone() {
            for second in second.clone() {
                for third in third.clone() {
                    let choice = [dest, first, second, third];
                    let form = choice.into_iter().flatten().fold(step.head, Form::with);
                    if handlers::find(prefix, form).is_some_and(|handler| visit(handler, choice)) {
                        return true;
                    }
                }
            }
        }
    }
    false
}

pub fn has_handler(step: &Step) -> bool {
    any_handler(None, step, &mut |_, _| true)
}

/// The best cover to start with at each step. That of a label has length zero.
pub fn fuse(steps: &[Step]) -> Vec<Cover> {
    let mut covers = vec![Cover::default(); steps.len()];
    // How many handlers the steps from each one on need.
    let mut needed = vec![0; steps.len() + 1];
    for start in (0..steps.len()).rev() {
        let mut search =
            Search { steps: &steps[start..], needed: &needed[start..], best: Cover::default() };
        search.extend(Cover::default());
        let best = search.best;
        assert!(
            best.length > 0 || steps[start].head == Form::EMPTY,
            "the catalogue lacks a basic form"
        );
        covers[start] = best;
        needed[start] = 1 + needed[start + best.length.max(1)];
    }
    covers
}

struct Search<'a> {
    steps: &'a [Step],
    needed: &'a [u32],
    best: Cover,
}

impl Search<'_> {
    fn extend(&mut self, cover: Cover) {
        let Some(step) = self.steps.get(cover.length).filter(|step| step.head != Form::EMPTY)
        else {
            return;
        };
        any_handler((cover.length > 0).then_some(cover.handler), step, &mut |handler, choice| {
            let mut longer = cover;
            longer.handler = handler;
            longer.length += 1;
            longer.choices[cover.length] = choice;
            // Of equal covers the longer wins, since a branch may leave before the shorter ones
            // after it run.
            let rank = |cover: &Cover| (self.needed[cover.length], MAX_STEPS - cover.length);
            if self.best.length == 0 || rank(&longer) < rank(&self.best) {
                self.best = longer;
            }
            if handlers::has_longer(handler) {
                self.extend(longer);
            }
            false
        });
    }
}
