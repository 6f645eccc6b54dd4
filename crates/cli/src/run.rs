//! `threadlens run`

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use image::codecs::png::{self, PngEncoder};
use image::imageops::FilterType;
use image::{DynamicImage, RgbaImage};
use serde::Serialize;
use threadlens_cpu::{Code, Cpu, CpuEngine};
use threadlens_gpu::Gpu;
use threadlens_plan::sketch::{Directive, EngineChoice};
use threadlens_plan::*;
use threadlens_wgsl::Lowered;

use crate::buffers::Buffers;
use crate::source::Source;
use crate::{Failure, Outcome, print, print_json, report};

#[derive(clap::Args)]
pub struct Options {
    /// The shader
    file: PathBuf,
    /// Where to run it [default: cpu, or what `//! engine` says]
    #[arg(long, value_enum, ignore_case = true)]
    engine: Option<Processor>,
    /// How many frames to run, at a steady 60 a second
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Save the last frame's picture
    #[arg(long, value_name = "OUT")]
    png: Option<PathBuf>,
    /// Scale that picture until its longer side has this many pixels
    #[arg(long, value_name = "PIXELS", requires = "png", value_parser = clap::value_parser!(u32).range(1..=8192))]
    fit: Option<u32>,
    /// Print the time, every buffer and the findings as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
enum Processor {
    Cpu,
    Gpu,
}

#[derive(Serialize)]
struct Output<'a> {
    /// Absent where nothing ran.
    engine: Option<Processor>,
    milliseconds: f64,
    buffers: &'a Buffers,
    findings: Vec<report::Record<'a>>,
}

#[derive(Default)]
struct Results {
    milliseconds: f64,
    buffers: Buffers,
    picture: Option<Picture>,
}

pub fn run(options: &Options) -> Outcome {
    let mut source = Source::open_compute(&options.file)?;
    let gpu = open_gpu(&mut source, options.engine)?;
    let (Build { mut findings, translation, plan, route }, assets) =
        source.build(gpu.as_ref().map(Gpu::device));
    let (mut results, mut processor) = (Results::default(), None);
    if let Some((translation, plan)) = translation.zip(plan.map(Rc::new)).filter(|_| route != Route::Nowhere)
    {
        if options.png.is_some() && plan.show.is_none() {
            return Err(Failure(
                "There is no picture to save, as the shader writes no texture or buffer.".to_owned(),
            ));
        }
        let engine: Result<Box<dyn Engine>, Halt> = match (route, gpu) {
            (Route::Gpu(fitted), Some(gpu)) => {
                processor = Some(Processor::Gpu);
                gpu.load(plan.clone(), fitted, &assets, false);
                Ok(Box::new(gpu))
            }
            (route, gpu) => {
                processor = Some(Processor::Cpu);
                if let (Route::Cpu { reason }, Some(_)) = (route, gpu) {
                    findings.push(Finding::new(
                        FindingKind::Limit,
                        Severity::Note,
                        format!("This ran on the CPU. {reason}"),
                    ));
                }
                on_cpu(&source.sketch, &translation, &plan, assets)
            }
        };
        match engine.and_then(|engine| pollster::block_on(play(&*engine, &plan, options, &mut findings))) {
            Ok(played) => results = played,
            Err(halt) => drop(findings.splice(0..0, halt.into_findings())),
        }
    }

    if let Some((path, picture)) = options.png.as_ref().zip(results.picture.take()) {
        save(path, picture, options.fit)?;
    }
    let Results { milliseconds, buffers, .. } = &results;
    if options.json {
        let findings = report::for_programs(&source, &findings);
        print_json(&Output { engine: processor, milliseconds: *milliseconds, buffers, findings })?;
    } else {
        report::for_people(&source, &findings);
        if !has_errors(&findings) {
            let place = if processor == Some(Processor::Gpu) { "GPU" } else { "CPU" };
            print(|output| {
                buffers.0.iter().try_for_each(|buffer| writeln!(output, "{}", buffer.summary()))?;
                writeln!(
                    output,
                    "Ran {} on the {place} in {milliseconds:.2} ms.",
                    counted(options.frames, "frame")
                )
            })?;
        }
    }
    Ok(!has_errors(&findings))
}

/// The option must be obeyed. The setting is only a wish, as it is on the page.
fn open_gpu(source: &mut Source, option: Option<Processor>) -> Result<Option<Gpu>, Failure> {
    let wish = Directive::Engine(EngineChoice::Gpu);
    let setting = source.sketch.directives().rfind(|directive| matches!(directive, Directive::Engine(_)));
    match option {
        Some(Processor::Gpu) => {
            source.append(&wish)?;
            pollster::block_on(Gpu::request()).map(Some).map_err(Failure)
        }
        None if setting == Some(&wish) => Ok(pollster::block_on(Gpu::request()).ok()),
        _ => Ok(None),
    }
}

fn on_cpu(
    sketch: &Sketch,
    translation: &Translation,
    plan: &Plan,
    assets: Assets,
) -> Result<Box<dyn Engine>, Halt> {
    let Lowered { module, info, source_map, .. } =
        &threadlens_wgsl::lower(translation).map_err(Halt::Refused)?;
    let cpu = Cpu::new(Code { sketch, translation, module, info, source_map }, plan, &assets)
        .map_err(Halt::Refused)?;
    let start = Instant::now();
    Ok(Box::new(CpuEngine::new(cpu, assets, move || start.elapsed().as_secs_f64() * 1000.0)))
}

async fn play(
    engine: &dyn Engine,
    plan: &Plan,
    options: &Options,
    findings: &mut Vec<Finding>,
) -> Result<Results, Halt> {
    let mut results = Results::default();
    for frame in 0..options.frames {
        let ran = engine.run(&Inputs::at_frame(frame)).await?;
        results.milliseconds += ran.milliseconds;
        for finding in ran.findings {
            if !findings.iter().any(|known| known.kind == finding.kind && known.spans == finding.spans) {
                findings.push(finding);
            }
        }
    }
    results.buffers = Buffers::read(engine, plan).await?;
    if let Some(shown) = plan.show.filter(|_| options.png.is_some()) {
        let (view, form) =
            (View::whole(shown, plan.folded_extent(shown), 0, Tone::default()), &plan.resources[shown].form);
        let (mut picture, _) = view.picture(form, &engine.read(shown, view.bytes(form)).await?);
        // Unity's textures begin with their bottom row.
        if plan.is_bottom_up() {
            picture.flip_vertically();
        }
        results.picture = Some(picture);
    }
    Ok(results)
}

fn save(path: &Path, Picture { width, height, rgba }: Picture, fit: Option<u32>) -> Result<(), Failure> {
    let mut image = DynamicImage::from(RgbaImage::from_raw(width, height, rgba).unwrap_or_default());
    if let Some(side) = fit {
        let filter = if side > width.max(height) { FilterType::Nearest } else { FilterType::Triangle };
        image = image.resize(side, side, filter);
    }
    let encoder =
        |file| PngEncoder::new_with_quality(file, png::CompressionType::Default, png::FilterType::Adaptive);
    (File::create(path).map_err(Into::into))
        .and_then(|file| image.write_with_encoder(encoder(file)))
        .map_err(|error| Failure(format!("Cannot write {}: {error}.", path.display())))
}
