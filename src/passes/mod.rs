//! The passes of a frame, in order.

mod swaps;

use leptos::prelude::*;
use threadlens_plan::sketch::{Dispatch, Groups};
use threadlens_plan::{Form, Pass, Plan, edits, product};

use crate::app::App;
use crate::inputs::{limited, while_planned};
use crate::widgets::{
    Icon, Numbers, button, checkbox, element, keyed, live_text, number_field, select, text, when,
};

/// A place in the list. Its controls stay as passes move through it.
#[derive(Clone, Copy)]
struct Place {
    app: App,
    index: usize,
}

impl Place {
    fn with<T: Default>(self, read: impl FnOnce(&Plan, &Pass) -> T) -> T {
        self.app.runtime.with_plan(|plan| Some(read(plan, plan.passes.get(self.index)?))).unwrap_or_default()
    }

    fn change(self, change: impl FnOnce(&Plan, &mut Dispatch) + 'static) {
        change_list(self.app, move |plan, passes| {
            passes
                .get_mut(edits::line_of(plan, self.index))
                .into_iter()
                .zip([change])
                .for_each(|(pass, change)| change(plan, pass))
        });
    }

    fn counts(self) -> [u32; 3] {
        self.with(|plan, pass| plan.launch(pass).map_or([1; 3], |launch| launch.groups))
    }
}

fn change_list(app: App, change: impl FnOnce(&Plan, &mut Vec<Dispatch>) + 'static) {
    app.edit_plan(move |sketch, plan| {
        let mut passes = edits::dispatches(plan);
        change(plan, &mut passes);
        edits::passes(sketch, &passes)
    });
}

pub fn panel(app: App) -> AnyView {
    let shape = move || {
        let shape = |plan: &Plan| {
            let ways: Vec<_> = ways_to_count(plan).iter().map(describe).collect();
            Some(format!("{} {} {}", plan.passes.len(), plan.entry_names.join(" "), ways.join(" ")))
        };
        app.runtime.with_plan(shape).unwrap_or_default()
    };
    let list = keyed(shape, move || {
        let rows = |plan: &Plan| {
            let own: Vec<_> =
                (0..plan.passes.len()).filter(|&index| !plan.follows(&plan.passes[index])).collect();
            Some(limited(own.into_iter().map(|index| row(Place { app, index }, plan))))
        };
        element("ol", "passes", app.runtime.with_plan(rows).unwrap_or_default())
    });
    let add = move || {
        change_list(app, |plan, passes| {
            let is_idle = |name: &&String| plan.kernels.iter().all(|kernel| kernel.entry.name != **name);
            let entry = plan.entry_names.iter().find(is_idle).or(plan.entry_names.last());
            passes.extend(entry.map(|name| Dispatch::new(Some(name.as_str().into()), Groups::Default)));
        });
    };
    let hint = text(
        "span",
        "muted hint",
        "Every frame runs these from the top. The grids follow the pass whose number you choose.",
    );
    let actions = element(
        "div",
        "row",
        [button("Add a pass", add).icon(Icon::Plus).view(), swaps::add_to_frame(app), hint],
    );
    while_planned(app, element("div", "stack settings", [list, actions]))
}

fn row(place: Place, plan: &Plan) -> AnyView {
    let (Place { app, index }, count) = (place, edits::dispatches(plan).len());
    let (number, line) = (index + 1, edits::line_of(plan, index));
    let choose = button(number.to_string(), move || app.threads.choose_pass(index))
        .class("number")
        .pressed(move || app.threads.pass.get() == index);
    let set_repeat = move |times: f64| place.change(move |_, pass| pass.repeat = times as u32);
    let repeat = number_field(
        format!("Repeats of pass {number}"),
        Numbers::WholeFrom(1),
        move || place.with(|_, pass| pass.repeat).into(),
        set_repeat,
    );
    let controls = [
        entry(place, plan),
        groups(place, plan),
        checkbox(
            "once",
            move || place.with(|_, pass| pass.once),
            move |once| place.change(move |_, pass| pass.once = once),
        ),
        element("span", "field", [text("span", "", "repeat"), repeat]),
        swaps::each_repeat(place),
    ];
    let shift = |word: &str, icon, to: Option<usize>| {
        let Some(to) = to.filter(|&to| to < count) else { return element("span", "gap", []) };
        let shift = move || {
            change_list(app, move |_, passes| {
                if line.max(to) < passes.len() {
                    passes.swap(line, to);
                }
            });
        };
        button(format!("Move pass {number} {word}"), shift).icon_only(icon).view()
    };
    let remove =
        move || change_list(app, move |_, passes| drop((line < passes.len()).then(|| passes.remove(line))));
    let remove =
        (count > 1).then(|| button(format!("Remove pass {number}"), remove).icon_only(Icon::Close).view());
    let actions = [shift("up", Icon::Up, line.checked_sub(1)), shift("down", Icon::Down, Some(line + 1))];
    let line = [
        choose.view(),
        element("div", "row grow", controls),
        element("span", "actions", actions.into_iter().chain(remove)),
    ];
    element("li", "", [element("div", "pass", line), swaps::after(place)])
}

fn entry(place: Place, plan: &Plan) -> AnyView {
    if let [only] = plan.entry_names.as_slice() {
        return text("code", "", only);
    }
    let chosen = move || {
        place
            .with(|plan, pass| plan.entry_names.iter().position(|name| *name == plan.entry(pass).name))
            .unwrap_or_default()
    };
    let choose = move |index: usize| {
        place.change(move |plan, pass| {
            pass.entry = plan.entry_names.get(index).map(|name| name.as_str().into())
        })
    };
    element(
        "span",
        "unlabelled",
        [select(
            format!("Entry point of pass {}", place.index + 1),
            plan.entry_names.clone(),
            chosen,
            choose,
        )],
    )
}

fn ways_to_count(plan: &Plan) -> Vec<Groups> {
    let stored = || plan.resources.iter().filter(|resource| resource.form.holds_data());
    let buffers = stored().filter(|resource| matches!(resource.form, Form::Buffer { .. }));
    let covers = stored().map(|resource| Groups::Cover(resource.declared.name.as_str().into()));
    let indirects = buffers.map(|resource| Groups::Indirect(resource.declared.name.as_str().into()));
    [Groups::Default, Groups::Counts([1; 3])].into_iter().chain(covers).chain(indirects).collect()
}

fn describe(groups: &Groups) -> String {
    match groups {
        Groups::Default => "default".to_owned(),
        Groups::Counts(_) => "counts".to_owned(),
        Groups::Cover(name) => format!("cover {name}"),
        Groups::Indirect(name) => format!("indirect {name}"),
    }
}

fn groups(place: Place, plan: &Plan) -> AnyView {
    let (ways, number) = (ways_to_count(plan), place.index + 1);
    let labels: Vec<_> = ways.iter().map(describe).collect();
    let (options, way) = (labels.clone(), move || place.with(|_, pass| describe(&pass.dispatch.groups)));
    let set = move |groups: Groups| {
        place.change(move |plan, pass| {
            // `dispatch` with nothing after it is no setting.
            pass.entry = pass.entry.take().or_else(|| {
                plan.entry_names
                    .first()
                    .filter(|_| groups == Groups::Default)
                    .map(|name| name.as_str().into())
            });
            pass.groups = groups;
        });
    };
    let choose = move |index: usize| match &ways[index] {
        Groups::Counts(_) => set(Groups::Counts(untrack(|| place.counts()))),
        way => set(way.clone()),
    };
    let list = select(
        format!("Groups of pass {number}"),
        options,
        move || labels.iter().position(|label| *label == way()).unwrap_or_default(),
        choose,
    );
    let fields = move || {
        let field = |(axis, letter): (usize, &str)| {
            let change = move |count: f64| {
                let mut counts = untrack(|| place.counts());
                counts[axis] = count as u32;
                set(Groups::Counts(counts));
            };
            number_field(
                format!("Groups {letter} of pass {number}"),
                Numbers::WholeFrom(0),
                move || place.counts()[axis].into(),
                change,
            )
        };
        element("span", "axes", ["X", "Y", "Z"].into_iter().enumerate().map(field))
    };
    let worked_out = live_text(move || {
        place.with(|plan, pass| {
            let counts = plan.launch(pass).filter(|_| !matches!(pass.dispatch.groups, Groups::Counts(_)));
            let counts = counts.map(|launch| format!("= {} ", product(launch.groups))).unwrap_or_default();
            format!("{counts}groups of {}", product(plan.entry(pass).group_size.value))
        })
    });
    element(
        "span",
        "field",
        [
            element("span", "unlabelled", [list]),
            when(move || way() == "counts", fields),
            element("span", "", [worked_out]),
        ],
    )
}
