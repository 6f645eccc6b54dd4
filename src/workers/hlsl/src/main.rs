//! The HLSL worker: that language's front end, and the export to Unity.

use threadlens_hlsl::{assist, translate, unity_script};
use threadlens_plan::Sketch;
use threadlens_protocol::compiler::{Complete, Describe, Program, Translate};
use threadlens_protocol::hlsl::WriteUnityScript;
use threadlens_protocol::{Envelope, Packed};

fn main() {
    console_error_panic_hook::set_once();
    Envelope::serve(|call| {
        call.answer(|Translate { text }| Packed::new(&translate(&Sketch::parse(text))));
        call.answer(|Complete { text, offset }| assist::complete(&text, offset as usize));
        call.answer(|Describe { text, offset }| assist::hover(&text, offset as usize));
        call.answer(|WriteUnityScript { text, program, class_name }| {
            let Program { translation, plan } = program.unpack();
            unity_script(&Sketch::parse(text), &translation, &plan, &class_name)
        });
    });
}
