//! Buffers, textures and samplers, with their first contents.

use base64::Engine as _;
use threadlens_plan::sketch::{Fill, Filter, Sampler, Wrap};
use threadlens_plan::*;

use crate::{MOST_EMBEDDED_BYTES, Page, list, literal, view_type};

/// A fill of a larger element is embedded, rather than spelt out scalar by scalar.
const MOST_SCALARS_SPELT: u64 = 16;

impl Page<'_> {
    pub fn resources(&mut self, assets: &Assets) -> Result<(), String> {
        self.line("\n// The resources, under their names in the shader.\nconst gpu = {};");
        let plan = self.plan;
        for (id, resource) in plan.resources.iter().enumerate().filter(|&(id, _)| is_needed(plan, id)) {
            let name = self.name(id);
            match &resource.form {
                Form::Uniform(ty) => {
                    let usage = if self.code.is_in_buffer[id] { "STORAGE" } else { "UNIFORM" };
                    self.buffer(&name, ty.size.next_multiple_of(16), usage);
                }
                Form::Buffer { ty, .. } => {
                    self.buffer(&name, ty.size.next_multiple_of(4), "STORAGE");
                    self.fill_buffer(&name, resource, ty, assets)?;
                }
                Form::Texture(texture) => self.texture(id, texture, assets)?,
                Form::Sampler(sampler) => {
                    self.line(format!("{name} = device.createSampler({{\n{}}});", sampler_fields(*sampler)))
                }
            }
        }
        if let Some(bytes) =
            self.code.kernels.iter().map(|kernel| kernel.control_bytes).find(|&bytes| bytes > 0)
        {
            self.line("// Tells the shader's generated code where a dispatch begins, and how large its textures are.");
            self.buffer("const controls", bytes.into(), "UNIFORM");
        }
        if plan.passes.iter().any(|pass| matches!(pass.groups, PassGroups::Indirect(_))) {
            self.line(
                "// A dispatch may not write the buffer that it takes its counts from, so it takes a copy.",
            );
            self.buffer("const counts", 12, "INDIRECT");
        }
        Ok(())
    }

    fn buffer(&mut self, name: &str, size: u64, usage: &str) {
        self.line(format!(
            "{name} = device.createBuffer({{ size: {size}, usage: GPUBufferUsage.{usage} | COPY }});"
        ));
    }

    fn fill_buffer(
        &mut self,
        name: &str,
        resource: &PlannedResource,
        ty: &Type,
        assets: &Assets,
    ) -> Result<(), String> {
        let loops: Option<Vec<_>> =
            resource.fills.iter().map(|(path, fill)| fill_loop(&ty.select(path)?, fill)).collect();
        match loops {
            _ if resource.fills.iter().all(|(_, fill)| *fill == Fill::Zero) => {}
            Some(loops) => {
                self.needs(include_str!("js/write.js"));
                if resource.fills.iter().any(|(_, fill)| matches!(fill, Fill::Random { .. })) {
                    self.needs(include_str!("js/random.js"));
                }
                self.line(format!("write({name}, (bytes) => {{\n{}}});", loops.concat()));
            }
            None => {
                if let Some(data) = self.embed(resource, assets)? {
                    self.line(format!("device.queue.writeBuffer({name}, 0, {data});"));
                }
            }
        }
        Ok(())
    }

    fn texture(&mut self, id: ResourceId, texture: &Texture, assets: &Assets) -> Result<(), String> {
        let (name, resource) = (self.name(id), &self.plan.resources[id]);
        let dimension = match texture.dimension {
            Dimension::D1 => "1d",
            Dimension::D3 => "3d",
            _ => "2d",
        };
        let levels =
            if texture.levels > 1 { format!(", mipLevelCount: {}", texture.levels) } else { String::new() };
        self.line(format!(
            "{name} = device.createTexture({{
  dimension: \"{dimension}\", size: [{}], format: \"{}\"{levels},
  usage: GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST,
}});",
            list(texture.extent),
            texture.format.carrier().name()
        ));
        if let Some(data) = self.embed(resource, assets)? {
            self.line(format!("{{\n  const bytes = {data};"));
            let mut offset = 0;
            for level in 0..texture.levels {
                let (rows, size) = (rows(texture, level), list(texture.level_extent(level)));
                self.line(format!(
                    "  device.queue.writeTexture({{ texture: {name}, mipLevel: {level} }}, bytes, {{ offset: {offset}, {rows} }}, [{size}]);"
                ));
                offset += texture.padded_bytes(level);
            }
            self.line("}");
        }
        if self.code.is_in_buffer[id] {
            self.line("// WebGPU cannot both read and write this format, so the shader works on a copy in a buffer.");
            self.buffer(&self.twin(id), texture.padded_bytes(0), "STORAGE");
        }
        Ok(())
    }

    pub fn twin(&self, id: ResourceId) -> String {
        format!("{}$texels", self.name(id))
    }

    /// An expression for a resource's first contents, unless they are zero.
    fn embed(&mut self, resource: &PlannedResource, assets: &Assets) -> Result<Option<String>, String> {
        self.embedded_bytes += if resource.fills.is_empty() { 0 } else { resource.form.byte_size() };
        if self.embedded_bytes > MOST_EMBEDDED_BYTES {
            return Err(format!(
                "A page can carry {} of pictures and data, and this sketch has more.",
                byte_size(MOST_EMBEDDED_BYTES)
            ));
        }
        let Some(bytes) = resource.initial_gpu_bytes(assets) else { return Ok(None) };
        self.needs(include_str!("js/embedded.js"));
        self.embedded.push(
            base64::engine::general_purpose::STANDARD
                .encode(miniz_oxide::deflate::compress_to_vec_zlib(&bytes, 6)),
        );
        Ok(Some(format!("await embedded(\"data{}\")", self.embedded.len() - 1)))
    }
}

pub fn is_needed(plan: &Plan, id: ResourceId) -> bool {
    let mentions = |pass: &Pass| {
        pass.groups == PassGroups::Indirect(id)
            || pass.swaps_each_repeat.iter().chain(&pass.swaps_after).any(|&(a, b)| a == id || b == id)
            || plan.entry(pass).uses.iter().any(|used| used.resource == id)
    };
    plan.show == Some(id) || plan.passes.iter().any(mentions)
}

/// How a level's rows lie in a buffer.
pub fn rows(texture: &Texture, level: u32) -> String {
    format!("bytesPerRow: {}, rowsPerImage: {}", texture.row_pitch(level), texture.level_extent(level)[1])
}

/// A loop that does what `fill` does, where `ty` is one array of small elements.
fn fill_loop(ty: &Type, fill: &Fill) -> Option<String> {
    let ArrayAt { offset: start, stride, length, element } = ty.elements();
    let count = element.scalar_count();
    if count > MOST_SCALARS_SPELT || count * u64::from(length) != ty.scalar_count() {
        return None;
    }
    let mut text = format!("  for (let i = 0; i < {length}; i++) {{\n");
    for (lane, (offset, scalar)) in element.scalars().into_iter().enumerate() {
        let index = if count == 1 { "i".to_owned() } else { format!("i * {count} + {lane}") };
        let value = match fill {
            Fill::Zero => "0".to_owned(),
            Fill::Index => index,
            Fill::Values(values) => format!(
                "[{}][({index}) % {}]",
                list(values.iter().map(|&value| literal(scalar, value))),
                values.len()
            ),
            Fill::Random { seed, range } => random(&format!("randomBits({seed}, {index})"), scalar, *range)?,
            Fill::Image(_) | Fill::Data(_) | Fill::Model(_) => return None,
        };
        text += &format!(
            "    bytes.set{}(i * {stride} + {}, {value}, true);\n",
            view_type(scalar),
            start + offset as u64
        );
    }
    Some(text + "  }\n")
}

/// Makes a scalar of random bits as a `fill` does. The rarer cases are left to be embedded.
fn random(bits: &str, scalar: Scalar, range: Option<[f64; 2]>) -> Option<String> {
    match (scalar, range) {
        (Scalar::F32, None) => Some(format!("({bits} >>> 8) / 2 ** 24")),
        (Scalar::F32, Some([low, high])) => {
            Some(format!("{low} + (({bits} >>> 8) / 2 ** 24) * {}", high - low))
        }
        (Scalar::U32 | Scalar::I32, None) => Some(bits.to_owned()),
        (Scalar::U32 | Scalar::I32, Some(ends)) if ends.iter().all(|&end| scalar.refusal(end).is_none()) => {
            Some(format!("Math.floor({} + ({bits} / 2 ** 32) * {})", ends[0], ends[1] - ends[0] + 1.0))
        }
        _ => None,
    }
}

fn sampler_fields(Sampler { filter, wrap }: Sampler) -> String {
    let texels = if filter == Filter::Nearest { "nearest" } else { "linear" };
    let levels = if filter == Filter::Trilinear { "linear" } else { "nearest" };
    let wrap = match wrap {
        Wrap::Clamp => "clamp-to-edge",
        Wrap::Repeat => "repeat",
        Wrap::Mirror => "mirror-repeat",
    };
    format!(
        "  magFilter: \"{texels}\", minFilter: \"{texels}\", mipmapFilter: \"{levels}\",
  addressModeU: \"{wrap}\", addressModeV: \"{wrap}\", addressModeW: \"{wrap}\",\n"
    )
}
