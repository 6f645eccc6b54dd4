//! Motions, scopes, masks and shared memory, in WGSL and in HLSL.

use threadlens_inspect::Inspector;
use threadlens_plan::inspection::{Breakpoint, Lane, Motion, Position, Stop};
use threadlens_plan::{Sketch, ThreadRef};

use crate::harness::*;

struct Session {
    inspector: Inspector,
    sketch: Sketch,
    stop: Stop,
}

impl Session {
    fn new(text: &str, thread: ThreadRef) -> Self {
        let mut inspector = inspector(text);
        let stop = ready(|| inspector.debug(Position { thread, step: 0 }, &Motion::Begin(Vec::new()), ""));
        Self { inspector, sketch: Sketch::parse(text), stop }
    }

    /// The line that it arrives at, or 0 at the end.
    fn go(&mut self, motion: Motion) -> u32 {
        self.show(motion, "")
    }

    fn show(&mut self, motion: Motion, shown: &str) -> u32 {
        self.stop = ready(|| self.inspector.debug(self.stop.position, &motion, shown));
        self.stop.span.map_or(0, |span| self.sketch.locate(span.start).line)
    }

    fn resume(&mut self, line: u32, condition: &str) -> u32 {
        self.go(Motion::Continue(vec![Breakpoint { line, condition: condition.to_owned() }]))
    }

    fn variables(&self) -> Vec<String> {
        self.stop
            .variables
            .iter()
            .map(|variable| format!("{}: {} = {}", variable.name, variable.type_name, variable.value))
            .collect()
    }
}

const WGSL: &str = "//! dispatch 2
//! wave 4
@group(0) @binding(0) var<storage, read_write> out: array<u32, 16>;
var<workgroup> tile: array<u32, 8>;
fn square(n: u32) -> u32 {
  let result = n * n;
  return result;
}
@compute @workgroup_size(8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
  var sum = square(id.x) + 1;
  tile[t] = sum;
  workgroupBarrier();
  for (var k = 0u; k < t; k++) {
    let sum = tile[k];
    out[id.x] += sum;
  }
  if (t % 2 == 0 && t > 0) {
    sum = 0;
  }
  out[id.x] += sum;
}";

#[test]
fn steps_go_over_into_out_and_back() {
    let mut session = Session::new(WGSL, thread(1, 1));
    assert_eq!(session.variables(), ["t: u32 = 1", "id: vec3u = (9, 0, 0)"]);
    assert_eq!([session.go(Motion::Into), session.go(Motion::Over)], [6, 7]);
    assert_eq!(
        (session.variables(), &session.stop.stack),
        (vec!["result: u32 = 81".into(), "n: u32 = 9".into()], &vec!["main".into(), "square".into()])
    );
    assert_eq!(session.go(Motion::Out), 12);
    assert_eq!(session.variables()[0], "sum: u32 = 82");
    let forwards: Vec<_> = (0..9).map(|_| session.go(Motion::Over)).collect();
    assert_eq!(forwards, [13, 14, 15, 16, 14, 14, 18, 21, 0]);
    let backwards: Vec<_> = (0..13).map(|_| session.go(Motion::Back)).collect();
    assert_eq!(backwards, [21, 18, 14, 14, 16, 15, 14, 13, 12, 7, 6, 11, 11]);
    assert_eq!(
        [session.go(Motion::Over), session.go(Motion::ToBarrier), session.go(Motion::ToBarrier)],
        [12, 13, 0]
    );
}

#[test]
fn an_inner_name_hides_an_outer_one_until_its_block_ends() {
    let mut session = Session::new(WGSL, thread(0, 3));
    assert_eq!(session.resume(16, "k == 2"), 16);
    assert_eq!(session.variables()[..3], ["sum: u32 = 5", "k: u32 = 2", "t: u32 = 3"]);
    assert!(session.stop.variables[0].is_fresh && !session.stop.variables[1].is_fresh);
    assert_eq!(session.resume(21, ""), 21);
    assert_eq!(session.variables()[..2], ["sum: u32 = 10", "t: u32 = 3"]);
}

#[test]
fn the_grid_has_every_wave_at_the_same_statement() {
    use Lane::*;
    let mut session = Session::new(WGSL, thread(0, 2));
    session.resume(18, "");
    assert_eq!(session.stop.lanes, [NotTaken, NotTaken, Taken, NotTaken, Taken, NotTaken, Taken, NotTaken]);
    assert_eq!(session.show(Motion::Over, "sum - tile[0]"), 19);
    assert_eq!(session.stop.lanes, [Masked, Masked, Active, Masked, Active, Masked, Active, Masked]);
    assert_eq!(session.stop.values, ["0", "1", "4", "9", "16", "25", "36", "49"]);
    assert_eq!(session.go(Motion::ToThread(thread(0, 5))), 19);
    assert_eq!(
        session.stop.summary,
        "thread 5 is masked off, and waits while 2 of 4 lanes of wave 1 run this."
    );
    assert_eq!(session.go(Motion::ToThread(thread(1, 4))), 19);
    assert_eq!(session.variables()[0], "sum: u32 = 145");
}

#[test]
fn shared_memory_is_shown_as_it_is_when_the_wave_gets_there() {
    let mut session = Session::new(WGSL, thread(0, 1));
    session.go(Motion::ToBarrier);
    let writers = |stop: &Stop| -> Vec<_> {
        stop.shared[0]
            .writers
            .iter()
            .map(|write| write.map(|write| (write.local_index, write.is_recent)))
            .collect()
    };
    assert_eq!(session.stop.shared[0].values, ["1", "2", "5", "10", "0", "0", "0", "0"]);
    assert_eq!(writers(&session.stop)[3..5], [Some((3, true)), None]);
    session.go(Motion::Over);
    assert_eq!(writers(&session.stop)[3..5], [Some((3, false)), Some((4, false))]);
    let timeline = &session.stop.timeline;
    assert_eq!((timeline.waves, &timeline.barriers[..]), (2, &[10][..]));
    assert_eq!(
        timeline.turns[..2].iter().map(|turn| (turn.wave, turn.start, turn.end)).collect::<Vec<_>>(),
        [(0, 0, 5), (1, 5, 10)]
    );
    assert_eq!(session.go(Motion::ToStep(8)), 12);
    assert_eq!(session.stop.position.thread, thread(0, 4));
}

#[test]
fn a_condition_finds_its_thread_in_any_group() {
    let mut session = Session::new(WGSL, thread(0, 0));
    assert_eq!((session.resume(12, "sum == 145"), session.stop.position.thread), (12, thread(1, 4)));
    assert_eq!(
        (session.resume(12, "global_invocation_id.x == 3"), session.stop.position.thread),
        (12, thread(0, 3))
    );
    assert_eq!((session.resume(19, ""), session.stop.position.thread), (19, thread(1, 2)));
    assert_eq!(
        (session.resume(21, "nothing > 1"), session.stop.remark.as_str()),
        (0, "`nothing` has no value here.")
    );
    assert_eq!(
        (session.resume(21, "t >"), session.stop.remark.as_str()),
        (0, "`t >` cannot be read as an expression.")
    );
}

#[test]
fn hlsl_keeps_its_own_lines_names_and_types() {
    let text = "//! dispatch 1
//! size Out 4
//! set gain 2
#pragma kernel Main
RWStructuredBuffer<float> Out;
float gain;
groupshared float loop[4];
float Scale(float3 v, int let) {
    return v.y * gain + let;
}
[numthreads(4, 1, 1)]
void Main(uint3 id : SV_DispatchThreadID) {
    float3 fn = float3(0, id.x, 0.5);
    loop[id.x] = Scale(fn, id.x);
    AllMemoryBarrierWithGroupSync();
    Out[id.x] = loop[3 - id.x];
}";
    let mut session = Session::new(text, thread(0, 3));
    assert_eq!([session.go(Motion::Stay), session.go(Motion::Over)], [13, 14]);
    assert_eq!(
        session.variables(),
        ["fn: float3 = (0.0, 3.0, 0.5)", "id: uint3 = (3, 0, 0)", "gain: float = 2.0"]
    );
    assert_eq!(
        (session.stop.shared[0].name.as_str(), &session.stop.shared[0].values),
        ("loop", &vec!["?".to_owned(); 4])
    );
    assert_eq!(session.stop.values, ["0,0,0.5", "0,1,0.5", "0,2,0.5", "0,3,0.5"]);
    assert_eq!(session.go(Motion::Into), 9);
    assert_eq!(session.stop.stack, ["Main", "Scale"]);
    assert_eq!(session.variables()[..2], ["let: int = 3", "v: float3 = (0.0, 3.0, 0.5)"]);
    assert_eq!([session.go(Motion::Over), session.go(Motion::Over)], [15, 16]);
    assert_eq!(session.stop.shared[0].values, ["0", "3", "6", "9"]);
    assert_eq!(session.show(Motion::Stay, "loop[3 - id.x]"), 16);
    assert_eq!(session.stop.values, ["9", "6", "3", "0"]);
}

#[test]
fn every_example_can_be_stepped_through_in_both_directions() {
    for (name, text) in shaders_in("shaders") {
        let mut session = Session::new(&text, thread(0, 0));
        let mut path = vec![session.stop.clone()];
        while session.stop.span.is_some() && path.len() < 12 {
            session.go(Motion::Into);
            path.push(session.stop.clone());
        }
        assert!(path.len() > 1, "{name}");
        for earlier in path.iter().rev().skip(1) {
            session.go(Motion::Back);
            assert_eq!(&session.stop, earlier, "{name}");
        }
    }
}
