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

/// The handlers so far, in the order of their numbers.
#[derive(Default)]
struct Trie {
    handlers: Vec<Handler>,
    /// The number of each handler, by its key.
    numbers: HashMap<u64, u16>,
}

/// The lists of symbols that each name stands for.
type Sets = HashMap<String, Vec<Vec<Symbol>>>;

pub fn handler_table(catalogue: &str) -> String {
    let mut sets = Sets::new();
    for &symbol in Symbol::ALL {
        sets.insert(format!("{symbol:?}"), vec![vec![symbol]]);
    }
    let mut trie = Trie::default();
    for line in catalogue.lines().filter(|line| line.starts_with(char::is_alphabetic)) {
        if let Some((name, members)) = line.split_once('=') {
            let members = expand(members, &sets);
            sets.insert(name.trim().into(), members);
        } else {
            trie.add_sequences(line, &sets);
        }
    }
    render(&trie.handlers)
}

/// Every list of symbols that a pattern stands for: any of its `,` parts, each word by any of its
/// `|` parts.
fn expand(pattern: &str, sets: &Sets) -> Vec<Vec<Symbol>> {
    let mut all = Vec::new();
    for words in pattern.split(',') {
        let mut lists = vec![Vec::new()];
        for word in words.split_whitespace() {
            lists = followed_by(&lists, word, sets);
        }
        all.extend(lists);
    }
    all
}

/// Each of the lists with each ending that a word stands for.
fn followed_by(lists: &[Vec<Symbol>], word: &str, sets: &Sets) -> Vec<Vec<Symbol>> {
    let mut longer = Vec::new();
    for list in lists {
        for name in word.split('|') {
            let Some(endings) = sets.get(name) else {
                panic!("the catalogue does not define `{name}`");
            };
            for ending in endings {
                longer.push([&list[..], ending].concat());
            }
        }
    }
    longer
}

impl Trie {
    /// Adds a handler for every sequence of steps that a line stands for, and for every start of
    /// one.
    fn add_sequences(&mut self, line: &str, sets: &Sets) {
        let mut prefixes = vec![None];
        for step in line.split(';') {
            let forms = expand(step, sets);
            let mut longer = Vec::new();
            for prefix in prefixes {
                for symbols in &forms {
                    longer.push(Some(self.find_or_add(prefix, symbols)));
                }
            }
            prefixes = longer;
        }
    }

    /// The number of the handler that does the steps of `prefix`, and then one more.
    fn find_or_add(&mut self, prefix: Option<u16>, symbols: &[Symbol]) -> u16 {
        let key = form::key(prefix, Form::of(symbols));
        if let Some(&number) = self.numbers.get(&key) {
            return number;
        }
        let parameters: Vec<_> = symbols[1..].iter().map(|symbol| format!("{symbol:?}")).collect();
        let mut steps = format!("{:?}<{}>", symbols[0], parameters.join(", "));
        if let Some(prefix) = prefix {
            let earlier = &mut self.handlers[usize::from(prefix)];
            earlier.has_longer = true;
            steps = format!("({}, {steps})", earlier.steps);
        }
        assert!(self.handlers.len() < form::MAX_HANDLERS, "the catalogue is too large");
        let number = self.handlers.len() as u16;
        self.handlers.push(Handler { key, steps, has_longer: false });
        self.numbers.insert(key, number);
        number
    }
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
