use crate::{recipe, sketch};

fn guarded_loops(before: &str, body: &str) -> usize {
    let code = format!("{before}\nout float o;\nvoid main() {{ {body} }}");
    recipe(&sketch("", &code)).code.watches.iter().map(|watch| watch.loops.len()).sum()
}

#[test]
fn short_counted_loops_run_as_written() {
    assert_eq!(
        guarded_loops("", "for (int i = -1; i <= 1; ++i) for (uint j = 0u; j < 9u; j++) o += float(i);"),
        0
    );
    assert_eq!(
        guarded_loops("const int N = 8;\n#define M N * 2", "for (int i = 0; i < M; i++) { o += 1.0; }"),
        0
    );
}

#[test]
fn whatever_might_not_end_is_guarded() {
    for (before, body) in [
        ("", "for (;;) {}"),
        ("", "do {} while (o < 1.0);"),
        ("", "for (int i = 0; i < 100000; i++) {}"),
        ("", "for (int i = 0; i < 4; i--) {}"),
        ("", "for (int i = 0; i < 4; o++) {}"),
        ("", "for (int i = 0; i < 4; i++) { i = 0; }"),
        ("", "for (int i = 0; i < 4; i++) if (o > 0.0) o = 1.0; else --(i);"),
        ("", "for (int i = 0; i < 4 || true; i++) {}"),
        ("", "for (uint i = 0u; i <= 0u - 1u; i++) {}"),
        ("", "for (float i = 0.0; i < 4.0; i++) {}"),
        ("void clear(out int x) { x = 0; }", "for (int i = 0; i < 4; i++) { clear(i); }"),
        ("const int N = 4;", "int N = 2147483647; for (int i = 0; i <= N; i++) {}"),
        ("#define FOREVER(body) while (true) { body }", "FOREVER(o += 1.0;)"),
    ] {
        assert_eq!(guarded_loops(before, body), 1, "{body}");
    }
    assert_eq!(guarded_loops("", "for (int i = 0; i < 99; i++) for (int j = 0; j < 99; j++) {}"), 2);
}

#[test]
fn a_setting_or_a_comment_links_nothing_new() {
    let code = "uniform int n;\nout float o;\nvoid main() { for (int i = 0; i < n; i++) o += 1.0; }";
    let [a, b] = ["//! set n 1", "// More\n//! set n 9\n//! vertices 7\n//! budget 10"]
        .map(|it| recipe(&sketch(it, code)).code);
    assert_eq!((a.guarded, &a.watches[0].shaders), (b.guarded, &b.watches[0].shaders));
}
