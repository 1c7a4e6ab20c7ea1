//! The guest's clock. A worker cannot sleep, so a sleep moves the clock ahead and pauses the guest,
//! and the page then waits until the real time has caught up.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use svc_libc::Libc;
use svm::InterruptHandle;

thread_local! {
    static LEAD: Cell<Duration> = const { Cell::new(Duration::ZERO) };
    static PAUSER: RefCell<Option<InterruptHandle>> = const { RefCell::new(None) };
}

pub fn grant(libc: Libc) -> Libc {
    libc.clock(|| web_time::UNIX_EPOCH.elapsed().unwrap_or_default() + LEAD.get()).sleep_with(sleep)
}

fn sleep(time: Duration) {
    LEAD.set(LEAD.get() + time);
    if let Some(pauser) = PAUSER.with_borrow(Clone::clone) {
        pauser.interrupt();
    }
}

/// Without this, as in the debugger and the REPL, a sleep takes no real time.
pub fn pause_at_sleeps(pauser: InterruptHandle) {
    PAUSER.set(Some(pauser));
}

/// How many milliseconds must pass before the guest goes on, so that its clock does not go back.
pub fn take_wait() -> u64 {
    let lead = LEAD.take();
    if lead.is_zero() { 0 } else { lead.as_millis() as u64 + 2 }
}
