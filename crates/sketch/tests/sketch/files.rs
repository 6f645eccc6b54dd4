use threadlens_sketch::bundle::{self, Attachment};
use threadlens_sketch::*;

#[test]
fn places_count_from_the_start_of_their_file() {
    let sketch = Sketch::parse("\u{feff}one\n//! file lib/a.hlsl\n\n画 two");
    let place = |word| sketch.locate(sketch.text.find(word).unwrap() as u32);
    assert_eq!(place("one"), Location { file: "", line: 1, column: 1 });
    assert_eq!(place("two"), Location { file: "lib/a.hlsl", line: 2, column: 3 });
}

#[test]
fn an_include_finds_the_file_with_the_most_folders_in_common() {
    let sketch = Sketch::parse("//! file a/Noise.hlsl\n//! file b/Noise.hlsl\n");
    let find = |line| sketch.find_file(included_name(line)?).map(|file| file.name.as_str());
    assert_eq!(find("#include \"Assets\\B\\noise.hlsl\""), Some("b/Noise.hlsl"));
    assert_eq!(find("  # include <Noise.hlsl>"), Some("a/Noise.hlsl"));
    assert_eq!(find("#include \"b/Other.hlsl\""), None);
}

#[test]
fn languages_are_recognised_from_their_text() {
    for (text, language) in [
        ("", Language::Wgsl),
        (
            "// void numthreads\n/* cbuffer */ @group(0) @binding(0) var screen: T; fn main() {}",
            Language::Wgsl,
        ),
        ("fn main_image() { textureStore(screen, a, b); }", Language::ComputeToys),
        ("#pragma kernel Main\n[numthreads(8,8,1)] void Main(", Language::Hlsl),
        ("//! language hlsl\nfn main() {}", Language::Hlsl),
    ] {
        assert_eq!(Sketch::parse(text).language(), language, "{text}");
    }
}

#[test]
fn a_bundle_carries_its_attachments() {
    let attachments = [Attachment { name: "my data.bin".to_owned(), bytes: vec![0, 255, 16] }];
    let (text, file) =
        ("code\n//! embed this prose\n", "code\n//! embed this prose\n//! embed AP8Q my data.bin\n");
    assert_eq!(bundle::pack(text, &attachments), file);
    assert_eq!(bundle::unpack(file), (text.to_owned(), attachments.to_vec()));
    assert_eq!(bundle::unpack(&file.replace('\n', "\r\n")).1, attachments);
}
