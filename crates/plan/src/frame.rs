//! Unrolls a plan into one frame's commands, so that no engine interprets passes or swaps itself.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use threadlens_sketch::Live;

use crate::{Pass, Plan, ResourceId, Swap, UniformBlock};

/// What changes from frame to frame. Positions are in texels of the picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    pub time: f32,
    pub delta: f32,
    pub frame: u32,
    pub mouse: [f32; 2],
    pub button: u8,
    pub drag: [f32; 2],
    pub drag_start: [f32; 2],
    pub drag_delta: [f32; 2],
    pub zoom: f32,
    /// The degrees of yaw and pitch by which the camera has left its start.
    pub turn: [f32; 2],
    pub keys: [u32; 8],
}

impl Inputs {
    /// A frame of an untouched run at a steady 60 frames a second.
    pub fn at_frame(frame: u32) -> Self {
        Self {
            time: frame as f32 / 60.0,
            delta: 1.0 / 60.0,
            frame,
            mouse: [0.0; 2],
            button: 0,
            drag: [0.0; 2],
            drag_start: [0.0; 2],
            drag_delta: [0.0; 2],
            zoom: 1.0,
            turn: [0.0; 2],
            keys: [0; 8],
        }
    }
}

/// An engine allocates one slot for each resource. Swaps change which slot a resource's name means.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// `slots` is indexed by resource.
    Dispatch {
        pass: usize,
        repeat: u32,
        slots: Rc<[usize]>,
    },
    Copy {
        from_slot: usize,
        to_slot: usize,
    },
}

/// Where a run has got to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Playhead {
    slots: Vec<usize>,
    has_started: bool,
}

impl Playhead {
    /// The slot that holds `resource` now.
    pub fn slot(&self, resource: ResourceId) -> usize {
        self.slots.get(resource).copied().unwrap_or(resource)
    }

    pub fn has_started(&self) -> bool {
        self.has_started
    }

    /// For an engine that has moved each resource's data to the slot of the same number.
    pub fn with_slots_in_order(&self) -> Self {
        Self { slots: Vec::new(), has_started: self.has_started }
    }

    /// The next frame's commands. `plan` may change between calls where it [`Plan::continues`].
    pub fn next_frame(&mut self, plan: &Plan) -> Vec<Command> {
        let mut slots: Rc<[usize]> = (0..plan.resources.len()).map(|resource| self.slot(resource)).collect();
        let mut commands = Vec::new();
        for (index, pass) in plan.passes.iter().enumerate() {
            let repeats = if pass.once && self.has_started { 0 } else { pass.repeat };
            for repeat in 0..repeats {
                commands.push(Command::Dispatch { pass: index, repeat, slots: slots.clone() });
                commands.extend(mirrorings(plan, pass, &slots));
                exchange(&mut slots, &pass.swaps_each_repeat);
            }
            exchange(&mut slots, &pass.swaps_after);
        }
        *self = Self { slots: slots.to_vec(), has_started: true };
        commands
    }
}

fn exchange(slots: &mut Rc<[usize]>, swaps: &[Swap]) {
    for &(a, b) in swaps {
        Rc::make_mut(slots).swap(a, b);
    }
}

fn mirrorings(plan: &Plan, pass: &Pass, slots: &[usize]) -> impl Iterator<Item = Command> {
    plan.resources.iter().enumerate().filter_map(|(mirror, resource)| {
        let source = resource.declared.mirrors?;
        let is_written = plan.entry(pass).uses.iter().any(|used| used.resource == source && used.writes);
        is_written.then(|| Command::Copy { from_slot: slots[source], to_slot: slots[mirror] })
    })
}

impl Plan {
    /// The size of the picture: the shown resource's, folded as the passes lay it out.
    pub fn resolution(&self) -> [u32; 3] {
        self.show.map_or([1; 3], |show| self.folded_extent(show))
    }

    /// A resource's extent, where a flat array takes the shape in which a pass covers it.
    pub fn folded_extent(&self, resource: ResourceId) -> [u32; 3] {
        let target = self
            .passes
            .iter()
            .rev()
            .filter_map(|pass| pass.target)
            .find(|target| target.resource == resource);
        target.map_or(self.resources[resource].form.extent(), |target| target.extent)
    }

    /// Writes a uniform's bytes for one dispatch at the start of `bytes`.
    pub fn write_uniform(&self, block: &UniformBlock, inputs: &Inputs, repeat: u32, bytes: &mut [u8]) {
        bytes[..block.bytes.len()].copy_from_slice(&block.bytes);
        for field in &block.live {
            let pair = |[x, y]: [f32; 2]| vec![x.into(), y.into()];
            let values: Vec<f64> = match field.source {
                Live::Time => vec![inputs.time.into()],
                Live::Delta => vec![inputs.delta.into()],
                Live::Frame => vec![inputs.frame.into()],
                Live::Mouse => vec![inputs.mouse[0].into(), inputs.mouse[1].into(), inputs.button.into()],
                Live::Resolution => self.resolution().map(f64::from).to_vec(),
                Live::Repeat => vec![repeat.into()],
                Live::Drag => pair(inputs.drag),
                Live::DragStart => pair(inputs.drag_start),
                Live::DragDelta => pair(inputs.drag_delta),
                Live::Button => vec![inputs.button.into()],
                Live::Zoom => vec![inputs.zoom.into()],
                Live::Keys => inputs.keys.map(f64::from).to_vec(),
                Live::Camera | Live::Eye | Live::CullPlanes | Live::CullEye => {
                    self.view(field.source, inputs).into_iter().map(f64::from).collect()
                }
            };
            for (&(offset, scalar), value) in field.scalars.iter().zip(values) {
                scalar.write(value, &mut bytes[offset..]);
            }
        }
    }
}
