//! The verifier. Passes and targets may assume all that it checks.
//!
//! This file checks a module's types, symbols and data. `func` checks the code, and `vectors` its
//! operations on vectors.

/// Returns an error with the message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !($condition) {
            return Err(format!($($message)+));
        }
    };
}

mod func;
mod vectors;

use rustc_hash::FxHashSet;

use crate::debug::{Declaration, TypeData};
use crate::{
    Block, Body, Data, Index, Layout, LeafKind, Linkage, Module, Passed, Signature, Sym, Symbol,
};

/// An object, a frame or a block copy stays below 2 GiB, the reach of a 32-bit displacement.
pub const SIZE_LIMIT: u64 = 1 << 31;
const MAX_ALIGN: u32 = 1 << 28;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in @{name}{}: {message}", describe_site(*site))]
pub struct VerifyError {
    pub sym: Sym,
    pub name: String,
    /// A block, and the position of a quad in it. The exit comes after the quads.
    pub site: Option<(Block, usize)>,
    pub message: String,
}

fn describe_site(site: Option<(Block, usize)>) -> String {
    site.map(|(block, at)| format!(", block {}, quad {at}", block.0)).unwrap_or_default()
}

type Checked = Result<(), String>;

pub fn verify(module: &Module) -> Result<(), VerifyError> {
    if let Err(message) = check_types(module) {
        return Err(VerifyError { sym: Sym(0), name: "types".into(), site: None, message });
    }
    let mut names = FxHashSet::default();
    for (sym, symbol) in module.symbols.iter() {
        let mut site = None;
        let checked = if names.insert(&symbol.name) {
            check_symbol(module, symbol, &mut site)
        } else {
            Err("two symbols have this name".into())
        };
        checked.map_err(|message| VerifyError { sym, name: symbol.name.clone(), site, message })?;
    }
    Ok(())
}

/// Only a struct or a union may name a later type, so every other chain of types ends.
fn check_types(module: &Module) -> Checked {
    for (ty, data) in module.types.iter() {
        let limit =
            if let TypeData::Record { .. } = data { module.types.len() } else { ty.index() };
        let mut is_known = true;
        data.clone().for_each_type_mut(|inner| is_known &= inner.index() < limit);
        require!(is_known, "type {} names one that is not declared before it", ty.0);
    }
    Ok(())
}

fn check_symbol(module: &Module, symbol: &Symbol, site: &mut Option<(Block, usize)>) -> Checked {
    let mut dangles = false;
    symbol.for_each_reference(|sym| dangles |= module.symbols.get(sym).is_none());
    require!(!dangles, "it refers to a symbol that does not exist");
    require!(
        !symbol.name.is_empty() && !symbol.name.contains(char::is_control),
        "a name must be printable"
    );
    let has_type = |declaration: &Declaration| declaration.ty.index() < module.types.len();
    require!(symbol.declaration.as_deref().is_none_or(has_type), "its declaration has no type");
    let is_func = matches!(symbol.body, Body::Func(_) | Body::ExternFunc);
    require!(!(is_func && symbol.thread_local), "a function cannot be thread-local");
    let linkage_fits = match (symbol.linkage, &symbol.body) {
        (Linkage::Common, body) => matches!(body, Body::Data(data) if data.pieces.is_empty()),
        (Linkage::InlineOnly, body) => matches!(body, Body::Func(_)),
        (Linkage::Internal, body) => !matches!(body, Body::ExternFunc | Body::ExternData),
        (Linkage::External | Linkage::Weak, _) => true,
    };
    require!(linkage_fits, "this kind of symbol cannot be {}", symbol.linkage);
    match &symbol.body {
        Body::ExternFunc | Body::ExternData => Ok(()),
        Body::Alias(sym) => {
            require!(
                module.symbols[module.resolve_alias(*sym)].is_object(),
                "an alias must lead to a definition"
            );
            Ok(())
        }
        Body::Data(data) => check_data(data),
        Body::Func(func) => func::check(module, func, site),
    }
}

fn check_extent(size: u64, align: u32) -> Checked {
    require!(size < SIZE_LIMIT, "{size} bytes is past the limit of 2 GiB");
    require!(
        align.is_power_of_two() && align <= MAX_ALIGN,
        "an alignment is a power of two, at most {MAX_ALIGN}"
    );
    Ok(())
}

fn check_data(data: &Data) -> Checked {
    let mut end = 0;
    for piece in &data.pieces {
        require!(piece.offset >= end, "the piece at {} overlaps the one before it", piece.offset);
        end = piece.end();
    }
    require!(end <= data.size, "its pieces end at {end}, past its size of {}", data.size);
    check_extent(data.size, data.align)
}

fn check_layout(layout: &Layout) -> Checked {
    for leaf in &layout.leaves {
        let end = u64::from(leaf.offset) + u64::from(leaf.size);
        require!(
            end <= layout.size && (end <= Layout::MAX_FLATTENED || layout.leaves.len() <= 4),
            "a leaf lies outside its aggregate, or in a large one"
        );
        let size_fits = match leaf.kind {
            LeafKind::Float => matches!(leaf.size, 4 | 8),
            LeafKind::LongDouble => leaf.size == 16,
            LeafKind::Int | LeafKind::Vector => leaf.size.is_power_of_two(),
            LeafKind::Pointer => leaf.size == 8,
            LeafKind::Bits | LeafKind::Memory => true,
        };
        require!(size_fits, "a leaf of kind {} cannot have {} bytes", leaf.kind, leaf.size);
    }
    check_extent(layout.size, layout.align)
}

fn check_signature(signature: &Signature) -> Checked {
    require!(
        signature.named.is_none_or(|named| named as usize <= signature.params.len()),
        "too many named arguments"
    );
    for layout in signature.params.iter().chain(&signature.result).filter_map(Passed::layout) {
        check_layout(layout)?;
    }
    Ok(())
}
