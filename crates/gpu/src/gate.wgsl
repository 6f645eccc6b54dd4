struct Request {
  counts: vec3u,
  parts: u32,
  is_indirect: u32,
  most_along_axis: u32,
  most_groups: f32,
  pass_index: u32,
}

@group(0) @binding(0) var<uniform> request: Request;
@group(0) @binding(1) var<storage> source: array<u32, 3>;
@group(0) @binding(2) var<storage, read_write> report: array<u32, 2>;
@group(0) @binding(3) var<storage, read_write> launch: array<u32, 3>;

override TOO_MANY_GROUPS: u32;

@compute @workgroup_size(1)
fn main() {
  var counts = request.counts;
  if request.is_indirect != 0 {
    counts = vec3(source[0], source[1], source[2]);
    let total = f32(counts.x) * f32(counts.y) * f32(counts.z);
    let is_too_long = any(counts > request.most_along_axis / vec3(1, 1, request.parts));
    if total == 0 {
      counts = vec3();
    } else if (is_too_long || total > request.most_groups) && report[0] == 0 {
      report = array(TOO_MANY_GROUPS, request.pass_index);
    }
  }
  launch = array(counts.x, counts.y, select(0, counts.z * request.parts, report[0] == 0));
}
