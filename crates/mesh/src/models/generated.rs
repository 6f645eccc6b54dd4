//! The built-in models. Each is a grid of quadrilaterals, bent into shape.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};
use threadlens_sketch::Solid;

use super::Mesh;

/// With at most this many triangles, unless that is too few to make the shape.
pub fn solid(solid: Solid, triangles: u32) -> Result<Mesh, String> {
    // The grid is this many times longer than wide, which keeps its cells near square.
    let (length, point): (u32, fn(f32, f32) -> Vec3) = match solid {
        Solid::Sphere => (2, sphere),
        Solid::Torus => (2, |along, around| tube(circle, 0.4, along, around)),
        Solid::Knot => (8, |along, around| tube(trefoil, 0.55, along, around)),
    };
    let rows = (triangles / 2 / length).isqrt().max(3);
    let columns = (triangles / 2 / rows).max(3 * length);
    let has_poles = solid == Solid::Sphere;
    let in_column = rows + u32::from(has_poles);
    let place = |index: u32| {
        point((index / in_column) as f32 / columns as f32, (index % in_column) as f32 / rows as f32)
    };
    let positions: Vec<_> = (0..columns * in_column).map(|index| place(index).to_array()).collect();

    let vertex = |column: u32, row: u32| column % columns * in_column + row % in_column;
    let mut indices = Vec::new();
    for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| vertex(column + x, row + y));
        // At a pole, one half of the cell has no area.
        if !has_poles || row > 0 {
            indices.extend([a, b, c]);
        }
        if !has_poles || row < rows - 1 {
            indices.extend([a, c, d]);
        }
    }
    let normals = if has_poles { positions.clone() } else { Vec::new() };
    let mut mesh = Mesh::default();
    mesh.append(Mesh { positions, normals, indices })?;
    Ok(mesh)
}

fn sphere(along: f32, up: f32) -> Vec3 {
    let (radius, depth) = (up * PI).sin_cos();
    circle(along * TAU) * radius - Vec3::Y * depth
}

fn circle(angle: f32) -> Vec3 {
    vec3(angle.sin(), 0.0, angle.cos())
}

fn trefoil(angle: f32) -> Vec3 {
    let radius = 2.0 + (3.0 * angle).cos();
    vec3(radius * (2.0 * angle).sin(), radius * (2.0 * angle).cos(), (3.0 * angle).sin())
}

/// A point on a tube about a closed curve that never heads straight for the origin.
fn tube(curve: fn(f32) -> Vec3, radius: f32, along: f32, around: f32) -> Vec3 {
    let (angle, (sin, cos)) = (along * TAU, (around * TAU).sin_cos());
    let tangent = (curve(angle + 0.05) - curve(angle - 0.05)).normalize();
    let outwards = curve(angle).reject_from_normalized(tangent).normalize();
    curve(angle) + (outwards * cos + outwards.cross(tangent) * sin) * radius
}
