use threadlens_wgsl::syntax::{ExprId, ExprKind, StmtKind, Tree, parse};

/// The expression with every operation in brackets.
fn bracketed(tree: &Tree, expr: ExprId) -> String {
    let parts: Vec<_> = tree[expr].kind.children().map(|child| bracketed(tree, child)).collect();
    match &tree[expr].kind {
        ExprKind::Binary(op, ..) => format!("[{}]", parts.join(op.symbol())),
        ExprKind::Call { .. } => format!("{}({})", parts[0], parts[1..].join(",")),
        ExprKind::Name { name, .. } if !parts.is_empty() => {
            format!("{}«{}»", tree.slice(*name), parts.join(","))
        }
        _ => tree.source(expr).to_owned(),
    }
}

fn first_error(text: &str) -> (String, &str) {
    let error = parse(text).errors.into_iter().next().expect("an error");
    (error.message, error.spans.first().map_or("", |span| &text[span.range()]))
}

#[test]
fn operators_and_template_lists_group_as_the_grammar_says() {
    for (source, expected) in [
        ("a + b * c - d", "[[a+[b*c]]-d]"),
        ("a < b || c > d", "[[a<b]||[c>d]]"),
        ("f(a < b, c >> 1 > d)", ""),
        ("array<vec2<f32>, 2>(x, y,)", "array«vec2«f32»,2»(x,y)"),
        ("a--b", "[a--b]"),
        ("1e-3-0x1e-2", "[[1e-3-0x1e]-2]"),
        ("a << 1 <= b", "[[a<<1]<=b]"),
        ("/* a /* nested */ comment */ p.x[1].y", "p.x[1].y"),
    ] {
        let text = format!("const k = {source};");
        let tree = parse(&text);
        assert_eq!(tree.errors.is_empty(), !expected.is_empty(), "{source}");
        if !expected.is_empty() {
            assert_eq!(bracketed(&tree, tree[tree.globals[0]].initialiser.unwrap()), expected);
        }
    }
}

#[test]
fn names_resolve_to_the_innermost_declaration_before_them() {
    let text = "fn f(a: i32) { { let a = a; _ = a; } for (var a = g; a < 1; a++) {} _ = a; } const g = 1;";
    let tree = parse(text);
    let declared_at = |(id, _)| Some(tree[tree.target(id)?].name.start);
    assert_eq!(tree.exprs().filter_map(declared_at).collect::<Vec<_>>(), [5, 21, 83, 46, 46, 5]);
}

#[test]
fn loops_keep_their_headers_and_bodies() {
    let tree = parse("fn f() { for (var i = 0; i < 4; i += 1) { loop { continuing { break if true; } } } }");
    let Some((_, outer)) = tree.stmts().find(|(_, stmt)| matches!(stmt.kind, StmtKind::For { .. })) else {
        panic!()
    };
    let StmtKind::For { header, update: Some(update), body, .. } = outer.kind else { panic!() };
    assert_eq!(tree.slice(header), "(var i = 0; i < 4; i += 1)");
    assert_eq!(tree.slice(tree[update].span), "i += 1");
    assert_eq!(tree.slice(tree[body].span), "{ loop { continuing { break if true; } } }");
}

#[test]
fn mesh_shaders_parse() {
    let tree = parse(
        "enable wgpu_mesh_shader; var<task_payload> load: f32; var<workgroup> out: Out;
         struct Out { @builtin(vertices) v: array<V, 3>, @per_primitive @location(0) c: f32 }
         @task @payload(load) @workgroup_size(1) fn t() -> @builtin(mesh_task_size) vec3u { return vec3u(1); }
         @mesh(out) @payload(load) @workgroup_size(1) fn m() {}",
    );
    assert_eq!(tree.errors, []);
    let output = tree.attribute_argument(tree.global("m").unwrap(), "mesh").unwrap();
    assert_eq!(tree.target(output), tree.global("out"));
}

#[test]
fn errors_are_plain_and_on_the_line_at_fault() {
    for (text, message, at) in [
        ("fn f() {\n let a = 1\n let b = 2; }", "Expected `;` after `1`.", "1"),
        ("fn f() { let a = ; }", "Expected a value, but found `;`.", ";"),
        ("fn f() { if a {\n}\nfn g() {}", "This `{` has no closing `}`.", "{"),
        ("const k = a & b + c;", "WGSL needs parentheses to mix `+` with `&`.", "&"),
        ("fn f() { float x = 1; }", "A declaration begins with `let` or `var`, as in `var x = …`.", "float"),
        ("const a = b; const b = a;", "`a` is defined in terms of itself.", "a"),
        ("fn f() {} /* ", "This comment has no closing `*/`.", "/*"),
    ] {
        assert_eq!(first_error(text), (message.to_owned(), at));
    }
}

#[test]
fn declarations_after_a_half_typed_one_are_read() {
    let tree = parse("fn f() { let a = min(1, \n fn g() {} struct S { x: f32 }");
    assert_eq!(tree.globals.iter().map(|&decl| tree.name(decl)).collect::<Vec<_>>(), ["f", "g", "S"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    let chain: String = (0..20_000).map(|index| format!("const c{index} = c{};", index + 1)).collect();
    for (text, limit) in [
        (format!("const k = 1{};", " + 1".repeat(20_000)), "512"),
        (format!("const k = {}1;", "(".repeat(20_000)), "128"),
        (format!("alias A = {}f32{};", "array<".repeat(20_000), ">".repeat(20_000)), "128"),
        (format!("fn f() {}", "{".repeat(20_000)), "127"),
        (format!("fn f() {{ if a {{}} {} }}", "else if a {}".repeat(20_000)), "127"),
        (chain, "255"),
        (" ".repeat(3 << 20), "2 MiB"),
    ] {
        assert!(first_error(&text).0.contains(limit), "{limit}");
    }
}
