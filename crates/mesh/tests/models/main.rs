mod files;
mod meshlets;

use glam::Vec3;
use threadlens_mesh::models::Mesh;

fn triangles(mesh: &Mesh, indices: &[u32]) -> Vec<[Vec3; 3]> {
    let corners = |triangle: &[u32; 3]| triangle.map(|index| Vec3::from(mesh.positions[index as usize]));
    indices.as_chunks().0.iter().map(corners).collect()
}

/// Twice the triangle's area long.
fn normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}
