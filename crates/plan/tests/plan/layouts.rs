use threadlens_plan::*;

use crate::buffer;

const ITEMS: &str = "//! size data 2\nstruct Item { a: f32, b: vec2f, c: f32, d: vec4f }\nstruct All { count: u32, items: array<Item> }";

fn type_of(resource: PlannedResource) -> Type {
    let Form::Buffer { ty, .. } = resource.form else { panic!() };
    ty
}

#[test]
fn offsets_follow_wgsls_alignment() {
    assert_eq!(type_of(buffer("", "array<vec3f>")).elements().stride, 16);
    let ty = type_of(buffer(ITEMS, "All"));
    let offset = |path| ty.find(path).map(|(offset, _)| offset);
    assert_eq!(
        ["items[0].a", "items[0].b", "items[0].c", "items[0].d"].map(offset),
        [16, 24, 32, 48].map(Some)
    );
    assert_eq!(
        ["items[1].b.y", "items[2]", "items[0].b.z", "size"].map(offset),
        [Some(76), None, None, None]
    );
    assert_eq!((ty.size, ty.scalar_count()), (16 + 2 * 48, 17));
    let columns = type_of(buffer("", "mat2x3f")).scalars().into_iter().map(|(offset, _)| offset);
    assert_eq!(columns.collect::<Vec<_>>(), [0, 4, 8, 16, 20, 24]);
}

fn filled(settings: &str, ty: &str) -> Vec<f64> {
    let resource = buffer(settings, ty);
    let bytes = resource.initial_bytes(&Assets::new()).unwrap();
    type_of(resource).scalars().into_iter().map(|(offset, scalar)| scalar.read(&bytes[offset..])).collect()
}

#[test]
fn fills_skip_padding_and_may_name_a_field() {
    assert_eq!(filled("//! fill data index", "array<vec3u, 2>"), [0., 1., 2., 3., 4., 5.]);
    assert_eq!(
        filled(&format!("{ITEMS}\n//! fill data.items.b values 1 2 3\n//! fill data.count values 9"), "All"),
        [9., 0., 1., 2., 0., 0., 0., 0., 0., 0., 3., 1., 0., 0., 0., 0., 0.]
    );
}

/// Links depend on these values.
#[test]
fn random_fills_never_change() {
    let words = [2_082_769_736u32, 3_810_755_467, 63_064_247, 2_880_795_826];
    assert_eq!(filled("//! fill data random 7", "array<u32, 4>"), words.map(f64::from));
    assert_eq!(
        filled("//! fill data random 7", "vec4f"),
        words.map(|word| f64::from(word >> 8) / 16_777_216.0)
    );
    assert_eq!(filled("//! fill data random 7 range 1 6", "vec4i"), [3., 6., 1., 5.]);
}
