//! What the tools worker serves: library work that the first frame should not wait to download.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use threadlens_plan::{Assets, Form};

use crate::compiler::Program;
use crate::{Packed, call};

/// The reply is `None` where the text is too long for any QR code.
#[derive(Serialize, Deserialize)]
pub struct EncodeQr(pub String);
call!(EncodeQr => Option<QrCode>);

#[derive(Clone, Serialize, Deserialize)]
pub struct QrCode {
    /// Modules along a side.
    pub side: u32,
    /// SVG path data for the dark modules.
    pub path: String,
}

/// The numbers in CSV text, or a sentence that says what is wrong with it.
#[derive(Serialize, Deserialize)]
pub struct ReadTable(pub String);
call!(ReadTable => Result<Vec<f64>, String>);

/// CSV for a run of whole texels or elements.
#[derive(Serialize, Deserialize)]
pub struct WriteTable {
    pub name: String,
    pub form: Form,
    pub cells: ByteBuf,
    pub has_headings: bool,
}
call!(WriteTable => ByteBuf);

/// The WGSL that a sketch was translated to.
#[derive(Serialize, Deserialize)]
pub struct ListWgsl(pub Packed<Program>);
call!(ListWgsl => Listing);

#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub wgsl: String,
    /// For each line, the line of the sketch that it came from, counted from 1. Generated code has 0.
    pub origins: Vec<u32>,
}

/// The sketch as one HTML file, or a sentence that says why it cannot be one.
#[derive(Serialize, Deserialize)]
pub struct WritePage {
    pub program: Packed<Program>,
    pub assets: Assets,
}
call!(WritePage => Result<String, String>);
