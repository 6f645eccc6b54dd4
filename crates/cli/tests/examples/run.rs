//! Runs an example through the command, and compares what comes out.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use image::RgbImage;
use serde_json::Value;

pub const ENGINES: [&str; 2] = ["cpu", "gpu"];

pub fn shaders() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shaders")
}

/// The command's JSON, which must hold no warning and no error.
pub fn clean_output(arguments: &[&str], file: &Path) -> Value {
    let output = Command::new(env!("CARGO_BIN_EXE_threadlens"))
        .args(arguments)
        .args([file, "--json".as_ref()])
        .output()
        .unwrap();
    let json: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|_| panic!("{arguments:?}: {}", String::from_utf8_lossy(&output.stderr)));
    let findings = json["findings"].as_array().unwrap();
    let is_clean = output.status.success() && findings.iter().all(|finding| finding["severity"] == "note");
    assert!(is_clean, "{arguments:?} {}: {findings:#?}", file.display());
    json
}

pub struct Example {
    text: String,
    frames: u32,
}

pub fn example(name: &str) -> Example {
    example_file(&format!("{name}.wgsl"))
}

pub fn example_file(file: &str) -> Example {
    Example { text: fs::read_to_string(shaders().join(file)).unwrap(), frames: 1 }
}

impl Example {
    pub fn frames(self, frames: u32) -> Self {
        Self { frames, ..self }
    }

    /// Shows another resource as the picture.
    pub fn showing(self, resource: &str) -> Self {
        self.with(&format!("show {resource}"))
    }

    /// Adds a setting, which overrides any on the same subject.
    pub fn with(self, setting: &str) -> Self {
        Self { text: format!("{}//! {setting}\n", self.text), ..self }
    }

    /// How many threads the inspector sees in a sketch of one frame.
    pub fn threads(&self) -> u32 {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &self.text).unwrap();
        let json = clean_output(&["check"], file.path());
        let count = json["coverage"].as_str().unwrap().split(' ').rev().nth(1).unwrap();
        count.replace(',', "").parse().unwrap()
    }

    pub fn on_both_engines(&self) -> [Run; 2] {
        ENGINES.map(|engine| self.on(engine))
    }

    pub fn on(&self, engine: &'static str) -> Run {
        let folder = tempfile::tempdir().unwrap();
        let (file, png) = (folder.path().join("example.wgsl"), folder.path().join("picture.png"));
        fs::write(&file, &self.text).unwrap();
        let frames = self.frames.to_string();
        let arguments = ["run", "--engine", engine, "--frames", &frames, "--png", png.to_str().unwrap()];
        let json = clean_output(&arguments, &file);
        assert_eq!(json["engine"], engine);
        Run { engine, json, picture: image::open(png).unwrap().into_rgb8() }
    }
}

pub struct Run {
    pub engine: &'static str,
    pub picture: RgbImage,
    json: Value,
}

impl Run {
    pub fn floats(&self, buffer: &str) -> Vec<f64> {
        serde_json::from_value(self.json["buffers"][buffer].clone()).unwrap()
    }

    pub fn integers(&self, buffer: &str) -> Vec<i64> {
        serde_json::from_value(self.json["buffers"][buffer].clone()).unwrap()
    }

    #[track_caller]
    pub fn assert_integers(&self, buffer: &str, expected: impl IntoIterator<Item = i64>) {
        self.assert_floats(buffer, expected.into_iter().map(|value| value as f64), 0.0);
    }

    #[track_caller]
    pub fn assert_floats(&self, buffer: &str, expected: impl IntoIterator<Item = f64>, tolerance: f64) {
        let (actual, expected) = (self.floats(buffer), Vec::from_iter(expected));
        assert_eq!(actual.len(), expected.len(), "length of {buffer} on the {}", self.engine);
        for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
            let is_close = (actual - expected).abs() <= tolerance;
            assert!(is_close, "{buffer}[{index}] is {actual} on the {}, not {expected}", self.engine);
        }
    }

    /// `expected` gives levels from 0 to 1, which may be rounded either way.
    #[track_caller]
    pub fn assert_picture(&self, size: [u32; 2], expected: impl Fn(u32, u32) -> [f64; 3]) {
        assert_eq!(<[u32; 2]>::from(self.picture.dimensions()), size);
        for (x, y, pixel) in self.picture.enumerate_pixels() {
            let expected = expected(x, y).map(|level| level.clamp(0.0, 1.0) * 255.0);
            let is_close =
                pixel.0.iter().zip(expected).all(|(&is, should)| (f64::from(is) - should).abs() <= 1.0);
            assert!(is_close, "({x}, {y}) is {:?} on the {}, not {expected:?}", pixel.0, self.engine);
        }
    }
}
