//! As much GLSL ES as it takes to supply a shader's inputs and to guard its loops.
//!
//! The driver judges the code. Nothing here checks it, and what cannot be read is skipped.

pub mod assist;
mod constants;
mod declarations;
mod guard;
mod lexer;
mod log;
mod preprocess;
mod shaders;
mod types;

pub use self::declarations::{Declared, Storage, Variable};
pub use self::guard::{FRAGMENT_WATCHER, MOST_LOOPS};
pub use self::lexer::{Token, tokens};
pub use self::log::link_error;
pub use self::shaders::{Shader, Stage, shaders};
pub use self::types::{array_of, numeric, packed_struct};

/// A shader with its macros expanded and its declarations read.
pub struct Module<'a> {
    pub stage: Stage,
    pub variables: Vec<Variable>,
    /// The name `main`, where it is defined.
    pub main: Option<threadlens_plan::Span>,
    tokens: Vec<Token<'a>>,
    /// The `#extension` lines.
    extensions: String,
    constants: constants::Constants<'a>,
}

impl<'a> Module<'a> {
    pub fn read(shader: &Shader<'a>) -> Result<Self, Box<threadlens_plan::Finding>> {
        let (tokens, extensions) = preprocess::preprocess(&shader.tokens)?;
        let (variables, constants) = declarations::read(&tokens);
        let main = tokens.windows(2).rfind(|pair| pair[0].is("void") && pair[1].is("main"));
        let main = main.map(|pair| pair[1].span);
        Ok(Self { stage: shader.stage, variables, main, tokens, extensions, constants })
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.tokens.iter().any(|token| token.is(word))
    }

    pub fn stored(&self, storage: Storage) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(move |variable| variable.storage == storage)
    }
}
