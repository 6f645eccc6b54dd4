use threadlens_plan::*;

use crate::{at, first_finding, output, translation};

const SMALL: &str = "//! size screen 4 2\n";

#[test]
fn passes_run_as_the_directives_say() {
    let text = "#define LAST 3 // a comment
        #calcdefine COUNT (LAST + 2^2 - 1) / 2
        #storage out array<float, LAST + 2>;
        #dispatch_once start
        #workgroup_count start 2 1 1
        #workgroup_count step 1 1 1
        #dispatch_count step COUNT
        /*
        #dispatch_once step
        */
        @stage(compute) @workgroup_size(1) fn start(@builtin(workgroup_id) id: uint3) { out[id.x] += 1; }
        @compute @workgroup_size(1) fn step() { out[2] += float(dispatch.id); }
        #if SCREEN_WIDTH > 4
        this is dropped
        #else
        @compute @workgroup_size(1) fn paint() { passStore(1, int2(0), passLoad(1, int2(0), 0) * 0 + 6); }
        #endif
        @compute @workgroup_size(4, 2) fn read() { out[LAST] = passLoad(1, int2(0), 0).x; out[4] = SCREEN_HEIGHT; }";
    let frames = [0, 1].map(Inputs::at_frame);
    assert_eq!(output(&format!("{SMALL}{text}"), &frames), [1.0, 1.0, 6.0, 6.0, 2.0]);
}

#[test]
fn inputs_sliders_strings_and_includes_reach_the_shader() {
    let text = "//! set custom.b 3
        #include <string>
        #include \"someone/twice\"
        #storage out array<f32, 9>
        @compute @workgroup_size(4, 2) fn main() {
            let digits = itoa(-407);
            out = array(f32(time.frame), f32(mouse.pos.y), f32(keyDown(200)), f32(keyDown(65)), custom.a, twice(custom.b),
                f32(\"a\\\"//\".chars[1]), f32(digits.len), f32(digits.chars[3]));
        }
        //! file someone/twice.wgsl
        fn twice(x: float) -> float { return 2 * x; }";
    let inputs = Inputs { drag: [1.0, 2.0], keys: [0, 0, 0, 0, 0, 0, 1 << 8, 0], ..Inputs::at_frame(0) };
    assert_eq!(output(&format!("{SMALL}{text}"), &[inputs]), [0.0, 2.0, 1.0, 0.0, 0.5, 6.0, 34.0, 4.0, 55.0]);
}

#[test]
fn only_what_is_used_is_declared() {
    let text = "#define SIDE 16u\n#define WIDE SIDE
        @compute @workgroup_size(WIDE, 8) fn main() { textureStore(screen, vec2i(), vec4f(time.elapsed)); }";
    let translation = translation(text);
    assert_eq!(
        translation.resources.iter().map(|resource| resource.name.as_str()).collect::<Vec<_>>(),
        ["screen", "time"]
    );
    let axes = &translation.entries[0].group_size.axes;
    assert_eq!(axes.iter().map(|axis| at(text, axis.digits)).collect::<Vec<_>>(), ["16", "8"]);
}

#[test]
fn older_shaders_are_understood() {
    for code in [
        "type V = vec2u;\nlet ONE = 1u;\nfn f() -> V { return mouse.pos + ONE; }",
        "fn f() { atomicAdd(&atomic_storage[0], 1); }",
        "@group(0) @binding(0) var<storage, read_write> own: u32;",
    ] {
        let text = format!(
            "{code}\n@compute @workgroup_size(1) fn main() {{ textureStore(screen, int2(), float4()); }}"
        );
        assert_eq!(translation(&text).language, Language::ComputeToys);
    }
}

#[test]
fn mistakes_are_shown_in_the_users_text() {
    let doubling: String =
        (0..40).map(|level| format!("#define M{} M{level} M{level}\n", level + 1)).collect();
    for (text, message, place) in [
        ("#include \"a/b\"", "The file `a/b` is not in this sketch.", "#include \"a/b\""),
        ("#ifdef A\n", "This has no `#endif`.", "#ifdef A"),
        ("#workgroup_count f N 1 1", "Expected a number", "N"),
        ("#define BAD nothing\nfn f() { _ = 1 + BAD; }", "`nothing` is not declared.", "BAD"),
        (&doubling, "The macros expand to more than 2 MiB.", "M18"),
    ] {
        let (found, at) = first_finding(text);
        assert!(found.starts_with(message), "{found}");
        assert_eq!(at, place);
    }
}
