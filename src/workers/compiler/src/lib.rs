//! The compiler worker's work: text in, a plan and code for an engine out.

use threadlens_plan::Sketch;
use threadlens_protocol::Packed;
use threadlens_protocol::compiler::{Compile, Compiled, Program};

pub fn compile(Compile { text, translated, device, assets }: Compile) -> Compiled {
    let sketch = Sketch::parse(text);
    let translated = translated.map_or_else(|| threadlens_wgsl::translate(&sketch), |packed| packed.unpack());
    let build = threadlens_wgsl::build(&sketch, translated, device.as_ref(), &assets);
    let plan = build.translation.zip(build.plan).map(|(translation, plan)| {
        let program = Program { text: sketch.text, translation, plan };
        let packed = Packed::new(&program);
        (program.plan, packed)
    });
    Compiled { findings: build.findings, plan, route: build.route }
}
