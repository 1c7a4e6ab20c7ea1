//! The reference interpreter: the stack code, run one instruction at a time in plain, safe Rust.
//!
//! It is the executable form of `spec/bytecode.md` and the oracle for the fast engines, with which
//! it shares no arithmetic.

mod arithmetic;
mod step;

use super::body::Body;
use super::{CheckedFrames, Engine, Exit, Frame, Hosts, Observer, Progress, Site};
use crate::functions::Function;
use crate::jump_buffer::JumpPoint;
use crate::machine::Machine;
use crate::{Error, TrapKind, Type, Value};
use alloc::{boxed::Box, collections::BTreeMap, sync::Arc, vec, vec::Vec};
use core::fmt::{self, Display};
use core::{any::Any, mem};
use svc_bytecode::{Instr, display_instr};

/// An instruction that is about to run, as an [observer](crate::Instance::observe) sees it.
#[non_exhaustive]
pub struct Step<'a> {
    /// The number of calls under way, this one included.
    pub depth: usize,
    /// The number of the function, which tells apart those of one name.
    pub function: u32,
    /// The name of the function, which is empty in a stripped module.
    pub function_name: &'a str,
    /// The instruction's index in its procedure.
    pub index: usize,
    /// The instruction, in U-code.
    pub instruction: &'a dyn Display,
    /// The operand stack, top last.
    pub operands: &'a [Value],
}

impl fmt::Debug for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}+{}: {}", self.function_name, self.index, self.instruction)
    }
}

#[derive(Default)]
pub struct Reference {
    calls: Vec<Call>,
    /// The number of calls below each activation.
    activations: Vec<usize>,
    /// Only the innermost call has operands, by rule V8.
    operands: Vec<Value>,
    /// The locals of all calls together, which are capped as memory is.
    locals_in_use: u64,
    bodies: BTreeMap<u32, Option<Arc<Body>>>,
    observer: Option<Observer>,
}

struct Call {
    function: u32,
    /// `None` for an import.
    body: Option<Arc<Body>>,
    state: State,
    /// The instruction that is running, or that the call stands at.
    instr: usize,
    /// The arguments, until the procedure starts.
    locals: Vec<u64>,
    frame_address: u64,
    serial: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Entry,
    Running,
    /// For the result of a call or a `setjmp`; or, in an import's frame, for the host.
    Waiting,
}

impl Reference {
    fn top(&mut self) -> &mut Call {
        self.calls.last_mut().expect("an activation is running")
    }

    fn base(&self) -> usize {
        self.activations.last().copied().unwrap_or_default()
    }

    fn body_of(&mut self, machine: &Machine, function: u32) -> Option<Arc<Body>> {
        self.bodies
            .entry(function)
            .or_insert_with(|| Body::of(machine.functions().get(function)).map(Arc::new))
            .clone()
    }

    /// Pushes a call that stands at its entry, and gives the fuel that entering costs.
    fn push_call(
        &mut self,
        machine: &Machine,
        function: u32,
        arguments: Vec<u64>,
    ) -> Result<i32, TrapKind> {
        let body = self.body_of(machine, function);
        let cost = body.as_ref().map_or(0, |body| body.entry_cost());
        let call = Call {
            function,
            body,
            state: State::Entry,
            instr: 0,
            locals: arguments,
            frame_address: 0,
            serial: 0,
        };
        self.locals_in_use += call.local_count();
        self.calls.push(call);
        let options = &machine.options;
        let fits = self.calls.len() <= options.max_call_depth as usize
            && self.locals_in_use * 8 <= machine.room_for_frames();
        if fits { Ok(cost) } else { Err(TrapKind::CallDepth) }
    }

    fn unwind_to(&mut self, depth: usize) {
        self.locals_in_use -= self.calls.drain(depth..).map(|call| call.local_count()).sum::<u64>();
        self.operands.clear();
    }

    /// Moves the arguments into their locals and opens the frame.
    fn start(&mut self, machine: &mut Machine) -> Result<(), Exit> {
        let call = self.top();
        let Some(body) = &call.body else {
            call.state = State::Waiting;
            return Err(Exit::Host(call.function));
        };
        let arguments = mem::replace(&mut call.locals, vec![0; body.local_count()]);
        for (position, local) in body.parameter_locals() {
            call.locals[local] = arguments[position];
        }
        if body.uses_guest_stack {
            call.frame_address = machine.allocate(body.proc.frame_size.into())?;
        }
        call.state = State::Running;
        Ok(())
    }

    /// Ends the innermost call.
    fn finish(&mut self, machine: &Machine, result: u64) -> Result<(), Exit> {
        self.unwind_to(self.calls.len() - 1);
        if self.calls.len() == self.base() {
            return Err(Exit::Returned(result));
        }
        self.deliver(machine, result);
        Ok(())
    }

    /// Gives a waiting procedure its result.
    fn deliver(&mut self, machine: &Machine, result: u64) {
        let call = self.top();
        let image = machine.functions().get(call.function).module.image();
        let ty = match call.body.as_ref().map(|body| &body.code[call.instr]) {
            Some(&Instr::Call(callee)) => image.signature_of(callee as usize).result,
            Some(&Instr::Calli(signature)) => image.module().signatures[signature as usize].result,
            _ => Some(Type::I32),
        };
        call.instr += 1;
        call.state = State::Running;
        self.operands.extend(ty.map(|ty| Value::from_bits(ty, result)));
    }

    fn report(&mut self, function: Function<'_>, instr: &Instr) {
        if let (Some(observer), Some(call)) = (&mut self.observer, self.calls.last()) {
            let module = function.module.image().module();
            observer(&Step {
                depth: self.calls.len(),
                function: call.function,
                function_name: function.name(),
                index: call.instr,
                instruction: &display_instr(
                    module,
                    call.function - module.layout.first_function,
                    instr,
                ),
                operands: &self.operands,
            });
        }
    }

    fn run_until_exit(
        &mut self,
        machine: &mut Machine,
        value: u64,
    ) -> Result<core::convert::Infallible, Exit> {
        // A snapshot keeps no frame for an import that has returned, even if that was the only
        // call.
        if self.calls.is_empty() {
            return Err(Exit::Returned(value));
        }
        loop {
            let call = self.top();
            match (call.state, call.body.clone()) {
                (State::Entry, _) => self.start(machine)?,
                (State::Waiting, None) => self.finish(machine, value)?,
                (State::Waiting, Some(_)) => self.deliver(machine, value),
                (State::Running, body) => {
                    self.run_procedure(machine, &body.expect("imports never run"))?;
                }
            }
        }
    }

    /// Runs the innermost call until it makes a call or returns.
    fn run_procedure(&mut self, machine: &mut Machine, body: &Body) -> Result<(), Exit> {
        let depth = self.calls.len();
        while self.calls.len() == depth {
            let Call { function, instr, .. } = *self.top();
            if self.observer.is_some() && !matches!(body.code[instr], Instr::Lab(_)) {
                self.report(machine.functions().get(function), &body.code[instr]);
            }
            self.step(machine, body, instr)?;
        }
        Ok(())
    }
}

impl Call {
    fn local_count(&self) -> u64 {
        self.body.as_ref().map_or(0, |body| body.local_count() as u64)
    }
}

impl Engine for Reference {
    fn enter(
        &mut self,
        machine: &mut Machine,
        function: u32,
        arguments: &[u64],
    ) -> Result<(), Error> {
        self.activations.push(self.calls.len());
        machine.fuel -= i64::from(self.push_call(machine, function, arguments.into())?);
        Ok(())
    }

    fn run(&mut self, machine: &mut Machine, value: u64, _: &mut dyn Hosts) -> Exit {
        let Err(exit) = self.run_until_exit(machine, value);
        exit
    }

    fn leave(&mut self) {
        self.unwind_to(self.base());
        self.activations.pop();
    }

    fn reset(&mut self) {
        self.unwind_to(0);
        self.activations.clear();
    }

    fn arguments(&self) -> &[u64] {
        self.calls.last().map_or(&[], |call| &call.locals)
    }

    fn jump(&mut self, machine: &mut Machine, point: JumpPoint) -> Option<()> {
        let (depth, instr) = (point.depth as usize, point.instr as usize);
        if depth <= self.base() {
            return None;
        }
        let call = self.calls.get(depth - 1)?;
        let body = call.body.as_ref()?;
        let is_same_call = call.function == point.function && call.serial == point.serial;
        if !is_same_call || body.code.get(instr) != Some(&Instr::Setjmp) {
            return None;
        }
        machine.fuel -= i64::from(body.costs.starting_at(instr + 1));
        self.unwind_to(depth);
        let call = self.top();
        call.instr = instr;
        call.state = State::Waiting;
        Some(())
    }

    fn sites(&self, _: &Machine) -> Vec<Site> {
        let site = |call: &Call| {
            let started = call.body.is_some() && call.state != State::Entry;
            Site { function: call.function, instr: started.then_some(call.instr as u32) }
        };
        self.calls.iter().rev().map(site).collect()
    }

    fn save(&self, _: &Machine) -> Vec<Frame> {
        let save = |call: &Call| {
            let Call { function, instr, frame_address, serial, .. } = *call;
            let locals = call.locals.clone();
            let progress = match (call.state, &call.body) {
                (State::Entry, _) => Progress::Entry { arguments: locals },
                (_, Some(_)) => Progress::At { instr: instr as u32, locals, frame_address, serial },
                (_, None) => return None,
            };
            Some(Frame { function, progress })
        };
        self.calls.iter().filter_map(save).collect()
    }

    fn restore(&mut self, machine: &mut Machine, frames: &CheckedFrames) -> Result<(), Error> {
        self.activations.push(0);
        for frame in frames.of(machine) {
            let (Progress::Entry { arguments: locals } | Progress::At { locals, .. }) =
                &frame.progress;
            self.push_call(machine, frame.function, locals.clone())?;
            if let Progress::At { instr, frame_address, serial, .. } = frame.progress {
                let call = self.top();
                call.instr = instr as usize;
                call.frame_address = frame_address;
                call.serial = serial;
                let at_label = call
                    .body
                    .as_ref()
                    .is_some_and(|body| matches!(body.code[call.instr], Instr::Lab(_)));
                call.state = if at_label { State::Running } else { State::Waiting };
            }
        }
        Ok(())
    }

    fn sibling(&self) -> Box<dyn Engine> {
        Box::new(Reference::default())
    }

    /// Threads switch only where rule V8 leaves no operands.
    fn exchange(&mut self, _: &Machine, sibling: &mut dyn Engine) -> Result<(), Error> {
        let sibling: &mut Self = (sibling as &mut dyn Any).downcast_mut().expect("it is a sibling");
        mem::swap(&mut self.calls, &mut sibling.calls);
        mem::swap(&mut self.activations, &mut sibling.activations);
        mem::swap(&mut self.locals_in_use, &mut sibling.locals_in_use);
        Ok(())
    }

    fn frame_bytes(&self) -> u64 {
        8 * self.locals_in_use + size_of_val(&self.calls[..]) as u64
    }

    fn observe(&mut self, observer: Observer) -> Option<()> {
        self.observer = Some(observer);
        Some(())
    }
}
