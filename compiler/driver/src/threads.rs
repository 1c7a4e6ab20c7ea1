//! The threads that compile. They have the stack that the front end needs.

use std::cell::Cell;
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use svc_ir::Module;

use crate::Input;

/// Below this many temporaries, waking a thread for each core costs more than it saves.
const LARGE_MODULE: usize = 2000;

/// WebAssembly cannot start a thread, so there all work stays on the caller's.
const HAS_THREADS: bool = !cfg!(target_family = "wasm");

thread_local! {
    static IS_COMPILER_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, and whatever it does in parallel, on a thread for each core.
pub fn on_compiler_threads<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<ThreadPool> = LazyLock::new(|| start(ThreadPoolBuilder::new()));
    if HAS_THREADS { POOL.install(work) } else { work() }
}

/// Runs `work` on all the threads if it is large, and otherwise on one. A part of it may still turn
/// out to be large.
pub(crate) fn on_enough_threads<T: Send>(is_large: bool, work: impl FnOnce() -> T + Send) -> T {
    if is_large {
        on_compiler_threads(work)
    } else if IS_COMPILER_THREAD.get() || !HAS_THREADS {
        work()
    } else {
        start(ThreadPoolBuilder::new().num_threads(1)).install(work)
    }
}

pub(crate) fn has_several_sources(inputs: &[Input]) -> bool {
    inputs.iter().filter(|input| matches!(input, Input::Source(..))).count() > 1
}

pub(crate) fn is_large(module: &Module) -> bool {
    module.funcs().map(|(_, func)| func.temps.len()).sum::<usize>() > LARGE_MODULE
}

fn start(builder: ThreadPoolBuilder) -> ThreadPool {
    let builder =
        builder.stack_size(svc_front::STACK_SIZE).start_handler(|_| IS_COMPILER_THREAD.set(true));
    builder.build().expect("the system can start threads")
}
