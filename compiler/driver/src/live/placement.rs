//! Gives a module's data addresses in a live instance, and turns references to what is already
//! there into numbers.

use std::collections::HashMap;
use std::sync::Arc;

use svc_bytecode::{ExportKind, FUNCTION_POINTER_BASE, INITIALIZER, MAX_STATIC_END};
use svc_ir::{Body, Content, Data, Func, Linkage, Module, Op, Operand, Quad, Sym, Table, Ty};
use svc_stack::UndefinedSymbol;

use super::{Allocator, Extension, Kind, Known, LiveLinker, has_initializer, is_provided};
use crate::vm::encode;
use crate::{Result, on_compiler_threads};

impl LiveLinker {
    pub(super) fn place(
        &mut self,
        mut module: Module,
        stubs: &[Sym],
        allocate: Allocator,
    ) -> Result<Extension> {
        let targets: Table<Sym, Sym> =
            module.symbols.indices().map(|sym| module.resolve_alias(sym)).collect();
        for symbol in module.symbols.values_mut() {
            symbol.map_references(|sym| targets[sym]);
        }
        let addresses = self.addresses(&module, allocate)?;
        let original = Arc::new(module.clone());
        let exports = resolve(&mut module, &addresses)?;

        let imports = self.build.imports(&module);
        let options = svc_stack::Options {
            first_function: self.layout(0).first_function,
            ..self.build.vm_options(&exports, &imports)
        };
        let mut compiled = on_compiler_threads(|| svc_stack::compile(module, &options))?;
        let first_pointer = FUNCTION_POINTER_BASE + u64::from(options.first_function);
        let pointer = |export: svc_bytecode::Export| match export.kind {
            ExportKind::Function(number) => Some((export.name, first_pointer + u64::from(number))),
            ExportKind::Data { .. } => None,
        };
        let pointers: HashMap<String, u64> =
            compiled.exports.drain(..).filter_map(pointer).collect();
        let address_of = |sym: Sym| {
            addresses[targets[sym]]
                .or_else(|| pointers.get(&original.symbols[targets[sym]].name).copied())
        };
        compiled.layout =
            self.layout(add_data(&mut compiled, &original, |sym| address_of(sym).unwrap_or(0)));
        // Backtraces need not show the numbers that keep names apart.
        for proc in &mut compiled.procs {
            proc.name.truncate(proc.name.find('.').unwrap_or(proc.name.len()));
        }

        let (mut known, mut redefinitions) = (Vec::new(), Vec::new());
        for (sym, symbol) in original
            .symbols
            .iter()
            .filter(|(_, it)| it.is_defined() && it.linkage != Linkage::Internal)
        {
            let kind = match &original.symbols[targets[sym]].body {
                Body::Data(data) if symbol.linkage == Linkage::Common => Kind::Reserved(data.size),
                Body::Data(_) => Kind::Data,
                _ if stubs.contains(&sym) => Kind::Stub,
                _ => Kind::Function(original.clone()),
            };
            redefinitions.extend(addresses[sym].zip(pointers.get(&symbol.name).copied()));
            known.extend(
                address_of(sym)
                    .filter(|_| symbol.name != INITIALIZER)
                    .map(|address| (symbol.name.clone(), Known { address, kind })),
            );
        }
        let initializer = pointers.get(INITIALIZER).copied().filter(|_| has_initializer(&original));
        let function_names = (0..compiled.function_count())
            .map(|number| compiled.function_name(number).to_owned())
            .collect();
        Ok(Extension {
            bytecode: encode(&compiled)?,
            redefinitions,
            initializer,
            known,
            function_names,
            instrumenter: None,
        })
    }

    /// The address of each object, and the pointer of each function that the instance already knows
    /// by name.
    fn addresses(
        &mut self,
        module: &Module,
        allocate: Allocator,
    ) -> Result<Table<Sym, Option<u64>>> {
        let address = |symbol: &svc_ir::Symbol| {
            let known =
                self.known.get(&symbol.name).filter(|_| symbol.linkage != Linkage::Internal);
            match (&symbol.body, known.map(|known| (known.address, &known.kind))) {
                (Body::Data(data), Some((address, &Kind::Reserved(size)))) if data.size <= size => {
                    Ok(Some(address))
                }
                (Body::Data(data), _) => self
                    .room_for(data, allocate)
                    .map(Some)
                    .ok_or(svc_stack::Error::TooMuchData.into()),
                (Body::Func(_), Some((_, Kind::Data | Kind::Reserved(_))))
                | (Body::Alias(_), _) => Ok(None),
                (_, known) => Ok(known.map(|(address, _)| address)),
            }
        };
        module.symbols.values().map(address).collect()
    }

    fn room_for(&mut self, data: &Data, allocate: Allocator) -> Option<u64> {
        let (align, size) = (u64::from(data.align), data.size.max(1));
        let start = self.read_only.start.next_multiple_of(align);
        if data.read_only && start + size <= self.read_only.end {
            self.read_only.start = start + size;
            return Some(start);
        }
        // The object does not begin its block, so that `free` refuses it.
        let start = (allocate(size + align)? + 1).next_multiple_of(align);
        (start + size <= MAX_STATIC_END.into()).then_some(start)
    }
}

/// Leaves only code in the module, and gives the names of the functions whose pointers are needed
/// afterwards.
fn resolve(module: &mut Module, addresses: &Table<Sym, Option<u64>>) -> Result<Vec<String>> {
    let is_replaceable: Table<Sym, bool> = module
        .symbols
        .values()
        .map(|it| it.as_func().is_some() && it.linkage == Linkage::Weak)
        .collect();
    let mut is_exported: Table<Sym, bool> = module
        .symbols
        .values()
        .map(|it| it.as_func().is_some() && it.linkage != Linkage::Internal)
        .collect();
    for user in module.symbols.values().filter(|symbol| symbol.as_data().is_some()) {
        let mut undefined = Vec::new();
        user.for_each_reference(|sym| {
            let symbol = &module.symbols[sym];
            match addresses[sym] {
                None if symbol.is_defined() || is_provided(&symbol.name) => is_exported[sym] = true,
                None if symbol.linkage != Linkage::Weak => undefined.push(UndefinedSymbol {
                    name: symbol.name.clone(),
                    user: format!("`{}`", user.name),
                }),
                _ => {}
            }
        });
        if !undefined.is_empty() {
            return Err(svc_stack::Error::Undefined(undefined).into());
        }
    }
    let mut exports = Vec::new();
    for (sym, symbol) in module.symbols.iter_mut() {
        match &mut symbol.body {
            Body::Func(func) => resolve_code(func, addresses, &is_replaceable),
            Body::ExternFunc | Body::ExternData => {}
            body => (*body, symbol.linkage) = (Body::ExternData, Linkage::External),
        }
        if is_exported[sym] {
            symbol.linkage = Linkage::External;
            exports.push(symbol.name.clone());
        }
    }
    Ok(exports)
}

fn resolve_code(
    func: &mut Func,
    addresses: &Table<Sym, Option<u64>>,
    is_replaceable: &Table<Sym, bool>,
) {
    func.for_each_operand_mut(|operand| {
        if let Operand::Sym(sym, offset) = *operand
            && let Some(address) = addresses[sym]
        {
            *operand = Operand::I64(address as i64 + i64::from(offset));
        }
    });
    for block in func.blocks.values_mut() {
        for mut quad in std::mem::take(&mut block.quads) {
            if let Op::Call(call) = &mut quad.op
                && matches!(call.callee, Operand::Sym(sym, _) if is_replaceable[sym])
            {
                let pointer = func.temps.push(Ty::I64);
                let callee = std::mem::replace(&mut call.callee, pointer.into());
                block.quads.push(Quad { dest: Some(pointer), op: Op::Copy(callee), loc: quad.loc });
            }
            block.quads.push(quad);
        }
    }
}

/// Adds the initial contents of the objects, and gives the end of the last.
fn add_data(
    compiled: &mut svc_bytecode::Module,
    module: &Module,
    address_of: impl Fn(Sym) -> u64,
) -> u32 {
    let mut objects: Vec<(u64, &Data)> = module
        .symbols
        .iter()
        .filter_map(|(sym, symbol)| Some((address_of(sym), symbol.as_data()?)))
        .collect();
    objects.sort_by_key(|&(address, _)| address);
    for &(address, data) in &objects {
        for piece in &data.pieces {
            let bytes = match &piece.content {
                Content::Bytes(bytes) => bytes.clone(),
                &Content::Address(target, offset) => {
                    address_of(target).wrapping_add_signed(offset).to_le_bytes().into()
                }
            };
            compiled
                .segments
                .push(svc_bytecode::Segment { address: (address + piece.offset) as u32, bytes });
        }
    }
    objects.last().map_or(0, |(address, data)| (address + data.size) as u32)
}
