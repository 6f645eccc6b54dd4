//! The settings of transform feedback.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::setting::spelled;
use crate::words::Words;
use crate::{Directive, Name, Problem};

spelled! { CaptureMode { Separate = "separate", Interleaved = "interleaved", } }
spelled! { Primitive { Points = "points", Lines = "lines", Triangles = "triangles", } }

impl Primitive {
    pub fn vertices(self) -> u32 {
        self as u32 + 1
    }
}

/// Which of a vertex shader's outputs are kept, and where. What is left out takes its default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Capture {
    pub mode: Option<CaptureMode>,
    pub varyings: Vec<Name>,
    /// The buffers' names: one for each varying, or one for all where they are interleaved.
    pub into: Vec<Name>,
}

impl Capture {
    pub(crate) fn parse(words: &mut Words) -> Result<Directive, Problem> {
        let mut capture = Self { mode: words.take(CaptureMode::from_word), ..Self::default() };
        let mut names = &mut capture.varyings;
        while words.remaining() > 0 {
            if words.eat("into") {
                names = &mut capture.into;
            }
            names.push(words.name("the name of an output or a buffer")?);
        }
        if capture == Self::default() {
            return Err(words.expected("`separate`, `interleaved` or the outputs to capture"));
        }
        Ok(Directive::Capture(capture))
    }
}

impl Display for Capture {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mode = self.mode.map(CaptureMode::word);
        let into = (!self.into.is_empty()).then_some("into");
        let [varyings, buffers] =
            [&self.varyings, &self.into].map(|names| names.iter().map(|name| name.text.as_str()));
        f.write_str("capture")?;
        mode.into_iter().chain(varyings).chain(into).chain(buffers).try_for_each(|word| write!(f, " {word}"))
    }
}
