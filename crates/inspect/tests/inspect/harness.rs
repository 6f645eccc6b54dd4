use std::fs;
use std::path::Path;

use threadlens_inspect::{Inspector, Subject};
use threadlens_plan::inspection::{Answer, Checked};
use threadlens_plan::sketch::apply;
use threadlens_plan::{
    Assets, Build, Finding, FindingKind, Language, Route, Severity, Sketch, Thread, ThreadRef,
};

fn build(text: &str) -> (Sketch, Build) {
    let sketch = Sketch::parse(text);
    let translate = if sketch.language() == Language::Hlsl {
        threadlens_hlsl::translate
    } else {
        threadlens_wgsl::translate
    };
    let build = threadlens_wgsl::build(&sketch, translate(&sketch), None, &[]);
    (sketch, build)
}

pub fn subject(text: &str) -> Subject {
    let (sketch, build) = build(text);
    assert!(build.route != Route::Nowhere, "{:#?}\n{text}", build.findings);
    Subject::new(sketch, build.translation.unwrap(), build.plan.unwrap(), &Assets::default()).unwrap()
}

pub fn checked(text: &str) -> Checked {
    threadlens_inspect::check(&subject(text)).unwrap()
}

/// The compiler's findings and the checker's, as the command line gives them.
pub fn findings(text: &str) -> Vec<Finding> {
    let (_, Build { mut findings, route, .. }) = build(text);
    if route != Route::Nowhere {
        findings.extend(checked(text).findings);
    }
    findings
}

pub fn is_clean(text: &str) -> bool {
    findings(text).iter().all(|finding| finding.severity == Severity::Note)
}

pub fn lines(text: &str, finding: &Finding) -> Vec<u32> {
    let sketch = Sketch::parse(text);
    let mut lines: Vec<u32> = finding.spans.iter().map(|span| sketch.locate(span.start).line).collect();
    lines.sort_unstable();
    lines.dedup();
    lines
}

pub fn fixed(text: &str, finding: &Finding) -> String {
    apply(text, &finding.fix.as_ref().unwrap_or_else(|| panic!("no fix for {finding:#?}")).edits)
}

pub fn kind_word(kind: FindingKind) -> String {
    let mut word = String::new();
    for letter in format!("{kind:?}").chars() {
        word.extend((letter.is_uppercase() && !word.is_empty()).then_some('-'));
        word.push(letter.to_ascii_lowercase());
    }
    word
}

/// The name and text of each compute shader in a folder of the repository. The command's tests
/// check those that need a model.
pub fn shaders_in(folder: &str) -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| {
        path.extension().is_some_and(|end| end == "wgsl" || end == "compute" || end == "hlsl")
    });
    let mut shaders: Vec<_> = paths
        .map(|path| {
            (path.file_name().unwrap().to_string_lossy().into_owned(), fs::read_to_string(path).unwrap())
        })
        .collect();
    shaders.retain(|(_, text)| Sketch::parse(text).model().is_none());
    shaders.sort();
    assert!(!shaders.is_empty());
    shaders
}

pub fn inspector(text: &str) -> Inspector {
    Inspector::new(subject(text))
}

#[track_caller]
pub fn ready<T>(mut ask: impl FnMut() -> Answer<T>) -> T {
    loop {
        match ask() {
            Answer::Ready(answer) => return answer,
            Answer::Working(share) => assert!((0.0..=1.0).contains(&share)),
            Answer::Unavailable(reason) => panic!("{reason}"),
        }
    }
}

/// A thread of the first pass, whose groups and threads lie along x.
pub fn thread(group: u32, local: u32) -> ThreadRef {
    ThreadRef { pass: 0, repeat: 0, thread: Thread { group: [group, 0, 0], local: [local, 0, 0] } }
}
