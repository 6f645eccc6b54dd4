use threadlens_plan::{FindingKind, Severity, Sketch, has_errors};
use threadlens_wgsl::{translate, uniformity};

/// The verdicts are Dawn's, from version 0.6.2 of npm's `webgpu`.
#[test]
fn verdicts_agree_with_chrome() {
    for line in include_str!("uniformity.txt").lines() {
        let (verdict, body) = line.split_once(' ').unwrap();
        let findings =
            translate(&Sketch::parse(format!("{}{body}}}", include_str!("uniformity.wgsl")))).findings;
        assert!(
            findings.iter().all(|finding| finding.kind == FindingKind::DivergentBarrier),
            "{line}: {findings:?}"
        );
        assert_eq!(has_errors(&findings), verdict == "refused", "{line}");
    }
}

#[test]
fn a_finding_is_at_the_barrier_and_names_its_cause() {
    let sketch = Sketch::parse(
        "fn sync() { workgroupBarrier(); }
         @compute @workgroup_size(4) fn main(@builtin(local_invocation_id) id: vec3u) {
             if id.x > 2 { return; }
             sync();
         }",
    );
    let translated = translate(&sketch);
    let [finding] = &translated.findings[..] else { panic!() };
    assert_eq!(finding.spans.iter().map(|span| sketch.locate(span.start).line).collect::<Vec<_>>(), [1]);
    assert!(
        finding.message.contains("the call on line 4. The condition on line 3 depends on `id`"),
        "{finding:?}"
    );
    assert_eq!(uniformity(&sketch, &translated.translation.unwrap()), translated.findings);
}

#[test]
fn a_directive_sets_the_severity_for_subgroups() {
    let text = "enable subgroups; diagnostic(warning, subgroup_uniformity); var<private> x: u32;
        fn f() { if x > 0 { x = subgroupAdd(x); } }";
    let findings = translate(&Sketch::parse(text)).findings;
    assert_eq!(findings.iter().map(|finding| finding.severity).collect::<Vec<_>>(), [Severity::Warning]);
}
