//! For sketches that are translated: the WGSL beside the code, and the export to Unity.

mod listing;
mod unity;

use leptos::prelude::*;
use threadlens_plan::Language;

use crate::app::App;
use crate::browser::later_view;
use crate::widgets::{Icon, button, dialog, element, live_text, when};

/// Puts a bar above `code`, and the pane beside it, where the language calls for them.
pub fn around(app: App, code: Vec<AnyView>) -> AnyView {
    let language = Memo::new(move |_| app.runtime.report.read().sketch.language());
    let is_translated = move || matches!(language.get(), Language::Hlsl | Language::ComputeToys);
    let [is_open, is_exporting] = [(); 2].map(|()| RwSignal::new(false));
    let bar = move || {
        let is_hlsl = move || language.get() == Language::Hlsl;
        let parts = [
            element(
                "h2",
                "grow",
                [live_text(move || if is_hlsl() { "HLSL" } else { "compute.toys" }.to_owned())],
            ),
            // Unity has no mesh shaders.
            when(
                move || is_hlsl() && !crate::mesh::applies(app),
                move || {
                    button("Export to Unity", move || is_exporting.set(true))
                        .icon(Icon::Download)
                        .class("quiet")
                        .view()
                },
            ),
            button("Show WGSL", move || is_open.update(|is_open| *is_open = !*is_open))
                .icon(Icon::Columns)
                .class("quiet")
                .pressed(move || is_open.get())
                .view(),
            dialog("Export to Unity", is_exporting, move || later_view!(unity::view)(app)),
        ];
        element("div", "bar language", parts)
    };
    let pane = move || element("section", "card translation", [later_view!(listing::view)(app)]);
    let code = element("section", "card code", [when(is_translated, bar)].into_iter().chain(code));
    element("div", "sources", [code, when(move || is_open.get() && is_translated(), pane)])
}
