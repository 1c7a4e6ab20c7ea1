//! `--coverage`: counts how often each edge is taken, and describes the edges to `gcov`.
//!
//! The notes and the tables are those of gcc 12, whose libgcov writes the counts when the program
//! ends. All this happens before any pass, so the counts are those of the source at every level.

mod graph;
mod notes;
mod tables;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use svc_ir::{Body, Module};

use self::graph::Counter;
use self::notes::Notes;
use self::tables::{register, table};
use crate::{Build, Result, Source};

/// How gcc 12.2 spells its version in both kinds of file.
const VERSION: u32 = u32::from_be_bytes(*b"B22*");

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// `-ftest-coverage`.
    pub writes_notes: bool,
    /// `-fprofile-arcs`.
    pub counts: bool,
    /// The object or program that is being made. The files are named after it.
    pub output: Option<PathBuf>,
    pub is_linking: bool,
}

impl Coverage {
    pub(crate) fn is_wanted(&self) -> bool {
        self.writes_notes || self.counts
    }

    /// As in gcc, `a.c` gives `a.gcno`, or `prog-a.gcno` if it is compiled and linked at once.
    fn path(&self, source: &Source, extension: &str) -> PathBuf {
        let name = source.name();
        let stem = Path::new(&name).file_stem().unwrap_or_default().to_string_lossy();
        let Some(output) = &self.output else { return format!("{stem}.{extension}").into() };
        let program = if output == "a.out" { Path::new("a") } else { output };
        if self.is_linking && program.file_name().is_some_and(|name| *name != *stem) {
            return format!("{}-{stem}.{extension}", program.display()).into();
        }
        output.with_extension(extension)
    }
}

impl Build {
    pub(crate) fn with_coverage(&self, mut module: Module, source: &Source) -> Result<Module> {
        let coverage = &self.settings.coverage;
        if !coverage.is_wanted() {
            return Ok(module);
        }
        // gcov compares this in the notes and in the counts, to see that they belong together.
        let mut hasher = DefaultHasher::new();
        svc_ir::text::print(&module).hash(&mut hasher);
        let stamp = hasher.finish() as u32;
        let mut notes = Notes::new(stamp, &self.native_options().build_folder);

        let counters = module.symbols.push(table("coverage.counters", Vec::new(), 0));
        let mut counter = Counter { counters, count: 0, is_live: coverage.counts };
        let mut ranges = Vec::new();
        for symbol in module.symbols.values_mut().filter(|symbol| symbol.is_defined()) {
            if let (Some(declaration), Body::Func(func)) = (&symbol.declaration, &mut symbol.body)
                && !func.attributes.naked
            {
                let first = counter.count;
                let graph = counter.instrument(func, declaration.line);
                notes.add_function(
                    ranges.len() as u32 + 1,
                    &symbol.name,
                    declaration,
                    func,
                    &graph,
                );
                ranges.push(first..counter.count);
            }
        }
        module.symbols[counters] =
            table("coverage.counters", Vec::new(), 8 * u64::from(counter.count));
        if coverage.counts && !ranges.is_empty() {
            let path = coverage.path(source, "gcda");
            register(
                &mut module,
                counters,
                &ranges,
                stamp,
                &std::path::absolute(&path).unwrap_or(path),
            );
        }
        if coverage.writes_notes {
            self.write(&coverage.path(source, "gcno"), &notes.bytes)?;
        }
        Ok(module)
    }
}
