//! What each pass does to each symbol.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::sync::Arc;

use similar::{Algorithm, ChangeTag, DiffOp};
use svc_ir::{Func, Module};

use crate::listing::{self, Line};

/// The lines of context around a change in a unified diff.
const CONTEXT: usize = 3;

/// Remembers how a module looked, to tell what has changed since.
pub struct Changes {
    only: Option<String>,
    /// In the module's order.
    symbols: Vec<(String, Arc<[Line]>)>,
}

/// One symbol, before and after. One that was added or dropped has no lines on one side.
pub struct Change {
    pub name: String,
    before: Arc<[Line]>,
    after: Arc<[Line]>,
}

impl Changes {
    /// Watches every symbol, or `only` one.
    pub fn new(module: &mut Module, only: Option<&str>) -> Changes {
        let mut changes = Changes { only: only.map(str::to_owned), symbols: Vec::new() };
        changes.update(module);
        changes
    }

    /// What has changed since the last call. It also gives blocks labels that later passes will not
    /// renumber.
    pub fn update(&mut self, module: &mut Module) -> Vec<Change> {
        let is_watched = |name: &String| self.only.as_ref().is_none_or(|only| only == name);
        let watched: Vec<_> =
            module.symbols.indices().filter(|&sym| is_watched(&module.symbols[sym].name)).collect();
        for &sym in &watched {
            if let Some(func) = module.symbols[sym].as_func_mut() {
                fix_labels(func);
            }
        }
        let now = watched
            .into_iter()
            .map(|sym| (module.symbols[sym].name.clone(), listing::quadruples(module, sym).into()));
        let earlier = std::mem::replace(&mut self.symbols, now.collect());

        let mut unmatched: HashMap<_, _> =
            earlier.iter().map(|(name, lines)| (name, lines.clone())).collect();
        let mut changes = Vec::new();
        for (name, after) in &self.symbols {
            let before = unmatched.remove(name).unwrap_or_default();
            if texts(&before) != texts(after) {
                changes.push(Change { name: name.clone(), before, after: after.clone() });
            }
        }
        let dropped = earlier.iter().filter(|(name, _)| unmatched.contains_key(name));
        changes.extend(dropped.map(|(name, before)| Change {
            name: name.clone(),
            before: before.clone(),
            after: Arc::default(),
        }));
        changes
    }
}

fn texts(lines: &[Line]) -> Vec<&str> {
    lines.iter().map(|line| line.text.as_str()).collect()
}

/// Gives each block a name of its own. The text form would tell namesakes apart by their changing
/// numbers.
pub(crate) fn fix_labels(func: &mut Func) {
    let mut reserved: HashSet<Arc<str>> =
        func.blocks.values().filter_map(|block| block.name.clone()).collect();
    let mut seen = HashSet::new();
    for (block, data) in func.blocks.iter_mut().skip(1) {
        if data.name.as_ref().is_none_or(|name| !seen.insert(name.clone())) {
            let stem = data.name.as_ref().map_or("L".to_owned(), |name| format!("{name}."));
            let mut candidates =
                (block.0..).map(|number| Arc::<str>::from(format!("{stem}{number}")));
            data.name = candidates.find(|name| reserved.insert(name.clone()));
        }
    }
}

impl Change {
    fn operations(&self) -> Vec<DiffOp> {
        similar::capture_diff_slices(Algorithm::Patience, &texts(&self.before), &texts(&self.after))
    }

    fn marked_lines(&self, operations: Vec<DiffOp>) -> Vec<(char, Line)> {
        let (before, after) = (texts(&self.before), texts(&self.after));
        let changes =
            operations.iter().flat_map(|operation| operation.iter_changes(&before, &after));
        let marked = changes.map(|change| match change.tag() {
            ChangeTag::Delete => ('-', self.before[change.old_index().unwrap_or_default()].clone()),
            tag => (
                if tag == ChangeTag::Insert { '+' } else { ' ' },
                self.after[change.new_index().unwrap_or_default()].clone(),
            ),
        });
        marked.collect()
    }

    /// Every line of either side, marked as in a diff.
    pub(crate) fn whole(&self) -> Vec<(char, Line)> {
        self.marked_lines(self.operations())
    }

    /// A unified diff. `step` says what made the change.
    pub fn unified(&self, step: &str) -> String {
        let mut out = format!("--- @{0} before {step}\n+++ @{0} after {step}\n", self.name);
        for hunk in similar::group_diff_ops(self.operations(), CONTEXT) {
            _ = writeln!(out, "{}", similar::udiff::UnifiedHunkHeader::new(&hunk));
            for (mark, line) in &self.marked_lines(hunk) {
                _ = writeln!(out, "{mark}{}", line.text);
            }
        }
        out
    }
}
