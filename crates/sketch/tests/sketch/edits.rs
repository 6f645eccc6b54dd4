use threadlens_sketch::*;

fn edited(text: &str, edit: impl FnOnce(&Sketch) -> TextEdit) -> String {
    apply(text, &[edit(&Sketch::parse(text))])
}

#[test]
fn edits_apply_in_the_order_of_the_text() {
    let edits = [TextEdit::replace(Span::new(2, 3), "C"), TextEdit::insert(1, "1"), TextEdit::insert(1, "2")];
    assert_eq!(apply("abcd", &edits), "a12bCd");
}

#[test]
fn writing_a_setting_replaces_the_last_on_its_subject_or_adds_one() {
    let size = |text| edited(text, |sketch| sketch.write(&Directive::Size("a".into(), vec![9])));
    assert_eq!(
        size("//! size a 1\n//! size a 2 // why\n//! size b 3"),
        "//! size a 1\n//! size a 9 // why\n//! size b 3"
    );
    assert_eq!(size("// Title\n//! show a\ncode"), "// Title\n//! show a\n//! size a 9\ncode");
    assert_eq!(size("//! show a"), "//! show a\n//! size a 9\n");
    assert_eq!(
        size("code //! watch n\n//! file f\n//! show a"),
        "//! size a 9\ncode //! watch n\n//! file f\n//! show a"
    );
}

#[test]
fn removing_a_setting_takes_its_line() {
    assert_eq!(
        edited("a\r\n //! show a // why\r\nb", |sketch| sketch.remove(sketch.settings[0].span)),
        "a\r\nb"
    );
}

#[test]
fn a_file_is_added_or_replaced() {
    let put = |text| edited(text, |sketch| sketch.put_file("f", "new"));
    assert_eq!(put("main"), "main\n//! file f\nnew\n");
    assert_eq!(put("main\n//! file f\nold\n//! file g\nother"), "main\n//! file f\nnew\n//! file g\nother");
    assert_eq!(put("main\n//! file f"), "main\n//! file f\nnew\n");
}

#[test]
fn offsets_convert_between_bytes_and_utf16() {
    let text = "a画😀b";
    assert_eq!([0, 1, 2, 4, 8, 9, 99].map(|byte| text.utf16_offset(byte)), [0, 1, 1, 2, 4, 5, 5]);
    assert_eq!([0, 1, 2, 3, 4, 99].map(|unit| text.byte_offset(unit)), [0, 1, 4, 4, 8, 9]);
}
