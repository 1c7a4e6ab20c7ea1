//! The operands that all architectures share. They are generic over the register `R`, so that the
//! same instructions hold a compiler's virtual registers and a machine's real ones.

/// A real register, by its number in the architecture. The floating-point ones start at 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reg(pub u8);

impl Reg {
    pub const fn float(number: u8) -> Reg {
        Reg(32 + number)
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        self.0 >= 32
    }

    /// Its bit in a set of registers.
    #[inline]
    pub const fn bit(self) -> u64 {
        1 << self.0
    }
}

/// A place in the program, whose address is not known yet. The crate's user gives out the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// One that the linker sees.
    Global(u32),
    /// A label of the current function.
    Local(u32),
}

/// The memory at `base + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory<R = Reg> {
    pub base: Base<R>,
    /// The scale is 1, 2, 4 or 8. Only x86-64 has an index, and never beside a symbol.
    pub index: Option<(R, u8)>,
    pub offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base<R = Reg> {
    None,
    Reg(R),
    /// It is reached relative to the instruction, so the code runs at any address.
    Symbol(Symbol),
}

/// An operand that may be a register or memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place<R = Reg> {
    Reg(R),
    Memory(Memory<R>),
}

impl<R> Memory<R> {
    #[inline]
    pub const fn at(base: R, offset: i32) -> Self {
        Memory { base: Base::Reg(base), index: None, offset }
    }

    #[inline]
    pub const fn of(symbol: Symbol, offset: i32) -> Self {
        Memory { base: Base::Symbol(symbol), index: None, offset }
    }
}

impl<R: Copy + PartialEq> Place<R> {
    /// Whether writing to `reg` would change what this operand means.
    pub fn depends_on(self, reg: R) -> bool {
        match self {
            Place::Reg(own) => own == reg,
            Place::Memory(memory) => {
                memory.base == Base::Reg(reg) || memory.index.is_some_and(|index| index.0 == reg)
            }
        }
    }
}

impl<R> From<Memory<R>> for Place<R> {
    #[inline]
    fn from(memory: Memory<R>) -> Self {
        Place::Memory(memory)
    }
}

impl<R> From<R> for Place<R> {
    #[inline]
    fn from(reg: R) -> Self {
        Place::Reg(reg)
    }
}

/// What an instruction does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// It is read and then written.
    Update,
}

/// Hears how an instruction uses each register, and gives another to take its place. All the reads
/// of one instruction come before its writes.
///
/// An allocator learns its constraints this way, and later puts in the places that it has chosen.
pub trait Operands<R> {
    type Reg;

    fn register(&mut self, reg: R, access: Access) -> Self::Reg;

    /// Hears of a register that is read, and that eight bytes of memory could stand in for.
    fn anywhere(&mut self, reg: R) -> Place<Self::Reg> {
        Place::Reg(self.register(reg, Access::Read))
    }

    /// Hears of the base of an address. A different base may need a different offset.
    fn base(&mut self, reg: R, offset: i32) -> (Self::Reg, i32) {
        (self.register(reg, Access::Read), offset)
    }

    /// The symbol that the base of an address has stood for, if it is no register after all.
    fn symbol(&mut self, _base: &R) -> Option<Symbol> {
        None
    }

    /// Hears of a register that the instruction uses without naming it.
    fn implicit(&mut self, _reg: Reg, _access: Access) {}

    fn read(&mut self, reg: R) -> Self::Reg {
        self.register(reg, Access::Read)
    }

    fn write(&mut self, reg: R) -> Self::Reg {
        self.register(reg, Access::Write)
    }

    fn memory(&mut self, memory: Memory<R>) -> Memory<Self::Reg> {
        let (base, offset) = match memory.base {
            Base::None => (Base::None, memory.offset),
            Base::Symbol(symbol) => (Base::Symbol(symbol), memory.offset),
            Base::Reg(reg) if let Some(symbol) = self.symbol(&reg) => {
                (Base::Symbol(symbol), memory.offset)
            }
            Base::Reg(reg) => {
                let (reg, offset) = self.base(reg, memory.offset);
                (Base::Reg(reg), offset)
            }
        };
        let index = memory.index.map(|(index, scale)| (self.read(index), scale));
        Memory { base, index, offset }
    }

    fn place(&mut self, place: Place<R>, access: Access) -> Place<Self::Reg> {
        match place {
            Place::Reg(reg) if access == Access::Read => self.anywhere(reg),
            Place::Reg(reg) => Place::Reg(self.register(reg, access)),
            Place::Memory(memory) => Place::Memory(self.memory(memory)),
        }
    }
}
