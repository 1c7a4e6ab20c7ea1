//! Builds a program with svc's encoder and with the assembler, and compares the two executables:
//! their instructions, their unwind rules and their line tables.
//!
//! The two may pick jumps of different sizes, so each address of code is compared as a function and
//! a count of instructions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use svc_test_support::{Target, assert_same_text, run, scratch_folder, tools};

pub fn check(target: Target, args: &[String]) {
    let folder = scratch_folder();
    let [ours, theirs] = ["-fintegrated-as", "-fno-integrated-as"].map(|option| {
        let program = folder.path().join(&option[1..]);
        let mut build = tools!().svc(["build", "-g", "-t", target.name(), option, "-lm", "-o"]);
        run(build.arg(&program).args(args)).success();
        describe(target, &program)
    });
    for (what, (ours, theirs)) in
        ["code", "unwind rules", "lines"].iter().zip(ours.iter().zip(&theirs))
    {
        let may_lack = *what == "lines" && args.iter().any(|arg| arg.ends_with(".ir"));
        assert!(may_lack || !ours.is_empty(), "the program has no {what}");
        assert_same_text(theirs, ours, &format!("the {what} differ from the assembler's"));
    }
}

fn describe(target: Target, program: &Path) -> [String; 3] {
    let objdump = |args: &[&str]| {
        let tool = target.needs()[0].replace("gcc", "objdump");
        run(Command::new(tool).args(args).arg(program)).success()
    };
    let disassembly = Disassembly::parse(&objdump(&["-d", "--no-show-raw-insn", "-j", ".text"]));
    [
        disassembly.code(),
        disassembly.unwind_rules(&objdump(&["--dwarf=frames-interp"])),
        disassembly.lines(&objdump(&["--dwarf=decodedline", "-w"])),
    ]
}

/// Each instruction but the padding, by its address: a name for its place, and its text.
struct Disassembly(BTreeMap<u64, (String, String)>);

fn hexadecimal(text: &str) -> Option<u64> {
    u64::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok()
}

/// Drops the low part of an address from a RISC-V instruction's operands.
fn without_numbers(text: &str) -> String {
    let words = text.split([',', '(', ' ']).filter(|word| word.parse::<i32>().is_err());
    words.collect::<Vec<_>>().join(" ")
}

impl Disassembly {
    fn parse(listing: &str) -> Disassembly {
        let (mut instructions, mut function, mut count) = (BTreeMap::new(), "", 0);
        for line in listing.lines() {
            if let Some((_, name)) = line.strip_suffix(">:").and_then(|line| line.split_once('<')) {
                (function, count) = (name, 0);
            } else if let Some((address, text)) = line.split_once(":\t")
                && !text.contains("nop")
                && !text.ends_with("%ax,%ax")
            {
                let place = format!("{function}+{count}");
                instructions.insert(hexadecimal(address).unwrap(), (place, text.to_owned()));
                count += 1;
            }
        }
        Disassembly(instructions)
    }

    /// The place of the first instruction at or after an address.
    fn place(&self, address: u64) -> &str {
        self.0.range(address..).next().map_or("end", |(_, (place, _))| place)
    }

    fn code(&self) -> String {
        let mut listing = String::new();
        // The RISC-V registers that hold the upper part of an address.
        let mut bases = BTreeSet::from(["gp"]);
        for (place, text) in self.0.values() {
            let words: Vec<&str> = text.split(['\t', ',', '(', ')']).collect();
            let text = match (&words[..], text.split_once(" # ")) {
                (&["auipc", base, _], _) => {
                    bases.insert(base);
                    format!("auipc {base}")
                }
                // Which symbol a page is named after depends on the size of the unwind tables.
                (&["adrp", base, ..], _) => format!("adrp {base}"),
                (&["lui", constant, _], _) => {
                    bases.remove(constant);
                    text.clone()
                }
                (_, Some((operation, _))) if !text.contains('%') => {
                    if words[2..].iter().any(|word| bases.contains(word)) {
                        without_numbers(&self.without_addresses(text))
                    } else {
                        // objdump takes any constant that is built in two steps for an address.
                        operation.to_owned()
                    }
                }
                _ => self.without_addresses(text),
            };
            listing += &format!("{place}: {text}\n");
        }
        listing
    }

    /// An instruction that names an address ends in `ADDRESS <symbol+offset>`.
    fn without_addresses(&self, text: &str) -> String {
        let Some((before, symbol)) = text.split_once(" <") else { return text.to_owned() };
        let (operation, address) = before.rsplit_once([' ', ',', '\t']).unwrap();
        let target = match self.0.get(&hexadecimal(address).unwrap()) {
            Some((place, _)) => place,
            None => symbol,
        };
        // On x86-64 the distance to it stands before `(%rip)`.
        let operation = match operation.split_once("(%rip)") {
            Some((start, end)) => {
                let start =
                    start.trim_end_matches(|c: char| c.is_ascii_hexdigit() || "x-".contains(c));
                format!("{start}(%rip){end}")
            }
            None => operation.to_owned(),
        };
        format!("{operation} {target}")
    }

    /// The rule for the caller's stack pointer and registers at each place where one changes.
    fn unwind_rules(&self, table: &str) -> String {
        let mut rules = BTreeMap::new();
        for entry in table.split("\n\n") {
            let Some((_, range)) = entry.split_once("pc=") else { continue };
            let (start, end) = range.lines().next().unwrap().split_once("..").unwrap();
            let (start, end) = (hexadecimal(start).unwrap(), hexadecimal(end).unwrap());
            if !self.0.contains_key(&start) {
                continue;
            }
            let rows = range.lines().filter_map(|row| row.split_once(' '));
            let rows = rows.filter_map(|(address, rule)| Some((hexadecimal(address)?, rule)));
            let mut described = format!("to {}\n", self.place(end));
            for (address, rule) in rows.filter(|&(address, _)| address < end) {
                described += &format!("{} {rule}\n", self.place(address));
            }
            rules.insert(self.place(start), described);
        }
        rules.into_iter().map(|(place, rules)| format!("{place} {rules}")).collect()
    }

    /// The file and line that hold from each place on.
    fn lines(&self, table: &str) -> String {
        let mut rows = Vec::new();
        for row in table.lines() {
            if let [file, line, address, ..] = row.split_whitespace().collect::<Vec<_>>()[..]
                && line.parse::<u32>().is_ok()
                && let Some(address) = hexadecimal(address)
            {
                let file = file.rsplit('/').next().unwrap();
                rows.push(format!("{} {file}:{line}\n", self.place(address)));
            }
        }
        rows.sort();
        rows.concat()
    }
}
