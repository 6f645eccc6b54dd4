use naga::valid::{ValidationFlags, Validator};
use threadlens_plan::{Inputs, SourceMap, Span};
use threadlens_wgsl::{Lowered, assist, for_naga, lower};

use crate::{at, output, translation};

/// Runs `code`, which stores to `out`, and checks that wgpu would take the rewritten text too.
#[track_caller]
fn check(code: &str, expected: &[f64]) {
    let text = format!(
        "{code}\n@group(0) @binding(0) var<storage, read_write> out: array<f32, {}>;",
        expected.len()
    );
    let text = if code.contains("//! dispatch") { text } else { format!("//! dispatch 1\n{text}") };
    assert_eq!(output(&text, &[Inputs::at_frame(0)]), expected);
    let module = naga::front::wgsl::parse_str(&for_naga(&text).0).unwrap();
    Validator::new(ValidationFlags::all(), Lowered::CAPABILITIES).validate(&module).unwrap();
}

#[test]
fn ordinary_text_is_left_alone() {
    let text =
        "struct S { xy: f32 } fn f(p: ptr<function, S>) -> f32 { p.xy = 1; return mix(p.xy, 1, 0.5); }";
    assert_eq!(for_naga(text), (text.to_owned(), SourceMap::default()));
}

#[test]
fn swizzles_are_assigned() {
    check(
        "@compute @workgroup_size(1) fn main() {
             var v = vec4f(1, 2, 3, 4);
             v.xy = v.yx; v.wzy.xy += vec2(10, 20); (v).rg[1] = 7;
             let p = &v; p.xw *= 2; (v.xyz).zy = vec2(v.z--1, v.y);
             for (var i = 0; i < 4; i++) { out[i] = v[i]; }
         }",
        &[4.0, 7.0, 24.0, 28.0],
    );
}

#[test]
fn functions_take_pointers_into_buffers_and_workgroup_memory() {
    check(
        "var<workgroup> tile: array<array<f32, 2>, 2>;
         fn add(p: ptr<workgroup, f32>, tile: f32) { *p += tile; }
         fn row(p: ptr<workgroup, array<f32, 2>>, x: f32) { add(&p[0], x); let q = &(*p)[1]; add(q, 2 * x); }
         fn put(out: ptr<storage, f32, read_write>, from_tile: ptr<workgroup, f32>) { *out = *from_tile; }
         @compute @workgroup_size(1) fn main() {
             var i = 0; let first = &tile[i]; i++;
             row(first, 1); row(&tile[i], 10); add(&tile[0][1], 100);
             for (var k = 0; k < 4; k++) { put(&out[k], &tile[k / 2][k % 2]); }
         }",
        &[1.0, 102.0, 10.0, 20.0],
    );
}

#[test]
fn functions_take_storage_textures() {
    check(
        "@group(0) @binding(1) var image: texture_storage_2d<r32float, read_write>;
         fn paint(t: texture_storage_2d<r32float, read_write>) { textureStore(t, vec2(1), vec4(5)); }
         @compute @workgroup_size(1) fn main() { let t = image; paint(t); out[0] = textureLoad(image, vec2(1)).x; }",
        &[5.0],
    );
}

#[test]
fn linear_indices_count_with_x_fastest() {
    check(
        "//! dispatch 2 2
         struct In { @builtin(global_invocation_index) index: u32, @builtin(num_workgroups) groups: vec3u }
         @compute @workgroup_size(2) fn main(in: In, @builtin(workgroup_index) group: u32) {
             out[in.index] = f32(group + 10 * in.groups.y);
         }",
        &[20.0, 20.0, 21.0, 21.0, 22.0, 22.0, 23.0, 23.0],
    );
}

#[test]
fn subgroups_work_in_groups_of_two_dimensions() {
    check(
        "//! wave 4
         enable subgroups; requires subgroup_id;
         @compute @workgroup_size(2, 3) fn main(
             @builtin(local_invocation_index) i: u32, @builtin(subgroup_id) wave: u32, @builtin(subgroup_invocation_id) lane: u32,
         ) {
             out[i] = f32(1000 * subgroupBroadcast(i, 1) + 100 * u32(subgroupElect()) + 10 * wave + lane);
         }",
        &[1100.0, 1001.0, 1002.0, 1003.0, 5110.0, 5011.0],
    );
}

#[test]
fn constants_use_every_function_that_naga_leaves_for_run_time() {
    for (expression, expected) in [
        ("mix(1, 3, 0.25)", 1.5),
        ("mix(vec2f(0, 2), vec2(4), mix(0, 1, HALF)).y", 3.0),
        ("smoothstep(0, 4, 1)", 0.15625),
        ("bitcast<f32>(0xc0200000)", -2.5),
        ("bitcast<u32>(1.0) >> 23", 127.0),
        ("transpose(mat2x3(1, 2, 3, 4, 5, 6))[2].x", 3.0),
        ("determinant(mat3x3f(2, 0, 1, 1, 3, 2, 1, 1, 4))", 18.0),
        ("pack4x8unorm(vec4(1, 0.2, 0, 0))", 13311.0),
        ("pack4xI8Clamp(vec4(-200, 1, 0, 0))", 384.0),
        ("pack4xU8(vec4u(257, 0, 0, 0))", 1.0),
        ("unpack2x16float(0xc0003c00u).y", -2.0),
        ("unpack4xI8(0xff00).y", -1.0),
        ("extractBits(-16, 3, 2)", -2.0),
        ("insertBits(0xffu, 2u, 4, 4)", 47.0),
        ("ldexp(3.0, 2)", 12.0),
        ("quantizeToF16(2049.0)", 2048.0),
        ("reflect(vec2(1, -2), vec2(0, 1)).y", 2.0),
        ("refract(vec2(0, -1), vec2(0, 1), HALF).y", -1.0),
        ("faceForward(vec2(3), vec2(1), vec2(1)).x", -3.0),
    ] {
        let main = format!("const local = {expression}; out[0] = f32(K); out[1] = f32(local);");
        let code = format!(
            "const K = {expression}; const HALF = 0.5; @compute @workgroup_size(1) fn main() {{ {main} }}"
        );
        check(&code, &[expected; 2]);
    }
}

#[test]
fn a_function_may_end_in_a_loop() {
    check(
        "fn next(x: f32) -> f32 { var n = x; loop { n += 4; if n > 9 { return n; } } }
         @compute @workgroup_size(1) fn main() { out[0] = next(smoothstep(0.0, 1.0, 2.0)); }",
        &[13.0],
    );
}

#[test]
fn uniforms_may_be_packed_tightly() {
    let code = "//! set u.a 1 2 3\n//! set u.inner.x 4\n//! set u.m 5 6 7 8
        struct Inner { x: f32 } struct U { a: array<f32, 3>, inner: Inner, m: mat2x2f }
        @group(0) @binding(1) var<uniform> u: U;
        @compute @workgroup_size(1) fn main() { out = array(u.a[2], u.inner.x, u.m[1].x); }";
    check(code, &[3.0, 4.0, 7.0]);
    let stand_in = "var<private> out: array<f32, 3>;";
    let unpacked = for_naga(&(code.replace("//!", "//") + stand_in)).0.replace(stand_in, "");
    check(
        &format!("//! set threadlens_words_u 0 0 1077936128 1082130432 0 0 1088421888\n{unpacked}"),
        &[3.0, 4.0, 7.0],
    );
}

#[test]
fn immediate_data_is_a_uniform() {
    let text = "//! set k 3\nvar<immediate> k: f32; @group(0) @binding(0) var<storage, read_write> out: f32;
        @compute @workgroup_size(1) fn main() { out = k; }";
    assert_eq!(output(text, &[Inputs::at_frame(0)]), [3.0]);
}

#[test]
fn spans_survive_the_rewrites() {
    let text = "enable subgroups; var<workgroup> tile: vec2f;
        fn set_all(p: ptr<workgroup, vec2f>) { let marker = 2.0; p.yx = vec2(marker); }
        @compute @workgroup_size(1) fn main() { set_all(&tile); }";
    let lowered = lower(&translation(text)).unwrap();
    let variables = assist::variables(&lowered.wgsl);
    assert_eq!(
        variables.iter().map(|variable| variable.name.as_str()).collect::<Vec<_>>(),
        ["tile", "p", "marker"]
    );
    let written = text.find("marker").map(|start| Span::new(start, start + 6));
    assert_eq!(lowered.source_map.source(variables[2].declaration), written);
    assert_eq!(at(&lowered.wgsl, lowered.carry(written.unwrap()).unwrap()), "marker");
}
