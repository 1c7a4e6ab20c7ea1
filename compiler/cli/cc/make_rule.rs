//! The rule for make that lists the headers of a source file: `-M` and its family.

use std::path::{Path, PathBuf};

use svc_front::Dependency;

#[derive(Default)]
pub struct MakeRule {
    /// `-MD` or `-MMD`: write the rule beside the usual output.
    pub is_by_product: bool,
    /// `-MM` or `-MMD`.
    pub omits_system_headers: bool,
    /// `-MP`: an empty rule for each header, so that make survives its removal.
    pub has_phony_targets: bool,
    /// `-MF`.
    pub path: Option<PathBuf>,
    /// `-MT`, and `-MQ` once quoted.
    pub targets: Vec<String>,
    /// Whether a variable asked for the rule, which is then added to the end of its file.
    pub appends: bool,
}

impl MakeRule {
    /// Either variable holds the name of a file, and may have a target after that.
    pub fn read_environment(&mut self) {
        for (variable, omits) in [("DEPENDENCIES_OUTPUT", true), ("SUNPRO_DEPENDENCIES", false)] {
            if let Ok(value) = std::env::var(variable)
                && !self.is_by_product
                && self.path.is_none()
            {
                let mut words = value.splitn(2, ' ');
                self.path = words.next().map(PathBuf::from);
                self.targets.extend(words.map(str::to_owned));
                (self.is_by_product, self.appends, self.omits_system_headers) = (true, true, omits);
            }
        }
    }

    /// `source` is `None` for standard input.
    pub fn text(
        &self,
        object: &Path,
        source: Option<&Path>,
        dependencies: &[Dependency],
    ) -> String {
        let listed =
            dependencies.iter().filter(|header| !(header.is_system && self.omits_system_headers));
        let headers: Vec<String> = listed.map(|header| quoted_path(&header.path)).collect();
        let mut text =
            if self.targets.is_empty() { quoted_path(object) } else { self.targets.join(" ") };
        text.push(':');
        if let Some(source) = source {
            text += &format!(" {}", quoted_path(source));
        }
        for header in &headers {
            text += &format!(" \\\n {header}");
        }
        text.push('\n');
        if self.has_phony_targets {
            for header in &headers {
                text += &format!("{header}:\n");
            }
        }
        text
    }
}

fn quoted_path(path: &Path) -> String {
    quoted(&path.strip_prefix(".").unwrap_or(path).to_string_lossy())
}

/// A file name as make has to see it.
pub fn quoted(name: &str) -> String {
    name.replace('$', "$$").replace(' ', "\\ ").replace('\t', "\\\t").replace('#', "\\#")
}
