//! `threadlens check --exercise`: grades answers against a lesson.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use threadlens_exercise::{Course, Grade, Lesson, Run, Runner, Writer, grade};
use threadlens_inspect::{Checker, Inspector, Subject};
use threadlens_plan::inspection::{Answer, Progress};
use threadlens_plan::{Build, Language, ResourceId, Route, Sketch};

use crate::source::{Source, has_extension};
use crate::{Failure, Outcome, print, print_json, report};

const SHADER_EXTENSIONS: [&str; 4] = ["wgsl", "compute", "hlsl", "txt"];

#[derive(Serialize)]
struct Row {
    file: String,
    passed: bool,
    message: String,
}

#[derive(Serialize)]
struct Output<'a> {
    lesson: &'a str,
    answers: &'a [Row],
}

/// Runs texts as if they were the exercise's file, so that they find the files beside it.
struct CpuRunner {
    source: Source,
    last: Option<(Subject, Checker)>,
}

impl Runner for CpuRunner {
    async fn run(&mut self, text: String) -> Run {
        (self.last, self.source.sketch) = (None, Sketch::parse(text));
        let (Build { mut findings, translation, plan, route }, assets) = self.source.build(None);
        let Some((translation, plan)) = translation.zip(plan).filter(|_| route != Route::Nowhere) else {
            return Run { findings, plan: None };
        };
        let subject = Subject::new(self.source.sketch.clone(), translation, plan.clone(), &assets);
        match subject.and_then(|subject| Ok((Checker::new(&subject)?, subject))) {
            Err(refusals) => Run { findings: refusals, plan: None },
            Ok((mut checker, subject)) => {
                while checker.advance() {}
                let checked = checker.report();
                findings.extend(checked.findings);
                self.last = Some((subject, checker));
                Run { findings, plan: (checked.progress == Progress::Complete).then_some(plan) }
            }
        }
    }

    async fn read(&mut self, resource: ResourceId) -> Option<Vec<u8>> {
        Some(self.last.as_ref()?.1.cpu().read(resource).to_vec())
    }

    async fn writer(&mut self, resource: ResourceId, cell: u64) -> Writer {
        let Some((subject, _)) = &self.last else { return Writer::Unknown };
        let mut inspector = Inspector::new(subject.clone());
        loop {
            match inspector.history(resource, cell) {
                Answer::Working(_) => {}
                Answer::Ready(touches) => return Writer::last_of(touches),
                Answer::Unavailable(_) => return Writer::Unknown,
            }
        }
    }
}

/// `answers` is one file or a folder of them. `number` counts the course's lessons from 1.
pub fn grade_all(answers: &Path, exercise: &Path, number: Option<usize>, as_json: bool) -> Outcome {
    let source = Source::open(exercise)?;
    let lesson = choose_lesson(&source, number)?;
    let mut runner = CpuRunner { source, last: None };
    let mut rows = Vec::new();
    for path in shaders_in(answers)? {
        let file = path.strip_prefix(answers).ok().filter(|within| *within != Path::new("")).unwrap_or(&path);
        let (passed, message) = match Source::open_compute(&path) {
            Ok(answer) => judge(&mut runner, &lesson, &answer.sketch)?,
            Err(Failure(why)) => (false, why),
        };
        rows.push(Row { file: file.display().to_string(), passed, message });
    }
    if as_json {
        print_json(&Output { lesson: &lesson.title, answers: &rows })?;
    } else {
        print(|output| table(output, &rows))?;
    }
    Ok(rows.iter().all(|row| row.passed))
}

fn choose_lesson(source: &Source, number: Option<usize>) -> Result<Lesson, Failure> {
    let refuse = |why: String| Failure(format!("{} {why}", source.path.display()));
    let course = Course::parse(&source.sketch.text)
        .ok_or_else(|| refuse("is not a lesson: it must begin with `//! lesson`.".into()))?;
    let count = course.lessons.len();
    let lesson = number
        .or((count == 1).then_some(1))
        .and_then(|number| course.lessons.into_iter().nth(number.checked_sub(1)?));
    let lesson = lesson.ok_or_else(|| refuse(format!("needs `--lesson N`, with N from 1 to {count}.")))?;
    if lesson.versions.iter().any(|version| version.language() == Language::Glsl) {
        return Err(refuse("is a transform feedback exercise, which needs a browser's WebGL2.".into()));
    }
    Ok(lesson)
}

/// Folders within count too, since that is how course software hands work in.
fn shaders_in(path: &Path) -> Result<Vec<PathBuf>, Failure> {
    let cannot = |error: &dyn std::fmt::Display| Failure(format!("Cannot read {}: {error}.", path.display()));
    if !fs::metadata(path).map_err(|error| cannot(&error))?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let is_visible = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
    };
    let mut shaders = Vec::new();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|error| cannot(&error))?;
        shaders.extend(
            (entry.file_type().is_file() && has_extension(entry.path(), &SHADER_EXTENSIONS))
                .then(|| entry.into_path()),
        );
    }
    if shaders.is_empty() {
        Err(Failure(format!("{} holds no shader.", path.display())))
    } else {
        Ok(shaders)
    }
}

fn judge(runner: &mut CpuRunner, lesson: &Lesson, answer: &Sketch) -> Result<(bool, String), Failure> {
    let version = &lesson.versions[lesson.version_for(answer.language())];
    match pollster::block_on(grade(runner, lesson, version, &answer.text)) {
        Grade::Passed { .. } => Ok((true, String::new())),
        Grade::Broken(why) => Err(Failure(format!("The exercise cannot be checked. {why}"))),
        Grade::Failed { trial, fault } => {
            let trial = if trial.is_empty() { trial } else { format!("With `{trial}`: ") };
            let span = fault.finding.as_ref().and_then(|finding| finding.spans.first());
            let line =
                span.map(|span| format!("line {}: ", answer.locate(span.start).line)).unwrap_or_default();
            Ok((false, format!("{trial}{line}{}", fault.summary())))
        }
    }
}

fn table(output: &mut impl Write, rows: &[Row]) -> std::io::Result<()> {
    let one_line = |text: &str| report::printable(&text.replace('\n', " "));
    let width = rows
        .iter()
        .map(|row| one_line(&row.file).chars().count())
        .chain(["Answer".len()])
        .max()
        .unwrap_or_default();
    writeln!(output, "{:width$}  Result  Why", "Answer")?;
    for Row { file, passed, message } in rows {
        let row = format!(
            "{:width$}  {}    {}",
            one_line(file),
            if *passed { "pass" } else { "FAIL" },
            one_line(message)
        );
        writeln!(output, "{}", row.trim_end())?;
    }
    writeln!(output, "\n{} of {} passed.", rows.iter().filter(|row| row.passed).count(), rows.len())
}
