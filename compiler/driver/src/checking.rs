//! Checked mode: its options, and its place in a build.

use svc_bytecode::INITIALIZER;
use svc_check::protocol::PAUSE_FUNCTION;
use svc_check::{Kind, Kinds};
use svc_instrument::{Foreign, Instrumenter, Options, Surroundings};
use svc_ir::{IMPORT_PREFIX, Module};

use crate::{Build, FlagError, Result, interface};

/// What `--check` and `--no-check` have said.
#[derive(Clone, Copy, Debug)]
pub struct Checking {
    /// Present for a checked build.
    pub wanted: Option<Kinds>,
    pub unwanted: Kinds,
    pub is_for_debugger: bool,
}

impl Checking {
    pub const OFF: Checking =
        Checking { wanted: None, unwanted: Kinds::NONE, is_for_debugger: false };

    pub fn is_on(&self) -> bool {
        self.wanted.is_some() || self.is_for_debugger
    }

    /// Applies a flag, and says whether it was one of the two.
    pub(crate) fn apply_flag(&mut self, flag: &str) -> Result<bool, FlagError> {
        let (name, list) =
            flag.split_once('=').map_or((flag, None), |(name, list)| (name, Some(list)));
        let kinds = || list.map_or(Ok(Kinds::ALL), kinds_named);
        match name {
            "--check" => {
                let (earlier, kinds) = (self.wanted.unwrap_or(Kinds::NONE), kinds()?);
                // `--check --check=leak` narrows, and `--check=leak --check=null` adds up.
                self.wanted =
                    Some(if earlier == Kinds::ALL { kinds } else { Kinds(earlier.0 | kinds.0) });
            }
            "--no-check" => self.unwanted.0 |= kinds()?.0,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(crate) fn instrumenter(&self, is_open: bool, is_live: bool) -> Instrumenter {
        let kinds = Kinds(self.wanted.unwrap_or(Kinds::ALL).0 & !self.unwanted.0);
        Instrumenter::new(Options {
            kinds,
            is_for_debugger: self.is_for_debugger,
            is_open,
            is_live,
        })
    }
}

fn kinds_named(list: &str) -> Result<Kinds, FlagError> {
    let mut kinds = Kinds::NONE;
    for name in list.split(',') {
        let Some(&kind) = Kind::ALL.iter().find(|kind| kind.name() == name) else {
            let known: Vec<&str> = Kind::ALL.iter().map(|kind| kind.name()).collect();
            return Err(FlagError::Check { name: name.into(), known: known.join(", ") });
        };
        kinds = kinds.with(kind);
    }
    Ok(kinds)
}

impl Build {
    /// Adds the checks to a whole program. `is_earlier` tells the functions that an earlier entry of
    /// the REPL has defined.
    pub(crate) fn instrument(
        &self,
        instrumenter: &mut Instrumenter,
        module: &mut Module,
        is_earlier: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let foreign = |name: &str| match svc_libc::toolchain::host_signature(name) {
            _ if is_earlier(name) => None,
            _ if name.starts_with(IMPORT_PREFIX) => Some(Foreign::Import),
            _ if self.settings.imports.iter().any(|import| import == name) => Some(Foreign::Import),
            Some(signature) if svc_libc::toolchain::is_variadic(name) => {
                Some(Foreign::Library { named: Some(signature.params.len() as u32 - 1) })
            }
            Some(_) => Some(Foreign::Library { named: None }),
            None => svc_stack::is_builtin(name).then_some(Foreign::Library { named: None }),
        };
        let source = |name: &str| self.source_text(name).filter(|_| !self.settings.strip);
        svc_opt::prune(module);
        let surroundings =
            Surroundings { foreign: &foreign, source: &source, initializer: INITIALIZER };
        Ok(self.timed("instrument", || instrumenter.run(module, &surroundings))?)
    }

    /// The functions that the module leaves to its host.
    pub(crate) fn imports(&self, module: &Module) -> Vec<String> {
        let mut imports = self.settings.imports.clone();
        imports.extend(interface::named_with(module, IMPORT_PREFIX));
        if self.settings.checking.is_for_debugger && module.find(PAUSE_FUNCTION).is_some() {
            imports.push(PAUSE_FUNCTION.to_owned());
        }
        imports
    }

    /// Has reports quote this text for a file that is not on disk.
    pub fn remember_source(&self, name: &str, text: &[u8]) {
        if self.settings.checking.is_on() {
            crate::lock(&self.texts).insert(name.to_owned(), text.to_vec());
        }
    }

    /// A `#line` can name any file, so only those that the build has read are read again.
    fn source_text(&self, name: &str) -> Option<Vec<u8>> {
        if let Some(text) = crate::lock(&self.texts).get(name) {
            return Some(text.clone());
        }
        if let Some((_, text)) =
            self.settings.front.headers.iter().find(|(header, _)| header == name)
        {
            return Some(text.clone().into_bytes());
        }
        let path = std::path::Path::new(name);
        if !crate::lock(&self.protected).contains(path) || !path.is_file() {
            return None;
        }
        std::fs::read(path).ok()
    }
}
