//! The folders in which `#include` looks for a header, in gcc's order.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::options::Options;

#[derive(Clone, PartialEq, Eq)]
pub enum Folder {
    Disk(Rc<Path>),
    /// A folder within [`Options::headers`].
    Memory(Rc<Path>),
    Compiler,
    VmLibrary,
}

/// A place to look for a header.
#[derive(Clone)]
pub struct Place {
    pub folder: Folder,
    pub is_system: bool,
    /// Its index on the search path, after which `#include_next` goes on.
    pub index: Option<usize>,
}

#[derive(Clone)]
pub struct SearchPath {
    pub places: Vec<Place>,
    /// The search for `<name>` starts at this place.
    pub first_angled: usize,
}

impl SearchPath {
    pub fn new(options: &Options) -> Self {
        let disk = |dirs: &[PathBuf]| {
            dirs.iter().map(|dir| Folder::Disk(within_root(dir, options))).collect::<Vec<_>>()
        };
        let system =
            [disk(&options.system_dirs), standard_folders(options), disk(&options.after_dirs)]
                .concat();
        let mut user =
            [vec![Folder::Memory(Path::new("").into())], disk(&options.include_dirs)].concat();
        // As in gcc, naming a system folder with `-I` does not move it forward.
        user.retain(|folder| !system.contains(folder));
        let mut places: Vec<Place> = Vec::new();
        let mut first_angled = 0;
        for (folders, is_system) in
            [(disk(&options.quote_dirs), false), (user, false), (system, true)]
        {
            let start = places.len();
            for folder in folders {
                if !places[start..].iter().any(|place| place.folder == folder) {
                    places.push(Place { folder, is_system, index: Some(places.len()) });
                }
            }
            if !is_system {
                first_angled = start;
            }
        }
        Self { places, first_angled }
    }
}

/// The folders on disk that are searched for `"name"` alone, and then those for `<name>` too.
pub fn searched_folders(options: &Options) -> [Vec<PathBuf>; 2] {
    let SearchPath { places, first_angled } = SearchPath::new(options);
    let (mut quoted, mut angled) = (Vec::new(), Vec::new());
    for (index, place) in places.iter().enumerate() {
        if let Folder::Disk(folder) = &place.folder {
            let list = if index < first_angled { &mut quoted } else { &mut angled };
            list.push(folder.to_path_buf());
        }
    }
    [quoted, angled]
}

/// A folder that begins with `=` or `$SYSROOT` is inside the system's root.
fn within_root(folder: &Path, options: &Options) -> Rc<Path> {
    let inner =
        folder.to_str().and_then(|text| text.strip_prefix('=').or(text.strip_prefix("$SYSROOT")));
    match options.header_root().zip(inner) {
        Some((root, inner)) => root.join(inner.trim_start_matches('/')).into(),
        None => folder.into(),
    }
}

fn standard_folders(options: &Options) -> Vec<Folder> {
    if !options.standard_includes {
        return Vec::new();
    }
    // Without files, as in the playground, the only C library at hand is the VM's.
    if !options.arch.is_native() || !options.file_access {
        return vec![Folder::Compiler, Folder::VmLibrary];
    }
    let triple = options.arch.description().triple;
    let root = options.header_root().unwrap_or(Path::new("/"));
    let is_cross = !triple.starts_with(std::env::consts::ARCH);
    let (cross, multiarch) = (format!("usr/{triple}/include"), format!("usr/include/{triple}"));
    let folders: &[&str] = match options.header_root() {
        None if is_cross => &[&cross, &multiarch, "usr/include"],
        None => &["usr/local/include", &multiarch, "usr/include"],
        Some(_) => &["usr/local/include", &multiarch, "usr/include", "include"],
    };
    [Folder::Compiler]
        .into_iter()
        .chain(folders.iter().map(|folder| Folder::Disk(root.join(folder).into())))
        .collect()
}
