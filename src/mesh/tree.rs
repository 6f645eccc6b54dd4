//! The launch tree: a task group, its payload, its mesh groups, their threads, and what those made.

use leptos::prelude::*;
use threadlens_plan::mesh::{Geometry, MadePrimitive, Stage};
use threadlens_plan::{Shape, Thread, ThreadRef, Type, counted, product, thousands, unflatten, volume};

use super::{Choice, Panel, Reading, task_word};
use crate::widgets::{Numbers, button, element, keyed, live_text, nothing, number_field, text, when};

/// Of each member of a payload.
const MOST_SCALARS: usize = 32;

pub(super) fn view(panel: Panel) -> AnyView {
    let has_group = move || panel.with(|reading, _| reading.slot.is_some());
    let group = move || when(has_group, move || mesh_group(panel));
    let shape = move || {
        panel.with(|reading, geometry| {
            format!("{}{}", task_word(&reading.built.plan), geometry.pipeline.has_task)
        })
    };
    keyed(shape, move || match panel.with(|_, geometry| Some(geometry.pipeline.has_task)) {
        None => text("p", "muted", "There is nothing to show until the sketch has run."),
        Some(true) => element("ul", "tree", [task_group(panel, group())]),
        Some(false) => element("ul", "tree", [group()]),
    })
}

fn node(line: impl IntoIterator<Item = AnyView>, children: impl IntoIterator<Item = AnyView>) -> AnyView {
    element("li", "", [element("div", "row", line), element("ul", "", children)])
}

fn words(panel: Panel, tag: &'static str, say: fn(&Reading, Geometry) -> String) -> AnyView {
    element(tag, "", [live_text(move || panel.with(say))])
}

fn chooser(
    panel: Panel,
    label: String,
    chosen: fn(Choice) -> u32,
    choose: fn(Choice, u32) -> Choice,
) -> AnyView {
    let field = number_field(
        label.clone(),
        Numbers::WholeFrom(0),
        move || panel.with(|reading, _| chosen(reading.choice)).into(),
        move |number| panel.choice.update(|choice| *choice = choose(*choice, number as u32)),
    );
    element("span", "field", [text("b", "", label), field])
}

/// Such as "of 144, with ID (3, 1, 0)".
fn place(index: u32, grid: [u32; 3]) -> String {
    let [x, y, z] = unflatten(index.into(), grid.map(|count| count.max(1)));
    format!("of {}, with ID ({x}, {y}, {z})", thousands(volume(grid)))
}

fn task_group(panel: Panel, children: AnyView) -> AnyView {
    let label = panel.with(|reading, _| format!("{} group", task_word(&reading.built.plan)));
    let line = [
        chooser(panel, label, |choice| choice.task, |_, task| Choice { task, ..Choice::default() }),
        words(panel, "span", |reading, _| place(reading.choice.task, reading.summary.grid)),
        button("Debug", move || debug(panel, Stage::Task, 0)).class("link").view(),
    ];
    let payload = words(panel, "code", |reading, geometry| {
        geometry
            .payload
            .map(|payload| spell(&payload.ty, geometry.task(&reading.task).payload))
            .unwrap_or_default()
    });
    let launched = words(panel, "span", |reading, _| match volume(reading.grid) {
        0 => "Launches no mesh group".to_owned(),
        count => format!("Launches {} = {}", product(reading.grid), counted(count, "mesh group")),
    });
    node(line, [node([text("span", "", "Payload"), payload], []), node([launched], [children])])
}

fn spell(ty: &Type, bytes: &[u8]) -> String {
    if bytes.len() < ty.size as usize {
        return String::new();
    } else if let Shape::Struct(fields) = &ty.shape {
        let fields = fields
            .iter()
            .map(|field| format!("{}: {}", field.name, spell(&field.ty, &bytes[field.offset as usize..])));
        return fields.collect::<Vec<_>>().join("; ");
    }
    let scalars = ty.scalars();
    let values = scalars
        .iter()
        .take(MOST_SCALARS)
        .map(|&(offset, scalar)| scalar.spell(scalar.read(&bytes[offset..])));
    values.collect::<Vec<_>>().join(", ") + if scalars.len() > MOST_SCALARS { ", …" } else { "" }
}

fn mesh_group(panel: Panel) -> AnyView {
    let choose = |choice, child| Choice { child, primitive: None, ..choice };
    let line = [
        chooser(panel, "Mesh group".to_owned(), |choice| choice.child, choose),
        words(panel, "span", |reading, geometry| {
            let record = geometry.group(&reading.group);
            let vertices = if record.vertices == 1 { "vertex" } else { "vertices" };
            let primitives = counted(record.primitives, geometry.pipeline.primitive_noun());
            format!(
                "{}: {} {vertices}, {primitives}",
                place(reading.choice.child, reading.grid),
                record.vertices
            )
        }),
    ];
    let makers = move || {
        panel.with(made).iter().map(|made| format!("{} {},", made.thread, made.vertices.is_some())).collect()
    };
    node(
        line,
        [when(move || has_primitive(panel), move || corners(panel)), keyed(makers, move || threads(panel))],
    )
}

fn made(reading: &Reading, geometry: Geometry) -> Vec<MadePrimitive> {
    let count = geometry.group(&reading.group).primitives;
    (0..count).map(|primitive| geometry.primitive(&reading.group, &reading.indices, primitive)).collect()
}

fn chosen(reading: &Reading, geometry: Geometry) -> MadePrimitive {
    geometry.primitive(&reading.group, &reading.indices, reading.choice.primitive.unwrap_or(0))
}

/// Each thread that made something, with a button for each of its primitives.
fn threads(panel: Panel) -> AnyView {
    let made = panel.with(made);
    let Some(last) = made.iter().map(|made| made.thread).max() else { return nothing() };
    let chip = |(made, number): (&MadePrimitive, u32)| {
        button(number.to_string(), move || panel.choice.update(|choice| choice.primitive = Some(number)))
            .class(if made.vertices.is_some() { "" } else { "culled" })
            .pressed(move || panel.choice.get().primitive == Some(number))
            .view()
    };
    let thread = |thread: u32| {
        let chips: Vec<_> =
            made.iter().zip(0..).filter(|(made, _)| made.thread == thread).map(chip).collect();
        let name = text("span", "local", format!("thread {thread}"));
        (!chips.is_empty()).then(|| element("span", "maker", [name].into_iter().chain(chips)))
    };
    node((0..=last).filter_map(thread), [])
}

fn has_primitive(panel: Panel) -> bool {
    panel.with(|reading, _| reading.choice.primitive.is_some())
}

/// The thread that made the chosen primitive, and the way to it.
pub(super) fn maker(panel: Panel) -> AnyView {
    when(
        move || has_primitive(panel),
        move || {
            let name = words(panel, "b", |reading, geometry| {
                let (number, thread) =
                    (reading.choice.primitive.unwrap_or(0), chosen(reading, geometry).thread);
                format!("Thread {thread} made {} {number}", geometry.pipeline.primitive_noun())
            });
            let open = move || {
                debug(panel, Stage::Mesh, panel.with(|reading, geometry| chosen(reading, geometry).thread))
            };
            element("span", "field", [name, button("Debug this thread", open).view()])
        },
    )
}

fn corners(panel: Panel) -> AnyView {
    let corners = words(panel, "code", |reading, geometry| {
        let Some(vertices) = chosen(reading, geometry).vertices else { return "It is not drawn.".to_owned() };
        let corner = |&vertex: &u32| {
            let position = geometry
                .position(&reading.group, vertex)
                .map(|value| threadlens_plan::Scalar::F32.spell(value.into()));
            format!("vertex {vertex} at ({})\n", position.join(", "))
        };
        vertices[..geometry.pipeline.corners() as usize].iter().map(corner).collect()
    });
    node([corners], [])
}

/// Opens the debugger at a thread of the chosen task or mesh group.
fn debug(panel: Panel, stage: Stage, local_index: u32) {
    let thread = panel.with(|Reading { built, summary, choice, slot, .. }, geometry| {
        let pass = built.plan.mesh_pass(stage)?;
        let (index, groups) = match stage {
            Stage::Task => (choice.task, summary.grid),
            _ => ((*slot)?, if geometry.pipeline.has_task { summary.dispatch } else { summary.grid }),
        };
        let size = built.plan.entry(&built.plan.passes[pass]).group_size.value;
        let thread =
            || Thread { group: unflatten(index.into(), groups), local: unflatten(local_index.into(), size) };
        (volume(groups) > 0).then(|| ThreadRef { pass, repeat: 0, thread: thread() })
    });
    thread.into_iter().for_each(|thread| panel.app.inspector.debug(panel.app, thread, Vec::new()));
}
