use threadlens_feedback::{Stage, assist, shaders};
use threadlens_plan::{Form, Language, Shape, Sketch};

use crate::{built, error, examples, recipe, sketch};

const COPY: &str = "in float a;\nout float b;\nvoid main() { b = a; }";

fn buffers(sketch: &Sketch) -> Vec<String> {
    let draw = recipe(sketch).draw;
    draw.attributes.iter().chain(&draw.captured).map(|it| format!("{} {}", it.ty.name, it.name)).collect()
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_program() {
    let clean = sketch("// 平方根 😀\n//! vertices 8", COPY);
    let saved =
        Sketch::parse(format!("\u{feff}{}", clean.text.replace('\n', "\r\n").replace("t a", "t\u{a0}a")));
    assert_eq!(saved.language(), Language::Glsl);
    let [clean_recipe, saved_recipe] = [&clean, &saved].map(recipe);
    assert_eq!(saved_recipe.draw, clean_recipe.draw);
    assert_eq!(saved_recipe.code.guarded, clean_recipe.code.guarded);
    assert_eq!(saved_recipe.code.written, clean_recipe.code.written);
    assert_eq!(shaders(&saved).unwrap()[0].for_verdict(), format!("#version 300 es\n{COPY}\n"));
}

#[test]
fn macros_and_conditions_decide_what_is_declared() {
    let code = "#define AT 3\n#define INPUT(type, name) layout(location = AT) in highp type name\n\
                #if defined(GL_ES) && AT * 2 > 5\nINPUT(vec2, a);\n#elif 1\nin int no;\n#else\nin int nor;\n#endif\n\
                #ifdef ABSENT\n#if 1\nin int never;\n#endif\n#endif\n\
                /* out int hidden; */ flat out uvec3 b, \\\n c;\nfloat f(in float x, out float y) { return x; }\n\
                invariant b;\nvoid main() {}";
    assert_eq!(buffers(&sketch("", code)), ["vec2 a", "uvec3 b", "uvec3 c"]);
}

/// The example of `std140` in the specification of `ARB_uniform_buffer_object`.
#[test]
fn blocks_have_the_offsets_that_the_specification_gives() {
    let code = "struct F { int d; bvec2 e; };\nconst int TWO = 1 + 1;\n\
                struct O { uvec3 j; vec2 k; float l[TWO]; vec2 m; mat3[2] n; };\n\
                layout(std140) uniform Example { float a; vec2 b; vec3 c; F f; float g; float h[2]; mat2x3 i; O o[2]; };\n\
                out float result;\nvoid main() {}";
    let plan = recipe(&sketch("", code)).plan;
    let Form::Uniform(block) = &plan.resources[plan.find("Example").unwrap()].form else { panic!() };
    let expected = [
        ("a", 0),
        ("b", 8),
        ("c", 16),
        ("f.d", 32),
        ("f.e", 40),
        ("g", 48),
        ("h[0]", 64),
        ("h[1]", 80),
        ("i", 96),
        ("o[0].j", 128),
        ("o[0].k", 144),
        ("o[0].l[1]", 176),
        ("o[0].m", 192),
        ("o[0].n[1]", 256),
        ("o[1].j", 304),
    ];
    assert_eq!(expected.map(|(path, _)| (path, block.find(path).unwrap().0)), expected);
    assert_eq!(block.size, 480);
}

#[test]
fn a_row_major_matrix_has_a_vector_for_each_row() {
    let plan =
        recipe(&sketch("", "layout(row_major) uniform B { mat2x3 m; float after; } b;\nout float o;")).plan;
    let Form::Uniform(block) = &plan.resources[plan.find("b").unwrap()].form else { panic!() };
    assert!(matches!(
        block.find("m").unwrap().1.shape,
        Shape::Matrix { columns: 3, rows: 2, stride: 16, .. }
    ));
    assert_eq!(block.find("after").unwrap().0, 48);
}

#[test]
fn the_two_shaders_may_be_pasted_in_either_order() {
    let vertex = "#version 300 es\nvoid main() { gl_Position = vec4(0); gl_PointSize = 1.0; }\n";
    let fragment = "#version 300 es\nout lowp vec4 c;\nvoid main() { c = vec4(1); }\n";
    for text in [[vertex, fragment], [fragment, vertex]] {
        let sketch = Sketch::parse(text.concat());
        assert_eq!(shaders(&sketch).unwrap()[1].stage, Stage::Fragment);
        let recipe = recipe(&sketch);
        assert_eq!(recipe.code.written, [vertex, fragment]);
        assert!(recipe.draw.picture.is_some());
        assert_eq!(recipe.draw.captured[0].name, "gl_Position");
    }
}

#[test]
fn other_kinds_of_glsl_are_told_what_is_wanted() {
    for (text, expected) in [
        ("#version 330 core\nvoid main() {}", "1: WebGL2 runs transform feedback only with"),
        ("#version 310 es\nlayout(local_size_x = 8) in;", "1: This is a GLSL compute shader"),
        ("// Old\nvoid main() { gl_Position = vec4(0); }", "2: A shader must begin with"),
        ("in float a;\n#version 300 es", "1: Only comments and settings may come before"),
        ("#version 300 es\nvoid main() { gl_FragCoord; }", "1: This is a fragment shader"),
    ] {
        let sketch = Sketch::parse(text);
        assert_eq!(sketch.language(), Language::Glsl, "{text}");
        assert!(error(&sketch).starts_with(expected), "{}", error(&sketch));
    }
}

#[test]
fn a_log_lands_on_the_word_that_it_quotes() {
    let sketch =
        sketch("// 説明\n//! vertices 4", "/* two\nlines */ out float b;\nvoid main() { b = nope + 1; }");
    let log = "ERROR: 0:4: 'nope' : undeclared identifier\nERROR: 0:4: '+' : wrong operand types\n";
    let findings = shaders(&sketch).unwrap()[0].findings(log, true);
    assert_eq!(findings.len(), 1);
    assert_eq!(&sketch.text[findings[0].spans[0].range()], "nope");
    assert_eq!(findings[0].message, "`nope` is not declared.");
}

#[test]
fn macros_and_types_that_explode_are_refused() {
    let doubling = |line: &dyn Fn(u32) -> String| (1..60).map(line).collect::<String>();
    let macros = doubling(&|n| format!("#define M{n} M{0} M{0}\n", n - 1));
    assert!(error(&sketch("", &format!("{macros}M59"))).contains("too much code"));
    let structs = doubling(&|n| format!("struct S{n} {{ S{} a, b; }};\n", n - 1));
    let code = format!("struct S0 {{ mat4 m[64]; }};\n{structs}uniform S59 s;\nout float o;");
    assert!(error(&sketch("", &code)).contains("cannot supply `s`"));
}

#[test]
fn no_half_typed_text_panics() {
    let mut random = fastrand::Rng::with_seed(8);
    for example in examples() {
        let pieces: Vec<&str> = example.text.split_inclusive([' ', '\n', '(', ';']).collect();
        for _ in 0..400 {
            let mut pieces = pieces.clone();
            for _ in 0..random.usize(1..5) {
                let (from, to) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
                pieces[to] = *random.choice(&["", pieces[from], "4294967295 ", "for (", "while ("]).unwrap();
            }
            let sketch = Sketch::parse(pieces.concat());
            let in_text = |span: &threadlens_plan::Span| sketch.text.get(span.range()).is_some();
            assert!(built(&sketch).findings.iter().flat_map(|finding| &finding.spans).all(in_text));
            assist::hover(&sketch.text, random.u32(..sketch.text.len() as u32));
        }
    }
}

#[test]
fn the_editor_is_offered_own_names_and_built_ins() {
    let text = "#version 300 es\nin vec3 velocity;\nvoid main() { vel }";
    let completions = assist::complete(text, text.len() as u32 - 2);
    assert_eq!(&text[completions.from as usize..], "vel }");
    let offers = |label| completions.items.iter().any(|item| item.label == label);
    assert!(offers("velocity") && offers("gl_VertexID") && !offers("vel"));
    assert_eq!(assist::hover(text, 26).unwrap().code, "in vec3 velocity");
}
