//! The code editor. Spans count bytes on this side of the facade, and UTF-16 units on the other.

mod facade;

use std::cell::OnceCell;
use std::sync::Arc;

use js_sys::{Array, Promise};
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use threadlens_plan::inspection::Breakpoint;
use threadlens_plan::sketch::Utf16Offsets;
use threadlens_plan::{Finding, Span, TextEdit};
use threadlens_protocol::compiler::{Complete, Describe};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::Element;

use crate::app::App;
use crate::browser::{Worker, create, tuple};
use crate::widgets::effect;

pub struct Editor {
    /// The caret's line in the whole text, from 1.
    pub cursor: RwSignal<u32>,
    host: SendWrapper<Element>,
    facade: SendWrapper<OnceCell<facade::Editor>>,
}

/// A bar beside a line, of which `share` is filled.
pub struct CostMark {
    pub span: Span,
    pub label: String,
    pub share: f32,
    pub title: String,
}

impl Default for Editor {
    fn default() -> Self {
        Self {
            cursor: RwSignal::new(1),
            host: SendWrapper::new(create("div")),
            facade: SendWrapper::new(OnceCell::new()),
        }
    }
}

impl Editor {
    pub fn start(&'static self, app: App) {
        let changed = Closure::<dyn Fn(String)>::new(move |text| app.text_changed(text));
        let assistant = |ask: fn(App, String, usize) -> Promise| {
            Closure::<dyn Fn(String, usize) -> Promise>::new(move |text, at| ask(app, text, at))
                .into_js_value()
        };
        let facade = self.facade.get_or_init(|| {
            facade::Editor::new(&self.host, changed.into_js_value(), assistant(complete), assistant(hover))
        });
        facade.set_moved(Closure::<dyn Fn(u32)>::new(move |line| self.cursor.set(line)).into_js_value());
        let keep =
            move |all: Array| app.inspector.breakpoints.set(all.iter().filter_map(breakpoint).collect());
        facade.set_breakpoints_changed(Closure::<dyn Fn(Array)>::new(keep).into_js_value());
        let facade = SendWrapper::new(facade);
        effect(move || {
            let (report, checked) = (app.runtime.report.read(), app.inspector.report.read());
            // The editor moves older marks along with the text by itself.
            if Arc::ptr_eq(&report.sketch, &app.sketch.get_untracked()) {
                facade.set_language(report.sketch.language().word());
                let checked = checked.as_ref().filter(|checked| Arc::ptr_eq(&checked.sketch, &report.sketch));
                let findings = crate::findings::merged(&report, checked);
                facade.set_marks(
                    findings.iter().flat_map(|(sketch, finding)| marks(&sketch.text, finding)).collect(),
                );
            }
        });
    }

    fn facade(&self) -> &facade::Editor {
        self.facade.get().expect_throw("the editor starts with the app")
    }

    pub fn load(&self, text: &str) {
        self.facade().load(text);
    }

    /// `text` is what the editor holds now.
    pub fn apply(&self, text: &str, edits: &[TextEdit]) {
        let change = |edit: &TextEdit| {
            let [from, to] = positions(text, edit.span);
            tuple![from, to, &edit.insert]
        };
        self.facade().edit(edits.iter().map(change).collect());
    }

    pub fn reveal(&self, text: &str, span: Span) {
        let [from, to] = positions(text, span);
        self.facade().reveal(from, to);
    }

    /// Shows the statement that is about to run, within the text that the editor holds now.
    pub fn mark_statement(&self, statement: Option<(&str, Span)>) {
        let [from, to] = statement.map_or([0; 2], |(text, span)| positions(text, span));
        self.facade().mark_statement(from, to);
    }

    pub fn mark_costs(&self, text: &str, costs: Vec<CostMark>) {
        let cost = |cost: CostMark| tuple![positions(text, cost.span)[0], cost.label, cost.share, cost.title];
        self.facade().mark_costs(costs.into_iter().map(cost).collect());
    }

    pub fn set_breakpoints(&self, all: &[Breakpoint]) {
        self.facade().set_breakpoints(
            all.iter().map(|breakpoint| tuple![breakpoint.line, &breakpoint.condition]).collect(),
        );
    }

    pub fn view(&'static self) -> AnyView {
        let node = NodeRef::<leptos::html::Div>::new();
        effect(move || drop(node.get().map(|node| node.append_child(&self.host))));
        view! { <div class="editor" node_ref=node /> }.into_any()
    }
}

fn positions(text: &str, span: Span) -> [usize; 2] {
    [span.start, span.end].map(|offset| text.utf16_offset(offset as usize))
}

fn breakpoint(pair: JsValue) -> Option<Breakpoint> {
    let pair: Array = pair.unchecked_into();
    Some(Breakpoint { line: pair.get(0).as_f64()? as u32, condition: pair.get(1).as_string()? })
}

fn marks(text: &str, finding: &Finding) -> impl Iterator<Item = JsValue> {
    finding.spans.iter().map(move |&span| {
        let [from, to] = positions(text, span);
        tuple![from, to, finding.severity.word(), finding.message.replace('`', "")]
    })
}

fn front_end(app: App) -> &'static Worker {
    app.runtime.compilers.front_end(app.sketch.get_untracked().language())
}

fn complete(app: App, text: String, at: usize) -> Promise {
    let call = Complete { offset: text.byte_offset(at) as u32, text };
    future_to_promise(async move {
        let Ok(found) = front_end(app).call(&call).await else { return Ok(JsValue::UNDEFINED) };
        let items: Array = found.items.iter().map(|item| tuple![&item.label, &item.detail]).collect();
        Ok(tuple![call.text.utf16_offset(found.from as usize), items])
    })
}

fn hover(app: App, text: String, at: usize) -> Promise {
    let call = Describe { offset: text.byte_offset(at) as u32, text };
    future_to_promise(async move {
        let found = match app
            .inspector
            .peek
            .get_untracked()
            .and_then(|peek| peek(&call.text, call.offset as usize))
        {
            None => front_end(app).call(&call).await.ok().flatten(),
            value => value,
        };
        let Some(found) = found else { return Ok(JsValue::UNDEFINED) };
        let [from, to] = positions(&call.text, found.span);
        Ok(tuple![from, to, found.code, found.text.replace('`', "")])
    })
}
