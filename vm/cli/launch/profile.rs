//! `--profile`: exact counts of calls and instructions, in a tree of call paths.

use super::name_of;
use std::collections::{BTreeMap, HashMap};
use svm::Step;

/// Deeper calls count as made from this depth, so that recursion cannot make the tree grow without
/// end.
const MAX_PATH_LENGTH: usize = 64;
const TABLE_ROWS: usize = 30;

#[derive(Default)]
pub struct Profile {
    paths: Vec<CallPath>,
    /// Each path by its caller's and its last function.
    index: HashMap<(Option<usize>, u32), usize>,
    /// The path of each call under way.
    stack: Vec<usize>,
    names: BTreeMap<u32, String>,
}

struct CallPath {
    caller: Option<usize>,
    function: u32,
    length: usize,
    calls: u64,
    instructions: u64,
}

impl Profile {
    pub fn count(&mut self, step: &Step<'_>) {
        self.stack.truncate(step.depth);
        while self.stack.len() < step.depth {
            let path = self.path_of_call(step);
            self.paths[path].calls += 1;
            self.stack.push(path);
        }
        self.paths[self.stack[step.depth - 1]].instructions += 1;
    }

    fn path_of_call(&mut self, step: &Step<'_>) -> usize {
        let mut caller = self.stack.last().copied();
        if let Some(path) = caller.map(|caller| &self.paths[caller])
            && (path.function == step.function || path.length == MAX_PATH_LENGTH)
        {
            caller = path.caller;
        }
        if let Some(&known) = self.index.get(&(caller, step.function)) {
            return known;
        }
        self.names.entry(step.function).or_insert_with(|| name_of(step));
        let length = caller.map_or(1, |caller| self.paths[caller].length + 1);
        let new = self.paths.len();
        self.paths.push(CallPath {
            caller,
            function: step.function,
            length,
            calls: 0,
            instructions: 0,
        });
        self.index.insert((caller, step.function), new);
        new
    }

    /// The functions that ran the most instructions themselves.
    pub fn table(&self) -> String {
        let mut totals = BTreeMap::<u32, (u64, u64)>::new();
        for path in &self.paths {
            let (instructions, calls) = totals.entry(path.function).or_default();
            *instructions += path.instructions;
            *calls += path.calls;
        }
        let all: u64 = totals.values().map(|(instructions, _)| instructions).sum();
        let mut rows: Vec<_> = totals.into_iter().collect();
        rows.sort_by_key(|&(_, counts)| std::cmp::Reverse(counts));
        let mut lines =
            vec![format!("{:>14} {:>6} {:>12}  function", "instructions", "share", "calls")];
        for (function, (instructions, calls)) in rows.iter().take(TABLE_ROWS) {
            let share = 100.0 * *instructions as f64 / all as f64;
            let name = &self.names[function];
            lines.push(format!("{instructions:>14} {share:>5.1}% {calls:>12}  {name}"));
        }
        lines.push(format!("{all:>14} in all, in {} functions", rows.len()));
        lines.join("\n")
    }

    /// A line `outer;inner count` for each path. Direct recursion shows as one call.
    pub fn folded_stacks(&self) -> String {
        let mut text = String::new();
        for path in &self.paths {
            text += &format!("{} {}\n", self.names_along(path).join(";"), path.instructions);
        }
        text
    }

    /// The names of a path's functions, outermost first.
    fn names_along(&self, path: &CallPath) -> Vec<&str> {
        let mut names = vec![self.names[&path.function].as_str()];
        let mut next = path.caller;
        while let Some(index) = next {
            let caller = &self.paths[index];
            names.push(&self.names[&caller.function]);
            next = caller.caller;
        }
        names.reverse();
        names
    }
}
