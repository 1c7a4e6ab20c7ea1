//! The verifier. Passes and targets may assume all that it checks.

mod vectors;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::debug::{Declaration, TypeData};
use crate::flow::{Cfg, Dominators};
use crate::{
    Access, Arch, BinOp, Block, BlockData, Body, Call, Data, Exit, Func, Index, Intrinsic, Layout,
    LeafKind, Linkage, Loc, Mode, Module, Op, Operand, Passed, Quad, Signature, Switch, Sym,
    Symbol, Test, Ty, UnOp, Width,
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

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !($condition) {
            return Err(format!($($message)+));
        }
    };
}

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
        Body::Func(func) => Checker { module, func }.check(site),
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

struct Checker<'a> {
    module: &'a Module,
    func: &'a Func,
}

impl Checker<'_> {
    /// Leaves `site` at the place that is wrong.
    fn check(&self, site: &mut Option<(Block, usize)>) -> Checked {
        self.header()?;
        for (block, data) in self.func.blocks.iter() {
            for (at, quad) in data.quads.iter().enumerate() {
                *site = Some((block, at));
                self.quad(quad)?;
                let is_tail_call = quad.op.as_call().is_some_and(|call| call.tail);
                require!(
                    !is_tail_call || is_in_tail_position(data, at),
                    "a tail call's result must be returned next"
                );
            }
            *site = Some((block, data.quads.len()));
            self.exit(data)?;
        }
        *site = None;
        if self.func.is_ssa { self.ssa() } else { Ok(()) }
    }

    fn header(&self) -> Checked {
        let func = self.func;
        let mut exists = func
            .blocks
            .values()
            .flat_map(BlockData::definitions)
            .all(|temp| temp.index() < func.temps.len());
        func.for_each_operand(|operand| match operand {
            Operand::Temp(temp) => exists &= temp.index() < func.temps.len(),
            Operand::Slot(slot, _) => exists &= slot.index() < func.slots.len(),
            _ => {}
        });
        require!(exists, "it refers to a temporary or slot that does not exist");
        let params = func.params().iter().map(|&param| func.temps[param]);
        require!(
            params.eq(func.signature.params.iter().map(Passed::ty)),
            "its parameters differ from its signature"
        );
        self.signature(&func.signature)?;
        for slot in func.slots.values() {
            check_extent(slot.size, slot.align)?;
        }
        for (scope, data) in func.scopes.iter() {
            require!(
                data.called_from.is_none_or(|call| call.scope < scope),
                "a scope is called from an earlier one"
            );
            require!(
                data.within.is_none_or(|outer| outer < scope),
                "a scope is within an earlier one"
            );
        }
        for variable in &func.variables {
            require!(variable.scope.index() < func.scopes.len(), "a variable has no scope");
            require!(variable.ty.index() < self.module.types.len(), "a variable has no type");
        }
        check_extent(
            func.slots.values().map(|slot| slot.size).sum(),
            func.attributes.align.unwrap_or(1),
        )
    }

    fn ssa(&self) -> Checked {
        let cfg = Cfg::new(self.func);
        require!(
            cfg.order().len() == self.func.blocks.len(),
            "in SSA form every block can be reached"
        );
        let variables = crate::ssa::variables(self.func, &cfg, &Dominators::new(&cfg));
        match variables.iter().find(|(_, is_variable)| **is_variable) {
            Some((temp, _)) => {
                Err(format!("temporary {} has no single, dominating assignment", temp.0))
            }
            None => Ok(()),
        }
    }

    fn signature(&self, signature: &Signature) -> Checked {
        let has_registers = self.module.target.is_some_and(|arch| arch.description().has_vectors);
        let has_vector =
            signature.params.iter().chain(&signature.result).any(|it| it.ty().is_vector());
        require!(
            has_registers || !has_vector,
            "on this target a vector crosses a call as an aggregate"
        );
        check_signature(signature)
    }

    fn position(&self, loc: Loc) -> Checked {
        require!(
            loc.line == 0 || loc.scope.index() < self.func.scopes.len(),
            "there is no scope {}",
            loc.scope.0
        );
        Ok(())
    }

    fn is(&self, operand: Operand, expected: Ty) -> Checked {
        let found = self.func.ty(operand);
        require!(found == expected, "expected an {expected} operand, found an {found}");
        Ok(())
    }

    fn test(&self, test: &Test) -> Checked {
        let ty = self.func.ty(test.left);
        require!(!ty.is_vector(), "only `vector.eq` and its kin compare vectors");
        require!(
            ty.is_int() || !test.cond.is_unsigned(),
            "`{}` does not compare floats",
            test.cond
        );
        self.is(test.right, ty)
    }

    fn access(&self, access: &Access, ty: Ty) -> Checked {
        let width = access.width;
        require!(
            width.ty() == ty || (width.ty(), ty) == (Ty::I32, Ty::I64),
            "an {ty} cannot be accessed as {width}"
        );
        require!(access.mode != Mode::Atomic || ty.is_int(), "an atomic access moves an integer");
        self.is(access.base, Ty::I64)
    }

    fn quad(&self, quad: &Quad) -> Checked {
        self.position(quad.loc)?;
        let dest = quad.dest.map(|dest| self.func.temps[dest]);
        let value = || dest.ok_or("this quad needs a temporary for its result");
        let result = match &quad.op {
            Op::Copy(source) => self.is(*source, value()?).map(|()| dest),
            Op::Unary(op, source) => {
                let (from, to) = (self.func.ty(*source), value()?);
                require!(converts(*op, from, to), "`{op}` cannot make an {to} from an {from}");
                Ok(dest)
            }
            Op::Binary { op, left, right, no_wrap } => {
                self.binary(*op, *left, *right, *no_wrap, value()?).map(|()| dest)
            }
            Op::Compare(test) => {
                value().map_err(String::from).and(self.test(test)).map(|()| Some(Ty::I32))
            }
            Op::Select(select) => {
                self.test(&select.test)?;
                require!(!value()?.is_vector(), "only `vector.select` selects vectors");
                self.is(select.then, value()?)
                    .and(self.is(select.otherwise, value()?))
                    .map(|()| dest)
            }
            Op::Vector(vector) => value()
                .map_err(String::from)
                .and(vectors::check(self.func, vector))
                .map(|()| Some(vector.result())),
            Op::Machine(machine) => {
                require!(
                    self.module.target == Some(Arch::X86_64),
                    "`machine` needs the target x86_64"
                );
                value()?;
                Ok(Some(machine.result))
            }
            Op::Load(access) => self.access(access, value()?).map(|()| dest),
            Op::Store(access, source) => self.access(access, self.func.ty(*source)).map(|()| None),
            Op::CopyMemory { to, from, size } => self
                .is(*to, Ty::I64)
                .and(self.is(*from, Ty::I64))
                .and(check_extent(*size, 1))
                .map(|()| None),
            Op::FillMemory { to, size, .. } => {
                self.is(*to, Ty::I64).and(check_extent(*size, 1)).map(|()| None)
            }
            Op::Call(call) => self.call(call),
            Op::VaArg(va_arg) => {
                require!(!va_arg.ty.ty().is_vector(), "a variadic vector is an aggregate");
                self.is(va_arg.list, Ty::I64).and(self.result(Some(&va_arg.ty), va_arg.into))
            }
            Op::Intrinsic(intrinsic, width, args) => self.intrinsic(*intrinsic, *width, args),
            Op::Asm(asm) => {
                let has_vector = asm
                    .operands
                    .iter()
                    .any(|it| it.width.ty().is_vector() || self.func.ty(it.value).is_vector());
                require!(!has_vector, "`asm` takes a vector by its address");
                for operand in asm.operands.iter().filter(|operand| operand.indirect) {
                    self.is(operand.value, Ty::I64)?;
                }
                Ok(None)
            }
        }?;
        match (dest, result) {
            (Some(_), None) => Err("this quad has no result".into()),
            (Some(dest), Some(result)) if dest != result => {
                Err(format!("the result is an {result}, not an {dest}"))
            }
            _ => Ok(()),
        }
    }

    fn binary(&self, op: BinOp, left: Operand, right: Operand, no_wrap: bool, ty: Ty) -> Checked {
        let applies = match op {
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Div => !ty.is_vector(),
            BinOp::MulHigh | BinOp::UMulHigh => ty == Ty::I64,
            _ => ty.is_int(),
        };
        require!(applies, "`{op}` does not apply to an {ty}");
        let can_wrap = ty.is_int() && matches!(op, BinOp::Add | BinOp::Sub | BinOp::Mul);
        require!(can_wrap || !no_wrap, "`nowrap` is for an integer `+`, `-` or `*`");
        self.is(left, ty).and(self.is(right, if op.is_shift() { Ty::I32 } else { ty }))
    }

    fn call(&self, call: &Call) -> Result<Option<Ty>, String> {
        self.signature(&call.signature)?;
        self.is(call.callee, Ty::I64)?;
        require!(
            call.args.len() == call.signature.params.len(),
            "the arguments differ from the call's signature"
        );
        for (&arg, passed) in call.args.iter().zip(&call.signature.params) {
            self.is(arg, passed.ty())?;
        }
        self.result(call.signature.result.as_ref(), call.into)
    }

    /// The type of the temporary that may receive a result.
    fn result(&self, ty: Option<&Passed>, into: Option<Operand>) -> Result<Option<Ty>, String> {
        match (ty.and_then(Passed::layout), into) {
            (Some(layout), Some(into)) => {
                check_layout(layout).and(self.is(into, Ty::I64)).map(|()| None)
            }
            (None, None) => Ok(ty.map(Passed::ty)),
            _ => Err("an aggregate result, and no other, goes `into` an address".into()),
        }
    }

    fn intrinsic(
        &self,
        intrinsic: Intrinsic,
        width: Width,
        args: &[Operand],
    ) -> Result<Option<Ty>, String> {
        let types = intrinsic.operands(width);
        require!(args.len() == types.len(), "`{intrinsic}` takes {} operands", types.len());
        for (&arg, ty) in args.iter().zip(types) {
            self.is(arg, ty)?;
        }
        require!(width.ty().is_int(), "`{intrinsic}` works on integers");
        let is_native = self.module.target.is_some_and(Arch::is_native);
        require!(is_native || !intrinsic.is_long_double(), "`{intrinsic}` needs a native target");
        match (intrinsic, args) {
            (Intrinsic::Alloca, [_, align]) => {
                check_extent(0, align.as_int().and_then(|n| n.try_into().ok()).unwrap_or(0))?;
            }
            (Intrinsic::VaStart, _) => {
                require!(self.func.signature.named.is_some(), "the function is not variadic");
            }
            (Intrinsic::ThreadAddress, [address]) => {
                let is_thread_local = matches!(address, Operand::Sym(sym, _) if self.module.symbols[*sym].thread_local);
                require!(is_thread_local, "`{intrinsic}` takes a thread-local symbol");
            }
            _ => {}
        }
        Ok(intrinsic.result(width))
    }

    fn exit(&self, block: &BlockData) -> Checked {
        self.position(block.exit_loc)?;
        let mut arguments = FxHashMap::default();
        for edge in block.exit.edges() {
            require!(
                edge.to != Func::ENTRY,
                "nothing may jump to the first block: put a block before it"
            );
            let params = &self.func.blocks.get(edge.to).ok_or("a jump leads to no block")?.params;
            require!(
                params.len() == edge.args.len(),
                "an edge's arguments differ from its block's phis"
            );
            for (&arg, &param) in edge.args.iter().zip(params) {
                self.is(arg, self.func.temps[param])?;
            }
            let agrees =
                params.is_empty() || *arguments.entry(edge.to).or_insert(&edge.args) == &edge.args;
            require!(agrees, "two edges to one block have different arguments");
        }
        match (&block.exit, &self.func.signature.result) {
            (Exit::Branch { test, .. }, _) => self.test(test),
            (Exit::Switch(switch), _) => self.switch(switch),
            (Exit::Return(Some(value)), Some(result)) => self.is(*value, result.ty()),
            (Exit::Return(Some(_)), None) => Err("the function has no result to return".into()),
            (Exit::Return(None), Some(_)) => Err("the function has to return a result".into()),
            _ => Ok(()),
        }
    }

    fn switch(&self, switch: &Switch) -> Checked {
        let ty = self.func.ty(switch.value);
        require!(
            ty.is_int() && !switch.edges.is_empty(),
            "a switch needs an integer and a default"
        );
        require!(switch.cases.is_sorted_by(|a, b| a.high < b.low), "two cases overlap");
        for case in &switch.cases {
            let fits = |value: i64| Operand::from_bits(ty, value).as_int() == Some(value);
            require!(
                case.low <= case.high && fits(case.low) && fits(case.high),
                "case {} is out of range",
                case.low
            );
            require!((case.edge as usize) < switch.edges.len(), "case {} takes no edge", case.low);
        }
        Ok(())
    }
}

fn is_in_tail_position(block: &BlockData, at: usize) -> bool {
    let result = block.quads[at].dest.map(Operand::Temp);
    at + 1 == block.quads.len()
        && matches!(block.exit, Exit::Return(value) if value.is_none() || value == result)
}

fn converts(op: UnOp, from: Ty, to: Ty) -> bool {
    use UnOp::*;
    match op {
        _ if from.is_vector() || to.is_vector() => false,
        Neg => from == to,
        Abs | Sqrt => from == to && to.is_float(),
        Not | Clz | Ctz | Popcount | ByteSwap | Sext8 | Sext16 => from == to && to.is_int(),
        Sext | Zext => (from, to) == (Ty::I32, Ty::I64),
        Expose | Restrict => (from, to) == (Ty::I64, Ty::I64),
        Trunc => (from, to) == (Ty::I64, Ty::I32),
        IntToFloat | UintToFloat => from.is_int() && to.is_float(),
        FloatToInt | FloatToUint => from.is_float() && to.is_int(),
        FloatToFloat => from.is_float() && to.is_float() && from != to,
        Bitcast => from.bytes() == to.bytes() && from != to,
    }
}
