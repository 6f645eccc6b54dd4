use serde_json::json;
use threadlens_plan::sketch::link::{Link, Target};

use crate::{Folder, SQUARES};

const INCLUDER: &str = "//! size Out 1\n#include \"lib/Six.hlsl\"\nRWStructuredBuffer<int> Out;
[numthreads(1, 1, 1)] void Main() { Out[0] = six(); }";

fn project(three: &str) -> Folder {
    let six = "#include \"Three.hlsl\"\nint six() { return 2 * three(); }";
    Folder::with("src/a.compute", INCLUDER).and("src/lib/Six.hlsl", six).and("src/lib/Three.hlsl", three)
}

fn linked_text(output: &str) -> String {
    let Some(Ok(Link { target: Target::Text(text), .. })) = Link::parse(output.split_once('#').unwrap().1)
    else {
        panic!("{output}")
    };
    text
}

#[test]
fn a_file_gives_the_same_result_however_it_was_saved() {
    let utf16 = format!("\u{feff}{SQUARES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", SQUARES.replace('\n', "\r\n")).into_bytes();
    let latin1 = [b"// caf\xe9\n", SQUARES.as_bytes()].concat();
    for bytes in [
        utf16,
        windows,
        latin1,
        SQUARES.replace('\n', "\r").into_bytes(),
        SQUARES.replace(' ', "\u{a0}").into_bytes(),
    ] {
        assert_eq!(
            Folder::with("a.wgsl", bytes).json("run a.wgsl", 0)["buffers"]["out"],
            json!([0, 1, 4, 9])
        );
    }
}

#[test]
fn includes_are_found_beside_the_file_that_names_them() {
    let folder = project("int three() { return 3; }");
    assert_eq!(folder.json("run src/a.compute", 0)["buffers"]["Out"], json!([6]));
    let wgsl = folder.call("translate src/a.compute").output;
    assert!(wgsl.contains("fn three(") && wgsl.contains("@compute"));
    let linked = Folder::with("linked", linked_text(&folder.call("link src/a.compute").output));
    assert_eq!(linked.json("run linked", 0)["buffers"]["Out"], json!([6]));
}

#[test]
fn an_error_in_an_include_names_that_file_and_its_line() {
    let finding = &project("\nint three() { return nope; }").json("check src/a.compute", 1)["findings"][0];
    assert!(
        finding["file"].as_str().unwrap().ends_with("Three.hlsl") && finding["lines"] == json!([2]),
        "{finding}"
    );
}

#[test]
fn fills_come_from_beside_the_file_or_from_within_it() {
    let filled =
        |fill: &str| SQUARES.replace("//! size out 4", &format!("//! fill out {fill}\n//! dispatch 0"));
    let folder = Folder::with("table.wgsl", filled("data My Data.CSV"))
        .and("My Data.CSV", "\u{feff}Title\r\n\r\na;b\r\n10;20\r\n30;40\r\n")
        .and("bundle.wgsl", filled("data d.bin") + "//! embed AQAAAAIAAAA= d.bin\n")
        .and("picture.wgsl", filled("image p.png"));
    image::RgbaImage::from_pixel(1, 1, image::Rgba([1, 2, 0, 0]))
        .save(folder.0.path().join("p.png"))
        .unwrap();
    for (file, expected) in
        [("table", json!([10, 20, 30, 40])), ("bundle", json!([1, 2])), ("picture", json!([513]))]
    {
        assert_eq!(folder.json(&format!("run {file}.wgsl"), 0)["buffers"]["out"], expected);
    }
    assert!(folder.call("link table.wgsl").errors.contains("cannot carry `My Data.CSV`"));
}

#[test]
fn a_fill_that_cannot_be_loaded_is_one_error_on_its_line() {
    for (fill, says) in [
        ("data bad.csv", "Line 2 has `x`"),
        ("data no.bin", "no file `no.bin`"),
        ("image bad.png", "PNG or JPEG"),
    ] {
        let folder = Folder::with("a.wgsl", format!("\n//! fill out {fill}\n{SQUARES}"))
            .and("bad.csv", "1\nx")
            .and("bad.png", "?");
        let findings = folder.json("run a.wgsl", 1)["findings"].take();
        assert!(findings[0]["message"].as_str().unwrap().contains(says), "{findings}");
        assert_eq!((&findings[0]["lines"], findings.get(1)), (&json!([2]), None));
    }
}

#[test]
fn a_link_holds_the_text_exactly() {
    let output =
        Folder::with("a.wgsl", SQUARES).call("link a.wgsl --base https://example.org/lens/#old").output;
    assert!(output.starts_with("https://example.org/lens/#v1="));
    assert_eq!(linked_text(&output), SQUARES);
}

#[test]
fn an_exported_page_has_the_code_as_written_and_as_text() {
    let answer = Folder::with("a.wgsl", format!("// </SCRIPT> `${{x}}`\n{SQUARES}")).call("export a.wgsl");
    assert!(
        answer.status == 0 && answer.output.contains(&format!("// <\\/SCRIPT> \\`\\${{x}}\\`\n{SQUARES}"))
    );
    assert!(answer.output.contains("dispatch(kernels.main, [{ 0: gpu.out }], [1, 1, 1]);"));
    assert_eq!(answer.output.to_lowercase().matches("</script").count(), 1);
}

#[test]
fn a_vertex_shader_needs_a_browser_and_can_be_linked_to() {
    let text = "// Copy\n#version 300 es\nin float a;\nout float b;\nvoid main() { b = a; }\n";
    let folder = Folder::with("a.glsl", text);
    for command in ["run", "check", "translate"] {
        let answer = folder.call(&format!("{command} a.glsl"));
        assert_eq!((answer.status, answer.errors.contains("needs a browser")), (2, true), "{command}");
    }
    assert_eq!(linked_text(&folder.call("link a.glsl").output), text);
}
