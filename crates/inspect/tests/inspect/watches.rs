use crate::harness::*;

#[test]
fn a_watch_records_what_its_line_leaves_in_every_thread() {
    let text = "//! dispatch 2
@group(0) @binding(0) var<storage, read_write> out: array<u32, 8>;
fn twice(n: u32) -> u32 {
  return 2 * n; //! watch n
}
@compute @workgroup_size(4)
fn main(@builtin(global_invocation_id) id: vec3u) { //! watch id.x
  var sum = twice(id.x) + twice(1); //! watch sum
  for (var k = 5u; k < id.x; k++) { //! watch k
    sum += k; //! watch sum
  }
  out[id.x] = sum; //! watch missing
  let last = vec2f(f32(sum), 0);
  //! watch last
}";
    let mut inspector = inspector(text);
    let watches = ready(|| inspector.watches(thread(1, 0)));
    let rows: Vec<_> = watches.iter().map(|watch| watch.rows.join(" | ")).collect();
    let expected = [
        "4, 1 | 5, 1 | 6, 1 | 7, 1",
        "4 | 5 | 6 | 7",
        "10 | 12 | 14 | 16",
        " |  | 5 | 5, 6",
        " |  | 19 | 21, 27",
        " |  |  | ",
        "(10.0, 0.0) | (12.0, 0.0) | (19.0, 0.0) | (27.0, 0.0)",
    ];
    assert_eq!(rows, expected);
    assert_eq!(
        (&watches[4].heat.shades[..], &watches[4].heat.range),
        (&[0, 0, 0, 0, 0, 0, 1, 255][..], &["19", "27"].map(String::from))
    );
    assert_eq!(watches[4].summary, "2 of 8 threads; coloured by the last value in each");
    assert_eq!(watches[5].summary, "`missing` has no value here.");
}

#[test]
fn a_watch_works_on_an_hlsl_line() {
    let text = "//! dispatch 1
#pragma kernel Main
RWStructuredBuffer<float> Out;
[numthreads(4, 1, 1)]
void Main(uint3 id : SV_DispatchThreadID) {
    float2 var = id.xx * float2(0.5, 1); //! watch var.x
    var.yx = var; //! watch var
    Out[id.x] = var.x;
}";
    let mut inspector = inspector(text);
    let watches = ready(|| inspector.watches(thread(0, 0)));
    assert_eq!(watches[0].rows, ["0.0", "0.5", "1.0", "1.5"]);
    assert_eq!(watches[1].rows[3], "(3.0, 1.5)");
}
