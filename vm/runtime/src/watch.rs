//! What can stop one call from outside the guest: its deadline, its [`CancelHandle`], and a host
//! function that has yet to answer.

use crate::suspension::Awaited;
use crate::{Instance, Options, Pause, TrapKind};
use alloc::sync::Arc;
use core::sync::atomic::{AtomicBool, Ordering};

/// It lasts for one call of the host's.
#[derive(Default)]
pub(crate) struct Watch {
    /// Whether any of the rest may be set. A call that uses none of it pays for this one test.
    pub is_active: bool,
    pub deadline: Deadline,
    cancelled: Option<Arc<AtomicBool>>,
    pub awaited: Option<Awaited>,
    /// A call that is a future pauses once the guest has used this much fuel, and clears this.
    pub yields_at: Option<u64>,
}

#[derive(Debug, Default)]
pub(crate) struct Deadline(#[cfg(feature = "std")] pub Option<std::time::Instant>);

/// Ends one call from another thread or a signal handler.
#[derive(Clone, Debug)]
pub struct CancelHandle(Arc<AtomicBool>);

impl CancelHandle {
    /// Makes the call trap soon with [`TrapKind::Cancelled`]. Once that call is over, this does
    /// nothing. A host function is not cut short.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Watch {
    /// Starts the clock of a call, unless that is running.
    #[inline]
    #[cfg_attr(not(feature = "std"), expect(unused_variables, reason = "there is no clock"))]
    pub fn begin(&mut self, options: &Options) {
        #[cfg(feature = "std")]
        if let (Some(timeout), None) = (options.timeout, self.deadline.0) {
            self.deadline.0 = std::time::Instant::now().checked_add(timeout);
            self.is_active = true;
        }
    }

    #[inline]
    pub fn end(&mut self) {
        if self.is_active {
            *self = Watch::default();
        }
    }

    /// Fails if the call must end, and gives the reason if it must pause.
    #[cold]
    pub fn look(&mut self, fuel_used: u64, may_pause: bool) -> Result<Option<Pause>, TrapKind> {
        if self.cancelled.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(TrapKind::Cancelled);
        }
        #[cfg(feature = "std")]
        if self.deadline.0.is_some_and(|deadline| std::time::Instant::now() >= deadline) {
            return Err(TrapKind::TimedOut);
        }
        if may_pause && self.awaited.is_some() {
            return Ok(Some(Pause::Suspended));
        }
        let is_due = may_pause && self.yields_at.take_if(|limit| fuel_used >= *limit).is_some();
        Ok(is_due.then_some(Pause::Interrupted))
    }
}

impl<T> Instance<T> {
    /// A handle that cancels the call that is paused, or else the next one, and no other.
    pub fn cancel_handle(&mut self) -> CancelHandle {
        let watch = &mut self.machine.watch;
        watch.is_active = true;
        CancelHandle(watch.cancelled.get_or_insert_default().clone())
    }
}
