//! Where the text comes from, and how it is kept.
//!
//! Whatever is opened, the first edit starts a draft of its own, so opening never overwrites
//! anything. The tab's history entry names that draft, which is how a reload finds text that is
//! newer than the address.

pub mod attachments;
mod decode;
mod drafts;
pub mod files;
mod gather;
mod heap;
mod opening;
mod store;

use leptos::prelude::*;
use threadlens_plan::sketch::link::{Link, Target};
use threadlens_protocol::compiler::FIRST_SKETCH;
use wasm_bindgen::JsValue;
use web_sys::StorageEvent;

use self::attachments::{Attached, Attachments};
pub use self::drafts::Draft;
use self::drafts::Unsaved;
use crate::app::App;
use crate::browser::{address_with, fetch_text, later_action, listen, sleep, spawn};
use crate::lessons;
use crate::shell::{Mode, Topic};

const FIRST_EXAMPLE: (&str, &str) = ("bit-pattern", FIRST_SKETCH);

/// Safari allows 100 changes of the address in 30 seconds.
const ADDRESS_DELAY_MILLISECONDS: i32 = 400;

#[derive(Default)]
pub struct Document {
    /// The file that it was opened from, or empty.
    pub name: RwSignal<String>,
    pub attachments: Attachments,
    /// The link to the lesson that it answers, or empty.
    pub lesson: RwSignal<String>,
    undecided: opening::Undecided,
    /// The example that it is, until it is edited.
    example: RwSignal<Option<String>>,
    /// What this tab last stored.
    draft: RwSignal<Option<Draft>>,
    /// Counts edits and openings, so that delayed work can tell whether it is still wanted.
    version: StoredValue<u32>,
}

impl Document {
    fn next_version(&self) -> u32 {
        self.version.update_value(|version| *version += 1);
        self.version.get_value()
    }

    /// Claims the page for something that is still on its way. The result says whether the user has
    /// left it alone since.
    pub fn reserve(&'static self) -> impl Fn() -> bool {
        let version = self.next_version();
        move || version == self.version.get_value()
    }

    pub fn is_draft(&self, id: &str) -> bool {
        self.draft.read().as_ref().is_some_and(|draft| draft.id == id)
    }
}

pub fn start(app: App) {
    open_address(app);
    listen(&window(), "popstate", move |_: JsValue| open_address(app));
    // A duplicated tab shares this tab's draft. When it writes, this tab's text moves to a new one.
    listen(&window(), "storage", move |event: StorageEvent| {
        let own_key = app.document.draft.get_untracked().map(|draft| drafts::key(&draft.id));
        if event.key() == own_key && event.new_value().is_some() {
            keep(app);
        }
    });
    files::accept_drops(app);
}

/// The link to the present text, without a view.
pub fn link(app: App) -> Link {
    let text = || Target::Text(app.sketch.get_untracked().text.clone());
    Link { target: app.document.example.get_untracked().map_or_else(text, Target::Example), view: Vec::new() }
}

/// Stores the present text at once, and has the address follow it soon.
pub fn keep(app: App) {
    let document = &app.document;
    let own = document.draft.get_untracked();
    let stored = own.as_ref().and_then(|own| Draft::load(&own.id));
    let is_deleted = own.is_some() && stored.is_none();
    let own_id = own.filter(|own| stored.is_none_or(|stored| stored == *own)).map(|own| own.id);
    let is_new = own_id.is_none();
    let draft = Draft {
        files: document.attachments.files.get_untracked(),
        lesson: document.lesson.get_untracked(),
        ..Draft::of_text(own_id, document.name.get_untracked(), app.sketch.get_untracked().text.clone())
    };
    if is_deleted && !draft.files.is_empty() {
        later_action!(attachments::save_all)(app);
    }
    document.example.set(None);
    match draft.save() {
        Ok(()) => {
            document.draft.set(Some(draft));
            app.notices.clear(Topic::Storage);
            if is_new {
                write_history(app, None);
            }
        }
        Err(cause) => {
            // A reload must now go by the address, which will be newer than any stored draft.
            document.draft.set(None);
            let cause = match cause {
                Unsaved::StorageOff => "This browser's storage is turned off, so drafts are not saved.",
                Unsaved::StorageFull => {
                    "This browser's storage is full, so this draft is not saved. Deleting sketches under Recent makes room."
                }
            };
            app.notices.show(
                Topic::Storage,
                format!("{cause} The address still holds your work: bookmark it, or download the file."),
            );
        }
    }
    let is_still_wanted = document.reserve();
    spawn(async move {
        sleep(ADDRESS_DELAY_MILLISECONDS).await;
        if is_still_wanted() {
            let is_stored = document.draft.read_untracked().is_some();
            write_history(
                app,
                Some(&if is_stored { own_fragment(app) } else { with_mode(app, link(app).to_string()) }),
            );
        }
    });
}

/// In a lesson the address is the lesson's, and the draft has the answer.
fn own_fragment(app: App) -> String {
    let lesson = app.document.lesson.get_untracked();
    with_mode(app, if lesson.is_empty() { link(app).to_string() } else { lesson })
}

/// A frame in another page stays compact when it reloads.
fn with_mode(app: App, fragment: String) -> String {
    fragment + if app.layout.mode.get_untracked() == Mode::Embed { "&mode=embed" } else { "" }
}

fn write_history(app: App, address: Option<&str>) {
    let state = app.document.draft.get_untracked().map_or(JsValue::NULL, |draft| draft.id.into());
    // Where the browser refuses, the draft still has the text.
    drop(window().history().and_then(|history| {
        history.replace_state_with_url(&state, "", address.map(address_with).as_deref())
    }));
}

fn open_address(app: App) {
    let state = window().history().and_then(|history| history.state()).unwrap_or_default();
    let link = Link::parse(&window().location().hash().unwrap_or_default());
    link.iter().flatten().for_each(|link| app.layout.adopt_view(link));
    if let Some(draft) = state.as_string().and_then(|id| Draft::load(&id)) {
        return resume(app, draft);
    }
    match link {
        Some(Ok(link)) => open_link(app, link),
        Some(Err(error)) => refuse_link(app, error.to_string()),
        None => match Draft::all().into_iter().find(|draft| !is_course(&draft.text)) {
            // An address cannot hold files or an answer, so only their draft brings them back.
            Some(newest) if !newest.files.is_empty() || !newest.lesson.is_empty() => resume(app, newest),
            Some(newest) => show(app, &newest.text, newest.name, None, Vec::new()),
            None => show_first_example(app),
        },
    }
}

fn open_link(app: App, link: Link) {
    let is_still_wanted = app.document.reserve();
    let opened = move |text: &str, example: Option<String>, link: &Link| {
        show(app, text, String::new(), example, Vec::new());
        app.adopt_view(link);
    };
    match link.target.clone() {
        Target::Lesson(_) => lessons::open(app, link),
        Target::Text(text) if is_course(&text) => lessons::open(app, link),
        Target::Text(text) => opened(&text, None, &link),
        Target::Example(name) if name == FIRST_EXAMPLE.0 => opened(FIRST_EXAMPLE.1, Some(name), &link),
        Target::Example(name) => spawn(async move {
            let text = example_text(&name).await;
            match text {
                _ if !is_still_wanted() => {}
                Ok(text) => opened(&text, Some(name), &link),
                Err(message) => refuse_link(app, message),
            }
        }),
    }
}

async fn example_text(name: &str) -> Result<String, String> {
    let example = crate::gallery::find(name)
        .ok_or_else(|| format!("There is no example called `{name}`. The link may be cut short."))?;
    fetch_text(&format!("shaders/{}", example.file))
        .await
        .ok_or_else(|| format!("The example `{name}` could not be downloaded. Check the connection."))
}

/// What was open stays open.
pub fn refuse_link(app: App, message: String) {
    if app.sketch.get_untracked().text.is_empty() {
        show_first_example(app);
    }
    app.notices.show(Topic::Opening, message);
}

fn show_first_example(app: App) {
    show(app, FIRST_EXAMPLE.1, String::new(), Some(FIRST_EXAMPLE.0.to_owned()), Vec::new());
}

fn show(app: App, text: &str, name: String, example: Option<String>, files: Vec<Attached>) {
    let document = &app.document;
    document.next_version();
    document.name.set(name);
    document.example.set(example);
    document.lesson.set(String::new());
    document.draft.set(None);
    app.notices.clear(Topic::Opening);
    attachments::open(app, files);
    app.load(text);
}

fn resume(app: App, draft: Draft) {
    show(app, &draft.text, draft.name.clone(), None, draft.files.clone());
    app.document.lesson.set(draft.lesson.clone());
    app.document.draft.set(Some(draft));
    write_history(app, Some(&own_fragment(app)));
}

fn is_course(text: &str) -> bool {
    let first = text.trim_start_matches('\u{feff}').trim_start().strip_prefix("//!").unwrap_or_default();
    first.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("lesson"))
}

fn open_course(app: App, text: &str) {
    lessons::open(app, Link { target: Target::Text(text.to_owned()), view: Vec::new() });
}

/// Opens the newest answer to the lesson with this link, or else its starter.
pub fn open_lesson(app: App, lesson: String, title: &str, starter: &str) {
    if let Some(answer) = Draft::all().into_iter().find(|draft| draft.lesson == lesson) {
        return resume(app, answer);
    }
    show(app, starter, title.to_owned(), None, Vec::new());
    app.document.lesson.set(lesson);
    write_history(app, Some(&own_fragment(app)));
}

/// The code stays, as a sketch of its own. The answer's draft stays with the lesson.
pub fn leave_lesson(app: App) {
    push_history(app, &link(app).to_string());
    app.document.lesson.set(String::new());
    app.document.draft.set(None);
}

/// Leaves the present sketch where the Back button finds it.
pub fn push_history(app: App, address: &str) {
    write_history(app, Some(&own_fragment(app)));
    drop(
        window().history().and_then(|history| {
            history.push_state_with_url(&JsValue::NULL, "", Some(&address_with(address)))
        }),
    );
}

pub fn open_example(app: App, name: &str) {
    let link = Link { target: Target::Example(name.to_owned()), view: Vec::new() };
    push_history(app, &link.to_string());
    open_link(app, link);
}

pub fn open_draft(app: App, draft: Draft) {
    push_history(app, "#");
    if is_course(&draft.text) { open_course(app, &draft.text) } else { resume(app, draft) }
}

pub fn open_file(app: App, name: String, text: &str, files: Vec<Attached>) {
    push_history(app, "#");
    if is_course(text) {
        return open_course(app, text);
    }
    show(app, text, name, None, files);
    keep(app);
}
