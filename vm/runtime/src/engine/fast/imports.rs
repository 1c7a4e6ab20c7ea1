//! Calls a host function from running code, which then goes on without having stopped.

use super::context::{Context, NULL_PAGE, Outside, Stop};
use super::layout::{FIRST_ARGUMENT, LINK};
use super::{Backend, Fast, State};
use crate::machine::charged;
use crate::{Error, LeafCall};
use core::{ptr, slice};

/// The context, which may have moved and has the result as its first detail, and the reason to
/// stop, if there is one.
pub type AfterImport = (*mut Context, Option<Stop>);

const LOST: AfterImport = (ptr::null_mut(), Some(Stop::ContextLost));

/// Calls the import whose frame this is.
///
/// # Safety
/// `context` is that of the run under way, whose engine is a `Fast<B>`, and `frame` is its
/// innermost one.
#[inline(always)]
pub unsafe fn call_import<B: Backend>(context: *mut Context, frame: *mut u64) -> AfterImport {
    // SAFETY: `Fast::run` keeps `outside` alive and does not touch it meanwhile. The caller's frame
    // has room for the arguments, and all words of the frames are initialized.
    let (outside, function, arguments) = unsafe {
        let arguments = frame.add(FIRST_ARGUMENT as usize);
        let count = (*context).frames_end.offset_from_unsigned(arguments);
        (
            &mut *(*context).outside,
            (*frame.add(LINK) >> 32) as u32,
            slice::from_raw_parts(arguments, count),
        )
    };
    let size = outside.machine.memory.size();
    let (memory, deadline) = (&mut outside.machine.memory, &outside.machine.watch.deadline);
    let mut call = LeafCall { memory, arguments, fuel: 0, is_leaf: true, deadline };
    let result = outside.hosts.call_leaf(function, &mut call);
    let LeafCall { fuel, is_leaf, .. } = call;
    if let Ok(word) = result
        && is_leaf
        && outside.machine.has_own_memory()
        && outside.machine.memory.size() == size
    {
        // SAFETY: the memory is as it was, so the context has not moved.
        let fields = unsafe { &mut *context };
        if let Ok(fuel) = i64::try_from(fuel)
            && fuel <= fields.fuel
        {
            fields.fuel -= fuel;
            fields.details[0] = word;
            return (context, None);
        }
    }
    // SAFETY: the caller's promise.
    unsafe {
        if is_leaf {
            return after_unusual_leaf::<B>(context, outside, size, fuel, result);
        }
        // It is no error, and has nothing to drop.
        core::mem::forget(result);
        call_general::<B>(context, outside, frame, function)
    }
}

/// Ends the call of a leaf that failed, took the last fuel, or changed a memory of `size` bytes.
///
/// # Safety
/// `context` and `outside` were those of the run under way when the leaf was called.
#[cold]
#[inline(never)]
unsafe fn after_unusual_leaf<B: Backend>(
    mut context: *mut Context,
    Outside { machine, ending, .. }: &mut Outside<'_>,
    size: u64,
    fuel: u64,
    result: Result<u64, Error>,
) -> AfterImport {
    if !machine.has_own_memory() {
        return LOST;
    }
    let start = machine.memory.start();
    if B::USES_NULL_PAGE {
        context = start.cast();
    }
    // SAFETY: it is the same memory, so a context that was in it has moved with it.
    let fields = unsafe {
        Context::describe(context, start, &machine.memory);
        &mut *context
    };
    fields.fuel = charged(fields.fuel, fuel);
    let guards_became_inexact =
        size.is_multiple_of(NULL_PAGE) && !machine.memory.size().is_multiple_of(NULL_PAGE);
    if let Ok(word) = result
        && fields.fuel >= 0
        && !guards_became_inexact
    {
        fields.details[0] = word;
        return (context, None);
    }
    *ending = Some(result);
    (context, Some(Stop::HostEnded))
}

/// Calls a host function that may call back. The engine is first brought up to date, as if the code
/// had stopped. If the function changes more than the fuel, the code does then stop.
///
/// # Safety
/// As for [`call_import`], and `outside` is the context's.
#[inline(never)]
unsafe fn call_general<B: Backend>(
    context: *mut Context,
    outside: &mut Outside<'_>,
    frame: *mut u64,
    function: u32,
) -> AfterImport {
    // SAFETY: `Fast::execute` lent out the engine for this run, and the context is live.
    let engine = unsafe {
        let engine = &mut *outside.engine.cast::<Fast<B>>();
        engine.catch_up(outside.machine, &*context, frame);
        engine
    };
    engine.now.state = State::Waiting;
    let (size, activations) = (outside.machine.memory.size(), engine.activations);
    let (result, may_go_on) = outside.hosts.call_general(function, engine, outside.machine);
    if let Ok(word) = result
        && may_go_on
        && engine.activations == activations
        && outside.machine.has_own_memory()
        && outside.machine.memory.size() == size
    {
        engine.now.state = State::Idle;
        // SAFETY: no other code has run, and the memory and the frames are where they were.
        unsafe { ((*context).fuel, (*context).details[0]) = (outside.machine.fuel, word) };
        return (context, None);
    }
    outside.ending = Some(result);
    LOST
}
