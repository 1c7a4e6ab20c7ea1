//! A module as plain data.

use crate::{Instr, NULL_PAGE_SIZE, Type};
use alloc::{string::String, vec::Vec};
use core::fmt;

/// A linked program or library. `B` is how procedure bodies are held: decoded, or still as bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module<B = Body> {
    pub layout: Layout,
    /// The signatures that `calli` instructions name.
    pub signatures: Vec<Signature>,
    /// The functions that the host supplies, which are numbered from zero.
    pub imports: Vec<Import>,
    /// The functions defined here, which are numbered after the imports.
    pub procs: Vec<Proc<B>>,
    pub exports: Vec<Export>,
    /// The initial contents of static memory, in ascending order. Everything else is zero.
    pub segments: Vec<Segment>,
    pub debug: DebugInfo,
}

/// Where a module's data and functions were linked.
///
/// Memory is the null page, read-only data, writable data, the guest's stack, and then the heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Stores below this address trap.
    pub writable_start: u32,
    /// The end of static data, zeroed data included.
    pub static_end: u32,
    /// How many functions precede this module's in its instance: zero, unless it extends a live
    /// one.
    pub first_function: u32,
}

impl Default for Layout {
    fn default() -> Self {
        Layout { writable_start: NULL_PAGE_SIZE, static_end: NULL_PAGE_SIZE, first_function: 0 }
    }
}

/// The types that a function takes and returns.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signature {
    /// The parameters, in order.
    pub params: Vec<Type>,
    /// The result, if there is one.
    pub result: Option<Type>,
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params: Vec<_> = self.params.iter().map(|ty| ty.name()).collect();
        write!(f, "({})", params.join(", "))?;
        self.result.map_or(Ok(()), |ty| write!(f, " -> {ty}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    pub name: String,
    pub signature: Signature,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub name: String,
    pub kind: ExportKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportKind {
    /// A function, numbered as for `call`.
    Function(u32),
    /// An object in static memory.
    Data { address: u32, size: u32 },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub address: u32,
    pub bytes: Vec<u8>,
}

/// A procedure. Locals are numbered separately in each class, hottest first, and start as zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Proc<B = Body> {
    /// For backtraces only. Empty once stripped, and need not be unique.
    pub name: String,
    pub params: Vec<Param>,
    pub result: Option<Type>,
    pub int_locals: u32,
    pub float_locals: u32,
    /// The bytes of guest stack that `lda` addresses: a multiple of
    /// [`STACK_ALIGNMENT`](crate::STACK_ALIGNMENT).
    pub frame_size: u32,
    pub body: B,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    pub ty: Type,
    /// The local that receives the argument, which no other parameter shares. `None` ignores it.
    pub local: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Body {
    pub code: Vec<Instr>,
    /// In ascending order of instruction. Each entry holds until the next.
    pub lines: Vec<LineEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineEntry {
    /// An index into [`Body::code`].
    pub instr: u32,
    pub position: Position,
}

/// A line of source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// An index into [`DebugInfo::files`].
    pub file: u32,
    pub line: u32,
    /// An index into [`DebugInfo::inlined_calls`], if the line belongs to an inlined function.
    pub inlined: Option<u32>,
}

/// The tables that line entries refer to, the names of static data, and the types that a host sees.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DebugInfo {
    pub files: Vec<String>,
    pub inlined_calls: Vec<InlinedCall>,
    pub objects: Vec<Object>,
    /// In ascending order.
    pub addresses: Vec<NamedAddress>,
    /// The C types of the exports and imports, in a form that only svm reads.
    pub interface: Vec<u8>,
}

/// A piece of static data that has a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Object {
    pub name: String,
    pub address: u32,
}

/// Says that in one function an `ldc.i64` of this number is an address, and not just a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NamedAddress {
    /// Numbered as for `call`.
    pub function: u32,
    pub address: u32,
    /// An index into [`DebugInfo::objects`]: what the address was computed from.
    pub object: u32,
}

impl DebugInfo {
    /// The object that a function's constant is an address in, and the offset from its start.
    pub fn object_at(&self, function: u32, constant: i64) -> Option<(&str, i64)> {
        let wanted = (function, u32::try_from(constant).ok()?);
        let at = self.addresses.binary_search_by_key(&wanted, |it| (it.function, it.address));
        let object = self.objects.get(self.addresses[at.ok()?].object as usize)?;
        Some((&object.name, constant - i64::from(object.address)))
    }

    /// Puts the addresses in order, and keeps one name for each.
    pub fn sort_addresses(&mut self) {
        self.addresses.sort_unstable();
        self.addresses.dedup_by_key(|it| (it.function, it.address));
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlinedCall {
    /// The function that was inlined.
    pub callee: String,
    /// Where it was called. If that too was inlined, it names an earlier entry.
    pub call: Position,
}

impl<B> Default for Module<B> {
    fn default() -> Self {
        Module {
            layout: Layout::default(),
            signatures: Vec::new(),
            imports: Vec::new(),
            procs: Vec::new(),
            exports: Vec::new(),
            segments: Vec::new(),
            debug: DebugInfo::default(),
        }
    }
}

impl<B> Module<B> {
    /// The number of imports and procs.
    pub fn function_count(&self) -> usize {
        self.imports.len() + self.procs.len()
    }

    /// The signature of every function, in the order of their numbers.
    pub fn function_signatures(&self) -> Vec<Signature> {
        let imports = self.imports.iter().map(|import| import.signature.clone());
        imports.chain(self.procs.iter().map(Proc::signature)).collect()
    }

    /// The name of a function, which is empty for a stripped proc.
    pub fn function_name(&self, function: usize) -> &str {
        match function.checked_sub(self.imports.len()) {
            Some(proc) => &self.procs[proc].name,
            None => &self.imports[function].name,
        }
    }

    /// The operand of a `calli` with this signature.
    pub fn intern_signature(&mut self, signature: Signature) -> u32 {
        let known = self.signatures.iter().position(|other| *other == signature);
        known.unwrap_or_else(|| {
            self.signatures.push(signature);
            self.signatures.len() - 1
        }) as u32
    }

    /// Gives memory at `address` its initial contents, leaving out long runs of zeros. Successive
    /// calls must come in ascending order of address.
    pub fn add_data(&mut self, address: u32, bytes: &[u8]) {
        /// A shorter gap costs less to store than the header of a new segment.
        const LONGEST_STORED_GAP: usize = 8;
        for (offset, &byte) in bytes.iter().enumerate().filter(|&(_, &byte)| byte != 0) {
            let at = address as usize + offset;
            match self.segments.last_mut() {
                Some(last)
                    if at <= last.address as usize + last.bytes.len() + LONGEST_STORED_GAP =>
                {
                    last.bytes.resize(at - last.address as usize, 0);
                    last.bytes.push(byte);
                }
                _ => self.segments.push(Segment { address: at as u32, bytes: [byte].into() }),
            }
        }
    }
}

impl Module {
    /// Drops the names of procs and objects, and the line table.
    pub fn strip(&mut self) {
        self.debug = DebugInfo::default();
        for proc in &mut self.procs {
            proc.name.clear();
            proc.body.lines.clear();
        }
    }
}

impl<B> Proc<B> {
    pub fn signature(&self) -> Signature {
        Signature {
            params: self.params.iter().map(|param| param.ty).collect(),
            result: self.result,
        }
    }

    /// The number of locals in the class of `ty`.
    pub fn locals_of(&self, ty: Type) -> u32 {
        if ty.is_float() { self.float_locals } else { self.int_locals }
    }
}
