use std::f32::consts::PI;

use glam::{Vec3, vec3};
use threadlens_mesh::meshlets::cut;
use threadlens_mesh::models::Mesh;
use threadlens_sketch::{Cut, Model, Solid};

use crate::{normal, triangles};

fn generated(solid: Solid, triangles: u32) -> Mesh {
    Mesh::load(&Model::Generated(solid, triangles), &|_| None).unwrap()
}

/// Negative where the triangles face inwards.
fn volume(mesh: &Mesh, indices: &[u32]) -> f32 {
    triangles(mesh, indices).iter().map(|[a, b, c]| a.dot(b.cross(*c)) / 6.0).sum()
}

#[test]
fn generated_solids_have_the_volume_of_their_shape() {
    let (ring, tube) = (1.0 / 1.4, 0.4 / 1.4);
    for (solid, expected) in
        [(Solid::Sphere, 4.0 / 3.0 * PI), (Solid::Torus, 2.0 * PI * PI * ring * tube * tube)]
    {
        let mesh = generated(solid, 20_000);
        let found = volume(&mesh, &mesh.indices);
        assert!((found / expected - 1.0).abs() < 0.01, "{solid:?}: {found}");
    }
    let knot = generated(Solid::Knot, 20_000);
    assert!(volume(&knot, &knot.indices) > 0.0);
}

#[test]
fn a_knot_can_have_a_million_triangles() {
    assert_eq!(generated(Solid::Knot, 1_000_000).indices.len(), 3_000_000);
}

#[test]
fn meshlets_keep_to_their_size_and_hold_every_triangle_once() {
    let sorted = |indices: &[u32]| {
        let from_least = |&[a, b, c]: &[u32; 3]| [a, b, c].min([b, c, a]).min([c, a, b]);
        let mut triangles: Vec<_> = indices.as_chunks().0.iter().map(from_least).collect();
        triangles.sort_unstable();
        triangles
    };
    for (count, vertices, triangles) in [(70_000, 64, 124), (3000, 256, 256), (500, 3, 1), (1, 33, 7)] {
        let (mesh, mut shares) = (generated(Solid::Knot, count), Vec::new());
        let cut =
            cut(&mesh, Cut { vertices, triangles, levels: 1 }, &mut |share| shares.push(share)).unwrap();
        assert!(
            cut.meshlets.iter().all(|own| own.vertex_count <= vertices && own.triangle_count <= triangles)
        );
        assert!(sorted(&cut.indices()) == sorted(&mesh.indices));
        assert!(shares.is_sorted() && shares.last() == Some(&1.0));
    }
}

#[test]
fn spheres_hold_their_meshlets_and_cones_cull_only_what_faces_away() {
    let (mesh, eye) = (generated(Solid::Torus, 8000), vec3(1.0, 2.0, 2.5));
    let cut = cut(&mesh, Cut::DEFAULT, &mut |_| {}).unwrap();
    let (all, mut culled) = (triangles(&mesh, &cut.indices()), 0);
    for meshlet in &cut.meshlets {
        let own = &all[meshlet.first_triangle as usize..][..meshlet.triangle_count as usize];
        let centre = Vec3::from(meshlet.centre);
        assert!(own.as_flattened().iter().all(|corner| corner.distance(centre) <= meshlet.radius + 1e-5));
        if (centre - eye).dot(meshlet.cone_axis.into())
            >= meshlet.cone_cutoff * centre.distance(eye) + meshlet.radius
        {
            culled += 1;
            assert!(own.iter().all(|&triangle| normal(triangle).dot(eye - triangle[0]) <= 0.0));
        }
    }
    assert!(culled > cut.meshlets.len() / 10, "{culled}");
}

#[test]
fn each_level_has_fewer_triangles_and_about_the_same_shape() {
    let mesh = generated(Solid::Torus, 8000);
    let cut = cut(&mesh, Cut { levels: 3, ..Cut::DEFAULT }, &mut |_| {}).unwrap();
    let indices = cut.indices();
    for (level, most) in cut.levels.iter().zip([8000, 2000, 500]) {
        let meshlets = &cut.meshlets[level.first_meshlet as usize..][..level.meshlet_count as usize];
        let count: usize = meshlets.iter().map(|meshlet| meshlet.triangle_count as usize).sum();
        let own = &indices[3 * meshlets[0].first_triangle as usize..][..3 * count];
        assert!((most * 3 / 4..=most).contains(&count), "{count}");
        assert!(volume(&mesh, own) > 0.85 * volume(&mesh, &mesh.indices));
    }
    assert!(cut.levels.len() == 3 && cut.levels.is_sorted_by(|a, b| a.error < b.error));
}
