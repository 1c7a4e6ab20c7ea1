//! A loaded module, which instances share.

use crate::engine::CodeTables;
use crate::{Error, LoadError, Signature};
use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::{cmp::Ordering, fmt};
use svc_bytecode::{Export, ExportKind, Image};

/// A verified bytecode file. Cloning is cheap, and clones can be used from any thread; each
/// function is translated once, when some instance first calls it.
#[derive(Clone)]
pub struct Module(Arc<Shared>);

struct Shared {
    image: Image,
    /// Sorted by [`search_key`].
    exports: Vec<Export>,
    code: CodeTables,
}

impl Module {
    /// Reads and verifies the contents of a `.bc` file.
    pub fn load(file: impl Into<Vec<u8>>) -> Result<Module, Error> {
        let image =
            Image::load(file.into()).map_err(|error| Error::Load(Box::new(LoadError(error))))?;
        let mut exports = image.module().exports.clone();
        exports.sort_by(|one, other| search_key(&one.name).cmp(&search_key(&other.name)));
        Ok(Module(Arc::new(Shared { code: CodeTables::default(), exports, image })))
    }

    /// The bytes that the module was loaded from.
    pub fn file(&self) -> &[u8] {
        self.image().file()
    }

    /// The name and signature of each function that the host must supply.
    pub fn imports(&self) -> impl Iterator<Item = (&str, &Signature)> {
        self.image().module().imports.iter().map(|import| (import.name.as_str(), &import.signature))
    }

    /// The name of each export, with its signature if it is a function.
    pub fn exports(&self) -> impl Iterator<Item = (&str, Option<&Signature>)> {
        self.image().module().exports.iter().map(|export| match export.kind {
            ExportKind::Function(index) => {
                (export.name.as_str(), Some(self.image().signature_of(index as usize)))
            }
            ExportKind::Data { .. } => (export.name.as_str(), None),
        })
    }

    #[inline]
    pub(crate) fn export(&self, name: &str) -> Option<ExportKind> {
        let mut rest = &self.0.exports[..];
        // Unlike the library's binary search, this stops at a match, which saves comparing the name
        // twice.
        while let (before, [middle, after @ ..]) = rest.split_at(rest.len() / 2) {
            rest = match search_key(name).cmp(&search_key(&middle.name)) {
                Ordering::Less => before,
                Ordering::Equal => return Some(middle.kind),
                Ordering::Greater => after,
            };
        }
        None
    }

    #[inline]
    pub(crate) fn image(&self) -> &Image {
        &self.0.image
    }

    #[inline]
    pub(crate) fn first_function(&self) -> u32 {
        self.image().module().layout.first_function
    }

    #[inline]
    pub(crate) fn code(&self) -> &CodeTables {
        &self.0.code
    }
}

/// Most names differ in length, which is quicker to compare. A host may look one up for each call.
#[inline]
fn search_key(name: &str) -> (usize, &str) {
    (name.len(), name)
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("bytes", &self.file().len()).finish_non_exhaustive()
    }
}
