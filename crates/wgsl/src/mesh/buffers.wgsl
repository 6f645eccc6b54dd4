struct $Counts { x: u32, y: u32, z: u32 }
struct $Tasks {
  dispatch: $Counts,
  index_count: u32, instance_count: u32, first_index: u32, base_vertex: u32, first_instance: u32,
  task_groups: u32,
  mesh_groups: u32,
  grid: $Counts,
  gathered_primitives: u32, gathered_drawn: u32,
  primitives: atomic<u32>, drawn: atomic<u32>,
  // The launch that has yet to be gathered. One of no groups leaves it at zero.
  launched: $Counts,
  tasks: array<$Task>,
}
struct $Group {
  task: u32, vertex_count: u32, primitive_count: u32,
  vertices: array<$Vertex, $VERTICES>,
  primitives: array<$Primitive, $PRIMITIVES>,
}
@group(3) @binding(900) var<storage, read_write> $tasks: $Tasks;
@group(3) @binding(901) var<storage, read_write> $groups_out: array<$Group>;
@group(3) @binding(902) var<storage, read_write> $indices: array<u32>;

var<private> $thread: u32;
var<workgroup> $makers: array<u32, $PRIMITIVES>;
var<workgroup> $drawn: atomic<u32>;

fn $claim($primitive: u32) -> u32 {
  if $primitive < $PRIMITIVES { $makers[$primitive] = $thread; }
  return $primitive;
}

fn $count($grid: vec3u) -> u32 {
  let $total = f32($grid.x) * f32($grid.y) * f32($grid.z);
  let $is_too_long = ($grid.x | $grid.y | $grid.z) > 65535 && $total > 0;
  return select($grid.x * $grid.y * $grid.z, $TOO_MANY, $total > 4194304 || $is_too_long);
}

fn $launched() -> u32 {
  return $count(vec3($tasks.launched.x, $tasks.launched.y, $tasks.launched.z));
}

// Writes the counts for the passes that follow. Where the buffers are too small, nothing follows.
fn $publish($task_groups: u32, $mesh_groups: u32) {
  let $fits = $task_groups <= arrayLength(&$tasks.tasks) && $mesh_groups <= arrayLength(&$groups_out);
  let $slots = select(0, $mesh_groups, $fits);
  let $rows = $slots / 65535 + 1;
  $tasks.dispatch = $Counts(($slots + $rows - 1) / $rows, $rows, 1);
  $tasks.index_count = $slots * $PRIMITIVES * $CORNERS;
  $tasks.instance_count = 1;
  $tasks.task_groups = $task_groups;
  $tasks.mesh_groups = $mesh_groups;
  // The mesh groups of a task stage have yet to run, so the sums so far are an earlier frame's.
  $tasks.gathered_primitives = atomicExchange(&$tasks.primitives, 0) * u32(!$HAS_TASK);
  $tasks.gathered_drawn = atomicExchange(&$tasks.drawn, 0) * u32(!$HAS_TASK);
  $tasks.grid = $tasks.launched;
  $tasks.launched = $Counts();
}
