//! From a sketch to a plan, and to the code that carries it out.

mod buffers;
mod capture;
mod code;
mod counts;
mod uniforms;

use threadlens_plan::sketch::{Directive, Groups, Name, Primitive, Setting, nearest};
use threadlens_plan::*;

use self::buffers::Buffers;
pub use self::code::{Code, Watch};
use crate::bindings::Block;
use crate::glsl::{Module, Storage, shaders};

/// What a WebGL2 context allows.
#[derive(Clone, Debug, PartialEq)]
pub struct Capabilities {
    pub renderer: String,
    pub limits: Limits,
    pub separate_attributes: u32,
    pub separate_components: u32,
    pub interleaved_components: u32,
    pub filters_f32: bool,
}

impl Capabilities {
    /// What every context offers. Defaults follow these, so that a link means the same everywhere.
    pub const PORTABLE: Self = Self {
        renderer: String::new(),
        limits: Limits::WEBGL2,
        separate_attributes: 4,
        separate_components: 4,
        interleaved_components: 64,
        filters_f32: false,
    };

    /// Whether the driver is a program on the CPU.
    pub(crate) fn is_software(&self) -> bool {
        ["SwiftShader", "llvmpipe", "Software", "Basic Render"]
            .iter()
            .any(|name| self.renderer.contains(name))
    }
}

#[derive(Default)]
pub struct Built {
    pub findings: Vec<Finding>,
    /// Present wherever the declarations could be read, so that views can draw what cannot run.
    pub recipe: Option<Recipe>,
}

/// All that it takes to run a sketch. It may run only if it came with no error.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// It has no WGSL.
    pub translation: Translation,
    pub plan: Plan,
    pub draw: Draw,
    pub code: Code,
    pub(crate) blocks: Vec<Block>,
    /// Raises `//! budget`.
    pub(crate) more_budget: Fix,
}

/// Plans a sketch. Whether its code is sound is for a driver to say.
pub fn build(sketch: &Sketch, device: &Capabilities, assets: &[AssetInfo]) -> Built {
    let mut findings: Vec<_> = Finding::of_settings(sketch).collect();
    let read = shaders(sketch)
        .and_then(|shaders| Ok((shaders.iter().map(Module::read).collect::<Result<Vec<_>, _>>()?, shaders)));
    let (modules, shaders) = match read {
        Ok(read) => read,
        Err(error) => {
            return Built { findings: [*error].into_iter().chain(findings).collect(), recipe: None };
        }
    };
    let mut planner = Planner {
        original: sketch,
        sketch: sketch.clone(),
        modules: &modules,
        device,
        assets,
        resources: Vec::new(),
        implied: Vec::new(),
        guesses: Vec::new(),
        findings: Vec::new(),
    };
    let recipe = planner.recipe(&shaders);
    findings.extend(planner.findings);
    findings.sort_by_key(|finding| finding.severity);
    Built { findings, recipe: Some(recipe) }
}

struct Planner<'a> {
    original: &'a Sketch,
    /// With its settings put in terms of the resources.
    sketch: Sketch,
    /// The vertex shader, then any fragment shader.
    modules: &'a [Module<'a>],
    device: &'a Capabilities,
    assets: &'a [AssetInfo],
    resources: Vec<Resource>,
    implied: Vec<Directive>,
    guesses: Vec<Guess>,
    findings: Vec<Finding>,
}

impl<'a> Planner<'a> {
    fn recipe(&mut self, shaders: &[crate::Shader]) -> Recipe {
        self.drop_foreign_settings();
        let capture = self.capture();
        let Buffers { attributes, captured } = self.buffers(&capture);
        let primitive = self.setting(|directive| match directive {
            Directive::Primitive(primitive) => Some(*primitive),
            _ => None,
        });
        let primitive = primitive.map_or(Primitive::Points, |(primitive, _)| primitive);
        let picture = self.picture(primitive);
        let blocks = self.uniforms();
        let mut draw = Draw {
            vertices: 1,
            instances: 1,
            primitive,
            mode: capture.mode,
            picture,
            attributes,
            captured,
            uncaptured: capture.left_out,
        };
        let (translation, mut plan) = self.plan(&mut draw);
        self.check_formats(&plan);
        follow_swaps(&plan, &mut draw);
        plan.guesses.retain(|guess| !matches!(guess.settings.first(), Some(Directive::Dispatch(_))));
        plan.guesses.splice(0..0, self.guesses.drain(..));
        plan.draw = Some(draw.clone());
        let budget = Directive::Budget(plan.budget.saturating_mul(10));
        let more_budget =
            Fix { label: "Allow 10 times the work".to_owned(), edits: vec![self.original.write(&budget)] };
        let code = Code::new(shaders, self.modules, picture.is_some());
        Recipe { translation, plan, draw, code, blocks, more_budget }
    }

    fn vertex(&self) -> &'a Module<'a> {
        &self.modules[0]
    }

    /// The last setting that `read` makes something of, and its place.
    fn setting<T>(&self, read: impl Fn(&Directive) -> Option<T>) -> Option<(T, Span)> {
        self.sketch.settings.iter().rev().find_map(|setting| Some((read(&setting.directive)?, setting.span)))
    }

    fn error(&mut self, span: impl Into<Option<Span>>, message: String) -> &mut Finding {
        self.findings.push_mut(Finding::compile_error(message).at(span))
    }

    fn guess(&mut self, message: String, settings: Vec<Directive>) {
        self.guesses.push(Guess { message, settings });
    }

    fn unknown(&mut self, name: &Name, what: &str, known: &[&str]) {
        let error = self.error(name.span, format!("The vertex shader has no {what} called `{name}`."));
        if let Some(near) = nearest(&name.text, known.iter().copied()) {
            error.message += &format!(" Did you mean `{near}`?");
            error.fix = Some(Fix {
                label: format!("Change to {near}"),
                edits: vec![TextEdit::replace(name.span, near)],
            });
        } else if !known.is_empty() {
            error.message += &format!(" It has `{}`.", known.join("`, `"));
        }
    }

    fn add(&mut self, name: &str, span: Option<Span>, kind: ResourceKind) -> ResourceId {
        let id = self.resources.len();
        let (name, wgsl_name) = (name.to_owned(), String::new());
        self.resources.push(Resource {
            name,
            wgsl_name,
            group: 0,
            binding: id as u32,
            kind,
            span,
            mirrors: None,
        });
        id
    }

    /// `wanted`, lengthened until no variable or resource has that name.
    fn free_name(&self, wanted: &str) -> String {
        let variables =
            self.modules.iter().flat_map(|module| &module.variables).map(|variable| &variable.name);
        let taken = variables.chain(self.resources.iter().map(|resource| &resource.name));
        let mut name = wanted.to_owned();
        while taken.clone().any(|known| *known == name) {
            name.push('_');
        }
        name
    }

    /// Leaves out the twin's settings, and refuses those that only compute shaders can obey.
    fn drop_foreign_settings(&mut self) {
        let twin = self.original.twin_file().map(|file| file.span);
        let mut settings = std::mem::take(&mut self.sketch.settings);
        settings.retain(|Setting { span, directive }| {
            let message = match directive {
                _ if twin.is_some_and(|twin| twin.contains(*span)) => return false,
                Directive::Dispatch(dispatch) if dispatch.groups != Groups::Default => {
                    "A vertex shader has no groups. Give its counts with `//! vertices N` and `//! instances N`."
                }
                Directive::Engine(sketch::EngineChoice::Cpu) => {
                    "The CPU engine runs compute shaders. A vertex shader runs only on WebGL2."
                }
                _ => return true,
            };
            self.error(*span, message.to_owned());
            false
        });
        self.sketch.settings = settings;
    }

    /// The rasteriser is on by default where there is something to draw and a shader to colour it.
    fn picture(&mut self, primitive: Primitive) -> Option<ResourceId> {
        let has_position = self.vertex().mentions("gl_Position");
        let has_colour =
            self.modules.get(1).is_some_and(|fragment| fragment.stored(Storage::Out).next().is_some());
        let chosen = self.setting(|directive| match directive {
            Directive::Discard(is_on) => Some(*is_on),
            _ => None,
        });
        let name = self.free_name("picture");
        if chosen.map_or(!(has_position && has_colour), |(is_on, _)| is_on) {
            // These wait for the rasteriser to be turned on again.
            self.sketch.settings.retain(|setting| {
                !matches!(&setting.directive, Directive::Size(of, _) | Directive::Show(of) if of.text == name)
            });
            return None;
        }
        let needs_size = primitive == Primitive::Points && !self.vertex().mentions("gl_PointSize");
        if let Some(unset) = (!has_position).then_some("gl_Position").or(needs_size.then_some("gl_PointSize"))
        {
            let message =
                format!("The rasteriser is on, but `{unset}` is never set, so what it draws is undefined.");
            let place = chosen.map(|(_, span)| span).or(self.vertex().main);
            self.findings.push(Finding::new(FindingKind::Compile, Severity::Warning, message).at(place));
        }
        self.implied.push(Directive::Size(name.as_str().into(), vec![512, 512]));
        let class = TextureClass::Storage { format: Format::Rgba8Unorm, access: Access::Write };
        let texture =
            TextureDeclaration { dimension: Dimension::D2, class, has_mips: false, is_linear_colour: false };
        Some(self.add(&name, None, ResourceKind::Texture(texture)))
    }

    /// Resolves the settings as for one compute thread. The launch is filled in afterwards.
    fn resolve(&self) -> (Translation, Plan, Vec<Finding>) {
        let uses = self.resources.iter().enumerate().map(|(resource, declared)| {
            let writes = matches!(
                declared.kind,
                ResourceKind::Storage { writable: true, .. }
                    | ResourceKind::Texture(TextureDeclaration { class: TextureClass::Storage { .. }, .. })
            );
            Use { resource, reads: !writes, writes }
        });
        let span = self.vertex().main.unwrap_or_default();
        let entry = EntryPoint {
            name: "main".to_owned(),
            wgsl_name: String::new(),
            span,
            group_size: GroupSize { value: [1; 3], span, axes: Vec::new() },
            uses: uses.collect(),
            shared_bytes: 0,
            cooperates: false,
        };
        let translation = Translation {
            language: Language::Glsl,
            wgsl: String::new(),
            source_map: SourceMap::default(),
            resources: self.resources.clone(),
            entries: vec![entry],
            overrides: Vec::new(),
            implied: self.implied.clone(),
            variables: Vec::new(),
            notes: Vec::new(),
            keywords: Vec::new(),
            mesh: None,
        };
        let (plan, findings) = resolve(&self.sketch, &translation, &self.device.limits, self.assets);
        (translation, plan, findings)
    }
}

/// Works out where each buffer of a frame's last draw is found once that frame is over.
fn follow_swaps(plan: &Plan, draw: &mut Draw) {
    if plan.passes.iter().map(|pass| u64::from(pass.repeat)).sum::<u64>() > Limits::DISPATCHES_A_FRAME {
        return;
    }
    let mut playhead = Playhead::default();
    let Some(Command::Dispatch { slots, .. }) = playhead.next_frame(plan).pop() else { return };
    for stream in draw.attributes.iter_mut().chain(&mut draw.captured) {
        let holder = (0..slots.len()).find(|&resource| playhead.slot(resource) == slots[stream.resource]);
        stream.after_frame = holder.unwrap_or(stream.resource);
    }
}
