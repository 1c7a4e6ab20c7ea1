//! The classes and cases of the characters beyond ASCII, by the rules of glibc's `C.UTF-8`.

use crate::guest::{Guest, Outcome};
use crate::table::{Table, list};
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Each question is a search or two in Unicode's tables.
const FUEL_PER_QUESTION: u64 = 24;

pub fn list(table: &mut Table) {
    list!(table.add: __svm_is_in_class, __svm_to_case, __svm_width);
}

/// The classes are numbered as `wctype` numbers them: in the order of their names, from one.
fn __svm_is_in_class(guest: &mut Guest<'_>, wide: u32, class: u32) -> Outcome<bool> {
    guest.fuel += FUEL_PER_QUESTION;
    let Some(c) = char::from_u32(wide) else { return Ok(false) };
    Ok(match class {
        1 => is_letter(c) || c.is_ascii_digit(),
        2 => is_letter(c),
        3 => c == '\t' || is_breaking_space(c),
        4 => is_control(c),
        5 => c.is_ascii_digit(),
        6 => is_visible(c),
        7 => c.is_lowercase() || to_upper(c) != c,
        8 => is_printable(c),
        9 => is_visible(c) && !is_letter(c) && !c.is_ascii_digit(),
        10 => is_breaking_space(c) || matches!(c, '\t'..='\r' | '\u{2028}' | '\u{2029}'),
        11 => c.is_uppercase() || to_lower(c) != c,
        12 => c.is_ascii_hexdigit(),
        _ => false,
    })
}

fn __svm_to_case(guest: &mut Guest<'_>, wide: u32, upper: u32) -> Outcome<u32> {
    guest.fuel += FUEL_PER_QUESTION;
    let Some(c) = char::from_u32(wide) else { return Ok(wide) };
    Ok(if upper != 0 { to_upper(c) } else { to_lower(c) }.into())
}

/// C allows only ten digits, so those of other scripts count as letters.
fn is_letter(c: char) -> bool {
    c.is_alphabetic() || !c.is_ascii() && c.general_category() == GeneralCategory::DecimalNumber
}

fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}

fn is_printable(c: char) -> bool {
    !is_control(c) && c.general_category() != GeneralCategory::Unassigned
}

fn is_visible(c: char) -> bool {
    is_printable(c) && !is_breaking_space(c)
}

fn is_breaking_space(c: char) -> bool {
    c.is_whitespace() && !is_control(c) && !matches!(c, '\u{a0}' | '\u{2007}' | '\u{202f}')
}

/// Only the dotted capital I becomes several characters, of which the first is the letter.
fn to_lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

fn to_upper(c: char) -> char {
    // Rust gives a Greek vowel with an iota below it two capitals. Unicode also has single ones.
    let distance_to_capital = match u32::from(c) {
        0x1f80..=0x1f87 | 0x1f90..=0x1f97 | 0x1fa0..=0x1fa7 => 8,
        0x1fb3 | 0x1fc3 | 0x1ff3 => 9,
        _ => 0,
    };
    let mut capitals = c.to_uppercase();
    let single = if capitals.len() == 1 { capitals.next() } else { None };
    single.or(char::from_u32(u32::from(c) + distance_to_capital)).unwrap_or(c)
}

/// The columns that a printable character takes.
fn __svm_width(_: &mut Guest<'_>, wide: u32) -> Outcome<i32> {
    let width = char::from_u32(wide).and_then(unicode_width::UnicodeWidthChar::width);
    Ok(width.map_or(-1, |columns| columns as i32))
}
