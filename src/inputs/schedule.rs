//! The order in which the CPU engine runs threads.

use leptos::prelude::*;
use threadlens_plan::Schedule;
use threadlens_plan::sketch::{Directive, EngineChoice, Order};

use super::section;
use crate::app::App;
use crate::header::cpu_switch;
use crate::runtime::EngineInUse;
use crate::widgets::{Numbers, element, number_field, select, text, when};

const WAVES: [u32; 6] = [4, 8, 16, 32, 64, 128];
const ORDERS: [(Order, &str); 3] =
    [(Order::Forward, "forward"), (Order::Reverse, "reverse"), (Order::Shuffle(1), "shuffle")];

pub(super) fn view(app: App) -> AnyView {
    let schedule = move || {
        app.runtime
            .with_plan(|plan| Some(plan.schedule))
            .unwrap_or(Schedule { subgroup_size: 32, order: Order::Forward })
    };
    // A GPU keeps its own order, so choosing one also chooses the CPU.
    let set = move |setting: Directive| {
        let cpu = (app.runtime.engine.get_untracked() == Some(EngineInUse::Gpu))
            .then_some(Directive::Engine(EngineChoice::Cpu));
        app.edit(|sketch| cpu.iter().chain([&setting]).map(|directive| sketch.write(directive)).collect());
    };
    let seed = move || if let Order::Shuffle(seed) = schedule().order { Some(seed) } else { None };
    let seed_field = move || {
        let field = number_field(
            "Seed of the shuffle".to_owned(),
            Numbers::WholeFrom(0),
            move || seed().unwrap_or_default().into(),
            move |seed| set(Directive::Order(Order::Shuffle(seed as u32))),
        );
        element("span", "field", [text("span", "", "seed"), field])
    };
    let order =
        move || ORDERS.iter().position(|&(order, _)| order == schedule().order).unwrap_or(ORDERS.len() - 1);
    let wave = move || WAVES.iter().position(|&lanes| lanes == schedule().subgroup_size).unwrap_or_default();
    let controls = [
        select("Threads a wave", WAVES.map(|lanes| lanes.to_string()).to_vec(), wave, move |index| {
            set(Directive::Wave(WAVES[index]))
        }),
        select("Order of waves", ORDERS.map(|(_, name)| name.to_owned()).to_vec(), order, move |index| {
            set(Directive::Order(ORDERS[index].0))
        }),
        when(move || seed().is_some(), seed_field),
        cpu_switch(app),
    ];
    let hint = "No GPU promises an order, and the CPU engine lets you choose one. A result that changes with it has a race.";
    section("Schedule", vec![element("div", "row", controls), text("p", "muted hint", hint)])
}
