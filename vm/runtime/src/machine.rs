//! The state of an instance that is the same under every engine.

use crate::checked::{self, Checked};
use crate::functions::Functions;
use crate::threads::{START_FUNCTION, Threads};
use crate::watch::Watch;
use crate::{Error, Memory, Module, Options, TrapKind};
use alloc::boxed::Box;
use serde::{Deserialize, Serialize};
use svc_bytecode::{ExportKind, NULL_PAGE_SIZE, STACK_ALIGNMENT};

const ALIGNMENT: u64 = STACK_ALIGNMENT as u64;
/// Centuries of running, and still far from overflow.
const UNLIMITED_FUEL: u64 = 1 << 62;
/// The most that one host call can cost.
const MAX_CHARGE: u64 = 1 << 48;

/// The engines rely on two things that only this module can change. The stack pointer lies within
/// the stack, and the stack within the writable part of the machine's own memory. The static data
/// of each of its modules lies within that memory too.
pub(crate) struct Machine {
    /// Tells this machine from every other.
    identity: usize,
    pub memory: Memory,
    /// A host can swap two memories through `&mut`, and the engines trust the layout of their own.
    memory_identity: usize,
    stack: GuestStack,
    functions: Functions,
    /// Negative once the guest owes fuel for code that it is about to run.
    pub fuel: i64,
    /// Kept from a running engine, so that it stops now and then.
    withheld_fuel: i64,
    /// The balance if none had been used.
    pub fuel_granted: i64,
    /// The last number given to a frame that called `setjmp`.
    pub last_serial: u64,
    pub options: Options,
    pub watch: Watch,
    pub threads: Option<Box<Threads>>,
    /// What the frames of the threads that are not running take of the host's memory.
    pub parked_bytes: u64,
}

/// The part of memory that holds frames and `alloca` blocks. It grows down from `top` to `limit`.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[repr(C)]
pub(crate) struct GuestStack {
    pub limit: u64,
    pub top: u64,
    pub pointer: u64,
}

impl GuestStack {
    /// Takes `size` bytes and gives their address.
    #[inline(always)]
    pub fn allocate(&mut self, size: u64) -> Result<u64, TrapKind> {
        let address = self.pointer.saturating_sub(size) & !(ALIGNMENT - 1);
        if address < self.limit {
            return Err(TrapKind::StackOverflow);
        }
        self.pointer = address;
        Ok(address)
    }

    #[inline(always)]
    pub fn set_pointer(&mut self, address: u64) -> Result<(), TrapKind> {
        if !self.contains(address) {
            return Err(TrapKind::StackOverflow);
        }
        self.pointer = address;
        Ok(())
    }

    /// Whether the stack pointer may have this value.
    #[inline(always)]
    pub fn contains(&self, address: u64) -> bool {
        (self.limit..=self.top).contains(&address)
    }
}

/// A balance after a charge of any size, which leaves it far from overflow.
#[inline]
pub(crate) fn charged(balance: i64, fuel: u64) -> i64 {
    (balance - fuel.min(MAX_CHARGE) as i64).max(-(UNLIMITED_FUEL as i64))
}

impl Machine {
    /// A machine with zeroed memory laid out for `module`, which is yet to be added.
    pub fn new(module: &Module, options: &Options) -> Result<Machine, Error> {
        let layout = module.image().module().layout;
        let limit = u64::from(layout.static_end).next_multiple_of(ALIGNMENT);
        let checked = match module.export(svc_check::layout::STATE_SYMBOL) {
            Some(ExportKind::Data { address, .. }) => {
                Some(Box::new(Checked { state: address.into(), journal: None }))
            }
            _ => None,
        };
        let wanted = options.stack_size.saturating_mul(if checked.is_some() {
            checked::STACK_FACTOR
        } else {
            1
        });
        let stack_size = wanted.min(options.max_memory.saturating_sub(limit) / 2).max(ALIGNMENT);
        let top = limit + stack_size.next_multiple_of(ALIGNMENT);
        // Guard pages need memory to end at the edge of a page.
        let size = top.next_multiple_of(NULL_PAGE_SIZE.into()).min(options.max_memory.max(top));
        let mut memory = Memory::new(size, layout.writable_start, options)?;
        memory.checked = checked;
        let mut machine = Machine {
            identity: memory.identity(),
            memory_identity: memory.identity(),
            memory,
            stack: GuestStack { limit, top, pointer: top },
            functions: Functions::default(),
            fuel: 0,
            withheld_fuel: 0,
            fuel_granted: 0,
            last_serial: 0,
            options: options.clone(),
            watch: Watch::default(),
            threads: None,
            parked_bytes: 0,
        };
        // Threads take turns by their fuel.
        machine.options.is_metered |= module.imports().any(|(name, _)| name == START_FUNCTION);
        machine.set_fuel(options.fuel.unwrap_or(UNLIMITED_FUEL).into());
        Ok(machine)
    }

    /// Swaps the memory for a zeroed one of `size` bytes that holds `stack`, as a snapshot asks.
    pub fn replace_memory(&mut self, size: u64, stack: GuestStack) -> Result<(), Error> {
        let layouts = self.functions.modules().iter().map(|module| module.image().module().layout);
        let static_end = layouts.map(|layout| layout.static_end).max().expect("it has a module");
        if ![static_end.into(), stack.limit, stack.pointer, stack.top, size].is_sorted() {
            return Err(Error::invalid_snapshot("the stack is wild"));
        }
        self.check_memory()?;
        let writable_start = self.memory.writable_start() as u32;
        let mut memory = Memory::new(size, writable_start, &self.options)?;
        memory.checked = self.memory.checked.take();
        self.memory = memory;
        self.memory_identity = self.memory.identity();
        self.stack = stack;
        Ok(())
    }

    #[inline]
    pub fn identity(&self) -> usize {
        self.identity
    }

    #[inline]
    pub fn functions(&self) -> &Functions {
        &self.functions
    }

    /// Makes the pointer with this slot lead to `function`.
    pub fn redirect(&mut self, slot: u32, function: u32) {
        self.functions.redirect(slot, function);
    }

    #[inline]
    pub fn stack(&self) -> GuestStack {
        self.stack
    }

    /// Whether a stack lies within the writable part of the machine's own memory.
    pub fn can_hold(&self, stack: GuestStack) -> bool {
        let (start, end) = (self.memory.writable_start(), self.memory.size());
        self.has_own_memory() && [start, stack.limit, stack.pointer, stack.top, end].is_sorted()
    }

    /// Moves to another thread's stack, if it can hold that, and gives the one that it leaves.
    pub fn replace_stack(&mut self, stack: GuestStack) -> Option<GuestStack> {
        if !self.can_hold(stack) {
            return None;
        }
        Some(core::mem::replace(&mut self.stack, stack))
    }

    /// How many bytes the running thread's frames may take outside the guest's memory.
    #[inline]
    pub fn room_for_frames(&self) -> u64 {
        self.options.max_memory.saturating_sub(self.parked_bytes)
    }

    #[inline]
    pub fn fuel_used(&self) -> u64 {
        self.fuel_granted.wrapping_sub(self.fuel).wrapping_sub(self.withheld_fuel) as u64
    }

    /// Takes `size` bytes from the stack and gives their address.
    pub fn allocate(&mut self, size: u64) -> Result<u64, TrapKind> {
        self.stack.allocate(size)
    }

    pub fn set_stack_pointer(&mut self, address: u64) -> Result<(), TrapKind> {
        self.stack.set_pointer(address)
    }

    /// Puts back a stack pointer that was read earlier. One that is off this stack is ignored: it
    /// was read from an instance that the host has since swapped for this one.
    #[inline]
    pub fn put_back_stack_pointer(&mut self, address: u64) {
        if self.stack.contains(address) {
            self.stack.pointer = address;
        }
    }

    pub fn set_fuel(&mut self, balance: i128) {
        let balance = balance.min(UNLIMITED_FUEL.into()) as i64;
        self.fuel_granted = self.fuel_granted.wrapping_add(balance - self.fuel);
        self.fuel = balance;
    }

    #[inline]
    pub fn charge(&mut self, fuel: u64) {
        self.fuel = charged(self.fuel, fuel);
    }

    #[inline]
    pub fn withhold_fuel_beyond(&mut self, slice: i64) {
        self.withheld_fuel = (self.fuel - slice).max(0);
        self.fuel -= self.withheld_fuel;
    }

    #[inline]
    pub fn release_fuel(&mut self) {
        self.fuel += core::mem::take(&mut self.withheld_fuel);
    }

    #[inline]
    pub fn has_own_memory(&self) -> bool {
        self.memory.identity() == self.memory_identity
    }

    #[inline]
    pub fn check_memory(&self) -> Result<(), Error> {
        if !self.has_own_memory() {
            return Err(Error::Unsupported("the instance was given another instance's memory"));
        }
        Ok(())
    }

    /// The serial number of a frame that calls `setjmp`, which gets one if it still has zero.
    pub fn serial_for(&mut self, frame_serial: &mut u64) -> u64 {
        if *frame_serial == 0 {
            self.last_serial = self.last_serial.wrapping_add(1);
            *frame_serial = self.last_serial;
        }
        *frame_serial
    }

    /// Adds a module's functions and puts its data in place.
    pub fn add(&mut self, module: &Module) -> Result<(), Error> {
        self.check_memory()?;
        let contents = module.image().module();
        let layout = contents.layout;
        let extends_this = layout.first_function == self.functions.count()
            && u64::from(layout.writable_start) == self.memory.writable_start()
            && u64::from(layout.static_end) <= self.memory.size();
        if !extends_this {
            return Err(Error::Unsupported("the module was linked to extend some other instance"));
        }
        let segments = contents.segments.iter();
        let fits = self.memory.initialize(segments.map(|it| (it.address.into(), &it.bytes[..])))?;
        assert!(fits, "rule V1: segments lie within static data");
        self.functions.add(module);
        Ok(())
    }
}
