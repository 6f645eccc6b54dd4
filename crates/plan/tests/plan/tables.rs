use threadlens_plan::table::{csv, numbers};

use crate::buffer;

#[test]
fn a_table_gives_the_same_numbers_however_it_was_saved() {
    for text in [
        "1.5,2\n-3,400",
        "x,y\n1.5,2\n-3,4e2\n",
        "\u{feff}x,y\r\n\"1.5\",\"2\"\r\n-3,400\r\n",
        "x,y\r1.5,2\r-3,400\r",
        "Positions; 2024\n\nx,y\n1.5, 2\n,\n\n−3 ,\u{a0}400,\n",
        "sep=;\nx;y\n1,5;2\n-3;400",
        "Report, final;;\n;x;y\n;1.5;2\n;-3;400\n;;",
        "x\ty\n1.5\t2\n-3\t400",
        "value\n1.5\n2\n-3\n400",
    ] {
        assert_eq!(numbers(text), Ok(vec![1.5, 2.0, -3.0, 400.0]), "{text:?}");
    }
}

#[test]
fn a_doubtful_table_is_refused_with_its_line_and_cause() {
    for (text, says) in [
        ("x,y\r\n\r\n1,2\r\n\r\n3,n/a", "Line 5 has `n/a`"),
        ("1,2o\n3,4", "Line 1 has `2o`"),
        ("name,y\nann,2\nbo,3", "Line 2 has `ann`"),
        ("1,2\n3,4\nTotal,6", "Line 3 has `Total`"),
        ("1,2,3\n4,,6", "Line 2 has 2 numbers, but line 1 has 3"),
        ("1,,3\n4,5,", "Line 2 has its numbers in other columns"),
        ("1;2\n1,234;5", "Line 2 has `1,234`, whose comma"),
        ("1.234;2,5", "Line 1 has `2,5`, whose comma"),
        ("value\n1,5\n2,25", "Line 2 has two whole numbers under one heading"),
        ("x,y\n", "no rows of numbers"),
    ] {
        let refusal = numbers(text).unwrap_err();
        assert!(refusal.contains(says), "{text:?}: {refusal}");
    }
}

#[test]
fn an_export_names_its_columns_and_reads_back() {
    let resource = buffer(
        "//! fill data values 0.1 -2 3 4\nstruct P { at: vec2f, inf: i32, n: array<u32, 1> }",
        "array<P, 2>",
    );
    let bytes = resource.initial_bytes(&Default::default()).unwrap();
    let text = String::from_utf8(csv("data", &resource.form, &bytes)).unwrap();
    assert_eq!(text, "at.x,at.y,'inf,n[0]\n0.1,-2.0,3,4\n0.1,-2.0,3,4\n");
    assert_eq!(numbers(&text), Ok([0.1, -2.0, 3.0, 4.0].repeat(2)));
    assert!(csv("=cmd", &buffer("", "u32").form, &[0; 4]).starts_with(b"'=cmd\n"));
}
