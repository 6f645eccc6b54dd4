use threadlens_plan::*;
use threadlens_wgsl::{lower, translate};

use crate::{at, first_finding, translation};

fn buffer_type(resource: &Resource) -> &Type {
    match &resource.kind {
        ResourceKind::Uniform(ty) | ResourceKind::Storage { ty, .. } => ty,
        other => panic!("{other:?}"),
    }
}

#[test]
fn layouts_follow_the_specification_and_keep_the_users_names() {
    let translation = translation(
        "alias Colour = vec4f; const N = 2 + 1;
         struct S { a: f32, b: vec2f, c: f32, d: Colour }
         struct List { count: atomic<u32>, m: array<mat3x3f, N>, items: array<vec3f> }
         @group(1) @binding(N) var<uniform> s: S;
         @group(0) @binding(0) var<storage, read_write> list: List;",
    );
    let [s, list] = &translation.resources[..] else { panic!() };
    let Shape::Struct(fields) = &buffer_type(s).shape else { panic!() };
    let fields: Vec<_> = fields.iter().map(|field| (field.offset, field.ty.name.as_str())).collect();
    assert_eq!(fields, [(0, "f32"), (8, "vec2f"), (16, "f32"), (32, "Colour")]);
    assert_eq!((buffer_type(s).size, s.group, s.binding), (48, 1, 3));
    assert_eq!(buffer_type(list).size, 16 + 3 * 48);
    assert_eq!(buffer_type(list).with_length(4).find("items[2].y").unwrap().0, 160 + 2 * 16 + 4);
}

#[test]
fn textures_of_every_format_are_found() {
    for &format in Format::ALL {
        let text = format!(
            "alias T = texture_storage_3d<{}, read_write>; @group(0) @binding(0) var t: T;",
            format.name()
        );
        let ResourceKind::Texture(texture) = translation(&text).resources[0].kind else { panic!() };
        assert_eq!(texture.class, TextureClass::Storage { format, access: Access::ReadWrite });
        assert_eq!(texture.dimension, Dimension::D3);
    }
}

#[test]
fn uses_are_followed_through_calls_and_pointers() {
    let translation = translation(
        "@group(0) @binding(0) var<storage, read_write> read: array<u32>;
         @group(0) @binding(1) var<storage, read_write> written: array<u32>;
         @group(0) @binding(2) var<storage, read_write> measured: array<u32>;
         @group(0) @binding(3) var<storage, read_write> counter: atomic<u32>;
         @group(0) @binding(4) var image: texture_storage_2d<r32uint, write>;
         @group(0) @binding(5) var<uniform> unused: f32;
         var<workgroup> tile: array<f32, 5>;
         fn paint() { textureStore(image, vec2u(), vec4u()); }
         @compute @workgroup_size(1) fn a() {
             let p = &written[read[0]]; let q = p; *q = arrayLength(&measured);
             atomicAdd(&counter, 1); paint();
         }
         @compute @workgroup_size(1) fn b() { tile[0] = 1; }
         @compute @workgroup_size(1) fn c() { storageBarrier(); }
         @fragment fn other() {}",
    );
    let uses: Vec<_> =
        translation.entries[0].uses.iter().map(|used| (used.resource, used.reads, used.writes)).collect();
    assert_eq!(
        uses,
        [(0, true, false), (1, false, true), (2, false, false), (3, true, true), (4, false, true)]
    );
    let sharing: Vec<_> =
        translation.entries.iter().map(|entry| (entry.shared_bytes, entry.cooperates)).collect();
    assert_eq!(sharing, [(0, false), (32, true), (0, true)]);
}

#[test]
fn group_sizes_lead_to_their_digits_and_follow_settings() {
    let text = "\u{feff}//! set H 4\n//! dispatch 1\nconst A = 16u; const W = A;\u{a0}
        @id(7) override H = 2u; override TILE = W * H; override gain: f32; var<workgroup> tile: array<u32, TILE>;
        @compute @workgroup_size(W, H, 1 + 2) fn main() { tile[0] = u32(gain); }";
    let translation = translation(text);
    assert!(translation.wgsl.is_ascii());
    let entry = &translation.entries[0];
    assert_eq!((entry.group_size.value, entry.shared_bytes), ([16, 4, 3], 256));
    let axes =
        entry.group_size.axes.iter().map(|axis| (at(text, axis.digits), axis.override_name.as_deref()));
    assert_eq!(axes.collect::<Vec<_>>(), [("16", None), ("2", Some("H")), ("1 + 2", None)]);
    let overrides =
        translation.overrides.iter().map(|known| (known.key.as_str(), known.default, known.shapes_group));
    assert_eq!(overrides.collect::<Vec<_>>(), [("7", 2.0, true), ("TILE", 64.0, true), ("gain", 0.0, false)]);
    assert_eq!(lower(&translation).unwrap().module.overrides.len(), 3);
}

#[test]
fn an_empty_or_varying_group_size_is_an_error() {
    for (text, place) in [
        ("@compute @workgroup_size(8, 0) fn main() {}", "0"),
        ("//! set N 0\noverride N = 1; @compute @workgroup_size(N) fn main() {}", "N"),
        ("var<private> n = 1; @compute @workgroup_size(n) fn main() {}", "n"),
    ] {
        let translated = translate(&Sketch::parse(text));
        assert!(translated.translation.is_none(), "{text}");
        assert_eq!(
            translated.findings.iter().map(|finding| at(text, finding.spans[0])).collect::<Vec<_>>(),
            [place]
        );
    }
}

#[test]
fn declarations_are_read_where_naga_refuses_a_function() {
    let text = "@group(0) @binding(0) var<storage, read_write> out: array<f32>;
        @compute @workgroup_size(4) fn main() { out[0] = futureBuiltIn(); }";
    let translated = translate(&Sketch::parse(text));
    let translation = translated.translation.unwrap();
    assert_eq!(translation.entries[0].uses, [Use { resource: 0, reads: false, writes: true }]);
    assert_eq!(translation.entries[0].group_size.value, [4, 1, 1]);
    assert_eq!(lower(&translation).unwrap_err(), translated.findings);
}

#[test]
fn what_cannot_be_supplied_is_an_error_only_where_a_kernel_uses_it() {
    let declaration = "@group(0) @binding(0) var depth: texture_depth_2d;";
    assert_eq!(
        translation(&format!("{declaration} @compute @workgroup_size(1) fn main() {{}}")).resources,
        []
    );
    let text = format!("{declaration} @compute @workgroup_size(1) fn main() {{ _ = depth; }}");
    assert_eq!(first_finding(&text).1, "depth");
}

#[test]
fn types_that_multiply_are_refused() {
    let structs: String =
        (0..26).map(|level| format!("struct S{level} {{ a: S{0}, b: S{0} }}", level + 1)).collect();
    let text = format!("{structs} alias S26 = f32; @group(0) @binding(0) var<storage> s: S0;");
    assert!(first_finding(&text).0.contains("100,000 fields"));
}
