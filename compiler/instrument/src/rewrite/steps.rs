//! What a build for the debugger adds. It takes a *step* at the start of each line and after each
//! call, and counts them. That count is the debugger's clock.

use svc_check::layout::{frame, state};
use svc_ir::{BinOp, Call, Cond, Op, Operand, Signature, Test, Ty, Width};

use super::Rewriter;
use super::emit::{Address, int, long};

impl Rewriter<'_> {
    pub(super) fn begin_steps(&mut self, parent: Operand) {
        if self.program.options.is_for_debugger {
            let outer = self.load_field(Address::new(parent, frame::DEPTH));
            let depth = self.binary(outer, BinOp::Add, long(1));
            self.store(self.frame.field(frame::DEPTH), Width::U32, depth);
        }
    }

    pub(super) fn step(&mut self, is_statement: bool) {
        if !self.program.options.is_for_debugger || self.is_library {
            return;
        }
        self.take_turns();
        let site = self.site(is_statement);
        let before = self.load(self.state(state::CLOCK), Width::I64, Ty::I64);
        let clock = self.binary(before, BinOp::Add, long(1));
        self.store(self.state(state::CLOCK), Width::I64, clock);
        let alarm = self.load(self.state(state::ALARM), Width::I64, Ty::I64);
        let (depth, limit) = (
            self.load_field(self.frame.field(frame::DEPTH)),
            self.load_field(self.state(state::DEPTH_LIMIT)),
        );
        let is_armed =
            self.load(Address::new(self.program.breakpoints, site.site()), Width::U8, Ty::I32);
        let tests = [
            Test::new(clock, Cond::UGe, alarm),
            Test::new(depth, Cond::ULe, limit),
            self.is_not_zero(is_armed),
        ];
        self.rarely(&tests, |this| {
            this.store(this.frame.field(frame::SITE), Width::U32, int(site.0));
            let pause = Call::new(this.program.pause.into(), Signature::default(), Vec::new());
            this.push(None, Op::Call(Box::new(pause)));
        });
    }

    /// Fuel differs in a replay, so the steps say when another thread has its turn.
    fn take_turns(&mut self) {
        const STEPS_PER_TURN: u64 = 61;
        let Some(calls) = self.program.threads else { return };
        let clock = self.load(self.state(state::CLOCK), Width::I64, Ty::I64);
        let phase = self.binary(clock, BinOp::URem, long(STEPS_PER_TURN));
        self.rarely(&[Test::new(phase, Cond::Eq, long(0))], |this| {
            let turn = Call::new(calls.turn.into(), Signature::default(), Vec::new());
            this.push(None, Op::Call(Box::new(turn)));
        });
    }

    pub(super) fn show_result(&mut self, result: Operand) {
        if self.program.options.is_for_debugger {
            self.store(self.state(state::RESULT), self.func.ty(result).width(), result);
        }
    }
}
