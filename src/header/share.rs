//! The link, copied, and as a QR code.

use leptos::prelude::*;
use threadlens_plan::sketch::link::Link;
use threadlens_plan::thousands;
use threadlens_protocol::tools::{EncodeQr, QrCode, WritePage};
use wasm_bindgen::JsCast;
use web_sys::{HtmlDocument, HtmlInputElement};

use crate::app::App;
use crate::browser::{address_with, blob, download, spawn};
use crate::document;
use crate::shell::Mode;
use crate::widgets::{button, checkbox, effect, element, live, live_text, text, when};

/// Phones read denser codes from a screen at arm's length, but not from a projector.
const MOST_MODULES_FOR_A_ROOM: u32 = 77;

pub fn view(app: App) -> AnyView {
    let [with_view, as_frame, own_code] = [(); 3].map(|()| RwSignal::new(false));
    let address = Memo::new(move |_| {
        let lesson = Link::parse(&app.document.lesson.get()).and_then(Result::ok);
        let mut link = lesson.filter(|_| !own_code.get()).unwrap_or_else(|| document::link(app));
        if with_view.get() {
            app.threads.describe_view(&mut link);
            app.layout.describe_view(&mut link);
            app.inspector.describe_view(app, &mut link);
        }
        if !as_frame.get() {
            return address_with(&link.to_string());
        }
        link.view.push(("mode".to_owned(), Mode::Embed.word().to_owned()));
        let source = address_with(&link.to_string()).replace('&', "&amp;");
        format!(r#"<iframe title="Threadlens" width="960" height="480" src="{source}"></iframe>"#)
    });
    let (field, is_copied) = (NodeRef::<leptos::html::Input>::new(), RwSignal::new(false));
    let copy = move || {
        if let Some(field) = field.get() {
            field.set_value(&address.get());
            is_copied.set(copy_from(&field));
        }
    };
    // The dialog has to be showing before its field can be selected.
    effect(move || {
        address.track();
        spawn(async move {
            crate::browser::sleep(0).await;
            if address.try_get_untracked().is_some() {
                untrack(copy);
            }
        });
    });
    let outcome = move || {
        if is_copied.get() && !app.document.attachments.in_use(&app.sketch.read()).is_empty() {
            "The link is copied. It holds the code and its settings: nothing is uploaded."
        } else if is_copied.get() {
            "The link is copied. It holds the whole sketch: nothing is uploaded."
        } else {
            "Copy the link above."
        }
        .to_owned()
    };
    let field =
        view! { <input type="text" class="grow" readonly aria-label="Link" node_ref=field /> }.into_any();
    let parts = [
        element("div", "row", [field, button("Copy", move || untrack(copy)).class("primary").view()]),
        view! { <p role="status">{live_text(outcome)}</p> }.into_any(),
        document::files::link_caveat(app),
        when(
            move || !app.document.lesson.read().is_empty(),
            move || {
                checkbox("My code, instead of the lesson", move || own_code.get(), move |on| own_code.set(on))
            },
        ),
        checkbox(
            "Include the chosen thread, colours and panel",
            move || with_view.get(),
            move |on| with_view.set(on),
        ),
        checkbox(
            "As HTML that embeds a compact view in another page",
            move || as_frame.get(),
            move |on| as_frame.set(on),
        ),
        when(move || !as_frame.get(), move || qr_code(app, address)),
        web_page(app),
    ];
    element("div", "stack", parts)
}

fn web_page(app: App) -> AnyView {
    let problem = RwSignal::new(String::new());
    let save = move || {
        let loaded = app.runtime.loaded.get_untracked().filter(|_| !app.runtime.is_old.get_untracked());
        let Some(built) = loaded else { return problem.set("The sketch has to run first.".to_owned()) };
        let assets = (*app.runtime.assets.get_untracked()).clone();
        let reply = app.tools.call(&WritePage { program: built.program.clone(), assets });
        spawn(async move {
            let page = reply.await.unwrap_or_else(|crash| Err(format!("The exporter {}", crash.describe())));
            let name = format!("{}.html", document::files::stem(app));
            problem.try_set(
                page.map(|page| download(&name, &blob(page.as_bytes(), "text/html")))
                    .err()
                    .unwrap_or_default(),
            );
        });
    };
    let problem = view! { <span role="alert">{live_text(move || problem.get())}</span> }.into_any();
    element("div", "row", [button("Download as a web page", save).view(), problem])
}

/// The clipboard API is missing on plain http, and this works everywhere.
fn copy_from(field: &HtmlInputElement) -> bool {
    drop(field.focus());
    field.select();
    leptos::prelude::document().unchecked_into::<HtmlDocument>().exec_command("copy").unwrap_or(false)
}

fn qr_code(app: App, address: Memo<String>) -> AnyView {
    let code = RwSignal::new(Err("Making the QR code…".to_owned()));
    effect(move || {
        let address = address.get();
        let too_long = format!(
            "This link has {} characters, and a QR code holds 2,953 at most.",
            thousands(address.len() as u64)
        );
        let reply = app.tools.call(&EncodeQr(address));
        spawn(async move {
            let reply = reply.await.map_err(|crash| format!("The QR code maker {}", crash.describe()));
            code.try_set(reply.and_then(|code| code.ok_or(too_long)));
        });
    });
    live(move || match code.get() {
        Err(why) => text("p", "muted", why),
        Ok(QrCode { side, path }) => {
            let area = format!("-4 -4 {0} {0}", side + 8);
            let picture = view! { <svg class="qr" viewBox=area role="img" aria-label="QR code of the link"><path d=path /></svg> }.into_any();
            let warning = (side > MOST_MODULES_FOR_A_ROOM).then(|| {
                text("p", "muted", "This code is dense: it scans from close by, but not across a room.")
            });
            element("div", "stack", [picture].into_iter().chain(warning))
        }
    })
}
