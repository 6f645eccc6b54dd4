//! One frame's GL commands.

use std::collections::BTreeMap;

use threadlens_plan::sketch::Primitive;
use threadlens_plan::{Command, Inputs, Pass, ResourceId};
use web_sys::WebGl2RenderingContext as Gl;

use super::slots::{Slot, Surface};
use super::stage::{Stage, Wiring};
use crate::bindings::{primitive, units};

impl Stage {
    /// It relies on no state of the context, which other stages share.
    pub fn frame(&mut self, inputs: &Inputs, watches: bool) {
        let recipe = self.recipe.clone();
        let commands = self.playhead.next_frame(&recipe.plan);
        self.is_watched = watches && !commands.is_empty();
        if commands.is_empty() {
            return;
        }
        self.bind_shared();
        self.set_budgets(commands.len());
        self.picture().into_iter().chain(&self.reports).for_each(|surface| surface.clear(&self.context.gl));
        let mut sent = BTreeMap::new();
        for (index, command) in commands.iter().enumerate() {
            let Command::Dispatch { pass, repeat, slots } = command else { continue };
            let wiring = self.wiring(slots);
            self.send_uniforms(&recipe.plan.passes[*pass], inputs, *repeat, &mut sent);
            let is_watched = watches && !self.reports.is_empty();
            if is_watched {
                self.watch(&wiring);
            }
            if is_watched || index == 0 {
                self.aim();
            }
            self.capture(&wiring);
        }
        self.context.gl.bind_transform_feedback(Gl::TRANSFORM_FEEDBACK, None);
        self.context.gl.bind_vertex_array(None);
    }

    fn picture(&self) -> Option<&Surface> {
        let Slot::Picture(surface) = &*self.slots[self.recipe.draw.picture?] else { return None };
        Some(surface)
    }

    /// Textures and uniform blocks, which all programs find at the same points.
    fn bind_shared(&self) {
        let gl = &self.context.gl;
        for (unit, index) in units(&self.recipe.plan).zip(0..) {
            let Slot::Texture { object, .. } = &*self.slots[unit.resource] else { continue };
            gl.active_texture(Gl::TEXTURE0 + index);
            gl.bind_texture(unit.target().value, object.get());
            for [name, value] in unit.parameters(self.context.capabilities.filters_f32) {
                gl.tex_parameteri(unit.target().value, name.value, value.value as i32);
            }
        }
        for (block, point) in self.recipe.blocks.iter().zip(0..) {
            let (buffer, start, size) =
                (self.slots[block.resource].buffer(), block.bytes.start, block.bytes.len());
            gl.bind_buffer_range_with_i32_and_i32(
                Gl::UNIFORM_BUFFER,
                point,
                buffer,
                start as i32,
                size as i32,
            );
        }
    }

    /// Sends the values that differ from those `sent` earlier in this frame.
    fn send_uniforms(
        &self,
        pass: &Pass,
        inputs: &Inputs,
        repeat: u32,
        sent: &mut BTreeMap<ResourceId, Vec<u8>>,
    ) {
        let gl = &self.context.gl;
        for block in &pass.uniforms {
            let mut bytes = block.bytes.clone();
            self.recipe.plan.write_uniform(block, inputs, repeat, &mut bytes);
            if sent.get(&block.resource) == Some(&bytes) {
                continue;
            }
            match &*self.slots[block.resource] {
                Slot::Empty => {
                    self.programs.iter().for_each(|program| program.set(gl, block.resource, &bytes))
                }
                buffer => buffer.write(gl, &bytes),
            }
            gl.use_program(self.programs[0].program.object.get());
            sent.insert(block.resource, bytes);
        }
    }

    /// Chooses the recipe's own program, and where its primitives go.
    fn aim(&self) {
        let gl = &self.context.gl;
        gl.use_program(self.programs[0].program.object.get());
        match self.picture() {
            Some(picture) => picture.bind(gl),
            None => {
                gl.bind_framebuffer(Gl::FRAMEBUFFER, None);
                gl.enable(Gl::RASTERIZER_DISCARD);
            }
        }
    }

    fn capture(&self, wiring: &Wiring) {
        let (gl, kind) = (&self.context.gl, self.recipe.draw.primitive);
        gl.bind_vertex_array(wiring.inputs[0].get());
        gl.bind_transform_feedback(Gl::TRANSFORM_FEEDBACK, wiring.outputs.get());
        gl.begin_transform_feedback(primitive(kind).value);
        self.draw(kind);
        gl.end_transform_feedback();
    }

    pub fn draw(&self, kind: Primitive) {
        let (gl, draw, mode) = (&self.context.gl, &self.recipe.draw, primitive(kind).value);
        match draw.instances {
            1 => gl.draw_arrays(mode, 0, draw.vertices as i32),
            instances => gl.draw_arrays_instanced(mode, 0, draw.vertices as i32, instances as i32),
        }
    }
}
