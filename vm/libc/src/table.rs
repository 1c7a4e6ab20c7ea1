//! The table of host functions. It is built once and is not generic over the host's state, so a
//! host compiles only the one closure in [`imports`].

use crate::guest::{Failure, Guest, Outcome};
use crate::{
    Libc, calendar, chance, checked, files, heap, math, numbers, process, stdio, strings, threads,
    unicode,
};
use alloc::{borrow::Cow, boxed::Box, collections::BTreeMap, vec};
use once_cell::race::OnceBox;
use svc_check::protocol::{FUNCTION_PREFIX, THREAD_PREFIX};
use svm::{Error, GuestResult, GuestValue, Imports, LeafCall, Module, Signature};

pub type Run = dyn Fn(&mut Libc, &mut LeafCall<'_>) -> Result<u64, Error> + Send + Sync;

/// What any host call costs, beside the work that it charges for.
const FUEL_PER_CALL: u64 = 8;

#[derive(Default)]
pub struct Table(BTreeMap<Cow<'static, str>, (Signature, Box<Run>)>);

impl Table {
    /// Adds a function that gives -1 when it fails with an `errno`.
    pub fn add<Params>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        function: impl Function<Params>,
    ) {
        self.add_failing_with(u64::MAX, name.into(), function);
    }

    /// Adds a function that gives zero or a null pointer when it fails with an `errno`.
    pub fn add_or_null<Params>(&mut self, name: &'static str, function: impl Function<Params>) {
        self.add_failing_with(0, name.into(), function);
    }

    fn add_failing_with<Params, F: Function<Params>>(
        &mut self,
        failed: u64,
        name: Cow<'static, str>,
        function: F,
    ) {
        let run = move |libc: &mut Libc, call: &mut LeafCall<'_>| {
            #[cfg(feature = "std")]
            {
                libc.deadline = call.deadline();
            }
            let mut guest = Guest { memory: call.memory, libc, fuel: FUEL_PER_CALL };
            let result = match function.call(&mut guest, call.arguments) {
                Ok(word) => Ok(word),
                Err(failure) => recover(&mut guest, failure).map(|()| failed),
            };
            call.fuel = guest.fuel.saturating_add(core::mem::take(&mut guest.libc.fuel_owed));
            result
        };
        let earlier = self.0.insert(name, (F::signature(), Box::new(run)));
        debug_assert!(earlier.is_none(), "a host function is listed twice");
    }
}

/// Sets `errno`, unless the failure ends the guest.
#[cold]
#[inline(never)]
fn recover(guest: &mut Guest<'_>, failure: Failure) -> Result<(), Error> {
    match failure {
        Failure::Errno(errno) => Ok(guest.set_errno(errno)?),
        Failure::Stop(error) => Err(checked::as_fault(guest, *error)),
    }
}

fn table() -> &'static Table {
    static TABLE: OnceBox<Table> = OnceBox::new();
    TABLE.get_or_init(|| {
        let mut table = Table::default();
        calendar::list(&mut table);
        chance::list(&mut table);
        checked::list(&mut table);
        files::list(&mut table);
        heap::list(&mut table);
        math::list(&mut table);
        numbers::list(&mut table);
        process::list(&mut table);
        stdio::list(&mut table);
        strings::list(&mut table);
        threads::list(&mut table);
        unicode::list(&mut table);
        Box::new(table)
    })
}

/// The signature of a host function of the library.
pub fn host_signature(symbol: &str) -> Option<&'static Signature> {
    static THREAD_CALLS: OnceBox<Imports<()>> = OnceBox::new();
    if let Some((signature, _)) = table().0.get(symbol) {
        return Some(signature);
    }
    let thread_calls = THREAD_CALLS.get_or_init(|| {
        let mut imports = Imports::new();
        imports.define_thread_calls();
        Box::new(imports)
    });
    thread_calls.signature(symbol)
}

/// Whether a host function reads further arguments, to which its last parameter points. Each of
/// those is its own `v` form.
pub fn is_variadic(symbol: &str) -> bool {
    host_signature(&alloc::format!("v{symbol}")).is_some()
}

/// The functions that reach the world outside the guest, or the library's record of it. What the
/// others do depends on the guest's memory and heap alone, so a debugger can simply run them again.
pub fn outward_functions() -> impl Iterator<Item = (&'static str, &'static Signature, &'static Run)>
{
    let mut outward = Table::default();
    chance::list(&mut outward);
    files::list(&mut outward);
    process::list_outward(&mut outward);
    stdio::list(&mut outward);
    let is_for_strings = |name: &str| {
        let name = name.trim_start_matches(FUNCTION_PREFIX).trim_start_matches('v');
        ["sprintf", "snprintf", "swprintf", "sscanf", "swscanf"].contains(&name)
    };
    let entries = table()
        .0
        .iter()
        .filter(move |(name, _)| outward.0.contains_key(*name) && !is_for_strings(name));
    entries.map(|(name, (signature, run))| (&**name, signature, &**run))
}

/// The library's host functions, for instances whose state is or holds a [`Libc`]. A host can add
/// its own functions to them, or replace some.
pub fn imports<T: AsMut<Libc>>() -> Imports<T> {
    let mut imports = Imports::new();
    imports.define_thread_calls();
    for (name, entry) in &table().0 {
        define(&mut imports, name, entry);
    }
    imports
}

/// Those of the [`imports`] that one module needs, which takes less time.
pub fn imports_for<T: AsMut<Libc>>(module: &Module) -> Imports<T> {
    let mut imports = Imports::new();
    if module.imports().any(|(name, _)| name.starts_with(THREAD_PREFIX)) {
        imports.define_thread_calls();
    }
    for (name, _) in module.imports() {
        if let Some((name, entry)) = table().0.get_key_value(name) {
            define(&mut imports, name, entry);
        }
    }
    imports
}

fn define<T: AsMut<Libc>>(
    imports: &mut Imports<T>,
    name: &'static str,
    (signature, run): &'static (Signature, Box<Run>),
) {
    let run: &'static Run = &**run;
    imports.define_leaf(name, signature.clone(), move |state, call| run(state.as_mut(), call));
}

/// A function of the form `Fn(&mut Guest, A, B, …) -> Outcome<R>`.
pub trait Function<Params>: Send + Sync + 'static {
    fn signature() -> Signature;
    fn call(&self, guest: &mut Guest<'_>, words: &[u64]) -> Outcome<u64>;
}

macro_rules! function {
    ($($param:ident $position:tt),*) => {
        impl<F, R: GuestResult, $($param: GuestValue),*> Function<($($param,)*)> for F
        where
            F: Fn(&mut Guest<'_>, $($param),*) -> Outcome<R> + Send + Sync + 'static,
        {
            fn signature() -> Signature {
                Signature { params: vec![$($param::TYPE),*], result: R::RESULT }
            }

            #[inline]
            fn call(&self, guest: &mut Guest<'_>, _words: &[u64]) -> Outcome<u64> {
                self(guest, $($param::from_word(_words[$position])),*).map(R::into_result)
            }
        }
    };
}
function!();
function!(A 0);
function!(A 0, B 1);
function!(A 0, B 1, C 2);
function!(A 0, B 1, C 2, D 3);
function!(A 0, B 1, C 2, D 3, E 4);

/// Adds functions under their own names, and under any others that follow them.
macro_rules! list {
    ($table:ident.$add:ident: $($function:ident $(| $alias:ident)*),* $(,)?) => {$(
        $table.$add(stringify!($function), $function);
        $($table.$add(stringify!($alias), $function);)*
    )*};
}
pub(crate) use list;
