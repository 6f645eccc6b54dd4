//! Draws a mesh pipeline's primitives, each in one flat colour.

use std::rc::Rc;

use threadlens_mesh::raster::Viewport;
use threadlens_plan::Plan;
use threadlens_plan::mesh::{BACKGROUND, Geometry, Summary};

use crate::schedule::Context;

const WORK_A_PRIMITIVE: u64 = 200;
const WORK_A_PIXEL: u64 = 5;

/// A draw that is under way.
#[derive(Clone, Default)]
pub(crate) struct Drawing {
    /// Empty until the picture has been cleared.
    depths: Rc<Vec<f32>>,
    slot: u32,
    primitive: u32,
}

impl Drawing {
    /// Draws until the fuel is spent, and says whether it has finished. `slots` is indexed by resource.
    pub fn advance(&mut self, plan: &Plan, slots: &[usize], context: &mut Context) -> bool {
        let Some(geometry) = Geometry::of(plan) else { return true };
        let pipeline = geometry.pipeline;
        let Some(picture) = pipeline.picture else { return true };
        let [width, height, _] = plan.resources[picture].form.extent();
        let [tasks, groups, indices] =
            [pipeline.tasks, pipeline.groups, pipeline.indices].map(|id| context.slots[slots[id]].clone());
        let pixels = Rc::make_mut(&mut context.slots[slots[picture]]).as_chunks_mut().0;
        let depths = Rc::make_mut(&mut self.depths);
        if depths.is_empty() {
            depths.resize(width as usize * height as usize, 1.0);
            pixels[..depths.len()].fill(BACKGROUND);
        }

        let (viewport, mut work) = (Viewport::whole([width, height]), 0);
        let count = Summary::read(&tasks).mesh_groups as usize;
        for (group, indices) in geometry.slots(&groups, &indices).take(count).skip(self.slot as usize) {
            while self.primitive < geometry.group(group).primitives {
                if work >= context.fuel {
                    context.spend(work);
                    return false;
                }
                let made = geometry.primitive(group, indices, self.primitive);
                if let Some(vertices) = made.vertices {
                    let corners = vertices.map(|vertex| geometry.position(group, vertex));
                    let [r, g, b] = geometry.flat_colour(self.slot, group, self.primitive, made);
                    let tested = viewport.cover(&corners[..pipeline.corners() as usize], |[x, y], depth| {
                        let pixel = y as usize * width as usize + x as usize;
                        if depth <= depths[pixel] {
                            (depths[pixel], pixels[pixel]) = (depth, [r, g, b, 255]);
                        }
                    });
                    work += WORK_A_PRIMITIVE + tested * WORK_A_PIXEL;
                }
                self.primitive += 1;
            }
            (self.slot, self.primitive) = (self.slot + 1, 0);
        }
        context.spend(work);
        true
    }
}
