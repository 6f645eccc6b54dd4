//! Messages about the page itself, as opposed to findings about the sketch.

use leptos::prelude::*;

use crate::widgets::{Icon, button, element, live, prose};

/// A newer notice replaces the one on the same topic.
#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Opening,
    Saving,
    Storage,
    Update,
}

#[derive(Default)]
pub struct Notices(RwSignal<Vec<Notice>>);

struct Notice {
    topic: Topic,
    message: String,
    /// It is kept, so that the same message on the next keystroke does not bring it back.
    is_dismissed: bool,
}

impl Notices {
    pub fn show(&self, topic: Topic, message: String) {
        let is_repeat =
            topic == Topic::Storage && self.0.read_untracked().iter().any(|notice| notice.message == message);
        if !is_repeat {
            self.clear(topic);
            self.0.write().push(Notice { topic, message, is_dismissed: false });
        }
    }

    pub fn clear(&self, topic: Topic) {
        if self.0.read_untracked().iter().any(|notice| notice.topic == topic) {
            self.0.write().retain(|notice| notice.topic != topic);
        }
    }

    pub fn view(&'static self) -> AnyView {
        let row = move |(index, notice): (usize, &Notice)| {
            let dismiss = button("Dismiss", move || self.0.write()[index].is_dismissed = true);
            (!notice.is_dismissed).then(|| {
                element("p", "notice", [prose(&notice.message), dismiss.icon_only(Icon::Close).view()])
            })
        };
        view! { <div role="alert">{live(move || element("div", "", self.0.read().iter().enumerate().filter_map(row)))}</div> }.into_any()
    }
}
