//! Compiles entries one at a time into a running instance. It has none of the commands of
//! `svc repl`, which need files and a terminal.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use svc_driver::Settings;
use svc_driver::live::{LiveLinker, PRELUDE_HEADERS};
use svc_front::session::{Addition, Answer, Entry, Guest, Origin, Radix, Refusal, Session};
use svc_ir::Arch;
use svc_libc::Libc;
use svm::{FunctionPointer, Imports, Instance};

use crate::{project, running};

pub struct Repl {
    session: Session,
    linker: LiveLinker,
    instance: Instance<Libc>,
    imports: Imports<Libc>,
    entries: usize,
}

impl Repl {
    pub fn new() -> Result<Repl> {
        let mut settings = Settings::new(Arch::Vm);
        settings.front.file_access = false;
        let session = Session::new(&settings.front);
        let (linker, imports) = (LiveLinker::new(settings), svc_libc::imports());
        let first = svm::Module::load(linker.first_module()?)?;
        let instance = Instance::new(&first, &imports, running::plain_libc(), &running::limits())?;
        let mut repl = Repl { session, linker, instance, imports, entries: 0 };
        let prelude: String =
            PRELUDE_HEADERS.iter().map(|name| format!("#include <{name}.h>\n")).collect();
        repl.add(entry("<prelude>", &prelude, Origin::Prelude))?;
        Ok(repl)
    }

    /// The answer is null if the text needs more lines.
    pub fn enter(&mut self, text: &str) -> Value {
        let name = format!("<entry {}>", self.entries + 1);
        let entry = entry(&name, text, Origin::Typed);
        let is_unfinished = matches!(self.session.compile(entry), Err(Refusal::Unfinished));
        self.session.take_diagnostics();
        if is_unfinished {
            return Value::Null;
        }
        self.entries += 1;
        let libc = self.instance.state_mut();
        *libc = std::mem::take(libc).output_limit(running::MOST_OUTPUT);
        let result = self.add(entry);
        let mut messages = project::render(&self.session.take_diagnostics());
        let mut value = String::new();
        match result {
            Ok(Some((answer, address))) => {
                self.session.keep_answer(&answer);
                value = self.session.show(&answer, address, Radix::Decimal, self).to_string();
            }
            Ok(None) => {}
            Err(error) => messages += &error.to_string(),
        }
        let output = running::output(self.instance.state_mut());
        json!({ "value": value, "messages": messages.trim_end(), "output": output })
    }

    /// Compiles, links and runs an entry, and gives the address of its value if it has one.
    fn add(&mut self, entry: Entry) -> Result<Option<(Answer, u64)>> {
        let Addition { module, steps, answer, .. } = match self.session.compile(entry) {
            Ok(addition) => addition,
            Err(Refusal::NeedsLength(expression)) => {
                let lengths = [entry.lengths, &[self.evaluate(entry.name, &expression)?]].concat();
                return self.add(Entry { lengths: &lengths, ..entry });
            }
            Err(Refusal::NeedsSplitting([first, second])) => {
                self.add(Entry { text: first.as_bytes(), ..entry })?;
                return self.add(Entry { text: second.as_bytes(), lengths: &[], ..entry });
            }
            Err(_) => bail!("The entry was not run."),
        };
        let installed = self.linker.install(module, &steps, &mut self.instance, &self.imports)?;
        self.session.commit();
        let functions = steps.iter().filter_map(|step| self.linker.address_of(step));
        let functions: Vec<u64> = installed.initializer.into_iter().chain(functions).collect();
        for (at, &function) in functions.iter().enumerate() {
            if let Err(error) = self.instance.call::<()>(FunctionPointer(function), ()) {
                let unfinished = functions.len() - at;
                self.session.note_failure(&steps[steps.len().saturating_sub(unfinished)..]);
                return Err(error.into());
            }
        }
        Ok(answer.and_then(|answer| self.linker.address_of(&answer.holder).map(|at| (answer, at))))
    }

    fn evaluate(&mut self, name: &str, expression: &str) -> Result<i64> {
        let answer = self.add(entry(name, &format!("(long)({expression})"), Origin::Internal))?;
        let bytes = answer.and_then(|(_, address)| self.bytes(address, 8)?.try_into().ok());
        bytes.map(i64::from_le_bytes).context("the array's length cannot be read")
    }
}

fn entry<'a>(name: &'a str, text: &'a str, origin: Origin) -> Entry<'a> {
    Entry { name, text: text.as_bytes(), origin, lengths: &[] }
}

impl Guest for Repl {
    fn bytes(&self, address: u64, size: u64) -> Option<&[u8]> {
        self.instance.memory().bytes(address, size).ok()
    }

    fn function_name(&self, pointer: u64) -> Option<&str> {
        self.linker.function_name(pointer)
    }
}
