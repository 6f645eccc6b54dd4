//! The messages between the page and its workers.
//!
//! A message is an array of a call's number and postcard bytes. The page sends a [`Call`]'s bytes
//! and gets its reply's under the same number. A worker first sends [`READY`], since messages that
//! arrive while its wasm is still loading would be lost.

pub mod compiler;
pub mod cpu;
pub mod glsl;
pub mod hlsl;
pub mod inspector;
pub mod models;
mod slicer;
pub mod tools;

use std::marker::PhantomData;

use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

pub use self::slicer::{Slicer, now};

pub const READY: u32 = 0;

/// A request, which names the type of its reply.
pub trait Call: Serialize + DeserializeOwned {
    /// Tells this call from the others that a worker serves.
    const NAME: &str;
    type Reply: Serialize + DeserializeOwned;
}

/// `call!(Request => Reply)` makes a type a [`Call`].
#[macro_export]
macro_rules! call {
    ($request:ty => $reply:ty) => {
        impl $crate::Call for $request {
            const NAME: &str = stringify!($request);
            type Reply = $reply;
        }
    };
}

/// A value that the page only hands from one worker to another, and so has no code to decode.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Packed<T>(#[serde(with = "serde_bytes")] Vec<u8>, PhantomData<T>);

impl<T: Serialize + DeserializeOwned> Packed<T> {
    pub fn new(value: &T) -> Self {
        Self(encode(value), PhantomData)
    }

    pub fn unpack(&self) -> T {
        decode(&self.0).expect_throw("the workers are of different versions")
    }
}

pub fn encode<T: Serialize>(value: &T) -> Vec<u8> {
    postcard::to_allocvec(value).unwrap_throw()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

pub struct Envelope {
    pub number: u32,
    /// The call's name. A reply has none, and a report on an unfinished call has the report's.
    pub name: String,
    pub bytes: Vec<u8>,
}

#[wasm_bindgen]
extern "C" {
    /// A worker as the page sees it, or the page as a worker sees it.
    #[derive(Clone)]
    pub type Port;

    #[wasm_bindgen(method, js_name = postMessage)]
    fn post_message(this: &Port, message: &Array, transfer: &Array);

    #[wasm_bindgen(method, setter)]
    fn set_onmessage(this: &Port, handler: &JsValue);

    type MessageEvent;

    #[wasm_bindgen(method, getter)]
    fn data(this: &MessageEvent) -> Array;
}

impl Port {
    /// The page, from within a worker.
    pub fn page() -> Self {
        js_sys::global().unchecked_into()
    }

    pub fn send(&self, Envelope { number, name, bytes }: &Envelope) {
        let bytes = Uint8Array::from(bytes.as_slice());
        self.post_message(&Array::of3(&(*number).into(), &name.into(), &bytes), &Array::of1(&bytes.buffer()));
    }

    /// The handler lives as long as the port does.
    pub fn on_message(&self, handle: Box<dyn Fn(Envelope)>) {
        let handler = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
            let parts = event.data();
            handle(Envelope {
                number: parts.get(0).as_f64().unwrap_or_default() as u32,
                name: parts.get(1).as_string().unwrap_or_default(),
                bytes: parts.get(2).unchecked_into::<Uint8Array>().to_vec(),
            });
        });
        self.set_onmessage(&handler.into_js_value());
    }
}

/// A worker's side of the protocol.
impl Envelope {
    /// Hands each call from the page to `handle`, from now on.
    pub fn serve(handle: impl Fn(Envelope) + 'static) {
        Port::page().on_message(Box::new(handle));
        Port::page().send(&Envelope { number: READY, name: String::new(), bytes: Vec::new() });
    }

    /// The call, if it is a `C`, and the means to answer it later.
    pub fn open<C: Call>(&self) -> Option<(C, Responder<C>)> {
        let call = (self.name == C::NAME).then(|| decode(&self.bytes))?;
        Some((
            call.expect_throw("the page and the worker are of different versions"),
            Responder(self.number, PhantomData),
        ))
    }

    /// Answers at once if the call is a `C`.
    pub fn answer<C: Call>(&self, handle: impl FnOnce(C) -> C::Reply) {
        if let Some((call, responder)) = self.open() {
            responder.reply(&handle(call));
        }
    }
}

pub struct Responder<C>(u32, PhantomData<C>);

impl<C: Call> Responder<C> {
    pub fn reply(self, reply: &C::Reply) {
        Port::page().send(&Envelope { number: self.0, name: String::new(), bytes: encode(reply) });
    }

    /// Tells the page what share of the work is done.
    pub fn report(&self, progress: f32) {
        Port::page().send(&Envelope {
            number: self.0,
            name: "progress".to_owned(),
            bytes: encode(&progress),
        });
    }
}
