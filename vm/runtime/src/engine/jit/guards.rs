//! Memory between wide guards of inaccessible pages, and the signal handler that turns an access
//! to those into a trap.

use super::bounds::NEAR_BITS;
use super::host::stubs::{divert, memory_register};
use super::pages::page_size;
use super::stubs::Shared;
use core::ffi::{c_int, c_void};
use core::sync::atomic::{AtomicUsize, Ordering};
use core::{mem, ops::Range, ptr, slice};
use libc::{PROT_NONE, PROT_READ, PROT_WRITE};
use std::sync::OnceLock;
use svc_bytecode::NULL_PAGE_SIZE;

const PAGE: usize = NULL_PAGE_SIZE as usize;
/// The reservation goes this far each way from the start of memory: as far as a near value and a
/// 32-bit offset lead, and further.
const REACH: usize = (1 << NEAR_BITS) + (1 << 33);

/// The start of each region that exists, or zero. Together they take at most a quarter of the
/// process's address space.
static REGIONS: [AtomicUsize; 128] = [const { AtomicUsize::new(0) }; _];
/// What handled `SIGSEGV` before, once the handler is in place.
static EARLIER_ACTION: OnceLock<Option<libc::sigaction>> = OnceLock::new();

/// A region that never moves. Its null page, and all the pages around it, are inaccessible.
pub struct GuardedRegion {
    start: *mut u8,
    len: usize,
    /// Whether its whole pages of read-only data are protected.
    is_protected: bool,
    entry: &'static AtomicUsize,
}

// SAFETY: it owns its pages, as a `Vec` does.
unsafe impl Send for GuardedRegion {}
// SAFETY: a shared reference only reads the pages.
unsafe impl Sync for GuardedRegion {}

impl GuardedRegion {
    pub fn new(len: usize) -> Option<GuardedRegion> {
        // A larger page could not end where the null page does.
        if page_size() != PAGE {
            return None;
        }
        Shared::prepare().ok()?;
        EARLIER_ACTION.get_or_init(install_handler).as_ref()?;
        let entry = claim_entry()?;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping overlaps nothing. With huge pages, touching the top of
        // the stack would commit megabytes.
        let first = unsafe {
            let first = libc::mmap(ptr::null_mut(), 2 * REACH, PROT_NONE, flags, -1, 0);
            if first == libc::MAP_FAILED {
                entry.store(0, Ordering::Release);
                return None;
            }
            libc::madvise(first, 2 * REACH, libc::MADV_NOHUGEPAGE);
            first
        };
        let start = first.cast::<u8>().wrapping_add(REACH);
        entry.store(start.addr(), Ordering::Release);
        let mut region = GuardedRegion { start, len: PAGE, is_protected: false, entry };
        region.grow_to(len)?;
        Some(region)
    }

    pub fn grow_to(&mut self, len: usize) -> Option<()> {
        if !(self.len..=1 << 32).contains(&len) {
            return None;
        }
        let added = self.len.next_multiple_of(PAGE)..len.next_multiple_of(PAGE);
        self.protect(added, PROT_READ | PROT_WRITE)?;
        self.len = len;
        Some(())
    }

    #[inline]
    pub fn is_exact(&self) -> bool {
        self.is_protected && self.len.is_multiple_of(PAGE)
    }

    #[inline]
    pub fn start(&mut self) -> *mut u8 {
        self.start
    }

    #[inline]
    pub fn contents(&self) -> &[u8] {
        // SAFETY: these pages are readable, and this value's alone.
        unsafe { slice::from_raw_parts(self.start.add(PAGE), self.len - PAGE) }
    }

    #[inline]
    pub fn contents_mut(&mut self) -> &mut [u8] {
        // SAFETY: these pages are readable, and this value's alone. A write to a protected page
        // would end the process, and corrupt nothing.
        unsafe { slice::from_raw_parts_mut(self.start.add(PAGE), self.len - PAGE) }
    }

    /// Lets `fill` write all the contents, and then protects the whole pages before
    /// `writable_start`.
    pub fn initialize<T>(
        &mut self,
        writable_start: usize,
        fill: impl FnOnce(&mut [u8]) -> T,
    ) -> Option<T> {
        let read_only = PAGE..writable_start.min(self.len) / PAGE * PAGE;
        if mem::take(&mut self.is_protected) {
            self.protect(read_only.clone(), PROT_READ | PROT_WRITE)?;
        }
        let result = fill(self.contents_mut());
        self.protect(read_only, PROT_READ)?;
        self.is_protected = true;
        Some(result)
    }

    fn protect(&mut self, pages: Range<usize>, protection: c_int) -> Option<()> {
        let first = self.start.wrapping_add(pages.start).cast();
        // SAFETY: the pages lie within the reservation, and nothing borrows them.
        let failed =
            !pages.is_empty() && unsafe { libc::mprotect(first, pages.len(), protection) } != 0;
        if failed { None } else { Some(()) }
    }
}

impl Drop for GuardedRegion {
    fn drop(&mut self) {
        self.entry.store(0, Ordering::Release);
        // SAFETY: this is the mapping that `new` made, and nothing borrows it.
        unsafe { libc::munmap(self.start.wrapping_sub(REACH).cast(), 2 * REACH) };
    }
}

/// Takes a vacant entry of [`REGIONS`], which then holds a number that is no region's start.
fn claim_entry() -> Option<&'static AtomicUsize> {
    const CLAIMED: usize = 1;
    for entry in &REGIONS {
        if entry.load(Ordering::Relaxed) != 0 {
            continue;
        }
        if entry.compare_exchange(0, CLAIMED, Ordering::AcqRel, Ordering::Relaxed).is_ok() {
            return Some(entry);
        }
    }
    None
}

fn install_handler() -> Option<libc::sigaction> {
    // SAFETY: zeros are a valid action, and the handler does only what is safe in one.
    unsafe {
        let (mut ours, mut earlier): (libc::sigaction, _) = (mem::zeroed(), mem::zeroed());
        ours.sa_sigaction = on_fault as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
        (libc::sigaction(libc::SIGSEGV, &ours, &mut earlier) == 0).then_some(earlier)
    }
}

/// Only generated code touches a guard, and it has the start of that memory in a register. It goes
/// on as if it had called the stub for a refused access from just inside the instruction.
///
/// # Safety
/// The arguments are those that the kernel gives a handler.
unsafe extern "C" fn on_fault(signal: c_int, details: *mut libc::siginfo_t, state: *mut c_void) {
    // SAFETY: the caller's promise, and only generated code is diverted.
    unsafe {
        let registers = &mut (*state.cast::<libc::ucontext_t>()).uc_mcontext;
        let start = memory_register(registers);
        let is_ours = (*details).si_code > 0
            && start >= REACH
            && (*details).si_addr().addr().abs_diff(start) < REACH
            && REGIONS.iter().any(|entry| entry.load(Ordering::Acquire) == start);
        if !is_ours {
            return pass_on(signal, details, state);
        }
        divert(registers, Shared::get().refused);
    }
}

/// # Safety
/// As for [`on_fault`].
unsafe fn pass_on(signal: c_int, details: *mut libc::siginfo_t, state: *mut c_void) {
    type Plain = extern "C" fn(c_int);
    type Detailed = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
    // While the handler is still being installed, the access is simply tried again.
    let Some(Some(earlier)) = EARLIER_ACTION.get() else { return };
    // SAFETY: an action's flags say which type its handler has.
    unsafe {
        match earlier.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::sigaction(signal, earlier, ptr::null_mut());
                libc::raise(signal);
            }
            handler if earlier.sa_flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<usize, Detailed>(handler)(signal, details, state);
            }
            handler => mem::transmute::<usize, Plain>(handler)(signal),
        }
    }
}
