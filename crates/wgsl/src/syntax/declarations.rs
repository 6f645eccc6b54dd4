//! Parses directives, attributes and declarations.

use threadlens_plan::Span;

use super::lexer::TokenKind;
use super::parser::Parser;
use super::{Attribute, Decl, DeclId, DeclKind, Directive, ExprKind, Function};

impl Parser<'_> {
    pub fn module(&mut self) {
        while self.kind() != TokenKind::End {
            if matches!(self.peek(), "enable" | "requires" | "diagnostic") {
                self.directive();
            } else if !self.eat(b';') {
                self.global();
            }
        }
    }

    /// Whether what follows can stand only at module scope, so that a function before it has ended.
    pub fn at_global(&self) -> bool {
        match self.peek() {
            "fn" | "struct" | "alias" | "override" => true,
            "@" => matches!(self.tree.slice(self.ahead(1).span), "compute" | "workgroup_size" | "group"),
            _ => false,
        }
    }

    fn directive(&mut self) {
        let keyword = self.take();
        let mut words = Vec::new();
        let mut word = |parser: &mut Self| words.push(parser.dotted_word());
        if self.eat(b'(') {
            self.list(TokenKind::Mark(b')'), ")", &mut word);
            self.expect(b';');
        } else {
            self.list(TokenKind::Mark(b';'), ";", &mut word);
        }
        self.tree.directives.push(Directive { span: self.since(keyword.start), keyword, words });
    }

    fn dotted_word(&mut self) -> Span {
        let first = self.name();
        if self.eat(b'.') { first.join(self.name()) } else { first }
    }

    pub fn attributes(&mut self) -> Vec<Attribute> {
        let mut attributes = Vec::new();
        while self.at(b'@') {
            let start = self.take().start;
            let name = if self.peek() == "diagnostic" { self.take() } else { self.name() };
            let takes_words = matches!(self.tree.slice(name), "builtin" | "interpolate" | "diagnostic");
            let mut arguments = Vec::new();
            if self.eat(b'(') {
                self.list(TokenKind::Mark(b')'), ")", &mut |parser| {
                    arguments.push(if takes_words {
                        let word = parser.dotted_word();
                        parser.add_expr(word.start, ExprKind::Word)
                    } else {
                        parser.expression()
                    });
                });
            }
            attributes.push(Attribute { span: self.since(start), name, arguments });
        }
        attributes
    }

    fn global(&mut self) {
        let start = self.token().span.start;
        let attributes = self.attributes();
        let mut decl = match self.peek() {
            "fn" => self.function(),
            "struct" => self.structure(),
            "var" | "const" | "override" | "alias" | "const_assert" => {
                let decl = self.value();
                self.expect(b';');
                decl
            }
            "let" => {
                self.error(self.token().span, "Outside a function, write `const` in place of `let`.".into());
                self.value()
            }
            _ => {
                self.expected("a declaration such as `fn`, `var`, `const` or `struct`");
                return self.skip_line();
            }
        };
        decl.scope = Span::new(0, self.tree.text.len());
        let decl = self.add_decl(Decl { span: self.since(start), attributes, is_global: true, ..decl });
        self.tree.globals.push(decl);
    }

    fn named(&mut self, kind: DeclKind) -> Decl {
        let name =
            if matches!(kind, DeclKind::Assertion) { Span::at(self.end as usize) } else { self.name() };
        let (attributes, scope) = (Vec::new(), Span::default());
        Decl {
            kind,
            span: name,
            name,
            attributes,
            ty: None,
            initialiser: None,
            scope,
            is_global: false,
            holds_address: false,
        }
    }

    /// Any declaration that a semicolon ends, without the semicolon.
    pub fn value(&mut self) -> Decl {
        let keyword = self.take();
        let kind = match self.tree.slice(keyword) {
            "var" => DeclKind::Var { template: self.template() },
            "let" => DeclKind::Let,
            "const" => DeclKind::Const,
            "override" => DeclKind::Override,
            "alias" => DeclKind::Alias,
            _ => DeclKind::Assertion,
        };
        let mut decl = self.named(kind);
        if self.eat(b':') {
            decl.ty = Some(self.type_name());
        }
        match decl.kind {
            DeclKind::Assertion => decl.initialiser = Some(self.expression()),
            DeclKind::Alias => decl.ty = self.expect(b'=').then(|| self.type_name()),
            DeclKind::Let | DeclKind::Const => {
                decl.initialiser = self.expect(b'=').then(|| self.expression())
            }
            _ => decl.initialiser = self.eat(b'=').then(|| self.expression()),
        }
        Decl { span: self.since(keyword.start), ..decl }
    }

    /// The members of a struct or the parameters of a function, with their brackets.
    fn typed_names(&mut self, kind: DeclKind, open: u8, close: &str) -> Vec<DeclId> {
        let mut decls = Vec::new();
        if self.expect(open) {
            self.list(TokenKind::Mark(close.as_bytes()[0]), close, &mut |parser| {
                let start = parser.token().span.start;
                let attributes = parser.attributes();
                let decl = parser.named(kind.clone());
                let ty = parser.expect(b':').then(|| parser.type_name());
                decls.push(parser.add_decl(Decl { span: parser.since(start), attributes, ty, ..decl }));
            });
        }
        decls
    }

    fn structure(&mut self) -> Decl {
        self.take();
        let decl = self.named(DeclKind::Member);
        Decl { kind: DeclKind::Struct(self.typed_names(DeclKind::Member, b'{', "}")), ..decl }
    }

    fn function(&mut self) -> Decl {
        self.take();
        let mut decl = self.named(DeclKind::Member);
        let start = self.token().span.start;
        let parameters = self.typed_names(DeclKind::Parameter, b'(', ")");
        let parentheses = self.since(start);
        let mut result_attributes = Vec::new();
        if self.eat_kind(TokenKind::Arrow) {
            result_attributes = self.attributes();
            decl.ty = Some(self.type_name());
        }
        if !self.at(b'{') && !self.at(b'@') {
            self.expected("`{`");
            while !self.at(b'{') && self.kind() != TokenKind::End && !self.at_global() {
                self.take();
            }
        }
        let scope = self.open_scope();
        parameters.iter().for_each(|&parameter| self.declare(parameter));
        let body = self.block();
        self.close_scope(scope);
        Decl {
            kind: DeclKind::Function(Function { parameters, parentheses, result_attributes, body }),
            ..decl
        }
    }
}
