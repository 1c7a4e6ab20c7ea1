//! The `.gcno` file: words and strings, in records that each have a tag and a length.

use svc_ir::Func;
use svc_ir::debug::Declaration;

use super::VERSION;
use super::graph::Node;

const MAGIC: u32 = u32::from_be_bytes(*b"gcno");
const FUNCTION: u32 = 0x0100_0000;
const BLOCKS: u32 = 0x0141_0000;
const ARCS: u32 = 0x0143_0000;
const LINES: u32 = 0x0145_0000;
/// An arc to the exit that has no counter, and stands for the calls that did not return.
const ABANDONING_ARC: [u32; 2] = [1, 3];

#[derive(Default)]
pub struct Notes {
    pub bytes: Vec<u8>,
}

impl Notes {
    pub fn new(stamp: u32, folder: &str) -> Notes {
        let mut notes = Notes::default();
        notes.words(&[MAGIC, VERSION, stamp, 0]);
        notes.text(folder);
        // gcov may mark the lines of which only a part ran.
        notes.words(&[1]);
        notes
    }

    pub fn add_function(
        &mut self,
        number: u32,
        name: &str,
        declaration: &Declaration,
        func: &Func,
        nodes: &[Node],
    ) {
        let lines = nodes
            .iter()
            .flat_map(|node| &node.lines)
            .filter(|loc| func.scopes[loc.scope].file == declaration.file);
        let last_line = lines.map(|loc| loc.line).fold(declaration.line, u32::max);
        self.record(FUNCTION, |record| {
            record.words(&[number, 0, 0]);
            record.text(name);
            record.words(&[0]);
            record.text(&declaration.file);
            record.words(&[declaration.line, 1, last_line, 1]);
        });
        self.record(BLOCKS, |record| record.words(&[nodes.len() as u32]));
        for (node, number) in nodes.iter().zip(0..).filter(|(node, _)| !node.successors.is_empty())
        {
            self.record(ARCS, |record| {
                record.words(&[number]);
                for &successor in &node.successors {
                    record.words(&[successor, 0]);
                }
                if node.ends_in_call {
                    record.words(&ABANDONING_ARC);
                }
            });
        }
        for (node, number) in nodes.iter().zip(0..).filter(|(node, _)| !node.lines.is_empty()) {
            self.record(LINES, |record| {
                record.words(&[number]);
                for run in node
                    .lines
                    .chunk_by(|a, b| func.scopes[a.scope].file == func.scopes[b.scope].file)
                {
                    record.words(&[0]);
                    record.text(&func.scopes[run[0].scope].file);
                    record.words(&run.iter().map(|loc| loc.line).collect::<Vec<_>>());
                }
                record.words(&[0, 0]);
            });
        }
    }

    fn record(&mut self, tag: u32, fill: impl FnOnce(&mut Notes)) {
        let mut record = Notes::default();
        fill(&mut record);
        self.words(&[tag, record.bytes.len() as u32]);
        self.bytes.extend(record.bytes);
    }

    fn words(&mut self, words: &[u32]) {
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    fn text(&mut self, text: &str) {
        self.words(&[text.len() as u32 + 1]);
        self.bytes.extend(text.bytes().chain([0]));
    }
}
