//! Thread-ID arithmetic.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

/// The shape of one dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    /// Threads in a group, none of them zero.
    pub size: [u32; 3],
    pub groups: [u32; 3],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Thread {
    /// `workgroup_id`
    pub group: [u32; 3],
    /// `local_invocation_id`
    pub local: [u32; 3],
}

/// How a launch lies over a grid of texels or elements, if each thread takes the one at its own ID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// Threads past the grid's edges.
    pub spare: u128,
    /// Cells past the launch's edges.
    pub left_out: u128,
}

pub fn volume(extent: [u32; 3]) -> u128 {
    extent.iter().map(|&length| u128::from(length)).product()
}

/// The index of `position` when x runs fastest and z slowest.
pub fn flatten([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> u64 {
    (u64::from(z) * u64::from(height) + u64::from(y)).wrapping_mul(width.into()).wrapping_add(x.into())
}

pub fn unflatten(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let row = index / u64::from(width);
    [index % u64::from(width), row % u64::from(height), row / u64::from(height)].map(|axis| axis as u32)
}

impl Launch {
    /// The fewest groups of `size` that cover `extent`.
    pub fn covering(size: [u32; 3], extent: [u32; 3]) -> Self {
        Self { size, groups: from_fn(|axis| extent[axis].div_ceil(size[axis])) }
    }

    /// Threads along each axis. It saturates, as `global_invocation_id` could go no further.
    pub fn threads(&self) -> [u32; 3] {
        from_fn(|axis| self.groups[axis].saturating_mul(self.size[axis]))
    }

    pub fn thread_count(&self) -> u128 {
        volume(self.groups).saturating_mul(volume(self.size))
    }

    /// `global_invocation_id`
    pub fn global(&self, thread: Thread) -> [u32; 3] {
        from_fn(|axis| thread.group[axis].wrapping_mul(self.size[axis]).wrapping_add(thread.local[axis]))
    }

    /// `local_invocation_index`
    pub fn local_index(&self, thread: Thread) -> u32 {
        flatten(thread.local, self.size) as u32
    }

    /// The thread that has, or in a larger launch would have, this `global_invocation_id`.
    pub fn thread_at(&self, global: [u32; 3]) -> Thread {
        Thread {
            group: from_fn(|axis| global[axis] / self.size[axis]),
            local: from_fn(|axis| global[axis] % self.size[axis]),
        }
    }

    pub fn contains(&self, thread: Thread) -> bool {
        (0..3).all(|axis| thread.group[axis] < self.groups[axis] && thread.local[axis] < self.size[axis])
    }

    /// The waves of `lanes` threads that one group is cut into, and the idle lanes in the last.
    pub fn waves(&self, lanes: u32) -> (u128, u128) {
        let (threads, lanes) = (volume(self.size), u128::from(lanes));
        (threads.div_ceil(lanes), threads.next_multiple_of(lanes) - threads)
    }

    pub fn coverage(&self, extent: [u32; 3]) -> Coverage {
        let threads = self.threads();
        let paired = volume(from_fn(|axis| threads[axis].min(extent[axis])));
        Coverage { spare: self.thread_count() - paired, left_out: volume(extent) - paired }
    }
}
