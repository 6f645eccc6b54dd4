//! Runs that are stopped, and code that is refused.

use threadlens_cpu::{Cpu, Status};
use threadlens_plan::{Assets, Finding, FindingKind, Inputs, Sketch, sketch};

use crate::harness::{Built, repository, run_frame};

/// The body begins on line 3.
fn kernel(groups: u32, body: &str) -> Built {
    Built::new(&format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<atomic<u32>, 4>;
        @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{\n{body}\n}}\n//! dispatch {groups}\n"
    ))
}

fn stop(built: &Built) -> (Finding, usize) {
    let finding = *run_frame(&mut built.cpu(), 0).unwrap_err();
    let line = built.line(finding.spans[0]);
    (finding, line)
}

#[test]
fn an_endless_loop_is_found_among_loops_that_end() {
    let built = kernel(
        9,
        "for (var a = 0; a < 3; a++) {
            var n = 0u;
            while id.x == 300 && n != 1 {
                for (var b = 0; b < 100; b++) { n += 2; }
            }
        }",
    );
    let (finding, line) = stop(&built);
    assert_eq!((finding.kind, line), (FindingKind::EndlessLoop, 5));
    assert_eq!((finding.threads[0].thread.group, finding.threads[0].thread.local), ([4, 0, 0], [44, 0, 0]));
    let mended = Sketch::parse(sketch::apply(&built.sketch.text, &finding.fix.unwrap().edits));
    assert!(mended.text.contains("//! budget 10\n"));
}

#[test]
fn an_endless_loop_with_a_barrier_is_stopped() {
    let (finding, line) = stop(&kernel(1, "var n = 0u;\nwhile n != 1 { n += 2; workgroupBarrier(); }"));
    assert_eq!((finding.kind, line), (FindingKind::EndlessLoop, 4));
}

#[test]
fn long_work_goes_on_while_threads_finish_or_the_budget_allows() {
    // Most lanes are idle, so each turn is charged several times what it costs, which keeps the test short.
    let work = |turns: u32| {
        format!("for (var n = 0; n < {turns}; n++) {{ if id.x % 16 == 0 {{ atomicAdd(&data[0], 1); }} }}")
    };
    assert_eq!(run_frame(&mut kernel(64, &work(120_000)).cpu(), 0), Ok(()));
    assert_eq!(stop(&kernel(4, &work(2_000_000))).0.kind, FindingKind::EndlessLoop);
    assert_eq!(run_frame(&mut kernel(4, &(work(2_000_000) + "\n//! budget 10")).cpu(), 0), Ok(()));
}

#[test]
fn waiting_for_a_later_group_is_called_unportable() {
    let (finding, line) =
        stop(&kernel(2, "if id.x == 64 { atomicStore(&data[0], 1); }\nwhile atomicLoad(&data[0]) == 0 {}"));
    assert_eq!((finding.kind, line), (FindingKind::EndlessLoop, 4));
    assert!(finding.message.contains("not portable"), "{}", finding.message);
}

#[test]
fn a_slice_ends_inside_a_long_group() {
    let mut cpu = kernel(1, "for (var n = 0; n < 100000; n++) { atomicAdd(&data[0], 1); }").cpu();
    cpu.start_frame(&Inputs::at_frame(0));
    assert_eq!(cpu.run(Cpu::WORK_A_MILLISECOND), Ok(Status::Running));
    let count: u32 = bytemuck::pod_read_unaligned(&cpu.read(0)[..4]);
    assert!((64..64 * 50_000).contains(&count), "{count}");
    cpu.cancel();
    assert_eq!(cpu.run(1), Ok(Status::Finished));
}

#[test]
fn a_barrier_that_part_of_a_group_reaches_stops_the_run() {
    let built = Built::new(
        &std::fs::read_to_string(repository().join("tests/cases/return_before_barrier.wgsl")).unwrap(),
    );
    let (finding, line) = stop(&built);
    assert_eq!((finding.kind, line), (FindingKind::DivergentBarrier, 13));
    assert!(
        finding.message.starts_with("Only 36 of the 64 threads in group (1, 0, 0)"),
        "{}",
        finding.message
    );

    let apart =
        kernel(1, "if id.x < 32 { workgroupBarrier(); } else { workgroupBarrier(); }\n//! order reverse");
    assert_eq!(stop(&apart).0.kind, FindingKind::DivergentBarrier);
}

#[test]
fn absurd_indirect_counts_stop_the_run() {
    let built = Built::new(
        "//! dispatch indirect counts\n//! fill counts values 70000 1 1
        @group(0) @binding(0) var<storage> counts: array<u32, 3>;
        @group(0) @binding(1) var<storage, read_write> out: u32;
        @compute @workgroup_size(1) fn main() { out = 1; }",
    );
    assert_eq!((stop(&built).0.kind, stop(&built).1), (FindingKind::Limit, 1));
}

#[test]
fn code_that_would_explode_is_refused() {
    let chain = |calls: &str, depth: u32| {
        let link = |n: u32| format!("fn f{}() {{ {} }}\n", n + 1, calls.replace('#', &n.to_string()));
        format!(
            "fn f0() {{}}\n{}@compute @workgroup_size(1) fn main() {{ f{depth}(); }}",
            (0..depth).map(link).collect::<String>()
        )
    };
    let huge = |length: u32, threads: u32| {
        format!(
            "@group(0) @binding(0) var<storage, read_write> n: u32;
            @compute @workgroup_size({threads}) fn main(@builtin(local_invocation_index) i: u32) {{
                var a: array<u32, {length}>; a[i] = 1; n = a[n];
            }}"
        )
    };
    for text in
        [chain("f#(); f#();", 40), chain("{ { f#(); } }", 200), huge(100_000_000, 1), huge(500_000, 256)]
    {
        let built = Built::new(&text);
        let refusal = Cpu::new(built.code(), &built.plan, &Assets::new()).err().unwrap();
        assert_eq!(refusal[0].kind, FindingKind::Limit);
    }
}
