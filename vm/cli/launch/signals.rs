//! The signals that reach a running program from outside, such as Ctrl-C.
//!
//! One that the program ignores is ignored. The VM cannot break into a program to call its handler,
//! so such a signal has its usual effect, after a note that says why.

use super::tell;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::{Handle, Signals};
use signal_hook::low_level::{emulate_default_handler, signal_name};
use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::{io, thread};
use svc_libc::toolchain::SignalAction;

/// The guest's numbers, which are Linux's, with the host's.
const OUTSIDE_SIGNALS: [(i32, i32); 6] =
    [(1, SIGHUP), (2, SIGINT), (3, SIGQUIT), (10, SIGUSR1), (12, SIGUSR2), (15, SIGTERM)];

type Actions = Arc<Mutex<HashMap<i32, SignalAction>>>;

/// Gives what the C library calls when the program changes what it does about a signal. A program
/// that never does costs nothing, because the first change starts the watching.
pub fn follower(tool: &'static str) -> impl FnMut(i32, SignalAction) + Send {
    let (actions, mut watcher) = (Actions::default(), None);
    move |number, action| {
        let Some(&(_, signal)) = OUTSIDE_SIGNALS.iter().find(|(guest, _)| *guest == number) else {
            return;
        };
        let earlier = actions.lock().expect("no holder panics").insert(signal, action);
        if earlier.is_none()
            && let Err(error) = watch(signal, &mut watcher, tool, &actions)
        {
            tell(format_args!("{tool}: note: signal {number} keeps its usual effect: {error}"));
        }
    }
}

fn watch(
    signal: i32,
    watcher: &mut Option<Handle>,
    tool: &'static str,
    actions: &Actions,
) -> io::Result<()> {
    if let Some(watcher) = watcher {
        return watcher.add_signal(signal);
    }
    let inherited = svc_driver::ignored_signals().unwrap_or(0);
    let (mut signals, actions) = (Signals::new([signal])?, actions.clone());
    *watcher = Some(signals.handle());
    thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            let action = actions.lock().expect("no holder panics")[&signal];
            respond(tool, signal, action, inherited >> (signal - 1) & 1 != 0);
        }
    })?;
    Ok(())
}

fn respond(tool: &str, signal: i32, action: SignalAction, was_ignored: bool) {
    if action == SignalAction::Handle {
        let name = signal_name(signal).unwrap_or("a signal");
        tell(format_args!(
            "{tool}: note: {name} came from outside, so the program can neither handle nor block it"
        ));
    }
    if action != SignalAction::Ignore && !was_ignored {
        // This only fails for a signal that it does not know.
        _ = emulate_default_handler(signal);
    }
}
