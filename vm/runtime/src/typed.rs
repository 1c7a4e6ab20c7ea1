//! Structs, pointers and functions with their Rust types. Values are copied field by field, so no
//! bytes that a guest makes up can be an invalid Rust value.

use crate::value::for_each_arity;
use crate::{Callee, Error, FunctionPointer, GuestValue, Instance, Memory, Shape, TrapKind, Type};
use alloc::{vec, vec::Vec};
use core::{fmt, marker::PhantomData};

/// A Rust type that has the layout of a C one: a [`GuestValue`], an array of such types, or a
/// struct from [`guest_struct!`](crate::guest_struct).
pub trait GuestType: Sized + 'static {
    /// How it is passed. A struct travels as the address of a copy.
    #[doc(hidden)]
    const SCALAR: Option<Type> = None;
    #[doc(hidden)]
    const BYTES: usize = size_of::<Self>();
    #[doc(hidden)]
    fn shape() -> Shape;
    /// The value at the start of `bytes`.
    #[doc(hidden)]
    fn load(bytes: &[u8]) -> Self;
    #[doc(hidden)]
    fn store(&self, bytes: &mut [u8]);
    /// The word that a scalar is passed in.
    #[doc(hidden)]
    fn word(&self) -> u64 {
        0
    }
}

impl<V: GuestValue> GuestType for V {
    const SCALAR: Option<Type> = Some(V::TYPE);
    const BYTES: usize = V::SIZE;

    fn shape() -> Shape {
        match V::TARGET {
            Some(target) => Shape::Pointer(target),
            None if V::TYPE.is_float() => Shape::Float(V::SIZE as u64),
            None => Shape::Integer(V::SIZE as u64),
        }
    }

    fn load(bytes: &[u8]) -> V {
        let mut word = [0; 8];
        word[..V::SIZE].copy_from_slice(&bytes[..V::SIZE]);
        V::from_word(u64::from_le_bytes(word))
    }

    fn store(&self, bytes: &mut [u8]) {
        bytes[..V::SIZE].copy_from_slice(&self.to_word().to_le_bytes()[..V::SIZE]);
    }

    fn word(&self) -> u64 {
        self.to_word()
    }
}

impl<E: GuestType, const N: usize> GuestType for [E; N] {
    const BYTES: usize = N * E::BYTES;

    fn shape() -> Shape {
        Shape::Array(E::shape, N as u64)
    }

    fn load(bytes: &[u8]) -> Self {
        core::array::from_fn(|index| E::load(&bytes[index * E::BYTES..]))
    }

    fn store(&self, bytes: &mut [u8]) {
        for (index, element) in self.iter().enumerate() {
            element.store(&mut bytes[index * E::BYTES..]);
        }
    }
}

/// Declares a `#[repr(C)]` struct that is a [`GuestType`]. Its fields must be such types, and have
/// the names of the C struct's members, apart from case and underscores.
///
/// ```
/// svm::guest_struct! {
///     #[derive(Debug, PartialEq)]
///     pub struct Node {
///         pub weight: f64,
///         pub next: svm::Pointer<Node>,
///     }
/// }
/// ```
#[macro_export]
macro_rules! guest_struct {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $ty:ty),+ $(,)?
    }) => {
        $(#[$meta])*
        #[repr(C)]
        $visibility struct $name {
            $($(#[$field_meta])* $field_visibility $field: $ty,)+
        }

        impl $crate::GuestType for $name {
            fn shape() -> $crate::Shape {
                const FIELDS: &[$crate::Field] = &[$($crate::Field {
                    name: stringify!($field),
                    offset: ::core::mem::offset_of!($name, $field) as u64,
                    shape: <$ty as $crate::GuestType>::shape,
                }),+];
                let name = ::core::any::type_name::<Self>();
                $crate::Shape::Struct { name, size: ::core::mem::size_of::<Self>() as u64, fields: FIELDS }
            }

            fn load(bytes: &[u8]) -> Self {
                $name { $($field: $crate::GuestType::load(&bytes[::core::mem::offset_of!($name, $field)..]),)+ }
            }

            fn store(&self, bytes: &mut [u8]) {
                $($crate::GuestType::store(&self.$field, &mut bytes[::core::mem::offset_of!($name, $field)..]);)+
            }
        }
    };
}

/// A guest's pointer to a `V`. It is checked each time that it is followed.
#[repr(transparent)]
pub struct Pointer<V> {
    address: u64,
    target: PhantomData<fn() -> V>,
}

impl<V> Pointer<V> {
    /// The null pointer.
    pub const NULL: Self = Pointer::new(0);

    /// The pointer with this value.
    pub const fn new(address: u64) -> Self {
        Pointer { address, target: PhantomData }
    }

    /// The pointer's value, as [`Memory`] takes it.
    pub const fn address(self) -> u64 {
        self.address
    }
}

impl<V: GuestType> Pointer<V> {
    /// A copy of what it points to.
    pub fn read(self, memory: &Memory) -> Result<V, TrapKind> {
        Ok(V::load(memory.bytes(self.address, V::BYTES as u64)?))
    }

    /// Changes what it points to.
    pub fn write(self, memory: &mut Memory, value: &V) -> Result<(), TrapKind> {
        value.store(memory.bytes_mut(self.address, V::BYTES as u64)?);
        Ok(())
    }

    /// The array of `length` elements that starts here.
    pub fn slice(self, length: u64) -> Slice<V> {
        Slice { start: self, length }
    }
}

impl<V: GuestType> GuestValue for Pointer<V> {
    const TYPE: Type = Type::I64;
    const TARGET: Option<fn() -> Shape> = Some(V::shape);

    fn from_word(word: u64) -> Self {
        Pointer::new(word)
    }

    fn to_word(self) -> u64 {
        self.address
    }
}

/// An array of `V` in a guest's memory.
pub struct Slice<V> {
    start: Pointer<V>,
    length: u64,
}

impl<V: GuestType> Slice<V> {
    /// The pointer to its first element.
    pub fn start(self) -> Pointer<V> {
        self.start
    }

    /// The number of its elements.
    pub fn length(self) -> u64 {
        self.length
    }

    /// The pointer to an element, if it has one with this index.
    pub fn get(self, index: u64) -> Option<Pointer<V>> {
        let offset = index.checked_mul(V::BYTES as u64).filter(|_| index < self.length)?;
        Some(Pointer::new(self.start.address.checked_add(offset)?))
    }

    /// A copy of its elements.
    pub fn read(self, memory: &Memory) -> Result<Vec<V>, TrapKind> {
        let bytes =
            memory.bytes(self.start.address, self.length.saturating_mul(V::BYTES as u64))?;
        Ok(bytes.chunks_exact(V::BYTES.max(1)).map(V::load).collect())
    }

    /// Changes as many of its elements as there are `values` for, and gives that number.
    pub fn write(self, memory: &mut Memory, values: &[V]) -> Result<u64, TrapKind> {
        let count = self.length.min(values.len() as u64);
        let bytes = memory.bytes_mut(self.start.address, count * V::BYTES as u64)?;
        for (place, value) in bytes.chunks_exact_mut(V::BYTES.max(1)).zip(values) {
            value.store(place);
        }
        Ok(count)
    }
}

/// The parameters of a [`Function`]: a tuple of up to ten [`GuestType`]s. Only this crate
/// implements it.
pub trait Parameters {
    #[doc(hidden)]
    const TYPES: &'static [Type];
    #[doc(hidden)]
    fn shapes() -> Vec<Shape>;
    /// Adds a word for each, and copies the structs to the guest's stack.
    #[doc(hidden)]
    fn pass<T>(&self, instance: &mut Instance<T>, words: &mut Vec<u64>) -> Result<(), TrapKind>;
}

macro_rules! parameters {
    ($($param:ident $position:tt),*) => {
        impl<$($param: GuestType),*> Parameters for ($($param,)*) {
            const TYPES: &'static [Type] = &[$(match $param::SCALAR { Some(ty) => ty, None => Type::I64 }),*];

            fn shapes() -> Vec<Shape> {
                vec![$($param::shape()),*]
            }

            fn pass<T>(&self, _instance: &mut Instance<T>, _words: &mut Vec<u64>) -> Result<(), TrapKind> {
                $(_words.push(_instance.word_for(&self.$position)?);)*
                Ok(())
            }
        }
    };
}
for_each_arity!(parameters);

/// What a [`Function`] returns: a [`GuestType`], or `()` for `void`. Only this crate implements it.
pub trait Returned: Sized {
    #[doc(hidden)]
    const IN_WORD: Option<Type>;
    /// The size of a result that is returned in memory.
    #[doc(hidden)]
    const IN_MEMORY: Option<u64>;
    #[doc(hidden)]
    fn result_shape() -> Shape;
    #[doc(hidden)]
    fn from_bytes(bytes: &[u8]) -> Self;
}

impl Returned for () {
    const IN_WORD: Option<Type> = None;
    const IN_MEMORY: Option<u64> = None;

    fn result_shape() -> Shape {
        Shape::Void
    }

    fn from_bytes(_: &[u8]) {}
}

impl<V: GuestType> Returned for V {
    const IN_WORD: Option<Type> = V::SCALAR;
    const IN_MEMORY: Option<u64> = if V::SCALAR.is_none() { Some(V::BYTES as u64) } else { None };

    fn result_shape() -> Shape {
        V::shape()
    }

    fn from_bytes(bytes: &[u8]) -> V {
        V::load(bytes)
    }
}

/// An exported function whose C type has been compared with the parameters `P` and the result `R`.
/// It serves any instance of the module that it came from.
pub struct Function<P, R> {
    pointer: FunctionPointer,
    types: PhantomData<fn(P) -> R>,
}

impl<P: Parameters, R: Returned> Function<P, R> {
    /// Calls it, dropping any call that is paused. Structs pass by way of the guest's stack, so a
    /// call with one as an argument or result is dropped if it pauses.
    pub fn call<T>(self, instance: &mut Instance<T>, arguments: P) -> Result<R, Error> {
        instance.end_call();
        let stack_pointer = instance.machine.stack().pointer;
        let mut words = Vec::with_capacity(P::TYPES.len() + 1);
        let passed = Self::pass(instance, &arguments, &mut words);
        let uses_stack = instance.machine.stack().pointer != stack_pointer;
        let result = passed.map_err(Error::from).and_then(|()| self.run(instance, &words));
        if uses_stack {
            instance.end_call();
            instance.machine.put_back_stack_pointer(stack_pointer);
        }
        result
    }

    /// The address for a struct that is returned comes before the arguments.
    fn pass<T>(
        instance: &mut Instance<T>,
        arguments: &P,
        words: &mut Vec<u64>,
    ) -> Result<(), TrapKind> {
        if let Some(size) = R::IN_MEMORY {
            words.push(instance.machine.allocate(size)?);
        }
        arguments.pass(instance, words)
    }

    fn run<T>(self, instance: &mut Instance<T>, words: &[u64]) -> Result<R, Error> {
        let types: Vec<Type> =
            R::IN_MEMORY.map(|_| Type::I64).iter().chain(P::TYPES).copied().collect();
        let function =
            instance.caller().check(Callee::Pointer(self.pointer), &types, R::IN_WORD)?;
        let word = instance.start(function, words, R::IN_WORD)?;
        Ok(match R::IN_MEMORY {
            Some(size) => R::from_bytes(instance.memory().bytes(words[0], size)?),
            None => R::from_bytes(&word.to_le_bytes()),
        })
    }
}

impl<T> Instance<T> {
    /// An exported function, if its C type agrees with `P`, a tuple, and `R`. The error names the
    /// first difference, also within the structs that they hold or point to.
    pub fn typed_function<P: Parameters, R: Returned>(
        &self,
        name: &str,
    ) -> Result<Function<P, R>, Error> {
        let pointer = self.function(name)?;
        self.machine.functions().newest_module().check_function::<P, R>(name)?;
        Ok(Function { pointer, types: PhantomData })
    }

    /// A pointer to an exported variable, if its C type agrees with `V`.
    pub fn typed_global<V: GuestType>(&self, name: &str) -> Result<Pointer<V>, Error> {
        let address = self.global(name)?;
        self.machine.functions().newest_module().check_variable::<V>(name)?;
        Ok(Pointer::new(address))
    }

    fn word_for<V: GuestType>(&mut self, value: &V) -> Result<u64, TrapKind> {
        if V::SCALAR.is_some() {
            return Ok(value.word());
        }
        let address = self.machine.allocate(V::BYTES as u64)?;
        Pointer::new(address).write(&mut self.machine.memory, value)?;
        Ok(address)
    }
}

/// Deriving these would ask the same of the types that are only named.
macro_rules! plain_handle {
    ($name:ident<$($param:ident),*>: $($field:ident),*) => {
        impl<$($param),*> Copy for $name<$($param),*> {}

        impl<$($param),*> Clone for $name<$($param),*> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($param),*> PartialEq for $name<$($param),*> {
            fn eq(&self, other: &Self) -> bool {
                $(self.$field == other.$field)&&*
            }
        }

        impl<$($param),*> Eq for $name<$($param),*> {}

        impl<$($param),*> fmt::Debug for $name<$($param),*> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name))$(.field(&self.$field))*.finish()
            }
        }
    };
}
plain_handle!(Pointer<V>: address);
plain_handle!(Slice<V>: start, length);
plain_handle!(Function<P, R>: pointer);
