//! Parses expressions and types.

use super::lexer::TokenKind;
use super::parser::Parser;
use super::{BinaryOp, Expr, ExprId, ExprKind, UnaryOp};

/// Chrome's limits: on the height of an expression, and on brackets and prefixes within one another.
const MAX_HEIGHT: u32 = 512;
const MAX_BRACKET_DEPTH: u32 = 128;

impl Parser<'_> {
    pub fn add_expr(&mut self, start: u32, mut kind: ExprKind) -> ExprId {
        let mut height = 1 + kind.children().map(|child| self.heights[child.index()]).max().unwrap_or(0);
        if height > MAX_HEIGHT {
            self.give_up("Operations are chained", MAX_HEIGHT);
            (kind, height) = (ExprKind::Missing, 1);
        }
        self.heights.push(height);
        self.tree.exprs.push(Expr { kind, span: self.since(start) });
        ExprId(self.tree.exprs.len() as u32 - 1)
    }

    fn missing(&mut self, what: &str) -> ExprId {
        self.expected(what);
        self.add_expr(self.end, ExprKind::Missing)
    }

    pub fn expression(&mut self) -> ExprId {
        self.binary(0)
    }

    fn binary(&mut self, loosest: u8) -> ExprId {
        let mut left = self.unary();
        // `a--b` subtracts `-b`.
        while let TokenKind::Operator(op) | TokenKind::Increment(op @ BinaryOp::Subtract) = self.kind()
            && precedence(op) >= loosest
        {
            let symbol = self.token().span;
            if !self.eat_kind(TokenKind::Operator(op)) {
                self.take_half(TokenKind::Operator(op));
            }
            let right = self.binary(precedence(op) + 1);
            for operand in [left, right] {
                if let ExprKind::Binary(inner, ..) = self.tree[operand].kind
                    && !may_contain(op, inner)
                {
                    let (outer, inner) = (op.symbol(), inner.symbol());
                    self.error(symbol, format!("WGSL needs parentheses to mix `{inner}` with `{outer}`."));
                }
            }
            left = self.add_expr(self.tree[left].span.start, ExprKind::Binary(op, left, right));
        }
        left
    }

    pub fn unary(&mut self) -> ExprId {
        self.bracket_depth += 1;
        if self.bracket_depth > MAX_BRACKET_DEPTH {
            self.give_up("Brackets and signs are nested", MAX_BRACKET_DEPTH);
        }
        let start = self.token().span.start;
        let expr = match self.prefix() {
            Some(op) => {
                let operand = self.unary();
                self.add_expr(start, ExprKind::Unary(op, operand))
            }
            None => self.postfix(start),
        };
        self.bracket_depth -= 1;
        expr
    }

    fn prefix(&mut self) -> Option<UnaryOp> {
        let op = match self.kind() {
            TokenKind::Operator(BinaryOp::Subtract) => UnaryOp::Negate,
            TokenKind::Operator(BinaryOp::Multiply) => UnaryOp::Dereference,
            TokenKind::Operator(BinaryOp::And) => UnaryOp::AddressOf,
            TokenKind::Mark(b'!') => UnaryOp::Not,
            TokenKind::Mark(b'~') => UnaryOp::Complement,
            _ => return None,
        };
        self.take();
        Some(op)
    }

    fn postfix(&mut self, start: u32) -> ExprId {
        let mut base = self.primary(start);
        loop {
            let kind = if self.eat(b'.') {
                ExprKind::Member { base, name: self.name() }
            } else if self.eat(b'[') {
                let index = self.expression();
                self.expect(b']');
                ExprKind::Index { base, index }
            } else {
                return base;
            };
            base = self.add_expr(self.tree[base].span.start, kind);
        }
    }

    fn primary(&mut self, start: u32) -> ExprId {
        let kind = if self.at_name() {
            let callee = self.type_name();
            if !self.eat(b'(') {
                return callee;
            }
            ExprKind::Call { callee, arguments: self.expressions(TokenKind::Mark(b')'), ")") }
        } else if self.eat(b'(') {
            let inner = self.expression();
            self.expect(b')');
            ExprKind::Parenthesised(inner)
        } else if self.eat_kind(TokenKind::Number) || self.eat_word("true") || self.eat_word("false") {
            ExprKind::Literal
        } else {
            return self.missing("a value");
        };
        self.add_expr(start, kind)
    }

    pub fn type_name(&mut self) -> ExprId {
        if !self.at_name() {
            return self.missing("a type");
        }
        let name = self.take();
        let kind = ExprKind::Name { name, decl: self.local(name), template: self.template() };
        self.add_expr(name.start, kind)
    }

    pub fn template(&mut self) -> Vec<ExprId> {
        if self.eat_kind(TokenKind::TemplateOpen) {
            self.expressions(TokenKind::TemplateClose, ">")
        } else {
            Vec::new()
        }
    }

    fn expressions(&mut self, close: TokenKind, spelling: &str) -> Vec<ExprId> {
        let mut items = Vec::new();
        self.list(close, spelling, &mut |parser| items.push(parser.expression()));
        items
    }
}

fn precedence(op: BinaryOp) -> u8 {
    use BinaryOp::*;
    match op {
        LogicalOr => 0,
        LogicalAnd => 1,
        Or | Xor | And => 2,
        Less | LessEqual | Greater | GreaterEqual | Equal | NotEqual => 3,
        ShiftLeft | ShiftRight => 4,
        Add | Subtract => 5,
        Multiply | Divide | Remainder => 6,
    }
}

/// Whether WGSL's grammar lets `inner` be an operand of `outer` with no parentheses.
fn may_contain(outer: BinaryOp, inner: BinaryOp) -> bool {
    use BinaryOp::*;
    match outer {
        Or | Xor | And => inner == outer,
        ShiftLeft | ShiftRight => false,
        LogicalOr | LogicalAnd => inner == outer || precedence(inner) > precedence(And),
        _ => !inner.is_comparison(),
    }
}
