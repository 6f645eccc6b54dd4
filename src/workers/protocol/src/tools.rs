//! What the tools worker serves: library work that the first frame should not wait to download.

use serde::{Deserialize, Serialize};

use crate::call;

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
