//! The tools worker.

use qrcodegen::QrCodeEcc;
use serde_bytes::ByteBuf;
use threadlens_plan::{Sketch, Span, table};
use threadlens_protocol::Envelope;
use threadlens_protocol::compiler::Program;
use threadlens_protocol::tools::{EncodeQr, ListWgsl, Listing, QrCode, ReadTable, WritePage, WriteTable};

fn main() {
    console_error_panic_hook::set_once();
    Envelope::serve(|call| {
        call.answer(encode_qr);
        call.answer(|ReadTable(text)| table::numbers(&text));
        call.answer(write_table);
        call.answer(list_wgsl);
        call.answer(write_page);
    });
}

fn encode_qr(EncodeQr(text): EncodeQr) -> Option<QrCode> {
    let code = qrcodegen::QrCode::encode_text(&text, QrCodeEcc::Low).ok()?;
    let modules = (0..code.size()).flat_map(|y| (0..code.size()).map(move |x| (x, y)));
    let path = modules.filter(|&(x, y)| code.get_module(x, y)).map(|(x, y)| format!("M{x} {y}h1v1h-1z"));
    Some(QrCode { side: code.size() as u32, path: path.collect() })
}

fn write_table(WriteTable { name, form, cells, has_headings }: WriteTable) -> ByteBuf {
    let mut csv = table::csv(&name, &form, &cells);
    if !has_headings {
        csv.drain(..table::csv(&name, &form, &[]).len());
    }
    csv.into()
}

fn write_page(WritePage { program, assets }: WritePage) -> Result<String, String> {
    let Program { text, translation, plan } = program.unpack();
    threadlens_export::page(&Sketch::parse(text), &translation, &plan, &assets)
}

fn list_wgsl(ListWgsl(program): ListWgsl) -> Listing {
    let Program { text, translation, .. } = program.unpack();
    let breaks: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut next = 0;
    let origin = |line: &str| {
        let start = next + line.len() - line.trim_start().len();
        next += line.len() + 1;
        let code = Some(Span::new(start, start + line.trim().len())).filter(|code| !code.is_empty());
        let source = code.and_then(|code| translation.source_map.source(code));
        source.map_or(0, |source| breaks.partition_point(|&at| at < source.start as usize) as u32 + 1)
    };
    Listing { origins: translation.wgsl.split('\n').map(origin).collect(), wgsl: translation.wgsl }
}
