use super::{MODIFIERS, Parser};
use crate::ast::{Case, Expr, Loop, Statement, StatementKind};
use crate::error::Result;

impl<'a> Parser<'_, 'a> {
    pub(super) fn block(&mut self) -> Result<Vec<Statement<'a>>> {
        let mut statements = Vec::new();
        self.braced(|parser| parser.statement().map(|statement| statements.push(statement)))?;
        Ok(statements)
    }

    fn statement(&mut self) -> Result<Statement<'a>> {
        // `[unroll]`, `[branch]` and their like are hints that change no result.
        self.attributes()?;
        let start = self.here();
        let kind = self.nested(|parser| match parser.peek() {
            "{" => parser.block().map(StatementKind::Block),
            "if" => parser.branches(),
            "for" => parser.for_loop(),
            "while" | "do" => parser.while_loop(),
            "switch" => parser.switch(),
            "return" | "break" | "continue" | "discard" => parser.jump(),
            _ => parser.simple_statement(),
        })?;
        Ok(Statement { kind, span: self.since(start) })
    }

    fn simple_statement(&mut self) -> Result<StatementKind<'a>> {
        if self.eat(";") {
            return Ok(StatementKind::Declare(Vec::new()));
        }
        let is_declaration = matches!(self.peek(), "struct" | "typedef")
            || MODIFIERS.contains(&self.peek())
            || (self.is_type(0) && matches!(self.ahead(1).text, "<" | "::"))
            || (self.is_name(0) && self.is_name(1) && (self.is_type(0) || !self.ahead(1).starts_line));
        if is_declaration {
            let mut items = Vec::new();
            self.declaration(Vec::new(), &mut items)?;
            return Ok(StatementKind::Declare(items));
        }
        let expr = self.expression()?;
        self.expect(";")?;
        Ok(StatementKind::Expr(expr))
    }

    fn jump(&mut self) -> Result<StatementKind<'a>> {
        let kind = match self.advance().text {
            "break" => StatementKind::Break,
            "continue" => StatementKind::Continue,
            "discard" => StatementKind::Discard,
            _ => StatementKind::Return(self.expression_before(";")?),
        };
        self.expect(";")?;
        Ok(kind)
    }

    fn expression_before(&mut self, end: &str) -> Result<Option<Expr<'a>>> {
        (self.peek() != end).then(|| self.expression()).transpose()
    }

    /// Reads a keyword and the expression in brackets after it.
    fn headed_by(&mut self, keyword: &str) -> Result<Expr<'a>> {
        self.expect(keyword)?;
        self.expect("(")?;
        let expr = self.expression()?;
        self.expect(")")?;
        Ok(expr)
    }

    fn branches(&mut self) -> Result<StatementKind<'a>> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.headed_by("if")?, self.statement()?));
            if !self.eat("else") {
                return Ok(StatementKind::If(branches, None));
            }
            self.attributes()?;
            if self.peek() != "if" || branches.len() == crate::limits::NESTING {
                return Ok(StatementKind::If(branches, Some(Box::new(self.statement()?))));
            }
        }
    }

    fn for_loop(&mut self) -> Result<StatementKind<'a>> {
        self.advance();
        self.expect("(")?;
        let first = self.here();
        let start = Statement { kind: self.simple_statement()?, span: self.since(first) };
        let condition = self.expression_before(";")?;
        self.expect(";")?;
        let step = self.expression_before(")")?;
        self.expect(")")?;
        let body = self.statement()?;
        Ok(StatementKind::Loop(Box::new(Loop {
            start: Some(start),
            condition,
            step,
            body,
            tests_last: false,
        })))
    }

    fn while_loop(&mut self) -> Result<StatementKind<'a>> {
        let tests_last = self.eat("do");
        let (body, condition) = if tests_last {
            let parts = (self.statement()?, self.headed_by("while")?);
            self.expect(";")?;
            parts
        } else {
            let condition = self.headed_by("while")?;
            (self.statement()?, condition)
        };
        Ok(StatementKind::Loop(Box::new(Loop {
            start: None,
            condition: Some(condition),
            step: None,
            body,
            tests_last,
        })))
    }

    fn switch(&mut self) -> Result<StatementKind<'a>> {
        let selector = self.headed_by("switch")?;
        let mut cases: Vec<Case> = Vec::new();
        self.braced(|parser| {
            let label = match (parser.peek(), cases.last_mut()) {
                ("case" | "default", _) => {
                    (parser.advance().text == "case").then(|| parser.assignment()).transpose()?
                }
                (_, Some(case)) => return parser.statement().map(|statement| case.body.push(statement)),
                (_, None) => return Err(parser.unexpected("`case`")),
            };
            match cases.last_mut().filter(|case| case.body.is_empty()) {
                Some(case) => case.labels.push(label),
                None => cases.push(Case { labels: vec![label], body: Vec::new() }),
            }
            parser.expect(":")
        })?;
        Ok(StatementKind::Switch(selector, cases))
    }
}
