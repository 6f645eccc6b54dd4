use serde_json::json;

use crate::{Folder, SQUARES};

#[test]
fn an_error_is_underlined_for_people_and_listed_for_programs() {
    let folder = Folder::with("a.wgsl", SQUARES.replace("id.x * id.x", "/* 画 */ nope"));
    let excerpt =
        " --> a.wgsl:5:24\n  |\n5 |   out[id.x] += /* 画 */ nope;\n  |                         ^^^^\n";
    for command in ["run", "check", "translate"] {
        let answer = folder.call(&format!("{command} a.wgsl"));
        assert!(
            answer.status == 1
                && answer.errors.starts_with("error[compile]: ")
                && answer.errors.contains(excerpt),
            "{}",
            answer.errors
        );
    }
    for command in ["run", "check"] {
        let mut finding = folder.json(&format!("{command} a.wgsl"), 1)["findings"][0].take();
        assert!(finding["message"].take().as_str().unwrap().contains("nope"));
        let expected = json!({"kind": "compile", "severity": "error", "message": null, "file": "a.wgsl", "lines": [5], "resource": null, "count": null});
        assert_eq!(finding, expected);
    }
}

#[test]
fn a_warning_fails_a_check_but_not_a_run() {
    let folder = Folder::with("a.wgsl", SQUARES)
        .and("b.wgsl", SQUARES.replace("size(4)", "size(512)").replace("out 4", "out 512"));
    assert_eq!(folder.json("check a.wgsl", 0)["findings"], json!([]));
    assert_eq!(folder.json("check b.wgsl", 1)["findings"][0]["kind"], "limit");
    assert_eq!(folder.json("run b.wgsl", 0)["findings"][0]["severity"], "warning");
}

#[test]
fn a_shader_cannot_steer_the_terminal() {
    let answer = Folder::with("a.wgsl", format!("//! show \u{1b}[2J\n{SQUARES}")).call("check a.wgsl");
    assert!(answer.status == 1 && !answer.errors.contains('\u{1b}'));
}
