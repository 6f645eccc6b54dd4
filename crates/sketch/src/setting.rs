//! What a `//!` line can say, and how it is written back.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

use crate::{Capture, Cut, Language, Model, ModelPart, Orbit, Primitive, Span};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    /// From `//!` to the setting's last word. A comment may follow it on the line.
    pub span: Span,
    pub directive: Directive,
}

/// A name in a setting. It may be a path into a value, such as `lights[2].colour`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), span: Span::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Directive {
    Dispatch(Dispatch),
    /// One to three lengths, none of them zero.
    Size(Name, Vec<u32>),
    Format(Name, Name),
    Fill(Name, Fill),
    Set(Name, Value),
    Swap(Name, Name),
    Show(Name),
    Sampler(Name, Sampler),
    Model(Model),
    Meshlets(Cut),
    /// Where the camera starts.
    Camera(Orbit),
    /// Where the culling camera stays.
    Freeze(Orbit),
    /// Another file begins on the next line.
    File(Name),
    /// Records a value for every thread. The only setting that may follow code on its line.
    Watch(Name),
    /// Turns on an HLSL `multi_compile` keyword.
    Keyword(Name),
    /// Multiplies the work that a run may do before it is stopped as endless.
    Budget(u32),
    /// The CPU engine's subgroup size: a power of two from 4 to 128.
    Wave(u32),
    Order(Order),
    Engine(EngineChoice),
    Language(Language),
    /// How many vertices each instance of a vertex shader's draw call has.
    Vertices(u32),
    Instances(u32),
    Capture(Capture),
    Primitive(Primitive),
    /// Whether primitives are dropped before the rasteriser.
    Discard(bool),
    /// An attribute moves on after this many instances, rather than with each vertex.
    Divisor(Name, u32),
    Colour(Colouring),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dispatch {
    pub entry: Option<Name>,
    pub groups: Groups,
    /// Runs in the first frame only.
    pub once: bool,
    pub repeat: u32,
    /// Exchanged after each repeat.
    pub swaps: Vec<(Name, Name)>,
}

impl Dispatch {
    pub fn new(entry: Option<Name>, groups: Groups) -> Self {
        Self { entry, groups, once: false, repeat: 1, swaps: Vec::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Groups {
    /// The line gives no counts, so the default applies.
    Default,
    Counts([u32; 3]),
    Cover(Name),
    Indirect(Name),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fill {
    Zero,
    /// Each scalar is its own position.
    Index,
    Random {
        seed: u32,
        range: Option<[f64; 2]>,
    },
    /// Repeated until the resource is full.
    Values(Vec<f64>),
    /// A built-in or attached picture.
    Image(String),
    /// An attached CSV or binary file.
    Data(String),
    /// A part of the sketch's model. A plan has it as `Data`.
    Model(ModelPart),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Numbers { values: Vec<f64>, range: Option<[f64; 2]> },
    Live(Live),
}

/// Defines an enum whose variants are spelled as single words in settings.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn word(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            pub fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.word().eq_ignore_ascii_case(word))
            }
        }
    };
}
pub(crate) use spelled;

spelled! {
    /// A value that the player supplies anew for each frame or repeat.
    Live {
        Time = "time",
        Delta = "delta",
        Frame = "frame",
        /// x and y in texels, then the button that is down.
        Mouse = "mouse",
        Resolution = "resolution",
        Repeat = "repeat",
        /// Where the mouse last was with a button down.
        Drag = "drag",
        DragStart = "drag-start",
        DragDelta = "drag-delta",
        /// 0 for none, 1 left, 2 middle, 3 right.
        Button = "button",
        /// Starts at 1, and is scaled by the wheel.
        Zoom = "zoom",
        /// Eight words, with one bit for each key code that is down.
        Keys = "keys",
        /// The orbit camera's view-projection matrix.
        Camera = "camera",
        Eye = "eye",
        /// The six planes of the culling camera, which follows the view unless it is frozen.
        CullPlanes = "cull-planes",
        CullEye = "cull-eye",
    }
}

spelled! {
    /// What gives a mesh shader's primitives their colours.
    Colouring { Shader = "shader", Meshlet = "meshlet", Task = "task", Thread = "thread", }
}
spelled! { EngineChoice { Gpu = "gpu", Cpu = "cpu", } }
spelled! { Filter { Nearest = "nearest", Linear = "linear", Trilinear = "trilinear", } }
spelled! { Wrap { Clamp = "clamp", Repeat = "repeat", Mirror = "mirror", } }

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampler {
    pub filter: Filter,
    pub wrap: Wrap,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { filter: Filter::Linear, wrap: Wrap::Clamp }
    }
}

/// The order in which the CPU engine runs groups, and the waves within one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    #[default]
    Forward,
    Reverse,
    Shuffle(u32),
}

impl Display for Name {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// The whole line, such that parsing it gives the directive again.
impl Display for Directive {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("//! ")?;
        match self {
            Self::Dispatch(dispatch) => dispatch.fmt(f),
            Self::Size(name, lengths) => write!(f, "size {name}{}", Spaced(lengths)),
            Self::Format(name, format) => write!(f, "format {name} {format}"),
            Self::Fill(name, fill) => write!(f, "fill {name} {fill}"),
            Self::Set(name, Value::Live(live)) => write!(f, "set {name} {}", live.word()),
            Self::Set(name, Value::Numbers { values, range }) => {
                write!(f, "set {name}{}", Spaced(values))?;
                write_range(f, range)
            }
            Self::Swap(a, b) => write!(f, "swap {a} {b}"),
            Self::Show(name) => write!(f, "show {name}"),
            Self::Sampler(name, Sampler { filter, wrap }) => {
                write!(f, "sampler {name} {} {}", filter.word(), wrap.word())
            }
            Self::Model(model) => write!(f, "model {model}"),
            Self::Meshlets(cut) => write!(f, "meshlets {cut}"),
            Self::Camera(orbit) => write!(f, "camera {orbit}"),
            Self::Freeze(orbit) => write!(f, "freeze {orbit}"),
            Self::File(name) => write!(f, "file {name}"),
            Self::Watch(name) => write!(f, "watch {name}"),
            Self::Keyword(name) => write!(f, "keyword {name}"),
            Self::Budget(factor) => write!(f, "budget {factor}"),
            Self::Wave(lanes) => write!(f, "wave {lanes}"),
            Self::Order(Order::Forward) => f.write_str("order forward"),
            Self::Order(Order::Reverse) => f.write_str("order reverse"),
            Self::Order(Order::Shuffle(seed)) => write!(f, "order shuffle {seed}"),
            Self::Engine(engine) => write!(f, "engine {}", engine.word()),
            Self::Language(language) => write!(f, "language {}", language.word()),
            Self::Vertices(count) => write!(f, "vertices {count}"),
            Self::Instances(count) => write!(f, "instances {count}"),
            Self::Capture(capture) => capture.fmt(f),
            Self::Primitive(primitive) => write!(f, "primitive {}", primitive.word()),
            Self::Discard(is_on) => f.write_str(if *is_on { "discard on" } else { "discard off" }),
            Self::Colour(colouring) => write!(f, "colour {}", colouring.word()),
            Self::Divisor(name, instances) => write!(f, "divisor {name} {instances}"),
        }
    }
}

impl Display for Dispatch {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str("dispatch")?;
        if let Some(entry) = &self.entry {
            write!(f, " {entry}")?;
        }
        match &self.groups {
            Groups::Default => {}
            Groups::Counts(counts) => Spaced(counts).fmt(f)?,
            Groups::Cover(name) => write!(f, " cover {name}")?,
            Groups::Indirect(name) => write!(f, " indirect {name}")?,
        }
        if self.once {
            f.write_str(" once")?;
        }
        if self.repeat != 1 {
            write!(f, " repeat {}", self.repeat)?;
        }
        self.swaps.iter().try_for_each(|(a, b)| write!(f, " swap {a} {b}"))
    }
}

impl Display for Fill {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Zero => f.write_str("zero"),
            Self::Index => f.write_str("index"),
            Self::Random { seed, range } => {
                write!(f, "random {seed}")?;
                write_range(f, range)
            }
            Self::Values(values) => write!(f, "values{}", Spaced(values)),
            Self::Image(name) => write!(f, "image {name}"),
            Self::Data(name) => write!(f, "data {name}"),
            Self::Model(part) => write!(f, "model {}", part.word()),
        }
    }
}

fn write_range(f: &mut Formatter<'_>, range: &Option<[f64; 2]>) -> fmt::Result {
    range.map_or(Ok(()), |range| write!(f, " range{}", Spaced(&range)))
}

/// Each item with a space before it.
struct Spaced<'a, T>(&'a [T]);

impl<T: Display> Display for Spaced<'_, T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|item| write!(f, " {item}"))
    }
}
