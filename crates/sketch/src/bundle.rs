//! A sketch file that carries its pictures and data, each as a `//! embed BASE64 NAME` line.
//!
//! The file stays a valid shader. The lines exist only on disk: they are taken out on opening.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

const PREFIX: &str = "//! embed ";

/// A file that a `fill` setting can name.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn pack<'a>(text: &str, attachments: impl IntoIterator<Item = &'a Attachment>) -> String {
    let mut file = text.to_owned();
    for Attachment { name, bytes } in attachments {
        if !file.ends_with('\n') {
            file.push('\n');
        }
        file += &format!("{PREFIX}{} {}\n", STANDARD.encode(bytes), name.replace(['\n', '\r'], " "));
    }
    file
}

/// The sketch's text and its attachments. A line that does not decode stays in the text.
pub fn unpack(file: &str) -> (String, Vec<Attachment>) {
    let (mut text, mut attachments) = (String::new(), Vec::new());
    for line in file.split_inclusive('\n') {
        match embedded(line) {
            Some(attachment) => attachments.push(attachment),
            None => text.push_str(line),
        }
    }
    (text, attachments)
}

fn embedded(line: &str) -> Option<Attachment> {
    let (payload, name) = line.strip_prefix(PREFIX)?.split_once(' ')?;
    let name = name.trim();
    // Prose can begin with "embed" and a word that happens to be base64; a file name has a dot in it.
    let has_extension = name.rsplit_once('.').is_some_and(|(_, extension)| !extension.is_empty());
    has_extension.then_some(Attachment { name: name.to_owned(), bytes: STANDARD.decode(payload).ok()? })
}
