//! The browser's APIs, in the few shapes that the page needs.

pub mod later;
mod worker;

use std::cell::Cell;
use std::rc::Rc;

use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{
    Blob, BlobPropertyBag, CanvasRenderingContext2d, EventTarget, HtmlAnchorElement, HtmlCanvasElement,
    ImageData, Url,
};

pub(crate) use later::{later, later_action, later_view};
use threadlens_plan::Picture;
pub use worker::{Crash, Worker};

/// A JavaScript array of the given values, which is how records cross to the editor.
macro_rules! tuple {
    ($($item:expr),* $(,)?) => {
        wasm_bindgen::JsValue::from(js_sys::Array::from_iter([$(wasm_bindgen::JsValue::from($item)),*]))
    };
}
pub(crate) use tuple;

/// Starts a task. Boxing it first keeps one copy of the executor's code in the page.
pub fn spawn(task: impl Future<Output = ()> + 'static) {
    let task: LocalBoxFuture<()> = Box::pin(task);
    wasm_bindgen_futures::spawn_local(task);
}

/// Milliseconds since the page began to load.
pub fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now())
}

pub async fn sleep(milliseconds: i32) {
    wait(&|wake| drop(window().set_timeout_with_callback_and_timeout_and_arguments_0(wake, milliseconds)))
        .await;
}

pub async fn next_animation_frame() {
    wait(&|wake| drop(window().request_animation_frame(wake))).await;
}

/// Resolves to the argument with which the browser calls the function that `start` hands it.
pub async fn wait(start: &dyn Fn(&js_sys::Function)) -> JsValue {
    let (sender, receiver) = oneshot::channel();
    start(Closure::once_into_js(move |value: JsValue| drop(sender.send(value))).unchecked_ref());
    receiver.await.unwrap_or(JsValue::UNDEFINED)
}

/// Listens for as long as `target` lives.
pub fn listen<E: JsCast>(target: &EventTarget, event: &str, handle: impl Fn(E) + 'static) {
    add_listener(target, event, false, Box::new(move |event| handle(event.unchecked_into())));
}

/// Hears an event before the elements within `target` do.
pub fn listen_first<E: JsCast>(target: &EventTarget, event: &str, handle: impl Fn(E) + 'static) {
    add_listener(target, event, true, Box::new(move |event| handle(event.unchecked_into())));
}

fn add_listener(target: &EventTarget, event: &str, captures: bool, handle: Box<dyn Fn(JsValue)>) {
    let handler = Closure::wrap(handle).into_js_value();
    target.add_event_listener_with_callback_and_bool(event, handler.unchecked_ref(), captures).unwrap_throw();
}

/// For as long as the view that calls it lasts.
pub fn on_resize(element: &web_sys::Element, handle: impl Fn() + 'static) {
    let observer =
        web_sys::ResizeObserver::new(Closure::<dyn Fn()>::new(handle).into_js_value().unchecked_ref())
            .unwrap_throw();
    observer.observe(element);
    let observer = send_wrapper::SendWrapper::new(observer);
    on_cleanup(move || observer.disconnect());
}

pub fn create<E: JsCast>(tag: &str) -> E {
    document().create_element(tag).unwrap_throw().unchecked_into()
}

/// `None` where the user or the browser has turned storage off.
pub fn local_storage() -> Option<web_sys::Storage> {
    window().local_storage().ok().flatten()
}

/// A small preference. It is no loss if storage refuses it.
pub fn remember(key: &str, value: &str) {
    local_storage().map(|storage| storage.set_item(&format!("threadlens.{key}"), value));
}

pub fn recall(key: &str) -> Option<String> {
    local_storage()?.get_item(&format!("threadlens.{key}")).ok()?
}

pub fn blob(bytes: &[u8], media_type: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_u8_array_sequence_and_options(&tuple![js_sys::Uint8Array::from(bytes)], &options)
        .unwrap_throw()
}

pub fn download(name: &str, contents: &Blob) {
    let address = Url::create_object_url_with_blob(contents).unwrap_throw();
    let anchor: HtmlAnchorElement = create("a");
    anchor.set_href(&address);
    anchor.set_download(name);
    anchor.click();
    spawn(async move {
        sleep(60_000).await;
        Url::revoke_object_url(&address).unwrap_throw();
    });
}

/// A file of the site, by its relative address.
pub async fn fetch(address: &str) -> Option<Vec<u8>> {
    let response: web_sys::Response = window().fetch_with_str(address).await.ok()?.unchecked_into();
    response.ok().then_some(())?;
    Some(js_sys::Uint8Array::new(&response.array_buffer().ok()?.await.ok()?).to_vec())
}

pub async fn fetch_text(address: &str) -> Option<String> {
    String::from_utf8(fetch(address).await?).ok()
}

/// The page's own address with another fragment. A bare fragment would resolve against `<base>`.
pub fn address_with(fragment: &str) -> String {
    let address = window().location().href().unwrap_or_default();
    format!("{}{fragment}", address.split('#').next().unwrap_or_default())
}

pub fn context_2d(canvas: &HtmlCanvasElement) -> CanvasRenderingContext2d {
    canvas.get_context("2d").ok().flatten().expect_throw("a canvas has a 2D context").unchecked_into()
}

/// Makes `canvas` hold exactly `picture`.
pub fn put_picture(canvas: &HtmlCanvasElement, Picture { width, height, rgba }: &Picture) {
    resize(canvas, [*width, *height]);
    if let Ok(image) = ImageData::new_with_u8_clamped_array(wasm_bindgen::Clamped(rgba), *width) {
        context_2d(canvas).put_image_data(&image, 0.0, 0.0).unwrap_throw();
    }
}

/// Setting a canvas's size reallocates it even where the size is the same.
pub fn resize(canvas: &HtmlCanvasElement, [width, height]: [u32; 2]) {
    if [canvas.width(), canvas.height()] != [width, height] {
        canvas.set_width(width);
        canvas.set_height(height);
    }
}

/// `None` where the canvas is larger than the browser can encode.
pub async fn png(canvas: &HtmlCanvasElement) -> Option<Blob> {
    wait(&|wake| drop(canvas.to_blob(wake))).await.dyn_into().ok()
}

/// Runs the task that `prepare` makes, and another whenever what `prepare` reads changes. One runs at
/// a time, and of those made meanwhile only the last, so a slow reader never falls behind.
pub fn follow(prepare: impl Fn() -> Option<LocalBoxFuture<'static, ()>> + 'static) {
    fn erased(prepare: Box<dyn Fn() -> Option<LocalBoxFuture<'static, ()>>>) {
        let shared = Rc::new((Cell::new(None), Cell::new(false)));
        crate::widgets::effect(move || {
            let shared = shared.clone();
            shared.0.set(prepare());
            if !shared.1.replace(true) {
                spawn(async move {
                    let (next, is_running) = &*shared;
                    while let Some(task) = next.take() {
                        task.await;
                    }
                    is_running.set(false);
                });
            }
        });
    }
    erased(Box::new(prepare));
}
