mod edits;
mod formats;
mod ids;
mod layouts;
mod resolve;
mod source_maps;
mod tables;

use threadlens_plan::*;

fn planned(text: &str) -> (Plan, Vec<Finding>) {
    let sketch = Sketch::parse(text);
    let translated = threadlens_wgsl::translate(&sketch);
    assert_eq!(translated.findings, [], "{text}");
    resolve(&sketch, &translated.translation.unwrap(), &Limits::WEBGPU, &[])
}

/// The plan of a sketch that has no errors.
fn plan(text: &str) -> Plan {
    let (plan, findings) = planned(text);
    assert!(!has_errors(&findings), "{findings:#?}");
    plan
}

/// A resource `data`, as `settings` leave it.
fn buffer(settings: &str, ty: &str) -> PlannedResource {
    let declaration = format!("@group(0) @binding(0) var<storage> data: {ty};");
    plan(&format!("{settings}\n{declaration}\n@compute @workgroup_size(1) fn main() {{ _ = &data; }}"))
        .resources
        .remove(0)
}
