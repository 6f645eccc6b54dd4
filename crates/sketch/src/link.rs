//! Share links: what follows the `#` in the page's address.

use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

use crate::MAX_TEXT_BYTES;

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub target: Target,
    /// The further `key=value` pairs. Readers ignore keys that they do not know.
    pub view: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Text(String),
    Example(String),
    /// One of the built-in course.
    Lesson(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkError {
    Damaged,
    TooLarge,
    LaterFormat,
}

impl fmt::Display for LinkError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Damaged => {
                "This link is cut short or damaged. Ask for it again, or for the sketch as a file."
            }
            Self::TooLarge => {
                "This link unpacks to more than 2 MiB of text, the most that a sketch may have."
            }
            Self::LaterFormat => {
                "This link was made by a later version of Threadlens. Reload the page to update."
            }
        })
    }
}

impl std::error::Error for LinkError {}

impl Link {
    /// Reads a fragment, with or without its `#`. `None` where it names no sketch at all.
    pub fn parse(fragment: &str) -> Option<Result<Self, LinkError>> {
        let mut pairs = fragment.trim().trim_start_matches('#').split('&');
        let first = pairs.next()?;
        let (key, value) = first.split_once('=').unwrap_or((first, ""));
        let target = match key {
            "v1" => unpack(value).map(Target::Text),
            "lesson" => Ok(Target::Lesson(value.to_owned())),
            "example" => Ok(Target::Example(value.to_owned())),
            _ if key.strip_prefix('v')?.parse::<u32>().is_ok() => Err(LinkError::LaterFormat),
            _ => return None,
        };
        let view = pairs.filter_map(|pair| pair.split_once('=')).map(|(k, v)| (k.to_owned(), v.to_owned()));
        Some(target.map(|target| Self { target, view: view.collect() }))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.view.iter().find(|(known, _)| known == key).map(|(_, value)| value.as_str())
    }
}

/// The fragment, with its `#`.
impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.target {
            Target::Text(text) => {
                let packed = miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 6);
                write!(f, "#v1={}", URL_SAFE_NO_PAD.encode(packed))?;
            }
            Target::Lesson(name) => write!(f, "#lesson={name}")?,
            Target::Example(name) => write!(f, "#example={name}")?,
        }
        self.view.iter().try_for_each(|(key, value)| write!(f, "&{key}={value}"))
    }
}

fn unpack(payload: &str) -> Result<String, LinkError> {
    let packed = URL_SAFE_NO_PAD.decode(payload.trim_end_matches('=')).map_err(|_| LinkError::Damaged)?;
    let bytes =
        decompress_to_vec_zlib_with_limit(&packed, MAX_TEXT_BYTES).map_err(|error| match error.status {
            TINFLStatus::HasMoreOutput => LinkError::TooLarge,
            _ => LinkError::Damaged,
        })?;
    String::from_utf8(bytes).map_err(|_| LinkError::Damaged)
}
