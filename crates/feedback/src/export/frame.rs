//! The host code of one frame.

use threadlens_plan::sketch::Live;
use threadlens_plan::{Form, Pass, Scalar, Swap, UniformBlock};

use super::Writer;
use crate::bindings::{Leaf, Pointer, leaves, pointers, primitive, scalar_type};

impl Writer<'_> {
    pub(super) fn frame(&mut self) {
        if self.recipe.draw.picture.is_some() {
            self.gl("gl.clearColor(0, 0, 0, 1);\ngl.clear(gl.COLOR_BUFFER_BIT);");
        }
        for pass in &self.recipe.plan.passes {
            let is_loop = pass.once || pass.repeat > 1;
            if is_loop {
                let (kind, once) =
                    (self.dialect.pick("let", "int"), if pass.once { "frame == 0 && " } else { "" });
                self.line(&format!("for ({kind} repeat = 0; {once}repeat < {}; repeat++) {{", pass.repeat));
                self.depth += 1;
            }
            self.draw(pass, is_loop);
            self.swap(&pass.swaps_each_repeat);
            if is_loop {
                self.depth -= 1;
                self.line("}");
            }
            self.swap(&pass.swaps_after);
        }
    }

    fn draw(&mut self, pass: &Pass, is_loop: bool) {
        let (draw, null) = (&self.recipe.draw, self.dialect.null());
        pass.uniforms.iter().for_each(|block| self.uniform(block, is_loop));
        for attribute in &draw.attributes {
            self.comment(&format!(
                "in {} {}, which has no location if it is never used.",
                attribute.ty.name, attribute.name
            ));
            self.gl(&format!("gl.bindBuffer(gl.ARRAY_BUFFER, {});", self.object(attribute.resource)));
            self.gl(&format!(
                "if ((location = gl.getAttribLocation(program, \"{}\")) >= 0) {{",
                attribute.name
            ));
            self.depth += 1;
            for Pointer { column, scalar, length, offset } in pointers(attribute) {
                let at = if column == 0 { "location".to_owned() } else { format!("location + {column}") };
                let (kind, normalises) = if scalar.is_float() { ("", " false,") } else { ("I", "") };
                let (ty, stride, offset) =
                    (scalar_type(scalar).name, attribute.stride, self.dialect.offset(offset.into()));
                self.gl(&format!("gl.enableVertexAttribArray({at});"));
                self.gl(&format!(
                    "gl.vertexAttrib{kind}Pointer({at}, {length}, gl.{ty},{normalises} {stride}, {offset});"
                ));
                if attribute.divisor > 0 {
                    self.gl(&format!("gl.vertexAttribDivisor({at}, {});", attribute.divisor));
                }
            }
            self.depth -= 1;
            self.line("}");
        }
        self.comment("The draw, with its outputs captured.");
        self.gl(&format!("gl.bindBuffer(gl.ARRAY_BUFFER, {null});"));
        for (index, target) in draw.targets().enumerate() {
            self.gl(&format!(
                "gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, {index}, {});",
                self.object(target.resource)
            ));
        }
        let (mode, vertices, instances) = (primitive(draw.primitive).name, draw.vertices, draw.instances);
        self.gl(&format!(
            "gl.beginTransformFeedback(gl.{mode});
             gl.drawArraysInstanced(gl.{mode}, 0, {vertices}, {instances});
             gl.endTransformFeedback();"
        ));
        for index in 0..draw.targets().count() {
            self.gl(&format!("gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, {index}, {null});"));
        }
    }

    fn swap(&mut self, swaps: &[Swap]) {
        if !swaps.is_empty() {
            self.comment("Outputs become inputs. Only the handles are exchanged.");
        }
        for &(a, b) in swaps {
            let (a, b) = (self.object(a), self.object(b));
            self.line(&self.dialect.pick(format!("[{a}, {b}] = [{b}, {a}];"), format!("swap(&{a}, &{b});")));
        }
    }

    fn uniform(&mut self, block: &UniformBlock, is_loop: bool) {
        let planned = &self.recipe.plan.resources[block.resource];
        let Form::Uniform(ty) = &planned.form else { return };
        let resolution = self.recipe.plan.resolution();
        let value = |offset: usize, scalar: Scalar| {
            let live = block.live.iter().rev().find_map(|field| {
                let lane = field.scalars.iter().position(|&(at, _)| at == offset)?;
                live_value(field.source, lane, resolution, is_loop)
            });
            live.unwrap_or_else(|| scalar.spell(scalar.read(&block.bytes[offset..])))
        };
        if self.recipe.blocks.iter().all(|known| known.resource != block.resource) {
            for leaf in leaves(&planned.declared.name, ty, 0) {
                self.leaf(
                    &leaf,
                    &leaf
                        .bytes
                        .clone()
                        .step_by(4)
                        .map(|offset| value(offset, leaf.scalar))
                        .collect::<Vec<_>>(),
                );
            }
            return;
        }
        self.gl(&format!("gl.bindBuffer(gl.UNIFORM_BUFFER, {});", self.object(block.resource)));
        for run in ty.scalars().chunk_by(|(at, kind), (next, next_kind)| at + 4 == *next && kind == next_kind)
        {
            let (offset, scalar) = run[0];
            let values: Vec<_> = run.iter().map(|&(offset, scalar)| value(offset, scalar)).collect();
            let size = self.dialect.pick(String::new(), format!("{}, ", 4 * run.len()));
            self.gl(&format!(
                "gl.bufferSubData(gl.UNIFORM_BUFFER, {offset}, {size}{});",
                self.dialect.array(scalar, &values)
            ));
        }
    }

    fn leaf(&mut self, &Leaf { ref path, scalar, columns, rows, .. }: &Leaf, values: &[String]) {
        let (shape, transposes) = match (columns, scalar) {
            (1, Scalar::U32) => (format!("{rows}ui"), ""),
            (1, Scalar::I32 | Scalar::Bool) => (format!("{rows}i"), ""),
            (1, _) => (format!("{rows}f"), ""),
            _ if columns == rows => (format!("Matrix{rows}f"), "false, "),
            _ => (format!("Matrix{columns}x{rows}f"), "false, "),
        };
        let count =
            self.dialect.pick(String::new(), format!("{}, ", values.len() / usize::from(columns * rows)));
        let values = self.dialect.array(scalar, values);
        self.gl(&format!(
            "gl.uniform{shape}v(gl.getUniformLocation(program, \"{path}\"), {count}{transposes}{values});"
        ));
    }
}

/// As in an untouched run at 60 frames a second.
fn live_value(source: Live, lane: usize, resolution: [u32; 3], is_loop: bool) -> Option<String> {
    match (source, lane) {
        (Live::Time, 0) => Some("frame / 60.0".to_owned()),
        (Live::Delta, 0) => Some("1 / 60.0".to_owned()),
        (Live::Frame, 0) => Some("frame".to_owned()),
        (Live::Repeat, 0) if is_loop => Some("repeat".to_owned()),
        (Live::Zoom, 0) => Some("1".to_owned()),
        (Live::Resolution, _) => resolution.get(lane).map(u32::to_string),
        _ => None,
    }
}
