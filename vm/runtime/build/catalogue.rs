//! Expands `catalogue.txt` into a trie of handlers, in which each is found by the handler of its
//! earlier steps and the form of its last.

use crate::form::{self, Form, Symbol};
use std::collections::HashMap;

/// The rest of the catalogue only buys speed, at the price of build time.
pub const OPTIMIZED_ONLY: &str = "[optimized builds]";

struct Handler {
    key: u64,
    /// The Rust type of its steps.
    steps: String,
    has_longer: bool,
}

pub fn handler_table(catalogue: &str) -> String {
    let mut sets: HashMap<_, _> =
        Symbol::ALL.iter().map(|&symbol| (format!("{symbol:?}"), vec![vec![symbol]])).collect();
    let (mut handlers, mut numbers) = (Vec::<Handler>::new(), HashMap::new());
    for line in catalogue.lines().filter(|line| line.starts_with(char::is_alphabetic)) {
        if let Some((name, members)) = line.split_once('=') {
            let members = expand(members, &sets);
            sets.insert(name.trim().into(), members);
            continue;
        }
        let mut prefixes = vec![None];
        for step in line.split(';') {
            let forms = expand(step, &sets);
            let pairs =
                prefixes.iter().flat_map(|&prefix| forms.iter().map(move |form| (prefix, form)));
            let add = |(prefix, symbols): (Option<u16>, &Vec<Symbol>)| {
                let key = form::key(prefix, symbols.iter().copied().fold(Form::EMPTY, Form::with));
                Some(
                    *numbers
                        .entry(key)
                        .or_insert_with(|| add_handler(&mut handlers, key, prefix, symbols)),
                )
            };
            prefixes = pairs.map(add).collect();
        }
    }
    render(&handlers)
}

/// Every list of symbols that a pattern stands for: any of its `,` parts, each word by any of its
/// `|` parts.
fn expand(pattern: &str, sets: &HashMap<String, Vec<Vec<Symbol>>>) -> Vec<Vec<Symbol>> {
    let set = |name: &str| {
        sets.get(name).unwrap_or_else(|| panic!("the catalogue does not define `{name}`"))
    };
    let product = |words: &str| {
        words.split_whitespace().fold(vec![vec![]], |lists: Vec<Vec<Symbol>>, word| {
            let endings: Vec<_> = word.split('|').flat_map(set).collect();
            lists
                .iter()
                .flat_map(|list| endings.iter().map(move |ending| [&list[..], ending].concat()))
                .collect()
        })
    };
    pattern.split(',').flat_map(product).collect()
}

fn add_handler(
    handlers: &mut Vec<Handler>,
    key: u64,
    prefix: Option<u16>,
    symbols: &[Symbol],
) -> u16 {
    let parameters: Vec<_> = symbols[1..].iter().map(|symbol| format!("{symbol:?}")).collect();
    let mut steps = format!("{:?}<{}>", symbols[0], parameters.join(", "));
    if let Some(earlier) = prefix.map(|number| &mut handlers[usize::from(number)]) {
        earlier.has_longer = true;
        steps = format!("({}, {steps})", earlier.steps);
    }
    assert!(handlers.len() < form::MAX_HANDLERS, "the catalogue is too large");
    handlers.push(Handler { key, steps, has_longer: false });
    handlers.len() as u16 - 1
}

fn render(handlers: &[Handler]) -> String {
    let mut buckets = vec![form::VACANT; (2 * handlers.len()).next_power_of_two()];
    for (number, handler) in (0..).zip(handlers) {
        let vacant =
            form::probe(handler.key, buckets.len()).find(|&bucket| buckets[bucket] == form::VACANT);
        buckets[vacant.expect("half of the buckets stay vacant")] = number;
    }
    let keys: Vec<_> = handlers.iter().map(|handler| handler.key).collect();
    let has_longer: Vec<_> = handlers.iter().map(|handler| handler.has_longer).collect();
    let functions: Vec<_> =
        handlers.iter().map(|handler| format!("<{}>::handler,\n", handler.steps)).collect();
    let count = handlers.len();
    format!(
        "static BUCKETS: [u16; {}] = {buckets:?};\nstatic KEYS: [u64; {count}] = {keys:?};\n\
         static HAS_LONGER: [bool; {count}] = {has_longer:?};\nstatic HANDLERS: [Handler; {count}] = [\n{}];\n",
        buckets.len(),
        functions.concat()
    )
}
