//! Input past these is refused. They bound the stack, the memory and the time that any text can take.

/// Files that include one another.
pub const INCLUDE_DEPTH: usize = 32;
/// Macro calls within the arguments of macro calls.
pub const MACRO_DEPTH: usize = 64;
/// Tokens read from files and made by macros, over all kernels.
pub const TOKENS: usize = 2_000_000;
/// The bytes of a token that `##` or `#` makes.
pub const TOKEN_BYTES: usize = 1024;
/// Brackets, blocks and prefix operators within one another.
pub const NESTING: usize = 64;
/// Operators between an expression and its furthest operand.
pub const EXPRESSION_HEIGHT: u16 = 256;
/// Nesting, summed along a chain of calls.
pub const NESTING_THROUGH_CALLS: usize = 160;
/// Expressions checked or made, over all kernels.
pub const EXPRESSIONS: usize = 500_000;
/// Global declarations, and the local ones of each function.
pub const DECLARATIONS: usize = 8192;
pub const KERNELS: usize = 256;
/// With one more for each line that lists them.
pub const KEYWORDS: usize = 512;
/// Structs and arrays within one another.
pub const TYPE_DEPTH: u32 = 14;
/// The members of a struct, with those of the structs in it.
pub const MEMBERS: u32 = 4096;
pub const SCALARS_IN_A_TYPE: u32 = 1 << 20;
pub const WGSL_BYTES: usize = 4 << 20;
