//! Reads what a frame has left in a mesh pipeline's buffers. Bytes that are missing read as zero.

use std::array::from_fn;
use std::ops::Range;

use threadlens_sketch::Colouring;

use super::{PALETTE, Pipeline, names_colour};
use crate::{Field, Form, Plan, ResourceId, Scalar, Shape, Type};

/// The start of [`Pipeline::tasks`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub task_groups: u32,
    pub mesh_groups: u32,
    /// The counts with which the pipeline was launched.
    pub grid: [u32; 3],
    /// The counts with which the mesh pass runs, where there is a task stage.
    pub dispatch: [u32; 3],
    /// The sums over all mesh groups.
    pub primitives: u32,
    pub drawn: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskRecord<'a> {
    /// The mesh groups that it launched.
    pub grid: [u32; 3],
    /// The slot of the first of them.
    pub first: u32,
    pub payload: &'a [u8],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GroupRecord {
    /// The flat index of the task group that launched it.
    pub task: u32,
    pub vertices: u32,
    pub primitives: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MadePrimitive {
    /// The `local_invocation_index` of the thread that wrote its indices.
    pub thread: u32,
    /// Within its group, as many as it has corners. `None` where it is not drawn.
    pub vertices: Option<[u32; 3]>,
}

fn word(bytes: &[u8], offset: usize) -> u32 {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).map_or(0, |word| u32::from_le_bytes(*word))
}

fn words<const N: usize>(bytes: &[u8], offset: usize) -> [u32; N] {
    from_fn(|index| word(bytes, offset + 4 * index))
}

fn fields(ty: &Type) -> &[Field] {
    if let Shape::Struct(fields) = &ty.shape { fields } else { &[] }
}

impl Summary {
    /// Where the arguments of the indexed indirect draw begin.
    pub const DRAW_OFFSET: u64 = 12;
    pub const BYTES: u64 = 68;

    pub fn read(bytes: &[u8]) -> Self {
        let [task_groups, mesh_groups] = words(bytes, 32);
        // Mesh groups may run before the gathering or after it.
        let [primitives, drawn] =
            [52, 56].map(|offset| word(bytes, offset).wrapping_add(word(bytes, offset + 8)));
        Self {
            task_groups,
            mesh_groups,
            grid: words(bytes, 40),
            dispatch: words(bytes, 0),
            primitives,
            drawn,
        }
    }
}

/// An array of structs within a record.
#[derive(Clone, Copy)]
struct Records {
    offset: usize,
    stride: usize,
    /// Within an element.
    colour: Option<usize>,
}

impl Records {
    fn of(field: &Field) -> Self {
        let array = field.ty.elements();
        let is_colour = |field: &&Field| {
            names_colour(&field.name)
                && matches!(field.ty.shape, Shape::Vector { scalar: Scalar::F32, length: 3.. })
        };
        let colour = fields(array.element).iter().find(is_colour).map(|field| field.offset as usize);
        Self { offset: field.offset as usize, stride: array.stride as usize, colour }
    }

    fn at(self, index: u32) -> usize {
        self.offset + index as usize * self.stride
    }
}

/// The layout of the buffers. `group` and `indices` in its methods are one slot's bytes.
#[derive(Clone, Copy)]
pub struct Geometry<'a> {
    pub pipeline: &'a Pipeline,
    tasks: &'a Form,
    groups: &'a Form,
    pub payload: Option<&'a Field>,
    vertices: Records,
    primitives: Records,
}

impl<'a> Geometry<'a> {
    pub fn of(plan: &'a Plan) -> Option<Self> {
        let pipeline = plan.mesh_pipeline()?;
        let record = |resource: ResourceId| match &plan.resources[resource].form {
            Form::Buffer { ty, .. } => Some(fields(ty.elements().element)),
            _ => None,
        };
        let [.., vertices, primitives] = record(pipeline.groups)? else { return None };
        Some(Self {
            pipeline,
            tasks: &plan.resources[pipeline.tasks].form,
            groups: &plan.resources[pipeline.groups].form,
            payload: record(pipeline.tasks)?.get(2),
            vertices: Records::of(vertices),
            primitives: Records::of(primitives),
        })
    }

    pub fn task_bytes(&self, tasks: Range<u32>) -> Range<u64> {
        self.tasks.cell_bytes(tasks.start.into()..tasks.end.into())
    }

    pub fn group_bytes(&self, slots: Range<u32>) -> Range<u64> {
        self.groups.cell_bytes(slots.start.into()..slots.end.into())
    }

    pub fn index_bytes(&self, slots: Range<u32>) -> Range<u64> {
        let stride = u64::from(self.pipeline.primitives * self.pipeline.corners()) * 4;
        u64::from(slots.start) * stride..u64::from(slots.end) * stride
    }

    /// Each slot's `group` and `indices`, from bytes that begin at the same slot.
    pub fn slots<'b>(
        &self,
        groups: &'b [u8],
        indices: &'b [u8],
    ) -> impl Iterator<Item = (&'b [u8], &'b [u8])> + use<'b> {
        let [group, index] = [self.group_bytes(0..1), self.index_bytes(0..1)].map(|bytes| bytes.end as usize);
        groups.chunks_exact(group).zip(indices.chunks_exact(index))
    }

    pub fn task<'b>(&self, task: &'b [u8]) -> TaskRecord<'b> {
        let payload = self.payload.and_then(|payload| task.get(payload.offset as usize..));
        TaskRecord { grid: words(task, 0), first: word(task, 12), payload: payload.unwrap_or_default() }
    }

    pub fn group(&self, group: &[u8]) -> GroupRecord {
        let [task, vertices, primitives] = words(group, 0);
        let (vertices, primitives) =
            (vertices.min(self.pipeline.vertices), primitives.min(self.pipeline.primitives));
        GroupRecord { task, vertices, primitives }
    }

    /// In clip space.
    pub fn position(&self, group: &[u8], vertex: u32) -> [f32; 4] {
        words(group, self.vertices.at(vertex)).map(f32::from_bits)
    }

    pub fn primitive(&self, group: &[u8], indices: &[u8], primitive: u32) -> MadePrimitive {
        let (&Pipeline { vertices, primitives, .. }, corners) = (self.pipeline, self.pipeline.corners());
        let origin = word(group, self.primitives.at(primitive));
        let index = |corner: u32| word(indices, 4 * (primitive * corners + corner.min(corners - 1)) as usize);
        let vertex = |corner| {
            Some(index(corner).wrapping_sub(1) % (vertices + primitives)).filter(|&own| own < vertices)
        };
        let corners =
            (index(0) != 0).then(|| [0, 1, 2].map(|corner| vertex(corner).unwrap_or(origin & 0xffff)));
        MadePrimitive { thread: origin >> 16, vertices: corners }
    }

    /// The one colour in which a primitive is drawn where no fragment shader runs.
    pub fn flat_colour(&self, slot: u32, group: &[u8], primitive: u32, made: MadePrimitive) -> [u8; 3] {
        let tint = |number: u32| PALETTE[number as usize % PALETTE.len()];
        let read = |offset: usize| words::<3>(group, offset).map(f32::from_bits);
        let levels = match (self.pipeline.colouring, self.primitives.colour, self.vertices.colour) {
            (Colouring::Task, ..) => return tint(self.group(group).task),
            (Colouring::Thread, ..) => return tint(made.thread),
            (Colouring::Meshlet, ..) | (Colouring::Shader, None, None) => return tint(slot),
            (Colouring::Shader, Some(colour), _) => read(self.primitives.at(primitive) + colour),
            (Colouring::Shader, None, Some(colour)) => {
                let colours =
                    made.vertices.unwrap_or_default().map(|vertex| read(self.vertices.at(vertex) + colour));
                let colours = &colours[..self.pipeline.corners() as usize];
                from_fn(|channel| {
                    colours.iter().map(|colour| colour[channel]).sum::<f32>() / colours.len() as f32
                })
            }
        };
        levels.map(|level| (level * 255.0).round() as u8)
    }
}
