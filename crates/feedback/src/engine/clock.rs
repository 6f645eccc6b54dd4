//! Time and turns of the event loop, in a window or a worker.

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    /// Milliseconds from some fixed moment.
    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(handler: &Function, milliseconds: f64);

    type MessageChannel;
    type MessagePort;

    #[wasm_bindgen(constructor)]
    fn new() -> MessageChannel;

    #[wasm_bindgen(method, getter)]
    fn port1(this: &MessageChannel) -> MessagePort;

    #[wasm_bindgen(method, getter)]
    fn port2(this: &MessageChannel) -> MessagePort;

    #[wasm_bindgen(method, setter)]
    fn set_onmessage(this: &MessagePort, handler: &Function);

    #[wasm_bindgen(method, js_name = postMessage)]
    fn post_message(this: &MessagePort, message: u8);

    #[wasm_bindgen(method)]
    fn close(this: &MessagePort);
}

pub async fn sleep(milliseconds: f64) {
    drop(JsFuture::from(Promise::new(&mut |wake, _| set_timeout(&wake, milliseconds))).await);
}

/// Goes round the event loop with no delay. A chain of timeouts would be slowed to 4 ms each.
pub(super) struct Turns(MessageChannel);

impl Turns {
    pub fn new() -> Self {
        Self(MessageChannel::new())
    }

    pub async fn next(&self) {
        let turn = Promise::new(&mut |wake, _| self.0.port1().set_onmessage(&wake));
        self.0.port2().post_message(0);
        drop(JsFuture::from(turn).await);
    }
}

impl Drop for Turns {
    fn drop(&mut self) {
        self.0.port1().close();
    }
}
