//! The chosen vertex: its IDs, what it read, and what it wrote where.

use std::sync::Arc;

use futures::future::join_all;
use leptos::prelude::*;
use threadlens_plan::{Draw, Stream, flatten, thousands};

use crate::app::App;
use crate::browser::{follow, sleep};
use crate::runtime::{Activity, Built};
use crate::widgets::{element, live, nothing, prose, text};

/// While an animation plays, the numbers change no faster than they can be read.
const PAUSE_MILLISECONDS: i32 = 250;

#[derive(Clone, Copy)]
struct Vertex {
    id: u32,
    instance: u32,
}

struct Reading {
    built: Arc<Built>,
    vertex: Vertex,
    /// For each of [`places`].
    bytes: Vec<Vec<u8>>,
}

pub fn view(app: App) -> AnyView {
    let (runtime, draw, reading) = (app.runtime, super::draw(app), RwSignal::new(None));
    let chosen = move || {
        let (launch, thread) = (app.threads.grid.get().launch, app.threads.thread());
        let instance = flatten(thread.group, launch.groups) as u32;
        launch.contains(thread).then(|| Vertex { id: launch.local_index(thread), instance })
    };
    follow(move || {
        runtime.contents.track();
        let source = runtime.loaded.get().zip(chosen()).filter(|_| runtime.activity.get() == Activity::Idle);
        Some(Box::pin(async move {
            let read = async { read(app, source?).await };
            reading.try_set(read.await);
            if runtime.player.is_playing.get_untracked() {
                sleep(PAUSE_MILLISECONDS).await;
            }
        }))
    });
    let ids = live(move || match (chosen(), &*draw.read()) {
        (Some(vertex), Some(draw)) => ids(draw, vertex),
        _ => text("p", "key left-out", "No vertex writes this element: the buffer is longer than the draw."),
    });
    let ids = view! { <div aria-live="polite" aria-atomic="true">{ids}</div> }.into_any();
    element(
        "div",
        "vertex",
        [ids, live(move || reading.read().as_ref().and_then(table).unwrap_or_else(nothing))],
    )
}

fn ids(draw: &Draw, vertex: Vertex) -> AnyView {
    let id = |class, name, value: u32| {
        element("span", "", [text("code", class, name), text("b", "", format!(" {value}"))])
    };
    let sum = format!(
        "captured as element {} × {} + {} = {}",
        vertex.instance,
        draw.vertices,
        vertex.id,
        element_written(draw, vertex)
    );
    let parts = [
        id("local", "gl_VertexID", vertex.id),
        id("group", "gl_InstanceID", vertex.instance),
        text("span", "muted", sum),
    ];
    element("p", "row", parts)
}

fn element_written(draw: &Draw, Vertex { id, instance }: Vertex) -> u64 {
    u64::from(instance) * u64::from(draw.vertices) + u64::from(id)
}

/// The attributes and then the outputs, each with its keyword and this vertex's element.
fn places(draw: &Draw, vertex: Vertex) -> impl Iterator<Item = (&'static str, &Stream, u64)> {
    let inputs =
        draw.attributes.iter().map(move |it| ("in", it, it.element_read(vertex.id, vertex.instance).into()));
    inputs.chain(draw.captured.iter().map(move |it| ("out", it, element_written(draw, vertex))))
}

/// The reads start together, so all are of one frame.
async fn read(app: App, (built, vertex): (Arc<Built>, Vertex)) -> Option<Reading> {
    let draw = built
        .plan
        .draw
        .as_ref()
        .filter(|draw| vertex.id < draw.vertices && vertex.instance < draw.instances)?;
    let reads = places(draw, vertex)
        .map(|(_, stream, element)| app.runtime.read(stream.after_frame, stream.bytes(element)));
    let bytes = join_all(reads.collect::<Vec<_>>()).await.into_iter().collect::<Option<_>>()?;
    Some(Reading { built, vertex, bytes })
}

fn table(Reading { built, vertex, bytes }: &Reading) -> Option<AnyView> {
    let draw = built.plan.draw.as_ref()?;
    let row = |((keyword, stream, element), bytes): ((&str, &Stream, u64), &Vec<u8>)| {
        let words = bytes.as_chunks::<4>().0;
        let values = stream
            .ty
            .scalars()
            .into_iter()
            .zip(words)
            .map(|((_, scalar), word)| scalar.spell(scalar.read(word)));
        let hex = words.iter().map(|word| text("span", "", word.map(|byte| format!("{byte:02x}")).join(" ")));
        let (range, buffer) = (stream.bytes(element), &built.plan.resources[stream.resource].declared.name);
        let place = format!("{} to {} of `{buffer}`", thousands(range.start), thousands(range.end - 1));
        let cells = [
            text("th", "", format!("{keyword} {} {}", stream.ty.name, stream.name)),
            text("td", "value", values.collect::<Vec<_>>().join(", ")),
            self::element("td", "muted", [prose(&place)]),
            self::element("td", "hex", hex),
        ];
        self::element("tr", "", cells)
    };
    let headings = ["Variable", "Value", "At bytes", "As bytes"].map(|heading| text("th", "", heading));
    let rows = element("tbody", "", places(draw, *vertex).zip(bytes).map(row));
    Some(element("table", "", [element("thead", "", [element("tr", "", headings)]), rows]))
}
