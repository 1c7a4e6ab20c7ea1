//! Adds the checker's data to a module, and the call that hands it over.

use svc_check::Description;
use svc_check::layout::{entry, header, state};
use svc_ir::{
    Body, Call, Content, Data, Exit, Func, Linkage, Loc, Module, Op, Passed, Piece, Quad,
    Signature, Sym, Symbol, Ty,
};

use crate::program::Program;

fn zeroed(size: u64) -> Data {
    Data { size: size.max(1), align: 8, read_only: false, pieces: Vec::new() }
}

fn constant(bytes: Vec<u8>) -> Data {
    let size = bytes.len() as u64;
    let pieces = if bytes.is_empty() {
        Vec::new()
    } else {
        vec![Piece { offset: 0, content: Content::Bytes(bytes) }]
    };
    Data { read_only: true, pieces, ..zeroed(size) }
}

fn add_data(module: &mut Module, name: &str, data: Data) -> Sym {
    module.symbols.push(Symbol::new(name, Linkage::Internal, Body::Data(data)))
}

fn address(offset: u64, target: Sym, addend: i64) -> Piece {
    Piece { offset, content: Content::Address(target, addend) }
}

pub fn add(
    module: &mut Module,
    mut program: Program,
    description: &Description,
    reserved_tags: u32,
    initializer: &str,
) {
    let options = program.options;
    let site_count = if options.is_for_debugger { description.sites.len() as u64 } else { 0 };
    let own = [
        (program.shadows, zeroed(program.statics.shadow_size + 8)),
        (program.breakpoints, zeroed(site_count)),
        (program.classes, constant(std::mem::take(&mut program.class_bytes))),
    ];
    for (sym, data) in own {
        module.symbols[sym].body = Body::Data(data);
        module.symbols[sym].linkage = Linkage::Internal;
    }
    if !options.is_live {
        module.symbols[program.state].body = Body::Data(zeroed(state::SIZE.into()));
    }
    let encoded = description.encode();
    let fields = [
        (header::KINDS, options.kinds.0),
        (header::IS_OPEN, options.is_open.into()),
        (header::RESERVED_TAGS, reserved_tags),
        (header::LAST_TAG, program.last_tag),
        (header::STATIC_COUNT, program.statics.entries.len() as u32),
        (header::DESCRIPTION_SIZE, encoded.len() as u32),
    ];
    let field = |(offset, value): (u32, u32)| Piece {
        offset: offset.into(),
        content: Content::Bytes(value.to_le_bytes().into()),
    };
    let mut pieces = fields.map(field).to_vec();
    pieces.push(address(
        header::DESCRIPTION.into(),
        add_data(module, "check.description", constant(encoded)),
        0,
    ));
    pieces.push(address(header::SHADOWS.into(), program.shadows, 0));
    if options.is_for_debugger {
        pieces.push(address(header::BREAKPOINTS.into(), program.breakpoints, 0));
        pieces.push(address(
            header::FUNCTIONS.into(),
            function_table(module, &program.functions),
            0,
        ));
    }
    let mut end = u64::from(header::STATICS);
    for (sym, object) in &program.statics.entries {
        pieces.push(address(end, *sym, object.start as i64));
        pieces
            .push(Piece { offset: end + 8, content: Content::Bytes(object.encode()[8..].into()) });
        end += u64::from(entry::SIZE);
    }
    let header = add_data(module, "check.header", Data { pieces, ..zeroed(end) });
    begin_with(module, initializer, program.routine("begin"), header);
}

fn function_table(module: &mut Module, functions: &[Sym]) -> Sym {
    let defined = functions.iter().zip(0..).filter(|&(&sym, _)| module.symbols[sym].is_defined());
    let pieces = defined.map(|(&sym, position)| address(8 * position, sym, 0)).collect();
    add_data(module, "check.functions", Data { pieces, ..zeroed(8 * functions.len() as u64) })
}

/// Has the initializer, which is made if there is none, call `begin` before anything else.
fn begin_with(module: &mut Module, initializer: &str, begin: Sym, header: Sym) {
    let sym = module.routine(initializer);
    let symbol = &mut module.symbols[sym];
    if symbol.as_func().is_none() {
        let mut func = Func::new(Signature::default());
        func.blocks[Func::ENTRY].exit = Exit::Return(None);
        symbol.body = Body::Func(Box::new(func));
    }
    let signature = Signature { params: vec![Passed::Scalar(Ty::I64)], ..Signature::default() };
    let op = Op::Call(Box::new(Call::new(begin.into(), signature, vec![header.into()])));
    let func = symbol.as_func_mut().expect("it was just defined");
    func.blocks[Func::ENTRY].quads.insert(0, Quad { dest: None, op, loc: Loc::default() });
}
