//! Gives each static object its tag and its shadow, and puts the tags into the addresses that static
//! data holds.

use svc_check::layout::TAG_SHIFT;
use svc_check::{Entry, Storage};
use svc_ir::{Body, Content, Linkage, Module, Sym, Table};

use crate::Instrumenter;
use crate::describe::Describer;

#[derive(Clone, Copy)]
pub struct StaticObject {
    pub tag: u32,
    /// Present if code may rely on it, and so needs no look at the table.
    pub extent: Option<Extent>,
}

#[derive(Clone, Copy)]
pub struct Extent {
    pub size: u64,
    pub is_read_only: bool,
    /// Where its shadow is, among the module's.
    pub shadow: u64,
}

pub struct Statics {
    /// Absent for a function, and for data that is not checked.
    pub objects: Table<Sym, Option<StaticObject>>,
    /// The entry of each object that this module defines. Its start holds only the tag.
    pub entries: Vec<(Sym, Entry)>,
    pub shadow_size: u64,
    /// Programs walk from one object of a named section to the next, so those get no tags.
    pub has_sections: bool,
}

pub fn number(
    module: &mut Module,
    instrumenter: &mut Instrumenter,
    describer: &mut Describer,
) -> Statics {
    let mut statics = Statics {
        objects: module.symbols.table(None),
        entries: Vec::new(),
        shadow_size: 0,
        has_sections: false,
    };
    for (sym, symbol) in module.symbols.iter() {
        // A later entry of the REPL may define it again.
        let is_shared = instrumenter.options.is_live && symbol.linkage != Linkage::Internal;
        let known = instrumenter.tags.get(&symbol.name).copied().filter(|_| is_shared);
        let Some(data) = symbol.as_data().filter(|_| symbol.section.is_none()) else {
            statics.has_sections |= symbol.as_data().is_some();
            statics.objects[sym] = known
                .filter(|_| symbol.body == Body::ExternData)
                .map(|tag| StaticObject { tag, extent: None });
            continue;
        };
        let tag = known.unwrap_or(instrumenter.next_tag);
        instrumenter.next_tag += u32::from(known.is_none());
        if is_shared {
            instrumenter.tags.insert(symbol.name.clone(), tag);
        }
        let extent =
            Extent { size: data.size, is_read_only: data.read_only, shadow: statics.shadow_size };
        statics.shadow_size += data.size.next_multiple_of(8);
        statics.objects[sym] = Some(StaticObject { tag, extent: (!is_shared).then_some(extent) });
        let entry = Entry::new(Storage::Static, 0, data.size, extent.shadow);
        let entry = Entry {
            start: u64::from(tag) << TAG_SHIFT,
            writable: if data.read_only { 0 } else { entry.size },
            origin: describer.add_static(symbol, tag),
            ..entry
        };
        statics.entries.push((sym, entry));
    }
    for sym in module.symbols.indices() {
        statics.objects[sym] = statics.objects[module.resolve_alias(sym)];
    }
    tag_addresses(module, &statics);
    statics
}

fn tag_addresses(module: &mut Module, statics: &Statics) {
    for symbol in module.symbols.values_mut() {
        let Body::Data(data) = &mut symbol.body else { continue };
        for piece in &mut data.pieces {
            if let Content::Address(target, addend) = &mut piece.content
                && let Some(object) = statics.objects[*target]
            {
                *addend = addend.wrapping_add(i64::from(object.tag) << TAG_SHIFT);
            }
        }
    }
}
