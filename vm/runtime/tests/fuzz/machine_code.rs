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

const IS_X86: bool = cfg!(target_arch = "x86_64");
const ALIGNMENT: usize = if IS_X86 { 1 } else { 4 };
/// What takes the place of a check: `nop`, or `mov xzr, xzr`.
const HARMLESS: &[u8] = if IS_X86 { &[0x90; 6] } else { &[0xff, 0x03, 0x1f, 0xaa] };

/// These are the long forms of `jb`, `jae` and `ja`, or else `b.ne`, `b.hs`, `b.lo` and `b.hi`.
fn starts_with_check(code: &[u8]) -> bool {
    match *code {
        [0x0f, 0x82 | 0x83 | 0x87, ..] if IS_X86 => true,
        [low, _, _, 0x54, ..] => !IS_X86 && matches!(low & 0x1f, 1 | 2 | 3 | 8),
        _ => false,
    }
}

#[test]
fn code_with_a_check_removed_is_rejected() {
    let module = load(&svc_bytecode::assemble(PROCS).unwrap());
    check_module(&module).unwrap();
    for kind in Jit::ALL {
        for (number, mut code) in module.machine_code(kind).unwrap().into_iter().enumerate() {
            // A copy's second check only keeps it from writing a part. A guard would stop it too.
            if code.uses_guards && number == COPY {
                continue;
            }
            let original = code.bytes.clone();
            let is_check = |&at: &usize| starts_with_check(&original[at..]);
            let checks: Vec<usize> =
                (code.start..original.len()).step_by(ALIGNMENT).filter(is_check).collect();
            assert!(!checks.is_empty(), "proc {number} checks nothing");
            for at in checks {
                code.bytes.clone_from(&original);
                code.bytes[at..][..HARMLESS.len()].copy_from_slice(HARMLESS);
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

/// On AArch64 a conditional jump reaches 1 MiB, and an offset into the frame 32 KiB.
#[test]
fn a_function_of_megabytes_is_right_and_is_accepted() {
    const STEPS: i64 = 100_000;
    let step = "lod.i64 1\n ldc.i64 123456789012345\n add.i64\n str.i64 1\n".repeat(STEPS as usize);
    let text = format!(
        "proc long(i64 0, i64 1) -> i64\n again:\n {step} lod.i64 0\n ldc.i64 1\n sub.i64\n str.i64 0\n
         lod.i64 0\n cvt.i64.i32\n xjp done again else again\n done:\n lod.i64 1\n retv\n end\n export long"
    );
    let module = load(&svc_bytecode::assemble(&text).unwrap());
    check_module(&module).unwrap();
    let options = svm::Options::default().engine(svm::EngineKind::Jit);
    let mut instance = svm::Instance::new(&module, &svm::Imports::new(), (), &options).unwrap();
    let sum: i64 = instance.call("long", (3i64, 0i64)).unwrap();
    assert_eq!(sum, 123_456_789_012_345i64.wrapping_mul(3 * STEPS));
}
