//! The compiler workers, as one compiler.

use std::cell::Cell;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use threadlens_plan::sketch::MAX_TEXT_BYTES;
use threadlens_plan::{
    AssetInfo, Device, Finding, FindingKind, Language, Route, Severity, Sketch, byte_size,
};
use threadlens_protocol::compiler::{Compile, Compiled, FIRST_BUILD, FIRST_SKETCH, Translate};
use threadlens_protocol::decode;

use crate::browser::{Crash, Worker, fetch, sleep, spawn};

/// A compiler that takes longer has hung, and is restarted.
const PATIENCE_MILLISECONDS: i32 = 10_000;

pub struct Compilers {
    main: Worker,
    /// Downloaded only once somebody writes HLSL.
    hlsl: Worker,
    /// Likewise for GLSL. It is an engine too.
    glsl: Worker,
}

impl Compilers {
    pub fn start() -> Self {
        let main = Worker::new("compiler");
        main.start();
        Self { main, hlsl: Worker::new("hlsl"), glsl: Worker::new("glsl") }
    }

    /// The worker that has this language's front end.
    pub fn front_end(&self, language: Language) -> &Worker {
        match language {
            Language::Wgsl | Language::ComputeToys => &self.main,
            Language::Hlsl => &self.hlsl,
            Language::Glsl => &self.glsl,
        }
    }

    /// Sends the text before it returns.
    pub fn compile(
        &self,
        sketch: &Sketch,
        device: Option<Device>,
        assets: Vec<AssetInfo>,
    ) -> LocalBoxFuture<'static, Compiled> {
        let refusal = |finding| Compiled { findings: vec![finding], plan: None, route: Route::Nowhere };
        if sketch.text.len() > MAX_TEXT_BYTES {
            let [size, most] = [sketch.text.len(), MAX_TEXT_BYTES].map(|bytes| byte_size(bytes as u64));
            let message = format!("The sketch has {size} of text, and may have {most}.");
            return std::future::ready(refusal(Finding::new(FindingKind::Limit, Severity::Error, message)))
                .boxed_local();
        }
        let language = sketch.language();
        let main = if language == Language::Glsl { &self.glsl } else { &self.main }.clone();
        let call = Compile { text: sketch.text.clone(), translated: None, device, assets };
        let answer = if language == Language::Hlsl {
            let translated = watched(&self.hlsl, self.hlsl.call(&Translate { text: sketch.text.clone() }));
            async move {
                watched(&main, main.call(&Compile { translated: Some(translated.await?), ..call })).await
            }
            .boxed_local()
        } else if !main.is_ready() && call.device.is_some() && sketch.text == FIRST_SKETCH {
            async move {
                match fetch(FIRST_BUILD).await.and_then(|bytes| decode(&bytes)) {
                    Some(compiled) => Ok(compiled),
                    None => watched(&main, main.call(&call)).await,
                }
            }
            .boxed_local()
        } else {
            watched(&main, main.call(&call)).boxed_local()
        };
        let explain =
            move |crash: Crash| refusal(Finding::compile_error(format!("The compiler {}", crash.describe())));
        answer.map(move |answer| answer.unwrap_or_else(explain)).boxed_local()
    }
}

fn watched<F: Future>(worker: &Worker, reply: F) -> impl Future<Output = F::Output> + use<F> {
    let (worker, is_answered) = (worker.clone(), Rc::new(Cell::new(false)));
    let answered = is_answered.clone();
    spawn(async move {
        while !is_answered.get() {
            let was_ready = worker.is_ready();
            sleep(PATIENCE_MILLISECONDS).await;
            if was_ready && !is_answered.get() {
                return worker.stop();
            }
        }
    });
    reply.inspect(move |_| answered.set(true))
}
