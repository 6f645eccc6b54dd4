//! `threadlens check`

use std::path::PathBuf;

use serde::Serialize;
use threadlens_plan::{Severity, counted};

use crate::source::Source;
use crate::{Outcome, print, print_json, report};

#[derive(clap::Args)]
pub struct Options {
    /// The shader
    file: PathBuf,
    /// Print the findings as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Output<'a> {
    findings: Vec<report::Record<'a>>,
}

pub fn check(options: &Options) -> Outcome {
    let source = Source::open_compute(&options.file)?;
    let findings = source.build(None).0.findings;
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count() as u64;
    if options.json {
        print_json(&Output { findings: report::for_programs(&source, &findings) })?;
    } else {
        use std::io::Write;
        report::for_people(&source, &findings);
        let [errors, warnings, notes] = [Severity::Error, Severity::Warning, Severity::Note]
            .map(|severity| counted(count(severity), severity.word()));
        print(|output| writeln!(output, "{errors}, {warnings}, {notes}."))?;
    }
    Ok(count(Severity::Error) + count(Severity::Warning) == 0)
}
