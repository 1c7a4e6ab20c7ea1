//! Selects the quads that name an instruction, and the loads, stores and constants of vectors.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use svc_ir::vector::{Machine, Vector};
use svc_ir::{Access, Feature, Features, Op, Operand, Temp, Ty};
use svc_isa::x86_64::simd::{Extension, Form, Length, Part, Shape, Simd, SimdOp};
use svc_isa::x86_64::{Inst, Packed, xmm};
use svc_isa::{Memory, Place};

use super::super::{Constraints, Selector};
use crate::instruction::Virtual;
use crate::select::SAME_REGISTER;

/// Each row is known by its own name, and by that in lower case.
static BY_NAME: LazyLock<FxHashMap<String, SimdOp>> = LazyLock::new(|| {
    let names = |&op: &SimdOp| {
        [op.row().name.to_owned(), op.row().name.to_lowercase()].map(|name| (name, op))
    };
    SimdOp::ALL.iter().flat_map(names).collect()
});

fn feature_for(extension: Extension) -> Option<Feature> {
    Some(match extension {
        Extension::Sse2 => return None,
        Extension::Sse3 => Feature::Sse3,
        Extension::Ssse3 => Feature::Ssse3,
        Extension::Sse41 => Feature::Sse41,
        Extension::Sse42 => Feature::Sse42,
        Extension::Aes => Feature::Aes,
        Extension::Pclmul => Feature::Pclmul,
        Extension::Avx => Feature::Avx,
        Extension::Avx2 => Feature::Avx2,
        Extension::Fma => Feature::Fma,
        Extension::Bmi => Feature::Bmi,
        Extension::Bmi2 => Feature::Bmi2,
        Extension::Vpclmulqdq => Feature::Vpclmulqdq,
        Extension::AvxVnni => Feature::AvxVnni,
        Extension::Avx512f => Feature::Avx512f,
        Extension::Avx512bw => Feature::Avx512bw,
        Extension::Avx512vl => Feature::Avx512vl,
        Extension::Avx512vnni => Feature::Avx512vnni,
    })
}

/// Fails with the feature that an instruction needs, or without one if it has no such length.
pub(super) fn missing_feature(
    op: SimdOp,
    length: Length,
    features: Features,
) -> Result<(), Option<Feature>> {
    let row = op.row();
    for extension in [row.extension, row.lengths[length as usize].ok_or(None)?] {
        if let Some(feature) = feature_for(extension).filter(|&feature| !features.has(feature)) {
            return Err(Some(feature));
        }
    }
    Ok(())
}

/// Copies so many bytes between vector registers or memory, which need not be aligned.
pub(in super::super) fn vector_move<R>(bytes: u32, to: Place<R>, from: Place<R>) -> Inst<R> {
    let (op, reg, place) = match (to, from) {
        (Place::Reg(to), from @ Place::Reg(_)) => (SimdOp::Movaps, to, from),
        (Place::Reg(to), from) => (SimdOp::Movups, to, from),
        (to, Place::Reg(from)) => (SimdOp::MovupsStore, from, to),
        _ => unreachable!("an instruction has one memory operand"),
    };
    Inst::Simd(Simd { is_legacy: bytes <= 16, ..Simd::new(op, Length::holding(bytes), reg, place) })
}

/// What each operand of a quad is to its instruction.
#[derive(Default)]
struct Roles {
    /// What the result starts as.
    initial: Option<Operand>,
    extra: Option<Operand>,
    source: Option<Operand>,
    mask: Option<Operand>,
    immediate: u8,
}

impl Roles {
    fn new(shape: Shape, mut args: &[Operand]) -> Result<Roles, &'static str> {
        let mut roles = Roles::default();
        if shape.has_immediate {
            let (last, rest) = args.split_last().ok_or("needs an immediate")?;
            roles.immediate = last.as_int().ok_or("needs a constant for its immediate")? as u8;
            args = rest;
        }
        match (shape.form, args) {
            _ if matches!(shape.place, Part::Memory(_)) => return Err("is no operation on values"),
            (Form::Unary | Form::Shift(_) | Form::Out, &[source]) => roles.source = Some(source),
            (Form::Binary | Form::Commuting, &[extra, source])
            | (Form::Reversed, &[source, extra]) => {
                (roles.extra, roles.source) = (Some(extra), Some(source));
            }
            (Form::Accumulate, &[initial, extra, source]) => {
                (roles.initial, roles.extra, roles.source) =
                    (Some(initial), Some(extra), Some(source));
            }
            (Form::Blend(_), &[extra, source, mask]) => {
                (roles.extra, roles.source, roles.mask) = (Some(extra), Some(source), Some(mask));
            }
            _ => return Err("does not take these operands"),
        }
        Ok(roles)
    }
}

/// Whether a value of this type can be such an operand.
fn suits(ty: Ty, part: Part, length: Length) -> bool {
    let bytes = part.bytes(length);
    if part.is_general() {
        ty.is_int() && ty.bytes() == bytes.max(4)
    } else {
        ty == Ty::holding(bytes) || (ty.is_float() && ty.bytes() == bytes)
    }
}

impl Selector<'_> {
    pub(in super::super) fn has(&self, feature: Feature) -> bool {
        self.frame.features.has(feature)
    }

    pub(in super::super) fn select_constant(&mut self, dest: Temp, vector: &Vector) {
        let bytes = vector.as_constant().expect("every other operation has been lowered");
        let reg = Virtual::from(dest);
        if bytes.iter().all(|&byte| byte == 0) {
            return self.put(Inst::Packed { op: Packed::Xor, dest: reg, source: reg });
        }
        let source = self.pooled(bytes);
        self.put(vector_move(vector.lanes.ty.bytes(), reg.into(), source.into()));
    }

    fn pooled(&mut self, bytes: Vec<u8>) -> Memory<Virtual> {
        Memory::at(self.pooled_vector(bytes), 0)
    }

    pub(in super::super) fn select_machine(&mut self, dest: Temp, machine: &Machine) {
        if machine.mnemonic == SAME_REGISTER
            && let [source] = machine.args[..]
            && !self.ty(source).is_int()
        {
            let source = self.reg(source);
            return self.put(Inst::Packed { op: Packed::Move, dest: dest.into(), source });
        }
        if machine.mnemonic == "MovqIn"
            && let [source] = machine.args[..]
            && let Some(access) =
                self.absorbable_load(source).filter(|access| access.width.bytes() == 8)
        {
            let load =
                Simd::new(SimdOp::Movq, Length::X, dest.into(), self.accessed(access).into());
            return self.put(Inst::Simd(Simd { is_legacy: true, ..load }));
        }
        let outcome = match BY_NAME.get(&*machine.mnemonic) {
            Some(&op) => self.try_instruction(dest, op, &machine.args),
            None => Err("is unknown".into()),
        };
        if let Err(problem) = outcome {
            self.fail(format!("the instruction '{}' {problem}", machine.mnemonic.escape_debug()));
        }
    }

    /// Selects an instruction that is known to exist for these operands.
    pub(in super::super) fn instruction(&mut self, dest: Temp, op: SimdOp, args: &[Operand]) {
        self.try_instruction(dest, op, args).expect("the instruction exists");
    }

    fn try_instruction(&mut self, dest: Temp, op: SimdOp, args: &[Operand]) -> Result<(), String> {
        let shape = op.row().shape;
        let mut roles = Roles::new(shape, args)?;
        let source = roles.source.expect("every form has a source");
        let (result_part, source_part) = if shape.form == Form::Out {
            (shape.place, shape.reg)
        } else {
            (shape.reg, shape.place)
        };
        let length = Length::holding(self.ty(dest).bytes().max(self.ty(source).bytes()));
        // A scalar instruction only passes the rest of these operands on.
        let is_like_result = |ty: Ty| {
            suits(ty, result_part, length)
                || (ty.is_float() && matches!(source_part, Part::Low(..=8)))
        };
        let mut others =
            [roles.initial, roles.extra, roles.mask, Some(dest.into())].into_iter().flatten();
        if !suits(self.ty(source), source_part, length)
            || !others.all(|operand| is_like_result(self.ty(operand)))
        {
            return Err("does not take operands of these types".into());
        }
        missing_feature(op, length, self.frame.features).map_err(|feature| match feature {
            Some(feature) => format!("needs -m{feature}, or the attribute target(\"{feature}\")"),
            None => "does not take vectors of this size".into(),
        })?;
        let is_legacy = !op.has_vex_form() || (op.has_legacy_form() && !self.has(Feature::Avx));
        // Only the source can be memory, so the other operand gets its chance.
        let can_absorb =
            |operand| self.memory_for(operand, source_part, length, is_legacy).is_some();
        if shape.form == Form::Commuting
            && !can_absorb(source)
            && roles.extra.is_some_and(can_absorb)
        {
            std::mem::swap(&mut roles.extra, &mut roles.source);
        }
        let reg = Virtual::from(dest);
        let plain = Simd::new(op, length, reg, reg.into());
        self.place_operands(dest, Simd { is_legacy, immediate: roles.immediate, ..plain }, roles);
        Ok(())
    }

    fn place_operands(&mut self, dest: Temp, mut simd: Simd<Virtual>, mut roles: Roles) {
        let (shape, source) = (simd.op.row().shape, roles.source.expect("every form has a source"));
        match shape.form {
            Form::Out => simd.reg = self.reg(source),
            Form::Shift(_) if simd.is_legacy => roles.initial = Some(source),
            _ => {
                simd.place = match self.memory_for(source, shape.place, simd.length, simd.is_legacy)
                {
                    Some(Absorbed::Load(access)) => self.accessed(access).into(),
                    Some(Absorbed::Constant(bytes)) => self.pooled(bytes).into(),
                    None => self.reg(source).into(),
                };
            }
        }
        if simd.is_legacy {
            roles.initial = roles.initial.or(roles.extra.take());
        }
        simd.extra = roles.extra.map(|extra| self.reg(extra));
        simd.mask = roles.mask.filter(|_| !simd.is_legacy).map(|mask| self.reg(mask));
        let Some(initial) = roles.initial else { return self.put(Inst::Simd(simd)) };
        let mut constraints = Constraints::new();
        constraints.result(dest);
        if let Some(mask) = roles.mask {
            constraints.fixed_input(self.reg(mask), xmm(0));
        }
        self.two_address_with(constraints, self.ty(dest).width(), initial, Inst::Simd(simd));
    }

    /// The memory that an instruction can read in place of an operand.
    fn memory_for(
        &self,
        mut operand: Operand,
        part: Part,
        length: Length,
        is_legacy: bool,
    ) -> Option<Absorbed> {
        let bytes = part.bytes(length);
        if !part.may_be_memory() {
            return None;
        }
        match self.sole_definition(operand) {
            Some(Op::Vector(vector)) => return vector.as_constant().map(Absorbed::Constant),
            // The low lane is a scalar, which may come from memory itself.
            Some(Op::Machine(machine))
                if [SAME_REGISTER, "MovdIn", "MovqIn"].contains(&&*machine.mnemonic) =>
            {
                operand = *machine.args.first()?;
            }
            _ => {}
        }
        // The old encoding faults on a whole vector that is not aligned.
        let access = self.absorbable_load(operand).filter(|_| !(is_legacy && bytes == 16))?;
        (access.width.bytes() >= bytes).then_some(Absorbed::Load(access))
    }

    /// Selects a store of a vector, or of its low lane, and tells whether it is one.
    pub(in super::super) fn store_from_vector(&mut self, access: Access, value: Operand) -> bool {
        let bytes = access.width.bytes();
        let (op, vector) = match self.sole_definition(value) {
            _ if self.ty(value).is_vector() => {
                let (to, from) = (self.accessed(access), self.reg(value));
                self.put(vector_move(bytes, to.into(), from.into()));
                return true;
            }
            Some(Op::Machine(machine)) => match (&*machine.mnemonic, bytes, &machine.args[..]) {
                ("MovdOut", 4, &[vector]) => (SimdOp::MovdOut, vector),
                ("MovqOut", 8, &[vector]) => (SimdOp::MovqStore, vector),
                _ => return false,
            },
            _ => return false,
        };
        let store = Simd::new(op, Length::X, self.reg(vector), self.accessed(access).into());
        self.put(Inst::Simd(Simd { is_legacy: true, ..store }));
        true
    }
}

enum Absorbed {
    Load(Access),
    Constant(Vec<u8>),
}
