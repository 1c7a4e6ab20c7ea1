//! A loaded module, which instances share.

use crate::engine::CodeTables;
use crate::{Error, Signature};
use alloc::{boxed::Box, sync::Arc, vec::Vec};
use core::fmt;
use svc_bytecode::{ExportKind, Image};

/// A verified bytecode file. Cloning is cheap, and clones can be used from any thread; each function
/// is translated once, when some instance first calls it.
#[derive(Clone)]
pub struct Module(Arc<Shared>);

struct Shared {
    image: Image,
    /// Indices of the exports, sorted by name.
    exports: Vec<usize>,
    code: CodeTables,
}

impl Module {
    /// Reads and verifies the contents of a `.bc` file.
    pub fn load(file: impl Into<Vec<u8>>) -> Result<Module, Error> {
        let image = Image::load(file.into()).map_err(|error| Error::Load(Box::new(error)))?;
        let mut exports: Vec<_> = (0..image.module().exports.len()).collect();
        exports.sort_by_key(|&index| &image.module().exports[index].name);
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
            ExportKind::Function(index) => (export.name.as_str(), Some(self.image().signature_of(index as usize))),
            ExportKind::Data { .. } => (export.name.as_str(), None),
        })
    }

    #[inline]
    pub(crate) fn export(&self, name: &str) -> Option<ExportKind> {
        let exports = &self.image().module().exports;
        let found = self.0.exports.binary_search_by_key(&name, |&index| &exports[index].name).ok()?;
        Some(exports[self.0.exports[found]].kind)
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

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").field("bytes", &self.file().len()).finish_non_exhaustive()
    }
}
