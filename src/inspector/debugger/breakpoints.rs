//! The conditions of the breakpoints that are set in the editor.

use leptos::prelude::*;

use crate::app::App;
use crate::widgets::{Icon, button, element, live, nothing, text};

pub(super) fn view(app: App) -> AnyView {
    let breakpoints = app.inspector.breakpoints;
    // Typing a condition must not rebuild its field.
    let lines =
        Memo::new(move |_| breakpoints.read().iter().map(|breakpoint| breakpoint.line).collect::<Vec<_>>());
    let chip = move |(index, line): (usize, u32)| {
        let change = move |condition: Option<String>| {
            let mut all = breakpoints.get_untracked();
            match condition {
                Some(condition) => all[index].condition = condition,
                None => drop(all.remove(index)),
            }
            app.editor.set_breakpoints(&all);
        };
        let field = view! {
            <input
                type="text"
                spellcheck="false"
                autocapitalize="off"
                placeholder="if, say, id.x == 3"
                aria-label=format!("Condition on line {line}")
                prop:value=breakpoints.read_untracked()[index].condition.clone()
                on:input=move |event| change(Some(event_target_value(&event)))
            />
        };
        let remove = button(format!("Remove the breakpoint on line {line}"), move || change(None))
            .icon_only(Icon::Close);
        element(
            "span",
            "field",
            [text("span", "", format!("Stop at line {line}")), field.into_any(), remove.view()],
        )
    };
    live(move || match lines.get() {
        lines if lines.is_empty() => nothing(),
        lines => element("div", "conditions", lines.into_iter().enumerate().map(chip)),
    })
}
