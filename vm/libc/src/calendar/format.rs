//! `strftime` in the "C" locale, with glibc's flags and field widths. It writes straight into the
//! guest's buffer, so the host holds no copy of a long format or result.

use super::Fields;
use crate::guest::{Guest, Outcome};
use alloc::format;

const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// The offsets of `tm_isdst`, `tm_gmtoff` and `tm_zone`.
const SUMMER_FIELD: u64 = 32;
const OFFSET_FIELD: u64 = 40;
const ZONE_FIELD: u64 = 48;
const FUEL_PER_CONVERSION: u64 = 16;

/// What programs of the first release import. Their local time is UTC.
pub fn strftime(
    guest: &mut Guest<'_>,
    buffer: u64,
    size: u64,
    format: u64,
    address: u64,
) -> Outcome<u64> {
    let time = Fields::read(guest, address)?.time();
    __svm_strftime(guest, buffer, size, format, address, time)
}

/// `time` is what `%s` prints.
pub fn __svm_strftime(
    guest: &mut Guest<'_>,
    buffer: u64,
    size: u64,
    format: u64,
    address: u64,
    time: i64,
) -> Outcome<u64> {
    let fields = Fields::read(guest, address)?;
    let format = Text::Guest { address: format, length: guest.length(format, u64::MAX)? };
    let mut writer = Writer { guest, address, fields, time, buffer, size, length: 0 };
    writer.format(format)?;
    let length = writer.length;
    if length >= size {
        return Ok(0);
    }
    guest.memory.write(buffer + length, 0u8)?;
    Ok(length)
}

#[derive(Clone, Copy)]
enum Text {
    Own(&'static str),
    Guest { address: u64, length: u64 },
}

impl Text {
    fn length(self) -> u64 {
        match self {
            Text::Own(text) => text.len() as u64,
            Text::Guest { length, .. } => length,
        }
    }
}

/// What a conversion stands for.
enum Piece {
    /// A value, its usual number of digits, and the flag that pads it by default.
    Number(i64, u64, u8),
    Text(Text),
    Format(&'static str),
    /// Minutes east of Greenwich.
    Offset(i64),
}

#[derive(Clone, Copy, Default)]
struct Spec {
    /// The last of the flags `-`, `_` and `0`.
    padding: Option<u8>,
    /// The flag `^`.
    capitals: bool,
    /// The flag `#`.
    other_case: bool,
    width: u64,
    /// `E` or `O`, which change nothing in this locale.
    modifier: Option<u8>,
}

struct Writer<'a, 'guest> {
    guest: &'a mut Guest<'guest>,
    /// Where the `struct tm` is.
    address: u64,
    fields: Fields,
    time: i64,
    buffer: u64,
    size: u64,
    /// The length of the result so far. Once that reaches `size`, nothing more is stored.
    length: u64,
}

impl Writer<'_, '_> {
    /// The byte at an index, or zero past the end.
    fn byte(&mut self, text: Text, index: u64) -> Outcome<u8> {
        self.guest.fuel += 1;
        Ok(match text {
            _ if index >= text.length() => 0,
            Text::Own(text) => text.as_bytes()[index as usize],
            Text::Guest { address, .. } => self.guest.memory.read(address + index)?,
        })
    }

    fn repeat(&mut self, byte: u8, count: u64) -> Outcome<()> {
        let start = self.buffer.wrapping_add(self.length);
        self.length = self.length.saturating_add(count);
        if self.length < self.size {
            self.guest.memory.bytes_mut(start, count)?.fill(byte);
            self.guest.fuel += count;
        }
        Ok(())
    }

    fn copy(&mut self, text: Text, start: u64, end: u64) -> Outcome<()> {
        for index in start..end {
            let byte = self.byte(text, index)?;
            self.repeat(byte, 1)?;
        }
        Ok(())
    }

    fn format(&mut self, format: Text) -> Outcome<()> {
        let mut index = 0;
        while index < format.length() && self.length < self.size {
            let start = index;
            let byte = self.byte(format, index)?;
            index += 1;
            if byte != b'%' {
                self.repeat(byte, 1)?;
                continue;
            }
            self.guest.fuel += FUEL_PER_CONVERSION;
            let spec = self.spec(format, &mut index)?;
            let letter = self.byte(format, index)?;
            index = format.length().min(index + 1);
            let result_start = self.length;
            let piece = if takes(letter, spec.modifier) { self.piece(letter)? } else { None };
            match piece {
                Some(piece) => self.write(piece, spec)?,
                // An unknown conversion is printed as it was written.
                None => {
                    self.pad(spec, index - start)?;
                    self.copy(format, start, index)?;
                }
            }
            self.change_case(result_start, letter, spec)?;
        }
        Ok(())
    }

    fn spec(&mut self, format: Text, index: &mut u64) -> Outcome<Spec> {
        let mut spec = Spec::default();
        loop {
            match self.byte(format, *index)? {
                flag @ (b'-' | b'_' | b'0') => spec.padding = Some(flag),
                b'^' => spec.capitals = true,
                b'#' => spec.other_case = true,
                _ => break,
            }
            *index += 1;
        }
        while let digit @ b'0'..=b'9' = self.byte(format, *index)? {
            spec.width = (10 * spec.width + u64::from(digit - b'0')).min(i32::MAX as u64);
            *index += 1;
        }
        if let modifier @ (b'E' | b'O') = self.byte(format, *index)? {
            spec.modifier = Some(modifier);
            *index += 1;
        }
        Ok(spec)
    }

    fn write(&mut self, piece: Piece, spec: Spec) -> Outcome<()> {
        match piece {
            Piece::Number(value, digits, padding) => self.number(value, digits, padding, spec),
            Piece::Text(text) => {
                self.pad(spec, text.length())?;
                self.copy(text, 0, text.length())
            }
            Piece::Format(inner) => {
                if spec.width > 0 {
                    // The padding comes first, so the text is made once just to measure it.
                    let start = self.length;
                    self.format(Text::Own(inner))?;
                    if self.length >= self.size {
                        return Ok(());
                    }
                    let length = core::mem::replace(&mut self.length, start) - start;
                    self.pad(spec, length)?;
                }
                self.format(Text::Own(inner))
            }
            Piece::Offset(minutes) => {
                self.pad(spec, 1)?;
                self.repeat(if minutes < 0 { b'-' } else { b'+' }, 1)?;
                self.number(minutes.abs() / 60 * 100 + minutes.abs() % 60, 4, b'0', spec)
            }
        }
    }

    /// Writes what brings a text of this length to the field's width.
    fn pad(&mut self, spec: Spec, length: u64) -> Outcome<()> {
        let filler = if spec.padding == Some(b'0') { b'0' } else { b' ' };
        self.repeat(filler, spec.width.saturating_sub(length))
    }

    fn number(&mut self, value: i64, digits: u64, usual_padding: u8, spec: Spec) -> Outcome<()> {
        let magnitude = format!("{}", value.unsigned_abs());
        let sign_length = u64::from(value < 0);
        let length = sign_length + magnitude.len() as u64;
        let missing = digits.max(spec.width).saturating_sub(length);
        let (spaces, zeros) = match spec.padding.unwrap_or(usual_padding) {
            b'-' => (spec.width.saturating_sub(length), 0),
            b'_' => (missing, 0),
            _ => (0, missing),
        };
        self.repeat(b' ', spaces)?;
        self.repeat(b'-', sign_length)?;
        self.repeat(b'0', zeros)?;
        for digit in magnitude.bytes() {
            self.repeat(digit, 1)?;
        }
        Ok(())
    }

    /// Applies the flags `^` and `#` to what was written from `start` on.
    fn change_case(&mut self, start: u64, letter: u8, spec: Spec) -> Outcome<()> {
        if self.length >= self.size {
            return Ok(());
        }
        let written =
            self.guest.memory.bytes_mut(self.buffer.wrapping_add(start), self.length - start)?;
        if letter == b'P' || spec.other_case && b"pZ".contains(&letter) {
            written.make_ascii_lowercase();
        } else if spec.capitals || spec.other_case && b"aAbBh".contains(&letter) {
            written.make_ascii_uppercase();
        }
        Ok(())
    }

    fn piece(&mut self, letter: u8) -> Outcome<Option<Piece>> {
        let Fields { second, minute, hour, day, month, year, weekday, day_of_year } = self.fields;
        let two_digits = |value| Piece::Number(value, 2, b'0');
        let plain = |value| Piece::Number(value, 1, b'0');
        let word = |word| Piece::Text(Text::Own(word));
        Ok(Some(match letter {
            b'a' => word(abbreviated(name(&WEEKDAYS, weekday))),
            b'A' => word(name(&WEEKDAYS, weekday)),
            b'b' | b'h' => word(abbreviated(name(&MONTHS, month))),
            b'B' => word(name(&MONTHS, month)),
            b'c' => Piece::Format("%a %b %e %H:%M:%S %Y"),
            b'C' => plain(year.div_euclid(100)),
            b'd' => two_digits(day),
            b'D' | b'x' => Piece::Format("%m/%d/%y"),
            b'e' => Piece::Number(day, 2, b'_'),
            b'F' => Piece::Format("%Y-%m-%d"),
            b'g' => two_digits(self.fields.iso_week().0.rem_euclid(100)),
            b'G' => plain(self.fields.iso_week().0),
            b'H' => two_digits(hour),
            b'I' => two_digits((hour + 11) % 12 + 1),
            b'j' => Piece::Number(day_of_year + 1, 3, b'0'),
            b'k' => Piece::Number(hour, 2, b'_'),
            b'l' => Piece::Number((hour + 11) % 12 + 1, 2, b'_'),
            b'm' => two_digits(month + 1),
            b'M' => two_digits(minute),
            b'n' => word("\n"),
            b'p' | b'P' => word(if hour < 12 { "AM" } else { "PM" }),
            b'r' => Piece::Format("%I:%M:%S %p"),
            b'R' => Piece::Format("%H:%M"),
            b's' => Piece::Number(self.time, 1, b'_'),
            b'S' => two_digits(second),
            b't' => word("\t"),
            b'T' | b'X' => Piece::Format("%H:%M:%S"),
            b'u' => plain((weekday + 6) % 7 + 1),
            b'U' => two_digits((day_of_year + 7 - weekday) / 7),
            b'V' => two_digits(self.fields.iso_week().1),
            b'w' => plain(weekday),
            b'W' => two_digits((day_of_year + 7 - (weekday + 6) % 7) / 7),
            b'y' => two_digits(year.rem_euclid(100)),
            b'Y' => plain(year),
            b'z' if self.guest.memory.read::<i32>(self.address + SUMMER_FIELD)? < 0 => {
                Piece::Format("")
            }
            b'z' => Piece::Offset(self.guest.memory.read::<i64>(self.address + OFFSET_FIELD)? / 60),
            b'Z' => match self.guest.memory.read(self.address + ZONE_FIELD)? {
                0 => word("UTC"),
                address => {
                    let length = self.guest.length(address, u64::MAX)?;
                    Piece::Text(Text::Guest { address, length })
                }
            },
            b'%' => word("%"),
            _ => return Ok(None),
        }))
    }
}

/// Whether a conversion can have this modifier.
fn takes(letter: u8, modifier: Option<u8>) -> bool {
    match modifier {
        None => true,
        Some(b'E') => b"cCnpPrRstTuxXyYzZ%".contains(&letter),
        Some(_) => !b"aAcDFxXY".contains(&letter),
    }
}

fn name(names: &[&'static str], index: i64) -> &'static str {
    usize::try_from(index).ok().and_then(|index| names.get(index)).unwrap_or(&"?")
}

fn abbreviated(name: &str) -> &str {
    name.get(..3).unwrap_or(name)
}
