//! The chosen thread's variables, in a list and under the pointer.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_plan::inspection::{Binding, Motion, Stop};
use threadlens_plan::{Hover, Span};

use super::Debugger;
use crate::inspector::Peek;
use crate::widgets::{button, element, live, live_text, nothing, text};

pub(super) fn view(debugger: Debugger) -> AnyView {
    let stack = live_text(move || debugger.stop().map(|stop| stop.stack.join(" › ")).unwrap_or_default());
    let rows = live(move || {
        let Some(stop) = debugger.stop() else { return nothing() };
        let row = |variable: &Binding| {
            let (name, is_shown) = (variable.name.clone(), variable.name == stop.shown);
            let show = move || {
                debugger.shown.set(name.clone());
                debugger.go(Motion::Stay);
            };
            let is_local = stop.stack.last() == Some(&variable.scope);
            let kind = if is_local {
                variable.type_name.clone()
            } else {
                format!("{} {}", variable.scope, variable.type_name)
            };
            let cells = [
                element(
                    "th",
                    "",
                    [button(&variable.name, show).class("link code").pressed(move || is_shown).view()],
                ),
                text("td", "value", &variable.value),
                text("td", "type", kind),
            ];
            element("tr", if variable.is_fresh { "fresh" } else { "" }, cells)
        };
        element("table", "", [element("tbody", "", stop.variables.iter().map(row))])
    });
    let heading = element("div", "caption", [text("h3", "", "Variables"), element("code", "muted", [stack])]);
    element("section", "variables", [heading, element("div", "scrolls", [rows])])
}

pub(super) fn peek(stop: Arc<Stop>) -> Peek {
    Arc::new(move |text, offset| {
        let is_name = |character: char| character.is_alphanumeric() || character == '_';
        let (before, after) = text.split_at_checked(offset)?;
        let lead = before.trim_end_matches(is_name);
        let span = Span::new(lead.len(), text.len() - after.trim_start_matches(is_name).len());
        let variable = stop
            .variables
            .iter()
            .find(|variable| variable.name == text[span.range()] && !lead.ends_with('.'))?;
        let code = format!("{} = {}", variable.name, variable.value);
        Some(Hover { span, code, text: format!("{}, where the debugger has stopped.", variable.type_name) })
    })
}
