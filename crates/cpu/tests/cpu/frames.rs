//! Passes, frames, memory, and loading new code.

use pollster::block_on;
use threadlens_cpu::{CpuEngine, Status};
use threadlens_plan::{Assets, Engine, Inputs};

use crate::harness::{Built, contents, run_frame};

/// Adds `step` to each of four cells, through a pair of swapped buffers, and shows the first two.
fn counter(step: u32, shown: u32) -> Built {
    Built::new(&format!(
        "//! dispatch 1\n//! fill now index\n//! swap now next
        @group(0) @binding(0) var<storage> now: array<u32, 4>;
        @group(0) @binding(1) var<storage, read_write> next: array<u32, 4>;
        @group(0) @binding(2) var<storage, read_write> shown: array<u32, 2>;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {{
            next[i] = now[i] + {step};
            if i < {shown} {{ shown[i] = now[i]; }}
        }}"
    ))
}

#[test]
fn new_code_keeps_the_state_and_clears_pure_outputs() {
    let (first, second) = (counter(10, 2), counter(100, 1));
    let mut cpu = first.cpu();
    run_frame(&mut cpu, 0).unwrap();
    cpu.load(second.code(), &second.plan, &Assets::new()).unwrap();
    run_frame(&mut cpu, 1).unwrap();
    assert_eq!(first.numbers(&contents(&cpu), 0), [110.0, 111.0, 112.0, 113.0]);
    assert_eq!(first.numbers(&contents(&cpu), 2), [10.0, 0.0]);
    cpu.reset(&Assets::new());
    assert_eq!(contents(&cpu), contents(&second.cpu()));
}

#[test]
fn another_engines_state_can_be_adopted() {
    let built = counter(10, 2);
    let (mut source, mut cpu) = (built.cpu(), built.cpu());
    run_frame(&mut source, 0).unwrap();
    cpu.set_playhead(source.playhead().clone());
    (0..3).for_each(|resource| cpu.write(resource).copy_from_slice(source.read(resource)));
    run_frame(&mut cpu, 1).unwrap();
    assert_eq!(contents(&cpu), built.on_gpu(2));
}

#[test]
fn it_is_an_engine() {
    let engine = CpuEngine::new(counter(10, 2).cpu(), Assets::new(), || 0.0);
    block_on(engine.run(&Inputs::at_frame(0))).unwrap();
    assert_eq!(block_on(engine.read(0, 4..8)), Ok(vec![11, 0, 0, 0]));
    engine.reset();
    assert_eq!(block_on(engine.read(0, 12..99)), Ok(vec![3, 0, 0, 0]));
}

#[test]
fn passes_run_as_on_a_gpu() {
    let built = Built::new(
        "//! set scale 3\n//! set clock.frame frame\n//! set clock.turn repeat
        //! dispatch count 1 once\n//! dispatch grow indirect counts repeat 3\n//! set scale 5\n//! dispatch grow 1
        struct Clock { frame: u32, turn: u32, unused: array<f32, 2> }
        override scale: u32;
        override width = 2u;
        @group(0) @binding(0) var<storage, read_write> counts: array<u32, 3>;
        @group(0) @binding(1) var<storage, read_write> cells: array<u32, 16>;
        @group(0) @binding(2) var<uniform> clock: Clock;
        var<workgroup> pair: array<u32, width>;
        @compute @workgroup_size(1) fn count() { counts = array(5, 1, 1); }
        @compute @workgroup_size(width) fn grow(@builtin(global_invocation_id) id: vec3u) {
            pair[id.x % width] = cells[id.x] + id.x;
            workgroupBarrier();
            cells[id.x] = pair[1 - id.x % width] * scale + 10 * clock.frame + clock.turn;
        }",
    );
    assert_eq!(built.on_cpu(3), built.on_gpu(3));
}

#[test]
fn layouts_are_as_on_a_gpu() {
    let built = Built::new(
        "//! dispatch 1\n//! size source 20\n//! size copy 20\n//! fill source random\nenable f16;
        struct Inner { a: vec3f, b: f16, @align(16) c: mat3x3f, d: vec3h, e: mat2x2h, @size(12) f: i32, g: array<vec2u, 3> }
        struct Outer { count: u32, items: array<Inner> }
        @group(0) @binding(0) var<storage, read_write> copy: Outer;
        @group(0) @binding(1) var<storage> source: Outer;
        var<workgroup> held: array<Inner, 20>;
        fn turn(item: ptr<function, Inner>, i: u32) { (*item).c[i % 3][i % 2] = item.a[i % 3]; item.g[i % 3].y += i; }
        @compute @workgroup_size(20) fn main(@builtin(local_invocation_index) i: u32) {
            held[i] = source.items[i];
            workgroupBarrier();
            var item = held[19 - i];
            turn(&item, i);
            copy.items[i] = item;
            copy.items[i].e[i % 2].y = source.items[i].d[i % 3];
            copy.count = arrayLength(&source.items);
        }",
    );
    assert_eq!(built.numbers(&built.on_cpu(1), 0), built.numbers(&built.on_gpu(1), 0));
}

#[test]
fn what_is_out_of_range_loads_zero_and_is_not_stored() {
    let built = Built::new(
        "//! dispatch 1\n//! fill data values 7
        struct Data { sums: array<u32, 4>, grid: array<array<u32, 2>, 2>, guard: u32, counts: array<atomic<u32>, 1>, last: u32 }
        @group(0) @binding(0) var<storage, read_write> data: Data;
        var<workgroup> tile: array<u32, 2>;
        var<workgroup> beyond: u32;
        @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
            var own = array(100u, 100u);
            own[i] += 100;
            tile[i] = 1000;
            data.sums[i] = data.grid[0][i] + own[i] + tile[i] + beyond + data.grid[i * 0x40000000][0] * 10000;
            data.grid[1][i32(i) - 1] = 1;
            atomicAdd(&data.counts[i], 1);
        }",
    );
    assert_eq!(built.numbers(&built.on_cpu(1), 0), [71207, 1207, 0, 0, 7, 7, 1, 1, 7, 8, 7].map(f64::from));
}

#[test]
fn progress_rises_as_groups_finish() {
    let built = Built::new(
        "@group(0) @binding(0) var<storage, read_write> cells: array<u32, 65536>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { cells[id.x] = 1; }",
    );
    let (mut cpu, mut slices) = (built.cpu(), 0);
    cpu.start_frame(&Inputs::at_frame(0));
    while cpu.run(2000) == Ok(Status::Running) {
        let written = cpu.read(0).iter().filter(|&&byte| byte == 1).count() as f32 / 65536.0;
        assert!((cpu.progress() - written).abs() < 0.01, "{} {written}", cpu.progress());
        slices += 1;
    }
    assert!(slices > 5 && cpu.progress() == 1.0);
}
