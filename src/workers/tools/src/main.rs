//! The tools worker.

use qrcodegen::QrCodeEcc;
use threadlens_protocol::Envelope;
use threadlens_protocol::tools::{EncodeQr, QrCode};

fn main() {
    console_error_panic_hook::set_once();
    Envelope::serve(|call| call.answer(encode_qr));
}

fn encode_qr(EncodeQr(text): EncodeQr) -> Option<QrCode> {
    let code = qrcodegen::QrCode::encode_text(&text, QrCodeEcc::Low).ok()?;
    let modules = (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y)));
    let path = modules.filter(|&(x, y)| code.get_module(x, y)).map(|(x, y)| format!("M{x} {y}h1v1h-1z"));
    Some(QrCode { side: code.size() as u32, path: path.collect() })
}
