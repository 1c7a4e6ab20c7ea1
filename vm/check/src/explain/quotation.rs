//! Finds the expression that an access is written as, from its line and the column of its operator.

/// A longer one would crowd the message, and the line is shown anyway.
const LONGEST: usize = 40;

fn is_name_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The object that the operator at `column` reads or writes. There is none inside a macro.
pub fn accessed_object(line: &str, column: u32) -> Option<&str> {
    let (bytes, at) = (line.as_bytes(), (column as usize).checked_sub(1)?);
    let (start, end) = match bytes.get(at..)? {
        [b'[', ..] => (operand_start(bytes, at)?, after_brackets(bytes, at)?),
        [b'.', ..] => (operand_start(bytes, at)?, after_name(bytes, at + 1)),
        [b'-', b'>', ..] => (operand_start(bytes, at)?, after_name(bytes, at + 2)),
        [b'=', ..] | [_, b'=', ..] | [b'+', b'+', ..] | [b'-', b'-', ..]
            if !is_name_part(bytes[at]) =>
        {
            let end = line.get(..at)?.trim_end().len();
            let start = operand_start(bytes, end)?;
            (line.get(..start)?.trim_end_matches('*').len(), end)
        }
        [b'*', ..] => (at, operand_end(bytes, at)?),
        _ => return None,
    };
    line.get(start..end).filter(|text| text.len() <= LONGEST && text.contains(['[', '*', '>']))
}

fn after_name(bytes: &[u8], start: usize) -> usize {
    start + bytes[start..].iter().take_while(|&&byte| is_name_part(byte)).count()
}

fn after_brackets(bytes: &[u8], open: usize) -> Option<usize> {
    let mut depth = 0;
    for (at, byte) in bytes.iter().enumerate().skip(open) {
        match byte {
            b'(' | b'[' => depth += 1,
            b')' | b']' if depth == 1 => return Some(at + 1),
            b')' | b']' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Where the chain of names, subscripts, calls and members begins that ends at `end`.
fn operand_start(bytes: &[u8], end: usize) -> Option<usize> {
    let (mut start, mut depth) = (end, 0);
    loop {
        start -= match bytes[..start] {
            [.., b')' | b']'] => {
                // A bracket before a name closes a cast or a condition.
                if depth == 0 && start < end && is_name_part(bytes[start]) {
                    break;
                }
                depth += 1;
                1
            }
            [.., b'(' | b'['] if depth > 0 => {
                depth -= 1;
                1
            }
            [.., b'-', b'>'] => 2,
            [.., b'+', b'+'] | [.., b'-', b'-'] if start == end => 2,
            [.., byte] if depth > 0 || is_name_part(byte) || byte == b'.' => 1,
            _ => break,
        };
    }
    (depth == 0 && start < end && !matches!(bytes[start], b'.' | b'-' | b'[')).then_some(start)
}

/// Where the operand of the `*` at `star` ends. One that begins with a cast is not followed.
fn operand_end(bytes: &[u8], star: usize) -> Option<usize> {
    let mut end = star + bytes[star..].iter().take_while(|&&byte| byte == b'*').count();
    if !is_name_part(*bytes.get(end)?) {
        return None;
    }
    loop {
        end = match bytes[end..] {
            [b'(' | b'[', ..] => after_brackets(bytes, end)?,
            [b'-', b'>' | b'-', ..] | [b'+', b'+', ..] => end + 2,
            [byte, ..] if is_name_part(byte) || byte == b'.' => end + 1,
            _ => return Some(end),
        };
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_the_object_of_each_operator() {
        for (marked, expected) in [
            ("if (rows@[f(i)][2] > 0)", Some("rows[f(i)]")),
            ("n = (int)list->items[i]@->next;", Some("list->items[i]->next")),
            ("if (done) *out++ @= 0;", Some("*out++")),
            ("table[slot].sum @+= amount;", Some("table[slot].sum")),
            ("counts[i]@++;", Some("counts[i]")),
            ("total += 2 * @*best;", Some("*best")),
            ("return @*(double *)a;", None),
            ("@SWAP(a[i], a[j]);", None),
            ("    @->next;", None),
        ] {
            let column = marked.find('@').unwrap() as u32 + 1;
            assert_eq!(super::accessed_object(&marked.replace('@', ""), column), expected);
        }
    }
}
