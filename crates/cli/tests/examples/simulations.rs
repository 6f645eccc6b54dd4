//! Simulations. After a frame that ends in a swap, the buffer that was read holds the new state, and
//! the one that was written holds the old.

use std::f64::consts::TAU;

use crate::run::{ENGINES, example};

#[test]
fn life() {
    let generation = |cells: Vec<bool>, _| {
        let lives = |cell: usize| {
            let around = [(127, 127), (0, 127), (1, 127), (127, 0), (1, 0), (127, 1), (0, 1), (1, 1)];
            let is_alive =
                |(dx, dy): &(usize, usize)| cells[(cell / 128 + dy) % 128 * 128 + (cell + dx) % 128];
            matches!((cells[cell], around.into_iter().filter(is_alive).count()), (true, 2) | (_, 3))
        };
        (0..cells.len()).map(lives).collect()
    };
    let living = |ages: Vec<i64>| ages.iter().map(|&age| age == 0).collect::<Vec<_>>();
    let expected = (0..5).fold(living(example("life").on("gpu").integers("next")), generation);
    assert!(expected.iter().filter(|&&lives| lives).count() > 1000);
    for run in example("life").frames(5).on_both_engines() {
        assert!(living(run.integers("now")) == expected, "on the {}", run.engine);
    }
}

#[test]
fn boids() {
    for run in example("boids").frames(2).on_both_engines() {
        let before = run.floats("moved");
        let flock = before.as_chunks::<4>().0;
        run.assert_floats("flock", flock.iter().flat_map(|own| flown(own, flock)), 1e-3);
    }
}

/// A boid is x, y and its velocity.
fn flown(own: &[f64; 4], flock: &[[f64; 4]]) -> [f64; 4] {
    let (mut steering, mut weights) = ([0.0; 2], 0.0);
    for other in flock {
        let offset = [0, 1].map(|axis| (other[axis] - own[axis] + 128.0).rem_euclid(256.0) - 128.0);
        let distance = offset[0].hypot(offset[1]);
        if distance < 22.0 {
            let (weight, pull) = (1.0 - distance / 22.0, 0.012 - 1.5 / (distance * distance + 1.0));
            for axis in 0..2 {
                steering[axis] += weight * (pull * offset[axis] + 0.06 * (other[axis + 2] - own[axis + 2]));
            }
            weights += weight;
        }
    }
    let [x, y] = [0, 1].map(|axis| own[axis + 2] + steering[axis] / weights);
    let (dx, dy) = (x / x.hypot(y), y / x.hypot(y));
    [(own[0] + dx).rem_euclid(256.0), (own[1] + dy).rem_euclid(256.0), dx, dy]
}

#[test]
fn slime_mould() {
    for engine in ENGINES {
        let [earlier, run] = [1, 2].map(|frames| example("slime-mould").frames(frames).on(engine));
        let (before, after, old) = (earlier.floats("agents"), run.floats("agents"), earlier.floats("scent"));
        let blurred = |cell: usize| {
            let at = |dx: usize, dy: usize| old[(cell / 256 + dy) % 256 * 256 + (cell + dx) % 256];
            at(0, 0) / 2.0 + (at(1, 0) + at(255, 0) + at(0, 1) + at(0, 255)) / 8.0
        };
        let mut scent: Vec<f64> = (0..256 * 256).map(|cell| 0.9 * blurred(cell)).collect();
        let mut turned = 0;
        for (from, &[x, y, heading]) in before.as_chunks::<3>().0.iter().zip(after.as_chunks().0) {
            let is_step = |moved: f64, step: f64| ((moved - step) * TAU / 256.0).cos() > 1.0 - 1e-9;
            assert!(is_step(x - from[0], heading.cos()) && is_step(y - from[1], heading.sin()));
            turned += usize::from(heading != from[2]);
            scent[y as usize * 256 + x as usize] += 1.0;
        }
        assert!(turned > 1000, "only {turned} agents turned on the {engine}");
        run.assert_floats("scent", scent, 1e-4);
    }
}

#[test]
fn path_tracer() {
    let [cpu, gpu] = example("path-tracer").frames(2).on_both_engines().map(|run| run.floats("light"));
    for light in [&cpu, &gpu] {
        let mean = |left: usize, top: usize, channel: usize| {
            (0..100)
                .map(|cell| light[((top + cell / 10) * 192 + left + cell % 10) * 3 + channel])
                .sum::<f64>()
                / 100.0
        };
        assert!(light.iter().all(|level| (0.0..=8.0).contains(level)), "a bounce made light");
        assert!((mean(90, 0, 2) - 0.7).abs() < 1e-5, "the top is open sky");
        assert!(mean(48, 105, 0) > 2.0 * mean(48, 105, 2), "the left ball is red");
        assert!(mean(131, 132, 2) > 2.0 * mean(131, 132, 0), "the near ball is blue");
    }
    // Both draw the same random numbers, so only a ray that grazes something can go another way.
    let differing = cpu.iter().zip(&gpu).filter(|(cpu, gpu)| (*cpu - *gpu).abs() > 0.01).count();
    assert!(differing < cpu.len() / 100, "{differing} levels differ between the engines");
}
