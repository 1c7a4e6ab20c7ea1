//! The registers, numbered so that those that are cheapest to borrow come first.

use svc_codegen::{Reg, RegSet, RegisterFile, Tier};

use crate::convention::FIRST_FLOAT;

pub const RAX: Reg = Reg(0);
pub const RDX: Reg = Reg(1);
pub const RCX: Reg = Reg(2);
pub const RSI: Reg = Reg(3);
pub const RDI: Reg = Reg(4);
pub const R8: Reg = Reg(5);
pub const R9: Reg = Reg(6);
pub const R10: Reg = Reg(7);
pub const R11: Reg = Reg(8);
pub const RBX: Reg = Reg(9);
pub const RBP: Reg = Reg(10);
pub const R12: Reg = Reg(11);
pub const R13: Reg = Reg(12);
pub const R14: Reg = Reg(13);
pub const R15: Reg = Reg(14);
pub const RSP: Reg = Reg(15);

pub const fn xmm(number: u8) -> Reg {
    Reg(FIRST_FLOAT + number)
}

/// Carries a value from memory to memory. Keeping this and the next from the allocator frees all
/// integer registers.
pub const RELAY: Reg = xmm(14);
/// Holds a value of either class while a cycle of moves goes round.
pub const SCRATCH: Reg = xmm(15);
/// The x87 stack, which holds only results.
pub const X87: Reg = xmm(16);

const SHORT_LIVED: [Reg; 9] = [RAX, RDX, RCX, RSI, RDI, R8, R9, R10, R11];
const LONG_LIVED: [Reg; 6] = [RBX, RBP, R12, R13, R14, R15];
pub const FLOATS: [Reg; 14] = crate::isa::consecutive(xmm(0));

pub const CALLER_SAVED: RegSet = RegSet::of(&SHORT_LIVED).union(RegSet::of(&FLOATS));
pub const CALLEE_SAVED: RegSet = RegSet::of(&LONG_LIVED);

pub const FILE: RegisterFile = RegisterFile {
    int: &[Tier::free(&SHORT_LIVED), Tier { entry_cost: 1.4, ..Tier::free(&LONG_LIVED) }],
    float: &[Tier::free(&FLOATS)],
    copy_cost: 0.4,
    slot_operand_cost: 0.7,
};

/// For 1, 2, 4 and 8 bytes, and then the DWARF number.
const INTEGERS: [([&str; 4], u8); 16] = [
    (["al", "ax", "eax", "rax"], 0),
    (["dl", "dx", "edx", "rdx"], 1),
    (["cl", "cx", "ecx", "rcx"], 2),
    (["sil", "si", "esi", "rsi"], 4),
    (["dil", "di", "edi", "rdi"], 5),
    (["r8b", "r8w", "r8d", "r8"], 8),
    (["r9b", "r9w", "r9d", "r9"], 9),
    (["r10b", "r10w", "r10d", "r10"], 10),
    (["r11b", "r11w", "r11d", "r11"], 11),
    (["bl", "bx", "ebx", "rbx"], 3),
    (["bpl", "bp", "ebp", "rbp"], 6),
    (["r12b", "r12w", "r12d", "r12"], 12),
    (["r13b", "r13w", "r13d", "r13"], 13),
    (["r14b", "r14w", "r14d", "r14"], 14),
    (["r15b", "r15w", "r15d", "r15"], 15),
    (["spl", "sp", "esp", "rsp"], 7),
];

const VECTORS: [&str; 16] = [
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",
    "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
];

/// The name of a register's low `bytes`.
pub fn name(reg: Reg, bytes: u32) -> &'static str {
    match reg.0.checked_sub(FIRST_FLOAT) {
        Some(number) => VECTORS[usize::from(number)],
        None => INTEGERS[reg.index()].0[bytes.ilog2() as usize],
    }
}

/// The name of a register's second byte, if that has one.
pub fn high_byte(reg: Reg) -> Option<&'static str> {
    [(RAX, "ah"), (RBX, "bh"), (RCX, "ch"), (RDX, "dh")]
        .into_iter()
        .find(|entry| entry.0 == reg)
        .map(|entry| entry.1)
}

pub fn named(text: &str) -> Option<Reg> {
    let text = text.replace("ymm", "xmm");
    let mut all = (0..16).flat_map(|number| [Reg(number), xmm(number)]);
    all.find(|&reg| {
        [1, 2, 4, 8].into_iter().any(|bytes| name(reg, bytes) == text)
            || high_byte(reg) == Some(&text)
    })
}

pub fn dwarf_number(reg: Reg) -> u8 {
    INTEGERS[reg.index()].1
}
