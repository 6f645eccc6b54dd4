//! The built-in pictures. Each is a function of position, so it is sharp at any size, and uses only
//! exactly rounded arithmetic, so it is the same on every machine.

use crate::fill::hash;

type Rgb = [f64; 3];
type Painter = fn(f64, f64) -> Rgb;

const PAINTERS: [(&str, Painter); 5] = [
    ("landscape", landscape),
    ("checker", checker),
    ("gradient", gradient),
    ("noise", noise),
    ("rings", rings),
];

/// What a sampled texture holds when nothing else fills it.
pub const DEFAULT: &str = PAINTERS[0].0;

pub fn names() -> impl Iterator<Item = &'static str> {
    PAINTERS.iter().map(|(name, _)| *name)
}

/// The colour at (`u`, `v`), both from 0 to 1, with `v` running down.
pub(crate) fn colour(name: &str, u: f64, v: f64) -> Option<[f64; 4]> {
    let [r, g, b] = PAINTERS.iter().find(|(known, _)| *known == name)?.1(u, v);
    Some([r, g, b, 1.0])
}

fn checker(u: f64, v: f64) -> Rgb {
    [f64::from(((u * 8.0) as u32 + (v * 8.0) as u32) % 2); 3]
}

fn gradient(u: f64, v: f64) -> Rgb {
    [u, v, 1.0 - (u + v) / 2.0]
}

fn noise(u: f64, v: f64) -> Rgb {
    [0, 8, 16].map(|seed| octaves(u * 8.0, v * 8.0, seed))
}

/// Rings that narrow outwards, which shows what a filter does to each frequency.
fn rings(u: f64, v: f64) -> Rgb {
    let phase = (48.0 * (squared(u - 0.5) + squared(v - 0.5))).fract();
    [ease((2.0 * phase - 1.0).abs()); 3]
}

fn landscape(u: f64, v: f64) -> Rgb {
    let sky = mix([0.16, 0.32, 0.62], [0.99, 0.72, 0.45], v / 0.6);
    let sky = mix(sky, [1.0, 0.93, 0.88], (octaves(u * 4.0, v * 14.0, 3) - 0.55) * 3.0);
    let sun = (squared(u - 0.68) + squared(v - 0.3)).sqrt();
    let mut colour = if sun < 0.07 { [1.0, 0.97, 0.8] } else { mix(sky, [1.0, 0.88, 0.6], 0.6 - sun * 2.5) };
    let ridges = [
        (0.5, [0.48, 0.42, 0.58]),
        (0.63, [0.25, 0.33, 0.47]),
        (0.78, [0.12, 0.3, 0.27]),
        (0.92, [0.08, 0.18, 0.1]),
    ];
    for ((height, rock), seed) in ridges.into_iter().zip(1..) {
        let crest = height + (octaves(u * 3.5, 0.0, seed * 8) - 0.5) * 0.34;
        if v > crest {
            let grain = 0.75 + 0.5 * octaves(u * 40.0, v * 40.0, seed);
            colour =
                mix(rock.map(|level| level * grain), [0.85, 0.68, 0.55], (v - crest) * 2.5 / f64::from(seed));
        }
    }
    colour
}

fn octaves(x: f64, y: f64, seed: u32) -> f64 {
    let octave = |index: u32| {
        let frequency = f64::from(1 << index);
        value_noise(x * frequency, y * frequency, seed + index) / frequency
    };
    (0..4).map(octave).sum::<f64>() / 1.875
}

fn value_noise(x: f64, y: f64, seed: u32) -> f64 {
    let corner = |dx: u32, dy: u32| {
        f64::from(hash((x as u32 + dx) ^ ((y as u32 + dy) << 12) ^ (seed << 24))) / f64::from(u32::MAX)
    };
    let row = |dy| lerp(corner(0, dy), corner(1, dy), ease(x.fract()));
    lerp(row(0), row(1), ease(y.fract()))
}

fn mix(from: Rgb, to: Rgb, amount: f64) -> Rgb {
    std::array::from_fn(|channel| lerp(from[channel], to[channel], amount.clamp(0.0, 1.0)))
}

fn lerp(from: f64, to: f64, amount: f64) -> f64 {
    from + (to - from) * amount
}

fn ease(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}

fn squared(value: f64) -> f64 {
    value * value
}
