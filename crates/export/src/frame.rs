//! Pipelines, and the passes of one frame.

use threadlens_plan::sketch::Live;
use threadlens_plan::*;

use crate::resources::{is_needed, rows};
use crate::{Page, list};

impl Page<'_> {
    fn pipeline(&self, kernel: usize) -> String {
        let name = &self.plan.kernels[kernel].entry.wgsl_name;
        match self.plan.kernels[..kernel].iter().filter(|earlier| earlier.entry.wgsl_name == *name).count() {
            0 => format!("kernels.{name}"),
            version => format!("kernels.{name}${}", version + 1),
        }
    }

    pub fn pipelines(&mut self) {
        self.line("\nconst kernels = {};");
        for (index, Kernel { entry, constants }) in self.plan.kernels.iter().enumerate() {
            let values = list(constants.iter().map(|(key, value)| format!("\"{key}\": {value}")));
            let constants = if values.is_empty() { values } else { format!(", constants: {{ {values} }}") };
            self.line(format!(
                "{} = device.createComputePipeline({{ layout: \"auto\", compute: {{ module, entryPoint: \"{}\"{constants} }} }});",
                self.pipeline(index),
                entry.wgsl_name
            ));
        }
    }

    pub fn frame(&mut self) {
        self.line("\nfunction runFrame() {");
        for (index, pass) in self.plan.passes.iter().enumerate() {
            let mut lines = self.one_repeat(index, pass);
            lines.extend(self.swaps(&pass.swaps_each_repeat));
            if pass.repeat > 1 {
                lines = block(&format!("for (let repeat = 0; repeat < {}; repeat++)", pass.repeat), lines);
            }
            if pass.once {
                lines = block("if (live.frame === 0)", lines);
            }
            lines.extend(self.swaps(&pass.swaps_after));
            lines.into_iter().for_each(|line| self.line(format!("  {line}")));
        }
        self.line("}");
    }

    fn one_repeat(&self, index: usize, pass: &Pass) -> Vec<String> {
        let (plan, entry, fit) = (self.plan, self.plan.entry(pass), self.code.kernels[pass.kernel]);
        let mut lines = Vec::new();
        for block in &pass.uniforms {
            let varies = pass.repeat > 1 && block.live.iter().any(|field| field.source == Live::Repeat);
            lines.push(format!("{}({});", self.setter(block), if varies { "repeat" } else { "" }));
        }
        lines.extend(entry.uses.iter().filter_map(|used| self.twin_copy(used.resource, true)));
        for Chunk { groups: [x, y, z], controls, .. } in &self.code.chunks[index] {
            if fit.control_bytes > 0 {
                let words = list(controls.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
                lines.push(format!("device.queue.writeBuffer(controls, 0, new Uint32Array([{words}]));"));
            }
            let counts = match pass.groups {
                PassGroups::Direct(_) => format!("[{x}, {y}, {}]", z * fit.parts),
                PassGroups::Indirect(source) => {
                    lines.push(command(format!(
                        "copyBufferToBuffer({}, 0, counts, 0, 12)",
                        self.name(source)
                    )));
                    "counts".to_owned()
                }
            };
            lines.push(format!(
                "dispatch({}, [{}], {counts});",
                self.pipeline(pass.kernel),
                self.groups(entry, fit)
            ));
        }
        for written in entry.uses.iter().filter(|used| used.writes).map(|used| used.resource) {
            lines.extend(self.twin_copy(written, false));
            let mirrors =
                (0..plan.resources.len()).filter(|&id| plan.resources[id].declared.mirrors == Some(written));
            lines.extend(mirrors.filter(|&id| is_needed(plan, id)).map(|mirror| self.copy(written, mirror)));
        }
        lines
    }

    fn groups(&self, entry: &EntryPoint, fit: FittedKernel) -> String {
        let mut groups: Vec<Vec<String>> = Vec::new();
        let used =
            entry.uses.iter().map(|used| (self.code.bindings[used.resource], self.bound(used.resource)));
        let controls =
            (fit.control_bytes > 0).then(|| ([0, self.plan.resources.len() as u32], "controls".to_owned()));
        for ([group, binding], resource) in used.chain(controls) {
            groups.resize(groups.len().max(group as usize + 1), Vec::new());
            groups[group as usize].push(format!("{binding}: {resource}"));
        }
        list(groups.into_iter().map(|group| format!("{{ {} }}", list(group))))
    }

    fn bound(&self, id: ResourceId) -> String {
        match self.plan.resources[id].form {
            Form::Texture(_) if self.code.is_in_buffer[id] => self.twin(id),
            Form::Texture(texture) => self.view(id, texture.dimension),
            _ => self.name(id),
        }
    }

    pub fn view(&self, id: ResourceId, dimension: Dimension) -> String {
        let options = match dimension {
            Dimension::D1 | Dimension::D2 | Dimension::D3 => "",
            Dimension::D2Array => "{ dimension: \"2d-array\" }",
            Dimension::Cube => "{ dimension: \"cube\" }",
            Dimension::CubeArray => "{ dimension: \"cube-array\" }",
        };
        format!("{}.createView({options})", self.name(id))
    }

    /// Copies a texture to or from the buffer in which the shader works on it, if it has one.
    fn twin_copy(&self, id: ResourceId, is_inwards: bool) -> Option<String> {
        let (Form::Texture(form), true) = (&self.plan.resources[id].form, self.code.is_in_buffer[id]) else {
            return None;
        };
        let texture = format!("{{ texture: {} }}", self.name(id));
        let (buffer, size) =
            (format!("{{ buffer: {}, {} }}", self.twin(id), rows(form, 0)), list(form.extent));
        Some(command(if is_inwards {
            format!("copyTextureToBuffer({texture}, {buffer}, [{size}])")
        } else {
            format!("copyBufferToTexture({buffer}, {texture}, [{size}])")
        }))
    }

    fn copy(&self, from: ResourceId, to: ResourceId) -> String {
        let (form, from, to) = (&self.plan.resources[from].form, self.name(from), self.name(to));
        command(match form {
            Form::Texture(form) => format!(
                "copyTextureToTexture({{ texture: {from} }}, {{ texture: {to} }}, [{}])",
                list(form.extent)
            ),
            _ => format!("copyBufferToBuffer({from}, 0, {to}, 0, {to}.size)"),
        })
    }

    fn swaps(&self, swaps: &[Swap]) -> Vec<String> {
        swaps.iter().map(|&(a, b)| format!("[{0}, {1}] = [{1}, {0}];", self.name(a), self.name(b))).collect()
    }
}

fn command(call: String) -> String {
    format!("submit((encoder) => encoder.{call});")
}

fn block(head: &str, lines: Vec<String>) -> Vec<String> {
    [format!("{head} {{")]
        .into_iter()
        .chain(lines.into_iter().map(|line| format!("  {line}")))
        .chain(["}".to_owned()])
        .collect()
}
