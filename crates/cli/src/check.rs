//! `threadlens check`

use std::path::PathBuf;

use serde::Serialize;
use threadlens_inspect::Subject;
use threadlens_plan::inspection::{Checked, Progress};
use threadlens_plan::{Build, Route, Severity, counted};

use crate::source::Source;
use crate::{Outcome, print, print_json, report};

#[derive(clap::Args)]
pub struct Options {
    /// The shader, or with --exercise also a folder of them
    file: PathBuf,
    /// Grade against the lesson in this file, and print a table
    #[arg(long, value_name = "FILE")]
    exercise: Option<PathBuf>,
    /// Which lesson of a course, from 1
    #[arg(long, value_name = "N", requires = "exercise")]
    lesson: Option<usize>,
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Output<'a> {
    findings: Vec<report::Record<'a>>,
    /// Every thread of the frames that `coverage` names was run and watched.
    complete: bool,
    coverage: &'a str,
}

/// The compiler's findings, and those of running the first frames.
pub fn findings(source: &Source) -> Checked {
    let (Build { mut findings, translation, plan, route }, assets) = source.build(None);
    let unchecked = |findings| Checked {
        findings,
        progress: Progress::Incomplete,
        coverage: "Not checked: this code cannot run.".to_owned(),
    };
    let Some((translation, plan)) = translation.zip(plan).filter(|_| route != Route::Nowhere) else {
        return unchecked(findings);
    };
    let subject = Subject::new(source.sketch.clone(), translation, plan, &assets);
    let mut checked =
        subject.and_then(|subject| threadlens_inspect::check(&subject)).unwrap_or_else(unchecked);
    findings.append(&mut checked.findings);
    findings.sort_by_key(|finding| finding.severity);
    Checked { findings, ..checked }
}

pub fn check(options: &Options) -> Outcome {
    if let Some(exercise) = &options.exercise {
        return crate::grade::grade_all(&options.file, exercise, options.lesson, options.json);
    }
    let source = Source::open_compute(&options.file)?;
    let Checked { findings, progress, coverage } = findings(&source);
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count() as u64;
    if options.json {
        let (findings, complete) = (report::for_programs(&source, &findings), progress == Progress::Complete);
        print_json(&Output { findings, complete, coverage: &coverage })?;
    } else {
        use std::io::Write;
        report::for_people(&source, &findings);
        let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note]
            .map(|severity| counted(count(severity), severity.word()));
        print(|output| writeln!(output, "{errors}, {warnings}, {notes}. {coverage}"))?;
    }
    Ok(count(Severity::Error) + count(Severity::Warning) == 0)
}
