//! What the panels ask for: the timeline, the twin and the host code.

use std::rc::Rc;

use threadlens_feedback::export::{Dialect, host_code};
use threadlens_feedback::{Recipe, WebGl, twin};
use threadlens_plan::{AssetInfo, Engine, Halt, Sketch};
use threadlens_protocol::Envelope;
use threadlens_protocol::glsl::{Check, Export, Measure, OutlineTwin, Trial, Twin};

use crate::{Host, answer_later};

pub fn serve(host: &'static Host, call: &Envelope) {
    call.answer(|Export { is_c }| {
        host_code(&loaded(host)?.1, &host.assets.borrow(), if is_c { Dialect::C } else { Dialect::WebGl })
    });
    call.answer(|OutlineTwin| Ok(twin::outline(&loaded(host)?.1)));
    call.answer(|call| prepare(host, call));
    answer_later(call, async |Measure| loaded(host)?.0.timeline().await.map_err(explain));
    answer_later(call, |call| check(host, call));
}

fn loaded(host: &Host) -> Result<(Rc<WebGl>, Rc<Recipe>), String> {
    let loaded = host.present().and_then(|engine| Some((engine.clone(), engine.recipe()?)));
    loaded.ok_or_else(|| "No vertex shader is running.".to_owned())
}

fn explain(halt: Halt) -> String {
    halt.into_findings().pop().map(|finding| finding.message).unwrap_or_default()
}

fn prepare(host: &Host, Twin { text, side, loads }: Twin) -> Result<Trial, String> {
    let assets = AssetInfo::of(&host.assets.borrow());
    let twin::Trial { glsl, wgsl, outputs, captured } = twin::trial(&Sketch::parse(text), &assets, side)?;
    if loads {
        host.load(&glsl, false).map_err(explain)?.set_timed(true);
    }
    Ok(Trial { wgsl, outputs, captured })
}

async fn check(host: &Host, Check { output, form, bytes }: Check) -> Result<f64, String> {
    let (engine, recipe) = loaded(host)?;
    let stream =
        recipe.draw.captured.iter().find(|stream| stream.name == output).ok_or("It is not captured.")?;
    let captured = engine.read(stream.resource, 0..u64::MAX).await.map_err(explain)?;
    twin::compare(stream, &captured, &form, &bytes)
}
