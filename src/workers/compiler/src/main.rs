//! The compiler worker.

use threadlens_protocol::Envelope;

fn main() {
    console_error_panic_hook::set_once();
    Envelope::serve(|call| {
        call.answer(threadlens_compiler_worker::compile);
    });
}
