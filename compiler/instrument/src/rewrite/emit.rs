//! Writes new quads, folding what is constant, and the rare paths on which a check fails.

use svc_check::Kind;
use svc_check::description::Site;
use svc_check::protocol::{Check, SiteWord};
use svc_ir::{
    Access, AccessKind, BinOp, Block, Call, Cond, Exit, Op, Operand, Passed, Quad, Signature, Temp,
    Test, Ty, UnOp, Width, eval,
};

use super::Rewriter;

/// A plain address, with a constant part that an access can add for nothing.
#[derive(Clone, Copy)]
pub struct Address {
    pub base: Operand,
    pub offset: i64,
    /// What lies there, if that is known.
    pub kind: Option<AccessKind>,
}

impl Address {
    pub fn new(base: impl Into<Operand>, offset: impl Into<i64>) -> Address {
        Address { base: base.into(), offset: offset.into(), kind: None }
    }

    pub fn holding(self, kind: AccessKind) -> Address {
        Address { kind: Some(kind), ..self }
    }

    pub fn plus(self, bytes: impl Into<i64>) -> Address {
        Address { offset: self.offset.wrapping_add(bytes.into()), ..self }
    }
}

pub fn long(number: u64) -> Operand {
    Operand::I64(number as i64)
}

pub fn int(number: u32) -> Operand {
    Operand::I32(number as i32)
}

impl Rewriter<'_> {
    pub(super) fn checks(&self, kind: Kind) -> bool {
        self.program.options.kinds.has(kind)
    }

    pub(super) fn push(&mut self, dest: Option<Temp>, op: Op) {
        self.func.blocks[self.block].quads.push(Quad { dest, op, loc: self.loc });
    }

    pub(super) fn compute(&mut self, ty: Ty, op: Op) -> Operand {
        self.func.append(self.block, ty, op, self.loc)
    }

    /// A temporary that a rare path may assign again.
    pub(super) fn variable(&mut self, first_value: Operand) -> Temp {
        let variable = self.func.temps.push(self.func.ty(first_value));
        self.push(Some(variable), Op::Copy(first_value));
        variable
    }

    pub(super) fn binary(&mut self, left: Operand, op: BinOp, right: Operand) -> Operand {
        use BinOp::*;
        match (left.as_int(), op, right.as_int()) {
            (_, Add | Sub | Or | Xor, Some(0)) | (Some(0), And | Shl | Shr | UShr | Rotl, _) => {
                left
            }
            (Some(0), Add | Or | Xor, _) | (_, And, Some(0)) => right,
            _ => eval::binary(left, op, right)
                .unwrap_or_else(|| self.compute(self.func.ty(left), Op::binary(left, op, right))),
        }
    }

    pub(super) fn unary(&mut self, op: UnOp, value: Operand, ty: Ty) -> Operand {
        eval::unary(op, value, ty).unwrap_or_else(|| self.compute(ty, Op::Unary(op, value)))
    }

    pub(super) fn select(&mut self, test: Test, then: Operand, otherwise: Operand) -> Operand {
        match eval::test(test) {
            Some(true) => then,
            Some(false) => otherwise,
            None if then == otherwise => then,
            None => self.compute(self.func.ty(then), Op::select(test, then, otherwise)),
        }
    }

    /// An integer as an `i64`, extended by `extension`.
    pub(super) fn widened(&mut self, value: Operand, extension: UnOp) -> Operand {
        if self.func.ty(value) == Ty::I32 { self.unary(extension, value, Ty::I64) } else { value }
    }

    /// The address in a pointer. The JIT needs no check of its own for one of so few bits.
    pub(super) fn untagged(&mut self, pointer: Operand) -> Operand {
        let low = self.unary(UnOp::Trunc, pointer, Ty::I32);
        self.unary(UnOp::Zext, low, Ty::I64)
    }

    pub(super) fn is_not_zero(&self, value: Operand) -> Test {
        Test::new(value, Cond::Ne, Operand::zero(self.func.ty(value)))
    }

    pub(super) fn operand(&mut self, Address { base, offset, .. }: Address) -> Operand {
        base.displaced(offset)
            .unwrap_or_else(|| self.binary(base, BinOp::Add, Operand::I64(offset)))
    }

    pub(super) fn access(&mut self, address: Address, width: Width) -> Access {
        let plain = match i32::try_from(address.offset) {
            Ok(offset) => Access::plain(address.base, offset, width),
            Err(_) => Access::plain(self.operand(address), 0, width),
        };
        Access { kind: address.kind.filter(|_| self.program.runs_alone()), ..plain }
    }

    pub(super) fn load(&mut self, address: Address, width: Width, ty: Ty) -> Operand {
        let access = self.access(address, width);
        self.compute(ty, Op::Load(access))
    }

    /// A field of four bytes, as an `i64`.
    pub(super) fn load_field(&mut self, address: Address) -> Operand {
        self.load(address, Width::U32, Ty::I64)
    }

    pub(super) fn store(&mut self, address: Address, width: Width, value: Operand) {
        let access = self.access(address, width);
        self.push(None, Op::Store(access, value));
    }

    /// A field of the checker's state.
    pub(super) fn state(&self, offset: u32) -> Address {
        Address::new(self.program.state, offset).holding(AccessKind::Record)
    }

    pub(super) fn end_block(&mut self, exit: Exit) {
        let data = &mut self.func.blocks[self.block];
        data.exit = exit;
        data.exit_loc = self.loc;
    }

    /// Goes on in a new block, and leaves an empty one between, which is filled later.
    pub(super) fn leave_gap(&mut self) -> (Block, Block) {
        let (gap, next) = (self.func.new_block(), self.func.new_block());
        self.end_block(Exit::jump(gap));
        self.block = next;
        (gap, next)
    }

    /// Has `body` run if any of the tests holds, which is `expected` or not.
    pub(super) fn when(
        &mut self,
        tests: &[Test],
        expected: Option<bool>,
        body: impl FnOnce(&mut Self),
    ) {
        let mut taken = None;
        for &test in tests.iter().filter(|&&test| eval::test(test) != Some(false)) {
            let then = *taken.get_or_insert_with(|| self.func.new_block());
            let next = self.func.new_block();
            self.end_block(Exit::Branch { test, edges: [then.into(), next.into()], expected });
            self.block = next;
        }
        let Some(taken) = taken else { return };
        let next = std::mem::replace(&mut self.block, taken);
        body(self);
        self.end_block(Exit::jump(next));
        self.block = next;
    }

    pub(super) fn rarely(&mut self, tests: &[Test], body: impl FnOnce(&mut Self)) {
        self.when(tests, Some(false), body);
    }

    /// Ends a path after a call that does not return.
    pub(super) fn stop(&mut self) {
        self.end_block(Exit::Unreachable);
        self.block = self.func.new_block();
    }

    fn call_to_checker(&self, name: &str, args: &[Operand], result: Option<Ty>) -> Op {
        let params = args.iter().map(|&arg| Passed::Scalar(self.func.ty(arg))).collect();
        let signature = Signature { params, result: result.map(Passed::Scalar), named: None };
        Op::Call(Box::new(Call::new(self.program.routine(name).into(), signature, args.to_vec())))
    }

    pub(super) fn tell_checker(&mut self, name: &str, args: &[Operand]) {
        self.push(None, self.call_to_checker(name, args, None));
    }

    pub(super) fn ask_checker(&mut self, name: &str, args: &[Operand]) -> Operand {
        self.compute(Ty::I64, self.call_to_checker(name, args, Some(Ty::I64)))
    }

    /// The present place in the source. A report never points into the library, so each function
    /// there needs only one.
    pub(super) fn site(&mut self, is_statement: bool) -> SiteWord {
        let line = self.describer.function(self.number).line;
        let mut site = Site {
            function: self.number,
            scope: 0,
            line,
            column: 0,
            declared: self.frame.declared,
            is_statement,
        };
        if self.loc.line != 0 && !self.is_library {
            site.line = self.describer.line(&self.func.scopes[self.loc.scope].file, self.loc.line);
            site.scope = self.loc.scope.0;
            site.column = if is_statement { 0 } else { self.column };
        }
        SiteWord::new(self.describer.site(site), self.is_library)
    }

    /// Reports a failed check, and ends the path.
    pub(super) fn fail(&mut self, check: Check, detail: Operand, values: [Operand; 2]) {
        let raised = self.binary(detail, BinOp::Shl, int(8));
        let code = self.binary(raised, BinOp::Or, long(check as u64));
        let [first, second] = values.map(|value| self.widened(value, UnOp::Sext));
        let site = self.site(false);
        self.tell_checker("fault", &[self.frame.slot.into(), int(site.0), code, first, second]);
        self.stop();
    }

    pub(super) fn fail_plainly(&mut self, check: Check) {
        self.fail(check, long(0), [long(0); 2]);
    }
}
