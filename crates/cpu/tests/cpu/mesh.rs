//! The software rasteriser draws on the pixels that a GPU draws on.

use threadlens_plan::mesh::BACKGROUND;

use crate::harness::{Built, repository};

const WIDTH: isize = 512;

/// The pixels of `drawn` with nothing in `other` at any of these offsets.
fn strays(drawn: &[bool], other: &[bool], offsets: &[isize]) -> usize {
    let is_near = |pixel: usize| {
        offsets.iter().any(|&offset| other.get(pixel.wrapping_add_signed(offset)) == Some(&true))
    };
    (0..drawn.len()).filter(|&pixel| drawn[pixel] && !is_near(pixel)).count()
}

#[test]
fn the_mesh_examples_cover_the_same_pixels_on_both_engines() {
    // WebGPU leaves open exactly which pixels a line takes, so there a neighbour will do.
    let neighbours = [0, -1, 1, -WIDTH, WIDTH];
    for (name, offsets) in [("triangle", &[0][..]), ("grass", &[0]), ("lines", &neighbours)] {
        let path = repository().join(format!("shaders/mesh-{name}.wgsl"));
        let built = Built::new(&std::fs::read_to_string(path).unwrap());
        let picture = built.plan.find("picture").unwrap();
        let [ours, theirs] = [built.on_cpu(2), built.on_gpu(2)].map(|contents| {
            Vec::from_iter(contents[picture].as_chunks().0.iter().map(|&pixel| pixel != BACKGROUND))
        });
        let differing = strays(&ours, &theirs, offsets) + strays(&theirs, &ours, offsets);
        assert!(theirs.contains(&true) && differing * 1000 < ours.len(), "{name}: {differing} pixels differ");
    }
}
