//! The Mesh panel: what a frame's task and mesh groups launched, made and drew.

mod pick;
mod tree;

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::mesh::{Geometry, Pipeline, Summary};
use threadlens_plan::sketch::{Colouring, Directive};
use threadlens_plan::{Language, Plan, ResourceId, thousands, volume};

use crate::app::App;
use crate::browser::follow;
use crate::runtime::{Activity, Built};
use crate::widgets::{checkbox, element, keyed, live_text, select, text};

pub const PANEL: &str = "mesh";

pub fn applies(app: App) -> bool {
    app.runtime.with_plan(|plan| plan.mesh.as_ref().map(drop)).is_some()
}

/// Whether the rasteriser writes this resource, so that only this panel can tell what made a pixel.
pub fn draws_into(app: App, resource: ResourceId) -> bool {
    untrack(|| app.runtime.with_plan(|plan| plan.mesh_pipeline()?.picture)) == Some(resource)
}

/// A path down the launch tree.
#[derive(Clone, Copy, Default, PartialEq)]
struct Choice {
    task: u32,
    /// Among the mesh groups of that task group, or of the whole launch where there is no task stage.
    child: u32,
    primitive: Option<u32>,
}

/// What the engine holds along the chosen path.
struct Reading {
    built: Arc<Built>,
    summary: Summary,
    /// Brought within what the frame launched.
    choice: Choice,
    task: Vec<u8>,
    /// The counts of the launch that the mesh group belongs to.
    grid: [u32; 3],
    /// The mesh group's place in the buffers, unless there is none.
    slot: Option<u32>,
    group: Vec<u8>,
    indices: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Panel {
    app: App,
    choice: RwSignal<Choice>,
    reading: RwSignal<Option<Arc<Reading>>>,
    remark: RwSignal<String>,
}

impl Panel {
    fn with<T: Default>(self, read: impl FnOnce(&Reading, Geometry) -> T) -> T {
        let reading = self.reading.get();
        reading
            .as_ref()
            .and_then(|reading| Some(read(reading, Geometry::of(&reading.built.plan)?)))
            .unwrap_or_default()
    }
}

pub fn panel(app: App) -> AnyView {
    let panel =
        Panel { app, choice: RwSignal::default(), reading: RwSignal::new(None), remark: RwSignal::default() };
    follow(move || {
        app.runtime.contents.track();
        let built = app.runtime.loaded.get().filter(|_| app.runtime.activity.get() != Activity::Stopped);
        let choice = panel.choice.get();
        Some(Box::pin(async move {
            let reading = match built {
                Some(built) => read(app, built, choice).await,
                None => None,
            };
            panel.reading.try_set(reading.map(Arc::new));
        }))
    });
    pick::follow_clicks(panel);
    let remark = element("span", "muted", [live_text(move || panel.remark.get())]);
    let rows = [
        element("div", "row spread", [counts(panel), controls(app)]),
        element("div", "row", [remark, tree::maker(panel)]),
    ];
    element("div", "stack mesh", rows.into_iter().chain([tree::view(panel)]))
}

async fn read(app: App, built: Arc<Built>, choice: Choice) -> Option<Reading> {
    let (runtime, geometry) = (app.runtime, Geometry::of(&built.plan)?);
    let pipeline = geometry.pipeline;
    let summary = Summary::read(&runtime.read(pipeline.tasks, 0..Summary::BYTES).await?);
    let chosen_task = choice.task.min(summary.task_groups.saturating_sub(1));
    let (task, grid, first) = if summary.task_groups > 0 {
        let task = runtime.read(pipeline.tasks, geometry.task_bytes(chosen_task..chosen_task + 1)).await?;
        let record = geometry.task(&task);
        (task.clone(), record.grid, record.first)
    } else {
        (Vec::new(), summary.grid, 0)
    };
    let child = u32::try_from(volume(grid)).ok()?.checked_sub(1).map(|last| choice.child.min(last));
    let slot = child.map(|child| first.saturating_add(child));
    let slots = slot.map_or(0..0, |slot| slot..slot.saturating_add(1));
    let group = runtime.read(pipeline.groups, geometry.group_bytes(slots.clone())).await?;
    let indices = runtime.read(pipeline.indices, geometry.index_bytes(slots)).await?;
    let primitive = choice.primitive.filter(|&primitive| primitive < geometry.group(&group).primitives);
    let choice = Choice { task: chosen_task, child: child.unwrap_or(0), primitive };
    Some(Reading { built: built.clone(), summary, choice, task, grid, slot, group, indices })
}

/// "Task" or "Amplification", as the sketch's language has it.
fn task_word(plan: &Plan) -> &'static str {
    if plan.language == Language::Hlsl { "Amplification" } else { "Task" }
}

fn counts(panel: Panel) -> AnyView {
    let figures = move || panel.with(|reading, geometry| figures(reading, geometry.pipeline));
    let labels = move || figures().into_iter().map(|(label, _)| label).collect();
    keyed(labels, move || {
        let figure = |(index, (label, _)): (usize, (String, u64))| {
            let value = live_text(move || {
                figures().get(index).map(|&(_, value)| thousands(value)).unwrap_or_default()
            });
            element("div", "", [text("dt", "", label), element("dd", "", [value])])
        };
        element("dl", "counts", figures().into_iter().enumerate().map(figure))
    })
}

fn figures(Reading { built, summary, .. }: &Reading, pipeline: &Pipeline) -> Vec<(String, u64)> {
    let (plan, noun) = (&built.plan, pipeline.primitive_noun());
    let mut figures = Vec::new();
    if pipeline.has_task {
        figures.push((format!("{} groups", task_word(plan).to_lowercase()), summary.task_groups.into()));
    }
    figures.push(("mesh groups".to_owned(), summary.mesh_groups.into()));
    // A task stage that covers a buffer is taken to launch at most one mesh group for each element.
    let covered = plan.mesh_launch().filter(|_| pipeline.has_task).and_then(|pass| plan.passes[pass].target);
    let meshlets = covered.map(|target| volume(plan.resources[target.resource].form.extent()) as u64);
    let culled = meshlets.and_then(|meshlets| meshlets.checked_sub(summary.mesh_groups.into()));
    figures.extend(culled.map(|culled| ("meshlets culled".to_owned(), culled)));
    if pipeline.output.cull.is_some() {
        figures.push((format!("{noun}s culled"), summary.primitives.saturating_sub(summary.drawn).into()));
    }
    let fate = if pipeline.picture.is_some() { "drawn" } else { "made" };
    figures.push((format!("{noun}s {fate}"), summary.drawn.into()));
    figures
}

fn controls(app: App) -> AnyView {
    let pipeline =
        move |read: fn(&Pipeline) -> usize| app.runtime.with_plan(|plan| plan.mesh_pipeline().map(read));
    let word = move || app.runtime.with_plan(|plan| Some(task_word(plan).to_lowercase())).unwrap_or_default();
    let colour = keyed(word, move || {
        select(
            "Colour by",
            ["shader", "meshlet", &format!("{} group", word()), "thread"].map(str::to_owned).to_vec(),
            move || pipeline(|pipeline| pipeline.colouring as usize).unwrap_or_default(),
            move |index| app.write(Directive::Colour(Colouring::ALL[index])),
        )
    });
    let rasteriser = checkbox(
        "Rasteriser",
        move || pipeline(|pipeline| pipeline.picture.iter().count()) == Some(1),
        move |is_on| app.write(Directive::Discard(!is_on)),
    );
    element("div", "row", [colour, rasteriser])
}
