//! A shader on disk, with the files that it includes, as one sketch.

use std::fs;
use std::path::{Path, PathBuf};

use threadlens_plan::sketch::bundle::{self, Attachment};
use threadlens_plan::sketch::{self, Directive, MAX_TEXT_BYTES};
use threadlens_plan::{AssetInfo, Assets, Build, Device, Language, Route, Sketch, Translated, byte_size};

use crate::{Failure, attachments};

/// The most that is read of any one file.
const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_INCLUDES: usize = 256;
const HLSL_EXTENSIONS: [&str; 2] = ["compute", "hlsl"];

pub struct Source {
    pub path: PathBuf,
    pub sketch: Sketch,
    pub embedded: Vec<Attachment>,
    /// The name that each included file has in the sketch, and where it was found.
    included: Vec<(String, PathBuf)>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let (text, embedded) = bundle::unpack(&read_text(path)?);
        let mut source =
            Self { path: path.to_owned(), sketch: Sketch::parse(""), embedded, included: Vec::new() };
        source.set_text(text)?;
        let is_said = source.sketch.directives().any(|directive| matches!(directive, Directive::Language(_)));
        if has_extension(path, &HLSL_EXTENSIONS) && !is_said && source.sketch.language() != Language::Hlsl {
            source.append(&Directive::Language(Language::Hlsl))?;
        }
        while let Some((name, found)) = source.next_include() {
            if source.included.len() == MAX_INCLUDES {
                return Err(Failure(format!("{} includes more than {MAX_INCLUDES} files.", path.display())));
            }
            let edit = source.sketch.put_file(&name, &read_text(&found)?);
            source.set_text(sketch::apply(&source.sketch.text, &[edit]))?;
            source.included.push((name, found));
        }
        Ok(source)
    }

    /// Opens a sketch that is to be compiled here.
    pub fn open_compute(path: &Path) -> Result<Self, Failure> {
        let source = Self::open(path)?;
        if source.sketch.language() == Language::Glsl {
            return Err(Failure(format!(
                "{} is GLSL for transform feedback, which needs a browser's WebGL2. \
                 `threadlens link` prints a link that opens it there.",
                path.display()
            )));
        }
        Ok(source)
    }

    /// Adds a setting at the very end, where it moves no line and overrides any other.
    pub fn append(&mut self, directive: &Directive) -> Result<(), Failure> {
        self.set_text(format!("{}\n{directive}\n", self.sketch.text))
    }

    fn set_text(&mut self, text: String) -> Result<(), Failure> {
        if text.len() > MAX_TEXT_BYTES {
            let (path, most) = (self.path.display(), byte_size(MAX_TEXT_BYTES as u64));
            return Err(Failure(format!(
                "{path} has more than {most} of text, the most that a sketch may have."
            )));
        }
        self.sketch = Sketch::parse(text);
        Ok(())
    }

    /// The first `#include` that is on disk and not yet in the sketch. The front end reports the rest.
    fn next_include(&self) -> Option<(String, PathBuf)> {
        self.sketch.files.iter().find_map(|file| {
            let includer = self.path_of(&file.name);
            let names = self.sketch.text[file.span.range()].lines().filter_map(sketch::included_name);
            names.filter(|name| !self.included.iter().any(|(known, _)| known == name)).find_map(|name| {
                // A file that the sketch itself holds comes before one on disk.
                let holder = self.sketch.find_file(name);
                if holder.is_some_and(|holder| !self.included.iter().any(|(known, _)| *known == holder.name))
                {
                    return None;
                }
                let found = beside(&includer, name).or_else(|| beside(&self.path, name))?;
                let is_known = |(_, known): &(String, PathBuf)| {
                    fs::canonicalize(known).ok() == fs::canonicalize(&found).ok()
                };
                (holder.is_none() || !self.included.iter().any(is_known)).then(|| (name.to_owned(), found))
            })
        })
    }

    /// Where one of the sketch's files came from.
    pub fn path_of(&self, file: &str) -> PathBuf {
        match self.included.iter().find(|(name, _)| name == file) {
            Some((_, path)) => path.clone(),
            None if file.is_empty() => self.path.clone(),
            None => file.into(),
        }
    }

    pub fn translate(&self) -> Translated {
        match self.sketch.language() {
            Language::Hlsl => threadlens_hlsl::translate(&self.sketch),
            _ => threadlens_wgsl::translate(&self.sketch),
        }
    }

    /// Builds the sketch with the pictures and data that it names.
    pub fn build(&self, device: Option<&Device>) -> (Build, Assets) {
        let (mut assets, refusals) = attachments::load(self);
        let model = attachments::model(self).map(|parts| assets.extend(parts));
        let mut build =
            threadlens_wgsl::build(&self.sketch, self.translate(), device, &AssetInfo::of(&assets));
        if !refusals.is_empty() {
            // Planning would only say that these files are not attached.
            build.findings.retain(|finding| refusals.iter().all(|refusal| refusal.spans != finding.spans));
            build.findings.splice(0..0, refusals);
            build.route = Route::Nowhere;
        }
        if let Err(refusal) = model {
            threadlens_plan::explain_missing_model(&mut build.findings, *refusal);
            build.route = Route::Nowhere;
        }
        (build, assets)
    }
}

/// The file that `name` means when `file` says it. A path from a project's root is cut down until it fits.
pub fn beside(file: &Path, name: &str) -> Option<PathBuf> {
    let parts: Vec<_> = name.split(['/', '\\']).filter(|part| !part.is_empty() && *part != ".").collect();
    let tails = (0..parts.len()).map(|skipped| parts[skipped..].join("/"));
    // compute.toys leaves out the extension.
    let names = tails.flat_map(|tail| [format!("{tail}.wgsl"), tail].into_iter().rev());
    names.map(|name| file.parent().unwrap_or(Path::new("")).join(name)).find(|path| path.is_file())
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

pub fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    use std::io::Read;
    let cannot = |why: &dyn std::fmt::Display| Failure(format!("Cannot read {}: {why}.", path.display()));
    let too_large = || cannot(&format!("it is larger than {}", byte_size(MAX_FILE_BYTES)));
    let file = fs::File::open(path).map_err(|error| cannot(&error))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err(too_large());
    }
    // A pipe has no length to ask for.
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| cannot(&error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// With one kind of line break, as the editor would have it.
fn read_text(path: &Path) -> Result<String, Failure> {
    read(path).map(|bytes| text_of(&bytes).replace("\r\n", "\n").replace('\r', "\n"))
}

/// UTF-8, or whatever a byte-order mark says.
pub fn text_of(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}
