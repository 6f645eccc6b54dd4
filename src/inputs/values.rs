//! Sliders, fields, pickers and switches for uniforms, overrides and HLSL keywords.

use leptos::prelude::*;
use threadlens_plan::sketch::{Directive, Live, Value};
use threadlens_plan::{Control, KeywordSet, Language, Scalar, Sketch, TextEdit, edits};

use super::{limited, read_numbers, row, section, spell};
use crate::app::App;
use crate::browser::{sleep, spawn};
use crate::widgets::{
    Numbers, checkbox, element, keyed, nothing, number_field, select, slider, text, text_field, when,
};

const LANES: [&str; 4] = ["x", "y", "z", "w"];
const COLOUR_WORDS: [&str; 6] = ["colo", "tint", "rgb", "albedo", "background", "emissi"];
/// Long enough for the compiler to have caught up with a slider.
const SETTLING_MILLISECONDS: i32 = 500;

/// One of the plan's controls. Its widgets outlive plans, so that a drag is never interrupted.
#[derive(Clone, Copy)]
struct Knob {
    app: App,
    index: usize,
}

impl Knob {
    fn with<T: Default>(self, read: impl FnOnce(&Control) -> T) -> T {
        self.app.runtime.with_plan(|plan| plan.controls.get(self.index).map(read)).unwrap_or_default()
    }

    fn lane(self, lane: usize) -> f64 {
        self.with(|control| shortest_values(control).get(lane).copied().unwrap_or_default())
    }

    fn set(self, value: impl FnOnce(&Control) -> Value + 'static) {
        let name = untrack(|| self.with(|control| control.name.clone()));
        self.app.edit_plan(move |sketch, plan| {
            let control = plan.controls.iter().find(|control| control.name == name);
            control.map(|control| edits::control(sketch, control, value(control))).into_iter().collect()
        });
    }

    fn change(self, change: impl FnOnce(&mut [f64], &mut Option<[f64; 2]>) + 'static) {
        self.set(|control| {
            let (mut values, mut range) = (shortest_values(control), control.range);
            change(&mut values, &mut range);
            Value::Numbers { values, range }
        });
    }
}

/// 0.1 where the uniform holds the `f32` nearest to it.
fn shortest_values(control: &Control) -> Vec<f64> {
    let shortest = |&value: &f64| (value as f32).to_string().parse().unwrap_or(value);
    if control.scalar.is_float() {
        control.values.iter().map(shortest).collect()
    } else {
        control.values.clone()
    }
}

/// The setting's range, or else a round one with room around the values.
fn range_of(control: &Control) -> [f64; 2] {
    control.range.unwrap_or_else(|| {
        let largest = control.values.iter().fold(0f64, |largest, value| largest.max(value.abs()));
        let mut high = if control.scalar.is_float() { 1.0 } else { 10.0 };
        while high < largest {
            high *= 10.0;
        }
        [if control.values.iter().any(|&value| value < 0.0) { -high } else { 0.0 }, high]
    })
}

pub(super) fn view(app: App) -> AnyView {
    let shapes = move || {
        let shape =
            |control: &Control| format!("{} {} {};", control.name, control.type_name, control.values.len());
        app.runtime
            .with_plan(|plan| {
                Some(plan.controls.iter().map(shape).collect::<String>() + plan.language.word())
            })
            .unwrap_or_default()
    };
    keyed(shapes, move || {
        let rows = app.runtime.with_plan(|plan| {
            // compute.toys supplies its own time and mouse.
            let is_given = |control: &Control| {
                plan.language == Language::ComputeToys && control.live.is_some() && control.setting.is_none()
            };
            let controls = plan.controls.iter().enumerate().filter(|(_, control)| !is_given(control));
            Some(limited(controls.map(|(index, control)| control_row(Knob { app, index }, control))))
        });
        section("Values", rows.unwrap_or_default())
    })
}

fn control_row(knob: Knob, control: &Control) -> AnyView {
    let unset = when(move || knob.with(|control| control.is_unset), || text("b", "unset", "not set"));
    let detail = element("span", "", [text("span", "", &control.type_name), unset]);
    let editor = when(
        move || knob.with(|control| control.live.is_none()),
        move || knob.with(|control| Some(editor(knob, control))).unwrap_or_else(nothing),
    );
    let source = (control.type_name != "override" && control.scalar != Scalar::Bool)
        .then(|| source(knob, &control.name));
    row(&control.name, detail, source.into_iter().chain([editor]).collect())
}

fn source(knob: Knob, name: &str) -> AnyView {
    let options = ["fixed"].into_iter().chain(Live::ALL.iter().map(|live| live.word())).map(str::to_owned);
    let chosen = move || knob.with(|control| control.live.map_or(0, |live| live as usize + 1));
    let choose = move |index: usize| match index.checked_sub(1) {
        Some(live) => knob.set(move |_| Value::Live(Live::ALL[live])),
        None => knob.change(|_, _| {}),
    };
    element("span", "unlabelled", [select(format!("Source of {name}"), options.collect(), chosen, choose)])
}

fn editor(knob: Knob, control: &Control) -> AnyView {
    let (name, lanes) = (control.name.clone(), control.values.len());
    if lanes > LANES.len() {
        let set = move |list: &str| {
            let values = read_numbers(list).filter(|values| values.len() <= lanes);
            values.map(|values| knob.set(|control| Value::Numbers { values, range: control.range })).is_some()
        };
        return text_field(name, move || knob.with(|control| spell(&shortest_values(control))), set);
    }
    let label = move |lane: usize| if lanes == 1 { name.clone() } else { format!("{name}.{}", LANES[lane]) };
    let (scalar, lower) = (control.scalar, control.name.to_ascii_lowercase());
    if scalar.is_float()
        && lanes >= 3
        && (lower.ends_with("col") || COLOUR_WORDS.iter().any(|word| lower.contains(word)))
    {
        let fields = (0..lanes).map(|lane| field(knob, label(lane), lane, scalar));
        return element("span", "row", [colour_picker(knob, &control.name)].into_iter().chain(fields));
    }
    let is_switch = move || {
        scalar == Scalar::Bool
            || (!scalar.is_float() && knob.with(|control| control.range == Some([0.0, 1.0])))
    };
    let name = control.name.clone();
    keyed(
        move || is_switch().to_string(),
        move || {
            if is_switch() {
                let switch = |lane| {
                    checkbox(
                        label(lane),
                        move || knob.lane(lane) != 0.0,
                        move |on| {
                            knob.change(move |values, _| set_lane(values, lane, f64::from(u8::from(on))))
                        },
                    )
                };
                return element("span", "row", (0..lanes).map(switch));
            }
            let lane = |lane| {
                element(
                    "span",
                    "field lane",
                    [lane_slider(knob, label(lane), lane, scalar), field(knob, label(lane), lane, scalar)],
                )
            };
            element("span", "row grow", (0..lanes).map(lane).chain([range_fields(knob, &name)]))
        },
    )
}

fn set_lane(values: &mut [f64], lane: usize, value: f64) {
    values.iter_mut().skip(lane).take(1).for_each(|slot| *slot = value);
}

fn field(knob: Knob, label: String, lane: usize, scalar: Scalar) -> AnyView {
    let accepts = if scalar == Scalar::U32 { Numbers::WholeFrom(0) } else { Numbers::Any };
    number_field(
        label,
        accepts,
        move || knob.lane(lane),
        move |value| knob.change(move |values, _| set_lane(values, lane, value)),
    )
}

fn lane_slider(knob: Knob, label: String, lane: usize, scalar: Scalar) -> AnyView {
    // The plan lags behind the pointer, and must not pull the thumb back.
    let held = RwSignal::new(None::<f64>);
    keyed(
        move || spell(&knob.with(range_of)),
        move || {
            let range @ [low, high] = knob.with(range_of);
            let slide = move |value: f64| {
                held.set(Some(value));
                // Writing the range down keeps it from following the value.
                knob.change(move |values, written| {
                    set_lane(values, lane, value);
                    *written = Some(range);
                });
                spawn(async move {
                    sleep(SETTLING_MILLISECONDS).await;
                    held.try_update(|held| held.take_if(|held| *held == value));
                });
            };
            let limits = if scalar.is_float() {
                [low, high, step(high - low)]
            } else {
                [low.ceil(), high.floor(), 1.0]
            };
            slider(
                format!("{label} slider"),
                limits,
                move || held.get().unwrap_or_else(|| knob.lane(lane)),
                slide,
            )
        },
    )
}

/// The power of ten that cuts `span` into a thousand steps, or as few as a hundred and one.
fn step(span: f64) -> f64 {
    let exponent = (span.log10() - 1e-9).floor() as i32 - 2;
    format!("1e{exponent}").parse().unwrap_or(1.0)
}

fn range_fields(knob: Knob, name: &str) -> AnyView {
    let end = |end: usize, word: &str| {
        let set = move |value: f64| {
            let mut range = untrack(|| knob.with(range_of));
            range[end] = value;
            if range[0] < range[1] {
                knob.change(move |_, written| *written = Some(range));
            }
        };
        number_field(format!("{word} {name}"), Numbers::Any, move || knob.with(range_of)[end], set)
    };
    element("span", "field range", [text("span", "", "range"), end(0, "Lowest"), end(1, "Highest")])
}

fn colour_picker(knob: Knob, name: &str) -> AnyView {
    let hex = move || {
        format!(
            "#{:06x}",
            (0..3).fold(0, |rgb, lane| rgb << 8 | u32::from((knob.lane(lane) * 255.0).round() as u8))
        )
    };
    let pick = move |event| {
        let rgb =
            u32::from_str_radix(event_target_value(&event).trim_start_matches('#'), 16).unwrap_or_default();
        let is_unset = untrack(|| knob.with(|control| control.is_unset));
        knob.change(move |values, _| {
            for (value, level) in values.iter_mut().zip(&rgb.to_be_bytes()[1..]) {
                *value = (f64::from(*level) / 0.255).round() / 1000.0;
            }
            if is_unset {
                set_lane(values, 3, 1.0);
            }
        });
    };
    view! { <input type="color" aria-label=name.to_owned() prop:value=hex on:input=pick /> }.into_any()
}

/// These need no plan, so a keyword whose code does not compile can be turned off again.
pub(super) fn keywords(app: App) -> AnyView {
    let sets = move || app.runtime.with_plan(|plan| Some(plan.keywords.clone())).unwrap_or_default();
    let names =
        move || sets().iter().map(|set| format!("{} {};", set.names.join(" "), set.may_be_off)).collect();
    keyed(names, move || {
        let switch = |(index, set): (usize, KeywordSet)| {
            let active = move || app.runtime.with_plan(|plan| plan.keywords.get(index)?.active);
            let (names, offset) = (set.names.clone(), usize::from(set.may_be_off));
            let choose =
                move |chosen: Option<usize>| app.edit(|sketch| choose_keyword(sketch, &names, chosen));
            if let ([name], true) = (set.names.as_slice(), set.may_be_off) {
                return checkbox(name, move || active().is_some(), move |on| choose(on.then_some(0)));
            }
            let label = set.names.join(" or ");
            let options = set.may_be_off.then(|| "none".to_owned()).into_iter().chain(set.names).collect();
            let list = select(
                label,
                options,
                move || active().map_or(0, |active| active + offset),
                move |option| choose(option.checked_sub(offset)),
            );
            element("span", "unlabelled", [list])
        };
        let switches = limited(sets().into_iter().enumerate().map(switch));
        section(
            "Keywords",
            (!switches.is_empty()).then(|| element("div", "row", switches)).into_iter().collect(),
        )
    })
}

fn choose_keyword(sketch: &Sketch, names: &[String], chosen: Option<usize>) -> Vec<TextEdit> {
    let is_rival =
        |directive: &Directive| matches!(directive, Directive::Keyword(name) if names.contains(&name.text));
    sketch.replace_all(&is_rival, chosen.map(|index| Directive::Keyword(names[index].as_str().into())))
}
