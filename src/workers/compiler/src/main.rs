//! The compiler worker.

use threadlens_protocol::Envelope;
use threadlens_protocol::compiler::{Complete, Describe};
use threadlens_wgsl::assist;

fn main() {
    console_error_panic_hook::set_once();
    Envelope::serve(|call| {
        call.answer(threadlens_compiler_worker::compile);
        call.answer(|Complete { text, offset }| assist::complete(&text, offset as usize));
        call.answer(|Describe { text, offset }| assist::hover(&text, offset as usize));
    });
}
