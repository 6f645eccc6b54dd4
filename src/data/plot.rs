//! One column against the index, or against another.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::{Form, Scalar, counted, thousands};

use super::{Part, canvas, rest};
use crate::app::App;
use crate::browser::{follow, now};
use crate::widgets::{element, live, live_text, select, text};

/// A longer line keeps the least and the greatest value of each of this many stretches, so no spike is lost.
const MOST_STRETCHES: u64 = 1024;
const MOST_DOTS: u64 = 1 << 18;
/// An animation gets one small read, so that the plot is of one frame and costs little.
const LIVE_BYTES: u64 = 1 << 20;

#[derive(Default)]
struct Labels {
    /// The least and the greatest value along x, then along y.
    ends: [[String; 2]; 2],
    remark: String,
}

pub(super) fn line(app: App, part: Arc<Part>) -> AnyView {
    view(app, part, false)
}

pub(super) fn scatter(app: App, part: Arc<Part>) -> AnyView {
    view(app, part, true)
}

fn view(app: App, part: Arc<Part>, is_scatter: bool) -> AnyView {
    let columns = match part.columns() {
        Ok(columns) => columns,
        Err(why) => return text("p", "muted", why),
    };
    // Along x, 0 is the index and the columns follow.
    let has_pair = usize::from(is_scatter && columns.len() > 1);
    let (across, up, labels) =
        (RwSignal::new(has_pair), RwSignal::new(has_pair), RwSignal::new(Labels::default()));
    let points = RwSignal::new(Vec::new());
    let version = StoredValue::new(0u32);
    follow(move || {
        app.runtime.contents.track();
        let is_playing = app.runtime.player.is_playing.get();
        let sampler = Sampler::new(&part, across.get().checked_sub(1), up.get(), is_scatter, is_playing);
        version.update_value(|version| *version += 1);
        let (own, part) = (version.get_value(), part.clone());
        Some(Box::pin(async move {
            let began = now();
            if let Some((placed, labelled)) =
                sampler.run(app, &part, &|| version.try_get_value() == Some(own)).await
            {
                points.try_set(placed);
                labels.try_set(labelled);
            }
            rest(app, began, &|| false).await;
        }))
    });
    let x_options = ["index".to_owned()].into_iter().chain(columns.iter().cloned()).collect();
    let x_list =
        is_scatter.then(|| select("x", x_options, move || across.get(), move |column| across.set(column)));
    let y_list = select("y", columns, move || up.get(), move |column| up.set(column));
    let remark = element("span", "muted", [live_text(move || labels.read().remark.clone())]);
    let axis = |class, axis: usize| {
        live(move || element("div", class, labels.read().ends[axis].clone().map(|end| text("span", "", end))))
    };
    let chart =
        element("div", "plot", [axis("y-ends", 1), canvas::view(points, !is_scatter), axis("x-ends", 0)]);
    element(
        "div",
        "data-body",
        [chart, element("div", "data-side", x_list.into_iter().chain([y_list, remark]))],
    )
}

/// Boils rows down to as many points as can be drawn.
struct Sampler {
    /// `None` is the index.
    across: Option<usize>,
    up: usize,
    is_scatter: bool,
    rows: u64,
    /// Rows for each dot, or for each stretch of the line.
    step: u64,
    points: Vec<[f64; 2]>,
    not_finite: u64,
}

impl Sampler {
    fn new(part: &Part, across: Option<usize>, up: usize, is_scatter: bool, is_playing: bool) -> Self {
        let rows = if is_playing { part.rows().min(LIVE_BYTES.div_ceil(part.stride())) } else { part.rows() };
        let step = rows.div_ceil(if is_scatter { MOST_DOTS } else { MOST_STRETCHES }).max(1);
        Self { across, up, is_scatter, rows, step, points: Vec::new(), not_finite: 0 }
    }

    async fn run(
        mut self,
        app: App,
        part: &Part,
        is_wanted: &dyn Fn() -> bool,
    ) -> Option<(Vec<[f32; 2]>, Labels)> {
        let chunk = part.rows_a_chunk();
        for first in (0..self.rows).step_by(chunk as usize) {
            (first == 0 || is_wanted()).then_some(())?;
            self.take(part, first, &part.read(app, first..(first + chunk).min(self.rows)).await?);
        }
        let kinds = part.form.read_cell(&vec![0; part.stride() as usize]);
        let kinds = [self.across.map_or(Scalar::U32, |column| kinds[column].0), kinds[self.up].0];
        let (points, ends) = self.place(kinds);
        Some((points, Labels { ends, remark: self.remark(part) }))
    }

    fn take(&mut self, part: &Part, first: u64, bytes: &[u8]) {
        let scalars = if let Form::Buffer { ty, .. } = &part.form {
            ty.elements().element.scalars()
        } else {
            Vec::new()
        };
        let value = |row: &[u8], column: usize| match &part.form {
            Form::Texture(texture) => texture.format.read(row)[column],
            _ => scalars[column].1.read(&row[scalars[column].0..]),
        };
        let (skipped, every) =
            if self.is_scatter { (first.next_multiple_of(self.step) - first, self.step) } else { (0, 1) };
        let rows = bytes.chunks_exact(part.stride() as usize).zip(first..);
        let mut stretch_end = 0;
        for (row, index) in rows.skip(skipped as usize).step_by(every as usize) {
            let point @ [x, y] =
                [self.across.map_or(index as f64, |column| value(row, column)), value(row, self.up)];
            if !x.is_finite() || !y.is_finite() {
                self.not_finite += 1;
            } else if every == self.step {
                self.points.push(point);
            } else if index >= stretch_end {
                stretch_end = (index + 1).next_multiple_of(self.step);
                self.points.extend([point; 2]);
            } else if let [.., low, high] = self.points.as_mut_slice() {
                (low[1], high[1], high[0]) = (low[1].min(y), high[1].max(y), x);
            }
        }
    }

    /// The points from 0 to 1, and the values at those ends.
    fn place(&self, kinds: [Scalar; 2]) -> (Vec<[f32; 2]>, [[String; 2]; 2]) {
        let Some(&start) = self.points.first() else { return Default::default() };
        let ends = [0, 1].map(|axis| {
            self.points
                .iter()
                .fold([start[axis]; 2], |[low, high], point| [low.min(point[axis]), high.max(point[axis])])
        });
        let share = |value: f64, [low, high]: [f64; 2]| {
            if high > low { ((value - low) / (high - low)) as f32 } else { 0.5 }
        };
        let points = self.points.iter().map(|&[x, y]| [share(x, ends[0]), share(y, ends[1])]).collect();
        (points, [0, 1].map(|axis| ends[axis].map(|end| kinds[axis].spell(end))))
    }

    fn remark(&self, part: &Part) -> String {
        let mut remark = format!("{}.", counted(part.rows(), part.form.cell_noun()));
        if self.rows < part.rows() {
            remark = format!("The first {} of {remark} Pause to see all.", thousands(self.rows));
        }
        if self.is_scatter && self.step > 1 {
            remark += &format!(" One in {} is drawn.", thousands(self.step));
        }
        if self.not_finite > 0 {
            remark += &format!(" Left out as not finite: {}.", thousands(self.not_finite));
        }
        remark
    }
}
