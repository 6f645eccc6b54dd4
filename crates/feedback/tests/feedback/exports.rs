use threadlens_feedback::export::{Dialect, host_code};
use threadlens_plan::Assets;

use crate::{recipe, sketch};

#[test]
fn c_keeps_the_users_text_and_names_as_text() {
    let code = "// \"quoted\" \\n ??/ é @SETUP@\nstruct S { float x; };\nuniform S gl;\nin float main_;\nout float free;";
    let c = host_code(
        &recipe(&sketch("//! vertices 2\n//! fill main_ values 0.5 -3", code)),
        &Assets::new(),
        Dialect::C,
    )
    .unwrap();
    for expected in [
        r#""// \"quoted\" \\n ?\?/ \303\251 @SETUP@\n""#,
        r#"glUniform1fv(glGetUniformLocation(program, "gl.x"), 1, (const GLfloat[]){0.0});"#,
        "glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer_free);",
        "static GLfloat data_main_[2] = {\n  0.5, -3.0,\n};",
    ] {
        assert!(c.contains(expected), "{expected} is not in {c}");
    }
}

#[test]
fn inputs_too_large_to_write_out_are_refused() {
    let recipe = recipe(&sketch("//! vertices 4000000", "in vec4 a;\nout float b;"));
    assert!(host_code(&recipe, &Assets::new(), Dialect::WebGl).unwrap_err().contains("may hold 32 MiB"));
}

#[test]
fn c_asks_for_the_layout_that_webgl_gives_every_block() {
    let recipe = recipe(&sketch("", "#extension GL_X : enable\nuniform B { vec2 v[2]; };\nout float o;"));
    let c = host_code(&recipe, &Assets::new(), Dialect::C).unwrap();
    assert!(c.contains("enable\\n\"\n  \"layout(std140) uniform;\\n\"\n  \"uniform B"), "{c}");
}
