// Each line of the table in uniformity.txt is the body of `main`, which this file leaves open.
enable subgroups;

@group(0) @binding(0) var<storage, read_write> written: array<u32>;
@group(0) @binding(1) var<storage> given: array<u32>;
@group(0) @binding(2) var<uniform> n: u32;
@group(0) @binding(3) var image: texture_storage_2d<r32uint, read_write>;
@group(0) @binding(4) var picture: texture_storage_2d<r32uint, read>;
var<workgroup> tile: array<u32, 4>;
var<workgroup> count: atomic<u32>;
var<private> own: u32;
override size = 4u;

fn sync() { workgroupBarrier(); }
fn sync_if(x: u32) -> bool { if x > 0 { workgroupBarrier(); } return true; }
fn sync_if_held(p: ptr<function, u32>) { if *p > 0 { storageBarrier(); } }
fn first(a: u32, b: u32) -> u32 { return a; }
fn put(p: ptr<function, u32>, x: u32) { *p = x; }
fn put_unless(p: ptr<function, u32>, x: u32) { if x > 0 { return; } *p = 0; }
fn peek(p: ptr<workgroup, u32>) -> u32 { return *p; }
fn peek_given(p: ptr<storage, u32>) -> u32 { return *p; }
fn texel(t: texture_storage_2d<r32uint, read_write>) -> u32 { return textureLoad(t, vec2u()).x; }
@diagnostic(off, subgroup_uniformity) fn loose_sum() -> u32 { return subgroupAdd(1u); }

@compute @workgroup_size(4) fn main(
    @builtin(local_invocation_index) i: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(subgroup_id) wave: u32,
    @builtin(subgroup_size) lanes: u32,
) {
    var x = 0u;
