//! Colours for IDs. They differ in lightness or from blue to orange, which every kind of colour
//! blindness leaves apart.

use threadlens_plan::{Launch, Thread, volume};

use crate::board::Cell;

pub type Rgb = [u8; 3];

/// The Okabe-Ito palette, without its black.
const DISTINCT: [Rgb; 7] = [
    [86, 180, 233],
    [230, 159, 0],
    [0, 158, 115],
    [240, 228, 66],
    [0, 114, 178],
    [213, 94, 0],
    [204, 121, 167],
];
const DARK_BLUE: Rgb = [20, 60, 150];
const LIGHT_BLUE: Rgb = [140, 215, 255];
const DARK_ORANGE: Rgb = [200, 80, 0];
const LIGHT_YELLOW: Rgb = [255, 235, 120];

#[derive(Clone, Copy, PartialEq)]
pub enum Colouring {
    None,
    Group,
    Local,
    Index,
    Global,
    Wave,
}

impl Colouring {
    pub const ALL: [Self; 6] = [Self::None, Self::Group, Self::Local, Self::Index, Self::Global, Self::Wave];

    /// Its name in links.
    pub fn word(self) -> &'static str {
        ["none", "group", "local", "index", "global", "wave"][self as usize]
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|colouring| colouring.word() == word)
    }

    pub fn of(self, launch: &Launch, thread: Thread, lanes: u32) -> Rgb {
        match self {
            // No group has the colour of any of its eight neighbours.
            Self::None | Self::Group => {
                distinct(thread.group[0] % 7 + thread.group[1] % 7 * 3 + thread.group[2] % 7 * 2)
            }
            Self::Local => gradient(thread.local, launch.size),
            Self::Index => gradient([launch.local_index(thread), 0, 0], [volume(launch.size) as u32, 1, 1]),
            Self::Global => gradient(launch.global(thread), launch.threads()),
            Self::Wave => distinct(launch.local_index(thread) / lanes),
        }
    }
}

pub fn distinct(index: u32) -> Rgb {
    DISTINCT[index as usize % DISTINCT.len()]
}

/// From blue to orange along x, from dark to light along y, and towards grey along z.
fn gradient(position: Cell, extent: Cell) -> Rgb {
    let [x, y, z] =
        [0, 1, 2].map(|axis| position[axis] as f32 / extent[axis].saturating_sub(1).max(1) as f32);
    let y = if extent[1] == 1 { x } else { y };
    mix(mix(mix(DARK_BLUE, DARK_ORANGE, x), mix(LIGHT_BLUE, LIGHT_YELLOW, x), y), [128; 3], z * 0.6)
}

fn mix(from: Rgb, to: Rgb, amount: f32) -> Rgb {
    [0, 1, 2]
        .map(|channel| (f32::from(from[channel]) * (1.0 - amount) + f32::from(to[channel]) * amount) as u8)
}
