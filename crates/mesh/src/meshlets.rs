//! Cuts a model into meshlets, at one or more levels of detail that share its vertices.

use bytemuck::{Pod, Zeroable};
use meshoptimizer_rs::{
    self as meshopt, Error, MeshletSettings, Positions, SimplifyOptions, SimplifySettings, Workspace,
};
use threadlens_sketch::Cut;

use crate::models::Mesh;

/// A large model is cut in slices of this many indices, to report progress between them.
const SLICE: usize = 3 << 16;
/// How much a narrow normal cone counts against a small sphere.
const CONE_WEIGHT: f32 = 0.25;

/// As shaders read it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Meshlet {
    pub centre: [f32; 3],
    pub radius: f32,
    pub cone_axis: [f32; 3],
    /// Every triangle faces away where `dot(centre - eye, cone_axis) >= cone_cutoff * distance + radius`.
    pub cone_cutoff: f32,
    pub first_vertex: u32,
    pub vertex_count: u32,
    pub first_triangle: u32,
    pub triangle_count: u32,
}

/// A level of detail, with about a quarter of the triangles of the one before.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Level {
    pub first_meshlet: u32,
    pub meshlet_count: u32,
    /// About how far its surface strays from the model's.
    pub error: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meshlets {
    pub meshlets: Vec<Meshlet>,
    /// Indices into the model's vertices.
    pub vertices: Vec<u32>,
    /// Three indices into a meshlet's own vertices, and a zero.
    pub triangles: Vec<[u8; 4]>,
    pub levels: Vec<Level>,
}

pub fn cut(mesh: &Mesh, cut: Cut, progress: &mut dyn FnMut(f32)) -> Result<Meshlets, Error> {
    let (positions, workspace) = (Positions::from_packed(&mesh.positions), &mut Workspace::default());
    let settings =
        MeshletSettings { max_vertices: cut.vertices as usize, max_triangles: cut.triangles as usize };
    let (mut all, mut indices, mut error) = (Meshlets::default(), mesh.indices.clone(), 0.0);
    let expected: usize = (0..cut.levels).map(|level| (indices.len() / 3) >> (2 * level)).sum();
    for level in 0..cut.levels {
        if level > 0 {
            error += simplify(&mut indices, positions, workspace)?;
        }
        if indices.len() > SLICE {
            indices = meshopt::spatial_sort_triangles(&indices, positions, workspace)?;
        }
        let first_meshlet = all.meshlets.len() as u32;
        for slice in indices.chunks(SLICE) {
            let built = meshopt::build_meshlets(slice, positions, settings, CONE_WEIGHT, workspace)?;
            all.extend(&built, positions, workspace)?;
            progress((all.triangles.len() as f32 / expected as f32).min(1.0));
        }
        all.levels.push(Level {
            first_meshlet,
            meshlet_count: all.meshlets.len() as u32 - first_meshlet,
            error,
        });
    }
    Ok(all)
}

/// Leaves about a quarter of the triangles, but never none, and gives the error.
fn simplify(indices: &mut Vec<u32>, positions: Positions, workspace: &mut Workspace) -> Result<f32, Error> {
    let settings = SimplifySettings {
        target_index_count: indices.len() / 12 * 3,
        target_error: 0.25,
        options: SimplifyOptions::ERROR_ABSOLUTE,
    };
    let simpler = meshopt::simplify(indices, positions, settings, workspace)?;
    if simpler.indices.is_empty() {
        return Ok(0.0);
    }
    *indices = simpler.indices;
    Ok(simpler.error)
}

impl Meshlets {
    fn extend(
        &mut self,
        built: &meshopt::Meshlets,
        positions: Positions,
        workspace: &mut Workspace,
    ) -> Result<(), Error> {
        for own in &built.meshlets {
            let vertices = &built.vertices[own.vertex_offset as usize..][..own.vertex_count as usize];
            let corners = &built.triangles[own.triangle_offset as usize..][..3 * own.triangle_count as usize];
            let bounds = meshopt::compute_meshlet_bounds(vertices, corners, positions, workspace)?;
            self.meshlets.push(Meshlet {
                centre: bounds.center,
                radius: bounds.radius,
                cone_axis: bounds.cone_axis,
                cone_cutoff: bounds.cone_cutoff,
                first_vertex: self.vertices.len() as u32,
                vertex_count: own.vertex_count,
                first_triangle: self.triangles.len() as u32,
                triangle_count: own.triangle_count,
            });
            self.vertices.extend(vertices);
            self.triangles.extend(corners.as_chunks().0.iter().map(|&[a, b, c]| [a, b, c, 0]));
        }
        Ok(())
    }

    /// The same triangles in the same order, as an index buffer for a vertex shader.
    pub fn indices(&self) -> Vec<u32> {
        let of_meshlet = |meshlet: &Meshlet| {
            let vertices = &self.vertices[meshlet.first_vertex as usize..];
            let triangles =
                &self.triangles[meshlet.first_triangle as usize..][..meshlet.triangle_count as usize];
            triangles.iter().flat_map(|triangle| &triangle[..3]).map(|&corner| vertices[usize::from(corner)])
        };
        self.meshlets.iter().flat_map(of_meshlet).collect()
    }
}
