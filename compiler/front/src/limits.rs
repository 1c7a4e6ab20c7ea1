//! The limits past which a translation unit is refused. `spec/limits.md` states them for users.

/// Brackets, statements, unary operators, declarators, `#if` expressions and macro arguments.
pub const NESTING: u32 = 4096;
/// Links in a chain of `?:`, assignment or postfix operators, whose trees are as deep as the chain
/// is long.
pub const CHAIN: u32 = 65_536;
pub const INCLUDE_DEPTH: usize = 200;
/// `#include` lines obeyed in one translation unit; headers that each include the next twice would
/// never end.
pub const INCLUDES: u32 = 1 << 20;
/// Tokens, intermediate ones included, that one macro use in the source may give rise to.
pub const TOKENS_PER_EXPANSION: usize = 1 << 24;
/// The same, for all the macro uses of a translation unit.
pub const TOKENS_PER_UNIT: usize = 1 << 27;
/// Tokens that reach the parser.
pub const OUTPUT_TOKENS: usize = 1 << 25;
/// Bytes of source text, headers and tokens made by `#` and `##` included.
pub const SOURCE_BYTES: usize = 1 << 30;
/// An object, and all static data together, must be smaller than this.
pub const OBJECT_BYTES: u64 = 1 << 31;
/// A larger type than any object may be named, up to this size, whose count of bits leaves room in
/// 64.
pub const TYPE_BYTES: u64 = 1 << 47;
/// Values that one `[a ... b]` designator may write.
pub const RANGE_VALUES: u64 = 1 << 24;
pub const ALIGNMENT: u64 = 1 << 28;
pub const VECTOR_LANES: u32 = 1024;
pub const ERRORS: usize = 20;
/// Later warnings are dropped, unless they count as errors.
pub const WARNINGS: usize = 1000;

/// The stack that the thread calling the front end needs, so that nesting up to the limits cannot
/// overflow it. Only the pages that deep nesting touches are ever committed.
pub const STACK_SIZE: usize = 256 << 20;
