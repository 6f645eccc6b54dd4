//! The functions that write uniforms, and the values that change from frame to frame.

use threadlens_plan::sketch::Live;
use threadlens_plan::{Form, UniformBlock, table};

use crate::{Page, literal, view_type};

/// In a larger uniform, the scalars that are zero get no line.
const MOST_SCALARS_LISTED: usize = 64;

impl<'a> Page<'a> {
    /// Each set of values that some pass gives a uniform.
    fn blocks(&self) -> Vec<&'a UniformBlock> {
        let mut blocks = Vec::new();
        for block in self.plan.passes.iter().flat_map(|pass| &pass.uniforms) {
            if !blocks.contains(&block) {
                blocks.push(block);
            }
        }
        blocks
    }

    /// The name of the function that writes `block`.
    pub fn setter(&self, block: &UniformBlock) -> String {
        let name = &self.plan.resources[block.resource].declared.wgsl_name;
        match self
            .blocks()
            .iter()
            .filter(|other| other.resource == block.resource)
            .position(|other| *other == block)
        {
            Some(0) | None => format!("set_{name}"),
            Some(version) => format!("set_{name}${}", version + 1),
        }
    }

    pub fn reads_input_devices(&self) -> bool {
        let mut fields = self.blocks().into_iter().flat_map(|block| &block.live);
        fields.any(|field| {
            !matches!(field.source, Live::Time | Live::Delta | Live::Frame | Live::Resolution | Live::Repeat)
        })
    }

    pub fn uniforms(&mut self) {
        self.line(
            "\n// What changes as the shader runs.\nconst live = { time: 0, delta: 1 / 60, frame: 0 };",
        );
        if self.reads_input_devices() {
            self.script += include_str!("js/inputs.js");
        }
        for block in self.blocks() {
            self.needs(include_str!("js/write.js"));
            let has_repeat = block.live.iter().any(|field| field.source == Live::Repeat);
            let (setter, parameter) = (self.setter(block), if has_repeat { "repeat = 0" } else { "" });
            let (name, lines) = (self.name(block.resource), self.assignments(block));
            self.line(format!(
                "\nconst {setter} = ({parameter}) => write({name}, (bytes) => {{\n{lines}}});"
            ));
        }
    }

    fn assignments(&self, block: &UniformBlock) -> String {
        let resource = &self.plan.resources[block.resource];
        let Form::Uniform(ty) = &resource.form else { return String::new() };
        let scalars = ty.scalars();
        let lines = scalars.iter().zip(table::scalar_names(&resource.declared.wgsl_name, ty)).filter_map(
            |(place, name)| {
                let (offset, scalar) = *place;
                let live = (block.live.iter().rev()).find_map(|field| {
                    self.live_value(field.source, field.scalars.iter().position(|own| own == place)?)
                });
                let fixed = scalar.read(&block.bytes[offset..]);
                let value = live.or_else(|| {
                    (fixed != 0.0 || scalars.len() <= MOST_SCALARS_LISTED).then(|| literal(scalar, fixed))
                })?;
                Some(format!("  bytes.set{}({offset}, {value}, true); // {name}\n", view_type(scalar)))
            },
        );
        lines.collect()
    }

    fn live_value(&self, source: Live, lane: usize) -> Option<String> {
        let (name, lanes) = match source {
            Live::Resolution => return self.plan.resolution().get(lane).map(u32::to_string),
            Live::Repeat => return (lane == 0).then(|| "repeat".to_owned()),
            Live::Mouse if lane == 2 => return Some("live.button".to_owned()),
            Live::Time | Live::Delta | Live::Frame | Live::Button | Live::Zoom => {
                return (lane == 0).then(|| format!("live.{}", source.word()));
            }
            Live::Mouse | Live::Drag => (source.word(), 2),
            Live::DragStart => ("dragStart", 2),
            Live::DragDelta => ("dragDelta", 2),
            Live::Keys => ("keys", 8),
            Live::Camera | Live::Eye | Live::CullPlanes | Live::CullEye => {
                return self.plan.starting_view(source).get(lane).map(f32::to_string);
            }
        };
        (lane < lanes).then(|| format!("live.{name}[{lane}]"))
    }
}
