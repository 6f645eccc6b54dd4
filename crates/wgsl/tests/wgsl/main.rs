mod assist;
mod gaps;
mod messages;
mod mutations;
mod reflection;
mod syntax;
mod toys;
mod uniformity;

use threadlens_cpu::{Code, Cpu, Status};
use threadlens_plan::*;
use threadlens_wgsl::{Lowered, lower, translate};

/// The translation of a text that must have no findings.
#[track_caller]
fn translation(text: &str) -> Translation {
    let translated = translate(&Sketch::parse(text));
    assert_eq!(translated.findings, [], "{text}");
    translated.translation.expect("a translation")
}

/// The first finding's message, and the text that it points at.
#[track_caller]
fn first_finding(text: &str) -> (String, &str) {
    let finding = translate(&Sketch::parse(text)).findings.into_iter().next().expect(text);
    (finding.message, finding.spans.first().map_or("", |&span| at(text, span)))
}

fn at(text: &str, span: Span) -> &str {
    &text[span.range()]
}

/// The scalars in the buffer `out` after the CPU engine has run these frames.
#[track_caller]
fn output(text: &str, frames: &[Inputs]) -> Vec<f64> {
    let (sketch, translation) = (&Sketch::parse(text), &translation(text));
    let (plan, findings) = resolve(sketch, translation, &Limits::CPU, &[]);
    assert!(!has_errors(&findings), "{findings:?}");
    let Lowered { module, info, source_map, .. } = &lower(translation).unwrap();
    let mut cpu =
        Cpu::new(Code { sketch, translation, module, info, source_map }, &plan, &Assets::new()).unwrap();
    for inputs in frames {
        cpu.start_frame(inputs);
        while cpu.run(Cpu::WORK_A_MILLISECOND).unwrap() != Status::Finished {}
    }
    let out = translation.resources.iter().position(|resource| resource.name == "out").unwrap();
    let Form::Buffer { ty, .. } = &plan.resources[out].form else { panic!("`out` is no buffer") };
    ty.scalars().iter().map(|&(offset, scalar)| scalar.read(&cpu.read(out)[offset..])).collect()
}
