//! Parallel algorithms against their serial twins. Two frames show that each starts afresh.

use crate::run::example;

#[test]
fn reduction() {
    let photo = example("reduction").showing("photo").on("gpu").picture;
    let mut sums = [[0; 4]; 256];
    for (x, y, &image::Rgb([red, green, blue])) in photo.enumerate_pixels() {
        for (sum, level) in sums[(y / 16 * 16 + x / 16) as usize].iter_mut().zip([red, green, blue, 255]) {
            *sum += i64::from(level);
        }
    }
    for run in example("reduction").frames(2).on_both_engines() {
        run.assert_integers("tile_sums", sums.concat());
        run.assert_integers("total", (0..4).map(|channel| sums.iter().map(|sum| sum[channel]).sum()));
        run.assert_picture([256; 2], |x, y| {
            [0, 1, 2].map(|channel| sums[(y / 16 * 16 + x / 16) as usize][channel] as f64 / (256.0 * 255.0))
        });
    }
}

#[test]
fn prefix_sum() {
    for run in example("prefix-sum").frames(2).on_both_engines() {
        let steps = run.integers("steps");
        assert!((-5..=5).all(|step| steps.contains(&step)));
        let totals = steps.iter().scan(0, |total, step| {
            *total += step;
            Some(*total)
        });
        run.assert_integers("sums", totals);
    }
}

#[test]
fn histogram() {
    let mut bins = [0; 64];
    for pixel in example("histogram").showing("photo").on("gpu").picture.pixels() {
        bins[pixel.0.map(usize::from).iter().sum::<usize>() / 12] += 1;
    }
    for run in example("histogram").frames(2).on_both_engines() {
        run.assert_integers("bins", bins);
    }
}

#[test]
fn bitonic_sort() {
    for run in example("bitonic-sort").frames(2).on_both_engines() {
        let rows = run.integers("rows");
        let mut keys = rows[..256].to_vec();
        assert!(!keys.is_sorted());
        keys.sort();
        assert_eq!(rows[36 * 256..], keys, "on the {}", run.engine);
    }
}

#[test]
fn matrix_product() {
    for run in example("matrix-product").on_both_engines() {
        let (a, b) = (run.floats("a"), run.floats("b"));
        assert_ne!(a, b);
        let element = |cell: usize| (0..128).map(|k| a[cell / 128 * 128 + k] * b[k * 128 + cell % 128]).sum();
        run.assert_floats("product", (0..128 * 128).map(element), 1e-3);
    }
}
