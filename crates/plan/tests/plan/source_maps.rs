use threadlens_plan::*;

#[test]
fn places_lead_back_through_several_rewrites() {
    let (middle, first) = SourceMap::rewrite("let a = b;", vec![TextEdit::replace(Span::new(4, 5), "alpha")]);
    let (output, second) =
        SourceMap::rewrite(&middle, vec![TextEdit::insert(0, "{ "), TextEdit::insert(14, " }")]);
    assert_eq!(output, "{ let alpha = b; }");
    let map = first.then(second);
    let source = |part: &str| {
        let start = output.find(part).unwrap();
        map.source(Span::new(start, start + part.len())).map(|span| &"let a = b;"[span.range()])
    };
    assert_eq!(["b", "lph", "alpha = b", "}"].map(source), [Some("b"), Some("a"), Some("a = b"), None]);
}
