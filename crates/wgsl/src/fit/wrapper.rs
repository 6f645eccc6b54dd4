//! Turns an entry point into a plain function, and writes a new one that calls it with its true IDs.

use threadlens_plan::*;

use super::guards::{Guard, Guards, Pace};
use super::launches::{self, Launcher, Launches};
use super::{Job, append, without_comments};
use crate::syntax::{DeclId, DeclKind, Tree};

/// The built-in values that a wrapper works out. Any other is handed on as the device gives it.
const COMPUTED: [(&str, &str); 7] = [
    ("workgroup_id", "tlx_group"),
    ("num_workgroups", "tlx_groups"),
    ("local_invocation_id", "tlx_local"),
    ("local_invocation_index", "tlx_index"),
    ("global_invocation_id", "tlx_global"),
    ("workgroup_index", "dot(tlx_group, vec3(1, tlx_groups.x, tlx_groups.x * tlx_groups.y))"),
    ("global_invocation_index", "dot(tlx_global, vec3(1, tlx_threads.x, tlx_threads.x * tlx_threads.y))"),
];

const REPORT_BUFFER: &str = "var<storage, read_write> tlx_report: tlx_Report;
struct tlx_Report { words: array<u32, 2>, work: atomic<i32> }
fn tlx_read(word: u32) -> u32 { return tlx_report.words[word]; }
fn tlx_write(word: u32, value: u32) { tlx_report.words[word] = value; }
fn tlx_add_work(coins: i32) -> i32 { return atomicAdd(&tlx_report.work, coins) + coins; }";

/// A texture has no atomics, so threads that pay at the same moment may count as one.
const REPORT_TEXTURE: &str = "var tlx_report: texture_storage_2d<r32uint, read_write>;
fn tlx_read(word: u32) -> u32 { return textureLoad(tlx_report, vec2(word, 0)).x; }
fn tlx_write(word: u32, value: u32) { textureStore(tlx_report, vec2(word, 0), vec4(value)); }
fn tlx_add_work(coins: i32) -> i32 { let work = i32(tlx_read(2)) + coins; tlx_write(2, u32(work)); return work; }";

pub(super) fn edits(job: Job, tree: &Tree, guards: &Guards, launches: &Launches) -> Vec<TextEdit> {
    let mut edits = Vec::new();
    if tree.global("tlx_controls").is_none() {
        edits.push(append(tree, &launches::controls_declaration(job, launches.is_in_buffer)));
    }
    if !guards.is_empty() {
        edits.push(append(tree, &guard_declarations(job, guards, launches.report)));
    }
    for (decl, function) in tree.functions() {
        let launcher = launches.all.iter().find(|launcher| launcher.decl == decl && launcher.is_wrapped);
        let is_drawing = ["vertex", "fragment"]
            .iter()
            .any(|stage| tree.attribute(&tree[decl].attributes, stage).is_some());
        // A vertex shader may not write the report, and nothing here runs one.
        if launcher.is_some() || (is_drawing && guards.of(decl) != Guard::None) {
            let of_parameters = function.parameters.iter().flat_map(|&parameter| &tree[parameter].attributes);
            let attributes =
                tree[decl].attributes.iter().chain(of_parameters).chain(&function.result_attributes);
            let dropped = attributes.filter(|attribute| tree.slice(attribute.name) != "diagnostic");
            edits.extend(dropped.map(|attribute| TextEdit::replace(attribute.span, "")));
        }
        if let Some(launcher) = launcher {
            edits.push(TextEdit::replace(tree[decl].name, format!("tlx_own_{}", tree.name(decl))));
            let entry = match launcher.entry.draws() {
                true => super::fragment::wrapper(tree, guards, decl, function),
                false => wrapper(tree, guards, launcher, &function.parameters),
            };
            edits.push(append(tree, &entry));
            edits.extend(launcher.entry.draws().then(|| super::fragment::allow_derivatives(tree)).flatten());
        }
    }
    edits
}

fn guard_declarations(job: Job, guards: &Guards, report: ReportBinding) -> String {
    format!(
        "@group(0) @binding({}) {}
var<workgroup> tlx_is_stopped: u32;
const tlx_THREAD_OVERRAN = {}u; const tlx_FRAME_OVERRAN = {}u; const tlx_COIN_BITS = {}u; const tlx_RATION = {};
{}",
        job.plan.resources.len() + 1,
        if report == ReportBinding::Buffer { REPORT_BUFFER } else { REPORT_TEXTURE },
        Report::THREAD_OVERRAN,
        Report::FRAME_OVERRAN,
        launches::COIN_BITS,
        if guards.pace == Pace::Rations { launches::RATION } else { launches::MOST_FUEL },
        without_comments(include_str!("guard.wgsl")).0,
    )
}

fn wrapper(tree: &Tree, guards: &Guards, launcher: &Launcher, parameters: &[DeclId]) -> String {
    let (name, parts, size @ [x, y, z]) =
        (tree.name(launcher.decl), launcher.kernel.parts, launcher.entry.group_size.value);
    let mut handed_on = String::new();
    let arguments: Vec<_> =
        parameters.iter().map(|&parameter| argument(tree, parameter, &mut handed_on)).collect();
    let call = |first: &str| format!("tlx_own_{name}({first}{});", arguments.join(", "));

    let (mut attributes, place) = if parts > 1 {
        let threads = volume(size) as u32;
        let part = threads.div_ceil(parts);
        let place = format!(
            "let tlx_index = tlx_device_group.z % {parts} * {part} + tlx_device_index;
if tlx_index >= {threads} {{ return; }}
let tlx_local = vec3(tlx_index % {x}, tlx_index / {x} % {y}, tlx_index / {x} / {y});"
        );
        (format!("@compute @workgroup_size({part})"), place)
    } else {
        (String::new(), "let tlx_index = tlx_device_index; let tlx_local = tlx_device_local;".to_owned())
    };
    if parts == 1 {
        tree[launcher.decl]
            .attributes
            .iter()
            .for_each(|attribute| attributes += &format!("{} ", tree.slice(attribute.span)));
    }

    let begin = || {
        format!("tlx_begin(tlx_global, {}, {});", share(launcher), guards.first_suspect(tree, launcher.decl))
    };
    let leave = match (launcher.entry.cooperates, launcher.leaves_together) {
        (false, _) => "if tlx_read(0) != 0 { return; }",
        (true, false) => "tlx_listen();",
        (true, true) => {
            "if tlx_index == 0 { tlx_is_stopped = tlx_read(0); }
if workgroupUniformLoad(&tlx_is_stopped) != 0 { return; }"
        }
    };
    let body = match guards.of(launcher.decl) {
        Guard::None => call(""),
        Guard::Fuel => format!("{}\n{leave}\n{}\ntlx_end(0);", begin(), call("")),
        Guard::Turns => {
            format!(
                "{}\n{leave}\nvar tlx_turns = tlx_controls.turns;\n{}\ntlx_end(tlx_turns);",
                begin(),
                call("&tlx_turns, ")
            )
        }
    };
    format!(
        "{attributes}
fn {name}(@builtin(workgroup_id) tlx_device_group: vec3u, @builtin(num_workgroups) tlx_device_groups: vec3u,
@builtin(local_invocation_id) tlx_device_local: vec3u, @builtin(local_invocation_index) tlx_device_index: u32{handed_on}) {{
const tlx_size = vec3u({x}, {y}, {z});
let tlx_group = tlx_controls.first_group + tlx_device_group / vec3(1, 1, {parts});
let tlx_groups = max(tlx_controls.groups, tlx_device_groups / vec3(1, 1, {parts}));
{place}
let tlx_global = tlx_group * tlx_size + tlx_local;
let tlx_threads = tlx_groups * tlx_size;
{body}
}}"
    )
}

/// A thread's share of the budget. That of an indirect launch shrinks if it is larger than was assumed.
fn share(launcher: &Launcher) -> String {
    if !launcher.is_indirect {
        return "tlx_controls.share".to_owned();
    }
    let threads = "f32(tlx_threads.x) * f32(tlx_threads.y) * f32(tlx_threads.z)";
    let scale =
        format!("select(min(1, {} / ({threads})), 1, tlx_controls.groups.x > 0)", launches::INDIRECT_THREADS);
    format!("i32(f32(tlx_controls.share) * {scale})")
}

/// The value for a parameter or for a member of one. `handed_on` gets the parameters that it needs.
pub(crate) fn argument(tree: &Tree, decl: DeclId, handed_on: &mut String) -> String {
    let ty = tree[decl].ty.map_or("", |ty| tree.source(ty));
    if let Some(builtin) = tree.attribute_argument(decl, "builtin").map(|builtin| tree.source(builtin)) {
        if let Some((_, value)) = COMPUTED.iter().find(|(known, _)| *known == builtin) {
            return (*value).to_owned();
        }
        *handed_on += &format!(", @builtin({builtin}) tlx_{builtin}: {ty}");
        return format!("tlx_{builtin}");
    }
    let declared = tree[decl].ty.and_then(|ty| tree.target(tree.without_aliases(ty)));
    let members = match declared.map(|declared| &tree[declared].kind) {
        Some(DeclKind::Struct(members)) if matches!(tree[decl].kind, DeclKind::Parameter) => {
            members.as_slice()
        }
        _ => &[],
    };
    let values: Vec<_> = members.iter().map(|&member| argument(tree, member, handed_on)).collect();
    format!("{ty}({})", values.join(", "))
}
