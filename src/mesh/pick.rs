//! Finds the primitive under a click on the picture.

use leptos::prelude::*;
use threadlens_mesh::raster::Viewport;
use threadlens_plan::mesh::{Geometry, Summary};
use threadlens_plan::{Plan, unflatten};

use super::{Choice, Panel};
use crate::app::App;
use crate::browser::follow;

/// How many pixels a click may miss a line or a point by.
const REACH: u32 = 3;
/// The page gets a turn after each piece of this size.
const BYTES_A_READ: u64 = 4 << 20;

pub(super) fn follow_clicks(panel: Panel) {
    let app = panel.app;
    follow(move || {
        let (clicked, built) = (app.inspector.cell.get(), app.runtime.loaded.get_untracked()?);
        let picture = built.plan.mesh_pipeline()?.picture?;
        let Some((_, cell)) = clicked.filter(|&(resource, _)| resource == picture) else {
            panel.remark.set("Click the picture to find the thread that made what is there.".to_owned());
            return None;
        };
        untrack(|| app.runtime.pause());
        Some(Box::pin(async move {
            let [width, height, _] = built.plan.resources[picture].form.extent();
            let [x, y, _] = unflatten(cell, [width, height, 1]);
            let found = nearest(app, &built.plan, [width, height], [x, y]).await;
            let remark = found.map_or(format!("Nothing is drawn at ({x}, {y})."), |_| String::new());
            panel.remark.try_set(remark);
            panel
                .choice
                .try_update(|choice| *choice = found.unwrap_or(Choice { primitive: None, ..*choice }));
        }))
    });
}

/// The primitive that the depth test leaves at a pixel, or for thin ones nearest to it.
async fn nearest(app: App, plan: &Plan, size: [u32; 2], pixel: [u32; 2]) -> Option<Choice> {
    let (runtime, geometry) = (app.runtime, Geometry::of(plan)?);
    let (pipeline, corners) = (geometry.pipeline, geometry.pipeline.corners() as usize);
    let reach = if corners < 3 { REACH } else { 0 };
    let viewport = Viewport { size, scissor: pixel.map(|at| at.saturating_sub(reach)..at + reach + 1) };
    let count = Summary::read(&runtime.read(pipeline.tasks, 0..Summary::BYTES).await?).mesh_groups;
    let step = (BYTES_A_READ / geometry.group_bytes(0..1).end).max(1) as u32;

    let (mut least, mut found) = ((u32::MAX, 1.0), None);
    for first in (0..count).step_by(step as usize) {
        let slots = first..count.min(first + step);
        let groups = runtime.read(pipeline.groups, geometry.group_bytes(slots.clone())).await?;
        let indices = runtime.read(pipeline.indices, geometry.index_bytes(slots.clone())).await?;
        for ((group, indices), slot) in geometry.slots(&groups, &indices).zip(slots) {
            let record = geometry.group(group);
            for primitive in 0..record.primitives {
                let Some(vertices) = geometry.primitive(group, indices, primitive).vertices else { continue };
                let positions = vertices.map(|vertex| geometry.position(group, vertex));
                viewport.cover(&positions[..corners], |[x, y], depth| {
                    let distance = (x.abs_diff(pixel[0]) + y.abs_diff(pixel[1]), depth);
                    if distance <= least {
                        (least, found) = (distance, Some((record.task, slot, primitive)));
                    }
                });
            }
        }
    }
    let (task, slot, primitive) = found?;
    let first =
        geometry.task(&runtime.read(pipeline.tasks, geometry.task_bytes(task..task + 1)).await?).first;
    Some(Choice { task, child: slot.checked_sub(first)?, primitive: Some(primitive) })
}
