//! What front ends, engines and views share.
//!
//! A front end turns a sketch into a [`Translation`]. [`resolve`] joins that with the sketch's
//! settings into a [`Plan`], which any [`Engine`] runs. Pass order, sizes, fills, layouts and
//! thread-ID arithmetic are written here and nowhere else.

mod assets;
mod assist;
mod build;
mod camera;
mod draw;
pub mod edits;
mod engine;
mod fill;
mod finding;
mod fitted;
mod format;
mod frame;
mod ids;
mod image;
pub mod inspection;
mod layout;
mod limits;
pub mod mesh;
pub mod pictures;
mod plan;
mod resolve;
mod source_map;
pub mod table;
mod translation;
mod view;
mod wording;

pub use assets::{Asset, AssetInfo, AssetKind, Assets};
pub use assist::{Completion, CompletionKind, Completions, Hover};
pub use build::{Build, Route};
pub use camera::Camera;
pub use draw::{Draw, Stream};
pub use engine::{Engine, Halt, Pending, Ran};
pub use finding::{Finding, FindingKind, Fix, Severity, ThreadRef, has_errors};
pub use fitted::{Chunk, Compiler, Device, Fitted, FittedKernel, Report, ReportBinding};
pub use format::{Format, SampleKind};
pub use frame::{Command, Inputs, Playhead};
pub use ids::{Coverage, Launch, Thread, flatten, unflatten, volume};
pub use image::{Channels, Picture, Tone};
pub use layout::{ArrayAt, Field, Scalar, Shape, Type};
pub use limits::Limits;
pub use plan::*;
pub use resolve::{explain_missing_model, resolve};
pub use source_map::{Segment, SourceMap};
pub use threadlens_sketch::{self as sketch, Language, Sketch, Span, TextEdit};
pub use translation::*;
pub use view::{View, Window};
pub use wording::{byte_size, counted, product, thousands};
