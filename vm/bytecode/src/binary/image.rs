//! A verified file, as an engine holds it.

use super::decode::outline;
use super::{EncodedBody, FormatError};
use crate::verify::Verifier;
use crate::{Instr, Module, Position, Signature, VerifyError};
use alloc::vec::Vec;

/// Why a file cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes are not a well-formed file.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// The file breaks a rule of the verifier.
    #[error(transparent)]
    Invalid(#[from] VerifyError),
}

/// A file that keeps every rule of the verifier. Bodies stay encoded, which is a tenth of their
/// decoded size, since most procedures of a large program never run.
#[derive(Debug)]
pub struct Image {
    file: Vec<u8>,
    module: Module<EncodedBody>,
    function_signatures: Vec<Signature>,
}

impl Image {
    /// Reads and verifies a file.
    pub fn load(file: Vec<u8>) -> Result<Image, LoadError> {
        let module = outline(&file)?;
        let function_signatures = module.function_signatures();
        let mut verifier = Verifier::new(&module, &function_signatures)?;
        for (index, proc) in module.procs.iter().enumerate() {
            verifier.begin_proc(index)?;
            // A copy of the verifier for each opcode takes minutes to compile with debug assertions.
            proc.body.code_reader(&file).visit_all(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |opcode, instr| {
                    verifier.check_next(proc, opcode, &instr).map_err(LoadError::Invalid)
                },
            )?;
            verifier.end_proc(&proc.body.read_lines(&file)?)?;
        }
        Ok(Image { file, module, function_signatures })
    }

    pub fn file(&self) -> &[u8] {
        &self.file
    }

    #[inline]
    pub fn module(&self) -> &Module<EncodedBody> {
        &self.module
    }

    /// The signature of a function, numbered as for `call`.
    #[inline]
    pub fn signature_of(&self, function: usize) -> &Signature {
        &self.function_signatures[function]
    }

    /// The instructions of a proc. Its labels are numbered from zero in order of appearance.
    pub fn code(&self, proc: usize) -> Vec<Instr> {
        self.module.procs[proc].body.read_code(&self.file).expect("`load` decoded it")
    }

    /// The source line of an instruction of a proc.
    pub fn position(&self, proc: usize, instr: u32) -> Option<Position> {
        let lines = self.module.procs[proc].body.read_lines(&self.file).expect("`load` decoded it");
        lines.iter().take_while(|entry| entry.instr <= instr).last().map(|entry| entry.position)
    }
}
