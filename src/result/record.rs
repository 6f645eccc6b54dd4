//! Records the picture as a WebM video, on whichever engine.

use js_sys::Array;
use leptos::prelude::*;
use threadlens_plan::View;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobEvent, HtmlCanvasElement, MediaRecorder, MediaRecorderOptions};

use super::{Picture, image};
use crate::browser::{
    context_2d, create, download, listen, next_animation_frame, put_picture, resize, spawn, wait,
};
use crate::document::files;
use crate::shell::Topic;

/// Video halves the resolution of colour, so a small picture is enlarged to at least this.
const LEAST_SIDE: u32 = 512;
const MOST_SIDE: u32 = 4096;
const BITS_A_SECOND: u32 = 12_000_000;

/// Records until `is_recording` is cleared, or another sketch is opened.
pub(super) fn start(picture: Picture, is_recording: RwSignal<bool>) {
    let app = picture.app;
    let name = format!("{}.webm", files::stem(app));
    spawn(async move {
        match record(picture, is_recording).await {
            Ok(video) => download(&name, &video),
            Err(why) => app.notices.show(Topic::Saving, why.to_owned()),
        }
        is_recording.set(false);
    });
}

async fn record(picture: Picture, is_recording: RwSignal<bool>) -> Result<Blob, &'static str> {
    let (app, unable) = (picture.app, |_| "This browser cannot record WebM.");
    let [frame, film]: [HtmlCanvasElement; 2] = [create("canvas"), create("canvas")];
    while capture(picture, &frame).await.is_none() {
        app.runtime.is_busy().then_some(()).ok_or("There is no picture to record.")?;
        next_animation_frame().await;
    }
    resize(&film, film_size([frame.width(), frame.height()]));
    project(picture, &frame, &film);

    let options = MediaRecorderOptions::new();
    options.set_mime_type("video/webm");
    options.set_video_bits_per_second(BITS_A_SECOND);
    let stream = film.capture_stream().map_err(unable)?;
    let recorder =
        MediaRecorder::new_with_media_stream_and_media_recorder_options(&stream, &options).map_err(unable)?;
    let pieces = Array::new();
    let collected = pieces.clone();
    listen(&recorder, "dataavailable", move |event: BlobEvent| {
        _ = event.data().map(|piece| collected.push(&piece))
    });
    recorder.start().map_err(unable)?;
    if !app.runtime.player.is_playing.get_untracked() {
        app.runtime.toggle_play();
    }

    let is_open = app.document.attachments.watch_sketch();
    while is_recording.get_untracked() && is_open() {
        project(picture, &frame, &film);
        next_animation_frame().await;
        capture(picture, &frame).await;
    }
    if recorder.state() == web_sys::RecordingState::Recording {
        wait(&|wake| {
            recorder.set_onstop(Some(wake));
            drop(recorder.stop());
        })
        .await;
    }
    let video = Blob::new_with_blob_sequence(&pieces).ok().filter(|video| video.size() > 0.0);
    video.ok_or("The recording ended before its first frame, so nothing was saved.")
}

fn film_size(size: [u32; 2]) -> [u32; 2] {
    let longer = size[0].max(size[1]).max(1);
    // Encoders want even lengths.
    size.map(|length| {
        (length * LEAST_SIDE.div_ceil(longer) / longer.div_ceil(MOST_SIDE)).max(1).next_multiple_of(2)
    })
}

/// Puts the whole layer on `frame`, with the channels and range that are on screen.
async fn capture(
    Picture { app, shown, viewport, tone, .. }: Picture,
    frame: &HtmlCanvasElement,
) -> Option<()> {
    let (shown, board) = (shown.get_untracked()?, viewport.board.get_untracked());
    let view = View::whole(
        shown.resource,
        shown.laid_out(&board),
        image::layer(&board).min(shown.extent[2] - 1),
        tone.get_untracked(),
    );
    let fits = |gpu: &std::rc::Rc<threadlens_gpu::Gpu>| {
        view.window.size.iter().all(|&side| side <= gpu.device().limits.texture_side)
    };
    let pixels = match app.runtime.gpu_in_use().filter(fits) {
        Some(gpu) => gpu.picture(view).await.ok()?,
        None => app.runtime.picture(view).await?.0,
    };
    put_picture(frame, &pixels);
    Some(())
}

fn project(picture: Picture, frame: &HtmlCanvasElement, film: &HtmlCanvasElement) {
    let (context, [width, height]) = (context_2d(film), [film.width(), film.height()].map(f64::from));
    let (scale, shift) =
        if picture.viewport.board.get_untracked().y_up { (-1.0, height) } else { (1.0, 0.0) };
    context.set_transform(1.0, 0.0, 0.0, scale, 0.0, shift).unwrap_throw();
    context.set_image_smoothing_enabled(frame.width() > film.width());
    context.fill_rect(0.0, 0.0, width, height);
    drop(context.draw_image_with_html_canvas_element_and_dw_and_dh(frame, 0.0, 0.0, width, height));
}
