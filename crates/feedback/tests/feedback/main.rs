//! What needs no browser. `tests/browser/feedback.spec.ts` has the rest.

mod exports;
mod guards;
mod planning;
mod reading;
mod twins;

use std::path::Path;

use threadlens_feedback::{Built, Capabilities, Recipe, build};
use threadlens_plan::{Severity, Sketch, has_errors};

/// `code` goes below the settings and the version line.
fn sketch(settings: &str, code: &str) -> Sketch {
    Sketch::parse(format!("{settings}\n#version 300 es\n{code}\n"))
}

fn built(sketch: &Sketch) -> Built {
    build(sketch, &Capabilities::PORTABLE, &[])
}

#[track_caller]
fn recipe(sketch: &Sketch) -> Recipe {
    let Built { findings, recipe } = built(sketch);
    assert!(!has_errors(&findings), "{findings:#?}");
    recipe.unwrap()
}

/// The only error, as its line and its message.
#[track_caller]
fn error(sketch: &Sketch) -> String {
    let mut errors = built(sketch).findings;
    errors.retain(|finding| finding.severity == Severity::Error);
    assert_eq!(errors.len(), 1, "{errors:#?}");
    format!("{}: {}", sketch.locate(errors[0].spans[0].start).line, errors[0].message)
}

fn examples() -> Vec<Sketch> {
    let files = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shaders")).unwrap();
    let paths =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "glsl"));
    let examples: Vec<_> = paths.map(|path| Sketch::parse(std::fs::read_to_string(path).unwrap())).collect();
    assert!(examples.len() >= 4);
    examples
}
