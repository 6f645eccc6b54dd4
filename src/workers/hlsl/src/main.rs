//! The HLSL worker: that language's front end, and the export to Unity.

use threadlens_hlsl::{assist, translate, unity_script};
use threadlens_plan::{Completions, Sketch};
use threadlens_protocol::compiler::{Complete, Describe, Program, Translate};
use threadlens_protocol::hlsl::WriteUnityScript;
use threadlens_protocol::{Envelope, Packed};
use threadlens_wgsl::assist::{SettingNames, complete_setting, hover_setting};

fn main() {
    console_error_panic_hook::set_once();
    Envelope::serve(|call| {
        call.answer(|Translate { text }| Packed::new(&translate(&Sketch::parse(text))));
        call.answer(complete);
        call.answer(|Describe { text, offset }| {
            hover_setting(&text, offset as usize).or_else(|| assist::hover(&text, offset as usize))
        });
        call.answer(|WriteUnityScript { program, class_name }| {
            let Program { text, translation, plan } = program.unpack();
            unity_script(&Sketch::parse(text), &translation, &plan, &class_name)
        });
    });
}

fn complete(Complete { text, offset }: Complete) -> Completions {
    let translation = translate(&Sketch::parse(text.as_str())).translation;
    let names = translation.as_ref().map(SettingNames::from).unwrap_or_default();
    complete_setting(&text, offset as usize, &names)
        .unwrap_or_else(|| assist::complete(&text, offset as usize))
}
