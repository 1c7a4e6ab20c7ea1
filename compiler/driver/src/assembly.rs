//! Builds from what `--emit asm` writes: a native target's assembly, or the VM's U-code.

use std::path::Path;

use crate::{Build, Error, Input, Result, STANDARD_LIBRARIES, Settings, Source, TemporaryFolder};

pub(crate) fn is_assembly(input: &Input) -> bool {
    let extension = input.path().and_then(Path::extension);
    extension.is_some_and(|extension| extension == "s" || extension == "uc")
}

impl Build {
    /// Writes a native program, of whose inputs some are assembly.
    pub(crate) fn write_program_with_assembly(&self, inputs: &[Input], path: &Path) -> Result<()> {
        let folder = TemporaryFolder::new()?;
        let mut assembled = Vec::new();
        for input in inputs {
            match input {
                Input::Source(source, _) if is_assembly(input) => {
                    let object = folder.path().join(format!("{}.o", assembled.len()));
                    self.assemble_native(source, &object)?;
                    assembled.push(Input::file(object));
                }
                _ => assembled.push(input.clone()),
            }
        }
        self.write_native_program(&assembled, path)
    }

    pub(crate) fn assemble_native(&self, source: &Source, object: &Path) -> Result<()> {
        self.protect(source.file());
        let (text, options) = (source.read()?, &self.settings.assembler_options);
        self.produce(object, |draft| {
            self.timed("assembler", || self.toolchain().assemble(&text, options, draft)).map_err(
                |error| Error::BadInput {
                    name: source.name(),
                    problem: format!("cannot be assembled for {}: {error}", self.settings.arch()),
                },
            )
        })
    }
}

/// The bytecode file for inputs of which one is U-code.
pub(crate) fn assemble_ucode(inputs: &[Input], settings: &Settings) -> Result<Vec<u8>> {
    let Some(Input::Source(source, _)) = inputs.iter().find(|input| is_assembly(input)) else {
        unreachable!("one input is assembly")
    };
    let refuse = |problem: String| Error::BadInput { name: source.name(), problem };
    let advice = "if it is a native target's assembly, name that with `-t`";
    let is_standard = |input: &&Input| matches!(input, Input::Library(name) if STANDARD_LIBRARIES.contains(&&**name));
    if inputs.iter().filter(|input| !is_standard(input)).count() > 1 {
        return Err(refuse(format!(
            "is U-code, a whole program that links with nothing; {advice}"
        )));
    }
    if settings.checking.is_on() || !settings.exports.is_empty() || !settings.imports.is_empty() {
        return Err(refuse("is U-code, to which no check, export or import can be added".into()));
    }
    let bytes = source.read()?;
    let text =
        str::from_utf8(&bytes).map_err(|error| refuse(format!("is not UTF-8 text: {error}")))?;
    let mut module = svc_bytecode::assemble(text)
        .map_err(|error| refuse(format!("is not U-code: {error}; {advice}")))?;
    if settings.strip {
        module.strip();
    }
    svc_bytecode::encode(&module).map_err(|error| refuse(format!("is not valid: {error}")))
}
