//! The types that the text leaves unsaid, and that are known only once a whole function has been
//! read.

use crate::{Block, Exit, Func, Op, Operand, Passed, Table, Temp, Test, Ty};

/// Widens the plain integers that stand where an `i64` belongs, and gives calls the types of their
/// arguments.
pub(super) fn settle_types(func: &mut Func) {
    let params: Table<Block, Vec<Temp>> =
        func.blocks.values().map(|block| block.params.clone()).collect();
    let temps = &func.temps;
    let widen = |operand: &mut Operand, ty: Ty| {
        if let (Operand::I32(value), Ty::I64) = (*operand, ty) {
            *operand = Operand::I64(value.into());
        }
    };
    let widen_test = |test: &mut Test| {
        widen(&mut test.left, test.right.ty(temps));
        widen(&mut test.right, test.left.ty(temps));
    };
    for block in func.blocks.values_mut() {
        for quad in &mut block.quads {
            let ty = quad.dest.map_or(Ty::I32, |dest| temps[dest]);
            match &mut quad.op {
                Op::Binary { op, left, .. } if op.is_shift() => widen(left, ty),
                Op::Copy(_) | Op::Binary { .. } => {
                    quad.op.for_each_operand_mut(|operand| widen(operand, ty));
                }
                Op::Compare(test) => widen_test(test),
                Op::Select(select) => {
                    widen_test(&mut select.test);
                    widen(&mut select.then, ty);
                    widen(&mut select.otherwise, ty);
                }
                Op::Store(access, value) => widen(value, access.width.ty()),
                Op::Vector(vector) if !vector.op.is_shift() => {
                    for arg in &mut vector.args {
                        widen(arg, vector.lanes.lane.ty());
                    }
                }
                Op::Call(call) => {
                    let args = call.signature.params.iter_mut().zip(&call.args);
                    let scalars = args.filter(|(passed, _)| passed.layout().is_none());
                    for (passed, arg) in scalars {
                        *passed = Passed::Scalar(arg.ty(temps));
                    }
                }
                _ => {}
            }
        }
        match (&mut block.exit, &func.signature.result) {
            (Exit::Branch { test, .. }, _) => widen_test(test),
            (Exit::Return(Some(value)), Some(result)) => widen(value, result.ty()),
            _ => {}
        }
        for edge in block.exit.edges_mut() {
            for (arg, &param) in edge.args.iter_mut().zip(&params[edge.to]) {
                widen(arg, temps[param]);
            }
        }
    }
}
