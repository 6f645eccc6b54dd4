//! Waves, and the order in which they and the groups run.

use crate::harness::{Built, repository};

fn first_buffer(text: &str) -> Vec<f64> {
    let built = Built::new(text);
    built.numbers(&built.on_cpu(1), 0)
}

fn case(name: &str, settings: &str) -> Vec<f64> {
    first_buffer(&(std::fs::read_to_string(repository().join("tests/cases").join(name)).unwrap() + settings))
}

#[test]
fn a_missing_barrier_gives_an_answer_that_depends_on_the_schedule() {
    let right = case("missing_barrier.fixed.wgsl", "");
    let spoilt = |lanes: std::ops::Range<usize>| -> Vec<f64> {
        (0..128).map(|thread| if lanes.contains(&(thread % 64)) { 0.0 } else { right[thread] }).collect()
    };
    assert_eq!(right[..2], [64.0, 63.0]);
    assert_eq!(case("missing_barrier.wgsl", ""), spoilt(0..32));
    assert_eq!(case("missing_barrier.wgsl", "//! order reverse"), spoilt(32..64));
    assert_eq!(case("missing_barrier.wgsl", "//! wave 64"), right);
    let shuffled = |seed: u32| case("missing_barrier.wgsl", &format!("//! wave 4\n//! order shuffle {seed}"));
    assert_eq!(shuffled(1), shuffled(1));
    assert_ne!(shuffled(1), shuffled(2));
}

#[test]
fn a_plain_counter_gains_one_for_each_wave() {
    for wave in [4, 16, 32, 128] {
        assert_eq!(
            case("plain_counter.wgsl", &format!("//! wave {wave}"))[1],
            (64 / wave).max(1) as f64,
            "{wave}"
        );
    }
}

#[test]
fn every_order_runs_each_group_once() {
    let tickets = |order: &str| {
        first_buffer(&format!(
            "//! dispatch 5 3 2\n//! order {order}
            @group(0) @binding(0) var<storage, read_write> tickets: array<u32, 30>;
            @group(0) @binding(1) var<storage, read_write> next: atomic<u32>;
            @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{
                tickets[id.x + 5 * id.y + 15 * id.z] = atomicAdd(&next, 1);
            }}"
        ))
    };
    let ascending: Vec<f64> = (0..30).map(f64::from).collect();
    assert_eq!(tickets("forward"), ascending);
    assert!(tickets("reverse").iter().eq(ascending.iter().rev()));
    let mut shuffled = tickets("shuffle 7");
    assert_ne!(shuffled, ascending);
    shuffled.sort_by(f64::total_cmp);
    assert_eq!(shuffled, ascending);
}

#[test]
fn tiny_groups_keep_their_ids_when_they_share_a_batch() {
    for [x, y, z] in [[300, 2, 1], [7, 50, 3], [1, 1, 400], [3, 4, 30]] {
        let built = Built::new(&format!(
            "//! dispatch {x} {y} {z}\n//! size ids {}
            @group(0) @binding(0) var<storage, read_write> ids: array<vec4u>;
            @compute @workgroup_size(1, 2) fn main(
                @builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u,
                @builtin(local_invocation_id) local: vec3u, @builtin(num_workgroups) count: vec3u,
            ) {{ ids[id.x + count.x * (id.y + 2 * count.y * id.z)] += vec4(group, local.y + 1); }}",
            2 * x * y * z + 5
        ));
        assert!(built.on_cpu(1) == built.on_gpu(1), "{x} {y} {z}");
    }
}

#[test]
fn a_wave_that_polls_lets_the_others_run() {
    let seen = first_buffer(
        "//! dispatch 1
        @group(0) @binding(0) var<storage, read_write> seen: u32;
        var<workgroup> flag: atomic<u32>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
            if i == 0 { while atomicLoad(&flag) == 0 {} seen = atomicLoad(&flag); }
            if i == 63 { atomicStore(&flag, 9); }
        }",
    );
    assert_eq!(seen, [9.0]);
}

#[test]
fn atomics_and_uniform_loads_agree_with_wgpu() {
    let built = Built::new(
        "//! dispatch 3\n//! fill input random
        struct Totals { u: array<atomic<u32>, 10>, i: array<atomic<i32>, 3> }
        struct Note { flag: bool, pair: vec2u }
        @group(0) @binding(0) var<storage, read_write> totals: Totals;
        @group(0) @binding(1) var<storage> input: array<u32, 300>;
        var<workgroup> note: Note;
        var<workgroup> count: atomic<u32>;
        @compute @workgroup_size(100) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) i: u32) {
            let x = input[id.x];
            atomicAdd(&totals.u[0], x); atomicSub(&totals.u[1], x); atomicMax(&totals.u[2], x); atomicMin(&totals.u[3], x);
            atomicOr(&totals.u[4], x & 0x1010101); atomicXor(&totals.u[5], x); atomicAnd(&totals.u[6], x);
            atomicMax(&totals.i[0], i32(x)); atomicMin(&totals.i[1], i32(x)); atomicAdd(&totals.i[2], atomicExchange(&totals.i[2], 0));
            var old = 0u;
            loop { let swap = atomicCompareExchangeWeak(&totals.u[7], old, old + x); if swap.exchanged { break; } old = swap.old_value; }
            if i == 70 { note = Note(true, vec2(x, 2)); }
            atomicAdd(&totals.u[8], atomicAdd(&count, 1));
            let shared_note = workgroupUniformLoad(&note);
            if shared_note.flag { atomicAdd(&totals.u[9], shared_note.pair.x); }
        }",
    );
    assert_eq!(built.on_cpu(1), built.on_gpu(1));
}

#[test]
fn subgroup_operations_agree_with_wgpu_at_its_wave_size() {
    let all = "size; lane; subgroupAdd(x); subgroupMul(x | 1); subgroupMin(x); subgroupMax(x); u32(subgroupMin(i32(x)));
        u32(subgroupMax(i32(x))); subgroupAnd(x); subgroupOr(x); subgroupXor(x); u32(subgroupAll(x > 99999999));
        u32(subgroupAny(x < 99999999)); subgroupInclusiveAdd(x); subgroupExclusiveAdd(x); subgroupInclusiveMul(x | 1);
        subgroupExclusiveMul(x | 1); u32(subgroupAdd(vec2(f32(x & 255), 1)).x); u32(subgroupMax(f32(x & 255)));
        subgroupBallot(x % 2 == 0).x; subgroupBroadcastFirst(x)";
    let whole_wave = "subgroupBroadcast(x, 2u); subgroupShuffle(x, x % size); subgroupShuffleXor(x, 3u);
        subgroupShuffleDown(x, 1u) * u32(lane + 1 < size); subgroupShuffleUp(x, 2u) * u32(lane > 1); quadBroadcast(x, 1u);
        quadSwapX(x); quadSwapY(x); quadSwapDiagonal(x)";
    let rows = all
        .split(';')
        .map(|text| ("x % 3 != 0", text))
        .chain(all.split(';').chain(whole_wave.split(';')).map(|text| ("true", text)));
    let lines: String = rows
        .zip(0..)
        .map(|((when, text), row)| format!("if {when} {{ results[{row} * 64 + i] = {text}; }}\n"))
        .collect();
    let mut built = Built::new(&format!(
        "//! dispatch 1\n//! fill input random\nenable subgroups; diagnostic(off, subgroup_uniformity);
        @group(0) @binding(0) var<storage, read_write> results: array<u32, 4096>;
        @group(0) @binding(1) var<storage> input: array<u32, 64>;
        @compute @workgroup_size(64) fn main(
            @builtin(local_invocation_index) i: u32, @builtin(subgroup_size) size: u32, @builtin(subgroup_invocation_id) lane: u32,
        ) {{ let x = input[i]; {lines} }}"
    ));
    let theirs = built.numbers(&built.on_gpu(1), 0);
    built.plan.schedule.subgroup_size = theirs[..64].iter().copied().fold(0.0, f64::max) as u32;
    for (row, (ours, theirs)) in
        built.numbers(&built.on_cpu(1), 0).chunks(64).zip(theirs.chunks(64)).enumerate()
    {
        assert_eq!(ours, theirs, "row {row}");
    }
}

#[test]
fn the_last_wave_may_be_short_and_a_ballot_has_four_words() {
    let words = first_buffer(
        "//! dispatch 1\n//! wave 128\nenable subgroups;
        @group(0) @binding(0) var<storage, read_write> waves: array<array<vec4u, 2>, 2>;
        @compute @workgroup_size(200) fn main(@builtin(subgroup_id) wave: u32, @builtin(num_subgroups) count: u32) {
            waves[wave] = array(countOneBits(subgroupBallot(true)), vec4(subgroupAdd(1u), count, 0, 0));
        }",
    );
    assert_eq!(words, [32, 32, 32, 32, 128, 2, 0, 0, 32, 32, 8, 0, 72, 2, 0, 0].map(f64::from));
}
