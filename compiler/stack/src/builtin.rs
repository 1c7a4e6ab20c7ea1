//! The library functions that are instructions of the VM.

use svc_bytecode::{Body, Instr, Param, Proc, Signature, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Move,
    Fill,
    Setjmp,
    Longjmp,
}

/// Whether the target supplies this function itself, to a program that does not define it.
pub fn is_builtin(name: &str) -> bool {
    Builtin::named(name).is_some()
}

impl Builtin {
    pub fn named(name: &str) -> Option<Builtin> {
        match name {
            "memcpy" | "memmove" => Some(Builtin::Move),
            "memset" => Some(Builtin::Fill),
            "setjmp" | "_setjmp" | "sigsetjmp" | "__sigsetjmp" => Some(Builtin::Setjmp),
            "longjmp" | "_longjmp" | "siglongjmp" => Some(Builtin::Longjmp),
            _ => None,
        }
    }

    pub fn instr(self) -> Instr {
        match self {
            Builtin::Move => Instr::Mov,
            Builtin::Fill => Instr::Fill,
            Builtin::Setjmp => Instr::Setjmp,
            Builtin::Longjmp => Instr::Longjmp,
        }
    }

    /// The instruction's effect on the operand stack.
    pub fn signature(self) -> Signature {
        let opcode = self.instr().opcode().expect("each built-in has an opcode");
        Signature { params: opcode.pops.to_vec(), result: opcode.pushes }
    }

    /// Whether the C function returns its first argument, which the instruction does not.
    pub fn returns_destination(self) -> bool {
        matches!(self, Builtin::Move | Builtin::Fill)
    }

    /// The procedure that a pointer to the function leads to.
    pub fn wrapper(self) -> Proc {
        let types = self.signature().params;
        let mut code: Vec<Instr> =
            types.iter().zip(0..).map(|(&ty, local)| Instr::Lod(ty, local)).collect();
        let (name, result) = match self {
            Builtin::Move => ("memmove", Some(Type::I64)),
            Builtin::Fill => ("memset", Some(Type::I64)),
            Builtin::Setjmp => ("setjmp", Some(Type::I32)),
            Builtin::Longjmp => ("longjmp", None),
        };
        match self {
            Builtin::Move | Builtin::Fill => {
                code.extend([self.instr(), Instr::Lod(Type::I64, 0), Instr::Retv]);
            }
            // C17 7.13p3: `setjmp` cannot be called through a pointer.
            Builtin::Setjmp => code = vec![Instr::Trap],
            Builtin::Longjmp => code.push(self.instr()),
        }
        Proc {
            name: name.to_owned(),
            params: types
                .iter()
                .zip(0..)
                .map(|(&ty, local)| Param { ty, local: Some(local) })
                .collect(),
            result,
            int_locals: types.len() as u32,
            body: Body { code, lines: Vec::new() },
            ..Proc::default()
        }
    }
}
