//! Under `-ffast-math`, joins a multiplication to the one addition that uses it.

use rustc_hash::FxHashMap;
use svc_ir::vector::{Lane, VectorOp};
use svc_ir::{Feature, Func, Op, Operand, Ty};
use svc_isa::x86_64::simd::SimdOp::{self, *};

use super::machine;

/// For `ss`, `sd`, `ps` and `pd`: `sum + a * b`, `sum - a * b` and `a * b - sum`.
const FUSED: [[SimdOp; 3]; 4] = [
    [Vfmadd231ss, Vfnmadd231ss, Vfmsub231ss],
    [Vfmadd231sd, Vfnmadd231sd, Vfmsub231sd],
    [Vfmadd231ps, Vfnmadd231ps, Vfmsub231ps],
    [Vfmadd231pd, Vfnmadd231pd, Vfmsub231pd],
];

/// A floating-point operation with two operands, and its row of [`FUSED`].
fn arithmetic(op: &Op, ty: Ty) -> Option<(VectorOp, [Operand; 2], usize)> {
    match (op, ty) {
        (&Op::Binary { op, left, right, .. }, Ty::F32) => Some((op.into(), [left, right], 0)),
        (&Op::Binary { op, left, right, .. }, Ty::F64) => Some((op.into(), [left, right], 1)),
        (Op::Vector(vector), Ty::V128 | Ty::V256) => {
            let row = [Lane::F32, Lane::F64].iter().position(|&lane| lane == vector.lanes.lane)?;
            Some((vector.op, vector.args[..].try_into().ok()?, 2 + row))
        }
        _ => None,
    }
}

pub(super) fn run(func: &mut Func) {
    if !func.attributes.fast_math || !func.attributes.features.has(Feature::Fma) {
        return;
    }
    let uses = func.use_counts();
    for block in func.blocks.values_mut() {
        let mut products = FxHashMap::default();
        for quad in &mut block.quads {
            let Some(dest) = quad.dest else { continue };
            let ty = func.temps[dest];
            let Some((op, [left, right], row)) = arithmetic(&quad.op, ty) else { continue };
            let (form, sum, [a, b]) =
                match (op, products.get(&(left, row)), products.get(&(right, row))) {
                    (VectorOp::Add, _, Some(&factors)) => (0, left, factors),
                    (VectorOp::Add, Some(&factors), _) => (0, right, factors),
                    (VectorOp::Sub, _, Some(&factors)) => (1, left, factors),
                    (VectorOp::Sub, Some(&factors), _) => (2, right, factors),
                    _ => {
                        if op == VectorOp::Mul && uses[dest] == 1 {
                            products.insert((dest.into(), row), [left, right]);
                        }
                        continue;
                    }
                };
            quad.op = machine(FUSED[row][form], &[sum, a, b], ty);
        }
    }
}
