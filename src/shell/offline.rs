//! Stores the site for use offline, and says when a newer version has been stored.

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::Topic;
use crate::app::App;
use crate::browser::listen;

pub fn start(app: App) {
    // Plain http and some private windows have no service workers, and a debug build is better without.
    let workers = window().navigator().service_worker();
    if workers.is_undefined() || cfg!(debug_assertions) {
        return;
    }
    if workers.controller().is_some() {
        listen(&workers, "controllerchange", move |_: JsValue| {
            app.notices.show(
                Topic::Update,
                "A new version of Threadlens is ready. Reload when it suits you: your sketch stays."
                    .to_owned(),
            );
        });
    }
    // Where the browser refuses, the site still works online.
    crate::browser::spawn(async move { drop(workers.register("../service-worker.js").await) });
}
