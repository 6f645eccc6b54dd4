//! The Threadlens page. It knows no shader semantics: workers compile, and engines run.

mod app;
mod board;
mod browser;
mod data;
mod document;
mod editor;
mod feedback;
mod findings;
mod gallery;
mod header;
mod inputs;
mod inspector;
mod launch;
mod lessons;
mod mesh;
mod passes;
mod projector;
mod result;
mod runtime;
mod shell;
mod threads;
mod timing;
mod translation;
mod widgets;

fn main() {
    console_error_panic_hook::set_once();
    if let Some(placeholder) = leptos::prelude::document().get_element_by_id("loading") {
        placeholder.remove();
    }
    leptos::mount::mount_to_body(|| shell::view(app::Parts::start()));
}
