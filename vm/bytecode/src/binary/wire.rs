//! The primitive encodings: LEB128 numbers, counted lists, strings and types.

use super::FormatError;
use crate::{Signature, Type};
use alloc::{string::String, vec::Vec};
use core::ops::Range;

pub type Result<T> = core::result::Result<T, FormatError>;

/// The code of "no result"; the types take the codes below it.
const NO_TYPE: u8 = Type::ALL.len() as u8;

#[derive(Default)]
pub struct Writer {
    pub bytes: Vec<u8>,
}

impl Writer {
    pub fn byte(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    pub fn unsigned(&mut self, value: impl Into<u64>) {
        let mut value = value.into();
        while value >= 0x80 {
            self.byte(value as u8 | 0x80);
            value >>= 7;
        }
        self.byte(value as u8);
    }

    /// Zigzag: the sign goes in the lowest bit.
    pub fn signed(&mut self, value: impl Into<i64>) {
        let value = value.into();
        self.unsigned(((value << 1) ^ (value >> 63)) as u64);
    }

    pub fn optional(&mut self, value: Option<u32>) {
        self.unsigned(value.map_or(0, |value| u64::from(value) + 1));
    }

    pub fn blob(&mut self, bytes: &[u8]) {
        self.unsigned(bytes.len() as u64);
        self.bytes.extend_from_slice(bytes);
    }

    /// Writes what `contents` writes, after its length.
    pub fn nested(&mut self, contents: impl FnOnce(&mut Writer)) {
        let mut inner = Writer::default();
        contents(&mut inner);
        self.blob(&inner.bytes);
    }

    pub fn list<T>(&mut self, items: &[T], mut item: impl FnMut(&mut Writer, &T)) {
        self.unsigned(items.len() as u64);
        for each in items {
            item(self, each);
        }
    }

    pub fn result_type(&mut self, ty: Option<Type>) {
        self.byte(ty.map_or(NO_TYPE, |ty| ty as u8));
    }

    pub fn signature(&mut self, signature: &Signature) {
        self.list(&signature.params, |out, &ty| out.byte(ty as u8));
        self.result_type(signature.result);
    }
}

/// Reads a part of a file. Errors give offsets from the start of the whole file.
pub struct Reader<'a> {
    /// The file, up to the end of the part.
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a [u8], part: Range<usize>) -> Self {
        Reader { bytes: &file[..part.end], offset: part.start }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.offset == self.bytes.len()
    }

    pub fn remaining(&self) -> usize {
        self.bytes.len() - self.offset
    }

    pub fn corrupt(&self, what: &'static str) -> FormatError {
        FormatError::Corrupt(self.offset, what)
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        let byte = *self.bytes.get(self.offset).ok_or(FormatError::Truncated(self.offset))?;
        self.offset += 1;
        Ok(byte)
    }

    pub fn take(&mut self, size: usize) -> Result<&'a [u8]> {
        let bytes = self.bytes[self.offset..]
            .get(..size)
            .ok_or(FormatError::Truncated(self.bytes.len()))?;
        self.offset += size;
        Ok(bytes)
    }

    #[inline]
    fn unsigned_long(&mut self) -> Result<u64> {
        match self.byte()? {
            small @ ..0x80 => Ok(small.into()),
            first => self.continue_unsigned(u64::from(first & 0x7f)),
        }
    }

    fn continue_unsigned(&mut self, mut value: u64) -> Result<u64> {
        for shift in (7..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 && (shift < 63 || byte <= 1) {
                return Ok(value);
            }
        }
        Err(self.corrupt("a number is too large"))
    }

    #[inline]
    pub fn narrow<T: TryFrom<U>, U>(&self, value: U) -> Result<T> {
        T::try_from(value).map_err(|_| self.corrupt("a number is out of range"))
    }

    #[inline]
    pub fn unsigned(&mut self) -> Result<u32> {
        let value = self.unsigned_long()?;
        self.narrow(value)
    }

    #[inline]
    pub fn signed(&mut self) -> Result<i64> {
        let zigzag = self.unsigned_long()?;
        Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// Reads a signed difference from `base`.
    #[inline]
    pub fn relative_to(&mut self, base: u32) -> Result<u32> {
        let value = self.signed()?.saturating_add(base.into());
        self.narrow(value)
    }

    pub fn optional(&mut self) -> Result<Option<u32>> {
        self.unsigned_long()?.checked_sub(1).map(|value| self.narrow(value)).transpose()
    }

    pub fn blob(&mut self) -> Result<&'a [u8]> {
        let size = self.unsigned()?;
        self.take(size as usize)
    }

    /// Skips a blob and says where in the file it lies.
    pub fn span(&mut self) -> Result<Range<usize>> {
        let size = self.blob()?.len();
        Ok(self.offset - size..self.offset)
    }

    pub fn string(&mut self) -> Result<String> {
        let bytes = self.blob()?;
        str::from_utf8(bytes).map(String::from).map_err(|_| self.corrupt("a name is not UTF-8"))
    }

    /// The list grows only as items are read, so a false count cannot make it large.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.unsigned()?).map(|_| item(self)).collect()
    }

    pub fn result_type(&mut self) -> Result<Option<Type>> {
        match self.byte()? {
            code @ ..=NO_TYPE => Ok(Type::ALL.get(usize::from(code)).copied()),
            _ => Err(self.corrupt("unknown type")),
        }
    }

    pub fn value_type(&mut self) -> Result<Type> {
        self.result_type()?.ok_or(self.corrupt("unknown type"))
    }

    pub fn signature(&mut self) -> Result<Signature> {
        Ok(Signature { params: self.list(Self::value_type)?, result: self.result_type()? })
    }
}
