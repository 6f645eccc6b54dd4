//! What holds for every example.

use std::fs;
use std::path::PathBuf;

use crate::run::{clean_output, shaders};

fn wgsl_examples() -> Vec<PathBuf> {
    let paths = fs::read_dir(shaders()).unwrap().map(|entry| entry.unwrap().path());
    let examples: Vec<_> = paths.filter(|path| path.extension().is_some_and(|own| own == "wgsl")).collect();
    assert!(!examples.is_empty());
    examples
}

#[test]
fn the_inspector_finds_every_example_clean() {
    for example in wgsl_examples() {
        clean_output(&["check"], &example);
    }
}

#[test]
fn every_example_has_a_thumbnail() {
    for example in wgsl_examples() {
        let thumbnail = shaders().join("thumbnails").join(example.file_name().unwrap()).with_extension("png");
        let longer_side = image::image_dimensions(&thumbnail).ok().map(|(width, height)| width.max(height));
        assert_eq!(longer_side, Some(128), "run `./dev thumbnails` to make {}", thumbnail.display());
    }
}
