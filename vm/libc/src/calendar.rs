//! The Gregorian calendar in UTC, and `strftime`.

use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use crate::table::{Table, list};
use alloc::{format, string::String, vec::Vec};

const DAY: i64 = 24 * 60 * 60;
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
/// The offsets of `tm_gmtoff` and `tm_zone`, which follow nine `int`s.
const OFFSET_FIELD: u64 = 40;
const ZONE_FIELD: u64 = 48;

pub fn list(table: &mut Table) {
    list!(table.add: __svm_gmtime, __svm_timegm, strftime);
}

/// A `struct tm`, with the year in full. Any field may be out of its range.
struct Fields {
    second: i64,
    minute: i64,
    hour: i64,
    day: i64,
    month: i64,
    year: i64,
    weekday: i64,
    day_of_year: i64,
}

/// The days from 1970 to the first of a month, counted from zero.
fn days_before(year: i64, month: i64) -> i64 {
    // In years that start in March, the leap day comes last.
    let (year, month) = (year + (month - 2).div_euclid(12), (month - 2).rem_euclid(12));
    365 * year + year.div_euclid(4) - year.div_euclid(100)
        + year.div_euclid(400)
        + (153 * month + 2) / 5
        - 719_468
}

impl Fields {
    fn read(guest: &Guest<'_>, address: u64) -> Outcome<Fields> {
        let (words, _) = guest.memory.bytes(address, 32)?.as_chunks();
        let [second, minute, hour, day, month, year, weekday, day_of_year] =
            core::array::from_fn(|index| i32::from_le_bytes(words[index]).into());
        Ok(Fields { second, minute, hour, day, month, year: year + 1900, weekday, day_of_year })
    }

    fn of(time: i64) -> Fields {
        let (days, seconds) = (time.div_euclid(DAY), time.rem_euclid(DAY));
        let estimate = 1970 + (days * 400).div_euclid(146_097);
        let year = (estimate - 1..=estimate + 1)
            .rfind(|&year| days_before(year, 0) <= days)
            .unwrap_or(estimate);
        let month = (0..12).rfind(|&month| days_before(year, month) <= days).unwrap_or(0);
        Fields {
            second: seconds % 60,
            minute: seconds / 60 % 60,
            hour: seconds / 3600,
            day: days - days_before(year, month) + 1,
            month,
            year,
            weekday: (days + 4).rem_euclid(7),
            day_of_year: days - days_before(year, 0),
        }
    }

    fn time(&self) -> i64 {
        (days_before(self.year, self.month) + self.day - 1) * DAY
            + self.hour * 3600
            + self.minute * 60
            + self.second
    }

    /// The year and week of ISO 8601, in which a week belongs to the year of its Thursday.
    fn iso_week(&self) -> (i64, i64) {
        let thursday =
            days_before(self.year, 0) + self.day_of_year + 3 - (self.weekday + 6).rem_euclid(7);
        let thursday = Fields::of(thursday * DAY);
        (thursday.year, thursday.day_of_year / 7 + 1)
    }
}

fn __svm_gmtime(guest: &mut Guest<'_>, time: i64, address: u64) -> Outcome<i32> {
    let Fields { second, minute, hour, day, month, year, weekday, day_of_year } = Fields::of(time);
    let year = i32::try_from(year - 1900).map_err(|_| Errno::EOVERFLOW)?.into();
    let fields = [second, minute, hour, day, month, year, weekday, day_of_year, 0, 0, 0, 0];
    guest
        .memory
        .write_bytes(address, fields.map(|field| (field as i32).to_le_bytes()).as_flattened())?;
    Ok(0)
}

fn __svm_timegm(guest: &mut Guest<'_>, address: u64) -> Outcome<i64> {
    Ok(Fields::read(guest, address)?.time())
}

fn strftime(
    guest: &mut Guest<'_>,
    buffer: u64,
    size: u64,
    format: u64,
    address: u64,
) -> Outcome<u64> {
    let format = guest.string(format)?;
    let limit = size.min(guest.memory.size());
    let mut writer =
        Writer { fields: Fields::read(guest, address)?, guest, address, text: Vec::new(), limit };
    writer.format(&format)?;
    let text = writer.text;
    guest.fuel += (format.len() + text.len()) as u64;
    if text.len() as u64 >= size {
        return Ok(0);
    }
    guest.write_string(buffer, &text)?;
    Ok(text.len() as u64)
}

struct Writer<'a, 'guest> {
    guest: &'a mut Guest<'guest>,
    address: u64,
    fields: Fields,
    text: Vec<u8>,
    limit: u64,
}

enum Piece {
    /// A value, its usual width and what pads it.
    Number(i64, usize, u8),
    Text(Vec<u8>),
    Format(&'static str),
}

impl Writer<'_, '_> {
    fn format(&mut self, mut format: &[u8]) -> Outcome<()> {
        while let Some((&byte, rest)) =
            format.split_first().filter(|_| self.text.len() as u64 <= self.limit)
        {
            let flag_count =
                rest.iter().take_while(|flag| b"-_0^EO".contains(flag)).take(3).count();
            let (flags, rest) = rest.split_at(flag_count);
            let piece = if let (b'%', Some(&letter)) = (byte, rest.first()) {
                self.piece(letter)?
            } else {
                None
            };
            let start = self.text.len();
            format = if piece.is_some() { &rest[1..] } else { &format[1..] };
            match piece {
                None => self.text.push(byte),
                Some(Piece::Number(value, width, padding)) => {
                    self.text.extend(number(value, width, padding, flags).bytes())
                }
                Some(Piece::Text(text)) => self.text.extend(text),
                Some(Piece::Format(inner)) => self.format(inner.as_bytes())?,
            }
            if byte == b'%' && flags.contains(&b'^') {
                self.text[start..].make_ascii_uppercase();
            }
        }
        Ok(())
    }

    fn piece(&mut self, letter: u8) -> Outcome<Option<Piece>> {
        let Fields { second, minute, hour, day, month, year, weekday, day_of_year } = self.fields;
        let name = |names: &[&str], index: i64, length: usize| {
            let name =
                usize::try_from(index).ok().and_then(|index| names.get(index)).unwrap_or(&"?");
            Piece::Text(name.bytes().take(length).collect())
        };
        let two_digits = |value| Piece::Number(value, 2, b'0');
        Ok(Some(match letter {
            b'a' => name(&WEEKDAYS, weekday, 3),
            b'A' => name(&WEEKDAYS, weekday, usize::MAX),
            b'b' | b'h' => name(&MONTHS, month, 3),
            b'B' => name(&MONTHS, month, usize::MAX),
            b'c' => Piece::Format("%a %b %e %H:%M:%S %Y"),
            b'C' => two_digits(year.div_euclid(100)),
            b'd' => two_digits(day),
            b'D' | b'x' => Piece::Format("%m/%d/%y"),
            b'e' => Piece::Number(day, 2, b'_'),
            b'F' => Piece::Format("%Y-%m-%d"),
            b'g' => two_digits(self.fields.iso_week().0.rem_euclid(100)),
            b'G' => Piece::Number(self.fields.iso_week().0, 1, b'0'),
            b'H' => two_digits(hour),
            b'I' => two_digits((hour + 11) % 12 + 1),
            b'j' => Piece::Number(day_of_year + 1, 3, b'0'),
            b'k' => Piece::Number(hour, 2, b'_'),
            b'l' => Piece::Number((hour + 11) % 12 + 1, 2, b'_'),
            b'm' => two_digits(month + 1),
            b'M' => two_digits(minute),
            b'n' => Piece::Format("\n"),
            b'p' => Piece::Format(if hour < 12 { "AM" } else { "PM" }),
            b'P' => Piece::Format(if hour < 12 { "am" } else { "pm" }),
            b'r' => Piece::Format("%I:%M:%S %p"),
            b'R' => Piece::Format("%H:%M"),
            b's' => Piece::Number(self.fields.time(), 1, b'0'),
            b'S' => two_digits(second),
            b't' => Piece::Format("\t"),
            b'T' | b'X' => Piece::Format("%H:%M:%S"),
            b'u' => Piece::Number((weekday + 6) % 7 + 1, 1, b'0'),
            b'U' => two_digits((day_of_year + 7 - weekday) / 7),
            b'V' => two_digits(self.fields.iso_week().1),
            b'w' => Piece::Number(weekday, 1, b'0'),
            b'W' => two_digits((day_of_year + 7 - (weekday + 6) % 7) / 7),
            b'y' => two_digits(year.rem_euclid(100)),
            b'Y' => Piece::Number(year, 1, b'0'),
            b'z' => {
                let minutes = self.guest.memory.read::<i64>(self.address + OFFSET_FIELD)? / 60;
                Piece::Text(format!("{:+05}", minutes / 60 * 100 + minutes % 60).into())
            }
            b'Z' => match self.guest.memory.read(self.address + ZONE_FIELD)? {
                0 => Piece::Format("UTC"),
                zone => Piece::Text(self.guest.string(zone)?),
            },
            b'%' => Piece::Format("%"),
            _ => return Ok(None),
        }))
    }
}

fn number(value: i64, width: usize, padding: u8, flags: &[u8]) -> String {
    match flags.iter().rfind(|flag| b"-_0".contains(flag)).unwrap_or(&padding) {
        b'-' => format!("{value}"),
        b'_' => format!("{value:width$}"),
        _ => format!("{value:0width$}"),
    }
}
