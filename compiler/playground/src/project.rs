//! The user's files and choices, and the builds that are made from them.

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use svc_driver::{Build, Input, Kind, Settings, Source};
use svc_ir::Arch;
use svc_opt::Pass;

#[derive(Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Project {
    pub files: Vec<File>,
    /// The position of the file in the editor.
    pub open: usize,
    pub level: String,
    pub target: String,
    /// Names to run in place of the level's passes, unless there are none.
    pub passes: Vec<String>,
    pub checked: bool,
    pub arguments: Vec<String>,
    pub input: String,
}

impl File {
    pub fn source(&self) -> Source {
        Source::Memory { name: self.name.clone(), bytes: self.text.clone().into_bytes() }
    }

    pub fn is_quadruples(&self) -> bool {
        self.name.ends_with(".ir")
    }
}

impl Project {
    pub fn open_file(&self) -> Result<&File> {
        self.files.get(self.open).context("no file is open")
    }

    /// Quadruples that are open are the whole program. Otherwise it is all the C files.
    pub fn inputs(&self) -> Result<Vec<Input>> {
        let open = self.open_file()?;
        if open.is_quadruples() {
            return Ok(vec![Input::Source(open.source(), Kind::Quadruples)]);
        }
        let sources = self.files.iter().filter(|file| file.name.ends_with(".c"));
        Ok(sources.map(|file| Input::Source(file.source(), Kind::C)).collect())
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.name.as_str())
    }

    pub fn arch(&self) -> Result<Arch> {
        let found = Arch::ALL.iter().find(|arch| arch.name() == self.target);
        found.copied().with_context(|| format!("there is no target `{}`", self.target))
    }

    pub fn settings(&self, arch: Arch) -> Result<Settings> {
        let mut settings = Settings::new(arch);
        settings.front.file_access = false;
        (settings.debug_lines, settings.has_only_lines) = (true, true);
        for file in &self.files {
            settings.front.headers.push((file.name.clone(), file.text.clone()));
        }
        apply(&mut settings, &format!("-O{}", self.level))?;
        apply(&mut settings, "-Wall")?;
        if !self.passes.is_empty() {
            let named = |name: &String| {
                Pass::named(name).with_context(|| format!("there is no pass `{name}`"))
            };
            settings.passes = Some(self.passes.iter().map(named).collect::<Result<_>>()?);
        }
        Ok(settings)
    }

    /// Compiles the whole program for the VM. An error holds the diagnostics.
    pub fn module(&self, settings: Settings) -> Result<svm::Module> {
        if settings.checking.is_on() && self.open_file()?.is_quadruples() {
            bail!("checking and debugging need C, and the open file holds quadruples");
        }
        let build = Build::new(settings);
        match build.bytecode(&self.inputs()?) {
            Ok(bytecode) => Ok(svm::Module::load(bytecode)?),
            Err(svc_driver::Error::Diagnosed) => Err(anyhow!(render(&build.take_diagnostics()))),
            Err(error) => Err(error.into()),
        }
    }
}

pub fn apply(settings: &mut Settings, flag: &str) -> Result<()> {
    let (mut inputs, mut ignored) = (Vec::new(), Vec::new());
    if !settings.apply_flag(flag.as_ref(), &mut std::iter::empty(), &mut inputs, &mut ignored)? {
        bail!("unknown option `{flag}`");
    }
    Ok(())
}

pub fn render(diagnostics: &[svc_front::Diagnostic]) -> String {
    diagnostics.iter().map(|it| format!("{}\n", it.to_string().trim_end())).collect()
}
