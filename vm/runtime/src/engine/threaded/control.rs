//! The steps that jump, call, return and stop. The last operand of every call is the slot of its
//! result.

use super::arithmetic::Relation;
use super::numbers::{Number, Source};
use crate::engine::fast::context::Stop;
use svc_bytecode::FUNCTION_POINTER_BASE;

/// The size of a jump's operands, and so of an entry in a table.
pub const JUMP_SIZE: isize = 8;

steps! { |r|
    Jump<> {
        r.jump(0, false)?;
    }

    Branch<N: Number, R: Relation, A: Source, B: Source> {
        if R::holds(A::get::<N>(r), B::get::<N>(r)) {
            return r.jump(0, false);
        }
        r.skip(JUMP_SIZE);
    }

    /// Takes an addend, the index of the default, a further cost, and the distance to a table of
    /// jumps.
    Switch<A: Source> {
        let index = A::get::<u32>(r).wrapping_add(r.operand()).min(r.operand());
        let (cost, distance) = (r.operand(), r.operand::<i32>());
        r.skip(distance as isize + JUMP_SIZE * index as isize);
        r.jump(cost, true)?;
    }

    /// Takes the routine, and the next frame's link.
    Call<> {
        let (routine, link, _result) = (r.named_routine(), r.operand(), r.operand::<u32>());
        r.push_frame(link);
        r.enter(routine)?;
    }

    /// Takes the signature's key and index, and the distance to the next frame.
    CallIndirect<A: Source> {
        let (pointer, key) = (A::get::<u64>(r), r.operand());
        let (signature, distance, _result): (u32, u32, u32) =
            (r.operand(), r.operand(), r.operand());
        let slot = pointer.wrapping_sub(FUNCTION_POINTER_BASE);
        let Some(routine) = r.routine_in_table(slot, key) else {
            r.context().details[1] = signature.into();
            return r.stop(Stop::IndirectCall, pointer);
        };
        r.push_frame(u64::from(routine.function) << 32 | u64::from(distance));
        r.enter(routine)?;
    }

    Setjmp<> {
        let _result: u32 = r.operand();
        r.stop(Stop::Setjmp, 0)?;
    }

    Longjmp<> {
        let _result: u32 = r.operand();
        r.stop(Stop::Longjmp, 0)?;
    }

    Return<N: Number, A: Source> {
        let result = A::get::<N>(r).to_word();
        r.pop_frame(Some(result))?;
    }

    ReturnNothing<> {
        r.pop_frame(None)?;
    }

    Trap<> {
        r.stop(Stop::Trap, 0)?;
    }

    Unreachable<> {
        r.stop(Stop::Unreachable, 0)?;
    }

    /// The whole code of an import.
    Host<> {
        r.call_host()?;
    }

    /// Where an activation's first call returns to.
    Finish<> {
        r.stop(Stop::Returned, r.acc)?;
    }
}
