//! Says which engine draws the picture and why, and lets the user choose.

use leptos::prelude::*;
use threadlens_plan::sketch::{Directive, EngineChoice};

use crate::app::App;
use crate::runtime::EngineInUse;
use crate::widgets::{button, checkbox, dialog, element, live, nothing, prose};

pub fn badge(app: App) -> AnyView {
    let is_open = RwSignal::new(false);
    let badge = live(move || {
        let has_no_gpu = matches!(*app.runtime.device.read(), Some(Err(_)));
        let (label, class) = match app.runtime.engine.get() {
            Some(EngineInUse::WebGl) => ("WebGL2", "badge"),
            _ if has_no_gpu => ("CPU: no WebGPU", "badge cpu"),
            Some(EngineInUse::Cpu { .. }) => ("CPU", "badge cpu"),
            Some(EngineInUse::Gpu) => ("GPU", "badge"),
            None => return nothing(),
        };
        button(label, move || is_open.set(true)).class(class).view()
    });
    element("div", "", [badge, dialog("Engine", is_open, move || details(app))])
}

fn details(app: App) -> AnyView {
    let runtime = app.runtime;
    if runtime.engine.get_untracked() == Some(EngineInUse::WebGl) {
        return prose(
            "This sketch is a vertex shader. It runs as transform feedback on your browser's WebGL2, which needs no WebGPU.",
        );
    }
    let situation = live(move || {
        let sentences = match (runtime.device.get(), runtime.engine.get()) {
            (Some(Err(why)), _) => format!(
                "{why} Sketches run on the CPU engine instead, which is slower and gives the same results."
            ),
            (_, Some(EngineInUse::Cpu { reason })) => format!("This sketch runs on the CPU engine. {reason}"),
            (Some(Ok(device)), _) => format!("This sketch runs with WebGPU, on `{}`.", device.name),
            (None, _) => "Looking for a GPU…".to_owned(),
        };
        element("p", "", [prose(&sentences)])
    });
    element("div", "stack", [situation, cpu_switch(app)])
}

pub fn cpu_switch(app: App) -> AnyView {
    let cpu = || Directive::Engine(EngineChoice::Cpu);
    let is_chosen = move || app.sketch.read().directives().any(|directive| *directive == cpu());
    let is_choice = |directive: &Directive| matches!(directive, Directive::Engine(_));
    checkbox("Always run this sketch on the CPU engine", is_chosen, move |on| {
        app.edit(|sketch| sketch.replace_all(&is_choice, on.then(cpu)))
    })
}
