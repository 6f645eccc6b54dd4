//! The settings that make a shader run as it does on compute.toys.

use naga::FastHashMap;
use threadlens_plan::{Resource, ResourceKind, Shape, Translation, pictures};
use threadlens_sketch::{Directive, Dispatch, Fill, Filter, Groups, Live, Sampler, Value, Wrap};

use super::preprocess::Pass;

/// What the site allocates for each buffer, all of which an array with no length can count on.
const BUFFER_BYTES: u64 = 128 << 20;
const PASS_LAYERS: u32 = 4;

const LIVE: [(&str, &str, Live); 10] = [
    ("time", ".elapsed", Live::Time),
    ("time", ".delta", Live::Delta),
    ("time", ".frame", Live::Frame),
    ("mouse", ".pos", Live::Drag),
    ("mouse", ".start", Live::DragStart),
    ("mouse", ".delta", Live::DragDelta),
    ("mouse", ".zoom", Live::Zoom),
    ("mouse", ".click", Live::Button),
    ("dispatch", ".id", Live::Repeat),
    ("_keyboard", "", Live::Keys),
];

pub(super) fn add(translation: &mut Translation, screen: [u32; 2], passes: &FastHashMap<String, Pass>) {
    let Translation { resources, entries, implied, .. } = translation;
    let pass_out = resources.iter().position(|resource| resource.name == "pass_out");
    for resource in resources {
        implied.extend(buffer_length(resource));
        if resource.span.is_none() {
            resource.mirrors = pass_out.filter(|_| resource.name == "pass_in");
            implied.extend(describe(resource, screen));
        }
    }
    for entry in entries {
        let pass = passes.get(&entry.name).copied().unwrap_or_default();
        let groups = pass.groups.map_or_else(|| Groups::Cover("screen".into()), Groups::Counts);
        let dispatch = Dispatch::new(Some(entry.name.as_str().into()), groups);
        if pass.repeat != Some(0) {
            implied.push(Directive::Dispatch(Dispatch {
                once: pass.once,
                repeat: pass.repeat.unwrap_or(1),
                ..dispatch
            }));
        }
    }
}

fn buffer_length(resource: &Resource) -> Option<Directive> {
    let ResourceKind::Storage { ty, .. } = &resource.kind else { return None };
    let stride = ty.with_length(1).size - ty.size;
    let length = BUFFER_BYTES.saturating_sub(ty.size).checked_div(stride)?.max(1);
    Some(Directive::Size(resource.name.as_str().into(), vec![length as u32]))
}

/// Completes one of the prelude's resources, and gives its settings.
fn describe(resource: &mut Resource, [width, height]: [u32; 2]) -> Vec<Directive> {
    let name = resource.name.as_str();
    let set = |field: &str, value| Directive::Set(format!("{name}{field}").as_str().into(), value);
    match (&mut resource.kind, name) {
        (ResourceKind::Texture(texture), "screen") => {
            texture.is_linear_colour = true;
            vec![Directive::Size(name.into(), vec![width, height]), Directive::Show(name.into())]
        }
        (ResourceKind::Texture(texture), "channel0" | "channel1") => {
            (texture.has_mips, texture.is_linear_colour) = (true, true);
            vec![Directive::Fill(name.into(), Fill::Image(pictures::DEFAULT.to_owned()))]
        }
        (ResourceKind::Texture(_), _) => vec![Directive::Size(name.into(), vec![width, height, PASS_LAYERS])],
        (ResourceKind::Sampler, _) => {
            let filter = name.split('_').next().and_then(Filter::from_word).unwrap_or(Filter::Linear);
            let wrap = if name.ends_with("_repeat") { Wrap::Repeat } else { Wrap::Clamp };
            vec![Directive::Sampler(name.into(), Sampler { filter, wrap })]
        }
        (ResourceKind::Uniform(ty), "custom") if let Shape::Struct(sliders) = &ty.shape => {
            let middle = Value::Numbers { values: vec![0.5], range: Some([0.0, 1.0]) };
            sliders.iter().map(|slider| set(&format!(".{}", slider.name), middle.clone())).collect()
        }
        _ => {
            let fields = LIVE.iter().filter(|(uniform, ..)| *uniform == name);
            fields.map(|&(_, field, live)| set(field, Value::Live(live))).collect()
        }
    }
}
