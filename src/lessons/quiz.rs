//! Prediction questions about the launch on screen. While one is open, the styles hide the sums that
//! would give it away.

use leptos::prelude::*;
use threadlens_exercise::{Expected, Question};
use threadlens_plan::{Thread, thousands};

use crate::app::App;
use crate::widgets::{Numbers, button, effect, element, live, number_field, text};

/// `turn` counts the questions asked.
pub fn view(app: App, turn: usize) -> AnyView {
    let grid = app.threads.grid.get();
    let target = grid.target.zip(grid.coverage().map(|coverage| coverage.spare));
    let Some(question) = Question::new(&grid.launch, target, turn, &mut |below| {
        (js_sys::Math::random() * f64::from(below)) as u32
    }) else {
        return text("p", "muted", "Questions need a launch with some threads in it.");
    };
    let (typed, given) = (RwSignal::new(f64::NAN), RwSignal::new(None::<Expected>));
    let answer = move || match question.expected {
        Expected::Number(_) if typed.get_untracked().is_nan() => {}
        Expected::Number(_) => given.set(Some(Expected::Number(typed.get_untracked() as u128))),
        Expected::Thread(_) => given.set(Some(Expected::Thread(untrack(|| app.threads.thread())))),
    };
    let Question { prompt, expected, working } = question;
    if let Expected::Thread(thread) = expected {
        effect(move || {
            if given.read().is_some() {
                app.threads.choose_thread(thread);
            }
        });
    }
    live(move || match given.get() {
        None => {
            let how = match expected {
                Expected::Number(_) => number_field(
                    "Your answer".to_owned(),
                    Numbers::WholeFrom(0),
                    move || typed.get(),
                    move |number| typed.set(number),
                ),
                Expected::Thread(_) => text("span", "muted", "Pick its group, then its place in the group."),
            };
            element(
                "div",
                "question open stack",
                [text("p", "", &prompt), element("div", "row", [how, button("Answer", answer).view()])],
            )
        }
        Some(given) => {
            let (class, verdict) = match (given, expected) {
                _ if given == expected => ("passed", "✓ Right.".to_owned()),
                (_, Expected::Number(number)) => ("failed", format!("No: it is {}.", thousands(number))),
                (Expected::Thread(picked @ Thread { group: [x, y, z], .. }), _) => (
                    "failed",
                    format!(
                        "No: that was group ({x}, {y}, {z}), index {}. The right one is chosen now.",
                        grid.launch.local_index(picked)
                    ),
                ),
                _ => ("failed", "No.".to_owned()),
            };
            element(
                "div",
                "question stack",
                [text("p", "", &prompt), text("p", class, verdict), text("p", "", &working)],
            )
        }
    })
}
