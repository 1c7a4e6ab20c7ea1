//! Prints and encodes random instructions, and requires the assembler to make the same of the text.

use std::fmt::Debug;
use std::ops::Range;
use std::process::Command;

use fastrand::Rng;
use object::{Object, ObjectSection, RelocationFlags};
use svc_isa::{Code, FixupTarget, Instruction, Names, Symbol, append};
use svc_test_support::{Target, run, scratch_folder};

struct Numbered;

impl Names for Numbered {
    fn write(&self, symbol: Symbol, out: &mut String) {
        match symbol {
            Symbol::Global(number) => append!(out, "global{number}"),
            Symbol::Local(number) => append!(out, ".L{number}"),
        }
    }
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A number of at most so many bits. Encodings change near zero and near the powers of two.
pub fn number(rng: &mut Rng, bits: u32) -> i64 {
    let unused = 64 - rng.u32(1..=bits);
    let any = match rng.u32(0..4) {
        0 => i64::MAX,
        1 => i64::MIN,
        2 => rng.i64(..) << rng.u32(0..8),
        _ => rng.i64(..),
    };
    let narrowed = any >> unused;
    if rng.bool() { narrowed } else { narrowed & !pick(rng, &[3, 7, 15]) }
}

/// The same instructions as text and as code.
struct Listing {
    text: String,
    code: Code,
}

impl Listing {
    fn add<T: Instruction>(&mut self, inst: T) {
        self.text.push('\t');
        inst.print(&mut self.text, &Numbered);
        self.text.push('\n');
    }

    fn skip(&mut self, bytes: usize) {
        append!(self.text, "\t.fill {bytes},1,0\n");
        self.code.bytes.resize(self.code.bytes.len() + bytes, 0);
    }

    /// Adds a jump, and its label some way before it or after it.
    fn add_jump<T: Instruction>(&mut self, inst: T, label: u32, rng: &mut Rng) {
        let edge: usize = pick(rng, &[8, 128, 128, 256, 2048, 4096]);
        // Where the shortest jump has four bytes, so has every instruction.
        let gap = (edge - 8 + 2 * rng.usize(0..8)).next_multiple_of(inst.jump_size(0).clamp(2, 4));
        if rng.bool() {
            append!(self.text, ".L{label}:\n");
            self.skip(gap);
            self.add(inst);
            let distance = -(gap as i64);
            inst.encode_jump(distance, inst.jump_size(distance), &mut self.code);
            return;
        }
        // A short form may reach only because it is short. Then either form is right, and the
        // assembler may choose the other, so the gap is widened until there is one answer.
        let size_for = |gap: usize, size: usize| inst.jump_size((size + gap) as i64);
        let mut gap = gap;
        while size_for(gap, 2) != size_for(gap, 8) {
            gap += 2;
        }
        let size = size_for(gap, 2);
        self.add(inst);
        inst.encode_jump((size + gap) as i64, size, &mut self.code);
        self.skip(gap);
        append!(self.text, ".L{label}:\n");
    }
}

/// `random` makes an instruction. If that is a jump, it has the label that it is given.
pub fn check<T: Instruction + Debug>(target: Target, count: u64, random: fn(&mut Rng, u32) -> T) {
    let rng = &mut Rng::with_seed(1);
    let preamble = if target == Target::Riscv64 { "\t.option pic\n" } else { "" };
    let mut listing = Listing { text: preamble.to_owned(), code: Code::default() };
    let mut instructions: Vec<(T, Range<usize>)> = Vec::new();
    for label in 0..count as u32 {
        let (inst, start) = (random(rng, label), listing.code.bytes.len());
        if inst.jump_label().is_some() {
            listing.add_jump(inst, label, rng);
        } else {
            listing.add(inst);
            inst.encode(&mut listing.code);
        }
        instructions.push((inst, start..listing.code.bytes.len()));
    }

    let folder = scratch_folder();
    std::fs::write(folder.path().join("all.s"), &listing.text).unwrap();
    let mut assembler = Command::new(target.needs()[0]);
    run(assembler.args(["-c", "-Wa,--fatal-warnings", "all.s"]).current_dir(folder.path()))
        .success();
    let file = std::fs::read(folder.path().join("all.o")).unwrap();
    let file = object::File::parse(&*file).unwrap();
    let section = file.section_by_name(".text").unwrap();
    let bytes = section.data().unwrap();
    for (inst, range) in instructions {
        let (ours, theirs) = (&listing.code.bytes[range.clone()], bytes.get(range));
        assert!(
            theirs == Some(ours),
            "{inst:?}\nours   {:02x?}\ntheirs {:02x?}",
            brief(ours),
            theirs.map(brief)
        );
    }

    // Versions of the assembler differ in what they let the linker shorten.
    let is_hint = |kind: u32| target == Target::Riscv64 && kind == object::elf::R_RISCV_RELAX.0;
    let mut theirs = Vec::new();
    for (offset, relocation) in section.relocations() {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { unreachable!() };
        if !is_hint(r_type.0) {
            theirs.push((offset, r_type.0, relocation.addend()));
        }
    }
    // The assembler lists the relocations of jumps after the others.
    theirs.sort_by_key(|&(offset, ..)| offset);
    let mut theirs = theirs.into_iter();
    for fixup in listing.code.fixups.iter().filter(|fixup| !is_hint(fixup.kind)) {
        let (offset, kind, addend) = theirs.next().expect("the assembler has as many relocations");
        assert_eq!((fixup.offset as u64, fixup.kind), (offset, kind), "{fixup:?}");
        if let FixupTarget::Symbol(Symbol::Global(_)) = fixup.target {
            assert_eq!(fixup.addend, addend, "{fixup:?}");
        }
    }
    assert_eq!(theirs.count(), 0, "the assembler has more relocations");
}

/// Leaves out the middle of a jump's bytes, which is its gap.
fn brief(bytes: &[u8]) -> Vec<u8> {
    if bytes.len() <= 24 {
        bytes.to_vec()
    } else {
        [&bytes[..12], &bytes[bytes.len() - 12..]].concat()
    }
}
