use threadlens_plan::sketch::apply;
use threadlens_plan::{FindingKind, Halt, ReportBinding, Route, Sketch};

use crate::{Rig, one_thread};

/// The guards of a software device, and those of a real one.
fn rigs() -> [Rig; 2] {
    [true, false].map(|is_software| {
        let mut rig = Rig::new();
        rig.device.is_software = is_software;
        rig
    })
}

/// `zero` is a uniform, so that no compiler knows it.
fn kernel(groups: &str, declarations: &str, body: &str) -> String {
    format!(
        "//! dispatch {groups}\n//! size out 64\n//! set zero 0
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@group(0) @binding(1) var<uniform> zero: u32;
{declarations}
@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) i: u32) {{
var n = i;
{body}
out[i] = n;
}}"
    )
}

/// The sketch must be stopped on the line marked `// this`.
fn check_stopped(text: &str) {
    for mut rig in rigs() {
        rig.load(text, false);
        let (finding, line) = rig.stop();
        assert_eq!(finding.kind, FindingKind::EndlessLoop);
        assert!(line.ends_with("// this"), "blamed `{line}` in\n{text}");
    }
}

fn check_result(text: &str, expected: impl Fn(u32) -> u32) {
    for mut rig in rigs() {
        rig.load(text, false);
        rig.run(1);
        assert_eq!(rig.words("out")[..64], (0..64).map(&expected).collect::<Vec<_>>());
    }
}

#[test]
fn every_kind_of_endless_loop_is_stopped() {
    for body in [
        "while zero == 0 { n++; } // this",
        "for (;;) { if zero > 0 { break; } continue; } // this",
        "loop { n++; continuing { break if zero > 0; } } // this",
        "for (var k = 10u; k >= 0; k--) { n += k; } // this",
        "for (var k = 0; k < 10; k++) { k = i32(zero); } // this",
        "for (var k = 0; k < 10; k++) { let p = &k; *p = i32(zero); } // this",
        "for (var k = 1; k != 10; k += 2) { n++; } // this",
        "for (var x = 1.0; x < 2; x += 1e-9) { n++; } // this",
        "for (var k = 0; k < 10; k *= 2) { n++; } // this",
        "if id.x == 77 && id.y == 3 { while zero == 0 { n++; } } // this",
    ] {
        check_stopped(&kernel("16 16", "", body));
    }
}

#[test]
fn the_loop_that_does_not_end_is_the_one_blamed() {
    let finite = "for (var k = 0u; k < zero + 100; k++) {";
    let spin = "fn spin(x: u32) -> u32 { var n = x;\nloop { n++; if zero > 0 { return n; } } // this\n}";
    let count = format!("fn count(x: u32) -> u32 {{ var n = x;\n{finite} n++; }}\nreturn n; }}");
    check_stopped(&kernel("4", "", &format!("while zero == 0 {{ // this\n{finite} n++; }}\n}}")));
    check_stopped(&kernel("4", "", &format!("{finite}\nwhile zero == 0 {{ n++; }} // this\n}}")));
    check_stopped(&kernel(
        "4",
        "",
        &format!("{finite} n++; }}\nwhile zero == 0 {{ n++; }} // this\n{finite} n++; }}"),
    ));
    check_stopped(&kernel("4", spin, &format!("{finite} n = spin(n); }}")));
    check_stopped(&kernel("4", &count, "while zero == 0 { n = count(n); } // this"));
}

#[test]
fn endless_loops_around_and_between_barriers_are_stopped() {
    let wait = "fn wait() {\nwhile zero == 0 { workgroupBarrier(); } // this\n}";
    check_stopped(&kernel("16 16", "", "while zero == 0 { workgroupBarrier(); } // this"));
    check_stopped(&kernel("16 16", wait, "while zero == 0 { wait(); }"));
    check_stopped(&kernel(
        "16 16",
        "",
        "workgroupBarrier();\nwhile zero == 0 { n++; } // this\nworkgroupBarrier();",
    ));
    check_stopped(&kernel(
        "16 16",
        "",
        "for (var k = 0u; k < zero + 9; k++) { workgroupBarrier();\nwhile i == 5 + zero { n++; } // this\n}",
    ));
}

#[test]
fn sixteen_million_threads_are_stopped_whether_endless_or_just_too_long() {
    check_stopped(&kernel("512 512", "", "while zero == 0 { n++; } // this"));
    check_stopped(&kernel("512 512", "", "for (var k = 0u; k < 100000; k++) { n = n * n + k; } // this"));
}

#[test]
fn a_kernel_with_every_storage_buffer_taken_is_guarded() {
    let buffers: String =
        (1..8).map(|n| format!("@group(1) @binding({n}) var<storage> b{n}: u32;")).collect();
    let text = |limit| {
        kernel("4", &buffers, &format!("while b1 + b2 + b3 + b4 + b5 + b6 + b7 + {limit} {{ n++; }} // this"))
    };
    assert_eq!(Rig::new().fit(&text("n < 100")).1.kernels[0].report, Some(ReportBinding::Texture));
    check_result(&text("n < 100"), |_| 100);
    check_stopped(&text("zero == 0"));
}

#[test]
fn one_thread_of_many_may_sum_a_million_values() {
    let data =
        "//! size data 1048576\n//! fill data index\n@group(0) @binding(2) var<storage> data: array<u32>;";
    let body =
        "if any(id != vec3u()) { return; }\nfor (var k = 0u; k < arrayLength(&data); k++) { n += data[k]; }";
    let sum = (0..1 << 20).fold(0u32, u32::wrapping_add);
    check_result(&kernel("128 128", data, body), |i| if i == 0 { sum } else { 0 });
}

#[test]
fn deep_nests_and_calls_do_not_shrink_an_honest_budget() {
    let over = |name: &str, count: u32| format!("for (var {name} = 0u; {name} < zero + {count}; {name}++)");
    let trace = format!(
        "fn trace() -> u32 {{ var n = 0u; {} {{ {} {{ n++; }} }} return n; }}",
        over("a", 5),
        over("b", 300)
    );
    let body = format!("{} {{ {} {{ n += trace(); }} }}", over("c", 2), over("d", 40));
    check_result(&kernel("4 4", &trace, &body), |i| i + 5 * 300 * 2 * 40);
}

#[test]
fn loops_that_barriers_depend_on_keep_their_meaning() {
    let declarations = "var<workgroup> tile: array<u32, 64>;
fn levels(size: u32) -> u32 { var n = 0u; while (1u << n) < size { n++; } return n; }
fn total(i: u32) { for (var level = 0u; level < levels(64 + zero); level++) {
  workgroupBarrier(); let other = tile[i ^ (1u << level)]; workgroupBarrier(); tile[i] += other; } }";
    let body = "for (var round = zero; round < 2; round++) { var own = 0u; while own < i { own++; } tile[i] = own; total(i); n += tile[i]; }";
    check_result(&kernel("2", declarations, body), |i| i + 2 * (63 * 64 / 2));
}

#[test]
fn the_fix_raises_the_budget_without_a_new_pipeline() {
    let text =
        one_thread(1, "", "var n = 1u;\nfor (var k = 0u; k < 20000000; k++) { n = n * 3 + k; }\nout[0] = n;");
    let mut rig = Rig::new();
    rig.load(&text, false);
    let ((finding, _), builds) = (rig.stop(), rig.gpu.builds());
    assert!(matches!(rig.step(), Err(Halt::Stopped(_))));
    rig.load(&apply(&text, &finding.fix.unwrap().edits), true);
    rig.run(1);
    assert_eq!(rig.words("out"), [(0..20_000_000).fold(1u32, |n, k| n.wrapping_mul(3).wrapping_add(k))]);
    assert_eq!(rig.gpu.builds(), builds);
}

#[test]
fn counting_loops_keep_their_meaning_across_rations() {
    for (body, expected) in [
        ("for (var k = -5; k <= 300000 + i32(zero); k++) { n += 1; }", 300_006),
        (
            "for (var k = 7u; k < 4000000000; k += 1) { if k == 250007 { break; } if k % 2 == 0 { continue; } n++; }",
            125_000,
        ),
        (
            "for (var j = 0u; j < 100000; j++) { for (var k = 0u; k < 9 + zero; k++) { if k == j % 2 { break; } n++; } }",
            50_000,
        ),
        ("let min = 5u; for (var k = 0u; k < zero + min; k++) { n++; }", 5),
    ] {
        check_result(&kernel("1", "", body), |i| i + expected);
    }
    check_stopped(&kernel("1", "", "for (var k = 0u; k <= zero - 1; k++) { n = n * n + k; } // this"));
}

#[test]
fn small_loops_get_no_guard() {
    let rig = Rig::new();
    for body in [
        "",
        "for (var k = 0; k < 64; k++) { n++; }",
        "for (var y = -R; y <= R; y++) { for (var x = -R; x <= R; x += 1) { n++; } }",
        "for (var s = 128u; s > 0; s >>= 1) { workgroupBarrier(); }",
        "for (var s = 1u; n > 3 && s < u32(R) * 100; s = s * 2) { n--; }",
        "for (var t = 0.0; t < 1.0; t += 0.05) { n++; }",
    ] {
        assert_eq!(rig.fit(&kernel("512 512", "const R = 2 + 1;", body)).1.guarded, None, "{body}");
    }
}

#[test]
fn guards_survive_the_users_own_names_and_spacing() {
    let own = "fn min(a: vec2f) -> f32 { return a.x; }\nconst floor = 3u;
@vertex fn corner() -> @builtin(position) vec4f { return vec4f(f32(find(1))); }
fn find(x: u32)->u32{var n=x;loop{if n>99{return n;}n++;}}";
    check_result(
        &kernel("1", own, "while n<5{while n<4{n++;}n++;}while n<6{n++;}n=find(n)+floor+u32(min(vec2(1)));"),
        |_| 104,
    );
}

#[test]
fn a_huge_launch_of_unguarded_code_is_refused_until_the_budget_is_raised() {
    let heavy = kernel("8192 8192", "", "for (var k = 0; k < 200; k++) { n = n * 3 + (n >> 5); }");
    for rig in rigs() {
        let build = |text: &str| {
            let sketch = Sketch::parse(text);
            threadlens_wgsl::build(&sketch, threadlens_wgsl::translate(&sketch), Some(&rig.device), &[])
        };
        let refused = build(&heavy);
        assert_eq!((refused.route, refused.findings[0].kind), (Route::Nowhere, FindingKind::Limit));
        assert!(
            refused.findings[0].message.starts_with("4,294,967,296 threads")
                && refused.findings[0].fix.is_some()
        );
        assert!(matches!(build(&format!("//! budget 1000\n{heavy}")).route, Route::Gpu(_)));
    }
}
