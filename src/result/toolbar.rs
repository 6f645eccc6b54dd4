//! Playing, choosing what the picture shows and how, and saving it.

use leptos::prelude::*;
use threadlens_plan::{Channels, View};

use super::{Picture, image, record};
use crate::browser::{create, download, follow, later, png, put_picture, spawn};
use crate::document::files;
use crate::runtime::Activity;
use crate::shell::Topic;
use crate::widgets::{
    Icon, Numbers, button, checkbox, element, live, nothing, number_field, select, text, when,
};

const CHANNELS: [(Channels, &str); 6] = [
    (Channels::Rgb, "RGB"),
    (Channels::Rgba, "RGB with alpha"),
    (Channels::Only(0), "Red"),
    (Channels::Only(1), "Green"),
    (Channels::Only(2), "Blue"),
    (Channels::Only(3), "Alpha"),
];

pub(super) fn view(picture: Picture) -> AnyView {
    let runtime = picture.app.runtime;
    let is_playing = Memo::new(move |_| runtime.player.is_playing.get());
    let play = move || {
        let (label, icon) = if is_playing.get() { ("Pause", Icon::Pause) } else { ("Play", Icon::Play) };
        button(label, move || runtime.toggle_play()).icon_only(icon)
    };
    let reset = move || {
        runtime.player.reset_camera();
        runtime.restart();
    };
    let has_options = RwSignal::new(false);
    let bar = [
        text("h2", "", "Result"),
        resource_chooser(picture),
        element("span", "grow", []),
        super::camera::freeze_switch(picture.app),
        crate::widgets::changing_button(play),
        button("Step one frame", move || runtime.step()).icon_only(Icon::Step).view(),
        button("Reset", reset).icon_only(Icon::Reset).view(),
        button("Display options", move || has_options.update(|open| *open = !*open))
            .icon_only(Icon::Tune)
            .pressed(move || has_options.get())
            .view(),
        recorder(picture),
        button("Save as PNG", move || spawn(save_png(picture))).icon_only(Icon::Download).view(),
    ];
    element(
        "div",
        "",
        [element("div", "bar", bar), when(move || has_options.get(), move || options(picture))],
    )
}

fn recorder(picture: Picture) -> AnyView {
    let (app, is_recording) = (picture.app, RwSignal::new(false));
    let toggle = move || {
        is_recording.update(|is_recording| *is_recording = !*is_recording);
        if is_recording.get_untracked() {
            spawn(async move {
                match later!(record::start as fn(Picture, RwSignal<bool>)).await {
                    Some(start) => start(picture, is_recording),
                    None => {
                        is_recording.set(false);
                        app.notices.show(Topic::Saving, later::NOT_DOWNLOADED.to_owned());
                    }
                }
            });
        }
    };
    let moves = move || {
        is_recording.get()
            || app.runtime.player.is_playing.get()
            || app.runtime.with_plan(|plan| Some(plan.animates)) == Some(true)
    };
    when(moves, move || {
        button("Record as WebM", toggle)
            .icon(Icon::Record)
            .class("icon-only record")
            .pressed(move || is_recording.get())
            .view()
    })
}

fn resource_chooser(Picture { app, shown, .. }: Picture) -> AnyView {
    let choices = Memo::new(move |_| {
        let Some(loaded) = app.runtime.loaded.get() else { return Vec::new() };
        let resources =
            loaded.plan.resources.iter().enumerate().filter(|(_, resource)| resource.form.holds_data());
        resources.map(|(id, resource)| (id, resource.declared.name.clone())).collect()
    });
    let chosen = move || {
        choices
            .read()
            .iter()
            .position(|&(id, _)| shown.get().is_some_and(|shown| shown.resource == id))
            .unwrap_or_default()
    };
    let choose =
        move |index: usize| app.threads.shown_choice.set(Some(choices.read_untracked()[index].1.clone()));
    live(move || match choices.get() {
        choices if choices.len() > 1 => element(
            "span",
            "unlabelled",
            [select("Resource shown", choices.into_iter().map(|(_, name)| name).collect(), chosen, choose)],
        ),
        _ => nothing(),
    })
}

/// The values that are black and full on screen. An automatic range takes a readback, so it is not
/// followed while the sketch plays.
fn range_on_screen(picture @ Picture { app, tone, .. }: Picture) -> RwSignal<[f32; 2]> {
    let range = RwSignal::new([0.0, 1.0]);
    follow(move || {
        if !app.runtime.player.is_playing.get() {
            app.runtime.contents.track();
        }
        let (view, chosen) = (image::wanted_view(picture)?, tone.get().range);
        let is_colour = app.runtime.loaded.get()?.plan.resources.get(view.resource)?.form.holds_colour();
        Some(Box::pin(async move {
            let shown = match chosen.or(is_colour.then_some([0.0, 1.0])) {
                None => app.runtime.picture(view).await.map(|(_, range)| range),
                known => known,
            };
            shown.map(|shown| range.try_set(shown));
        }))
    });
    range
}

fn options(picture @ Picture { app, tone, has_borders, .. }: Picture) -> AnyView {
    let (threads, range) = (&app.threads, range_on_screen(picture));
    let channel = move || {
        CHANNELS.iter().position(|&(channels, _)| channels == tone.get().channels).unwrap_or_default()
    };
    let end = |label: &str, end: usize| {
        let set = move |value: f64| {
            let mut ends = range.get_untracked();
            ends[end] = value as f32;
            tone.update(|tone| tone.range = Some(ends).filter(|ends| ends[0] != ends[1]).or(tone.range));
        };
        number_field(
            label.to_owned(),
            Numbers::Any,
            move || range.get()[end].to_string().parse().unwrap_or_default(),
            set,
        )
    };
    let automatic = button("Auto", move || tone.update(|tone| tone.range = None))
        .pressed(move || tone.get().range.is_none());
    let controls = [
        select("Channels", CHANNELS.map(|(_, name)| name.to_owned()).to_vec(), channel, move |index| {
            tone.update(|tone| tone.channels = CHANNELS[index].0)
        }),
        element(
            "span",
            "field",
            [
                text("span", "", "Range"),
                end("Value shown as black", 0),
                end("Value shown as full", 1),
                automatic.view(),
            ],
        ),
        checkbox(
            "y up, as in Unity",
            move || threads.y_up.get(),
            move |up| threads.y_up_choice.set(Some(up)),
        ),
        checkbox("Group borders", move || has_borders.get(), move |on| has_borders.set(on)),
    ];
    element("div", "row options", controls)
}

/// The whole layer at one pixel a texel, with the channels, range and direction that are on screen.
async fn save_png(Picture { app, shown, viewport, tone, .. }: Picture) {
    app.runtime.started().await;
    let board = viewport.board.get_untracked();
    let file = async {
        let shown =
            shown.get_untracked().filter(|_| app.runtime.activity.get_untracked() != Activity::Stopped)?;
        let layer = image::layer(&board).min(shown.extent[2] - 1);
        let (mut picture, _) = app
            .runtime
            .picture(View::whole(shown.resource, shown.laid_out(&board), layer, tone.get_untracked()))
            .await?;
        if board.y_up {
            picture.flip_vertically();
        }
        let canvas = create("canvas");
        put_picture(&canvas, &picture);
        png(&canvas).await
    };
    match file.await {
        Some(file) => download(&format!("{}.png", files::stem(app)), &file),
        None => app.notices.show(
            Topic::Saving,
            "There is no finished picture to save, or it is too large for this browser.".to_owned(),
        ),
    }
}
