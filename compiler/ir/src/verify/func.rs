//! The rules for a function: its header, the types of its quads and exits, and SSA form.

use rustc_hash::FxHashMap;

use super::{Checked, check_extent, check_layout, check_signature, vectors};
use crate::flow::{Cfg, Dominators};
use crate::{
    Access, Arch, Asm, AsmOperand, BinOp, Block, BlockData, Call, Exit, Func, Index, Intrinsic,
    Loc, Mode, Module, Op, Operand, Passed, Quad, Signature, Switch, Test, Ty, UnOp, Width,
};

/// Leaves `site` at the place that is wrong.
pub(super) fn check(module: &Module, func: &Func, site: &mut Option<(Block, usize)>) -> Checked {
    Checker { module, func }.check(site)
}

struct Checker<'a> {
    module: &'a Module,
    func: &'a Func,
}

impl Checker<'_> {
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
        match (dest, self.op(&quad.op, dest)?) {
            (Some(_), None) => Err("this quad has no result".into()),
            (Some(dest), Some(result)) if dest != result => {
                Err(format!("the result is an {result}, not an {dest}"))
            }
            _ => Ok(()),
        }
    }

    /// Checks an operation whose temporary has the type `dest`, and gives the type of its result.
    fn op(&self, op: &Op, dest: Option<Ty>) -> Result<Option<Ty>, String> {
        let needs_dest = || dest.ok_or("this quad needs a temporary for its result");
        match op {
            Op::Copy(source) => {
                self.is(*source, needs_dest()?)?;
                Ok(dest)
            }
            Op::Unary(op, source) => {
                let (from, to) = (self.func.ty(*source), needs_dest()?);
                require!(converts(*op, from, to), "`{op}` cannot make an {to} from an {from}");
                Ok(dest)
            }
            Op::Binary { op, left, right, no_wrap } => {
                self.binary(*op, *left, *right, *no_wrap, needs_dest()?)?;
                Ok(dest)
            }
            Op::Compare(test) => {
                needs_dest()?;
                self.test(test)?;
                Ok(Some(Ty::I32))
            }
            Op::Select(select) => {
                self.test(&select.test)?;
                let ty = needs_dest()?;
                require!(!ty.is_vector(), "only `vector.select` selects vectors");
                self.is(select.then, ty)?;
                self.is(select.otherwise, ty)?;
                Ok(dest)
            }
            Op::Vector(vector) => {
                needs_dest()?;
                vectors::check(self.func, vector)?;
                Ok(Some(vector.result()))
            }
            Op::Machine(machine) => {
                require!(
                    self.module.target == Some(Arch::X86_64),
                    "`machine` needs the target x86_64"
                );
                needs_dest()?;
                Ok(Some(machine.result))
            }
            Op::Load(access) => {
                self.access(access, needs_dest()?)?;
                Ok(dest)
            }
            Op::Store(access, source) => {
                self.access(access, self.func.ty(*source))?;
                Ok(None)
            }
            Op::CopyMemory { to, from, size } => {
                self.is(*to, Ty::I64)?;
                self.is(*from, Ty::I64)?;
                check_extent(*size, 1)?;
                Ok(None)
            }
            Op::FillMemory { to, size, .. } => {
                self.is(*to, Ty::I64)?;
                check_extent(*size, 1)?;
                Ok(None)
            }
            Op::Call(call) => self.call(call),
            Op::VaArg(va_arg) => {
                require!(!va_arg.ty.ty().is_vector(), "a variadic vector is an aggregate");
                self.is(va_arg.list, Ty::I64)?;
                self.result(Some(&va_arg.ty), va_arg.into)
            }
            Op::Intrinsic(intrinsic, width, args) => self.intrinsic(*intrinsic, *width, args),
            Op::Asm(asm) => {
                self.asm(asm)?;
                Ok(None)
            }
        }
    }

    fn asm(&self, asm: &Asm) -> Checked {
        let is_vector = |operand: &AsmOperand| {
            operand.width.ty().is_vector() || self.func.ty(operand.value).is_vector()
        };
        require!(!asm.operands.iter().any(is_vector), "`asm` takes a vector by its address");
        for operand in asm.operands.iter().filter(|operand| operand.indirect) {
            self.is(operand.value, Ty::I64)?;
        }
        Ok(())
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
        self.is(left, ty)?;
        self.is(right, if op.is_shift() { Ty::I32 } else { ty })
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
                check_layout(layout)?;
                self.is(into, Ty::I64)?;
                Ok(None)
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
                let is_thread_local = match *address {
                    Operand::Sym(sym, _) => self.module.symbols[sym].thread_local,
                    _ => false,
                };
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
