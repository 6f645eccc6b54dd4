use crate::first_finding;

#[test]
fn common_mistakes_are_explained_where_they_are() {
    for (body, message, place) in [
        ("let y = 1.5 * count;", "The two sides of `*` have different types.", "1.5 * count"),
        ("let y = x * count;", "`*` cannot combine `f32` with `u32`.", "x * count"),
        ("var y = x; y = count;", "Expected `f32`, but found `u32`. Convert it with `f32(…)`.", "count"),
        ("let y = 1; y = 2;", "`y` cannot change. Declare it with `var`.", "y"),
        ("/* 光 🙂 */ let y = cuont;", "`cuont` is not declared. Did you mean `count`?", "cuont"),
        ("let y = sin(count);", "`sin` cannot take `u32` here.", "count"),
        ("if count { }", "A condition must be a `bool`, not `u32`.", "count"),
        ("let y = id.w;", "This has no field or component `w`.", "w"),
        ("let y = given[x];", "An index must be an `i32` or a `u32`, not `f32`.", "given[x]"),
        ("given[0] = 1;", "`given` is read-only.", "given[0]"),
        ("textureStore(image, id, vec4f());", "This texture takes 2 coordinates", "id"),
        (
            "textureStore(image, id.xy, vec3f());",
            "This texture stores `vec4<f32>`, not `vec3<f32>`.",
            "vec3f()",
        ),
        ("let y = subgroupAdd(x);", "`subgroupAdd` needs `enable subgroups;` at the top.", "subgroupAdd"),
    ] {
        let text = format!(
            "\u{feff}@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;\r
             @group(0) @binding(1) var<storage> given: array<f32>;\r
             fn f(id: vec3u, count: u32, x: f32) {{\u{a0}{body} }}"
        );
        let (found, at) = first_finding(&text);
        assert!(found.starts_with(message), "{found}");
        assert_eq!(at, place, "{found}");
    }
}
