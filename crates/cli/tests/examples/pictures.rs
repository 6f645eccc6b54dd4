//! Examples whose every pixel has a formula.

use std::f64::consts::TAU;

use crate::run::example;

#[test]
fn bit_pattern() {
    for run in example("bit-pattern").on_both_engines() {
        run.assert_picture([256; 2], |x, y| {
            [f64::from(x & y), f64::from(x % 16) / 15.0, f64::from(y % 16) / 15.0]
        });
    }
}

#[test]
fn id_colours() {
    for run in example("id-colours").on_both_engines() {
        run.assert_picture([256; 2], |x, y| {
            let [red, green] = match (x < 128, y < 128) {
                (true, true) => [x, y].map(|along| f64::from(along) / 128.0),
                (false, true) => [x, y].map(|along| f64::from(along / 16 % 8) / 8.0),
                (true, false) => [x, y].map(|along| f64::from(along % 16) / 15.0),
                (false, false) => [f64::from(y % 16 * 16 + x % 16) / 255.0; 2],
            };
            [red, green, 0.6]
        });
    }
}

#[test]
fn dispatch_3d() {
    for run in example("dispatch-3d").on_both_engines() {
        let owner = |cell: i64| cell % 24 / 4 + 6 * (cell / 24 % 16 / 4) + 24 * (cell / (24 * 16) / 4);
        run.assert_integers("owners", (0..24 * 16 * 12).map(owner));
        run.assert_picture([24, 16], |x, y| {
            let shade = if (x / 4 + y / 4) % 2 == 1 { 0.7 } else { 1.0 };
            [f64::from(x) / 24.0, f64::from(y) / 16.0, 0.0].map(|share| (0.25 + 0.75 * share) * shade)
        });
    }
}

#[test]
fn both_blurs() {
    let photo = example("blur").showing("photo").on("gpu").picture;
    let mean = |x: u32, y: u32, channel: usize| {
        let near = |along: u32, step: u32| (along + step).saturating_sub(3).min(255);
        let levels = (0..49).map(|tap| f64::from(photo[(near(x, tap % 7), near(y, tap / 7))][channel]));
        levels.sum::<f64>() / 49.0 / 255.0
    };
    let blurred: Vec<_> =
        photo.enumerate_pixels().map(|(x, y, _)| [0, 1, 2].map(|c| mean(x, y, c))).collect();
    for run in ["blur", "blur-shared-tile"].iter().flat_map(|name| example(name).on_both_engines()) {
        run.assert_picture([256; 2], |x, y| blurred[(y * 256 + x) as usize]);
    }
}

#[test]
fn divergent_branch() {
    for (texture, side) in [("mixed", 1), ("tiled", 16)] {
        for run in example("divergent-branch").showing(texture).on_both_engines() {
            run.assert_picture([256; 2], |x, y| {
                let [u, v] = [x, y].map(|along| f64::from(along) / 128.0 - 1.0);
                let (base, wave, phase): (_, fn(f64) -> f64, _) = match (x / side + y / side) % 2 {
                    0 => ([0.85, 0.5, 0.2], f64::sin, u.hypot(v) * 9.0),
                    _ => ([0.2, 0.4, 0.75], f64::cos, u * v * 14.0),
                };
                let series: f64 = (1..=16).map(f64::from).map(|term| wave(phase * term) / term).sum();
                base.map(|level| level + 0.12 * series)
            });
        }
    }
}

#[test]
fn unrolled_loop() {
    for texture in ["looped", "unrolled"] {
        for run in example("unrolled-loop").showing(texture).on_both_engines() {
            run.assert_picture([256; 2], |x, y| {
                let start = (f64::from(x) / 40.0, f64::from(y) / 40.0);
                let (u, v) = (1..=8).map(f64::from).fold(start, |(u, v), turn| {
                    (u + 0.9 / turn * (turn * v + turn).sin(), v + 0.9 / turn * (turn * u + 2.0).sin())
                });
                [0.0, 0.7, 1.9].map(|phase| 0.55 + 0.45 * (u + v + phase).sin())
            });
        }
    }
}

#[test]
fn ripples() {
    for run in example("ripples").frames(4).on_both_engines() {
        run.assert_picture([256; 2], |x, y| {
            let ripple = |source: f64| {
                let distance = (f64::from(x) - source).hypot(f64::from(y) - source);
                (TAU * (distance / 22.0 - 3.0 / 60.0)).sin()
            };
            let height = 0.5 + (ripple(128.0) + ripple(0.0)) / 4.0;
            let crest = ((height - 0.8) / 0.3).max(0.0);
            [0.2, 0.65, 1.0].map(|level| level * height + crest * crest * (3.0 - 2.0 * crest))
        });
    }
}

#[test]
fn toys_fireflies() {
    let fly = |number: f64, time: f64| {
        [1.1, 1.7].map(|speed| 128.0 + 0.42 * 256.0 * (time * (speed + 0.13 * number) + number).sin())
    };
    let flies =
        [0.0, 1.0 / 60.0].map(|time| (0..12).map(|number| fly(number.into(), time)).collect::<Vec<_>>());
    for run in example("toys-fireflies").frames(2).on_both_engines() {
        run.assert_floats("flies", flies[1].concat(), 0.01);
        run.assert_picture([256; 2], |x, y| {
            let light = |frame: usize, phase: f64| -> f64 {
                let glow = |([u, v], number): (&[f64; 2], u32)| {
                    let squared = (f64::from(x) - u).powi(2) + (f64::from(y) - v).powi(2);
                    (0.55 + 0.45 * (f64::from(number) + phase).cos()) * 4.0 / (3.0 + squared / 3.0).powi(2)
                };
                flies[frame].iter().zip(0..).map(glow).sum()
            };
            [0.0, 2.0, 4.0].map(|phase| match 0.96 * light(0, phase) + light(1, phase) {
                dark @ ..0.003_130_8 => 12.92 * dark,
                bright => 1.055 * bright.powf(1.0 / 2.4) - 0.055,
            })
        });
    }
}
