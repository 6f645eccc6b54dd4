//! The `threadlens` command.

mod attachments;
mod buffers;
mod check;
mod grade;
mod report;
mod run;
mod source;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use threadlens_plan::sketch::link::{Link, Target};
use threadlens_plan::{Build, Finding, FindingKind, Route, Severity, has_errors};

use crate::source::Source;

/// Runs, checks, translates and shares compute shaders in WGSL, the compute.toys dialect and HLSL.
#[derive(Parser)]
#[command(name = "threadlens", version)]
#[command(
    after_help = "Exit status: 0 for success, 1 for an error in the shader or (with `check`) a warning, \
                        2 for a wrong call or an unreadable file."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a shader, and give its buffers or its picture
    Run(run::Options),
    /// Report what is wrong with a shader, or grade answers to an exercise
    Check(check::Options),
    /// Print a shader as plain WGSL
    Translate {
        /// The shader
        file: PathBuf,
    },
    /// Print one HTML file that runs a shader with plain WebGPU JavaScript
    Export {
        /// The shader
        file: PathBuf,
    },
    /// Print a link that opens a shader in the playground
    Link {
        /// The shader
        file: PathBuf,
        /// The address of the playground
        #[arg(long, value_name = "URL", default_value = "http://localhost:8080/")]
        base: String,
    },
}

/// A wrong call or an unreadable file, in words. Whatever is wrong with a shader is a [`Finding`].
struct Failure(String);

/// Whether the shader passed.
type Outcome = Result<bool, Failure>;

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Run(options) => run::run(&options),
        Command::Check(options) => check::check(&options),
        Command::Translate { file } => Source::open_compute(&file).and_then(|source| translate(&source)),
        Command::Export { file } => Source::open_compute(&file).and_then(|source| export(&source)),
        Command::Link { file, base } => Source::open(&file).and_then(|source| link(&source, &base)),
    };
    match outcome {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(Failure(message)) => {
            eprintln!("error: {}", report::printable(&message));
            ExitCode::from(2)
        }
    }
}

fn translate(source: &Source) -> Outcome {
    let translated = source.translate();
    let findings: Vec<_> = Finding::of_settings(&source.sketch).chain(translated.findings).collect();
    report::for_people(source, &findings);
    let translation = translated.translation.filter(|_| !has_errors(&findings));
    if let Some(translation) = &translation {
        print(|output| writeln!(output, "{}", translation.wgsl.trim_end()))?;
    }
    Ok(translation.is_some())
}

fn export(source: &Source) -> Outcome {
    let (Build { mut findings, translation, plan, route }, assets) = source.build(None);
    if let Some((translation, plan)) = translation.zip(plan).filter(|_| route != Route::Nowhere) {
        match threadlens_export::page(&source.sketch, &translation, &plan, &assets) {
            Ok(page) => print(|output| output.write_all(page.as_bytes()))?,
            Err(why) => findings.insert(0, Finding::new(FindingKind::Limit, Severity::Error, why)),
        }
    }
    report::for_people(source, &findings);
    Ok(!has_errors(&findings))
}

fn link(source: &Source, base: &str) -> Outcome {
    let wanted =
        attachments::wanted(&source.sketch).into_iter().chain(attachments::model_file(&source.sketch));
    let left_behind = wanted.filter(|wanted| !wanted.is_built_in());
    let notes = left_behind.map(|wanted| {
        let message =
            format!("A link cannot carry `{}`. Whoever opens it must attach that file.", wanted.name);
        Finding { severity: Severity::Warning, ..Finding::compile_note(message).at(wanted.span) }
    });
    report::for_people(source, &notes.collect::<Vec<_>>());
    let link = Link { target: Target::Text(source.sketch.text.clone()), view: Vec::new() };
    print(|output| writeln!(output, "{}{link}", base.split('#').next().unwrap_or_default()))?;
    Ok(true)
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
fn print(write: impl FnOnce(&mut io::BufWriter<io::StdoutLock>) -> io::Result<()>) -> Result<(), Failure> {
    let mut output = io::BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut output).and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure(format!("Cannot write the output: {error}.")))
        }
        _ => Ok(()),
    }
}

fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    print(|output| {
        serde_json::to_writer(&mut *output, value).map_err(io::Error::from).and_then(|()| writeln!(output))
    })
}
