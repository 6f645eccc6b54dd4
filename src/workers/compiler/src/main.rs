//! The compiler worker: text in, a plan and code for an engine out.

use threadlens_plan::Sketch;
use threadlens_protocol::compiler::{Compile, Compiled, Complete, Describe, Program};
use threadlens_protocol::{Envelope, Packed};
use threadlens_wgsl::assist;

fn main() {
    console_error_panic_hook::set_once();
    Envelope::serve(|call| {
        call.answer(compile);
        call.answer(|Complete { text, offset }| assist::complete(&text, offset));
        call.answer(|Describe { text, offset }| assist::hover(&text, offset));
    });
}

fn compile(Compile { text, translated, device, assets }: Compile) -> Compiled {
    let sketch = Sketch::parse(text);
    let translated = translated.map_or_else(|| threadlens_wgsl::translate(&sketch), |packed| packed.unpack());
    let build = threadlens_wgsl::build(&sketch, translated, device.as_ref(), &assets);
    let plan = build.translation.zip(build.plan).map(|(translation, plan)| {
        let program = Program { translation, plan };
        let packed = Packed::new(&program);
        (program.plan, packed)
    });
    Compiled { findings: build.findings, plan, route: build.route }
}
