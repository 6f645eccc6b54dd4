//! Time and turns of the event loop, in a window or a worker.

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

#[wasm_bindgen]
extern "C" {
    /// Milliseconds from some fixed moment.
    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(handler: &Function, milliseconds: f64);
}

pub async fn sleep(milliseconds: f64) {
    drop(JsFuture::from(Promise::new(&mut |wake, _| set_timeout(&wake, milliseconds))).await);
}

/// Goes round the event loop with no delay. A chain of timeouts would be slowed to 4 ms each.
pub(super) struct Turns(MessageChannel);

impl Turns {
    pub fn new() -> Self {
        Self(MessageChannel::new().unwrap_throw())
    }

    pub async fn next(&self) {
        let turn = Promise::new(&mut |wake, _| self.0.port1().set_onmessage(Some(&wake)));
        self.0.port2().post_message(&JsValue::NULL).unwrap_throw();
        drop(JsFuture::from(turn).await);
    }
}

impl Drop for Turns {
    fn drop(&mut self) {
        self.0.port1().close();
    }
}
