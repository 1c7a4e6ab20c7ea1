//! Where objects are, and how they are read and written.

use svc_ir::{Access, BinOp, Cond, Exit, Intrinsic, Mode, Op, Operand, Temp, Test, Ty, Width};

use super::{Class, Lowerer};
use crate::hir::{Expr, ExprKind, Initializer, Local};
use crate::names::Symbol;
use crate::types::{Bits, Field, Integer, Qualifiers, Rank, Type};

/// A volatile aggregate past this size is copied in a loop.
const LARGEST_UNROLLED_COPY: u64 = 64;

#[derive(Clone, Copy)]
pub struct Address {
    pub base: Operand,
    pub offset: i32,
}

impl From<Operand> for Address {
    fn from(base: Operand) -> Self {
        Self { base, offset: 0 }
    }
}

#[derive(Clone, Copy)]
pub enum Place {
    Temp(Temp),
    Memory(Address),
    BitField(Address, Bits),
    /// That of a global register variable.
    Register(Symbol),
}

pub fn mode_of(ty: Type) -> Mode {
    if ty.has(Qualifiers::VOLATILE) { Mode::Volatile } else { Mode::Plain }
}

/// Cuts `size` bytes into accesses, each an offset and a size.
pub fn chunks(size: u32) -> impl Iterator<Item = (u32, u32)> {
    let next =
        move |offset: u32| (offset < size).then(|| (offset, 1 << (size - offset).min(8).ilog2()));
    std::iter::successors(next(0), move |&(offset, bytes)| next(offset + bytes))
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn place(&mut self, expr: &Expr<'a>) -> Place {
        match expr.kind {
            ExprKind::Local(local) => self.home(local),
            ExprKind::Global(sym) if let Some(name) = self.globals[sym].machine_register => {
                Place::Register(name)
            }
            ExprKind::Global(sym) if self.globals[sym].is_thread_local => {
                Place::Memory(self.intrinsic(Intrinsic::ThreadAddress, &[sym.into()]).into())
            }
            ExprKind::Global(sym) => Place::Memory(Operand::from(sym).into()),
            ExprKind::Deref(pointer) => Place::Memory(self.address(pointer)),
            ExprKind::Member(base, field) => {
                let base = self.address_of(base);
                self.field_place(base, field)
            }
            ExprKind::Initialize(local, initializer) => self.initialize(local, initializer),
            _ => {
                let value = self.value(expr);
                Place::Memory(self.in_memory(value, expr.ty).into())
            }
        }
    }

    /// The address of `value`, which is stored first if it is a scalar.
    pub(super) fn in_memory(&mut self, value: Operand, ty: Type) -> Operand {
        if self.class(ty).scalar().is_some() { self.snapshot(value, ty) } else { value }
    }

    /// The address of a copy of `value`.
    pub(super) fn snapshot(&mut self, value: Operand, ty: Type) -> Operand {
        let copy = self.scratch(ty);
        self.store(Place::Memory(copy.into()), ty.unqualified(), value);
        copy
    }

    fn field_place(&mut self, whole: Address, field: &Field) -> Place {
        let address = self.displace(whole, field.offset as i64);
        field.bits.map_or(Place::Memory(address), |bits| Place::BitField(address, bits))
    }

    pub(super) fn address_of(&mut self, object: &Expr<'a>) -> Address {
        match self.place(object) {
            Place::Memory(address) | Place::BitField(address, _) => address,
            Place::Temp(_) | Place::Register(_) => {
                unreachable!("a variable whose address is taken lives in memory")
            }
        }
    }

    /// Evaluates a pointer, leaving a constant offset for the access to add.
    pub(super) fn address(&mut self, pointer: &Expr<'a>) -> Address {
        match pointer.kind {
            ExprKind::AddressOf(object) => self.bounded_address(pointer, object),
            ExprKind::Convert(inner)
                if self.types.is_pointer(inner.ty)
                    && !self.forgets_bounds(inner.ty, pointer.ty) =>
            {
                self.address(inner)
            }
            ExprKind::Offset(base, &Expr { kind: ExprKind::Int(bytes), .. }) => {
                let base = self.address(base);
                self.displace(base, bytes as i64)
            }
            ExprKind::Offset(base, bytes) => {
                let (Address { base, offset }, bytes) = (self.address(base), self.distance(bytes));
                match base.displaced(offset.into()) {
                    Some(constant) => self.binary(constant, BinOp::Add, bytes).into(),
                    None => Address { base: self.binary(base, BinOp::Add, bytes), offset },
                }
            }
            _ => self.value(pointer).into(),
        }
    }

    pub(super) fn displace(&mut self, address: Address, bytes: i64) -> Address {
        let total = bytes.wrapping_add(address.offset.into());
        match i32::try_from(total) {
            Ok(offset) => Address { offset, ..address },
            Err(_) => self.binary(address.base, BinOp::Add, Operand::I64(total)).into(),
        }
    }

    pub(super) fn operand_of(&mut self, Address { base, offset }: Address) -> Operand {
        match base.displaced(offset.into()) {
            _ if offset == 0 => base,
            Some(constant) => constant,
            None => self.binary(base, BinOp::Add, Operand::I64(offset.into())),
        }
    }

    pub(super) fn lives_in_temp(&self, local: Local) -> Option<Ty> {
        let data = &self.source.frame.locals[local];
        // The length of a variable array is a hidden variable of this type.
        let is_shown = data.name.is_some() || data.ty == Type::ULONG;
        let is_in_memory = self.keeps_variables_in_memory() || self.cx.options.code.is_literal;
        self.fits_temp(local).filter(|_| !(is_shown && is_in_memory))
    }

    /// Whether only its own name leads to a variable, which a temporary could then hold.
    pub(super) fn fits_temp(&self, local: Local) -> Option<Ty> {
        let data = &self.source.frame.locals[local];
        // After a `longjmp` people expect the values that gcc without optimization would leave.
        let is_exposed = data.is_address_taken
            || data.is_captured.get()
            || (self.source.frame.calls_setjmp && data.name.is_some());
        let is_plain = data.ty.is_plainly_accessed();
        self.class(data.ty).scalar().filter(|ty| is_plain && !is_exposed && !ty.is_vector())
    }

    /// Gives `temp` the name of `local`.
    pub(super) fn named_temp(&mut self, local: Local, temp: Temp) -> Temp {
        if let Some(name) = self.source.frame.locals[local].name {
            self.func.names.insert(temp, self.cx.names.text(name).into());
        }
        temp
    }

    pub(super) fn alignment_of(&self, local: Local) -> u32 {
        let data = &self.source.frame.locals[local];
        self.types.align(data.ty).max(data.align.unwrap_or(1))
    }

    pub(super) fn home(&mut self, local: Local) -> Place {
        if let Some(home) = self.homes[local] {
            return home;
        }
        let data = &self.source.frame.locals[local];
        if data.owner != self.source.owner {
            return self.captured_home(local);
        }
        let home = match (self.lives_in_temp(local), self.types.size(data.ty)) {
            (None, Some(size)) => Place::Memory(Operand::from(self.slot_for(local, size)).into()),
            (scalar, _) => {
                let temp = self.func.temps.push(scalar.unwrap_or(Ty::I64));
                let temp = self.named_temp(local, temp);
                if scalar.is_some() {
                    Place::Temp(temp)
                } else {
                    Place::Memory(Operand::Temp(temp).into())
                }
            }
        };
        *self.homes[local].insert(home)
    }

    pub(super) fn width_of(&self, ty: Type) -> Option<Width> {
        match self.class(ty) {
            Class::Int(integer @ Integer { bits: ..32, .. }) => {
                Some(Width::int(integer.bytes(), integer.is_signed))
            }
            class => class.scalar().map(Ty::width),
        }
    }

    pub(super) fn access(
        &mut self,
        address: Address,
        bytes: u32,
        width: Width,
        mode: Mode,
    ) -> Access {
        let Address { base, offset } = self.displace(address, bytes.into());
        Access { base, offset, width, mode, kind: self.access_kind }
    }

    pub(super) fn load(&mut self, place: Place, ty: Type) -> Operand {
        let address = match place {
            Place::Temp(temp) => return temp.into(),
            Place::Register(name) => return self.read_register(name, ty),
            Place::BitField(address, bits) => return self.load_bit_field(address, bits, ty),
            Place::Memory(address) if ty.has(Qualifiers::ATOMIC) => {
                return self.load_atomic(address, ty);
            }
            Place::Memory(address) => address,
        };
        match self.width_of(ty) {
            Some(width) => {
                let access = self.access(address, 0, width, mode_of(ty));
                let value = self.emit(width.ty(), Op::Load(access));
                // The psABIs let other code leave anything in the bits that a `_BitInt` does not
                // use.
                match self.class(ty) {
                    Class::Int(integer @ Integer { rank: Rank::BitPrecise, .. }) => {
                        self.narrow(value, integer)
                    }
                    _ => value,
                }
            }
            None if self.is_copied_in_chunks(ty) => {
                let copy = self.scratch(ty);
                self.copy_in_chunks(
                    (copy.into(), Mode::Plain),
                    (address, Mode::Volatile),
                    self.size(ty),
                );
                copy
            }
            None => self.operand_of(address),
        }
    }

    /// Gives what now stands for `value`.
    pub(super) fn store(&mut self, place: Place, ty: Type, value: Operand) -> Operand {
        match (place, self.width_of(ty)) {
            (Place::Temp(temp), _) => {
                self.assign(temp, value);
                return temp.into();
            }
            (Place::Register(name), _) => self.write_register(name, ty, value),
            (Place::BitField(address, bits), _) => self.store_bit_field(address, bits, ty, value),
            (Place::Memory(address), _) if ty.has(Qualifiers::ATOMIC) => {
                self.store_atomic(address, ty, value);
            }
            (Place::Memory(address), Some(width)) => {
                let access = self.access(address, 0, width, mode_of(ty));
                self.push(None, Op::Store(access, value));
            }
            (Place::Memory(address), None) if self.is_copied_in_chunks(ty) => {
                self.copy_in_chunks(
                    (address, Mode::Volatile),
                    (value.into(), Mode::Plain),
                    self.size(ty),
                );
            }
            (Place::Memory(address), None) => self.copy(address, value, self.size(ty)),
        }
        value
    }

    pub(super) fn copy(&mut self, to: Address, from: Operand, size: u64) {
        if size >= crate::limits::OBJECT_BYTES {
            self.cx
                .error(self.pos, "this value is too large to copy: it is past the limit of 2 GiB");
        } else if size > 0 {
            let to = self.operand_of(to);
            self.push(None, Op::CopyMemory { to, from, size });
        }
    }

    pub(super) fn fill(&mut self, to: Address, byte: u8, size: u64) {
        if size > 0 {
            let to = self.operand_of(to);
            self.push(None, Op::FillMemory { to, byte, size });
        }
    }

    pub(super) fn prefill(&mut self, variable: &Expr<'a>, byte: u8) {
        match self.place(variable) {
            Place::Temp(temp) => {
                let pattern =
                    Operand::from_bits(self.func.temps[temp], i64::from_le_bytes([byte; 8]));
                let value = match self.class(variable.ty) {
                    Class::Int(integer) => self.narrow(pattern, integer),
                    _ => pattern,
                };
                self.assign(temp, value);
            }
            Place::Memory(address) => self.fill(
                address,
                if variable.ty.is(Type::BOOL) { 0 } else { byte },
                self.size(variable.ty),
            ),
            Place::BitField(..) | Place::Register(_) => {
                unreachable!("this is an automatic variable")
            }
        }
    }

    /// A block copy cannot be volatile. A value past the limit is left for `copy` to refuse.
    fn is_copied_in_chunks(&self, ty: Type) -> bool {
        ty.has(Qualifiers::VOLATILE) && self.size(ty) < crate::limits::OBJECT_BYTES
    }

    fn copy_in_chunks(&mut self, to: (Address, Mode), from: (Address, Mode), size: u64) {
        let looped = if size > LARGEST_UNROLLED_COPY { size - size % 8 } else { 0 };
        if looped > 0 {
            let at = self.func.temps.push(Ty::I64);
            let again = self.func.new_block();
            let end = self.func.new_block();
            self.assign(at, Operand::I64(0));
            self.fall_into(again);
            let [to, from] = [to, from].map(|(address, mode)| {
                (
                    Address { base: self.binary(address.base, BinOp::Add, at.into()), ..address },
                    mode,
                )
            });
            self.copy_in_chunks(to, from, 8);
            self.push(Some(at), Op::binary(at.into(), BinOp::Add, Operand::I64(8)));
            self.end_before(
                Exit::branch(
                    Test::new(at.into(), Cond::Lt, Operand::I64(looped as i64)),
                    again,
                    end,
                ),
                end,
            );
        }
        for (offset, bytes) in chunks((size - looped) as u32) {
            let offset = looped as u32 + offset;
            let width = Width::int(bytes, false);
            let (source, target) = (
                self.access(from.0, offset, width, from.1),
                self.access(to.0, offset, width, to.1),
            );
            let value = self.emit(width.ty(), Op::Load(source));
            self.push(None, Op::Store(target, value));
        }
    }

    fn initialize(&mut self, local: Local, initializer: &Initializer<'a>) -> Place {
        for effect in initializer.prelude {
            self.effect(effect);
        }
        let (home, size) = (self.home(local), self.size(self.source.frame.locals[local].ty));
        let copied = initializer.template.map_or(0, |(_, size)| size);
        let stored: u64 = initializer
            .stores
            .iter()
            .filter(|(field, _)| field.bits.is_none())
            .map(|(field, _)| self.size(field.ty))
            .sum();
        if let Place::Memory(address) = home {
            if let Some((sym, size)) = initializer.template {
                self.copy(address, sym.into(), size);
            }
            let rest = self.displace(address, copied as i64);
            self.fill(rest, 0, if stored == size { 0 } else { size - copied });
        }
        for (field, value) in initializer.stores {
            let value = self.value(value);
            let place = if let Place::Memory(address) = home {
                self.field_place(address, field)
            } else {
                home
            };
            self.store(place, field.ty, value);
        }
        self.note_write(local);
        home
    }
}
