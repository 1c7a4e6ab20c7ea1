//! Hands the shadows and bounds of arguments from a caller to its callee.
//!
//! A function that only the program's own calls reach takes them as further parameters, which the
//! optimizer can see through. Any other keeps its signature, so that the host and function pointers
//! need not know of the checks. It gets them by way of the checker's state, and only when there are any.

use svc_check::Kind;
use svc_check::layout::state;
use svc_ir::{Call, Func, Op, Operand, Passed, Temp, Ty, Width};

use super::Rewriter;
use super::calls::Views;
use super::emit::{Address, int, long};
use super::pointers::{Bounds, Request};
use super::unset::shadow_type;
use crate::program::Callee;

/// What goes along with one argument.
struct Companion {
    /// For a struct, this is the address of its shadow.
    shadow: Operand,
    bounds: Option<Bounds>,
}

/// The variables that a callee loads from the state, each with its place there.
type Wanted = Vec<(Temp, Address, Width)>;

impl Rewriter<'_> {
    /// Turns the arguments into what the callee takes, and tells it of their shadows and bounds.
    pub(super) fn pass_arguments(&mut self, call: &mut Call, callee: &Callee, views: &mut Views) {
        let originals = call.args.clone();
        let mut companions = Vec::new();
        for (arg, passed) in call.args.iter_mut().zip(&call.signature.params) {
            let mut companion =
                Companion { shadow: self.shadow(*arg), bounds: self.facts(*arg).bounds };
            if let Some(layout) = passed.layout() {
                let reached = self.reach(Request::read(*arg, layout.size));
                *arg = self.operand(reached.data);
                companion.shadow = self.operand(reached.shadow);
            } else {
                *arg = self.argument(*arg, views);
            }
            companions.push(companion);
        }
        let result_place = self.reach_result(call, callee);
        match callee {
            Callee::Library { .. } | Callee::Import => {}
            Callee::Checked { extended: Some(has_bounds), .. } => {
                self.extend_call(call, &companions, has_bounds, result_place);
            }
            Callee::Checked { .. } | Callee::Unknown => {
                let tell =
                    |this: &mut Self| this.tell_callee(&originals, &companions, result_place);
                if result_place.is_some()
                    || companions.iter().any(|companion| companion.bounds.is_some())
                    || call.signature.params.iter().any(|passed| passed.layout().is_some())
                {
                    tell(self);
                } else {
                    let joint = self.joint_shadow(&originals);
                    self.rarely(&[self.is_not_zero(joint)], tell);
                }
            }
        }
    }

    /// Finds the memory for a struct that the call returns, and gives the address of its shadow.
    fn reach_result(&mut self, call: &mut Call, callee: &Callee) -> Option<Operand> {
        let size = call.signature.result.as_ref()?.layout()?.size;
        let reached = self.reach(Request::write(call.into?, size));
        call.into = Some(self.operand(reached.data));
        if !matches!(callee, Callee::Checked { .. }) {
            self.fill_shadow(reached.shadow, 0, size);
        }
        Some(self.operand(reached.shadow))
    }

    /// The order is that in which [`Self::receive_arguments`] adds the parameters.
    fn extend_call(
        &mut self,
        call: &mut Call,
        companions: &[Companion],
        has_bounds: &[bool],
        result_place: Option<Operand>,
    ) {
        let mut further = Vec::new();
        for (companion, &has_bounds) in companions.iter().zip(has_bounds) {
            further.push(companion.shadow);
            if has_bounds {
                let Bounds { offset, size } = companion.bounds.unwrap_or(Bounds::NONE);
                further.extend([offset, size]);
            }
        }
        if let Some(layout) = call.signature.result.as_ref().and_then(Passed::layout) {
            further.push(
                result_place.unwrap_or_else(|| self.new_object(layout.size, layout.align).into()),
            );
        }
        for arg in further {
            call.signature.params.push(Passed::Scalar(self.func.ty(arg)));
            call.args.push(arg);
        }
    }

    fn argument_record(&self, position: u32) -> Address {
        self.state(state::ARGUMENTS + position * state::ARGUMENT_SIZE)
    }

    fn tell_callee(
        &mut self,
        args: &[Operand],
        companions: &[Companion],
        result_place: Option<Operand>,
    ) {
        for ((&arg, companion), position) in
            args.iter().zip(companions).zip(0..state::MOST_ARGUMENTS)
        {
            let record = self.argument_record(position);
            self.store_shadow(record, self.func.ty(companion.shadow).width(), companion.shadow);
            if self.func.ty(arg) == Ty::I64 {
                let Bounds { offset, size } = companion.bounds.unwrap_or(Bounds::NONE);
                self.store(record.plus(8), Width::I64, offset);
                self.store(record.plus(16), Width::I64, size);
            }
        }
        if let Some(place) = result_place {
            self.store(self.state(state::RESULT_PLACE), Width::U32, place);
        }
        self.store(self.state(state::IS_PASSING), Width::U32, int(1));
    }

    fn is_extended(&self) -> bool {
        matches!(self.program.callee(self.this.into()), Callee::Checked { extended: Some(_), .. })
    }

    pub(super) fn receive_arguments(&mut self) {
        let (signature, params) = (self.func.signature.clone(), self.func.params().to_vec());
        let (mut wanted, mut structs) = (Wanted::new(), Vec::new());
        for ((&param, passed), position) in params.iter().zip(&signature.params).zip(0..) {
            let record = (position < state::MOST_ARGUMENTS).then(|| self.argument_record(position));
            let field =
                |offset: u32, ty: Ty| record.map(|record| (record.plus(offset), ty.width()));
            let ty = shadow_type(passed.ty());
            let mut shadow = self.receive(Operand::zero(ty), field(0, ty), &mut wanted);
            if !self.checks(Kind::Uninitialized) {
                shadow = Operand::zero(ty);
            }
            if let Some(layout) = passed.layout() {
                structs.push((param, layout.size, layout.align, shadow));
                continue;
            }
            self.facts[param].shadow = Some(shadow);
            if self.is_bounded(param) && passed.ty() == Ty::I64 {
                self.facts[param].bounds = Some(Bounds {
                    offset: self.receive(Bounds::NONE.offset, field(8, Ty::I64), &mut wanted),
                    size: self.receive(Bounds::NONE.size, field(16, Ty::I64), &mut wanted),
                });
            }
        }
        if signature.result.as_ref().and_then(Passed::layout).is_some() {
            let field = (self.state(state::RESULT_PLACE), Width::U32);
            self.frame.result_place = Some(self.receive(long(0), Some(field), &mut wanted));
        }
        if !wanted.is_empty() {
            self.take_what_was_passed(&wanted);
        }
        for (param, size, align, shadow) in structs {
            self.receive_struct(param, size, align, shadow);
        }
        self.receive_cells();
    }

    /// A further parameter, or else a variable that is `usual` unless the caller has filled the `field`.
    fn receive(
        &mut self,
        usual: Operand,
        field: Option<(Address, Width)>,
        wanted: &mut Wanted,
    ) -> Operand {
        if self.is_extended() {
            return self.add_parameter(self.func.ty(usual)).into();
        }
        let variable = self.variable(usual);
        if let Some((address, width)) = field {
            wanted.push((variable, address, width));
        }
        variable.into()
    }

    pub(super) fn add_parameter(&mut self, ty: Ty) -> Temp {
        let param = self.func.temps.push(ty);
        self.func.blocks[Func::ENTRY].params.push(param);
        self.func.signature.params.push(Passed::Scalar(ty));
        param
    }

    fn take_what_was_passed(&mut self, wanted: &Wanted) {
        let is_passing = self.load(self.state(state::IS_PASSING), Width::U32, Ty::I32);
        self.rarely(&[self.is_not_zero(is_passing)], |this| {
            this.store(this.state(state::IS_PASSING), Width::U32, int(0));
            for &(variable, place, width) in wanted {
                let access = this.access(place, width);
                this.push(Some(variable), Op::Load(access));
            }
        });
    }

    /// Moves a struct that was passed by value to an object with a shadow.
    fn receive_struct(&mut self, param: Temp, size: u64, align: u32, shadow: Operand) {
        let slot = self.new_object(size, align);
        let object = self.frame.objects[slot];
        self.copy(object.address, Address::new(param, 0), size);
        if !self.is_extended() {
            self.fill_shadow(object.shadow(), 0, size);
        }
        self.if_given(shadow, |this| {
            this.copy_shadow(object.shadow(), Address::new(shadow, 0), size);
        });
        self.facts[param].alias = Some(slot.into());
    }

    /// Has `body` run if the caller has passed this address. Only the program's own calls do.
    pub(super) fn if_given(&mut self, address: Operand, body: impl FnOnce(&mut Self)) {
        if self.is_extended() {
            body(self);
        } else {
            self.when(&[self.is_not_zero(address)], Some(true), body);
        }
    }
}
