//! The chosen pass and thread, which all three grids and the ID panel follow.

mod colouring;
mod grids;
mod ids;
mod naming;
mod waves;

use leptos::prelude::*;
use threadlens_plan::sketch::link::Link;
use threadlens_plan::{
    Coverage, Form, Language, Launch, Pass, PassGroups, Plan, ResourceKind, Thread, volume,
};

pub use self::colouring::Colouring;
pub use self::grids::{draw_all_threads, group_view, groups_view, short};
pub use self::ids::ids_panel;
use self::naming::Naming;
pub use self::waves::LANES;
use crate::board::{Cell, is_within};
use crate::browser::follow;
use crate::runtime::Runtime;

/// Away from the corner, so that the first formulas on screen have numbers to show.
const FIRST_THREAD: Cell = [83, 42, 0];

/// A launch, and what it is laid over.
#[derive(Clone, Copy, PartialEq)]
pub struct Grid {
    pub launch: Launch,
    pub target: Option<Cell>,
    /// The cells missing from the last row of a folded array.
    shortfall: u128,
}

/// The resource that the chosen pass is laid over.
#[derive(Clone, PartialEq)]
pub struct TargetFacts {
    pub name: String,
    pub extent: Cell,
    pub axes: usize,
    pub is_texture: bool,
    pub is_resizable: bool,
}

pub struct Threads {
    runtime: &'static Runtime,
    pub pass: Memo<usize>,
    pub grid: Memo<Grid>,
    pub target: Memo<Option<TargetFacts>>,
    /// The chosen global ID. It may name a texel that the launch leaves out.
    pub chosen: Memo<Cell>,
    pub colouring: RwSignal<Colouring>,
    pub lanes: RwSignal<u32>,
    pub y_up: Memo<bool>,
    pub y_up_choice: RwSignal<Option<bool>>,
    /// The resource that the user asked to see in place of the sketch's own choice.
    pub shown_choice: RwSignal<Option<String>>,
    naming: RwSignal<Naming>,
    pass_choice: RwSignal<Option<usize>>,
    choice: RwSignal<Option<Cell>>,
}

impl Grid {
    pub fn coverage(&self) -> Option<Coverage> {
        let Coverage { spare, left_out } = self.launch.coverage(self.target?);
        Some(Coverage {
            spare: spare + self.shortfall.saturating_sub(left_out),
            left_out: left_out.saturating_sub(self.shortfall),
        })
    }

    /// All threads and all texels.
    pub fn extent(&self) -> Cell {
        let (threads, target) = (self.launch.threads(), self.target.unwrap_or([1; 3]));
        std::array::from_fn(|axis| threads[axis].max(target[axis]))
    }
}

impl Threads {
    pub fn new(runtime: &'static Runtime) -> Self {
        let (pass_choice, choice, y_up_choice) =
            (RwSignal::new(None), RwSignal::new(None), RwSignal::new(None));
        let pass = Memo::new(move |_| {
            let pass = runtime.with_plan(|plan| {
                pass_choice
                    .get()
                    .filter(|&index| index < plan.passes.len())
                    .or_else(|| plan.mesh_launch())
                    .or_else(|| pass_that_draws(plan))
            });
            pass.unwrap_or_default()
        });
        let indirect = indirect_counts(runtime, pass);
        let grid = Memo::new(move |_| {
            let grid =
                runtime.with_plan(|plan| Some(grid_of(plan, plan.passes.get(pass.get())?, indirect.get())));
            grid.unwrap_or(Grid {
                launch: Launch { size: [1; 3], groups: [0; 3] },
                target: None,
                shortfall: 0,
            })
        });
        let target =
            Memo::new(move |_| runtime.with_plan(|plan| target_of(plan, plan.passes.get(pass.get())?)));
        let chosen = Memo::new(move |_| {
            let grid = grid.get();
            let first = || {
                std::array::from_fn(|axis| {
                    FIRST_THREAD[axis]
                        % grid.launch.threads()[axis]
                            .clamp(1, grid.target.map_or(u32::MAX, |target| target[axis]))
                })
            };
            // An indirect pass has no groups until its counts are read, and a choice must outlast that.
            let has_no_groups = volume(grid.launch.groups) == 0;
            choice.get().filter(|&cell| has_no_groups || is_within(cell, grid.extent())).unwrap_or_else(first)
        });
        let is_hlsl =
            Memo::new(move |_| runtime.with_plan(|plan| Some(plan.language)) == Some(Language::Hlsl));
        let naming = RwSignal::new(Naming::Wgsl);
        let was_hlsl = std::cell::Cell::new(false);
        crate::widgets::effect(move || {
            if was_hlsl.replace(is_hlsl.get()) != is_hlsl.get() {
                naming.set(if is_hlsl.get() { Naming::Hlsl } else { Naming::Wgsl });
            }
        });
        Self {
            runtime,
            pass,
            grid,
            target,
            chosen,
            colouring: RwSignal::new(Colouring::None),
            lanes: RwSignal::new(32),
            y_up: Memo::new(move |_| {
                y_up_choice.get().unwrap_or(runtime.with_plan(|plan| Some(plan.is_bottom_up())) == Some(true))
            }),
            y_up_choice,
            shown_choice: RwSignal::new(None),
            naming,
            pass_choice,
            choice,
        }
    }

    pub fn with_pass<T>(&self, read: impl FnOnce(&Plan, &Pass) -> Option<T>) -> Option<T> {
        self.runtime.with_plan(|plan| read(plan, plan.passes.get(self.pass.get())?))
    }

    /// The picture follows, where the pass is laid over something of another shape.
    pub fn choose_pass(&self, index: usize) {
        self.pass_choice.set(Some(index));
        let other = |plan: &Plan| {
            let target =
                plan.passes.get(index)?.target.filter(|target| target.extent != plan.resolution())?;
            Some(plan.resources[target.resource].declared.name.clone())
        };
        self.shown_choice.set(untrack(|| self.runtime.with_plan(other)));
    }

    pub fn choose(&self, global: Cell) {
        self.choice.set(Some(global));
    }

    pub fn choose_thread(&self, thread: Thread) {
        self.choose(self.grid.get_untracked().launch.global(thread));
    }

    /// The thread that has the chosen ID, or would have it in a larger launch.
    pub fn thread(&self) -> Thread {
        self.grid.get().launch.thread_at(self.chosen.get())
    }

    /// The resource that the picture shows.
    pub fn shown(&self, plan: &Plan) -> Option<usize> {
        let asked = self.shown_choice.get().and_then(|name| plan.find(&name));
        asked.filter(|&asked| plan.resources[asked].form.holds_data()).or(plan.show)
    }

    pub fn cell_noun(&self) -> &'static str {
        if self.target.read().as_ref().is_some_and(|target| !target.is_texture) { "element" } else { "texel" }
    }

    pub fn forget_selection(&self) {
        self.pass_choice.set(None);
        self.choice.set(None);
        self.shown_choice.set(None);
        self.y_up_choice.set(None);
    }

    pub fn describe_view(&self, link: &mut Link) {
        let [x, y, z] = self.chosen.get_untracked();
        let pairs = [
            ("thread", Some(format!("{x},{y},{z}"))),
            ("pass", self.pass_choice.get_untracked().map(|index| (index + 1).to_string())),
            ("colour", Some(self.colouring.get_untracked().word().to_owned())),
            ("lanes", Some(self.lanes.get_untracked().to_string())),
            ("names", Some(self.naming.get_untracked().word().to_ascii_lowercase())),
            ("y", self.y_up_choice.get_untracked().map(|up| if up { "up" } else { "down" }.to_owned())),
            ("show", self.shown_choice.get_untracked().filter(|name| name.is_ascii())),
        ];
        link.view.extend(pairs.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
    }

    /// A value that makes no sense is ignored, like an unknown key.
    pub fn adopt_view(&self, link: &Link) {
        let number = |key| link.get(key)?.parse::<u32>().ok();
        let axes = link
            .get("thread")
            .map(|axes| axes.split(',').map_while(|axis| axis.parse().ok()).collect::<Vec<u32>>());
        axes.inspect(|axes| self.choose(std::array::from_fn(|axis| axes.get(axis).copied().unwrap_or(0))));
        number("pass").inspect(|&pass| self.pass_choice.set((pass as usize).checked_sub(1)));
        link.get("y").inspect(|&direction| self.y_up_choice.set(Some(direction == "up")));
        link.get("show").inspect(|&name| self.shown_choice.set(Some(name.to_owned())));
        link.get("colour").and_then(Colouring::from_word).inspect(|&colouring| self.colouring.set(colouring));
        link.get("names").and_then(Naming::from_word).inspect(|&naming| self.naming.set(naming));
        number("lanes")
            .filter(|lanes| waves::LANES.iter().any(|(known, _)| known == lanes))
            .inspect(|&lanes| self.lanes.set(lanes));
    }
}

/// The last pass that has the picture's shape.
fn pass_that_draws(plan: &Plan) -> Option<usize> {
    plan.passes.iter().rposition(|pass| pass.target.is_some_and(|target| target.extent == plan.resolution()))
}

fn grid_of(plan: &Plan, pass: &Pass, indirect: [u32; 3]) -> Grid {
    let launch =
        plan.launch(pass).unwrap_or(Launch { size: plan.entry(pass).group_size.value, groups: indirect });
    let shortfall = pass
        .target
        .map_or(0, |target| volume(target.extent) - volume(plan.resources[target.resource].form.extent()));
    Grid { launch, target: pass.target.map(|target| target.extent), shortfall }
}

fn target_of(plan: &Plan, pass: &Pass) -> Option<TargetFacts> {
    let resource = &plan.resources[pass.target?.resource];
    Some(TargetFacts {
        name: resource.declared.name.clone(),
        extent: resource.form.extent(),
        axes: resource.form.axes(),
        is_texture: matches!(resource.form, Form::Texture(_)),
        is_resizable: !matches!(&resource.declared.kind, ResourceKind::Storage { ty, .. } if !ty.has_runtime_length()),
    })
}

/// The counts in an indirect pass's buffer, as the latest frame left them.
fn indirect_counts(runtime: &'static Runtime, pass: Memo<usize>) -> RwSignal<[u32; 3]> {
    let counts = RwSignal::new([0; 3]);
    follow(move || {
        let PassGroups::Indirect(buffer) = runtime.loaded.get()?.plan.passes.get(pass.get())?.groups else {
            return None;
        };
        runtime.contents.track();
        Some(Box::pin(async move {
            if let Some(bytes) = runtime.read(buffer, 0..12).await {
                counts.set(std::array::from_fn(|axis| u32::from_le_bytes(bytes.as_chunks().0[axis])));
            }
        }))
    });
    counts
}
