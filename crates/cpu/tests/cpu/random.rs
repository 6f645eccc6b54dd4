//! Random programs give exactly what wgpu gives, under every schedule, with probes and without.
//!
//! `SEEDS=1000..5000` runs others than the usual ones.

use threadlens_cpu::{Observer, Probes, Status};
use threadlens_plan::Schedule;
use threadlens_plan::sketch::Order;

use crate::generator::program;
use crate::harness::{Built, contents};

struct Idle;
impl Observer for Idle {}

#[test]
fn random_programs_agree() {
    let seeds = std::env::var("SEEDS").unwrap_or_else(|_| "0..300".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let differing: Vec<u64> =
        (first.parse().unwrap()..end.parse().unwrap()).filter(|&seed| !agrees(seed)).collect();
    assert!(differing.is_empty(), "seeds {differing:?}, of which the first is:\n{}", program(differing[0]));
}

fn agrees(seed: u64) -> bool {
    let mut built = Built::new(&program(seed));
    let (expected, plain) = (built.on_gpu(1), built.on_cpu(1));
    let order = [Order::Forward, Order::Reverse, Order::Shuffle(seed as u32)][seed as usize % 3];
    built.plan.schedule = Schedule { subgroup_size: 4 << (seed / 3 % 6), order };
    let mut observed = built.instrumented(if seed.is_multiple_of(2) { Probes::CHECKS } else { Probes::ALL });
    // Slices this small end at every chance.
    while observed.observe(50, &mut Idle).unwrap() != Status::Finished {}
    [plain, built.on_cpu(1), contents(&observed)].iter().all(|ours| *ours == expected)
}
