//! The examples that draw a model.

use image::RgbImage;

use crate::run::{ENGINES, clean_output, example, example_file, shaders};

/// The share of pixels that differ by more than rounding.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    let differs =
        |(a, b): &(&image::Rgb<u8>, &image::Rgb<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 2);
    a.pixels().zip(b.pixels()).filter(differs).count() as f64 / a.pixels().len() as f64
}

/// White where something is drawn.
fn outline(picture: &RgbImage) -> RgbImage {
    let background = threadlens_plan::mesh::BACKGROUND;
    let level = |x, y| if picture.get_pixel(x, y).0 == background[..3] { 0 } else { 255 };
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| [level(x, y); 3].into())
}

const SMALL: &str = "size picture 128 128";

#[test]
fn each_direct3d_example_is_clean_and_draws_what_its_wgsl_twin_does() {
    for name in ["meshlets", "culling", "detail"] {
        let file = format!("mesh-d3d-{name}.hlsl");
        clean_output(&["check"], &shaders().join(&file));
        let twin = example(&format!("mesh-{name}")).with(SMALL).on("gpu").picture;
        let [cpu, gpu] = example_file(&file).with(SMALL).on_both_engines().map(|run| run.picture);
        assert!(difference(&outline(&twin), &RgbImage::new(128, 128)) > 0.1, "{name} draws little");
        assert!(difference(&gpu, &twin) < 0.001, "{name}");
        assert!(difference(&outline(&cpu), &outline(&twin)) < 0.005, "{name}");
    }
}

#[test]
fn culling_changes_the_counts_and_not_the_picture() {
    let culled = |frustum: u32, cones: u32| {
        let [frustum, cones] = [format!("set cull_frustum {frustum}"), format!("set cull_cones {cones}")];
        example("mesh-culling").with(SMALL).with(&frustum).with(&cones)
    };
    let (threads, picture) = (culled(0, 0).threads(), culled(0, 0).on("gpu").picture);
    for fewer in [culled(1, 0), culled(0, 1)] {
        assert!(fewer.threads() < threads);
        assert!(difference(&fewer.on("gpu").picture, &picture) < 0.001);
    }
    assert!(difference(&culled(1, 1).with("freeze 210 -35 2").on("gpu").picture, &picture) > 0.1);
}

#[test]
fn far_instances_get_fewer_meshlets() {
    let threads = |distance: u32| example("mesh-detail").with(&format!("camera 0 30 {distance}")).threads();
    assert!(threads(60) * 3 < threads(4));
}

#[test]
fn the_index_buffer_has_the_shape_of_the_meshlets() {
    let [indexed, meshlets] = ["mesh-index-buffer", "mesh-meshlets"]
        .map(|name| outline(&example(name).with(SMALL).on("gpu").picture));
    assert_eq!(difference(&indexed, &meshlets), 0.0);
}

#[test]
fn skinning_turns_each_end_with_its_bone() {
    for run in ENGINES.map(|engine| example("mesh-skinning").with("model knot 500").on(engine)) {
        let (rest, skinned) = (run.floats("vertices"), run.floats("skinned"));
        let pairs = rest.chunks(6).zip(skinned.chunks(6));
        let ends: Vec<_> = pairs.filter(|(rest, _)| rest[1].abs() > 0.5).collect();
        assert!(!ends.is_empty());
        for (rest, skinned) in ends {
            let (sin, cos) = 0.5_f64.copysign(rest[1]).sin_cos();
            let expected = [cos * rest[0] - sin * rest[1], sin * rest[0] + cos * rest[1], rest[2]];
            assert!(expected.iter().zip(skinned).all(|(a, b)| (a - b).abs() < 1e-3), "{rest:?} {skinned:?}");
        }
    }
}
