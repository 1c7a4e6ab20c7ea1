//! Nested scopes of names. A look-up is one array access; leaving a scope restores what its names
//! hid.

use crate::names::{Symbol, SymbolMap};

#[derive(Clone)]
struct Binding<T> {
    name: Symbol,
    value: T,
    /// The binding of the same name that this one hides.
    hidden: Option<u32>,
}

#[derive(Clone)]
pub struct Scopes<T> {
    bindings: Vec<Binding<T>>,
    visible: SymbolMap<u32>,
    /// Where the bindings of each open scope begin.
    starts: Vec<usize>,
    /// The bindings before this one come from the REPL's earlier entries, and may be declared
    /// afresh.
    settled: usize,
}

impl<T: Copy> Scopes<T> {
    pub fn new() -> Self {
        Self { bindings: Vec::new(), visible: SymbolMap::new(), starts: Vec::new(), settled: 0 }
    }

    pub fn enter(&mut self) {
        self.starts.push(self.bindings.len());
    }

    pub fn leave(&mut self) {
        let start = self.starts.pop().expect("each scope is left once");
        self.truncate(start);
    }

    /// How many bindings there are.
    pub fn len(&self) -> usize {
        self.bindings.len()
    }

    /// Undoes all but the first `len` bindings.
    pub fn truncate(&mut self, len: usize) {
        for binding in self.bindings.drain(len..).rev() {
            self.visible.replace(binding.name, binding.hidden);
        }
    }

    pub fn settle(&mut self) {
        self.settled = self.len();
    }

    /// Undoes the bindings since [`Self::settle`].
    pub fn roll_back(&mut self) {
        self.truncate(self.settled);
    }

    /// How many scopes are open.
    pub fn depth(&self) -> usize {
        self.starts.len()
    }

    pub fn leave_until(&mut self, depth: usize) {
        while self.depth() > depth {
            self.leave();
        }
    }

    pub fn bind(&mut self, name: Symbol, value: T) {
        let hidden = self.visible.replace(name, Some(self.bindings.len() as u32));
        self.bindings.push(Binding { name, value, hidden });
    }

    pub fn get(&self, name: Symbol) -> Option<T> {
        self.visible.get(name).map(|&index| self.bindings[index as usize].value)
    }

    /// What `name` means, if the innermost scope declares it.
    pub fn get_innermost(&self, name: Symbol) -> Option<T> {
        let index = *self.visible.get(name)? as usize;
        (index >= self.innermost_start()).then(|| self.bindings[index].value)
    }

    /// The declarations of the innermost scope, in order.
    pub fn innermost(&self) -> impl Iterator<Item = (Symbol, T)> {
        self.bindings[self.innermost_start()..].iter().map(|binding| (binding.name, binding.value))
    }

    /// The bindings after the first `len`, in order.
    pub fn since(&self, len: usize) -> impl Iterator<Item = (Symbol, T)> {
        self.bindings[len..].iter().map(|binding| (binding.name, binding.value))
    }

    /// Each name that has been declared afresh since [`Self::settle`], with what it meant before and
    /// what it means now.
    pub fn replaced(&self) -> impl Iterator<Item = (Symbol, T, T)> {
        self.bindings[self.settled..].iter().filter_map(|binding| {
            let hidden = self.bindings[..self.settled].get(binding.hidden? as usize)?;
            Some((binding.name, hidden.value, self.get(binding.name)?))
        })
    }

    pub fn visible(&self) -> impl Iterator<Item = (Symbol, T)> {
        self.visible.iter().map(|(name, &index)| (name, self.bindings[index as usize].value))
    }

    fn innermost_start(&self) -> usize {
        self.starts.last().copied().unwrap_or(0).max(self.settled)
    }
}
