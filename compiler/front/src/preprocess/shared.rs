//! What the translation units of one build have found on the disk, so that each header is looked
//! for and read once.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::read_file;
use crate::limits;

/// Clones share what they know.
#[derive(Clone, Debug, Default)]
pub struct SharedHeaders(Arc<Mutex<FxHashMap<PathBuf, Outcome>>>);

type Outcome = Result<Arc<[u8]>, io::ErrorKind>;

impl SharedHeaders {
    pub(super) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(path).cloned();
        if let Some(known) = known {
            return Ok(known?.to_vec());
        }
        let read = read_file(path, limits::SOURCE_BYTES);
        let outcome = match &read {
            Ok(bytes) => Ok(Arc::from(&bytes[..])),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(error.kind()),
            Err(_) => return read,
        };
        lock().insert(path.to_owned(), outcome);
        read
    }
}
