//! The host code before the first frame, and after the last.

use super::Writer;
use crate::bindings::{Image, Unit, capture_mode, texel_format, units};

impl Writer<'_> {
    pub(super) fn setup(&mut self) {
        let (plan, draw) = (&self.recipe.plan, &self.recipe.draw);
        let names: Vec<_> = draw.captured.iter().map(|stream| format!("\"{}\"", stream.name)).collect();
        let (count, names) = (names.len(), names.join(", "));
        let varyings =
            self.dialect.pick(format!("[{names}]"), format!("{count}, (const char *[]){{{names}}}"));
        self.comment("The outputs to capture are named before the program is linked.");
        self.gl(&format!(
            "gl.transformFeedbackVaryings(program, {varyings}, gl.{});",
            capture_mode(draw.mode).name
        ));
        self.gl("linkProgram();\ngl.useProgram(program);");

        self.comment("A draw may not read a buffer that it captures into, so inputs and outputs are apart.");
        for (resource, planned) in plan.resources.iter().enumerate() {
            if matches!(planned.form, threadlens_plan::Form::Buffer { .. }) {
                self.create_buffer(&self.object(resource), resource, planned.initial_bytes(self.assets));
            }
        }
        units(plan).enumerate().for_each(|(index, unit)| self.texture(&unit, index));
        for (point, block) in self.recipe.blocks.iter().enumerate() {
            let (buffer, start, size) = (self.object(block.resource), block.bytes.start, block.bytes.len());
            self.comment(&format!("The uniform block {}, laid out by std140.", block.name));
            if start == 0 {
                self.create_buffer(&buffer, block.resource, None);
            }
            self.gl(&format!(
                "bindBlock(\"{}\", {point});
                 gl.bindBufferRange(gl.UNIFORM_BUFFER, {point}, {buffer}, {start}, {size});",
                block.name
            ));
        }
        if draw.picture.is_none() {
            self.comment("Nothing is drawn: the work ends with the vertex shader.");
            self.gl("gl.enable(gl.RASTERIZER_DISCARD);");
        }
    }

    fn texture(&mut self, unit: &Unit, index: usize) {
        let Some([internal, format, ty]) =
            texel_format(unit.texture.format).map(|parts| parts.map(|it| it.name))
        else {
            return;
        };
        let (target, axes, name) = (unit.target().name, 2 + usize::from(unit.has_depth()), unit.name);
        let sides = |extent: [u32; 3]| extent.map(|side| side.to_string())[..axes].join(", ");
        let (texels, origin) = (self.object(unit.resource), ["0"; 3][..axes].join(", "));
        self.comment(&format!(
            "The texture {name}. Its texels go through a buffer, which takes bytes of any type."
        ));
        self.create_buffer(
            &texels,
            unit.resource,
            self.recipe.plan.resources[unit.resource].initial_bytes(self.assets),
        );
        self.gl(&format!(
            "gl.uniform1i(gl.getUniformLocation(program, \"{name}\"), {index});
             gl.activeTexture(gl.TEXTURE0 + {index});
             gl.bindTexture(gl.{target}, makeTexture());
             gl.texStorage{axes}D(gl.{target}, {}, gl.{internal}, {});
             gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
             gl.bindBuffer(gl.PIXEL_UNPACK_BUFFER, {texels});",
            unit.texture.levels,
            sides(unit.texture.extent)
        ));
        for Image { target, level, extent, offset } in unit.images() {
            let (target, sides, offset) = (target.name, sides(extent), self.dialect.offset(offset));
            self.gl(&format!("gl.texSubImage{axes}D(gl.{target}, {level}, {origin}, {sides}, gl.{format}, gl.{ty}, {offset});"));
        }
        for [name, value] in unit.parameters(true) {
            self.gl(&format!("gl.texParameteri(gl.{target}, gl.{}, gl.{});", name.name, value.name));
        }
    }

    pub(super) fn finish(&mut self) {
        let draw = &self.recipe.draw;
        for stream in &draw.captured {
            let Some(&scalar) = stream.ty.scalar_kinds().first() else { continue };
            self.gl(&format!(
                "{}show(\"{}\", {}, gl.{}, {}, {}, {}, {});",
                self.dialect.pick("await ", ""),
                stream.name,
                self.object(stream.after_frame),
                crate::bindings::scalar_type(scalar).name,
                stream.ty.scalar_count(),
                stream.stride,
                stream.offset,
                draw.count(),
            ));
        }
    }
}
