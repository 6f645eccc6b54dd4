//! Results, on both engines.
//!
//! Each file in `tests/programs` lists what its resources must hold on `// expect NAME:` lines, with
//! trailing zeros left out. The values were recorded from Slang 2026.12 (slangpy 0.43.1) on lavapipe,
//! or the file says how they were derived.

use threadlens_plan::Route;

use crate::engines::{Contents, build, on_cpu, on_gpu, open_gpu};
use crate::{TEMPLATE, compute_files, programs};

/// Whole numbers must be equal. Others may differ as much as a GPU's functions do.
fn agree(found: f64, expected: f64) -> bool {
    let is_whole = found.fract() == 0.0 && expected.fract() == 0.0 && expected.abs() < 1e10;
    (found - expected).abs() <= if is_whole { 0.0 } else { 2e-4 * expected.abs().max(1.0) }
}

fn mismatches(text: &str, contents: &Contents) -> Vec<String> {
    let lines: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("// expect ")?.split_once(':')).collect();
    assert!(
        !lines.is_empty() && lines.iter().all(|(name, _)| contents.iter().any(|(known, _)| known == name)),
        "{text}"
    );
    let mismatch = |(name, found): &(String, Vec<f64>)| {
        lines.iter().find(|(known, _)| known == name)?;
        let own = lines
            .iter()
            .filter(|(known, _)| known == name)
            .flat_map(|(_, numbers)| numbers.split_whitespace());
        let mut expected: Vec<f64> = own.map(|number| number.parse().unwrap()).collect();
        expected.resize(expected.len().max(found.len()), 0.0);
        let at = (0..expected.len())
            .find(|&at| !found.get(at).is_some_and(|&found| agree(found, expected[at])))?;
        Some(format!("{name}[{at}] is {:?}, not {}", found.get(at), expected[at]))
    };
    contents.iter().filter_map(mismatch).collect()
}

fn check_programs(run: impl Fn(&str) -> Result<Contents, String>) {
    let programs = programs();
    assert!(programs.iter().filter(|(_, text)| text.contains("// recorded:")).count() >= 40);
    let mut failures = Vec::new();
    for (name, text) in &programs {
        let problems = run(text).map_or_else(|halt| vec![halt], |contents| mismatches(text, &contents));
        failures.extend(problems.into_iter().map(|problem| format!("{name}: {problem}")));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn programs_give_their_expected_values_on_the_cpu() {
    check_programs(on_cpu);
}

#[test]
fn programs_give_their_expected_values_on_the_gpu() {
    let gpu = open_gpu();
    check_programs(|text| on_gpu(&gpu, text));
}

/// With nothing left to know only while running, the compiler works most of them out itself.
#[test]
fn programs_give_the_same_values_from_constants() {
    check_programs(|text| on_cpu(&text.replace("\nint zero;", "\nstatic const int zero = 0;")));
}

#[test]
fn the_template_draws_its_pattern_with_no_settings() {
    for contents in [on_cpu(TEMPLATE), on_gpu(&open_gpu(), TEMPLATE)] {
        let texels = &contents.unwrap()[0].1;
        assert_eq!(texels.len(), 256 * 256 * 4);
        let texel = &texels[(5 * 256 + 19) * 4..][..4];
        assert!(
            texel.iter().zip([1.0, 0.2, 1.0 / 3.0, 0.0]).all(|(&found, expected)| agree(found, expected)),
            "{texel:?}"
        );
    }
}

#[test]
fn what_a_device_cannot_run_goes_to_the_cpu() {
    let kernel = |size: &str, body: &str| {
        format!(
            "//! dispatch 1\n//! size Out 2\nRWStructuredBuffer<uint> Out;\ngroupshared uint seen;
            [numthreads({size})] void Main(uint slot : SV_GroupIndex) {{ {body} }}"
        )
    };
    let shared_by_many = kernel(
        "32, 32, 1",
        "if (slot == 1023) seen = 7; GroupMemoryBarrierWithGroupSync(); if (slot == 0) Out[0] = seen;",
    );
    let unprovable =
        kernel("4, 1, 1", "if (Out[1] == 0) GroupMemoryBarrierWithGroupSync(); if (slot == 0) Out[0] = 7;");
    let gpu = open_gpu();
    for text in [shared_by_many, unprovable] {
        assert!(matches!(build(&gpu, &text).route, Route::Cpu { .. }), "{text}");
        assert_eq!(on_cpu(&text).unwrap()[0].1, [7.0, 0.0]);
    }
}

#[test]
fn examples_draw_the_same_on_both_engines() {
    let (gpu, examples) = (open_gpu(), compute_files("../../shaders"));
    assert!(examples.len() >= 5);
    for (name, text) in examples {
        let (cpu, gpu) = (on_cpu(&text).unwrap(), on_gpu(&gpu, &text).unwrap());
        assert!(
            cpu.iter().any(|(_, values)| values.iter().any(|&value| value != values[0])),
            "{name} is blank"
        );
        // The order of appended elements is no part of the result.
        for ((resource, cpu), (_, gpu)) in
            cpu.iter().zip(&gpu).filter(|((resource, _), _)| !text.contains(&format!("{resource}.Append")))
        {
            let differing =
                cpu.iter().zip(gpu).filter(|&(a, b)| (a - b).abs() > 0.01 * a.abs().max(1.0)).count();
            assert!(
                differing * 200 <= cpu.len(),
                "{name}: {differing} of {} values of {resource} differ",
                cpu.len()
            );
        }
    }
}
