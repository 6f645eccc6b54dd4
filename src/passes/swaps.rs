//! Swaps: after each repeat of a pass, and between passes.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::sketch::{Directive, Name};
use threadlens_plan::{Form, Plan, ResourceId, Sketch, Span, Swap, TextEdit};

use super::Place;
use crate::app::App;
use crate::widgets::{Icon, button, element, keyed, select, text, when};

fn stored(plan: &Plan) -> Vec<ResourceId> {
    (0..plan.resources.len()).filter(|&id| plan.resources[id].form.holds_data()).collect()
}

fn names(plan: &Plan, (a, b): Swap) -> (Name, Name) {
    let name = |id: ResourceId| plan.resources.get(id).map_or("", |resource| &resource.declared.name).into();
    (name(a), name(b))
}

/// The first two of the user's resources that could be swapped.
fn likely_pair(plan: &Plan) -> Option<Swap> {
    let own: Vec<_> =
        stored(plan).into_iter().filter(|&id| plan.resources[id].declared.span.is_some()).collect();
    let pairs = own.iter().flat_map(|&a| own.iter().filter(move |&&b| b > a).map(move |&b| (a, b)));
    pairs.into_iter().find(|&(a, b)| match (&plan.resources[a].form, &plan.resources[b].form) {
        (Form::Texture(a), Form::Texture(b)) => {
            a.dimension == b.dimension && a.format.kind() == b.format.kind()
        }
        (Form::Buffer { ty: a, .. }, Form::Buffer { ty: b, .. }) => {
            a.elements().stride == b.elements().stride
        }
        _ => false,
    })
}

fn can_swap(app: App) -> bool {
    app.runtime.with_plan(likely_pair).is_some()
}

pub(super) fn add_to_frame(app: App) -> AnyView {
    let add = move || {
        app.edit_plan(|sketch, plan| {
            let pair = likely_pair(plan).map(|pair| names(plan, pair));
            pair.map(|(a, b)| sketch.add(&Directive::Swap(a, b))).into_iter().collect()
        });
    };
    when(move || can_swap(app), move || button("Add a swap", add).icon(Icon::Swap).view())
}

pub(super) fn each_repeat(place: Place) -> AnyView {
    let swaps = move || place.with(|_, pass| pass.swaps_each_repeat.clone());
    let set = move |index: usize, swap: Option<Swap>| {
        place.change(move |plan, pass| {
            let replaced = index.min(pass.swaps.len())..(index + 1).min(pass.swaps.len());
            pass.swaps.splice(replaced, swap.map(|swap| names(plan, swap)));
        });
    };
    let add = move || set(usize::MAX - 1, untrack(|| place.app.runtime.with_plan(likely_pair)));
    let label = format!("Swap after each repeat of pass {}", place.index + 1);
    let offer = when(move || can_swap(place.app), move || button(&label, add).icon_only(Icon::Swap).view());
    element("span", "row", [list(place, "in", Arc::new(swaps), Arc::new(set)), offer])
}

/// The `swap` lines that take effect once this pass is over.
pub(super) fn after(place: Place) -> AnyView {
    let set = move |index: usize, swap: Option<Swap>| {
        place.app.edit_plan(move |sketch, plan| {
            let edit = |line| match swap.map(|swap| names(plan, swap)) {
                Some((a, b)) => TextEdit::replace(line, Directive::Swap(a, b).to_string()),
                None => sketch.remove(line),
            };
            line_of(sketch, plan, place.index, index).map(edit).into_iter().collect()
        });
    };
    let swaps = move || place.with(|_, pass| pass.swaps_after.clone());
    element("div", "between", [list(place, "after", Arc::new(swaps), Arc::new(set))])
}

/// A `swap` above the first pass takes effect after the last.
fn line_of(sketch: &Sketch, plan: &Plan, pass: usize, index: usize) -> Option<Span> {
    let pass = plan.passes.get(pass)?;
    let (a, b) = names(plan, *pass.swaps_after.get(index)?);
    let lines = || {
        let is_it = |directive: &Directive| matches!(directive, Directive::Swap(c, d) if c.text == a.text && d.text == b.text);
        sketch.settings.iter().filter(move |setting| is_it(&setting.directive)).map(|setting| setting.span)
    };
    lines().find(|&line| Some(line) > pass.span).or_else(|| lines().next())
}

type Swaps = Arc<dyn Fn() -> Vec<Swap> + Send + Sync>;
/// Replaces the swap at an index, or removes it.
type SetSwap = Arc<dyn Fn(usize, Option<Swap>) + Send + Sync>;

fn list(place: Place, when: &'static str, swaps: Swaps, set: SetSwap) -> AnyView {
    let counted = swaps.clone();
    keyed(
        move || counted().len().to_string(),
        move || {
            let one = |index: usize| {
                let subject = format!("swap {} {when} pass {}", index + 1, place.index + 1);
                let ends = [("First", 0), ("Second", 1)].map(|(word, end)| {
                    end_chooser(
                        place,
                        format!("{word} of {subject}"),
                        [index, end],
                        swaps.clone(),
                        set.clone(),
                    )
                });
                let set = set.clone();
                let remove = button(format!("Remove {subject}"), move || set(index, None))
                    .icon_only(Icon::Close)
                    .view();
                element(
                    "span",
                    "field",
                    [
                        text("span", "", if when == "in" { "swap" } else { "then swap" }),
                        element("span", "unlabelled axes", ends),
                        remove,
                    ],
                )
            };
            element("span", "row", (0..swaps().len()).map(one))
        },
    )
}

fn end_chooser(place: Place, label: String, [index, end]: [usize; 2], swaps: Swaps, set: SetSwap) -> AnyView {
    let ids = move || place.with(|plan, _| stored(plan));
    let options = place.with(|plan, _| {
        stored(plan).into_iter().map(|id| plan.resources[id].declared.name.clone()).collect()
    });
    let ends = move || swaps().get(index).map_or([0; 2], |&swap| swap.into());
    let present = ends.clone();
    let choose = move |option: usize| {
        let mut ends = untrack(&ends);
        ends[end] = untrack(ids).get(option).copied().unwrap_or(ends[end]);
        set(index, Some(ends.into()));
    };
    select(
        label,
        options,
        move || ids().iter().position(|&id| id == present()[end]).unwrap_or_default(),
        choose,
    )
}
