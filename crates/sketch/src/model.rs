//! The settings of a 3D model, and of the camera that looks at it.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::setting::spelled;
use crate::words::Words;
use crate::{Directive, Problem, Sketch, Span};

spelled! { Solid { Sphere = "sphere", Torus = "torus", Knot = "knot", } }

spelled! {
    /// One of the arrays that a model is made into.
    ModelPart {
        Vertices = "vertices",
        Meshlets = "meshlets",
        MeshletVertices = "meshlet-vertices",
        MeshletTriangles = "meshlet-triangles",
        Indices = "indices",
        Levels = "levels",
    }
}

impl ModelPart {
    /// The size of one element.
    pub fn stride(self) -> u32 {
        match self {
            Self::Vertices => 32,
            Self::Meshlets => 48,
            Self::Levels => 12,
            Self::MeshletVertices | Self::MeshletTriangles | Self::Indices => 4,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Model {
    /// With about this many triangles.
    Generated(Solid, u32),
    /// An attached OBJ or glTF file.
    File(String),
}

/// The most that one meshlet holds, and how many levels of detail are cut into meshlets.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cut {
    pub vertices: u32,
    pub triangles: u32,
    pub levels: u32,
}

/// All that a model's arrays depend on, apart from a file's contents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub model: Model,
    pub cut: Cut,
}

/// Where a camera stands as it looks at the origin. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Orbit {
    pub yaw: f32,
    pub pitch: f32,
    pub distance: f32,
}

impl Model {
    pub const MOST_TRIANGLES: u32 = 2_000_000;
    pub const EXTENSIONS: [&str; 3] = ["obj", "gltf", "glb"];
    const DEFAULT_TRIANGLES: u32 = 20_000;

    pub fn is_file_name(name: &str) -> bool {
        let own = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        Self::EXTENSIONS.iter().any(|extension| own.eq_ignore_ascii_case(extension))
    }

    pub(crate) fn parse(words: &mut Words) -> Result<Directive, Problem> {
        const CHOICES: &str = "`sphere`, `torus`, `knot` or the name of an .obj, .gltf or .glb file";
        let (refusal, last) = (words.expected(CHOICES), words.peek(words.remaining().saturating_sub(1)));
        let model = if last.is_some_and(|last| Self::is_file_name(last.trim_end_matches('"'))) {
            Self::File(words.rest(CHOICES)?.text)
        } else {
            let solid = words.take(Solid::from_word).ok_or(refusal)?;
            let is_given = words.remaining() > 0;
            let count = is_given.then(|| within(words, "triangles", 1, Self::MOST_TRIANGLES)).transpose()?;
            Self::Generated(solid, count.unwrap_or(Self::DEFAULT_TRIANGLES))
        };
        Ok(Directive::Model(model))
    }
}

impl Cut {
    pub const DEFAULT: Self = Self { vertices: 64, triangles: 124, levels: 1 };

    pub(crate) fn parse(words: &mut Words) -> Result<Directive, Problem> {
        Ok(Directive::Meshlets(Self {
            vertices: within(words, "vertices", 3, 256)?,
            triangles: within(words, "triangles", 1, 256)?,
            levels: if words.eat("levels") { within(words, "levels", 1, 8)? } else { 1 },
        }))
    }
}

fn within(words: &mut Words, things: &str, least: u32, most: u32) -> Result<u32, Problem> {
    let refusal = words.expected(&format!("a number of {things} from {least} to {most}"));
    words.count(least).ok().flatten().filter(|&count| count <= most).ok_or(refusal)
}

impl Orbit {
    pub const DEFAULT: Self = Self { yaw: 30.0, pitch: 20.0, distance: 3.0 };

    pub(crate) fn parse(words: &mut Words) -> Result<Self, Problem> {
        let refusal = words.expected("a yaw and a pitch in degrees, and a distance above 0");
        match words.numbers()[..] {
            [yaw, pitch, distance] if distance > 0.0 && (yaw as f32).is_finite() => {
                Ok(Self { yaw: yaw as f32, pitch: pitch as f32, distance: distance as f32 })
            }
            _ => Err(refusal),
        }
    }
}

impl Recipe {
    /// Begins the asset name of each part. No file that a setting names can, since `//` starts a comment.
    pub const PREFIX: &str = "//";

    pub fn asset_name(&self, part: ModelPart) -> String {
        format!("{}{} {} {}", Self::PREFIX, self.model, self.cut, part.word())
    }
}

impl Sketch {
    /// The file that the model is read from.
    pub fn model_file(&self) -> Option<&str> {
        let named = self.directives().rev().find(|directive| matches!(directive, Directive::Model(_)));
        if let Some(Directive::Model(Model::File(name))) = named { Some(name) } else { None }
    }

    /// The sketch's model, and the setting that names it.
    pub fn model(&self) -> Option<(Recipe, Span)> {
        let (mut named, mut cut) = (None, Cut::DEFAULT);
        for setting in &self.settings {
            match &setting.directive {
                Directive::Model(model) => named = Some((model, setting.span)),
                Directive::Meshlets(own) => cut = *own,
                _ => {}
            }
        }
        named.map(|(model, span)| (Recipe { model: model.clone(), cut }, span))
    }
}

impl Display for Model {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Generated(solid, triangles) => write!(f, "{} {triangles}", solid.word()),
            Self::File(name) => f.write_str(name),
        }
    }
}

impl Display for Cut {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.vertices, self.triangles)?;
        if self.levels == 1 { Ok(()) } else { write!(f, " levels {}", self.levels) }
    }
}

impl Display for Orbit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.yaw, self.pitch, self.distance)
    }
}
