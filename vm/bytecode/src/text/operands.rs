//! Reads the operand of an instruction in U-code, resolving the names in it.

use super::tokens::{Reference, Result, Tokens};
use crate::opcodes::ImmediateSource;
use crate::{JumpTable, Label, Module, NamedAddress};
use alloc::{boxed::Box, collections::BTreeMap, format, string::String, vec::Vec};
use core::str::FromStr;

/// What the names in a text stand for.
#[derive(Default)]
pub struct Symbols {
    pub functions: BTreeMap<Reference, u32>,
    /// The address and size of each object that the text defines.
    pub objects: BTreeMap<String, (u32, u32)>,
    /// The place of each name among the module's named objects.
    pub object_numbers: BTreeMap<String, u32>,
    /// The number of the procedure being read.
    pub function: u32,
    /// The labels of the procedure being read.
    pub labels: BTreeMap<String, Label>,
}

impl Symbols {
    pub fn function(&self, reference: &Reference) -> Result<u32> {
        self.functions.get(reference).copied().ok_or_else(|| match reference {
            (name, Some(number)) => format!("there is no function `{name}#{number}`"),
            (name, None) => format!("there is no function `{name}`"),
        })
    }
}

pub struct OperandReader<'a, 'text> {
    pub tokens: &'a mut Tokens<'text>,
    pub symbols: &'a Symbols,
    pub module: &'a mut Module,
}

impl OperandReader<'_, '_> {
    /// A float in decimal, or its bits in hexadecimal.
    fn float_bits<F: FromStr, Bits: TryFrom<i128>>(
        &mut self,
        to_bits: fn(F) -> Bits,
    ) -> Result<Bits> {
        let mut ahead = *self.tokens;
        if ahead.eat("0x") {
            return self.tokens.integer();
        }
        let text = self.tokens.numeral()?;
        text.parse().map(to_bits).map_err(|_| format!("expected a float, found `{text}`"))
    }

    /// An integer of `bits` bits, written as signed or as unsigned.
    fn either_sign(&mut self, bits: u32) -> Result<i128> {
        let value: i128 = self.tokens.integer()?;
        let fits = (-(1 << (bits - 1))..1 << bits).contains(&value);
        if fits { Ok(value) } else { Err(format!("{value} does not fit in {bits} bits")) }
    }
}

impl ImmediateSource for OperandReader<'_, '_> {
    type Error = String;

    fn label(&mut self) -> Result<Label> {
        let name = self.tokens.word()?;
        self.symbols
            .labels
            .get(name)
            .copied()
            .ok_or_else(|| format!("there is no label `{name}` in this proc"))
    }

    fn table(&mut self) -> Result<Box<JumpTable>> {
        let mut targets = Vec::new();
        while !self.tokens.eat_keyword("else") {
            if self.tokens.is_empty() {
                return Err(self.tokens.expected("`else` and a default label"));
            }
            targets.push(self.label()?);
        }
        Ok(Box::new(JumpTable { targets, default: self.label()? }))
    }

    fn function(&mut self) -> Result<u32> {
        self.symbols.function(&self.tokens.reference()?)
    }

    fn signature(&mut self) -> Result<u32> {
        if self.tokens.at_number() {
            return self.tokens.integer();
        }
        Ok(self.module.intern_signature(self.tokens.signature()?))
    }

    fn number(&mut self) -> Result<u32> {
        self.tokens.integer()
    }

    /// Zero if left out, as the offset of a load or store usually is.
    fn int(&mut self) -> Result<i32> {
        if self.tokens.is_empty() { Ok(0) } else { Ok(self.either_sign(32)? as i32) }
    }

    /// A number, or the name of an object, for its address, and perhaps an offset.
    fn long(&mut self) -> Result<i64> {
        if self.tokens.at_number() {
            return Ok(self.either_sign(64)? as i64);
        }
        let name = self.tokens.name()?;
        let known = self.symbols.object_numbers.get(&name);
        let object = *known.ok_or_else(|| format!("there is no object `{name}`"))?;
        let has_offset = self.tokens.eat("+") || self.tokens.at_number();
        let offset: i64 = if has_offset { self.tokens.integer()? } else { 0 };
        let debug = &mut self.module.debug;
        let value = offset.wrapping_add(debug.objects[object as usize].address.into());
        if let Ok(address) = u32::try_from(value) {
            debug.addresses.push(NamedAddress { function: self.symbols.function, address, object });
        }
        Ok(value)
    }

    fn float(&mut self) -> Result<u32> {
        self.float_bits(f32::to_bits)
    }

    fn double(&mut self) -> Result<u64> {
        self.float_bits(f64::to_bits)
    }
}
