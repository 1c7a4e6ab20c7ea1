//! The calls under way in a checked guest, and their variables.

use crate::description::{Function, Site, Static, TypeId, Variable};
use crate::layout::{frame, state};
use crate::protocol::SiteWord;
use crate::{Description, Place, View, address_of};
use alloc::vec::Vec;

/// One call.
#[derive(Clone, Copy, Debug)]
pub struct Activation<'a> {
    /// Of its frame's header.
    pub address: u64,
    pub site: &'a Site,
    pub function: &'a Function,
}

/// An object with its type.
#[derive(Clone, Debug)]
pub struct Value {
    pub ty: TypeId,
    pub place: Place,
    /// Those of the variable-length arrays in the type, outermost first.
    pub lengths: Vec<u64>,
}

impl<'a> View<'a> {
    /// The address of each frame and where it stands, innermost first.
    pub fn frames(self) -> impl Iterator<Item = (u64, SiteWord)> + 'a {
        let parent = move |&address: &u64| Some(self.field(address, frame::PARENT));
        core::iter::successors(Some(self.state(state::FRAME)), parent)
            .take_while(move |&address| self.field(address, frame::PARENT) != 0)
            .take(self.bytes.len() / frame::SIZE as usize)
            .map(move |address| (address, SiteWord(self.field(address, frame::SITE) as u32)))
    }

    /// Where the program's two innermost calls stand. With only one, that is given twice.
    #[inline]
    pub fn own_sites(self) -> [u32; 2] {
        /// The library's own calls do not nest deeper.
        const DEEPEST_SEARCH: usize = 32;
        let mut own = self.frames().take(DEEPEST_SEARCH).filter(|(_, word)| !word.is_in_library());
        let first = own.next().map_or(0, |(_, word)| word.site());
        [first, own.next().map_or(first, |(_, word)| word.site())]
    }
}

impl Description {
    /// Innermost first, and with those of the library.
    pub fn activations<'a, 'g>(
        &'a self,
        guest: View<'g>,
    ) -> impl Iterator<Item = Activation<'a>> + use<'a, 'g> {
        guest.frames().map_while(|(address, word)| {
            let site = self.site(word.site())?;
            Some(Activation {
                address,
                site,
                function: self.functions.get(site.function as usize)?,
            })
        })
    }

    /// The variables that a call has in scope, in the order of their declarations.
    pub fn variables_of(&self, call: Activation<'_>) -> Vec<&Variable> {
        let outer = |&scope: &u32| {
            call.function.scopes.get(scope as usize).copied()?.filter(|&outer| outer < scope)
        };
        let scopes: Vec<u32> = core::iter::successors(Some(call.site.scope), outer).collect();
        let own = call.function.variables.start as usize..call.function.variables.end as usize;
        let declared =
            self.variables.get(own).unwrap_or_default().iter().take(call.site.declared as usize);
        declared
            .filter(|variable| variable.is_parameter || scopes.contains(&variable.scope))
            .collect()
    }
}

impl Variable {
    /// The variable in the frame at `frame`.
    pub fn value(&self, guest: View<'_>, frame: u64) -> Value {
        let address = frame + u64::from(self.offset);
        let place = if self.is_indirect {
            let pointer = guest.word(address);
            guest
                .place(pointer, 0, false)
                .unwrap_or(Place { address: address_of(pointer), shadow: None })
        } else {
            Place { address, shadow: Some(address + u64::from(self.size)) }
        };
        let lengths =
            self.lengths.iter().map(|&offset| guest.word(frame + u64::from(offset))).collect();
        Value { ty: self.ty, place, lengths }
    }
}

impl Static {
    pub fn value(&self, guest: View<'_>) -> Option<Value> {
        let place = guest.place(guest.entry(self.tag.into())?.start, 0, false)?;
        Some(Value { ty: self.declaration.as_ref()?.ty, place, lengths: Vec::new() })
    }
}
