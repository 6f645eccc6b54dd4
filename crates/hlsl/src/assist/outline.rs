//! The declarations that are in sight at a place.

use threadlens_plan::CompletionKind;

use super::Choice;
use crate::ast::{ExprKind, Function, Item, Statement, StatementKind, Variable};
use crate::check::SEMANTICS;
use crate::types::OBJECTS;

pub struct Outline<'t, 'a> {
    pub items: &'t [Item<'a>],
    /// The nearest first.
    pub locals: Vec<&'t Variable<'a>>,
}

impl<'t, 'a> Outline<'t, 'a> {
    pub fn at(items: &'t [Item<'a>], text: &str, offset: u32) -> Self {
        let mut locals = Vec::new();
        for item in items {
            let Item::Function(function @ Function { body: Some(body), span, .. }) = item else { continue };
            if !span.is_empty() && holds(text, span.start, span.end, offset) {
                locals = function.parameters.iter().collect();
                collect(body, text, offset, &mut locals);
            }
        }
        locals.reverse();
        Self { items, locals }
    }

    pub fn globals(&self) -> impl Iterator<Item = &'t Variable<'a>> {
        self.items.iter().flat_map(|item| match item {
            Item::Variable(variable) => std::slice::from_ref(variable),
            Item::ConstantBuffer(_, members) => members,
            _ => &[],
        })
    }

    pub(super) fn names(&self) -> Vec<Choice> {
        let locals = self.locals.iter().map(|local| {
            let semantic = SEMANTICS
                .iter()
                .find(|(name, ..)| local.semantic.is_some_and(|own| own.text.eq_ignore_ascii_case(name)));
            variable(local, CompletionKind::Variable, semantic.map_or("", |&(.., about)| about))
        });
        let globals = self.globals().map(|global| match global.ty.name.text {
            _ if global.ty.has("static") && global.ty.has("const") => {
                variable(global, CompletionKind::Constant, "")
            }
            _ if global.ty.has("static") => {
                variable(global, CompletionKind::Variable, "Each thread has its own.")
            }
            _ if global.ty.has("groupshared") => {
                variable(global, CompletionKind::Variable, "The threads of a group share it.")
            }
            name if OBJECTS.iter().any(|(known, _)| *known == name) => {
                variable(global, CompletionKind::Variable, "")
            }
            _ => variable(
                global,
                CompletionKind::Variable,
                &format!("A uniform. Give it a value with `//! set {} …`.", global.name.text),
            ),
        });
        let others = self.items.iter().filter_map(|item| match item {
            Item::Function(declared) => Some(function(declared, declared.name.text)),
            Item::Struct(name, fields) => {
                let fields: String =
                    fields.iter().take(16).map(|field| format!(" {};", declaration(field))).collect();
                Some(Choice::new(
                    name.text,
                    CompletionKind::Type,
                    format!("struct {} {{{fields} }}", name.text),
                    "",
                ))
            }
            Item::Typedef(alias) => Some(Choice::new(
                alias.name.text,
                CompletionKind::Type,
                format!("typedef {}", declaration(alias)),
                "",
            )),
            _ => None,
        });
        locals.chain(globals).chain(others).collect()
    }
}

/// Whether `offset` is within a construct, which runs on where its end has not been typed yet.
fn holds(text: &str, start: u32, end: u32, offset: u32) -> bool {
    let is_closed = text.get(..end as usize).is_some_and(|text| text.ends_with(['}', ';']));
    start <= offset
        && (offset < end || !is_closed || text.get(end as usize..).is_some_and(|rest| rest.trim().is_empty()))
}

fn collect<'t, 'a>(
    statements: &'t [Statement<'a>],
    text: &str,
    offset: u32,
    locals: &mut Vec<&'t Variable<'a>>,
) {
    for statement in statements.iter().take_while(|statement| statement.span.start <= offset) {
        let mut descend =
            |inner: &'t Statement<'a>| collect(std::slice::from_ref(inner), text, offset, locals);
        match &statement.kind {
            StatementKind::Declare(items) => {
                locals.extend(items.iter().filter_map(|item| {
                    if let Item::Variable(variable) = item { Some(variable) } else { None }
                }));
            }
            _ if !holds(text, statement.span.start, statement.span.end, offset) => {}
            StatementKind::Block(inner) => inner.iter().for_each(descend),
            StatementKind::If(branches, otherwise) => {
                branches.iter().map(|(_, body)| body).chain(otherwise.as_deref()).for_each(descend)
            }
            StatementKind::Loop(parts) => parts.start.iter().chain([&parts.body]).for_each(descend),
            StatementKind::Switch(_, cases) => {
                cases.iter().flat_map(|case| &case.body).for_each(&mut descend)
            }
            _ => {}
        }
    }
}

fn declaration(variable: &Variable) -> String {
    let spell = |kind: Option<&ExprKind>| match kind {
        Some(ExprKind::Number { text, .. } | ExprKind::Name(text)) => Some((*text).to_owned()),
        _ => None,
    };
    let modifiers: String = variable.ty.modifiers.iter().map(|modifier| format!("{modifier} ")).collect();
    let lengths: String = (variable.lengths.iter())
        .map(|length| format!("[{}]", spell(length.as_ref().map(|length| &length.kind)).unwrap_or_default()))
        .collect();
    let semantic = variable.semantic.map(|semantic| format!(" : {}", semantic.text)).unwrap_or_default();
    let value =
        spell(variable.initialiser.as_ref().map(|value| &value.kind)).filter(|_| variable.ty.has("const"));
    let value = value.map(|value| format!(" = {value}")).unwrap_or_default();
    format!("{modifiers}{} {}{lengths}{semantic}{value}", variable.ty.spell(), variable.name.text)
}

pub(super) fn variable(variable: &Variable, kind: CompletionKind, about: &str) -> Choice {
    Choice::new(variable.name.text, kind, declaration(variable), about)
}

pub(super) fn function(function: &Function, label: &str) -> Choice {
    let parameters: Vec<String> = function.parameters.iter().map(declaration).collect();
    let code = format!("{} {}({})", function.result.spell(), function.name.text, parameters.join(", "));
    Choice::new(label, CompletionKind::Function, code, "")
}
