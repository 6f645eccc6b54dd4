//! The generated WGSL, with its lines linked to the user's.

use std::rc::Rc;
use std::sync::Arc;

use leptos::prelude::*;
use send_wrapper::SendWrapper;
use threadlens_plan::{Sketch, Span};
use threadlens_protocol::tools::ListWgsl;
use wasm_bindgen::prelude::*;

use crate::app::App;
use crate::browser::follow;
use crate::widgets::{effect, element, live_text, text};

#[wasm_bindgen(js_namespace = threadlensEditor)]
extern "C" {
    /// See `static/editor/listing.ts`.
    type Listing;

    #[wasm_bindgen(constructor)]
    fn new(parent: &web_sys::Element, picked: JsValue) -> Listing;

    #[wasm_bindgen(method)]
    fn show(this: &Listing, text: &str);

    #[wasm_bindgen(method)]
    fn mark(this: &Listing, lines: Vec<u32>);

    #[wasm_bindgen(method)]
    fn destroy(this: &Listing);
}

/// The text that the WGSL was made from, and for each line of the WGSL its line there.
type Origins = RwSignal<Option<(Arc<Sketch>, Vec<u32>)>>;

pub fn view(app: App) -> AnyView {
    let (holder, origins, trouble) =
        (NodeRef::<leptos::html::Div>::new(), Origins::new(None), RwSignal::new(String::new()));
    effect(move || {
        holder.get().into_iter().for_each(|holder| untrack(|| start(app, &holder, origins, trouble)))
    });
    let status = move || match (trouble.get(), app.runtime.is_unplanned()) {
        (trouble, _) if !trouble.is_empty() => trouble,
        (_, true) if origins.read().is_some() => "from the last code that compiled".to_owned(),
        (_, true) => "none: the code does not compile".to_owned(),
        _ => "click a line on either side".to_owned(),
    };
    let bar = element(
        "div",
        "bar language",
        [text("h2", "", "WGSL"), element("span", "muted", [live_text(status)])],
    );
    (bar, view! { <div class="editor" node_ref=holder /> }).into_any()
}

fn start(app: App, holder: &web_sys::Element, origins: Origins, trouble: RwSignal<String>) {
    let picked = Closure::<dyn Fn(usize)>::new(move |line| _ = go_to_origin(app, origins, line));
    let listing = Rc::new(Listing::new(holder, picked.into_js_value()));
    let (shown, marked, ended) = (listing.clone(), listing.clone(), SendWrapper::new(listing));
    follow(move || {
        let (built, listing) = (app.runtime.built.get(), shown.clone());
        Some(Box::pin(async move {
            let Some(built) = built else {
                origins.try_set(None);
                return listing.show("");
            };
            match app.tools.call(&ListWgsl(built.program.clone())).await {
                Ok(listed) => {
                    listing.show(&listed.wgsl);
                    origins.try_set(Some((built.sketch.clone(), listed.origins)));
                    trouble.try_set(String::new());
                }
                Err(crash) => drop(trouble.try_set(format!("The lister {}", crash.describe()))),
            }
        }))
    });
    effect(move || {
        let (origins, cursor) = (origins.read(), app.editor.cursor.get());
        let current = origins.as_ref().filter(|(sketch, _)| Arc::ptr_eq(sketch, &app.sketch.read()));
        let lines = current.into_iter().flat_map(|(_, origins)| origins.iter().zip(1..));
        marked.mark(lines.filter(|&(&origin, _)| origin == cursor).map(|(_, line)| line).collect());
    });
    on_cleanup(move || ended.destroy());
}

/// Selects the line that a line of the WGSL came from.
fn go_to_origin(app: App, origins: Origins, line: usize) -> Option<()> {
    let origins = origins.read_untracked();
    let (sketch, origins) =
        origins.as_ref().filter(|(sketch, _)| Arc::ptr_eq(sketch, &app.sketch.get_untracked()))?;
    let mut lines = sketch.text.split('\n');
    let before = origins.get(line - 1)?.checked_sub(1)?;
    let start: usize = lines.by_ref().take(before as usize).map(|line| line.len() + 1).sum();
    app.editor.reveal(&sketch.text, Span::new(start, start + lines.next()?.len()));
    Some(())
}
