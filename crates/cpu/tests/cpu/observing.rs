//! What observers are told.

use std::ops::Range;
use std::rc::Rc;

use threadlens_cpu::*;

use crate::harness::{Built, contents, repository, wgsl_files};

/// Writes each event down as a line of text.
struct Log<'a> {
    built: &'a Built,
    info: Rc<DebugInfo>,
    attend: Attend,
    lines: Vec<String>,
    /// Pauses after every event that begins like this.
    pause_at: &'a str,
    is_pausing: bool,
}

impl<'a> Log<'a> {
    fn new(built: &'a Built) -> Self {
        Self {
            built,
            info: Rc::default(),
            attend: Attend::All,
            lines: Vec::new(),
            pause_at: "never",
            is_pausing: false,
        }
    }

    fn note(&mut self, line: String) {
        self.is_pausing |= line.starts_with(self.pause_at);
        self.lines.push(line);
    }

    fn note_at(&mut self, what: &str, at: At, more: String) {
        let line = self.built.line(self.info.sites[at.site].source.unwrap());
        let threads: Vec<_> = at.lanes.iter().map(|lane| at.first_thread + lane).collect();
        self.note(format!("{what} {line} {threads:?} {more}").trim_end().to_owned());
    }

    fn only(&self, kinds: &[&str]) -> Vec<&str> {
        self.lines
            .iter()
            .map(String::as_str)
            .filter(|line| kinds.iter().any(|kind| line.starts_with(kind)))
            .collect()
    }
}

fn picked(values: Lanes, lanes: LaneSet) -> Vec<i32> {
    lanes.iter().map(|lane| values.get(lane) as i32).collect()
}

impl Observer for Log<'_> {
    fn dispatch_began(&mut self, dispatch: &Dispatch) -> Attend {
        self.info = dispatch.info.clone();
        self.attend
    }
    fn group_began(&mut self, group: [u32; 3]) {
        self.note(format!("group {group:?}"));
    }
    fn turn_began(&mut self, waves: Range<u32>) {
        self.note(format!("turn {waves:?}"));
    }
    fn barrier(&mut self, _: SiteId, spaces: Spaces) {
        self.note(format!("barrier workgroup={} storage={}", spaces.workgroup, spaces.storage));
    }
    fn access(&mut self, access: &Access) {
        let values: Vec<_> = access.values.iter().map(|values| picked(values, access.inside)).collect();
        let (what, addresses) = (access.what, picked(access.addresses, access.inside));
        self.note_at(
            "access",
            access.at,
            format!("{:?} {} {addresses:?}+{} {values:?}", what.kind, what.name, what.size),
        );
    }
    fn out_of_range(&mut self, event: &OutOfRange) {
        let all = |columns: Columns| {
            columns.iter().map(|values| picked(values, event.at.lanes)).collect::<Vec<_>>()
        };
        self.note_at(
            "outside",
            event.at,
            format!("{} {:?} of {:?}", event.what.name, all(event.indices), all(event.lengths)),
        );
    }
    fn unsigned_wrap(&mut self, at: At, values: Lanes) {
        self.note_at("wrap", at, format!("{:?}", picked(values, at.lanes)));
    }
    fn statement(&mut self, at: At) {
        self.note_at("statement", at, String::new());
    }
    fn branch(&mut self, at: At, taken: LaneSet) {
        self.note_at("branch", at, format!("{:b}", taken.0));
    }
    fn call(&mut self, at: At) {
        self.note_at("call", at, String::new());
    }
    fn returned(&mut self, at: At) {
        self.note_at("return", at, String::new());
    }
    fn wants_pause(&mut self) -> bool {
        std::mem::take(&mut self.is_pausing)
    }
}

/// The body begins on line 3.
fn kernel(declarations: &str, threads: u32, body: &str) -> Built {
    Built::new(&format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32, 4>; {declarations}
        @compute @workgroup_size({threads}) fn main(@builtin(local_invocation_index) i: u32) {{\n{body}\n}}"
    ))
}

fn events(built: &Built, probes: Probes, kinds: &[&str]) -> Vec<String> {
    let mut log = Log::new(built);
    assert_eq!(built.instrumented(probes).observe(u64::MAX, &mut log), Ok(Status::Finished));
    log.only(kinds).into_iter().map(str::to_owned).collect()
}

#[test]
fn accesses_have_their_lanes_addresses_and_values() {
    let built = kernel(
        "var<workgroup> pairs: array<vec2u, 4>; var<workgroup> total: atomic<u32>;",
        4,
        "if i > 1 { pairs[i] = vec2u(i, 7); }
        workgroupBarrier();
        data[i + 1] = pairs[3].y + atomicAdd(&total, 2);",
    );
    assert_eq!(
        events(&built, Probes::CHECKS, &["access", "outside", "barrier"]),
        [
            "access 3 [2, 3] Store pairs [16, 24]+8 [[2, 3], [7, 7]]",
            "barrier workgroup=true storage=false",
            "access 5 [0, 1, 2, 3] Load pairs [28, 28, 28, 28]+4 [[7, 7, 7, 7]]",
            "access 5 [0, 1, 2, 3] AtomicUpdate total [0, 0, 0, 0]+4 [[2, 4, 6, 8], [0, 2, 4, 6]]",
            "access 5 [0, 1, 2, 3] Store data [4, 8, 12]+4 [[7, 9, 11]]",
            "outside 5 [3] data [[4]] of [[4]]",
        ]
    );
}

#[test]
fn every_kind_of_index_is_checked() {
    let built = kernel(
        "var<workgroup> grid: array<array<u32, 2>, 8>; const table = array(1u, 2u, 3u); \
         @group(0) @binding(1) var image: texture_storage_2d<r32uint, write>;",
        4,
        "var own: array<u32, 3>; own[i] = 1;
        grid[0][i] = table[i];
        let vector = vec3u(i); data[0] = vector[i];
        if i < 3 && own[i] == 1 { textureStore(image, vec2i(i32(i) - 1, 5), vec4u()); }\n//! dispatch 1",
    );
    assert_eq!(
        events(&built, Probes::CHECKS, &["outside"]),
        [
            "outside 3 [3] own [[3]] of [[3]]",
            "outside 4 [3]  [[3]] of [[3]]",
            "outside 4 [2, 3] grid [[2, 3]] of [[2, 2]]",
            "outside 5 [3]  [[3]] of [[3]]",
            "outside 6 [0] image [[-1], [5], [0]] of [[256], [256], [1]]",
        ]
    );
}

#[test]
fn a_wrap_is_reported_only_while_the_value_is_still_below_zero() {
    let built = kernel(
        "fn left(x: u32) -> u32 { if x == 9 { return 0; } return x - 1; }",
        4,
        "data[i] = (i - 1) % 3;
        data[i] = (i - 1) % 4 + (i - 1 + 3) % 3 + ((i - 1) * 5) % 3 + ((i - 1) & 7) % 3 + (i + 0xffffffff) % 3;
        var p = vec2u(i, 5); for (var n = 0; n < 2; n++) { p -= vec2u(1); } data[p.x] = p.y % 3;
        data[left(i)] = 1;
        data[select(i - 1, 0, i == 0)] = 1;",
    );
    assert_eq!(
        events(&built, Probes::CHECKS, &["wrap"]),
        ["wrap 3 [0] [-1]", "wrap 5 [0, 1] [-2, -1]", "wrap 6 [0] [-1]"]
    );
}

#[test]
fn each_statement_of_the_source_is_one_event() {
    let built = kernel(
        "fn twice(x: u32) -> u32 { return 2 * x; }",
        4,
        "let a = twice(i) + 1;
        if a > 3 {
            data[i] = a;
        }
        for (var n = i; n < 1; n++) {
            data[n] += 1;
        }",
    );
    assert_eq!(
        events(&built, Probes::ALL, &["statement", "branch", "call", "return"]),
        [
            "statement 3 [0, 1, 2, 3]",
            "call 3 [0, 1, 2, 3]",
            "statement 1 [0, 1, 2, 3]",
            "return 3 [0, 1, 2, 3]",
            "statement 4 [0, 1, 2, 3]",
            "branch 4 [0, 1, 2, 3] 1100",
            "statement 5 [2, 3]",
            "statement 7 [0, 1, 2, 3]",
            "statement 7 [0, 1, 2, 3]",
            "branch 7 [0, 1, 2, 3] 1",
            "statement 8 [0]",
            "statement 7 [0]",
            "statement 7 [0]",
            "branch 7 [0] 0",
        ]
    );
}

#[test]
fn a_pause_shows_every_thread_of_the_group() {
    let built = kernel(
        "var<private> seed = 5u; var<workgroup> last: u32; fn note(x: u32) { last = x; }",
        8,
        "var pair = vec2(i, 1); seed += i;
        if i % 2 == 1 { let odd = i > 4; note(i * 10); }
        workgroupBarrier();
        data[0] = pair.x;\n//! wave 4\n//! dispatch 1",
    );
    let (mut cpu, mut log) =
        (built.instrumented(Probes::ALL), Log { pause_at: "statement 6", ..Log::new(&built) });
    assert_eq!(cpu.observe(u64::MAX, &mut log), Ok(Status::Paused));
    let value = |name: &str, thread| {
        let id = log.info.variables.iter().position(|variable| &*variable.name == name).unwrap();
        cpu.variable(id, thread).map(|bytes| bytemuck::pod_collect_to_vec::<u8, u32>(&bytes))
    };
    assert_eq!(
        [value("pair", 6), value("seed", 2), value("i", 7)],
        [Some(vec![6, 1]), Some(vec![7]), Some(vec![7])]
    );
    assert_eq!([value("odd", 3), value("odd", 4), value("odd", 5)], [Some(vec![0]), None, Some(vec![1])]);
    assert_eq!([value("x", 5), value("x", 6)], [Some(vec![50]), None]);
    assert_eq!(cpu.shared(0), Some(&70u32.to_le_bytes()[..]));
    assert_eq!(log.only(&["turn"]), ["turn 0..1", "turn 1..2", "turn 0..1"]);

    let snapshot = cpu.clone();
    while cpu.observe(u64::MAX, &mut log) == Ok(Status::Paused) {}
    assert_eq!((cpu.read(0)[0], snapshot.read(0)[0]), (7, 0));
}

#[test]
fn one_group_can_be_run_alone() {
    for order in ["forward", "reverse", "shuffle 3"] {
        let built = Built::new(&format!(
            "//! dispatch 2 2\n//! order {order}
            @group(0) @binding(0) var<storage, read_write> data: array<u32, 4>;
            @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {{ data[id.x + 2 * id.y] = 1; }}"
        ));
        let (mut cpu, mut log) = (
            built.instrumented(Probes::CHECKS),
            Log { attend: Attend::Group([0, 1, 0]), ..Log::new(&built) },
        );
        assert_eq!(cpu.observe(u64::MAX, &mut log), Ok(Status::Finished));
        assert_eq!(log.only(&["group"]), ["group [0, 1, 0]"]);
        assert_eq!(built.numbers(&contents(&cpu), 0), [0.0, 0.0, 1.0, 0.0]);
    }
}

#[test]
fn probes_change_no_result() {
    struct Idle;
    impl Observer for Idle {}
    for path in wgsl_files(&repository().join("tests/kernels")) {
        let built = Built::new(&std::fs::read_to_string(&path).unwrap());
        for probes in [Probes::CHECKS, Probes::ALL] {
            let mut cpu = built.instrumented(probes);
            assert_eq!(cpu.observe(u64::MAX, &mut Idle), Ok(Status::Finished));
            assert!(contents(&cpu) == built.on_cpu(1), "{}", path.display());
        }
    }
}
