//! The size, format and first contents of each resource.

use leptos::prelude::*;
use threadlens_plan::sketch::{Directive, Filter, Sampler, Wrap};
use threadlens_plan::{
    Form, Format, Language, Plan, PlannedResource, ResourceId, ResourceKind, TextureClass, edits, product,
};

use super::{fill, limited, row, section};
use crate::app::App;
use crate::widgets::{Numbers, element, keyed, live_text, number_field, select, text};

const LENGTHS: [&str; 3] = ["Width", "Height", "Depth"];

fn with_form<T>(app: App, id: ResourceId, read: impl FnOnce(&Form) -> Option<T>) -> Option<T> {
    app.runtime.with_plan(|plan| read(&plan.resources.get(id)?.form))
}

/// Those that a setting can change, and that some pass uses or the user declared.
fn listed(plan: &Plan) -> impl Iterator<Item = (ResourceId, &PlannedResource)> {
    let is_used =
        |id| plan.kernels.iter().flat_map(|kernel| &kernel.entry.uses).any(|used| used.resource == id);
    plan.resources.iter().enumerate().filter(move |&(id, PlannedResource { declared, form, .. })| {
        !matches!(form, Form::Uniform(_))
            && declared.mirrors.is_none()
            && (declared.span.is_some() || (form.holds_data() && is_used(id)))
    })
}

pub(super) fn view(app: App) -> AnyView {
    let shapes = move || {
        let shape = |plan: &Plan, (id, resource): (ResourceId, &PlannedResource)| {
            let formats = formats(plan, resource);
            format!(
                "{id} {} {} {} {} {};",
                resource.declared.name,
                type_name(resource),
                resource.form.axes(),
                formats.len(),
                formats.first().map_or("", |format| format.name())
            )
        };
        app.runtime
            .with_plan(|plan| Some(listed(plan).map(|resource| shape(plan, resource)).collect()))
            .unwrap_or_default()
    };
    keyed(shapes, move || {
        let rows = app
            .runtime
            .with_plan(|plan| Some(limited(listed(plan).map(|(id, _)| resource_row(app, plan, id)))));
        section("Resources", rows.unwrap_or_default())
    })
}

fn type_name(resource: &PlannedResource) -> &str {
    match &resource.declared.kind {
        ResourceKind::Uniform(ty) | ResourceKind::Storage { ty, .. } => &ty.name,
        ResourceKind::Texture(_) => "texture",
        ResourceKind::Sampler => "sampler",
    }
}

fn resource_row(app: App, plan: &Plan, id: ResourceId) -> AnyView {
    let resource = &plan.resources[id];
    let name = &resource.declared.name;
    let controls = match resource.form {
        Form::Sampler(_) => sampler(app, id, name),
        Form::Texture(_) => vec![
            size(app, id, resource),
            format(app, id, name, formats(plan, resource)),
            fill::view(app, name),
        ],
        _ => vec![size(app, id, resource), fill::view(app, name)],
    };
    row(name, text("span", "", type_name(resource)), controls)
}

fn size(app: App, id: ResourceId, resource: &PlannedResource) -> AnyView {
    let extent = move || with_form(app, id, |form| Some(form.extent())).unwrap_or([1; 3]);
    if matches!(&resource.declared.kind, ResourceKind::Storage { ty, .. } if !ty.has_runtime_length()) {
        return element("span", "muted", [live_text(move || format!("size {}", product(extent())))]);
    }
    let axes = resource.form.axes();
    let field = |axis: usize| {
        let set = move |length: f64| {
            app.edit_plan(move |sketch, plan| {
                let Some(resource) = plan.resources.get(id) else { return Vec::new() };
                let mut lengths = resource.form.extent()[..axes].to_vec();
                lengths[axis] = length as u32;
                edits::size(sketch, plan, id, lengths)
            });
        };
        let label =
            format!("{} of {}", if axes == 1 { "Length" } else { LENGTHS[axis] }, resource.declared.name);
        number_field(label, Numbers::WholeFrom(1), move || extent()[axis].into(), set)
    };
    element("span", "field lengths", [text("span", "", "size")].into_iter().chain((0..axes).map(field)))
}

/// The formats that a setting may choose from. There are none where the declaration names one.
fn formats(plan: &Plan, resource: &PlannedResource) -> Vec<Format> {
    let (ResourceKind::Texture(declared), Form::Texture(texture)) = (&resource.declared.kind, &resource.form)
    else {
        return Vec::new();
    };
    let is_open = matches!(declared.class, TextureClass::Sampled(_)) || plan.language == Language::Hlsl;
    Format::ALL.iter().copied().filter(|format| is_open && format.kind() == texture.format.kind()).collect()
}

fn format(app: App, id: ResourceId, name: &str, formats: Vec<Format>) -> AnyView {
    let present = move || {
        with_form(app, id, |form| if let Form::Texture(texture) = form { Some(texture.format) } else { None })
    };
    if formats.is_empty() {
        return element("code", "muted", [live_text(move || present().map_or("", Format::name).to_owned())]);
    }
    let (label, options) =
        (format!("Format of {name}"), formats.iter().map(|format| format.name().to_owned()).collect());
    let (name, known) = (name.to_owned(), formats.clone());
    let chosen = move || known.iter().position(|&format| Some(format) == present()).unwrap_or_default();
    let choose =
        move |index: usize| app.write(Directive::Format(name.as_str().into(), formats[index].name().into()));
    element("span", "unlabelled", [select(label, options, chosen, choose)])
}

fn sampler(app: App, id: ResourceId, name: &str) -> Vec<AnyView> {
    let present = move || {
        with_form(app, id, |form| if let Form::Sampler(sampler) = form { Some(*sampler) } else { None })
            .unwrap_or_default()
    };
    let subject = name.to_owned();
    let set = move |sampler| app.write(Directive::Sampler(subject.as_str().into(), sampler));
    let set_wrap = set.clone();
    let filters = Filter::ALL.iter().map(|filter| filter.word().to_owned()).collect();
    let wraps = Wrap::ALL.iter().map(|wrap| wrap.word().to_owned()).collect();
    let lists = [
        select(
            format!("Filter of {name}"),
            filters,
            move || present().filter as usize,
            move |index| set(Sampler { filter: Filter::ALL[index], ..untrack(present) }),
        ),
        select(
            format!("Wrapping of {name}"),
            wraps,
            move || present().wrap as usize,
            move |index| set_wrap(Sampler { wrap: Wrap::ALL[index], ..untrack(present) }),
        ),
    ];
    vec![element("span", "row unlabelled", lists)]
}
