//! The shared mistakes, their corrected twins, and the examples.

use threadlens_plan::inspection::Progress;
use threadlens_plan::{FindingKind, Severity};

use crate::harness::*;

#[test]
fn each_case_gets_its_expected_findings_and_no_other_warning() {
    for (name, text) in shaders_in("tests/cases") {
        let expected = text.lines().find_map(|line| line.strip_prefix("// expect: ")).unwrap();
        let mut found = findings(&text);
        for wanted in expected.split("; ").filter(|&wanted| wanted != "clean") {
            let position = found.iter().position(|finding| {
                let lines: Vec<_> = lines(&text, finding).iter().map(u32::to_string).collect();
                let facts = [
                    kind_word(finding.kind),
                    format!("lines={}", lines.join(",")),
                    format!("count={}", finding.count.unwrap_or(0)),
                ];
                wanted.split(' ').all(|fact| facts.iter().any(|known| known == fact))
            });
            let finding =
                found.remove(position.unwrap_or_else(|| panic!("{name} lacks `{wanted}`: {found:#?}")));
            assert_eq!(
                finding.severity == Severity::Note,
                finding.kind == FindingKind::Invisible,
                "{name}: {finding:#?}"
            );
        }
        assert!(found.iter().all(|finding| finding.severity == Severity::Note), "{name}: {found:#?}");
    }
}

#[test]
fn a_fix_mends_its_case() {
    let mended = [
        "fence_without_sync.compute",
        "missing_barrier.wgsl",
        "missing_guard.wgsl",
        "threads_as_groups.wgsl",
        "truncated_dispatch.wgsl",
    ];
    let cases = shaders_in("tests/cases");
    for name in mended {
        let (_, text) = cases.iter().find(|(known, _)| known == name).unwrap();
        let text = fixed(text, &findings(text)[0]);
        assert_eq!(findings(&text), [], "{text}");
    }
}

#[test]
fn every_example_and_kernel_is_clean() {
    for (name, text) in shaders_in("shaders").into_iter().chain(shaders_in("tests/kernels")) {
        let checked = checked(&text);
        assert_eq!(checked.progress, Progress::Complete, "{name}");
        assert!(
            checked.findings.iter().all(|finding| finding.severity == Severity::Note),
            "{name}: {:#?}",
            checked.findings
        );
    }
}

/// No example has a barrier that it does not need.
#[test]
fn removing_any_barrier_of_an_example_gives_a_race_whose_fix_mends_it() {
    let mut removed = 0;
    for (name, text) in shaders_in("shaders").into_iter().chain(shaders_in("tests/kernels")) {
        let is_barrier = |line: &str| {
            !line.trim_start().starts_with("//")
                && (line.contains("Barrier();") || line.contains("GroupSync();"))
        };
        for (gone, _) in text.lines().enumerate().filter(|(_, line)| is_barrier(line)) {
            let kept: Vec<_> =
                text.lines().enumerate().map(|(index, line)| if index == gone { "" } else { line }).collect();
            let broken = kept.join("\n");
            let races: Vec<_> =
                findings(&broken).into_iter().filter(|finding| finding.kind == FindingKind::Race).collect();
            assert!(
                races.iter().any(|race| race.severity == Severity::Warning),
                "{name} without line {}",
                gone + 1
            );
            for race in races.iter().filter(|race| race.fix.is_some()) {
                let after = findings(&fixed(&broken, race));
                let faults = after.iter().filter(|finding| finding.severity != Severity::Note);
                assert!(
                    faults.clone().all(|fault| fault.kind == FindingKind::Race)
                        && faults.count() < races.len(),
                    "{name} without line {}: {after:?}",
                    gone + 1
                );
            }
            removed += 1;
        }
    }
    assert!(removed >= 10);
}
