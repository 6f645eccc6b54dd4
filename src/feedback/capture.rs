//! Which outputs are captured, in what order and into what; and the host code that does it.

use leptos::prelude::*;
use threadlens_plan::sketch::{Capture, CaptureMode, Directive, Name, Setting};
use threadlens_plan::{Draw, Sketch, Stream, TextEdit};
use threadlens_protocol::glsl::Export;

use super::{NEEDS_RESULT, has_result, layout};
use crate::app::App;
use crate::browser::{blob, download, spawn};
use crate::document::files;
use crate::shell::Topic;
use crate::widgets::{Icon, button, checkbox, element, live, nothing, select, text};

pub fn view(app: App) -> AnyView {
    let draw = super::draw(app);
    // The list is built anew only when its rows change, so that its controls keep the focus.
    let names = Memo::new(move |_| {
        let mut names: Vec<_> = draw.read().iter().flat_map(all_outputs).collect();
        names.sort();
        names
    });
    let outputs =
        live(move || element("ul", "outputs", names.get().into_iter().map(|name| output(app, draw, name))));
    let export =
        move |label, is_c| button(label, move || spawn(export(app, is_c))).icon(Icon::Download).view();
    let exports =
        [text("span", "muted", "Host code"), export("WebGL2", false), export("OpenGL ES 3 in C", true)];
    let choices = element("div", "choices", [outputs, element("div", "row", exports)]);
    let diagram = live(move || draw.read().as_ref().map_or_else(nothing, layout::view));
    element("div", "capture", [choices, diagram])
}

fn all_outputs(draw: &Draw) -> impl Iterator<Item = String> {
    draw.captured.iter().map(|stream| stream.name.clone()).chain(draw.uncaptured.iter().cloned())
}

fn output(app: App, draw: Memo<Option<Draw>>, name: String) -> AnyView {
    let name = StoredValue::new(name);
    let place =
        move || draw.read().iter().flat_map(all_outputs).position(|other| other == *name.read_value());
    let stream = move || draw.read().as_ref()?.captured.get(place()?).cloned();
    let is_captured = Memo::new(move |_| stream().is_some());
    let is_only =
        move || is_captured.get() && draw.read().as_ref().is_some_and(|draw| draw.captured.len() == 1);
    let toggle = checkbox(
        name.get_value(),
        move || is_captured.get(),
        move |is_on| set_captured(app, name.get_value(), is_on),
    );
    let toggle = view! { <fieldset disabled=is_only>{toggle}</fieldset> }.into_any();
    let sooner = button(format!("Capture {} sooner", name.read_value()), move || {
        let Some(place) = place().filter(|&place| place > 0) else { return };
        rewrite(app, move |capture| capture.varyings.swap(place - 1, place));
    });
    let sooner = sooner.icon_only(Icon::Up).view();
    let sooner =
        view! { <fieldset disabled=move || !is_captured.get() || place() == Some(0)>{sooner}</fieldset> };
    let takers = Memo::new(move |_| {
        let takes =
            |attribute: &&Stream| stream().is_some_and(|stream| stream.ty.shape == attribute.ty.shape);
        draw.read()
            .iter()
            .flat_map(|draw| &draw.attributes)
            .filter(takes)
            .map(|it| it.name.clone())
            .collect::<Vec<_>>()
    });
    let feed = live(move || feed_chooser(app, name.get_value(), takers.get()));
    let order = move || format!("order:{}", place().unwrap_or_default());
    view! { <li style=order>{sooner}{toggle}{feed}</li> }.into_any()
}

fn feed_chooser(app: App, output: String, takers: Vec<String>) -> AnyView {
    if takers.is_empty() {
        return nothing();
    }
    let options: Vec<_> = ["nothing".to_owned()].into_iter().chain(takers).collect();
    let names = StoredValue::new((output, options.clone()));
    let chosen = move || {
        let ((output, options), sketch) = (&*names.read_value(), app.sketch.read());
        let is_paired = |input: &String| {
            let pairs =
                |(a, b): (&Name, &Name)| [a, b].iter().all(|name| [output, input].contains(&&name.text));
            sketch.directives().flat_map(swaps).any(pairs)
        };
        options.iter().position(is_paired).unwrap_or_default()
    };
    let choose = move |index: usize| {
        let (output, options) = names.get_value();
        let input = options[index].as_str();
        app.edit(|sketch| without_swaps(sketch, &[&output, input]));
        if index > 0 {
            app.edit(|sketch| vec![sketch.add(&Directive::Swap(input.into(), output.as_str().into()))]);
        }
    };
    select("feeds", options, chosen, choose)
}

fn swaps(directive: &Directive) -> Vec<(&Name, &Name)> {
    match directive {
        Directive::Swap(a, b) => vec![(a, b)],
        Directive::Dispatch(dispatch) => dispatch.swaps.iter().map(|(a, b)| (a, b)).collect(),
        _ => Vec::new(),
    }
}

/// Takes out every swap that has one of `names` in it.
fn without_swaps(sketch: &Sketch, names: &[&str]) -> Vec<TextEdit> {
    let goes = |a: &Name, b: &Name| names.contains(&a.text.as_str()) || names.contains(&b.text.as_str());
    let edit = |Setting { span, directive }: &Setting| match directive.clone() {
        Directive::Dispatch(mut dispatch) => {
            dispatch.swaps.retain(|(a, b)| !goes(a, b));
            TextEdit::replace(*span, Directive::Dispatch(dispatch).to_string())
        }
        _ => sketch.remove(*span),
    };
    let has_swap = |setting: &&Setting| swaps(&setting.directive).into_iter().any(|(a, b)| goes(a, b));
    sketch.settings.iter().filter(has_swap).map(edit).collect()
}

fn set_captured(app: App, name: String, is_on: bool) {
    app.edit_plan(move |sketch, plan| {
        let Some(draw) = &plan.draw else { return Vec::new() };
        let mut edits = if is_on { Vec::new() } else { without_swaps(sketch, &[&name]) };
        edits.push(capture_edit(sketch, draw, |capture| {
            capture.varyings.retain(|varying| varying.text != name);
            capture.varyings.extend(is_on.then(|| name.as_str().into()));
        }));
        edits
    });
}

pub fn set_mode(app: App, mode: CaptureMode) {
    rewrite(app, move |capture| capture.mode = Some(mode));
}

fn rewrite(app: App, change: impl FnOnce(&mut Capture) + 'static) {
    app.edit_plan(|sketch, plan| {
        plan.draw.as_ref().map(|draw| capture_edit(sketch, draw, change)).into_iter().collect()
    });
}

/// The name of an interleaved buffer is kept. Other names would no longer match their outputs.
fn capture_edit(sketch: &Sketch, draw: &Draw, change: impl FnOnce(&mut Capture)) -> TextEdit {
    let varyings = draw.captured.iter().map(|stream| stream.name.as_str().into()).collect();
    let mut capture = Capture { mode: Some(draw.mode), varyings, into: Vec::new() };
    change(&mut capture);
    for directive in sketch.directives() {
        if let (Directive::Capture(written), Some(CaptureMode::Interleaved)) = (directive, capture.mode) {
            capture.into = Some(written.into.clone()).filter(|names| names.len() == 1).unwrap_or_default();
        }
    }
    sketch.write(&Directive::Capture(capture))
}

async fn export(app: App, is_c: bool) {
    let code = if untrack(|| has_result(app)) {
        app.runtime.ask_webgl(&Export { is_c }).await
    } else {
        Err(NEEDS_RESULT.to_owned())
    };
    let name = format!("{}.{}", files::stem(app), if is_c { "c" } else { "html" });
    match code {
        Ok(code) => download(&name, &blob(code.as_bytes(), "application/octet-stream")),
        Err(reason) => app.notices.show(Topic::Saving, reason),
    }
}
