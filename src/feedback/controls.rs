//! What stands in for the launch controls: the arguments of the draw call.

use leptos::prelude::*;
use threadlens_plan::sketch::{CaptureMode, Directive, Primitive};
use threadlens_plan::{Draw, byte_size, thousands};

use super::capture;
use crate::app::App;
use crate::widgets::{Numbers, checkbox, element, live, nothing, number_field, select, text};

pub fn view(app: App) -> AnyView {
    let draw = super::draw(app);
    let read = move |part: fn(&Draw) -> u32| draw.read().as_ref().map_or(0, part);
    let write = move |setting: Directive| app.edit(|sketch| vec![sketch.write(&setting)]);
    let count = move |class, label: &'static str, part, setting: fn(u32) -> Directive| {
        let change = move |typed| write(setting(typed as u32));
        let field = number_field(label.to_owned(), Numbers::WholeFrom(1), move || read(part).into(), change);
        element("div", class, [text("span", "", label), field])
    };
    let primitive = select(
        "primitive",
        Primitive::ALL.iter().map(|primitive| primitive.word().to_owned()).collect(),
        move || read(|draw| draw.primitive as u32) as usize,
        move |index| write(Directive::Primitive(Primitive::ALL[index])),
    );
    let mode = select(
        "capture",
        CaptureMode::ALL.iter().map(|mode| mode.word().to_owned()).collect(),
        move || read(|draw| draw.mode as u32) as usize,
        move |index| capture::set_mode(app, CaptureMode::ALL[index]),
    );
    let discards = move || read(|draw| draw.picture.is_none().into()) == 1;
    let controls = [
        count("control local", "vertices", |draw| draw.vertices, Directive::Vertices),
        count("control group", "instances", |draw| draw.instances, Directive::Instances),
        primitive,
        mode,
        checkbox("rasteriser discard", discards, move |is_on| write(Directive::Discard(is_on))),
    ];
    let controls = element("div", "row draw-controls", controls);
    let controls =
        view! { <fieldset disabled=move || app.runtime.is_unplanned()>{controls}</fieldset> }.into_any();
    element(
        "section",
        "card launch",
        [controls, live(move || draw.read().as_ref().map_or_else(nothing, sum))],
    )
}

fn sum(draw: &Draw) -> AnyView {
    let noun = |count: u64, one: &str, many: &str| text("span", "", if count == 1 { one } else { many });
    let bytes: u64 = draw.captured.iter().map(|stream| stream.ty.size).sum();
    let parts = [
        text("b", "group", thousands(draw.instances)),
        noun(draw.instances.into(), " instance × ", " instances × "),
        text("b", "local", thousands(draw.vertices)),
        noun(draw.vertices.into(), " vertex = ", " vertices = "),
        text("b", "", thousands(draw.count())),
        noun(draw.count(), " thread", " threads"),
        text("span", "", format!(", which write {} each: ", byte_size(bytes))),
        text("b", "", byte_size(u128::from(bytes) * u128::from(draw.count()))),
    ];
    element("p", "arithmetic", parts)
}
