
var<workgroup> $sums: array<u32, 64>;

// Gives each task group the slot of its first mesh group.
@compute @workgroup_size(64)
fn $gather(@builtin(local_invocation_index) $index: u32) {
  let $task_groups = $launched();
  let $kept = min($task_groups, arrayLength(&$tasks.tasks));
  let $share = ($kept + 63) / 64;
  let $end = min(($index + 1) * $share, $kept);
  var $sum = 0u;
  for (var $i = $index * $share; $i < $end; $i++) {
    $sum = min($sum + $count($tasks.tasks[$i].grid), $TOO_MANY);
  }
  $sums[$index] = $sum;
  workgroupBarrier();
  storageBarrier();
  var $first = 0u;
  for (var $i = 0u; $i < 64; $i++) {
    if $i < $index { $first = min($first + $sums[$i], $TOO_MANY); }
  }
  for (var $i = $index * $share; $i < $end; $i++) {
    $tasks.tasks[$i].first = $first;
    $first = min($first + $count($tasks.tasks[$i].grid), $TOO_MANY);
  }
  if $index == 63 { $publish($task_groups, $first); }
}

struct $Place { grid: vec3u, parent: u32, child: u32, is_spare: u32 }
var<workgroup> $place: $Place;

// Finds the task group that launched a slot: the last whose first slot is not past it.
fn $locate($slot: u32) -> $Place {
  var $low = 0u;
  var $high = $tasks.task_groups;
  for (var $i = 0u; $i < 23; $i++) {
    if $high - $low <= 1 { break; }
    let $middle = ($low + $high) / 2;
    if $tasks.tasks[$middle].first <= $slot { $low = $middle; } else { $high = $middle; }
  }
  return $Place($tasks.tasks[$low].grid, $low, $slot - $tasks.tasks[$low].first, u32($slot >= $tasks.mesh_groups));
}
