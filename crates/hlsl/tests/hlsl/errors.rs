//! Each mistake, and each thing that is unsupported, is named on its line.

use threadlens_plan::*;

fn findings(text: &str) -> (Sketch, Translated) {
    let sketch = Sketch::parse(text);
    let translated = threadlens_hlsl::translate(&sketch);
    (sketch, translated)
}

/// `globals` go on line 2, and `body` on line 5.
#[track_caller]
fn check(globals: &str, body: &str, line: u32, words: &str) {
    let text = format!(
        "RWStructuredBuffer<float> Out; Texture2D Source; SamplerState state;\n{globals}\n\
        [numthreads(8, 1, 1)] void Main(uint3 id : SV_DispatchThreadID)\n{{\n{body}\n}}\n"
    );
    let (sketch, Translated { translation, findings }) = findings(&text);
    let [finding] = &findings[..] else { panic!("not one finding: {findings:#?}") };
    assert!(translation.is_none() && finding.message.contains(words), "{finding:#?}");
    assert_eq!(sketch.locate(finding.spans[0].start).line, line, "{finding:#?}");
}

#[test]
fn syntax() {
    check("", "float x = 1\nfloat y;", 5, "`;` is missing after `1`");
    check("struct Ray { float t; }", "", 2, "`;` is missing after `}`");
    check("", "Out[0] = (1 + ;", 5, "Expected a value, but found `;`");
    check("", "if (id.x) {", 4, "has no `}`");
    check("", "Out[0] = 1；", 5, "`；` can stand only in a comment");
    check("/* open", "", 2, "no `*/`");
    check("", "Out[0] = 12abc;", 5, "not a number");
}

#[test]
fn directives() {
    check("#include \"Lib/Noise.cginc\"", "", 2, "`Lib/Noise.cginc` is not in the sketch");
    check("#if 1", "", 2, "no `#endif`");
    check("#endif", "", 2, "no `#if`");
    check("#defin X", "", 2, "Did you mean `define`?");
    check("#error too old", "", 2, "too old");
    check("#define TWICE(x) (2 * x)", "Out[0] = TWICE(1, 2);", 5, "takes 1 argument, not 2");
    check("#define BAD (missing + 1)", "Out[0] = BAD;", 5, "no variable called `missing`");
    check("//! keyword FOG", "", 2, "keyword `FOG`");
}

#[test]
fn names() {
    check("", "float radius = 1; Out[0] = raduis;", 5, "Did you mean `radius`?");
    check("", "flaot x = 1; Out[0] = x;", 5, "Did you mean `float`?");
    check("", "Out[0] = mix(0, 1, 0.5);", 5, "In HLSL it is `lerp`");
    check("float a() { return b(); } float b() { return 1; }", "Out[0] = a();", 2, "further down");
    check("float f(float x) { return f(x); }", "Out[0] = f(1);", 2, "calls itself");
    check("float unused() { return missing; }", "", 2, "`missing`");
    check("", "int a; float a;", 5, "already declared");
    check("struct P { float mass; };", "P p; p.mas = 1;", 5, "Did you mean `mass`?");
}

#[test]
fn types() {
    check("", "float3 v = id.xy;", 5, "`uint2` cannot be converted to `float3`");
    check("", "float4 v = float4(id, 1, 2);", 5, "takes 4 numbers, not 5");
    check("", "Out[0] = id.w;", 5, "no member `w`");
    check("", "Out[0] = Out[1] & 1;", 5, "not on `float`");
    check("", "if (id > 0) return;", 5, "`any(…)` or `all(…)`");
    check("", "Source[id.xy] = 1;", 5, "`RWTexture2D`");
    check("static const int N = 1;", "N = 2;", 5, "is `const`");
    check("const int N = 4;", "float list[N];", 5, "`static const`");
    check("", "float list[2]; list[2] = 1;", 5, "from 0 to 1");
    check("", "Out[0] = id.x / 0;", 5, "by zero");
    check("", "InterlockedAdd(Out[0], 1);", 5, "this is a `float`");
    check("", "uint n; InterlockedAdd(n, 1);", 5, "`groupshared`");
    check("float f(float2 v) { return 1; }", "f(1, 2);", 5, "takes `(float2)`, not `(int, int)`");
    check("float f() { }", "f();", 2, "has no `return`");
    check("RWTexture2D<float> T; \n//! format T r32uint", "", 3, "Use `r32float`");
}

#[test]
fn unsupported_things() {
    check("", "double x = 1;", 5, "`double` is not supported");
    check("", "uint64_t x = 1;", 5, "`uint64_t` is not supported");
    check("", "Out[0] = ddx(1.0);", 5, "`ddx` is not supported");
    check("", "Out[0] = Source.Sample(state, 0).x;", 5, "Use `SampleLevel");
    check("", "printf(\"%d\", 1);", 5, "//! watch");
    check("Texture2D Many[2];", "Out[0] = Many[0][id.xy].x;", 2, "An array of resources");
    check("template<typename T> T f(T x) { return x; }", "", 2, "`template` is not supported");
    check("#pragma pack_matrix(row_major)", "", 2, "pack_matrix");
}

#[test]
fn unsupported_things_that_no_kernel_reaches_do_no_harm() {
    crate::translated(
        "double wide; float edge(float x) { return ddx(x); }\n[numthreads(1, 1, 1)] void Main() {}",
    );
}

#[test]
fn a_pragma_that_names_no_function_is_a_warning_while_the_others_run() {
    let (sketch, Translated { translation, findings }) =
        findings(&format!("#pragma kernel Gone\n{}", crate::TEMPLATE));
    assert_eq!(translation.unwrap().entries.len(), 1);
    assert_eq!((findings.len(), findings[0].severity), (1, Severity::Warning));
    assert_eq!(&sketch.text[findings[0].spans[0].range()], "Gone");
}

#[test]
fn fixes_mend_the_text() {
    let misspelt = crate::TEMPLATE.replace("Result[id", "Reslut[id");
    let unlisted = format!("{}[numthreads(1, 1, 1)] void Other() {{}}", crate::TEMPLATE);
    for text in [misspelt, unlisted] {
        let fix = findings(&text).1.findings.remove(0).fix.unwrap();
        assert_eq!(findings(&sketch::apply(&text, &fix.edits)).1.findings, []);
    }
}

#[test]
fn of_includes_with_one_name_the_nearest_is_taken() {
    crate::translated(
        "#include \"B/Lib.hlsl\"\n[numthreads(1, 1, 1)] void Main() { float x = FROM_B * PI; }
//! file A/Common.hlsl\n#error wrong folder
//! file B/Lib.hlsl\n#include \"./Common.hlsl\"
//! file B/Common.hlsl\n#define FROM_B 1
#include \"Packages/com.unity.render-pipelines.core/ShaderLibrary/Common.hlsl\"",
    );
}

#[test]
fn an_error_in_an_include_is_placed_there() {
    let (sketch, translated) = findings(
        "#include \"../lib/a.cginc\"\n[numthreads(1, 1, 1)] void Main() { f(); }\n//! file Assets/lib/a.cginc\n\nvoid f() { g(); }",
    );
    let place = sketch.locate(translated.findings[0].spans[0].start);
    assert_eq!((place.file, place.line), ("Assets/lib/a.cginc", 2));
}
