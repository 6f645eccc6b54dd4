//! Code that the first frame does not wait for.
//!
//! A release build moves all that is reached only through these macros into a second wasm module,
//! which is fetched on first use. A debug build keeps it in the page.

use futures::future::LocalBoxFuture;
use leptos::prelude::*;

use super::spawn;
use crate::app::App;
use crate::widgets::{button, element, live, nothing, text};

pub const NOT_DOWNLOADED: &str =
    "This part of Threadlens could not be downloaded. Check the connection, or reload the page.";

/// `later!(function as fn(…) -> …)` is a future of the function, or of `None` where it could not be
/// downloaded.
macro_rules! later {
    ($function:path as $signature:ty) => {{
        #[cfg(not(debug_assertions))]
        #[wasm_split_helpers::wasm_split(rest, fallible)]
        fn entry() -> Result<$signature, wasm_split_helpers::SplitLoaderError> {
            Ok($function)
        }
        #[cfg(debug_assertions)]
        async fn entry() -> Result<$signature, wasm_split_helpers::SplitLoaderError> {
            Ok($function)
        }
        Box::pin(async { entry().await.ok() }) as futures::future::LocalBoxFuture<'static, Option<$signature>>
    }};
}

/// `later_view!(function)` stands in for a `fn(App) -> AnyView`.
macro_rules! later_view {
    ($function:path) => {
        |app| {
            $crate::browser::later::view(app, || {
                $crate::browser::later!($function as $crate::browser::later::ViewFn)
            })
        }
    };
}

/// `later_action!(function)` stands in for a `fn(App)`.
macro_rules! later_action {
    ($function:path) => {
        |app| $crate::browser::later::act(app, $crate::browser::later!($function as fn($crate::app::App)))
    };
}

pub(crate) use {later, later_action, later_view};

pub type ViewFn = fn(App) -> AnyView;

pub fn view(app: App, load: fn() -> LocalBoxFuture<'static, Option<ViewFn>>) -> AnyView {
    let loaded = RwSignal::new(None);
    let fetch = move || spawn(async move { _ = loaded.try_set(Some(load().await)) });
    fetch();
    live(move || match loaded.get() {
        None => nothing(),
        Some(Some(view)) => untrack(|| view(app)),
        Some(None) => {
            element("div", "row", [text("p", "muted", NOT_DOWNLOADED), button("Try again", fetch).view()])
        }
    })
}

pub fn act(app: App, action: LocalBoxFuture<'static, Option<fn(App)>>) {
    spawn(async move {
        match action.await {
            Some(action) => app.owner.with(|| action(app)),
            None => app.notices.show(crate::shell::Topic::Opening, NOT_DOWNLOADED.to_owned()),
        }
    });
}
