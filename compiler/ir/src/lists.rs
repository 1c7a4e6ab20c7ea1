//! Many short lists in one vector.

use std::marker::PhantomData;

use crate::Index;

/// A list of `T` for each index `I`.
pub struct Lists<I, T> {
    /// Where each list starts in `items`, and then where the last one ends.
    starts: Vec<u32>,
    items: Vec<T>,
    index: PhantomData<I>,
}

impl<I: Index, T: Copy> Lists<I, T> {
    /// No lists yet, but room for this many lists and items.
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        Lists { starts, items: Vec::with_capacity(items), index: PhantomData }
    }

    /// Groups `(owner, item)` pairs by their `len` owners, keeping their order.
    pub fn grouped(len: usize, pairs: &[(I, T)]) -> Self {
        Self::distributed(len, pairs.iter().copied())
    }

    /// For each of `len` owners, those of `items` that name it as one, in their order.
    pub(crate) fn inverting<'a>(len: usize, items: &[T], owners_of: impl Fn(T) -> &'a [I]) -> Self
    where
        I: 'a,
    {
        Self::distributed(
            len,
            items.iter().flat_map(|&item| owners_of(item).iter().map(move |&owner| (owner, item))),
        )
    }

    /// A counting sort. Each list's entry in `starts` is one place late, until filling it has moved
    /// it to the end.
    #[inline]
    fn distributed(len: usize, pairs: impl Iterator<Item = (I, T)> + Clone) -> Self {
        let mut starts = vec![0; len + 1];
        for (owner, _) in pairs.clone() {
            starts[owner.index() + 1] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            let count = *start;
            *start = total;
            total += count;
        }
        let mut items =
            pairs.clone().next().map_or_else(Vec::new, |(_, filler)| vec![filler; total as usize]);
        for (owner, item) in pairs {
            let next = &mut starts[owner.index() + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Lists { starts, items, index: PhantomData }
    }

    /// Adds the list of the next index.
    #[inline]
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) -> I {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
        I::new(self.starts.len() - 2)
    }

    #[inline]
    pub fn of(&self, owner: I) -> &[T] {
        &self.items[self.starts[owner.index()] as usize..self.starts[owner.index() + 1] as usize]
    }
}
