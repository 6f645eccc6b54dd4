//! Mistakes in what a mesh group puts out: counts that are too large, indices past the vertex count, and
//! vertices or primitives that no thread wrote.

use std::rc::Rc;

use threadlens_cpu::{Access, Place, Site, SiteId};
use threadlens_plan::mesh::{Pipeline, Stage};
use threadlens_plan::{Field, Finding, FindingKind, Plan, Shape, Type, counted, thousands};

use super::tally::{Judge, Now, Tallies, agreeing};
use crate::kernel::Running;

/// The latest write to a word of the output variable.
#[derive(Clone, Copy)]
struct Written {
    value: u32,
    /// The site and the thread.
    by: (SiteId, u32),
}

#[derive(Default)]
pub struct MeshOutputs {
    /// By site: it is code that the lowering added.
    is_lowering: Vec<bool>,
    /// While the mesh pass runs, the output variable's place among the shared ones.
    output: Option<usize>,
    words: Vec<Option<Written>>,
    /// Each has an example: a count and its limit, an index and the count, or a number and the count.
    counts: Tallies<[u32; 2]>,
    indices: Tallies<[u32; 2]>,
    unwritten: Tallies<[u32; 2]>,
}

fn fields(ty: &Type) -> &[Field] {
    if let Shape::Struct(fields) = &ty.shape { fields } else { &[] }
}

/// Finds the first word of a member of each element of an array.
fn locator(array: &Field, member: usize) -> impl Fn(u32) -> usize + use<> {
    let elements = array.ty.elements();
    let (first, stride) = (array.offset + fields(elements.element)[member].offset, elements.stride);
    move |element| (first + element * stride) as usize / 4
}

impl MeshOutputs {
    pub fn begin_dispatch(&mut self, run: &Running, plan: &Plan) {
        let Some(pipeline) = plan.mesh_pipeline() else { return };
        let info = &run.kernel.info;
        let is_lowering = |site: &Site| site.source.is_none() || &*site.function == "threadlens_claim";
        self.is_lowering = info.sites.iter().map(is_lowering).collect();
        let output = info.shared.iter().position(|variable| *variable.name == pipeline.output.wgsl_name);
        self.output = output.filter(|_| plan.mesh_pass(Stage::Mesh) == Some(run.pass));
        self.words = vec![None; self.output.map_or(0, |output| info.shared[output].ty.size as usize / 4)];
    }

    /// Whether the other analyses should leave an access at this site alone, as it is none of the user's.
    #[inline]
    pub fn is_lowering(&self, site: SiteId) -> bool {
        self.is_lowering.get(site) == Some(&true)
    }

    #[inline]
    pub fn write(&mut self, access: &Access) {
        if self.output.map(Place::Shared) != Some(access.place) {
            return;
        }
        for (&(offset, _), values) in access.what.scalars.iter().zip(access.values.iter()) {
            for lane in access.inside.iter() {
                if let Some(word) = self.words.get_mut((access.addresses.get(lane) + offset) as usize / 4) {
                    *word = Some(Written {
                        value: values.get(lane),
                        by: (access.at.site, access.at.first_thread + lane),
                    });
                }
            }
        }
    }

    pub fn end_group(&mut self, now: &Now, plan: &Plan) {
        if let Some((output, pipeline)) = self.output.zip(plan.mesh_pipeline()) {
            self.judge(now, pipeline, fields(&now.run.kernel.info.shared[output].ty));
            self.words.fill(None);
        }
    }

    fn judge(&mut self, now: &Now, pipeline: &Pipeline, members: &[Field]) {
        let (output, words) = (&pipeline.output, &self.words);
        let [of_vertices, of_primitives] = ["vertices", "primitives"].map(Rc::<str>::from);
        let mut count = |member: usize, most: u32, name: &Rc<str>| {
            let written = words[members[member].offset as usize / 4]?;
            if written.value > most {
                self.counts.add(now, written.by, name, 1, || [written.value, most]);
            }
            Some(Written { value: written.value.min(most), ..written })
        };
        let vertices = count(output.vertex_count, pipeline.vertices, &of_vertices);
        let Some(primitives) = count(output.primitive_count, pipeline.primitives, &of_primitives) else {
            return;
        };
        let vertex_count = vertices.map_or(0, |count| count.value);
        let position = locator(&members[output.vertices], output.position);
        let indices = locator(&members[output.primitives], output.indices);
        let cull = output.cull.map(|cull| locator(&members[output.primitives], cull));
        let is_culled = |primitive| {
            cull.as_ref().and_then(|cull| words[cull(primitive)]).is_some_and(|flag| flag.value != 0)
        };

        let mut is_used = vec![false; vertex_count as usize];
        for primitive in (0..primitives.value).filter(|&primitive| !is_culled(primitive)) {
            let corners = &words[indices(primitive)..][..pipeline.corners() as usize];
            if corners.iter().any(Option::is_none) {
                self.unwritten.add(now, primitives.by, &of_primitives, 1, || [primitive, primitives.value]);
            }
            for index in corners.iter().flatten() {
                match is_used.get_mut(index.value as usize) {
                    Some(is_used) => *is_used = true,
                    None => {
                        _ = self.indices.add(now, index.by, &of_vertices, 1, || [index.value, vertex_count])
                    }
                }
            }
        }
        let Some(vertices) = vertices else { return };
        for vertex in
            (0..vertex_count).filter(|&vertex| is_used[vertex as usize] && words[position(vertex)].is_none())
        {
            self.unwritten.add(now, vertices.by, &of_vertices, 1, || [vertex, vertex_count]);
        }
    }

    pub fn findings(&self, judge: &Judge) -> Vec<Finding> {
        let mut findings = Vec::new();
        let kinds = [
            (FindingKind::MeshCount, &self.counts),
            (FindingKind::MeshIndex, &self.indices),
            (FindingKind::MeshUnwritten, &self.unwritten),
        ];
        for (kind, tallies) in kinds {
            for (what, tally) in tallies.iter() {
                let (count, line, [example, limit]) =
                    (tally.count, judge.line(&tally.witness), tally.details);
                let (many, are) = (thousands(count), agreeing(count, "is", "are"));
                let message = match (kind, what) {
                    (FindingKind::MeshCount, _) => format!(
                        "On {line}, {} {} more {what} than the output holds: {example}, with room for {limit}. \
                         The rest are not drawn. Lower the count, or declare a longer array.",
                        counted(count, "group"),
                        agreeing(count, "counts", "count"),
                    ),
                    (FindingKind::MeshIndex, _) => format!(
                        "{many} {} on {line} {are} not below the vertex count: thread {} writes {example}, but its \
                         group puts out {limit}. Indices count from 0 within each group. Here such a primitive is \
                         not drawn; on a GPU anything may happen.",
                        agreeing(count, "index", "indices"),
                        tally.witness.id(),
                    ),
                    (_, "vertices") => format!(
                        "{many} {} {are} drawn but never given a position, such as vertex {example} of the {limit} \
                         that {line} counts. With fewer threads than vertices, each thread must write several.",
                        agreeing(count, "vertex", "vertices"),
                    ),
                    _ => format!(
                        "{} {are} counted but never given indices, such as primitive {example} of the {limit} that \
                         {line} counts. With fewer threads than primitives, each thread must write several.",
                        counted(count, "primitive"),
                    ),
                };
                findings.push(judge.finding(kind, &tally.witness, message, None).counting(count));
            }
        }
        findings
    }
}
