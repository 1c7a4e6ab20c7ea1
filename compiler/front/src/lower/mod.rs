//! Lowering: from one function's HIR to its quadruples, which are not in SSA form.
//!
//! A scalar variable whose address is never taken lives in a temporary, and any other in a slot. A
//! value that no temporary can hold (a struct, a complex number, an `__int128`, a native
//! `long double`) is named by its address, and is not written through it. An integer narrower than
//! its temporary is kept extended.

mod abi;
mod aliasing;
mod arithmetic;
mod asm;
mod atomic;
mod bit_field;
mod branch;
mod builder;
mod call;
mod debug_types;
mod describe;
mod expr;
mod fenv;
mod flow_warnings;
mod forced;
mod marks;
mod module;
mod nested;
mod place;
mod quad;
mod slots;
mod stmt;
mod unwinding;
mod vectors;
mod wide;

use rustc_hash::FxHashMap;
use svc_ir::{
    Attributes, Block, Exit, Features, Func, Inlining, Loc, Operand, Passed, Signature, Table,
    Temp, Ty,
};

use crate::check::Unit;
use crate::code_options::Aim;
use crate::context::Context;
use crate::diagnostics::Warning;
use crate::globals::{Global, Globals};
use crate::hir::{Function, Label, Local};
use crate::limits;
use crate::real::Format;
use crate::source::Pos;
use crate::types::{Integer, Kind, Type, Types};
use abi::Layouts;
use debug_types::Mentions;
pub use module::{ModuleBuilder, gather};
use place::Place;

/// Stands for the value of a `void` expression.
const NOTHING: Operand = Operand::I32(0);

/// How the values of a C type are computed with.
#[derive(Clone, Copy)]
enum Class {
    Void,
    /// An integer of up to 64 bits, or a pointer.
    Int(Integer),
    Float(Ty),
    Wide(Integer),
    LongDouble,
    /// A `_Float128` that is not a `long double`.
    Quad,
    /// One that a temporary can hold. Its variables are still slots, since a lane has an address.
    Vector(Ty),
    Aggregate,
}

impl Class {
    fn of(ty: Type, types: &Types) -> Class {
        match (types.integer_or_address(ty), types.kind(ty)) {
            (Some(integer), _) if integer.bits <= 64 => Class::Int(integer),
            (Some(integer), _) => Class::Wide(integer),
            (_, Kind::Void) => Class::Void,
            (_, Kind::Float(Format::Single)) => Class::Float(Ty::F32),
            (_, Kind::Float(Format::Double)) => Class::Float(Ty::F64),
            (_, Kind::Float(_)) if types.is_soft_quad(ty) => Class::Quad,
            (_, Kind::Float(_)) => Class::LongDouble,
            _ => types.lanes(ty).map_or(Class::Aggregate, |lanes| Class::Vector(lanes.ty)),
        }
    }

    /// The type of the temporary that holds such a value, if one can.
    fn scalar(self) -> Option<Ty> {
        match self {
            Class::Int(integer) => Some(holder_of(integer)),
            Class::Float(ty) | Class::Vector(ty) => Some(ty),
            _ => None,
        }
    }
}

fn holder_of(integer: Integer) -> Ty {
    if integer.bits <= 32 { Ty::I32 } else { Ty::I64 }
}

struct Lowerer<'a, 'c> {
    cx: &'c mut Context,
    types: &'c Types,
    globals: &'c mut Globals,
    layouts: &'c mut Layouts,
    source: &'c Function<'a>,
    func: Func,
    block: Block,
    /// The blocks in the order in which they were begun, which is that of the source.
    order: Vec<Block>,
    pos: Pos,
    loc: Loc,
    homes: Table<Local, Option<Place>>,
    shared_slots: Vec<slots::Shared>,
    labels: Table<Label, Option<Block>>,
    /// The result of the last quad, while nothing else refers to it.
    fresh: Option<Temp>,
    /// What [`ExprKind::Old`](crate::hir::ExprKind::Old) and `Operand` stand for.
    update: [Operand; 2],
    /// Whether signed arithmetic wraps.
    wraps: bool,
    /// The slot that `fenv` passes values through.
    opaque_slot: Option<Operand>,
    /// The one block through which each computed `goto` passes, and the temporary that says where
    /// to.
    dispatch: Option<(Block, Temp)>,
    /// The reads and writes of each variable, kept only for `-Wuninitialized`.
    histories: Option<FxHashMap<Local, flow_warnings::History>>,
    describer: describe::Describer<'c>,
    /// Where the addresses of the variables that nested functions use are.
    environment: Option<nested::Environment>,
    /// The slot in which unwinding finds the `cleanup` calls.
    cleanups: Option<Operand>,
    /// The line of the last statement that was marked, unless control can have come from elsewhere.
    marked_line: Option<Loc>,
    /// That of the access which is being made.
    access_kind: Option<svc_ir::AccessKind>,
    features: Features,
}

fn lower_function(
    cx: &mut Context,
    unit: &mut Unit,
    layouts: &mut Layouts,
    mentions: &mut Mentions,
    source: &Function,
) -> Func {
    let (types, frame) = (&unit.types, &source.frame);
    let features = features_of(&unit.globals[source.sym], cx);
    let mut params: Vec<_> = source
        .parameters
        .iter()
        .filter_map(|&local| layouts.named(frame.locals[local].ty, types, features))
        .collect();
    if frame.is_chained(source.sym) {
        params.insert(0, Passed::Scalar(Ty::I64));
    }
    let named = source.is_variadic.then_some(params.len() as u32);
    let func = Func::new(Signature {
        params,
        result: layouts.named(source.result, types, features),
        named,
    });
    let mut lowerer = Lowerer {
        histories: cx.warns(Warning::Uninitialized, source.pos).then(FxHashMap::default),
        cx,
        types,
        globals: &mut unit.globals,
        layouts,
        source,
        func,
        block: Func::ENTRY,
        order: vec![Func::ENTRY],
        pos: Pos::NONE,
        loc: Loc::default(),
        homes: frame.locals.table(None),
        shared_slots: Vec::new(),
        labels: frame.labels.table(None),
        fresh: None,
        update: [NOTHING; 2],
        wraps: frame.wraps,
        opaque_slot: None,
        dispatch: None,
        describer: describe::Describer::new(mentions),
        environment: None,
        cleanups: None,
        marked_line: None,
        access_kind: None,
        features,
    };
    lowerer.body();
    lowerer.func
}

fn features_of(function: &Global, cx: &Context) -> Features {
    let lists = [function.attributes.target_of_pragmas, function.attributes.target];
    cx.options
        .code
        .features
        .features_after(lists.into_iter().flatten().map(|list| cx.names.text(list)))
}

fn attributes_of(global: &Global, cx: &Context) -> Attributes {
    let (attributes, code) = (&global.attributes, &cx.options.code);
    Attributes {
        inlining: attributes.inlining.unwrap_or(if global.is_inline {
            Inlining::Hinted
        } else {
            Inlining::Allowed
        }),
        optnone: attributes.is_optnone || attributes.is_naked,
        naked: attributes.is_naked,
        cold: attributes.is_cold,
        small: code.aim == Aim::Size,
        protector: attributes.protector.unwrap_or(code.protector),
        profiled: code.profiles && !attributes.is_unprofiled,
        realigns: code.realigns || attributes.realigns,
        features: features_of(global, cx),
        no_vectorize: code.no_vectorize,
        fast_math: attributes.fast_math.unwrap_or(code.fast_math),
        constructor: attributes.constructor,
        destructor: attributes.destructor,
        align: attributes.align,
    }
}

impl Lowerer<'_, '_> {
    fn body(&mut self) {
        let source = self.source;
        self.move_to(source.pos);
        let mut params = self.func.params().to_vec();
        let chain = if source.frame.is_chained(source.sym) { Some(params.remove(0)) } else { None };
        let line = self.loc.line;
        // A debugger takes the first line after the function's own for the end of the prologue.
        if self.keeps_variables_in_memory() {
            self.loc.line = 0;
        }
        // A naked function's `asm` finds the arguments where the caller has put them.
        if !self.globals[source.sym].attributes.is_naked {
            for (&local, param) in source.parameters.iter().zip(params) {
                self.receive_parameter(local, param);
            }
        }
        self.begin_environment(chain);
        self.loc.line = line;
        self.statements(source.body);
        self.move_to(source.end);
        self.mark_statement();
        self.mark_missing_result();
        let (last, nothing) = (self.block, self.default_result());
        self.end(Exit::Return(nothing));
        self.finish_dispatch();
        self.finish_cleanups();
        self.describe_variables();
        let reached = self.reached_blocks(&[Func::ENTRY]);
        self.warn_of_flow(last, &reached);
        if self.cx.options.code.is_literal {
            let roots = self.blocks_with_code(last);
            self.tidy(&self.reached_blocks(&roots), &roots);
        } else {
            self.tidy(&reached, &[Func::ENTRY]);
        }
        if self.func.slots.values().map(|slot| slot.size + u64::from(slot.align)).sum::<u64>()
            >= limits::OBJECT_BYTES
        {
            self.cx.error(
                source.pos,
                "the variables of this function are too large: together they are past the limit of 2 GiB",
            );
        }
    }

    fn class(&self, ty: Type) -> Class {
        Class::of(ty, self.types)
    }

    fn size(&self, ty: Type) -> u64 {
        self.types.size(ty).unwrap_or(0)
    }
}
