//! Long work in a worker, cut into slices with the event loop between them.

use std::cell::Cell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// In milliseconds.
    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;

    // Unlike a timer, a message to oneself is not held back for 4 ms.
    type MessageChannel;
    #[derive(Clone)]
    type MessagePort;

    #[wasm_bindgen(constructor)]
    fn new() -> MessageChannel;

    #[wasm_bindgen(method, getter)]
    fn port1(this: &MessageChannel) -> MessagePort;

    #[wasm_bindgen(method, getter)]
    fn port2(this: &MessageChannel) -> MessagePort;

    #[wasm_bindgen(method, js_name = postMessage)]
    fn post(this: &MessagePort, message: u32);

    #[wasm_bindgen(method, setter)]
    fn set_onmessage(this: &MessagePort, handler: &JsValue);
}

#[derive(Clone)]
pub struct Slicer {
    port: MessagePort,
    is_due: Rc<Cell<bool>>,
}

impl Slicer {
    /// After each [`Slicer::wake`], `slice` is called until it says that nothing is left to do.
    pub fn new(mut slice: impl FnMut() -> bool + 'static) -> Self {
        let channel = MessageChannel::new();
        let slicer = Self { port: channel.port1(), is_due: Rc::default() };
        let this = slicer.clone();
        let on_turn = Closure::<dyn FnMut()>::new(move || {
            this.is_due.set(false);
            if slice() {
                this.wake();
            }
        });
        channel.port2().set_onmessage(&on_turn.into_js_value());
        slicer
    }

    pub fn wake(&self) {
        if !self.is_due.replace(true) {
            self.port.post(0);
        }
    }
}
