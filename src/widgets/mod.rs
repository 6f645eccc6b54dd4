//! The small controls that every panel is made of.
//!
//! They are functions that take boxed closures and return [`AnyView`], rather than generic
//! components, so that each exists once in the wasm however often it is used.

mod icons;
mod split;

use std::sync::Arc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlDialogElement, HtmlInputElement};

pub use icons::{Icon, icon};
pub use split::{Direction, splitter};

/// A value that is read reactively.
pub type Read<T> = Arc<dyn Fn() -> T + Send + Sync>;
type Write<T> = Arc<dyn Fn(T) + Send + Sync>;

/// A closure that views may hold.
pub trait Shared: Send + Sync + 'static {}
impl<T: Send + Sync + 'static> Shared for T {}

/// A part of the page that is built anew whenever what it reads changes.
pub fn live(render: impl Fn() -> AnyView + Shared) -> AnyView {
    fn erased(render: Read<AnyView>) -> AnyView {
        (move || render()).into_any()
    }
    erased(Arc::new(render))
}

pub fn live_text(text: impl Fn() -> String + Shared) -> AnyView {
    fn erased(text: Read<String>) -> AnyView {
        (move || text()).into_any()
    }
    erased(Arc::new(text))
}

/// Runs `action` now, and again whenever what it reads changes.
pub fn effect(action: impl Fn() + 'static) {
    fn erased(action: Box<dyn Fn()>) {
        Effect::new(move |_: Option<()>| action());
    }
    erased(Box::new(action));
}

/// Builds its content when `condition` becomes true, and leaves it alone until that changes.
pub fn when(condition: impl Fn() -> bool + Shared, content: impl Fn() -> AnyView + Shared) -> AnyView {
    let holds = Memo::new(move |_| condition());
    live(move || if holds.get() { untrack(&content) } else { nothing() })
}

/// Builds its content anew only when `key` changes, so that its controls keep their focus and drags.
pub fn keyed(key: impl Fn() -> String + Shared, content: impl Fn() -> AnyView + Shared) -> AnyView {
    fn erased(key: Read<String>, content: Read<AnyView>) -> AnyView {
        let key = Memo::new(move |_| key());
        live(move || {
            key.with(|_| ());
            untrack(&*content)
        })
    }
    erased(Arc::new(key), Arc::new(content))
}

pub fn nothing() -> AnyView {
    ().into_any()
}

/// An element with a class, for structure that needs no further attributes.
pub fn element(
    tag: &'static str,
    class: &'static str,
    children: impl IntoIterator<Item = AnyView>,
) -> AnyView {
    fn erased(tag: &'static str, class: &'static str, children: Vec<AnyView>) -> AnyView {
        leptos::html::custom(tag).class((!class.is_empty()).then_some(class)).child(children).into_any()
    }
    erased(tag, class, children.into_iter().collect())
}

pub fn text(tag: &'static str, class: &'static str, content: impl Into<String>) -> AnyView {
    element(tag, class, [content.into().into_any()])
}

/// A message in which backticks enclose code. It is never parsed as markup.
pub fn prose(message: &str) -> AnyView {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 { text("code", "", part) } else { part.to_owned().into_any() }
    };
    element("span", "prose", message.split('`').enumerate().map(part))
}

#[derive(Clone)]
pub struct Button {
    label: String,
    icon: Option<Icon>,
    class: &'static str,
    pressed: Option<Read<bool>>,
    action: Write<()>,
}

pub fn button(label: impl Into<String>, action: impl Fn() + Shared) -> Button {
    Button { label: label.into(), icon: None, class: "", pressed: None, action: Arc::new(move |()| action()) }
}

impl Button {
    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// Shows the icon alone, with the label as its tooltip.
    pub fn icon_only(self, icon: Icon) -> Self {
        self.icon(icon).class("icon-only")
    }

    pub fn class(self, class: &'static str) -> Self {
        Self { class, ..self }
    }

    pub fn pressed(self, pressed: impl Fn() -> bool + Shared) -> Self {
        Self { pressed: Some(Arc::new(pressed)), ..self }
    }

    pub fn view(self) -> AnyView {
        changing_button(move || self.clone())
    }
}

/// A button whose label and icon follow what `describe` reads. It keeps the focus as they change.
pub fn changing_button(describe: impl Fn() -> Button + Shared) -> AnyView {
    fn erased(describe: Read<Button>) -> AnyView {
        let [class, title, pressed, action, content] = [(); 5].map(|()| describe.clone());
        let title = move || Some(title()).filter(|button| button.icon.is_some()).map(|button| button.label);
        let pressed = move || pressed().pressed.map(|pressed| pressed().to_string());
        let content = move || {
            let Button { icon: picture, label, .. } = content();
            (picture.map(icon), text("span", "", label)).into_any()
        };
        view! {
            <button type="button" class=move || class().class title=title aria-pressed=pressed on:click=move |_| (untrack(&*action).action)(())>
                {live(content)}
            </button>
        }
        .into_any()
    }
    erased(Arc::new(describe))
}

/// A drop-down list. `chosen` and `choose` deal in positions within `options`.
pub fn select(
    label: impl Into<String>,
    options: Vec<String>,
    chosen: impl Fn() -> usize + Shared,
    choose: impl Fn(usize) + Shared,
) -> AnyView {
    fn erased(label: String, options: Vec<String>, chosen: Read<usize>, choose: Write<usize>) -> AnyView {
        let option = |(index, name): (usize, String)| {
            let chosen = chosen.clone();
            view! { <option prop:selected=move || chosen() == index>{name}</option> }.into_any()
        };
        let options: Vec<_> = options.into_iter().enumerate().map(option).collect();
        let changed =
            move |event| choose(event_target::<web_sys::HtmlSelectElement>(&event).selected_index() as usize);
        view! { <label class="field"><span>{label.clone()}</span><select aria-label=label on:change=changed>{options}</select></label> }.into_any()
    }
    erased(label.into(), options, Arc::new(chosen), Arc::new(choose))
}

/// A drop-down list of named values for a signal.
pub fn choice<T: Copy + PartialEq + Shared>(
    label: &'static str,
    options: &'static [(T, &'static str)],
    signal: RwSignal<T>,
) -> AnyView {
    let names = options.iter().map(|(_, name)| name.to_string()).collect();
    let chosen = move || options.iter().position(|(value, _)| *value == signal.get()).unwrap_or_default();
    select(label, names, chosen, move |index| signal.set(options[index].0))
}

pub fn checkbox(
    label: impl Into<String>,
    checked: impl Fn() -> bool + Shared,
    change: impl Fn(bool) + Shared,
) -> AnyView {
    fn erased(label: String, checked: Read<bool>, change: Write<bool>) -> AnyView {
        view! {
            <label class="field">
                <input type="checkbox" prop:checked=move || checked() on:change=move |event| change(event_target_checked(&event)) />
                <span>{label}</span>
            </label>
        }
        .into_any()
    }
    erased(label.into(), Arc::new(checked), Arc::new(change))
}

/// What a number field accepts.
#[derive(Clone, Copy)]
pub enum Numbers {
    WholeFrom(u32),
    Any,
}

/// Calls `change` on each keystroke that leaves a valid number. While it has the focus it keeps what
/// was typed, so that a late answer from the compiler does not move the digits under the caret.
pub fn number_field(
    label: String,
    accepts: Numbers,
    value: impl Fn() -> f64 + Shared,
    change: impl Fn(f64) + Shared,
) -> AnyView {
    fn erased(label: String, accepts: Numbers, value: Read<f64>, change: Write<f64>) -> AnyView {
        let (min, max, step) = match accepts {
            Numbers::WholeFrom(least) => (Some(least.to_string()), Some(u32::MAX.to_string()), "1"),
            Numbers::Any => (None, None, "any"),
        };
        let (field, is_typing) = (NodeRef::<leptos::html::Input>::new(), RwSignal::new(false));
        effect(move || {
            let value = value();
            if let Some(field) = field.get().filter(|_| !is_typing.get()) {
                field.set_value_as_number(value);
            }
        });
        let typed = move |event| {
            let field: HtmlInputElement = event_target(&event);
            is_typing.set(true);
            if field.check_validity() {
                change(field.value_as_number());
            }
        };
        view! { <input type="number" required aria-label=label min=min max=max step=step node_ref=field on:input=typed on:blur=move |_| is_typing.set(false) /> }.into_any()
    }
    erased(label, accepts, Arc::new(value), Arc::new(change))
}

/// Calls `change` on Enter and on leaving the field, and is marked as invalid if that returns false.
pub fn text_field(
    label: String,
    value: impl Fn() -> String + Shared,
    change: impl Fn(&str) -> bool + Shared,
) -> AnyView {
    fn erased(label: String, value: Read<String>, change: Box<dyn Fn(&str) -> bool + Send>) -> AnyView {
        let value = Memo::new(move |_| value());
        let entered = move |event| {
            let field: HtmlInputElement = event_target(&event);
            field.set_custom_validity(if change(&field.value()) {
                ""
            } else {
                "These are not the numbers that it takes."
            });
        };
        view! { <input type="text" aria-label=label prop:value=move || value.get() on:change=entered /> }
            .into_any()
    }
    erased(label, Arc::new(value), Box::new(change))
}

pub fn slider(
    label: String,
    [min, max, step]: [f64; 3],
    value: impl Fn() -> f64 + Shared,
    change: impl Fn(f64) + Shared,
) -> AnyView {
    fn erased(label: String, limits: [String; 3], value: Read<f64>, change: Write<f64>) -> AnyView {
        let [min, max, step] = limits;
        let moved = move |event| change(event_target::<HtmlInputElement>(&event).value_as_number());
        view! { <input type="range" aria-label=label min=min max=max step=step prop:value=move || value() on:input=moved /> }.into_any()
    }
    erased(label, [min, max, step].map(|limit| limit.to_string()), Arc::new(value), Arc::new(change))
}

/// A modal dialog, whose content is built each time that it opens.
pub fn dialog(
    title: &'static str,
    is_open: RwSignal<bool>,
    content: impl Fn() -> AnyView + Shared,
) -> AnyView {
    fn erased(title: &'static str, is_open: RwSignal<bool>, content: Read<AnyView>) -> AnyView {
        let node = NodeRef::<leptos::html::Dialog>::new();
        effect(move || drop(node.get().map(|dialog| dialog.show_modal())));
        let close = move || node.get_untracked().into_iter().for_each(|dialog| dialog.close());
        let close_on_backdrop = move |event: web_sys::MouseEvent| {
            if event.target().is_some_and(|target| target.has_type::<HtmlDialogElement>()) {
                close();
            }
        };
        let heading = element(
            "header",
            "",
            [text("h2", "", title), button("Close", close).icon_only(Icon::Close).view()],
        );
        view! {
            <dialog node_ref=node aria-label=title on:close=move |_: web_sys::Event| is_open.set(false) on:click=close_on_backdrop>
                {element("div", "", [heading, content()])}
            </dialog>
        }
        .into_any()
    }
    let content: Read<AnyView> = Arc::new(content);
    when(move || is_open.get(), move || erased(title, is_open, content.clone()))
}
