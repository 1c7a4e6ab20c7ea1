//! The C types of a module's exports and imports, as its file stores them. That is in `postcard`'s
//! form, so a change here or to [`Type`] needs a new [`VERSION`].

use crate::Description;
use crate::description::{Type, TypeId};
use alloc::{string::String, vec, vec::Vec};

const VERSION: u8 = 1;

#[derive(Default)]
pub struct Interface {
    /// It has only types.
    pub description: Description,
    pub symbols: Vec<(String, TypeId)>,
}

impl Interface {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_extend(&(&self.description.types, &self.symbols), vec![VERSION])
            .expect("plain data can be encoded")
    }

    pub fn decode(bytes: &[u8]) -> Option<Interface> {
        let (types, symbols): (Vec<Type>, _) =
            postcard::from_bytes(bytes.strip_prefix(&[VERSION])?).ok()?;
        Some(Interface { description: Description { types, ..Description::default() }, symbols })
    }

    pub fn type_of(&self, name: &str) -> Option<TypeId> {
        self.symbols.iter().find(|(known, _)| known == name).map(|&(_, ty)| ty)
    }
}
