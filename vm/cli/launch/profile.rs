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
        *self.index.entry((caller, step.function)).or_insert_with(|| {
            self.names.entry(step.function).or_insert_with(|| name_of(step));
            let length = caller.map_or(1, |caller| self.paths[caller].length + 1);
            self.paths.push(CallPath {
                caller,
                function: step.function,
                length,
                calls: 0,
                instructions: 0,
            });
            self.paths.len() - 1
        })
    }

    /// The functions that ran the most instructions themselves.
    pub fn table(&self) -> String {
        let mut totals = BTreeMap::<u32, (u64, u64)>::new();
        for path in &self.paths {
            let (instructions, calls) = totals.entry(path.function).or_default();
            (*instructions, *calls) = (*instructions + path.instructions, *calls + path.calls);
        }
        let all: u64 = totals.values().map(|(instructions, _)| instructions).sum();
        let mut rows: Vec<_> = totals.into_iter().collect();
        rows.sort_by_key(|&(_, counts)| std::cmp::Reverse(counts));
        let mut lines =
            vec![format!("{:>14} {:>6} {:>12}  function", "instructions", "share", "calls")];
        lines.extend(rows.iter().take(TABLE_ROWS).map(|(function, (instructions, calls))| {
            let share = 100.0 * *instructions as f64 / all as f64;
            format!("{instructions:>14} {share:>5.1}% {calls:>12}  {}", self.names[function])
        }));
        lines.push(format!("{all:>14} in all, in {} functions", rows.len()));
        lines.join("\n")
    }

    /// A line `outer;inner count` for each path. Direct recursion shows as one call.
    pub fn folded_stacks(&self) -> String {
        let line = |path: &CallPath| {
            let outward = std::iter::successors(Some(path), |path| {
                path.caller.map(|caller| &self.paths[caller])
            });
            let mut names: Vec<_> = outward.map(|path| &*self.names[&path.function]).collect();
            names.reverse();
            format!("{} {}\n", names.join(";"), path.instructions)
        };
        self.paths.iter().map(line).collect()
    }
}
