//! Parses statements.

use super::lexer::TokenKind;
use super::parser::Parser;
use super::{Attribute, BinaryOp, Case, ExprKind, Stmt, StmtId, StmtKind};

/// Chrome's limit. A block counts as one, and so does each `else if`.
const MAX_STATEMENT_DEPTH: u32 = 127;

impl Parser<'_> {
    pub fn block(&mut self) -> StmtId {
        let attributes = self.attributes();
        self.nested(attributes, None, Self::braces)
    }

    /// Reads a statement that holds others.
    fn nested(
        &mut self,
        attributes: Vec<Attribute>,
        start: Option<u32>,
        read: fn(&mut Self) -> StmtKind,
    ) -> StmtId {
        let start = start.unwrap_or(self.token().span.start);
        self.statement_depth += 1;
        if self.statement_depth > MAX_STATEMENT_DEPTH {
            self.give_up("Blocks and `else if`s are nested", MAX_STATEMENT_DEPTH);
        }
        let scope = self.open_scope();
        let kind = read(self);
        self.close_scope(scope);
        self.statement_depth -= 1;
        self.add_stmt(start, kind, attributes)
    }

    fn add_stmt(&mut self, start: u32, kind: StmtKind, attributes: Vec<Attribute>) -> StmtId {
        self.tree.stmts.push(Stmt { kind, span: self.since(start), attributes });
        StmtId(self.tree.stmts.len() as u32 - 1)
    }

    /// Reads `{`, then items up to and including the `}`.
    fn braced(&mut self, item: &mut dyn FnMut(&mut Self)) {
        let opening = self.token().span;
        if !self.expect(b'{') {
            return;
        }
        while !self.eat(b'}') {
            if self.kind() == TokenKind::End || self.at_global() {
                return self.error(opening, "This `{` has no closing `}`.".into());
            }
            let before = self.position;
            item(self);
            if self.position == before {
                self.take();
            }
        }
    }

    fn braces(&mut self) -> StmtKind {
        let mut statements = Vec::new();
        self.braced(&mut |parser| statements.extend(parser.statement()));
        StmtKind::Block(statements)
    }

    fn statement(&mut self) -> Option<StmtId> {
        let start = self.token().span.start;
        let attributes = self.attributes();
        let read: fn(&mut Self) -> StmtKind = match self.peek() {
            "{" => return Some(self.nested(attributes, None, Self::braces)),
            "if" => Self::if_chain,
            "switch" => Self::switch,
            "for" => Self::for_loop,
            "while" => |parser| {
                parser.take();
                StmtKind::While { condition: parser.expression(), body: parser.block() }
            },
            "loop" => |parser| {
                parser.take();
                StmtKind::Loop { body: parser.block() }
            },
            "continuing" => |parser| {
                parser.take();
                StmtKind::Continuing { body: parser.block() }
            },
            ";" => return None,
            _ => {
                let kind = self.jump().or_else(|| self.simple())?;
                self.expect(b';');
                return Some(self.add_stmt(start, kind, attributes));
            }
        };
        Some(self.nested(attributes, Some(start), read))
    }

    fn jump(&mut self) -> Option<StmtKind> {
        Some(if self.eat_word("return") {
            StmtKind::Return((!self.at(b';') && !self.at(b'}')).then(|| self.expression()))
        } else if self.eat_word("break") {
            if self.eat_word("if") { StmtKind::BreakIf(self.expression()) } else { StmtKind::Break }
        } else if self.eat_word("continue") {
            StmtKind::Continue
        } else {
            self.eat_word("discard").then_some(StmtKind::Discard)?
        })
    }

    /// A declaration, assignment or call, without its semicolon.
    fn simple(&mut self) -> Option<StmtKind> {
        if matches!(self.peek(), "var" | "let" | "const" | "const_assert") {
            let decl = self.value();
            let decl = self.add_decl(decl);
            self.declare(decl);
            return Some(StmtKind::Declare(decl));
        }
        if self.eat_word("_") {
            self.expect(b'=');
            return Some(StmtKind::Phony(self.expression()));
        }
        if !self.at_name() && !matches!(self.peek(), "(" | "*" | "&") {
            self.expected("a statement");
            if self.at(b'#') {
                self.skip_line();
            }
            return None;
        }
        let target = self.unary();
        let op = match self.kind() {
            TokenKind::Mark(b'=') => None,
            TokenKind::Compound(op) => Some(op),
            TokenKind::Increment(op @ (BinaryOp::Add | BinaryOp::Subtract)) => {
                self.take();
                return Some(StmtKind::Increment { target, op });
            }
            _ if matches!(self.tree[target].kind, ExprKind::Call { .. }) => {
                return Some(StmtKind::Call(target));
            }
            _ if self.at_name() && !self.starts_line() => {
                let name = self.peek();
                let message = format!("A declaration begins with `let` or `var`, as in `var {name} = …`.");
                self.error(self.tree[target].span, message);
                return None;
            }
            _ => {
                self.expected("`=`");
                return Some(StmtKind::Phony(target));
            }
        };
        self.take();
        Some(StmtKind::Assign { target, op, value: self.expression() })
    }

    fn if_chain(&mut self) -> StmtKind {
        self.take();
        let (condition, then) = (self.expression(), self.block());
        let otherwise = self.eat_word("else").then(|| match self.peek() {
            "if" => self.nested(Vec::new(), None, Self::if_chain),
            _ => self.block(),
        });
        StmtKind::If { condition, then, otherwise }
    }

    fn switch(&mut self) -> StmtKind {
        self.take();
        let selector = self.expression();
        self.attributes();
        let mut cases = Vec::new();
        self.braced(&mut |parser| {
            if !parser.eat_word("case") && parser.peek() != "default" {
                return parser.expected("`case` or `default`");
            }
            let mut selectors = Vec::new();
            loop {
                selectors.push((!parser.eat_word("default")).then(|| parser.expression()));
                if !parser.eat(b',') || parser.at(b':') || parser.at(b'{') {
                    break;
                }
            }
            parser.eat(b':');
            cases.push(Case { selectors, body: parser.block() });
        });
        StmtKind::Switch { selector, cases }
    }

    fn for_loop(&mut self) -> StmtKind {
        self.take();
        let start = self.token().span.start;
        self.expect(b'(');
        let initialiser = self.header_statement(b';');
        let condition = (!self.at(b';')).then(|| self.expression());
        self.expect(b';');
        let update = self.header_statement(b')');
        StmtKind::For { header: self.since(start), initialiser, condition, update, body: self.block() }
    }

    fn header_statement(&mut self, close: u8) -> Option<StmtId> {
        let start = self.token().span.start;
        let kind = if self.at(close) { None } else { self.simple() };
        let statement = kind.map(|kind| self.add_stmt(start, kind, Vec::new()));
        self.expect(close);
        statement
    }
}
