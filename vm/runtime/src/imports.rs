//! The functions that a host offers to guests.

use crate::value::for_each_arity;
use crate::watch::Deadline;
use crate::{Caller, Error, GuestResult, GuestValue, Memory, Module, Signature, Value};
use alloc::{borrow::Cow, collections::BTreeMap, sync::Arc, vec, vec::Vec};
use core::fmt;

type General<T> = dyn Fn(&mut Caller<'_, T>) -> Result<u64, Error> + Send + Sync;
type Leaf<T> = dyn Fn(&mut T, &mut LeafCall<'_>) -> Result<u64, Error> + Send + Sync;

/// A host function, which gives its result as a word.
pub(crate) enum Host<T> {
    General(Arc<General<T>>),
    Leaf(Arc<Leaf<T>>),
}

impl<T> Clone for Host<T> {
    fn clone(&self) -> Self {
        match self {
            Host::General(function) => Host::General(function.clone()),
            Host::Leaf(function) => Host::Leaf(function.clone()),
        }
    }
}

/// What a function defined with [`Imports::define_leaf`] works on.
#[derive(Debug)]
#[non_exhaustive]
pub struct LeafCall<'a> {
    /// The guest's memory.
    pub memory: &'a mut Memory,
    /// A word for each argument, with the value in its low bits. More words may follow.
    pub arguments: &'a [u64],
    /// The fuel to take for the call, which starts at zero.
    pub fuel: u64,
    /// Cleared if the import turns out to be of the general kind, and so has not been called.
    pub(crate) is_leaf: bool,
    #[cfg_attr(not(feature = "std"), expect(dead_code, reason = "there is no clock"))]
    pub(crate) deadline: &'a Deadline,
}

#[cfg(feature = "std")]
impl LeafCall<'_> {
    /// When the guest's call [runs out of time](crate::Options::timeout). A function that waits
    /// should not wait beyond it.
    #[inline]
    pub fn deadline(&self) -> Option<std::time::Instant> {
        self.deadline.0
    }
}

/// Rust functions by the names that modules import them under. `T` is the state that each instance
/// gives them. One set serves any number of instances.
pub struct Imports<T> {
    functions: BTreeMap<Cow<'static, str>, (Signature, Host<T>)>,
}

impl<T> Imports<T> {
    /// A set with no functions.
    pub fn new() -> Self {
        Imports { functions: BTreeMap::new() }
    }

    /// Defines or replaces a function. Its signature comes from the closure's parameter and result
    /// types.
    pub fn define<Params, F>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        function: F,
    ) -> &mut Self
    where
        F: HostFunction<T, Params>,
    {
        self.insert(
            name.into(),
            F::signature(),
            Host::General(Arc::new(move |caller| function.call(caller))),
        )
    }

    /// Defines or replaces a function that never calls back into the guest, which makes it the
    /// cheapest kind to call. It gives its result in the low bits of a word.
    pub fn define_leaf(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        signature: Signature,
        function: impl Fn(&mut T, &mut LeafCall<'_>) -> Result<u64, Error> + Send + Sync + 'static,
    ) -> &mut Self {
        self.insert(name.into(), signature, Host::Leaf(Arc::new(function)))
    }

    fn insert(
        &mut self,
        name: Cow<'static, str>,
        signature: Signature,
        host: Host<T>,
    ) -> &mut Self {
        self.functions.insert(name, (signature, host));
        self
    }

    /// Defines or replaces a function whose signature is known only at run time.
    pub fn define_dynamic(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        signature: Signature,
        function: impl Fn(&mut Caller<'_, T>, &[Value]) -> Result<Option<Value>, Error>
        + Send
        + Sync
        + 'static,
    ) -> &mut Self {
        let Signature { params, result } = signature.clone();
        let host = move |caller: &mut Caller<'_, T>| {
            let words = params.iter().zip(caller.arguments());
            let arguments: Vec<_> = words.map(|(&ty, &word)| Value::from_bits(ty, word)).collect();
            match function(caller, &arguments)? {
                value if value.map(Value::ty) == result => Ok(value.map_or(0, Value::to_bits)),
                _ => {
                    Err(Error::host("a host function's result is not of the type that it declared"))
                }
            }
        };
        self.insert(name.into(), signature, Host::General(Arc::new(host)))
    }

    /// The name and signature of each function, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Signature)> {
        self.functions.iter().map(|(name, (signature, _))| (&**name, signature))
    }

    /// The signature of one function.
    pub fn signature(&self, name: &str) -> Option<&Signature> {
        self.functions.get(name).map(|(signature, _)| signature)
    }

    /// The function for each of a module's imports.
    pub(crate) fn resolve(&self, module: &Module) -> Result<Vec<Host<T>>, Error> {
        let resolve = |(name, wanted): (&str, &Signature)| match self.functions.get(name) {
            Some((signature, host)) if signature == wanted => Ok(host.clone()),
            Some((signature, _)) => Err(Error::signature(name, signature, wanted.clone())),
            None => Err(Error::MissingImport(name.into())),
        };
        module.imports().map(resolve).collect()
    }
}

impl<T> Default for Imports<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for Imports<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.functions.keys()).finish()
    }
}

/// A function or closure of the form `Fn(&mut Caller<T>, A, B, …) -> Result<R,
/// Error>`, with up to ten [`GuestValue`] parameters and a [`GuestResult`]. `Params` only serves to
/// tell those forms apart.
pub trait HostFunction<T, Params>: Send + Sync + 'static {
    #[doc(hidden)]
    fn signature() -> Signature;
    #[doc(hidden)]
    fn call(&self, caller: &mut Caller<'_, T>) -> Result<u64, Error>;
}

macro_rules! host_function {
    ($($param:ident $position:tt),*) => {
        impl<T, Function, R: GuestResult, $($param: GuestValue),*> HostFunction<T, ($($param,)*)> for Function
        where
            Function: Fn(&mut Caller<'_, T>, $($param),*) -> Result<R, Error> + Send + Sync + 'static,
        {
            fn signature() -> Signature {
                Signature { params: vec![$($param::TYPE),*], result: R::RESULT }
            }

            #[inline]
            fn call(&self, caller: &mut Caller<'_, T>) -> Result<u64, Error> {
                let _words = caller.arguments();
                let _arguments = ($($param::from_word(_words[$position]),)*);
                self(caller, $(_arguments.$position),*).map(R::into_result)
            }
        }
    };
}
for_each_arity!(host_function);
