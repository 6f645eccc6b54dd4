//! Each kind of finding, on mistakes and on correct code that looks like them.

use threadlens_inspect::Checker;
use threadlens_plan::inspection::Progress;
use threadlens_plan::{FindingKind, Inputs};

use crate::harness::*;

/// Compares all of the checker's findings with lines such as "warning race 4".
#[track_caller]
fn expect(text: &str, expected: &[&str]) -> Vec<String> {
    let found = checked(text).findings;
    let brief = found.iter().map(|finding| {
        format!("{} {} {}", finding.severity.word(), kind_word(finding.kind), finding.count.unwrap_or(0))
    });
    assert_eq!(brief.collect::<Vec<_>>(), expected, "{found:?}");
    found.into_iter().map(|finding| finding.message).collect()
}

/// `i` is the global index and `t` the local one, in groups of 16.
fn wgsl(head: &str, body: &str) -> String {
    let head = head
        .replace("buffer0", "@group(0) @binding(0) var<storage, read_write>")
        .replace("buffer1", "@group(0) @binding(1) var<storage, read_write>");
    format!(
        "{head}\n@compute @workgroup_size(16)\nfn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {{\n  let i = id.x;\n  {body}\n}}"
    )
}

fn image(settings: &str, body: &str) -> String {
    format!(
        "{settings}\n@group(0) @binding(0) var image: texture_storage_2d<rgba16float, write>;\n\
         @compute @workgroup_size(8, 8)\nfn main(@builtin(global_invocation_id) id: vec3u) {{\n  {body}\n}}"
    )
}

fn hlsl(head: &str, body: &str) -> String {
    format!(
        "#pragma kernel Main\n{head}\n[numthreads(16, 1, 1)]\nvoid Main(uint i : SV_DispatchThreadID, uint t : SV_GroupIndex) {{\n  {body}\n}}"
    )
}

#[test]
fn a_barrier_of_the_wrong_kind_is_named_and_mended() {
    let text = wgsl(
        "//! dispatch 1\nbuffer0 a: array<u32, 16>; buffer1 b: array<u32, 16>;",
        "a[i] = i;\n  workgroupBarrier();\n  b[i] = a[15 - i];",
    );
    let messages = expect(&text, &["warning race 16"]);
    assert!(
        messages[0].contains("The barrier on line 7 does not order buffers: use `storageBarrier()`."),
        "{messages:?}"
    );
    expect(&fixed(&text, &findings(&text)[0]), &[]);
}

#[test]
fn no_barrier_orders_two_groups() {
    let text = wgsl(
        "//! dispatch 2\nbuffer0 a: array<u32, 32>; buffer1 b: array<u32, 32>;",
        "a[i] = i;\n  storageBarrier();\n  b[i] = a[31 - i];",
    );
    assert!(expect(&text, &["warning race 32"])[0].contains("No barrier reaches across groups"));
}

#[test]
fn a_shared_scalar_races_and_equal_values_are_a_note() {
    let head = "//! dispatch 1\nbuffer0 out: array<u32, 16>; var<workgroup> flag: u32;";
    expect(&wgsl(head, "if (t == 0) { flag = 7; }\n  out[i] = flag;"), &["warning race 1"]);
    expect(&wgsl(head, "flag = 7; workgroupBarrier(); out[i] = flag;"), &["note race 1"]);
    expect(&wgsl(head, "if (t == 0) { flag = 7; }\n  out[i] = workgroupUniformLoad(&flag);"), &[]);
}

#[test]
fn threads_may_share_an_element_by_its_fields() {
    let head = "//! dispatch 1\nstruct P { a: f32, b: vec3f }\nbuffer0 p: array<P, 8>;";
    expect(&wgsl(head, "if (i % 2 == 0) { p[i / 2].a = 1; } else { p[i / 2].b = vec3f(2); }"), &[]);
    let messages = expect(
        &wgsl(head, "if (i % 2 == 0) { p[i / 2] = P(); } else { p[i / 2].b.y = 2; }"),
        &["warning race 8"],
    );
    assert!(messages[0].contains("`p[0].b.y`"), "{messages:?}");
}

#[test]
fn a_field_that_is_only_carried_along_does_not_race() {
    let head = "//! dispatch 2\nstruct P { at: vec3f, force: f32 }\nbuffer0 p: array<P, 32>;";
    let update = |field: &str| {
        format!(
            "var own = p[i]; for (var k = 0; k < 32; k++) {{ let other = p[k]; own.force += other.{field}; }}\n  p[i] = own;"
        )
    };
    expect(&wgsl(head, &update("at.x")), &[]);
    expect(&wgsl(head, &update("force")), &["warning race 32"]);
    expect(&wgsl(head, "var own = p[31 - i]; own.force = 1;\n  p[i] = own;"), &["warning race 32"]);
    let head =
        "//! dispatch 2\n//! size B 32\nstruct Boid { float3 at; int mates; }; RWStructuredBuffer<Boid> B;";
    expect(
        &hlsl(
            head,
            "for (int k = 0; k < 32; k++) { Boid other = B[k]; if (other.at.y < 1) B[i].mates += 1; }",
        ),
        &[],
    );
}

#[test]
fn an_update_over_two_lines_is_lost_too() {
    let text = wgsl("//! dispatch 1\nbuffer0 sum: u32;", "let old = sum;\n  sum = old + i;");
    let messages = expect(&text, &["warning race 1", "warning race 1"]);
    assert!(messages.iter().all(|message| message.contains("Updates get lost")), "{messages:?}");
}

#[test]
fn no_barrier_is_offered_where_not_all_threads_would_reach_it() {
    let head = "//! dispatch 1\nbuffer0 out: array<u32, 16>; var<workgroup> tile: array<u32, 16>;";
    for body in [
        "if (i > 20) { return; }\n  tile[t] = i;\n  out[i] = tile[15 - t];",
        "if (i < 20) {\n  tile[t] = i;\n  out[i] = tile[15 - t]; }",
    ] {
        let found = findings(&wgsl(head, body));
        assert_eq!((found[0].kind, &found[0].fix), (FindingKind::Race, &None));
    }
}

#[test]
fn an_atomic_races_with_a_plain_access() {
    let head = "//! dispatch 1\n//! size Out 16\nRWStructuredBuffer<uint> Out; groupshared uint total;";
    let start = "if (t == 0) total = 0;\n  GroupMemoryBarrierWithGroupSync();\n  InterlockedAdd(total, 1);\n";
    expect(&hlsl(head, &format!("{start}  Out[i] = total;")), &["warning race 1"]);
    expect(&hlsl(head, &format!("{start}  GroupMemoryBarrierWithGroupSync();\n  Out[i] = total;")), &[]);
}

#[test]
fn atomics_race_only_where_they_work_in_phases() {
    let head = "//! dispatch 1\nbuffer0 out: array<u32, 16>; var<workgroup> sum: atomic<u32>;";
    expect(&wgsl(head, "atomicAdd(&sum, i);\n  out[i] = atomicLoad(&sum);"), &["warning race 1"]);
    expect(
        &wgsl(head, "if (t == 0) { atomicStore(&sum, 5); }\n  out[i] = atomicAdd(&sum, 1);"),
        &["warning race 1"],
    );
    for body in [
        "atomicStore(&sum, 0); workgroupBarrier(); atomicAdd(&sum, 1); workgroupBarrier(); out[i] = atomicLoad(&sum);",
        "if (i > atomicLoad(&sum)) { atomicMax(&sum, i); } out[i] = 1;",
        "atomicAdd(&sum, 1); while (atomicLoad(&sum) < 16) {} out[i] = 1;",
        "atomicAdd(&sum, 1); var old = atomicLoad(&sum); out[i] = atomicCompareExchangeWeak(&sum, old, 3).old_value;",
    ] {
        expect(&wgsl(head, body), &[]);
    }
}

#[test]
fn a_fence_and_then_a_sync_order_device_memory() {
    let head = "//! dispatch 1\n//! size A 16\n//! size B 16\nRWStructuredBuffer<uint> A; RWStructuredBuffer<uint> B;";
    let with = |barriers| hlsl(head, &format!("A[i] = i;\n  {barriers}\n  B[i] = A[15 - i];"));
    expect(&with("GroupMemoryBarrierWithGroupSync();"), &["warning race 16"]);
    expect(&with("DeviceMemoryBarrier(); GroupMemoryBarrierWithGroupSync();"), &[]);
}

#[test]
fn groupshared_memory_must_be_written_before_it_is_read() {
    let head = "//! dispatch 2\n//! size Out 32\nRWStructuredBuffer<uint> Out; groupshared uint tile[16];";
    let half = "if (t < 12) tile[t] = t;\n  GroupMemoryBarrierWithGroupSync();\n  Out[i] = tile[15 - t];";
    expect(&hlsl(head, half), &["warning uninitialised 8"]);
    expect(&hlsl(head, "tile[t] += 1;\n  Out[i] = tile[t];"), &["warning uninitialised 32"]);
    let count = "InterlockedAdd(tile[0], 1);\n  GroupMemoryBarrierWithGroupSync();\n  Out[i] = tile[0];";
    expect(&hlsl(head, count), &["warning uninitialised 32"]);
    expect(
        &wgsl(
            "//! dispatch 1\nbuffer0 out: array<u32, 16>; var<workgroup> tile: array<u32, 16>;",
            "out[i] = tile[t];",
        ),
        &[],
    );
}

#[test]
fn spare_threads_get_a_note_only_where_the_language_defines_their_access() {
    let store = "textureStore(image, id.xy, vec4f(1));";
    expect(&image("//! size image 10 8\n//! dispatch 2 1", store), &["note out-of-bounds 48"]);
    expect(&image("//! size image 10 8\n//! dispatch 3 1", store), &["warning out-of-bounds 112"]);
    let head = "//! dispatch 2\n//! size Out 20\nRWStructuredBuffer<uint> Out;";
    expect(&hlsl(head, "Out[i] = i;"), &["note out-of-bounds 12"]);
    expect(&hlsl(head, "Out[i + 1] = i;"), &["warning out-of-bounds 13", "warning uncovered 1"]);
}

#[test]
fn shared_and_local_arrays_have_bounds_too() {
    let head = "//! dispatch 2\nbuffer0 out: array<u32, 32>; var<workgroup> tile: array<u32, 16>;";
    expect(&wgsl(head, "tile[i] = 1; out[i] = 1;"), &["warning out-of-bounds 16"]);
    expect(&wgsl(head, "var own: array<u32, 15>; out[i] = own[t];"), &["warning out-of-bounds 2"]);
    let messages = expect(&wgsl(head, "out[i] = tile[i32(t) - 1];"), &["warning out-of-bounds 2"]);
    assert!(messages[0].contains("Thread 0 uses index -1, and the last is 15."), "{messages:?}");
}

#[test]
fn what_follows_only_from_a_guess_is_a_note() {
    let messages = expect(
        &wgsl("//! dispatch 4097\nbuffer0 out: array<u32>;", "out[i] = i;"),
        &["note out-of-bounds 16"],
    );
    assert!(messages[0].ends_with("because the size of `out` is a guess."));
    let head = "//! dispatch 1\nbuffer0 out: array<f32, 16>; struct U { step: u32, scale: f32 } @group(0) @binding(2) var<uniform> u: U;";
    expect(&wgsl(head, "out[i * u.step] = f32(i);"), &["note race 1", "note uncovered 15"]);
    expect(&wgsl(head, "let by = u.scale; out[i] = 1 / by;"), &["note not-finite 16"]);
    expect(&wgsl(&format!("//! set scale 0\n{head}"), "out[i] = 1 / u.scale;"), &["warning not-finite 16"]);
    expect(
        &wgsl(head, "out[i / 2] = f32(i) * u.scale + f32(i);"),
        &["warning race 8", "warning uncovered 8"],
    );
    let head = "//! dispatch 1\nbuffer0 out: array<u32, 16>; buffer1 order: array<u32, 16>;";
    expect(&wgsl(head, "out[order[i]] = i;"), &["note race 1", "note uncovered 15"]);
    expect(&wgsl(head, "out[order[i]] += 1;"), &["warning race 1", "note uncovered 15"]);
}

#[test]
fn a_launch_that_is_too_small_gets_its_sums() {
    let text = image("//! size image 100 64\n//! dispatch 12 8", "textureStore(image, id.xy, vec4f(1));");
    assert_eq!(
        expect(&text, &["warning uncovered 256"]),
        ["256 texels of `image` are never written: 12 × 8 = 96 columns of 100. Dispatch 13 × 8 groups."]
    );
    let flipped = image(
        "//! size image 16 20\n//! dispatch 2 2",
        "textureStore(image, vec2u(id.x, 19 - id.y), vec4f(1));",
    );
    assert!(expect(&flipped, &["warning uncovered 64"])[0].ends_with("Dispatch 2 × 3 groups."));
    let flat = image(
        "//! dispatch 2 2\n@group(0) @binding(1) var<storage, read_write> cells: array<u32, 400>;",
        "cells[id.y * 20 + id.x] = 1;",
    );
    assert!(expect(&flat, &["warning uncovered 144"])[0].ends_with("Dispatch 3 × 3 groups."));
    let head = "//! dispatch 3\nbuffer0 out: array<u32, 100>;";
    assert!(
        expect(&wgsl(head, "out[2 * i] = 1; out[2 * i + 1] = 2;"), &["warning uncovered 4"])[0]
            .ends_with("Dispatch 4 groups.")
    );
    expect(&wgsl(head, "out[i] *= 2;"), &["note uncovered 52"]);
}

#[test]
fn sparse_output_gets_no_warning() {
    let head = "//! dispatch 2\nbuffer0 out: array<u32, 128>; buffer1 count: atomic<u32>;";
    for body in [
        "out[4 * i] = 1;",
        "if (t == 0) { out[i / 16] = 1; }",
        "out[atomicAdd(&count, 1)] = i;",
        "for (var k = 2u; k < 4; k++) { out[k * i] = 1; }",
        "out[0] = 1;",
    ] {
        assert!(is_clean(&wgsl(head, body)), "{body}: {:#?}", findings(&wgsl(head, body)));
    }
    let disc = "if (length(vec2f(id.xy) - 8) < 5) { textureStore(image, id.xy, vec4f(1)); }";
    assert!(is_clean(&image("//! size image 16 16\n//! dispatch 2 2", disc)));
}

#[test]
fn unsigned_numbers_may_wrap_on_purpose() {
    let head = "//! dispatch 2\nbuffer0 out: array<u32, 32>;";
    for value in [
        "(i - 1 + 24) % 24",
        "(i - 1) % 32",
        "((i - 5) * 747796405u) % 7",
        "((i - 5) ^ 9) % 7",
        "(i * 2654435761u - 0x9e3779b9u) % 100",
        "min(i - 1, 5) % 3",
    ] {
        expect(&wgsl(head, &format!("out[i] = {value};")), &[]);
    }
    expect(&wgsl(head, "let left = i - 3;\n  out[i] = (left + 1) % 24;"), &["warning unsigned-wrap 2"]);
    let head = "//! dispatch 2\nbuffer0 out: array<u32, 32>; buffer1 a: array<u32, 32>;";
    expect(&wgsl(head, "out[i] = a[i - 1];"), &["warning unsigned-wrap 1", "warning out-of-bounds 1"]);
    expect(&wgsl(head, "out[i] = 0; if (i > 0 && a[i - 1] == 0) { out[i] = 1; }"), &[]);
}

#[test]
fn stored_nans_and_infinities_are_counted() {
    let text = image(
        "//! size image 8 8\n//! dispatch 1",
        "textureStore(image, id.xy, vec4f(normalize(vec2f(id.xy)), 1 / f32(id.x), 1));",
    );
    assert!(expect(&text, &["warning not-finite 10"])[0].contains("thread (0, 0) puts NaN in `image(0, 0)`"));
}

#[test]
fn an_animation_is_checked_for_three_frames_and_says_so() {
    let text = wgsl(
        "//! dispatch 1\n//! set frame frame\nbuffer0 out: array<u32, 16>; @group(0) @binding(2) var<uniform> frame: u32;",
        "out[i] = 1; out[i + frame / 2 * 16] = 2;",
    );
    assert!(expect(&text, &["warning out-of-bounds 16"])[0].ends_with("This first happens in frame 2."));
    assert_eq!(checked(&text).coverage, "Checked frames 0 to 2: 48 threads.");
    let later = threadlens_inspect::check(&subject(&text).resumed([], Inputs::at_frame(1))).unwrap();
    assert_eq!((later.coverage.as_str(), later.findings), ("Checked frame 1: 16 threads.", Vec::new()));
}

#[test]
fn an_unfinished_check_says_how_far_it_got() {
    let mut checker =
        Checker::new(&subject(&image("//! size image 2048 2048", "textureStore(image, id.xy, vec4f(1));")))
            .unwrap();
    assert!(checker.advance());
    let so_far = checker.report();
    assert_eq!((so_far.progress, so_far.findings), (Progress::Running, Vec::new()));
    assert!(so_far.coverage.starts_with("Checking: ") && so_far.coverage.ends_with("% of frame 0 so far."));

    let stopped = checked(&hlsl(
        "//! dispatch 1\nRWStructuredBuffer<uint> Out;",
        "Out[i] = 1; if (Out[i] + t > 8) GroupMemoryBarrierWithGroupSync();",
    ));
    assert_eq!(
        (stopped.progress, stopped.findings[0].kind),
        (Progress::Incomplete, FindingKind::DivergentBarrier)
    );
}
