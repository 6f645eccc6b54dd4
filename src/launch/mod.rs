//! The launch controls: threads in a group, groups, and the size of what they cover.

mod arithmetic;

use leptos::prelude::*;
use threadlens_plan::sketch::Groups;
use threadlens_plan::{Pass, Plan, Sketch, TextEdit, edits};

use crate::app::App;
use crate::widgets::{
    Numbers, checkbox, element, live, live_text, nothing, number_field, select, text, when,
};

const AXES: [&str; 3] = ["X", "Y", "Z"];

pub fn view(app: App) -> AnyView {
    let controls =
        element("div", "row", [pass_chooser(app), group_size(app), group_counts(app), target_size(app)]);
    let controls =
        view! { <fieldset disabled=move || app.runtime.is_unplanned()>{controls}</fieldset> }.into_any();
    element("section", "card launch", [controls, arithmetic::view(app)])
}

fn edit_pass(app: App, change: impl FnOnce(&Sketch, &Plan, usize, &Pass) -> Vec<TextEdit> + 'static) {
    let index = app.threads.pass.get_untracked();
    app.edit_plan(move |sketch, plan| {
        plan.passes.get(index).map(|pass| change(sketch, plan, index, pass)).unwrap_or_default()
    });
}

fn pass_chooser(app: App) -> AnyView {
    let names = Memo::new(move |_| {
        let name =
            |plan: &Plan, index: usize| format!("{}. {}", index + 1, plan.entry(&plan.passes[index]).name);
        app.runtime
            .with_plan(|plan| Some((0..plan.passes.len()).map(|index| name(plan, index)).collect::<Vec<_>>()))
            .unwrap_or_default()
    });
    live(move || match names.get() {
        names if names.len() > 1 => {
            select("Pass", names, move || app.threads.pass.get(), move |index| app.threads.choose_pass(index))
        }
        _ => nothing(),
    })
}

fn fields(
    label: &'static str,
    axes: usize,
    least: u32,
    value: Memo<[u32; 3]>,
    set: impl Fn(usize, u32) + Copy + Send + Sync + 'static,
) -> AnyView {
    let field = |axis: usize| {
        let value = move || value.get()[axis].into();
        number_field(format!("{label} {}", AXES[axis]), Numbers::WholeFrom(least), value, move |typed| {
            set(axis, typed as u32)
        })
    };
    element("span", "axes", (0..axes).map(field))
}

fn group_size(app: App) -> AnyView {
    let size = Memo::new(move |_| app.threads.grid.get().launch.size);
    let set = move |axis, threads| {
        edit_pass(app, move |sketch, plan, _, pass| {
            // The passes that a mesh pipeline adds have no size in the text.
            let size = Some(&plan.entry(pass).group_size).filter(|size| !size.axes.is_empty());
            size.map(|size| edits::group_size(sketch, size, axis, threads)).into_iter().collect()
        })
    };
    element("div", "control local", [text("span", "", "numthreads"), fields("numthreads", 3, 1, size, set)])
}

fn group_counts(app: App) -> AnyView {
    let counts = Memo::new(move |_| app.threads.grid.get().launch.groups);
    let set_groups = move |groups: Groups| {
        edit_pass(app, move |sketch, plan, index, pass| {
            if plan.follows(pass) {
                return Vec::new();
            }
            edits::pass(sketch, plan, index, |dispatch| dispatch.groups = groups)
        });
    };
    let set = move |axis: usize, count| {
        let mut counts = counts.get_untracked();
        counts[axis] = count;
        set_groups(Groups::Counts(counts));
    };
    let covers = move || {
        app.threads
            .with_pass(|_, pass| Some(matches!(pass.dispatch.groups, Groups::Cover(_) | Groups::Default)))
            .unwrap_or(false)
    };
    let cover = move |on: bool| match app.threads.target.get_untracked().filter(|_| on) {
        Some(target) => set_groups(Groups::Cover(target.name.as_str().into())),
        None => set_groups(Groups::Counts(counts.get_untracked())),
    };
    let cover_label = Memo::new(move |_| {
        Some(if app.threads.target.read().as_ref()?.is_texture {
            "cover the texture"
        } else {
            "cover the array"
        })
    });
    let cover_switch =
        live(move || cover_label.get().map_or_else(nothing, |label| checkbox(label, covers, cover)));
    let is_indirect = move || {
        app.threads.with_pass(|_, pass| Some(matches!(pass.dispatch.groups, Groups::Indirect(_))))
            == Some(true)
    };
    let indirect = when(is_indirect, || text("span", "muted", "read from a buffer"));
    let heading = element("span", "", [text("span", "", "groups"), cover_switch, indirect]);
    element("div", "control group", [heading, fields("Groups", 3, 0, counts, set)])
}

fn target_size(app: App) -> AnyView {
    let target = app.threads.target;
    let extent = Memo::new(move |_| target.read().as_ref().map_or([1; 3], |target| target.extent));
    let axes = Memo::new(move |_| {
        target.read().as_ref().filter(|target| target.is_resizable).map(|target| target.axes)
    });
    let set = move |axis: usize, length| {
        edit_pass(app, move |sketch, plan, _, pass| {
            let resize = |target: threadlens_plan::Target| {
                let resource = &plan.resources[target.resource];
                let mut lengths = resource.form.extent()[..resource.form.axes().max(axis + 1)].to_vec();
                lengths[axis] = length;
                edits::size(sketch, plan, target.resource, lengths)
            };
            pass.target.map(resize).unwrap_or_default()
        });
    };
    let name =
        move || target.read().as_ref().map(|target| format!("size of {}", target.name)).unwrap_or_default();
    live(move || {
        axes.get().map_or_else(nothing, |axes| {
            element(
                "div",
                "control",
                [element("span", "", [live_text(name)]), fields("Size", axes, 1, extent, set)],
            )
        })
    })
}
