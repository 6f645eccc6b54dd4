//! A recipe with its programs and its data.

use std::ops::Range;
use std::rc::Rc;

use threadlens_plan::{Assets, Halt, Pending, Playhead, ResourceId, ResourceKind, Scalar};
use web_sys::{
    WebGl2RenderingContext as Gl, WebGlTransformFeedback, WebGlUniformLocation, WebGlVertexArrayObject,
};

use super::context::{Context, Owned};
use super::program::Program;
use super::slots::{Slot, Surface};
use crate::Recipe;
use crate::bindings::{Leaf, Pointer, leaves, pointers, scalar_type, units};

pub struct Stage {
    pub context: Rc<Context>,
    pub recipe: Rc<Recipe>,
    pub assets: Rc<Assets>,
    /// The recipe's own program, and then its watches.
    pub programs: Vec<Located>,
    pub slots: Vec<Rc<Slot>>,
    pub playhead: Playhead,
    /// One for each way in which swaps have dealt the slots so far.
    pub wirings: Vec<Rc<Wiring>>,
    /// One for each watch to report on.
    pub reports: Vec<Surface>,
    /// The watches ran in the latest frame.
    pub is_watched: bool,
}

/// A program, with the places of what it takes.
pub struct Located {
    pub program: Rc<Program>,
    pub uniforms: Vec<(ResourceId, Leaf, WebGlUniformLocation)>,
    /// For the vertex shader's loops and the fragment shader's.
    pub budgets: [Option<WebGlUniformLocation>; 2],
}

/// The buffers of a draw, bound once.
pub struct Wiring {
    slots: Rc<[usize]>,
    /// One for each program.
    pub inputs: Vec<Owned<WebGlVertexArrayObject>>,
    pub outputs: Owned<WebGlTransformFeedback>,
}

impl Stage {
    /// It goes on from the data of `earlier`, but for outputs that nothing reads.
    pub fn new(
        context: &Rc<Context>,
        recipe: Rc<Recipe>,
        assets: Rc<Assets>,
        earlier: Option<&Stage>,
    ) -> Result<Self, Halt> {
        let (gl, plan) = (&context.gl, &recipe.plan);
        let programs = context.programs(&recipe).map_err(|error| Halt::Refused(vec![*error]))?;
        // An error that is left over would be held against this recipe.
        while ![Gl::NO_ERROR, Gl::CONTEXT_LOST_WEBGL].contains(&gl.get_error()) {}
        let slot = |resource: ResourceId| {
            let is_kept = plan.resources[resource].form.holds_data() && !plan.is_pure_output(resource);
            let kept = earlier
                .filter(|_| is_kept)
                .map(|earlier| earlier.slots[earlier.playhead.slot(resource)].clone());
            kept.unwrap_or_else(|| Rc::new(Slot::new(context, &recipe, resource, &assets)))
        };
        let picture = recipe.draw.picture.map_or([1; 3], |picture| plan.resources[picture].form.extent());
        let report = |watch: &crate::Watch| {
            Surface::new(
                gl,
                if watch.stage == crate::Stage::Vertex { [1; 2] } else { [picture[0], picture[1]] },
            )
        };
        Ok(Self {
            programs: programs.into_iter().map(|program| Located::new(gl, program, &recipe)).collect(),
            slots: (0..plan.resources.len()).map(slot).collect(),
            playhead: earlier.map(|earlier| earlier.playhead.with_slots_in_order()).unwrap_or_default(),
            wirings: Vec::new(),
            reports: recipe.code.watches.iter().map(report).collect(),
            is_watched: false,
            context: context.clone(),
            recipe,
            assets,
        })
    }

    /// The same recipe before its first frame.
    pub fn restarted(&self) -> Result<Self, Halt> {
        Self::new(&self.context, self.recipe.clone(), self.assets.clone(), None)
    }

    pub fn read(&self, resource: ResourceId, bytes: Range<u64>) -> Option<Pending<Vec<u8>>> {
        let end = bytes.end.min(self.recipe.plan.resources.get(resource)?.form.byte_size());
        Some(self.slots[self.playhead.slot(resource)].read(&self.context, bytes.start.min(end)..end))
    }

    pub fn wiring(&mut self, slots: &Rc<[usize]>) -> Rc<Wiring> {
        if let Some(known) = self.wirings.iter().find(|known| known.slots == *slots) {
            return known.clone();
        }
        let gl = &self.context.gl;
        let outputs = Owned::new(gl, gl.create_transform_feedback(), Gl::delete_transform_feedback);
        gl.bind_transform_feedback(Gl::TRANSFORM_FEEDBACK, outputs.get());
        for (target, index) in self.recipe.draw.targets().zip(0..) {
            gl.bind_buffer_base(
                Gl::TRANSFORM_FEEDBACK_BUFFER,
                index,
                self.slots[slots[target.resource]].buffer(),
            );
        }
        gl.bind_transform_feedback(Gl::TRANSFORM_FEEDBACK, None);
        gl.bind_buffer(Gl::TRANSFORM_FEEDBACK_BUFFER, None);
        let inputs = self.programs.iter().map(|located| self.vertex_array(&located.program, slots)).collect();
        self.wirings.push_mut(Rc::new(Wiring { slots: slots.clone(), inputs, outputs })).clone()
    }

    fn vertex_array(&self, program: &Program, slots: &[usize]) -> Owned<WebGlVertexArrayObject> {
        let gl = &self.context.gl;
        let array = Owned::new(gl, gl.create_vertex_array(), Gl::delete_vertex_array);
        gl.bind_vertex_array(array.get());
        for attribute in &self.recipe.draw.attributes {
            // An attribute that the shader does not use has no location.
            let location =
                program.object.get().map(|program| gl.get_attrib_location(program, &attribute.name));
            let Some(first) = location.and_then(|location| u32::try_from(location).ok()) else { continue };
            gl.bind_buffer(Gl::ARRAY_BUFFER, self.slots[slots[attribute.resource]].buffer());
            for Pointer { column, scalar, length, offset } in pointers(attribute) {
                let (location, ty, stride) =
                    (first + column, scalar_type(scalar).value, attribute.stride as i32);
                gl.enable_vertex_attrib_array(location);
                gl.vertex_attrib_divisor(location, attribute.divisor);
                if scalar.is_float() {
                    gl.vertex_attrib_pointer_with_i32(
                        location,
                        length.into(),
                        ty,
                        false,
                        stride,
                        offset as i32,
                    );
                } else {
                    gl.vertex_attrib_i_pointer_with_i32(location, length.into(), ty, stride, offset as i32);
                }
            }
        }
        gl.bind_vertex_array(None);
        gl.bind_buffer(Gl::ARRAY_BUFFER, None);
        array
    }
}

impl Located {
    fn new(gl: &Gl, program: Rc<Program>, recipe: &Recipe) -> Self {
        let location = |name: &str| gl.get_uniform_location(program.object.get()?, name);
        gl.use_program(program.object.get());
        units(&recipe.plan)
            .zip(0..)
            .for_each(|(unit, index)| gl.uniform1i(location(unit.name).as_ref(), index));
        for ((block, point), program) in
            recipe.blocks.iter().zip(0..).filter_map(|it| Some((it, program.object.get()?)))
        {
            match gl.get_uniform_block_index(program, &block.name) {
                Gl::INVALID_INDEX => {}
                index => gl.uniform_block_binding(program, index, point),
            }
        }
        let mut uniforms = Vec::new();
        for (resource, planned) in recipe.plan.resources.iter().enumerate() {
            let ResourceKind::Uniform(ty) = &planned.declared.kind else { continue };
            if recipe.blocks.iter().all(|block| block.resource != resource) {
                let located = |leaf: Leaf| location(&leaf.path).map(|location| (resource, leaf, location));
                uniforms.extend(leaves(&planned.declared.name, ty, 0).into_iter().filter_map(located));
            }
        }
        let budgets = ["tlx_vertex_budget", "tlx_fragment_budget"].map(location);
        Self { program, uniforms, budgets }
    }

    /// Gives the program the value of one uniform that is in no block.
    pub fn set(&self, gl: &Gl, resource: ResourceId, bytes: &[u8]) {
        for (_, leaf, location) in self.uniforms.iter().filter(|(owner, ..)| *owner == resource) {
            gl.use_program(self.program.object.get());
            set_leaf(gl, Some(location), leaf, bytes[leaf.bytes.clone()].as_chunks().0);
        }
    }
}

fn set_leaf(gl: &Gl, location: Option<&WebGlUniformLocation>, leaf: &Leaf, words: &[[u8; 4]]) {
    macro_rules! call {
        ($ty:ty, $index:expr, [$($method:ident),*] $(, $transposes:expr)?) => {{
            let values: Vec<$ty> = words.iter().map(|&word| <$ty>::from_le_bytes(word)).collect();
            [$(Gl::$method),*][usize::from($index)](gl, location, $($transposes,)? &values)
        }};
    }
    match (leaf.scalar, leaf.columns) {
        (Scalar::U32, _) => call!(
            u32,
            leaf.rows - 1,
            [
                uniform1uiv_with_u32_array,
                uniform2uiv_with_u32_array,
                uniform3uiv_with_u32_array,
                uniform4uiv_with_u32_array
            ]
        ),
        (Scalar::I32 | Scalar::Bool, _) => call!(
            i32,
            leaf.rows - 1,
            [
                uniform1iv_with_i32_array,
                uniform2iv_with_i32_array,
                uniform3iv_with_i32_array,
                uniform4iv_with_i32_array
            ]
        ),
        (_, 1) => call!(
            f32,
            leaf.rows - 1,
            [
                uniform1fv_with_f32_array,
                uniform2fv_with_f32_array,
                uniform3fv_with_f32_array,
                uniform4fv_with_f32_array
            ]
        ),
        (_, columns) => call!(
            f32,
            (columns - 2) * 3 + leaf.rows - 2,
            [
                uniform_matrix2fv_with_f32_array,
                uniform_matrix2x3fv_with_f32_array,
                uniform_matrix2x4fv_with_f32_array,
                uniform_matrix3x2fv_with_f32_array,
                uniform_matrix3fv_with_f32_array,
                uniform_matrix3x4fv_with_f32_array,
                uniform_matrix4x2fv_with_f32_array,
                uniform_matrix4x3fv_with_f32_array,
                uniform_matrix4fv_with_f32_array
            ],
            false
        ),
    }
}
