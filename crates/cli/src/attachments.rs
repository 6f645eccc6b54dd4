//! The pictures and data that `fill` settings name.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageReader, ImageResult};
use threadlens_plan::sketch::{Directive, Fill};
use threadlens_plan::{Asset, Assets, Finding, Picture, Sketch, Span, pictures, table};

use crate::Failure;
use crate::source::{self, Source};

const PICTURE_EXTENSIONS: [&str; 3] = ["png", "jpg", "jpeg"];
const TABLE_EXTENSIONS: [&str; 3] = ["csv", "tsv", "txt"];

pub struct Wanted<'a> {
    pub name: &'a str,
    pub span: Span,
    is_picture: bool,
}

pub fn wanted(sketch: &Sketch) -> Vec<Wanted<'_>> {
    let named = sketch.settings.iter().filter_map(|setting| match &setting.directive {
        Directive::Fill(_, fill @ (Fill::Image(name) | Fill::Data(name))) => {
            Some(Wanted { name, span: setting.span, is_picture: matches!(fill, Fill::Image(_)) })
        }
        _ => None,
    });
    named.collect()
}

pub fn model_file(sketch: &Sketch) -> Option<Wanted<'_>> {
    let (name, span) = sketch.model_file().zip(sketch.model().map(|(_, span)| span))?;
    Some(Wanted { name, span, is_picture: false })
}

/// What could be loaded, and an error on the line of each of the rest.
pub fn load(source: &Source) -> (Assets, Vec<Finding>) {
    let (mut assets, mut refusals) = (Assets::new(), Vec::new());
    for wanted in wanted(&source.sketch) {
        if !wanted.is_built_in() && !assets.contains_key(wanted.name) {
            match wanted.load(source) {
                Ok(asset) => drop(assets.insert(wanted.name.to_owned(), asset)),
                Err(Failure(message)) => refusals.push(Finding::compile_error(message).at(wanted.span)),
            }
        }
    }
    (assets, refusals)
}

/// The parts of the sketch's model, or an error on its line.
pub fn model(source: &Source) -> Result<Assets, Box<Finding>> {
    let Some((recipe, span)) = source.sketch.model() else { return Ok(Assets::new()) };
    let mut folder_of = source.path.clone();
    if let Some(wanted) = model_file(&source.sketch) {
        wanted.bytes(source, &source.path).map_err(|Failure(why)| Finding::compile_error(why).at(span))?;
        folder_of = source::beside(&source.path, wanted.name).unwrap_or(folder_of);
    }
    // A glTF file names its buffers from where it is.
    let file = |name: &str| Wanted { name, span, is_picture: false }.bytes(source, &folder_of).ok();
    let parts = threadlens_mesh::models::assets(&recipe, &file, &mut |_| {});
    parts.map(Asset::of_bytes).map_err(|why| Box::new(Finding::compile_error(why).at(span)))
}

impl Wanted<'_> {
    pub fn is_built_in(&self) -> bool {
        self.is_picture && pictures::names().any(|name| name == self.name)
    }

    fn bytes(&self, source: &Source, neighbour: &Path) -> Result<Vec<u8>, Failure> {
        match source.embedded.iter().find(|attachment| attachment.name == self.name) {
            Some(attachment) => Ok(attachment.bytes.clone()),
            None => source::read(&source::beside(neighbour, self.name).ok_or_else(|| self.absence())?),
        }
    }

    fn load(&self, source: &Source) -> Result<Asset, Failure> {
        let (name, bytes) = (self.name, self.bytes(source, &source.path)?);
        let has = |extensions| source::has_extension(Path::new(name), extensions);
        if has(&TABLE_EXTENSIONS) {
            let numbers = table::numbers(&source::text_of(&bytes));
            numbers.map(Asset::Numbers).map_err(|why| Failure(format!("`{name}` cannot be used. {why}")))
        } else if self.is_picture || has(&PICTURE_EXTENSIONS) {
            let refusal =
                |error| Failure(format!("`{name}` cannot be read as a PNG or JPEG picture. {error}"));
            picture(&bytes).map(Asset::Picture).map_err(refusal)
        } else {
            Ok(Asset::Bytes(bytes))
        }
    }

    fn absence(&self) -> Failure {
        let mut message = format!("There is no file `{}` beside this one.", self.name);
        if self.is_picture {
            message +=
                &format!(" The built-in pictures are {}.", pictures::names().collect::<Vec<_>>().join(", "));
        }
        Failure(message)
    }
}

/// A photograph is turned upright, as a browser would show it.
fn picture(bytes: &[u8]) -> ImageResult<Picture> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    image::Limits::default().reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(Picture { width: image.width(), height: image.height(), rgba: image.into_rgba8().into_raw() })
}
