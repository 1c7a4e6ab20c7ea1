//! Calls and returns.

use std::hash::{Hash, Hasher};

use svc_check::Kind;
use svc_check::layout::{FIRST_VIEW_TAG, TAG_SHIFT, VIEWS, frame, state};
use svc_check::protocol::{Check, SiteWord};
use svc_ir::{BinOp, Call, Cond, Op, Operand, Passed, Signature, Temp, Test, Ty, UnOp, Width};

use super::Rewriter;
use super::emit::{Address, int, long};
use super::pointers::{Bounds, Request};
use super::unset::shadow_type;
use crate::program::{Callee, Program};

/// The library's functions whose names begin so keep a pointer, store one, or need its whole object.
const UNNARROWED: [&str; 8] =
    ["free", "realloc", "malloc_usable_size", "strto", "wcsto", "setvbuf", "setbuf", "longjmp"];

/// Whether it is a function such as `sin`, which cannot fault.
pub fn is_plain_mathematics(call: &Call, program: &Program) -> bool {
    let params = &call.signature.params;
    let is_library = matches!(program.callee(call.callee), Callee::Library { named: None, .. });
    is_library && !params.is_empty() && params.iter().all(|param| param.ty().is_float())
}

/// What must agree between a call and its callee: the register that a scalar travels in, and the size
/// of a struct.
fn shape(passed: &Passed) -> (Ty, Option<u64>) {
    (passed.ty(), passed.layout().map(|layout| layout.size))
}

fn named_params(signature: &Signature) -> &[Passed] {
    signature
        .named
        .and_then(|named| signature.params.get(..named as usize))
        .unwrap_or(&signature.params)
}

/// A number that is not zero, and is the same for signatures that agree.
fn type_code(signature: &Signature) -> Operand {
    let mut hasher = rustc_hash::FxHasher::default();
    for passed in named_params(signature) {
        shape(passed).hash(&mut hasher);
    }
    (named_params(signature).len(), signature.result.as_ref().map(shape)).hash(&mut hasher);
    int(hasher.finish() as u32 | 1)
}

fn agrees(call: &Signature, uses_result: bool, definition: &Signature) -> bool {
    let wanted = &definition.params;
    let given = if definition.named.is_some() {
        call.params.get(..wanted.len())
    } else {
        Some(&call.params[..])
    };
    given.is_some_and(|given| given.iter().map(shape).eq(wanted.iter().map(shape)))
        && (!uses_result
            || call.result.as_ref().map(shape) == definition.result.as_ref().map(shape))
}

impl Rewriter<'_> {
    /// Records the present site in the frame, for a callee's sake.
    pub(super) fn stand_here(&mut self, uses_result: bool) -> SiteWord {
        let site = self.site(false);
        let word = site.0 | if uses_result { SiteWord::USES_RESULT } else { 0 };
        self.store(self.frame.field(frame::SITE), Width::U32, int(word));
        site
    }

    pub(super) fn rewrite_call(&mut self, dest: Option<Temp>, mut call: Call) {
        if is_plain_mathematics(&call, self.program) {
            if let Some(dest) = dest {
                self.facts[dest].shadow = Some(self.spread(&call.args, self.func.temps[dest]));
            }
            return self.push(dest, Op::Call(Box::new(call)));
        }
        // The optimizer would turn some calls into accesses, which know nothing of tags.
        call.no_builtin = true;
        call.tail = false;
        let callee = self.program.callee(call.callee).clone();
        let uses_result = dest.is_some() || call.into.is_some();
        let code = type_code(&call.signature);
        let named = match &callee {
            Callee::Checked { signature, .. } => signature.named,
            Callee::Library { named, .. } => *named,
            Callee::Import | Callee::Unknown => call.signature.named,
        };
        if let Callee::Checked { signature, number, .. } = &callee
            && self.checks(Kind::BadCall)
            && !self.is_library
            && !agrees(&call.signature, uses_result, signature)
        {
            self.fail(Check::CallDisagrees, long((*number).into()), [long(0); 2]);
        }
        let mut views = Views { are_wanted: false, made: Vec::new() };
        if let Callee::Library { name, .. } = &callee {
            views.are_wanted =
                !call.returns_twice && !UNNARROWED.iter().any(|start| name.starts_with(start));
            if name == "__svm_exit" && self.checks(Kind::Leak) && !self.program.options.is_open {
                self.stand_here(false);
                self.tell_checker("leaks", &[]);
            }
        }
        if let Callee::Library { .. } | Callee::Import = callee {
            let scalars = call.args.iter().take(named.map_or(usize::MAX, |named| named as usize));
            self.require_set(&scalars.copied().collect::<Vec<_>>(), Check::UnsetArgument);
        }
        if let Some(named) = named {
            self.gather_arguments(&mut call, named, &mut views);
        }
        self.classes.clear();
        self.require_set(&[call.callee], Check::UnsetAddress);
        let is_indirect = !matches!(call.callee, Operand::Sym(_, 0));
        call.callee = self.value(call.callee);
        self.pass_arguments(&mut call, &callee, &mut views);
        self.stand_here(uses_result);
        if is_indirect && self.checks(Kind::BadCall) {
            self.store(self.state(state::CALLED_AS), Width::U32, code);
        }
        self.make_call(dest, call, &callee, &views);
        if let Some(handle) = self.frame.arguments.filter(|_| named.is_some()) {
            self.release(handle);
        }
        if matches!(callee, Callee::Checked { .. } | Callee::Unknown) {
            self.step(false);
        }
    }

    fn make_call(&mut self, dest: Option<Temp>, call: Call, callee: &Callee, views: &Views) {
        let (is_known, returns_twice) = match callee {
            Callee::Checked { extended: Some(_), .. } => (true, false),
            Callee::Checked { signature, .. } => {
                (agrees(&call.signature, dest.is_some(), signature), false)
            }
            _ => (!matches!(callee, Callee::Unknown), call.returns_twice),
        };
        // A function of the host leaves the state as it was.
        if !is_known && dest.is_some() {
            self.store_shadow(self.state(state::RESULT_SHADOW), Width::I64, long(0));
        }
        self.push(dest, Op::Call(Box::new(call)));
        if !is_known {
            // This clears the type that it was called as, too.
            self.store(self.state(state::IS_PASSING), Width::I64, long(0));
        }
        if returns_twice {
            self.tell_checker("unwind", &[self.frame.slot.into()]);
        }
        let Some(dest) = dest else { return };
        let ty = self.func.temps[dest];
        if matches!(callee, Callee::Checked { .. } | Callee::Unknown)
            && self.checks(Kind::Uninitialized)
        {
            self.facts[dest].shadow = Some(self.load(
                self.state(state::RESULT_SHADOW),
                shadow_type(ty).width(),
                shadow_type(ty),
            ));
        }
        if ty == Ty::I64 && !views.made.is_empty() {
            self.facts[dest].alias = Some(self.without_views(dest.into(), views));
        }
    }

    /// A scalar argument. One for the library gets a tag that knows the bounds of its array.
    pub(super) fn argument(&mut self, arg: Operand, views: &mut Views) -> Operand {
        let (value, number) = (self.value(arg), views.made.len() as u32);
        let Some(Bounds { offset, size }) =
            self.facts(arg).bounds.filter(|_| views.are_wanted && number < VIEWS)
        else {
            return value;
        };
        views.made.push(value);
        let narrowed = self.variable(value);
        self.when(&[Test::new(size, Cond::Ne, Bounds::NONE.size)], None, |this| {
            let view = this.ask_checker("array", &[value, offset, size, int(number)]);
            this.push(Some(narrowed), Op::Copy(view));
        });
        narrowed.into()
    }

    /// Gives a result such as that of `strchr` its object's own tag again.
    fn without_views(&mut self, result: Operand, views: &Views) -> Operand {
        let tag = self.binary(result, BinOp::UShr, int(TAG_SHIFT));
        let address = self.untagged(result);
        let mut restored = result;
        for (&original, view) in views.made.iter().zip(FIRST_VIEW_TAG..) {
            let own_tag = self.binary(original, BinOp::And, long(u64::MAX << TAG_SHIFT));
            let pointer = self.binary(own_tag, BinOp::Or, address);
            restored = self.select(Test::new(tag, Cond::Eq, long(view.into())), pointer, restored);
        }
        restored
    }

    /// A function that is called through a pointer tests the type that it is called as.
    pub(super) fn check_called_type(&mut self) {
        if !(self.program.is_pointed_to[self.this] && self.checks(Kind::BadCall)) {
            return;
        }
        let own = type_code(&self.func.signature);
        let called_as = self.load(self.state(state::CALLED_AS), Width::U32, Ty::I32);
        self.when(&[self.is_not_zero(called_as)], None, |this| {
            this.store(this.state(state::CALLED_AS), Width::U32, int(0));
            this.rarely(&[Test::new(called_as, Cond::Ne, own)], |this| {
                this.fail_plainly(Check::CalledAsOtherType);
            });
        });
    }

    pub(super) fn rewrite_return(&mut self, value: Option<Operand>) {
        let Some(passed) = self.func.signature.result.clone() else {
            return self.leave_frame(None);
        };
        let result = match (passed.layout(), self.frame.result_place) {
            (Some(layout), Some(place)) => {
                let value =
                    value.unwrap_or_else(|| self.new_object(layout.size, layout.align).into());
                let reached = self.reach(Request::read(value, layout.size));
                self.if_given(place, |this| {
                    this.copy_shadow(Address::new(place, 0), reached.shadow, layout.size);
                });
                self.operand(reached.data)
            }
            _ => {
                let value = value.unwrap_or(Operand::zero(passed.ty()));
                let shadow = self.widened(self.shadow(value), UnOp::Zext);
                self.store_shadow(self.state(state::RESULT_SHADOW), Width::I64, shadow);
                let result = self.value(value);
                self.show_result(result);
                result
            }
        };
        self.leave_frame(Some(result));
    }

    /// C allows a function to end without a value, as long as its caller does not use one.
    pub(super) fn check_result_is_unused(&mut self) {
        if self.checks(Kind::MissingReturn) {
            let parent = self.load_field(self.frame.field(frame::PARENT));
            let site = self.load_field(Address::new(parent, frame::SITE));
            let uses_result = self.binary(site, BinOp::And, long(SiteWord::USES_RESULT.into()));
            self.rarely(&[self.is_not_zero(uses_result)], |this| {
                this.fail_plainly(Check::MissingReturn);
            });
        }
    }
}

/// The arguments of one call of the library that have been narrowed to their arrays.
pub struct Views {
    are_wanted: bool,
    /// Each as it was before.
    made: Vec<Operand>,
}
