//! What a resource holds before the first frame.

use leptos::prelude::*;
use threadlens_plan::sketch::{Directive, Fill, Model, ModelPart};
use threadlens_plan::{Asset, Form, Plan, Sketch, TextEdit, pictures};

use super::{limited, read_numbers, spell};
use crate::app::App;
use crate::document::{attachments, files};
use crate::widgets::{
    Icon, Numbers, button, element, keyed, nothing, number_field, select, text, text_field,
};

/// A resource, or a field of each of its elements, by its name in a setting.
#[derive(Clone, Copy)]
struct Filled {
    app: App,
    name: StoredValue<String>,
}

impl Filled {
    /// The text comes first, because a plan leaves out a fill that it objects to.
    fn get(self) -> Fill {
        let name = self.name.try_get_value().unwrap_or_default();
        let written = self.app.sketch.read().directives().rev().find_map(|directive| match directive {
            Directive::Fill(filled, fill) if filled.text == name => Some(fill.clone()),
            _ => None,
        });
        let planned = |plan: &Plan| {
            let fills = &plan.resources[plan.find(&name)?].fills;
            fills.iter().rfind(|(path, _)| path.is_empty()).map(|(_, fill)| fill.clone())
        };
        written.or_else(|| self.app.runtime.with_plan(planned)).unwrap_or(Fill::Zero)
    }

    fn set(self, fill: Fill) {
        // A field that is removed while it has the focus still reports its change.
        if let Some(name) = self.name.try_get_value() {
            self.app.edit(|sketch| write(sketch, &name, fill));
        }
    }
}

/// Data brings its own length, so a buffer that takes some loses its `size` line.
fn write(sketch: &Sketch, name: &str, fill: Fill) -> Vec<TextEdit> {
    let brings_size = matches!(fill, Fill::Data(_) | Fill::Model(_));
    let is_replaced = |directive: &Directive| match directive {
        Directive::Fill(filled, _) => filled.text == name,
        Directive::Size(sized, lengths) => brings_size && sized.text == name && lengths.len() == 1,
        _ => false,
    };
    let (setting, field) = (Directive::Fill(name.into(), fill), format!("{name}."));
    let is_of_field = |directive: &Directive| matches!(directive, Directive::Fill(filled, _) if filled.text.starts_with(&field));
    match sketch.settings.iter().find(|setting| is_of_field(&setting.directive)) {
        // Fills apply in order, so the whole must come before its fields.
        Some(first) => {
            let mut edits = sketch.replace_all(&is_replaced, None);
            edits.push(TextEdit::insert(first.span.start, format!("{setting}\n")));
            edits
        }
        None => sketch.replace_all(&is_replaced, Some(setting)),
    }
}

fn fill_from(name: &str, asset: &Asset) -> Fill {
    if matches!(asset, Asset::Picture(_)) {
        Fill::Image(name.to_owned())
    } else {
        Fill::Data(name.to_owned())
    }
}

/// Controls for the whole resource, and for each field that has a setting of its own.
pub(super) fn view(app: App, resource: &str) -> AnyView {
    let (whole, prefix) = (resource.to_owned(), format!("{resource}."));
    let fields = move || {
        let sketch = app.sketch.read();
        let fields = sketch.directives().filter_map(|directive| match directive {
            Directive::Fill(name, _) if name.text.starts_with(&prefix) => Some(name.text.as_str()),
            _ => None,
        });
        fields.collect::<Vec<_>>().join(" ")
    };
    keyed(fields.clone(), move || {
        let fields = fields();
        let controls = |name: &str| {
            let filled = Filled { app, name: StoredValue::new(name.to_owned()) };
            let label = text("span", "", format!("fill {}", name[whole.len()..].trim_start_matches('.')));
            element("span", "field filling", [label, chooser(filled), details(filled)])
        };
        let attach = {
            let whole = whole.clone();
            button(format!("Fill {whole} from a file"), move || files::choose_for(app, whole.clone()))
                .icon_only(Icon::Open)
                .view()
        };
        element(
            "span",
            "row",
            [controls(&whole), attach].into_iter().chain(limited(fields.split_whitespace().map(controls))),
        )
    })
}

fn label(fill: &Fill) -> &str {
    match fill {
        Fill::Zero => "zero",
        Fill::Index => "index",
        Fill::Random { .. } => "random",
        Fill::Values(_) => "values",
        Fill::Image(name) | Fill::Data(name) => name,
        Fill::Model(part) => part.word(),
    }
}

fn chooser(filled: Filled) -> AnyView {
    let choices = move || {
        let mut choices =
            vec![Fill::Zero, Fill::Index, Fill::Random { seed: 0, range: None }, Fill::Values(vec![1.0])];
        choices.extend(pictures::names().map(|name| Fill::Image(name.to_owned())));
        let assets = filled.app.runtime.assets.get();
        choices.extend(crate::runtime::files(&assets).map(|(name, asset)| fill_from(name, asset)));
        if filled.app.sketch.read().model().is_some() {
            choices.extend(ModelPart::ALL.iter().map(|&part| Fill::Model(part)));
        }
        // A file that is named but not attached.
        let present = filled.get();
        choices.extend(choices.iter().all(|choice| label(choice) != label(&present)).then_some(present));
        choices
    };
    let labels = move || choices().iter().map(|choice| label(choice).to_owned()).collect::<Vec<_>>();
    keyed(
        move || labels().join("\n"),
        move || {
            let chosen =
                move || labels().iter().position(|choice| choice == label(&filled.get())).unwrap_or_default();
            let choose = move |index: usize| {
                untrack(choices).into_iter().skip(index).take(1).for_each(|fill| filled.set(fill))
            };
            element(
                "span",
                "unlabelled",
                [select(format!("Fill of {}", filled.name.get_value()), labels(), chosen, choose)],
            )
        },
    )
}

fn details(filled: Filled) -> AnyView {
    keyed(
        move || label(&filled.get()).to_owned(),
        move || match filled.get() {
            Fill::Random { .. } => random(filled),
            Fill::Values(_) => {
                let values = move || {
                    if let Fill::Values(values) = filled.get() { spell(&values) } else { String::new() }
                };
                let set = move |list: &str| {
                    read_numbers(list).map(|values| filled.set(Fill::Values(values))).is_some()
                };
                text_field(format!("Values of {}", filled.name.get_value()), values, set)
            }
            _ => nothing(),
        },
    )
}

fn random(filled: Filled) -> AnyView {
    let name = filled.name.get_value();
    let present =
        move || if let Fill::Random { seed, range } = filled.get() { (seed, range) } else { (0, None) };
    let set_seed = move |seed: f64| filled.set(Fill::Random { seed: seed as u32, range: untrack(present).1 });
    let set_range = move |list: &str| {
        let range = match read_numbers(list).as_deref() {
            Some(&[low, high]) if low < high => Some([low, high]),
            _ if list.trim().is_empty() => None,
            _ => return false,
        };
        filled.set(Fill::Random { seed: untrack(present).0, range });
        true
    };
    let parts = [
        text("span", "", "seed"),
        number_field(format!("Seed of {name}"), Numbers::WholeFrom(0), move || present().0.into(), set_seed),
        text("span", "", "range"),
        text_field(
            format!("Lowest and highest of {name}"),
            move || present().1.map(|range| spell(&range)).unwrap_or_default(),
            set_range,
        ),
    ];
    element("span", "field short", parts)
}

/// Fills a resource with a file that has just been attached: `target`, or else the sketch's plain input.
pub fn put_to_use(app: App, names: &[String], target: Option<String>) {
    app.layout.panel.set(super::PANEL);
    let (assets, sketch) = (app.runtime.assets.get_untracked(), app.sketch.get_untracked());
    if let Some(name) = names.iter().find(|name| Model::is_file_name(name)) {
        return app.edit(|sketch| vec![sketch.write(&Directive::Model(Model::File(name.clone())))]);
    }
    let is_unused =
        |name: &&String| target.is_some() || attachments::named_in(&sketch).all(|named| named != *name);
    let Some(fill) = names.iter().find(is_unused).and_then(|name| Some(fill_from(name, assets.get(name)?)))
    else {
        return;
    };
    if let Some(target) =
        target.or_else(|| untrack(|| app.runtime.with_plan(|plan| plain_input(plan, &fill))))
    {
        app.edit(|sketch| write(sketch, &target, fill));
    }
}

/// The one resource that shows a picture, or the one buffer that is only read.
fn plain_input(plan: &Plan, fill: &Fill) -> Option<String> {
    let uses = |id| {
        plan.kernels.iter().flat_map(|kernel| &kernel.entry.uses).filter(move |used| used.resource == id)
    };
    let mut inputs = plan.resources.iter().enumerate().filter(|&(id, resource)| match fill {
        Fill::Image(_) => resource.fills.iter().any(|(_, fill)| matches!(fill, Fill::Image(_))),
        _ => {
            matches!(resource.form, Form::Buffer { .. })
                && uses(id).any(|used| used.reads)
                && uses(id).all(|used| !used.writes)
        }
    });
    inputs.next().filter(|_| inputs.next().is_none()).map(|(_, resource)| resource.declared.name.clone())
}
