//! The GLSL worker: compiler and engine for transform feedback. Whatever the driver does, the page lives.

mod studies;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use threadlens_feedback::{Built, Capabilities, WebGl, assist, build, clock};
use threadlens_plan::*;
use threadlens_protocol::compiler::{Compile, Compiled, Complete, Describe, Program};
use threadlens_protocol::cpu::{Attach, Cancel, Paint, Read, Reset, Run};
use threadlens_protocol::glsl::LoadText;
use threadlens_protocol::{Call, Envelope, Packed};

/// Reading more than this for a picture would slow an animation down, so it is done less often.
const LARGE_PICTURE_BYTES: u64 = 4 << 20;
/// The milliseconds between such pictures, while frames are running.
const LARGE_PICTURE_REST: f64 = 500.0;
/// With no frame for this many milliseconds, the animation has stopped.
const PAUSE: f64 = 250.0;

#[derive(Default)]
struct Host {
    engine: RefCell<Option<Rc<WebGl>>>,
    assets: RefCell<Rc<Assets>>,
    /// Why the latest text could not be loaded.
    failure: RefCell<Option<Halt>>,
    last_run: Cell<f64>,
    next_large_picture: Cell<f64>,
}

fn main() {
    console_error_panic_hook::set_once();
    let host: &Host = Box::leak(Box::default());
    Envelope::serve(move |call| {
        call.answer(|call| host.compile(call));
        call.answer(|Complete { text, offset }| assist::complete(&text, offset));
        call.answer(|Describe { text, offset }| assist::hover(&text, offset));
        call.answer(|Attach(assets)| drop(host.assets.replace(Rc::new(assets))));
        call.answer(|LoadText { text, keep_state }| {
            drop(host.failure.replace(host.load(&text, keep_state).err()))
        });
        call.answer(|Cancel| host.present().into_iter().for_each(|engine| engine.cancel()));
        call.answer(|Reset| host.present().into_iter().for_each(|engine| engine.reset()));
        answer_later(&call, |Run(inputs)| host.run(&inputs));
        answer_later(&call, |Read(resource, bytes)| {
            let bytes = host.present().map(|engine| engine.read(resource, bytes));
            async { Some(bytes?.await.ok()?.into()) }
        });
        answer_later(&call, |Paint(view)| host.paint(view));
        studies::serve(host, &call);
    });
}

/// `start` is called at once, so that calls take effect in order.
fn answer_later<C: Call + 'static, F: Future<Output = C::Reply> + 'static>(
    call: &Envelope,
    start: impl FnOnce(C) -> F,
) {
    if let Some((call, responder)) = call.open() {
        let reply = start(call);
        wasm_bindgen_futures::spawn_local(async { responder.reply(&reply.await) });
    }
}

impl Host {
    fn present(&self) -> Option<Rc<WebGl>> {
        self.engine.borrow().clone()
    }

    /// The engine, or a new one in place of one that is lost.
    fn working(&self) -> Result<Rc<WebGl>, String> {
        let engine = self
            .present()
            .filter(|engine| !engine.is_lost())
            .map_or_else(|| WebGl::new().map(Rc::new), Ok)?;
        self.engine.replace(Some(engine.clone()));
        Ok(engine)
    }

    fn compile(&self, Compile { text, assets, .. }: Compile) -> Compiled {
        let sketch = Sketch::parse(text);
        let attempt = || self.working().map(|engine| (engine.compile(&sketch, &assets), engine.is_lost()));
        // A loss may come to light only now, and is no fault of this text.
        let outcome = attempt().and_then(|first| if first.1 { attempt() } else { Ok(first) });
        let Built { findings, recipe } = match outcome {
            Ok((built, _)) => built,
            Err(reason) => {
                let mut built = build(&sketch, &Capabilities::PORTABLE, &assets);
                built.findings.insert(0, Finding::compile_error(reason));
                built
            }
        };
        let plan = recipe.map(|recipe| {
            let program =
                Program { text: sketch.text.clone(), translation: recipe.translation, plan: recipe.plan };
            let packed = Packed::new(&program);
            (program.plan, packed)
        });
        Compiled { route: if has_errors(&findings) { Route::Nowhere } else { Route::WebGl }, findings, plan }
    }

    fn load(&self, text: &str, keep_state: bool) -> Result<Rc<WebGl>, Halt> {
        let (engine, assets) = (self.working().map_err(Halt::Lost)?, self.assets.borrow().clone());
        let Built { findings, recipe } =
            build(&Sketch::parse(text), engine.capabilities(), &AssetInfo::of(&assets));
        // It has compiled, so it can only lack the files that a crash took with it.
        let recipe = recipe.filter(|_| !has_errors(&findings)).ok_or_else(restarted)?;
        engine.load(Rc::new(recipe), assets, keep_state);
        Ok(engine)
    }

    fn run(&self, inputs: &Inputs) -> impl Future<Output = Result<Ran, Halt>> + use<> {
        self.last_run.set(clock::now());
        let engine = self.failure.take().map_or_else(|| self.present().ok_or_else(restarted), Err);
        let ran = engine.map(|engine| engine.run(inputs));
        async { ran?.await }
    }

    async fn paint(&self, view: View) -> Option<(Picture, [f32; 2])> {
        let engine = self.present()?;
        let recipe = engine.recipe()?;
        let form = &recipe.plan.resources.get(view.resource)?.form;
        let bytes = view.bytes(form);
        let is_large = bytes.end - bytes.start > LARGE_PICTURE_BYTES;
        let is_playing = || clock::now() - self.last_run.get() < PAUSE;
        while is_large && is_playing() && clock::now() < self.next_large_picture.get() {
            clock::sleep(50.0).await;
        }
        engine.recipe().filter(|now| Rc::ptr_eq(now, &recipe))?;
        let bytes = engine.read(view.resource, bytes).await.ok()?;
        self.next_large_picture.set(clock::now() + LARGE_PICTURE_REST);
        Some(view.picture(form, &bytes))
    }
}

fn restarted() -> Halt {
    Halt::Lost("The WebGL2 engine was restarted.".to_owned())
}
