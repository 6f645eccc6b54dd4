//! The programs that run a sketch.

use threadlens_plan::Span;

use crate::glsl::{FRAGMENT_WATCHER, Module, Shader, Stage, Storage};

/// A program must have a fragment shader, even where no fragment is ever made.
const DOES_NOTHING: &str = "#version 300 es\nvoid main() {}\n";
const PAINTS_WHITE: &str = "#version 300 es\nout mediump vec4 colour;\nvoid main() { colour = vec4(1.0); }\n";

/// Each pair is a vertex shader and a fragment shader.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    /// With their comments and macros, and no guards.
    pub written: [String; 2],
    pub guarded: [String; 2],
    pub watches: Vec<Watch>,
    /// The global variables, for placing what a link log says about one.
    pub(crate) declarations: Vec<(String, Span)>,
}

/// A program that lights a pixel if a loop in one stage runs out of turns.
#[derive(Clone, Debug, PartialEq)]
pub struct Watch {
    pub stage: Stage,
    pub shaders: [String; 2],
    /// Each loop's keyword, by its number less one.
    pub loops: Vec<Span>,
}

impl Code {
    pub(super) fn new(shaders: &[Shader], modules: &[Module], rasterises: bool) -> Self {
        let vertex = modules[0].guarded();
        let own = shaders.iter().zip(modules).nth(1);
        let own = own.filter(|(_, module)| rasterises && module.stored(Storage::Out).next().is_some());
        let supplied = || if rasterises { PAINTS_WHITE } else { DOES_NOTHING }.to_owned();
        let fragment = own.map(|(_, module)| module.guarded());

        let mut watches = Vec::new();
        if let Some(watch) = vertex.watch {
            let shaders = [watch, FRAGMENT_WATCHER.to_owned()];
            watches.push(Watch { stage: Stage::Vertex, shaders, loops: vertex.loops });
        }
        if let Some((watch, loops)) =
            fragment.as_ref().and_then(|it| Some((it.watch.clone()?, it.loops.clone())))
        {
            watches.push(Watch { stage: Stage::Fragment, shaders: [vertex.code.clone(), watch], loops });
        }
        let variables = modules.iter().flat_map(|module| &module.variables);
        Self {
            written: [shaders[0].written(), own.map_or_else(supplied, |(shader, _)| shader.written())],
            guarded: [vertex.code, fragment.map_or_else(supplied, |fragment| fragment.code)],
            watches,
            declarations: variables.map(|variable| (variable.name.clone(), variable.span)).collect(),
        }
    }
}
