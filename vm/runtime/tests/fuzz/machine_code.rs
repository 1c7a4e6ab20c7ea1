//! The checker of machine code accepts what the JIT makes, and rejects it with a check removed.

use fastrand::Rng;
use svc_jit_checker::{check, check_module};
use svm::Jit;

use crate::{generate, load};

pub fn is_accepted(rng: &mut Rng) {
    let module = load(&generate::module(rng));
    if let Err(fault) = check_module(&module) {
        panic!("{fault}");
    }
}

/// Each of these needs every conditional jump that it has, but for those that count fuel and calls.
const PROCS: &str = "
    proc load(i64 0) -> i64\n lod.i64 0\n ldi.i64 8\n retv\n end
    proc far(i64 0) -> i64\n lod.i64 0\n ldi.i64 -9000\n retv\n end
    proc store(i64 0, i64 1)\n lod.i64 0\n lod.i64 1\n add.i64\n ldc.i32 1\n sti.i32 0\n ret\n end
    proc copy(i64 0, i64 1)\n lod.i64 0\n lod.i64 1\n ldc.i64 40\n mov\n ret\n end
    proc table(i32 0)\n lod.i32 0\n xjp a b else a\n a:\n ret\n b:\n ret\n end
    proc stack(i64 0)\n lod.i64 0\n setsp\n ret\n end
    proc walk(i64 0)\n again:\n lod.i64 0\n ldi.i32 0\n pop\n
        lod.i64 0\n ldc.i64 4\n add.i64\n str.i64 0\n ujp again\n end";

const COPY: usize = 3;

#[test]
fn code_with_a_check_removed_is_rejected() {
    // The long forms of `jb`, `jae` and `ja`.
    const CHECKS: [[u8; 2]; 3] = [[0x0f, 0x82], [0x0f, 0x83], [0x0f, 0x87]];
    let module = load(&svc_bytecode::assemble(PROCS).unwrap());
    check_module(&module).unwrap();
    for kind in Jit::ALL {
        for (number, mut code) in module.machine_code(kind).unwrap().into_iter().enumerate() {
            // A copy's second check only keeps it from writing a part. A guard would stop it too.
            if code.uses_guards && number == COPY {
                continue;
            }
            let original = code.bytes.clone();
            let start = code.start;
            let is_check =
                |&at: &usize| CHECKS.iter().any(|check| original[at..].starts_with(check));
            let checks: Vec<usize> = (start..original.len()).filter(is_check).collect();
            assert!(!checks.is_empty(), "proc {number} checks nothing");
            for at in checks {
                code.bytes.clone_from(&original);
                code.bytes[at..at + 6].fill(0x90);
                assert!(check(&code).is_err(), "proc {number}, {kind:?}, {at:#x}");
            }
        }
    }
}

#[test]
fn code_after_a_check_that_always_fails_is_accepted() {
    // Were the store valid, the small base would have to be far below zero.
    let text = "proc never(i64 0, i64 1, i64 2) -> i64\n
        ldc.i64 8512\n str.i64 0\n ldc.i64 0\n str.i64 1\n ldc.i64 7543195347523147\n str.i64 2\n
        lod.i64 0\n lod.i64 1\n ixa.i64 4\n lod.i64 2\n ixa.i64 4\n ldc.i32 0\n sti.i32 -3\n
        lod.i64 0\n ldi.i64 3\n retv\n end";
    check_module(&load(&svc_bytecode::assemble(text).unwrap())).unwrap();
}
