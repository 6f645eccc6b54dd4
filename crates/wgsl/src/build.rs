//! From a front end's answer to a decision on where and how a sketch runs.

use threadlens_plan::sketch::EngineChoice;
use threadlens_plan::*;

use crate::fit::{Unfit, fit};

/// Plans a translated sketch, and fits it to `device` unless it belongs on the CPU.
pub fn build(
    sketch: &Sketch,
    translated: Translated,
    device: Option<&Device>,
    assets: &[AssetInfo],
) -> Build {
    let Translated { translation, findings: of_code } = crate::lower_mesh(sketch, translated);
    let mut build =
        Build { findings: Finding::of_settings(sketch).collect(), translation, ..Build::default() };
    if let Some(translation) = &build.translation {
        let chosen = sketch.directives().rev().find_map(|directive| match directive {
            sketch::Directive::Engine(engine) => Some(*engine),
            _ => None,
        });
        let device = match chosen {
            Some(EngineChoice::Cpu) => Err("The setting `//! engine cpu` chooses the CPU."),
            _ => device.ok_or("WebGPU is not available."),
        };
        let (plan, of_plan) =
            resolve(sketch, translation, device.map_or(&Limits::CPU, |device| &device.limits), assets);
        build.findings.extend(of_plan);
        if !has_errors(&build.findings) {
            match route(sketch, translation, &plan, device, &of_code) {
                Ok(route) => build.route = route,
                Err(refusal) => build.findings.push(*refusal),
            }
        }
        build.plan = Some(plan);
    }
    build.findings.splice(0..0, of_code);
    let by_severity = [Severity::Error, Severity::Warning, Severity::Note].into_iter().flat_map(|severity| {
        build.findings.iter().filter(move |finding| finding.severity == severity).cloned()
    });
    Build { findings: by_severity.collect(), ..build }
}

fn route(
    sketch: &Sketch,
    translation: &Translation,
    plan: &Plan,
    device: Result<&Device, &str>,
    of_code: &[Finding],
) -> Result<Route, Box<Finding>> {
    let mut errors = of_code.iter().filter(|finding| finding.severity == Severity::Error);
    let is_doubted = has_errors(of_code);
    let may_appeal = device.is_ok_and(|device| device.compiler == Compiler::Browser)
        && errors.all(|error| error.kind == FindingKind::Compile);
    if is_doubted && !may_appeal {
        return Ok(Route::Nowhere);
    }
    let device = device.map_err(|reason| Unfit::ForCpu(reason.to_owned()));
    match (device.and_then(|device| fit(sketch, translation, plan, device)), is_doubted) {
        (Ok(fitted), false) => Ok(Route::Gpu(fitted)),
        (Ok(fitted), true) => Ok(Route::GpuIfAccepted(fitted)),
        (Err(Unfit::Refused(refusal)), _) => Err(refusal),
        (Err(Unfit::ForCpu(reason)), false) => Ok(Route::Cpu { reason }),
        // The CPU engine runs only what naga accepts.
        (Err(Unfit::ForCpu(_)), true) => Ok(Route::Nowhere),
    }
}
