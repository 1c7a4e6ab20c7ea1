//! The Gregorian calendar in UTC. The C half adds the time zone.

mod format;

use crate::errno::Errno;
use crate::guest::{Guest, Outcome};
use crate::table::{Table, list};
use format::{__svm_strftime, strftime};

const DAY: i64 = 24 * 60 * 60;
/// Finding a year and its month takes a dozen divisions or so.
const FUEL_PER_DATE: u64 = 32;

pub fn list(table: &mut Table) {
    list!(table.add: __svm_gmtime, __svm_timegm, __svm_strftime, strftime);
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
    guest.fuel += FUEL_PER_DATE;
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
