use threadlens_wgsl::assist::*;

use crate::{at, translation};

const HEAD: &str = "struct Particle { pos: vec3f, mass: f32 }
// All of them.
@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(1) var<uniform> gravity: f32;
@compute @workgroup_size(1) fn main() {}\n";

/// The labels offered at the `|`.
fn labels(text: &str) -> Vec<String> {
    complete(&text.replace('|', ""), text.find('|').unwrap())
        .items
        .into_iter()
        .map(|item| item.label)
        .collect()
}

fn hovered(text: &str) -> (String, String) {
    let found = hover(&text.replace('|', ""), text.find('|').unwrap()).expect(text);
    (found.code, found.text)
}

#[test]
fn what_is_offered_follows_from_what_is_before_the_cursor() {
    for (text, first) in [
        ("fn f(a: f32) { { let gone = 1; } let b = 2; let c = |", &["b", "a", "Particle"][..]),
        ("fn f(a: f32) { for (var i = 0; i < 2; i++) { min(|\n } }", &["i", "a"]),
        ("fn f() { let p = &particles[0]; p.| }", &["pos", "mass"]),
        ("fn f() { let d = normalize(particles[0].pos.xy * 2).|\n let e = 1; }", &["x", "y", "xy", "r"]),
        ("@wo|", &["align"]),
        ("fn f(@builtin(|", &["global_invocation_id"]),
        ("var<|", &["storage", "uniform"]),
        ("var t: texture_storage_2d<|", &["rgba8unorm"]),
        ("//! di|", &["dispatch", "size"]),
        ("//! dispatch |", &["main", "cover"]),
        ("//! fill |", &["particles"]),
        ("//! set |", &["gravity"]),
    ] {
        assert_eq!(labels(&format!("{HEAD}{text}"))[..first.len()], *first, "{text}");
    }
    for text in ["// a comment |", "fn f() { let na|", "fn f() { let a = 1.|"] {
        assert_eq!(labels(&format!("{HEAD}{text}")), [""; 0], "{text}");
    }
}

#[test]
fn hovers_show_declarations_and_built_ins() {
    let on = |text| hovered(&format!("{HEAD}{text}"));
    assert_eq!(
        on("fn f() { parti|cles["),
        ("var<storage, read_write> particles: array<Particle>".into(), "All of them.".into())
    );
    assert_eq!(on("fn f() { _ = particles[0].ma|ss; }").0, "mass: f32");
    assert_eq!(on("fn f() { _ = mi|x(").0, "fn mix(a: T, b: T, t: T) -> T");
    assert_eq!(on("fn f(@builtin(work|group_id) g: vec3u) {}").0, "workgroup_id: vec3u");
    assert_eq!(on("//! sw|ap a b").0, "//! swap A B");
}

#[test]
fn compute_toys_names_are_known() {
    let head = "#define N 4\n#storage cells array<float2, N>\nfn f() { _ = custom.speed; ";
    assert_eq!(labels(&format!("{head}time.|")), ["elapsed", "delta", "frame"]);
    assert_eq!(labels(&format!("{head}custom.|)")), ["speed"]);
    assert_eq!(labels(&format!("{head}cells[0].|"))[..3], ["x", "y", "xy"]);
    assert_eq!(hovered(&format!("{head}_ = mouse.zo|om;")).1, "Starts at 1, and follows the wheel.");
    assert_eq!(hovered(&format!("{head}_ = N|;")).0, "const N = 4");
}

#[test]
fn settings_complete_from_any_translation() {
    let translation = translation(HEAD);
    let names = SettingNames::from(&translation);
    let offered = complete_setting("//! show pa", 11, &names).unwrap();
    assert_eq!((offered.from, offered.items[0].label.as_str()), (9, "particles"));
    assert_eq!(complete_setting("float4 x; // show ", 18, &names), None);
}

#[test]
fn variables_have_their_scopes() {
    let text = "fn f(a: u32) { if true { var b = a; b++; } }";
    let scopes: Vec<_> =
        variables(text).iter().map(|found| (at(text, found.declaration), at(text, found.scope))).collect();
    assert_eq!(scopes, [("a", " { if true { var b = a; b++; } }"), ("b", "; b++; }")]);
}
