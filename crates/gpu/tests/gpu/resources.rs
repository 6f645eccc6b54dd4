use pollster::block_on;
use threadlens_plan::{Engine, FindingKind, Route};

use crate::{Rig, one_thread};

#[test]
fn any_group_and_binding_numbers_serve() {
    let text = "//! fill a values 4\n//! set u 3
@group(9) @binding(5000) var<storage> a: u32;
@group(2) @binding(1) var<uniform> u: u32;
@group(0) @binding(0) var<storage, read_write> first: u32;
@group(0) @binding(0) var<storage, read_write> second: i32;
@group(3) @binding(3) var unused: texture_2d<f32>;
@compute @workgroup_size(1) fn one() { first = a * u; }
@compute @workgroup_size(1) fn two() { second = i32(a + u); }";
    let rig = Rig::after(text, 1);
    assert_eq!([rig.words("first"), rig.words("second")], [[12], [7]]);
}

#[test]
fn more_uniforms_than_the_device_binds_still_change_with_each_repeat() {
    let each = |write: fn(u32) -> String| (1..=15).map(write).collect::<String>();
    let declarations =
        each(|n| format!("//! set u{n} repeat\n@group(1) @binding({n}) var<uniform> u{n}: u32;\n"));
    let text = one_thread(3, &declarations, &format!("out[u1] = 0{};", each(|n| format!(" + u{n} * {n}"))));
    assert_eq!(Rig::after(&text.replace("dispatch 1", "dispatch 1 repeat 3"), 1).words("out"), [0, 120, 240]);
}

#[test]
fn layouts_have_their_padding() {
    let text = "//! size items 2\n//! dispatch 1
struct Item { a: f32, b: vec2f, c: f32, d: vec4f }
@group(0) @binding(0) var<storage, read_write> items: array<Item>;
@compute @workgroup_size(1) fn main() { items[1] = Item(1, vec2f(2, 3), f32(arrayLength(&items)), vec4f(5)); }";
    assert_eq!(Rig::after(text, 1).floats("items")[12..], [1., 0., 2., 3., 2., 0., 0., 0., 5., 5., 5., 5.]);
}

#[test]
fn any_range_of_bytes_can_be_read() {
    let rig =
        Rig::after(&one_thread(3, "", "out[0] = 0x03020100; out[1] = 0x07060504; out[2] = 0x0b0a0908;"), 1);
    let read = |range| block_on(rig.gpu.read(0, range)).unwrap();
    assert_eq!([read(3..9), read(10..99), read(5..5)], [vec![3, 4, 5, 6, 7, 8], vec![10, 11], vec![]]);
}

#[test]
fn f16_runs_where_the_device_has_it() {
    let text = "enable f16;\n//! size h 3\n//! dispatch 1
@group(0) @binding(0) var<storage, read_write> h: array<f16>;
@compute @workgroup_size(1) fn main() { h[2] = 1.5h; }";
    assert_eq!(Rig::after(text, 1).bytes("h"), [0, 0, 0, 0, 0x00, 0x3e]);
    let mut rig = Rig::new();
    rig.device.has_f16 = false;
    assert!(rig.cpu_reason(text).contains("f16"));
}

#[test]
fn subgroups_run_where_the_device_has_them() {
    let text = "enable subgroups;\n//! dispatch 1
@group(0) @binding(0) var<storage, read_write> sum: atomic<u32>;
@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) i: u32, @builtin(subgroup_invocation_id) lane: u32) {
  var n = 0u;
  while n < i { n++; }
  let part = subgroupAdd(n);
  if lane == 0 { atomicAdd(&sum, part); }
}";
    assert_eq!(Rig::after(text, 1).words("sum"), [63 * 64 / 2]);
    let mut rig = Rig::new();
    rig.device.has_subgroups = false;
    assert!(rig.cpu_reason(text).contains("subgroup"));
}

#[test]
fn a_kernel_that_exceeds_the_device_goes_to_the_cpu() {
    let rig = Rig::new();
    let shared = one_thread(1, "var<workgroup> tile: array<u32, 5000>;", "out[0] = tile[1];");
    assert!(rig.cpu_reason(&shared).contains("20,000 bytes of shared memory"));
    let buffers: String =
        (1..=8).map(|n| format!("@group(1) @binding({n}) var<storage> b{n}: u32;")).collect();
    let sum = "out[0] = b1 + b2 + b3 + b4 + b5 + b6 + b7 + b8;";
    assert!(rig.cpu_reason(&one_thread(1, &buffers, sum)).contains("9 storage buffers"));
}

#[test]
fn a_resource_that_exceeds_the_device_is_an_error_on_its_line() {
    let build = Rig::new().build(&one_thread(40_000_000, "", "out[0] = 1;"));
    assert_eq!(build.route, Route::Nowhere);
    assert_eq!((build.findings[0].kind, build.findings[0].spans[0].start), (FindingKind::Limit, 0));
}
