//! Where each temporary of a function in SSA form is assigned.

use svc_ir::{BinOp, Block, Func, Op, Operand, Table, Temp};

/// It stays true while quads are only appended.
pub struct Definitions {
    /// The block, and the quad's position unless it is a phi.
    sites: Table<Temp, (Block, Option<u32>)>,
}

impl Definitions {
    pub fn new(func: &Func) -> Definitions {
        let mut sites = func.temps.table((Func::ENTRY, None));
        for (block, data) in func.blocks.iter() {
            for &param in &data.params {
                sites[param] = (block, None);
            }
            for (quad, at) in data.quads.iter().zip(0..) {
                if let Some(dest) = quad.dest {
                    sites[dest] = (block, Some(at));
                }
            }
        }
        Definitions { sites }
    }

    /// The block that assigns an operand, if it is a temporary that the analysis saw.
    pub fn block(&self, operand: Operand) -> Option<Block> {
        Some(self.sites.get(operand.as_temp()?)?.0)
    }

    /// The block and position of the quad that computes an operand.
    pub fn site(&self, operand: Operand) -> Option<(Block, usize)> {
        let (block, at) = *self.sites.get(operand.as_temp()?)?;
        Some((block, at? as usize))
    }

    pub fn op<'f>(&self, func: &'f Func, operand: Operand) -> Option<&'f Op> {
        self.site(operand).map(|(block, at)| &func.blocks[block].quads[at].op)
    }

    /// The operands of the `wanted` operation that computes `operand`.
    pub fn binary(
        &self,
        func: &Func,
        operand: Operand,
        wanted: BinOp,
    ) -> Option<(Operand, Operand)> {
        match *self.op(func, operand)? {
            Op::Binary { op, left, right, .. } if op == wanted => Some((left, right)),
            _ => None,
        }
    }
}
