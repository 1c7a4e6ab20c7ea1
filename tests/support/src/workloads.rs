//! The programs of `tests/workloads`, and the third-party sources that they need.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::{project_path, read, run};

const FOLDER: &str = "tests/workloads";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Workload {
    pub name: String,
    /// The crate that holds the library, if there is one.
    #[serde(rename = "crate")]
    pub package: Option<String>,
    /// Whether it is only ever measured. Nothing may be profiled or tuned on it.
    #[serde(default)]
    pub held_out: bool,
    /// From the crate's root. A folder stands for the C files directly in it.
    #[serde(default)]
    sources: Vec<PathBuf>,
    /// The names of files in those folders that are left out.
    #[serde(default)]
    without: Vec<String>,
    /// From the crate's root.
    #[serde(default)]
    include: Vec<PathBuf>,
    /// Files of other crates, each a crate and a path from its root.
    #[serde(default)]
    other_sources: Vec<(String, PathBuf)>,
    /// Folders of our own headers, such as a library's `config.h`.
    #[serde(default)]
    own_include: Vec<PathBuf>,
    #[serde(default)]
    defines: Vec<String>,
    /// The extensions of x86-64 that it is built for.
    #[serde(default)]
    features: Vec<String>,
    /// The checks that it fails. `README.md` has the evidence that the fault is its own.
    #[serde(default)]
    unchecked: Vec<String>,
    /// Our file with `main`.
    driver: PathBuf,
    pub full: Run,
    /// Less work, for an emulator.
    small: Option<Run>,
    #[serde(default)]
    wasm: Wasm,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Run {
    pub args: Vec<String>,
    pub expected: String,
}

/// What WebAssembly needs besides.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Wasm {
    include: Vec<PathBuf>,
    flags: Vec<String>,
    run: Option<Run>,
}

/// Reads a manifest in `tests/workloads`.
pub fn load_workloads(manifest: &str) -> Vec<Workload> {
    serde_json::from_str(&read(project_path(FOLDER).join(manifest)))
        .unwrap_or_else(|error| panic!("{manifest}: {error}"))
}

fn include_flag(folder: PathBuf) -> String {
    format!("-I{}", folder.display())
}

impl Workload {
    fn root(&self) -> PathBuf {
        self.package.as_deref().map(crate_root).unwrap_or_default()
    }

    pub fn features(&self) -> Vec<&str> {
        self.features.iter().map(String::as_str).collect()
    }

    /// The `-I`, `-D` and `-m` options.
    pub fn flags(&self) -> Vec<String> {
        let own = self.own_include.iter().map(|folder| project_path(FOLDER).join(folder));
        let folders = own.chain(self.include.iter().map(|folder| self.root().join(folder)));
        folders
            .map(include_flag)
            .chain(self.defines.iter().map(|define| format!("-D{define}")))
            .chain(self.features.iter().map(|feature| format!("-m{feature}")))
            .collect()
    }

    pub fn files(&self) -> Vec<String> {
        let mut files = Vec::new();
        for source in &self.sources {
            let path = self.root().join(source);
            if path.is_dir() {
                files.extend(self.sources_in(&path));
            } else {
                files.push(path);
            }
        }
        for (package, source) in &self.other_sources {
            files.push(crate_root(package).join(source));
        }
        files.push(project_path(FOLDER).join(&self.driver));
        files.iter().map(|path| path.display().to_string()).collect()
    }

    fn sources_in(&self, folder: &Path) -> Vec<PathBuf> {
        let mut sources = Vec::new();
        for entry in folder.read_dir().expect("the folder can be listed") {
            let path = entry.expect("the folder can be listed").path();
            let is_left_out = self.without.iter().any(|name| path.ends_with(name));
            if path.extension().is_some_and(|extension| extension == "c") && !is_left_out {
                sources.push(path);
            }
        }
        sources.sort();
        sources
    }

    pub fn cc_args(&self) -> Vec<String> {
        [self.flags(), self.files()].concat()
    }

    /// The further options that build it in checked mode.
    pub fn checks(&self) -> Vec<String> {
        let exceptions = self.unchecked.iter().map(|kind| format!("--no-check={kind}"));
        ["--check".to_owned()].into_iter().chain(exceptions).collect()
    }

    pub fn wasm_flags(&self) -> Vec<String> {
        let folders =
            self.wasm.include.iter().map(|folder| include_flag(project_path(FOLDER).join(folder)));
        folders.chain(self.wasm.flags.iter().cloned()).collect()
    }

    pub fn small(&self) -> &Run {
        self.small.as_ref().unwrap_or(&self.full)
    }

    /// The run that every peer can do.
    pub fn portable(&self) -> &Run {
        self.wasm.run.as_ref().unwrap_or(&self.full)
    }
}

/// Where cargo has unpacked one of the crates that this one pins.
pub fn crate_root(name: &str) -> PathBuf {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Package>,
    }
    #[derive(Deserialize)]
    struct Package {
        name: String,
        manifest_path: PathBuf,
    }
    static METADATA: LazyLock<Metadata> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        let json = run(cargo
            .args(["metadata", "--format-version=1", "--locked"])
            .current_dir(project_path("")))
        .success();
        serde_json::from_str(&json).expect("cargo prints its metadata as JSON")
    });
    let package = METADATA.packages.iter().find(|package| package.name == name);
    package
        .unwrap_or_else(|| panic!("no crate `{name}` is pinned"))
        .manifest_path
        .with_file_name("")
}
