//! Private copies of the functions whose calls must work although nothing may define them.
//!
//! An inline definition that is `always_inline` may have no external one, so its calls must link
//! whether or not they get inlined. One that uses `__builtin_va_arg_pack` needs a copy for each
//! list of argument types, in which those are ordinary parameters. Its address stays what it was.

use rustc_hash::FxHashMap;
use svc_ir::{Body, Func, Linkage, Op, Operand, Passed, Signature, Sym, Symbol};

/// Functions that pass their arguments on to one another get no more copies than this, in a row.
const DEEPEST_COPY: u32 = 64;

#[derive(Default)]
pub struct Copies {
    /// Each function that is copied, with its name and whether it passes its arguments on.
    pub originals: FxHashMap<Sym, (String, Func, bool)>,
    /// The functions that stand for `__builtin_va_arg_pack` and for its length.
    pub pack: Option<Sym>,
    pub count: Option<Sym>,
    /// The number of the first copy, which is past those of the globals.
    pub first: u32,
    numbers: FxHashMap<(Sym, Vec<Passed>), Sym>,
    /// Each copy's original and variable arguments, and how many copies led to it.
    wanted: Vec<(Sym, Vec<Passed>, u32)>,
}

impl Copies {
    /// Has the calls of `func`, which is `this` or a copy of it, go to the copies.
    pub fn redirect(&mut self, func: &mut Func, this: Sym, depth: u32) {
        if self.originals.is_empty() || depth > DEEPEST_COPY {
            return;
        }
        for quad in func.blocks.values_mut().flat_map(|block| &mut block.quads) {
            let Op::Call(call) = &mut quad.op else { continue };
            let Operand::Sym(callee, 0) = call.callee else { continue };
            let Some((_, original, forwards)) =
                self.originals.get(&callee).filter(|_| callee != this)
            else {
                continue;
            };
            let mut extra = Vec::new();
            if *forwards {
                extra.extend(call.signature.params.iter().skip(original.params().len()).cloned());
                call.signature.named = None;
            }
            let copy = *self.numbers.entry((callee, extra.clone())).or_insert_with(|| {
                self.wanted.push((callee, extra, depth + 1));
                Sym(self.first + self.wanted.len() as u32 - 1)
            });
            call.callee = copy.into();
        }
    }

    /// The copy with this number, if it is one.
    pub fn symbol(&mut self, sym: Sym) -> Option<Symbol> {
        let index = sym.0.checked_sub(self.first)?;
        let (original, extra, depth) = self.wanted[index as usize].clone();
        let (name, mut func, forwards) = self.originals[&original].clone();
        let mut name = format!("{name}.inline");
        if forwards {
            name += &format!(".{index}");
            self.give_parameters(&mut func, &extra);
        }
        self.redirect(&mut func, original, depth);
        Some(Symbol::new(name, Linkage::Internal, Body::Func(Box::new(func))))
    }

    fn give_parameters(&self, func: &mut Func, extra: &[Passed]) {
        let temps: Vec<_> = extra.iter().map(|passed| func.temps.push(passed.ty())).collect();
        func.blocks[Func::ENTRY].params.extend(&temps);
        let params = [&func.signature.params[..], extra].concat();
        func.signature = Signature { params, named: None, result: func.signature.result.clone() };
        let mut packs = Vec::new();
        for quad in func.blocks.values_mut().flat_map(|block| &mut block.quads) {
            let Op::Call(call) = &mut quad.op else { continue };
            let calls = |builtin: Option<Sym>| builtin.is_some_and(|sym| call.callee == sym.into());
            if calls(self.pack) || calls(self.count) {
                if calls(self.pack)
                    && let Some(dest) = quad.dest
                {
                    packs.push(Operand::from(dest));
                }
                quad.op = Op::Copy(Operand::I32(extra.len() as i32));
                if quad.dest.is_none() {
                    quad.dest = Some(func.temps.push(svc_ir::Ty::I32));
                }
            } else if call.args.pop_if(|last| packs.contains(last)).is_some() {
                call.signature.params.pop();
                call.signature.params.extend_from_slice(extra);
                call.args.extend(temps.iter().map(|&temp| Operand::from(temp)));
                call.signature.named =
                    call.signature.named.map(|named| named.min(call.args.len() as u32));
            }
        }
    }
}
