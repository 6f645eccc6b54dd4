//! The compute entry points that run the task and mesh shaders.

use threadlens_plan::mesh::Stage;

use super::generate;
use super::records::{PayloadCopy, attributes};
use super::shaders::{Shader, Shaders, name};
use crate::fit::argument;
use crate::writer::Writer;

/// The IDs that follow from `$group` and `$groups`.
const IDS: &str = "  let $global = $group * $size + $local;
  let $threads = $groups * $size;
";

/// The IDs of the stage that the sketch launches itself.
const LAUNCHED: &str = "  let $group = $device_group;
  let $groups = $device_groups;
  if $slot == 0 && $index == 0 { $tasks.launched = $Counts($groups.x, $groups.y, $groups.z); }
";

/// The IDs of a mesh group within its task group's launch.
const LOCATED: &str = "  if $index == 0 { $place = $locate($slot); }
  let $found = workgroupUniformLoad(&$place);
  if $found.is_spare != 0 { return; }
  let $parent = $found.parent;
  let $groups = $found.grid;
  let $group = vec3($found.child, $found.child / $groups.x, $found.child / $groups.x / $groups.y) % $groups;
";

const GATHER_WITH_NO_TASK: &str = "
@compute @workgroup_size(1)
fn $gather() { $publish(0, $launched()); }
";

/// With `needs_primitives`, a primitive's first index leads to the primitive rather than to a vertex.
pub(super) fn write(writer: &mut Writer, shaders: &Shaders, needs_primitives: bool) {
    if let Some(task) = shaders.task {
        let Opened { call, threads } = open(writer, shaders, task, Stage::Task);
        let store = PayloadCopy { shaders, is_store: true, threads: &threads }.wgsl();
        let body = format!(
            "{LAUNCHED}{IDS}  let $grid = {call};
  workgroupBarrier();
  let $parent = $slot;
  if $parent >= arrayLength(&$tasks.tasks) {{ return; }}
  if $index == 0 {{ $tasks.tasks[$parent].grid = $grid; }}
{store}}}
"
        );
        generate(writer, &body);
    }
    generate(writer, if shaders.task.is_some() { include_str!("gather.wgsl") } else { GATHER_WITH_NO_TASK });

    let Opened { call, threads } = open(writer, shaders, shaders.mesh, Stage::Mesh);
    let begin = match shaders.task {
        Some(_) => {
            let load = PayloadCopy { shaders, is_store: false, threads: &threads }.wgsl();
            format!("{LOCATED}{load}  workgroupBarrier();\n")
        }
        None => {
            format!("{LAUNCHED}  if $slot >= arrayLength(&$groups_out) {{ return; }}\n  let $parent = 0u;\n")
        }
    };
    let end = store_outputs(shaders, &threads, needs_primitives);
    generate(
        writer,
        &format!("{begin}{IDS}  $thread = $index;\n  {call};\n  workgroupBarrier();\n{end}}}\n"),
    );
}

struct Opened {
    /// Of the user's function.
    call: String,
    /// An expression for the number of threads in a group.
    threads: String,
}

/// Writes an entry point up to its first statements.
fn open(writer: &mut Writer, shaders: &Shaders, shader: Shader, stage: Stage) -> Opened {
    let (tree, mut handed_on) = (shaders.tree, String::new());
    let parameters = tree[shader.decl].function().map_or(&[][..], |function| &function.parameters);
    let arguments: Vec<_> =
        parameters.iter().map(|&parameter| argument(tree, parameter, &mut handed_on)).collect();
    let size = tree.attribute(&tree[shader.decl].attributes, "workgroup_size");
    writer.generate("\n@compute ");
    size.into_iter().for_each(|size| writer.copy(size.span));
    let [x, y, z] = [0, 1, 2].map(|axis| {
        size.and_then(|size| size.arguments.get(axis)).map_or("1", |&length| tree.source(length))
    });
    let head = format!(
        "
fn {}(@builtin(workgroup_id) $device_group: vec3u, @builtin(num_workgroups) $device_groups: vec3u,
    @builtin(local_invocation_id) $local: vec3u, @builtin(local_invocation_index) $index: u32{}) {{
  let $size = vec3(u32({x}), u32({y}), u32({z}));
  let $slot = $device_group.x + $device_groups.x * ($device_group.y + $device_groups.y * $device_group.z);
",
        stage.wgsl_name(),
        handed_on.replace("tlx_", "$")
    );
    generate(writer, &head);
    let threads = match shader.entry.workgroup_size_overrides {
        Some(_) => "($size.x * $size.y * $size.z)".to_owned(),
        None => shader.entry.workgroup_size.into_iter().fold(1, u32::saturating_mul).max(1).to_string(),
    };
    Opened { call: format!("{}({})", shader.entry.name, arguments.join(", ").replace("tlx_", "$")), threads }
}

/// Shares the turns from 0 up to `count` among a group's threads. The loop's bound comes from `most`, so
/// that it is seen to be short and needs no guard.
pub(super) fn spread(index: &str, most: u32, count: &str, threads: &str, body: &str) -> String {
    let turns = threads.parse().map_or(format!("({most} + {threads} - 1) / {threads}"), |threads| {
        most.div_ceil(threads).to_string()
    });
    format!(
        "  for (var $turn = 0u; $turn < {turns}; $turn++) {{
    let {index} = $turn * {threads} + $index;
    if {index} >= {count} {{ break; }}
{body}  }}
"
    )
}

fn store_outputs(shaders: &Shaders, threads: &str, needs_primitives: bool) -> String {
    let (pipeline, output) = (&shaders.pipeline, &shaders.pipeline.output);
    let [vertices, primitives, vertex_count, primitive_count] =
        [output.vertices, output.primitives, output.vertex_count, output.primitive_count]
            .map(|member| format!("{}.{}", output.wgsl_name, name(&shaders.output[member])));
    let of_vertex = |member| format!("{vertices}[$i].{}, ", name(member));
    let of_primitive = |member| format!("{primitives}[$i].{}", name(member));

    let values: String = [&shaders.vertex[output.position]]
        .into_iter()
        .chain(attributes(shaders.vertex))
        .map(of_vertex)
        .collect();
    let vertex = format!("    $groups_out[$slot].vertices[$i] = $Vertex({values});\n");

    let corners = match (pipeline.corners(), of_primitive(&shaders.primitive[output.indices])) {
        (2, indices) => format!("{indices}.xyy"),
        (_, indices) => format!("vec3({indices})"),
    };
    let culled = output.cull.map_or("false".to_owned(), |cull| of_primitive(&shaders.primitive[cull]));
    let values: String =
        attributes(shaders.primitive).map(|member| format!(", {}", of_primitive(member))).collect();
    let first = if needs_primitives { "$VERTICES + $i" } else { "$corners.x" };
    let store = |corner| {
        format!("    $indices[($slot * $PRIMITIVES + $i) * $CORNERS + {corner}] = $entries[{corner}];\n")
    };
    let primitive = format!(
        "    var $entries = vec3u();
    if $i < $primitive_count {{
      let $corners = {corners};
      $groups_out[$slot].primitives[$i] = $Primitive(($corners.x & 0xffff) | ($makers[$i] << 16){values});
      if !{culled} && max($corners.x, max($corners.y, $corners.z)) < $vertex_count {{
        $entries = 1 + $slot * ($VERTICES + $PRIMITIVES) + vec3({first}, $corners.yz);
        $own_drawn++;
      }}
    }}
{}",
        (0..pipeline.corners()).map(store).collect::<String>()
    );
    format!(
        "  let $vertex_count = min({vertex_count}, $VERTICES);
  let $primitive_count = min({primitive_count}, $PRIMITIVES);
  var $own_drawn = 0u;
{}{}  if $own_drawn > 0 {{ atomicAdd(&$drawn, $own_drawn); }}
  workgroupBarrier();
  if $index == 0 {{
    $groups_out[$slot].task = $parent;
    $groups_out[$slot].vertex_count = $vertex_count;
    $groups_out[$slot].primitive_count = $primitive_count;
    atomicAdd(&$tasks.primitives, $primitive_count);
    atomicAdd(&$tasks.drawn, atomicLoad(&$drawn));
  }}
",
        spread("$i", pipeline.vertices, "$vertex_count", threads, &vertex),
        spread("$i", pipeline.primitives, "$PRIMITIVES", threads, &primitive),
    )
}
