//! Whole sketches give the same results on both engines.

use crate::harness::{Built, repository, wgsl_files};

/// The share of each resource's numbers that differ by more than rounding can explain.
fn disagreements(built: &Built, frames: u32) -> Vec<(String, f64)> {
    let (cpu, gpu) = (built.on_cpu(frames), built.on_gpu(frames));
    let compare = |(id, resource): (usize, &threadlens_plan::PlannedResource)| {
        let (ours, theirs) = (built.numbers(&cpu, id), built.numbers(&gpu, id));
        let differs = |(a, b): &(&f64, &f64)| {
            let is_whole = a.fract() == 0.0 && b.fract() == 0.0;
            (*a - *b).abs() > if is_whole { 0.0 } else { 0.005 * a.abs().max(1.0) }
                || a.is_nan() != b.is_nan()
        };
        let share = ours.iter().zip(&theirs).filter(differs).count() as f64 / ours.len().max(1) as f64;
        (resource.declared.name.clone(), share)
    };
    built.plan.resources.iter().enumerate().map(compare).filter(|(_, share)| *share > 0.0).collect()
}

#[test]
fn the_kernels_agree() {
    for path in wgsl_files(&repository().join("tests/kernels")) {
        let built = Built::new(&std::fs::read_to_string(&path).unwrap());
        assert_eq!(disagreements(&built, 1), [], "{}", path.display());
    }
}

/// A ray that grazes an edge may go either way, so a few numbers in ten thousand may differ. Lessons
/// are left out, as each begins with a mistake.
#[test]
fn the_examples_agree() {
    for path in wgsl_files(&repository().join("shaders")) {
        let text = std::fs::read_to_string(&path).unwrap();
        // The CPU draws these in flat colours, and they have tests of their own.
        if text.contains("@mesh(") {
            continue;
        }
        let differing = disagreements(&Built::new(&text), 2);
        assert!(differing.iter().all(|(_, share)| *share < 3e-4), "{}: {differing:?}", path.display());
    }
}
