//! The files that make a sketch run in Unity.

use std::sync::Arc;

use leptos::prelude::*;
use threadlens_protocol::hlsl::WriteUnityScript;

use crate::app::App;
use crate::browser::follow;
use crate::document::files;
use crate::widgets::{Icon, button, element, live, text};

pub fn view(app: App) -> AnyView {
    let (sketch, name) = (app.sketch.get_untracked(), class_name(&files::stem(app)));
    let main = sketch.main_file();
    let sources = sketch.files.iter().filter(|file| *file == main || !file.name.is_empty()).map(|file| {
        let contents = sketch.text[file.span.range()].to_owned();
        match file.name.rsplit(['/', '\\']).next().filter(|_| file != main) {
            Some(own) => row(own.to_owned(), contents, "A file that it includes."),
            None => {
                row(format!("{name}.compute"), contents, "The shader. Unity takes its settings for comments.")
            }
        }
    });
    let hint = "Put these in your project's Assets folder, add the script to a GameObject, and drag the shader into its Shader slot.";
    element(
        "div",
        "stack",
        [text("p", "", hint), element("ul", "recent", sources.chain([script(app, name.clone())]))],
    )
}

/// Unity wants a script's file to be named as its class is.
fn class_name(stem: &str) -> String {
    let words = stem.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("Sketch{name}") }
}

fn script(app: App, name: String) -> AnyView {
    // A class called after the shader alone could hide one of Unity's, or of the project's.
    let (class_name, script) =
        (format!("{name}Runner"), RwSignal::new(Err("Writing the script…".to_owned())));
    let file = format!("{class_name}.cs");
    follow(move || {
        let built = app
            .runtime
            .built
            .get()
            .filter(|built| Arc::ptr_eq(&built.sketch, &app.sketch.read()) && !app.runtime.is_old.get());
        let class_name = class_name.clone();
        Some(Box::pin(async move {
            let Some(built) = built else {
                return drop(script.try_set(Err(
                    "The C# script needs a sketch that can run. Mend its errors first.".to_owned(),
                )));
            };
            let call = WriteUnityScript { program: built.program.clone(), class_name };
            let reply = app.runtime.compilers.front_end(built.plan.language).call(&call).await;
            script.try_set(reply.map_err(|crash| format!("The compiler {}", crash.describe())));
        }))
    });
    live(move || match script.get() {
        Ok(code) => row(file.clone(), code, "Makes the resources and dispatches the passes."),
        Err(why) => text("li", "row muted", why),
    })
}

fn row(name: String, contents: String, purpose: &str) -> AnyView {
    let save = button(name.clone(), move || files::download_text(&name, &contents));
    element("li", "row", [save.icon(Icon::Download).view(), text("span", "muted", purpose)])
}
