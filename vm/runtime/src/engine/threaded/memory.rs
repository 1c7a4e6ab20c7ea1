//! The steps that reach the guest's memory and its stack. An access takes its offset as an operand.

use super::numbers::{Dest, Number, Source};
use super::registers::Registers;
use crate::engine::fast::context::{Context, Stop};

/// How an index widens and scales.
pub trait Indexing {
    /// # Safety
    /// As for [`Source::get`].
    unsafe fn offset<N: Number, B: Source>(r: &mut Registers) -> u64;
}

/// An index of elements, of type `I`.
pub struct By<I>(I);
pub type ByI32 = By<i32>;
pub type ByU32 = By<u32>;
pub type ByU64 = By<u64>;
/// A 64-bit index of bytes.
pub struct ByBytes;

impl<I: Number> Indexing for By<I> {
    #[inline(always)]
    unsafe fn offset<N: Number, B: Source>(r: &mut Registers) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { B::get::<I>(r).to_word() << N::SIZE_CLASS }
    }
}

impl Indexing for ByBytes {
    #[inline(always)]
    unsafe fn offset<N: Number, B: Source>(r: &mut Registers) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { B::get(r) }
    }
}

/// Takes bytes from the guest's stack, if it has them.
#[inline(always)]
fn allocate(context: &mut Context, size: u64) -> Option<u64> {
    let mut stack = context.stack;
    let address = stack.allocate(size).ok()?;
    context.stack.pointer = address;
    Some(address)
}

steps! { |r|
    Load<N: Number, D: Dest, A: Source> {
        let address = A::get(r);
        let value = r.load::<N>(address)?;
        D::produce(r, value);
    }

    LoadIndexed<N: Number, I: Indexing, D: Dest, A: Source, B: Source> {
        let address = A::get::<u64>(r).wrapping_add(I::offset::<N, B>(r));
        let value = r.load::<N>(address)?;
        D::produce(r, value);
    }

    Store<N: Number, A: Source, V: Source> {
        let (address, value) = (A::get(r), V::get::<N>(r));
        r.store(address, value)?;
    }

    StoreIndexed<N: Number, I: Indexing, A: Source, B: Source, V: Source> {
        let address = A::get::<u64>(r).wrapping_add(I::offset::<N, B>(r));
        let value = V::get::<N>(r);
        r.store(address, value)?;
    }

    Mov<A: Source, B: Source, C: Source> {
        let (to, from, size) = (A::get(r), B::get(r), C::get(r));
        r.bulk::<false>(to, from, size)?;
    }

    Fill<A: Source, B: Source, C: Source> {
        let (to, byte, size) = (A::get(r), B::get(r), C::get(r));
        r.bulk::<true>(to, byte, size)?;
    }

    /// Takes the frame's size, and the slot of its address.
    OpenFrame<> {
        let (size, slot) = (r.operand::<u32>(), r.operand::<u32>());
        let Some(address) = allocate(r.context(), size.into()) else {
            return r.stop(Stop::StackOverflow, 0);
        };
        *r.slot(slot as usize) = address;
    }

    CloseFrame<> {
        let (size, address) = (r.operand::<u32>(), *r.named_slot());
        r.context().stack.pointer = address.wrapping_add(size.into());
    }

    Alloca<D: Dest, A: Source> {
        let size = A::get(r);
        let Some(address) = allocate(r.context(), size) else {
            return r.stop(Stop::StackOverflow, 0);
        };
        D::produce(r, address);
    }

    Getsp<D: Dest> {
        let address = r.context().stack.pointer;
        D::produce(r, address);
    }

    Setsp<A: Source> {
        let (address, mut stack) = (A::get(r), r.context().stack);
        if stack.set_pointer(address).is_err() {
            return r.stop(Stop::StackOverflow, 0);
        }
        r.context().stack.pointer = address;
    }
}
