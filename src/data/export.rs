//! Saves a resource as CSV or as raw bytes, a piece at a time.

use std::sync::Arc;

use js_sys::Array;
use leptos::prelude::*;
use threadlens_protocol::tools::WriteTable;
use web_sys::Blob;

use super::Part;
use crate::app::App;
use crate::browser::{blob, download, spawn};
use crate::document::files;
use crate::runtime::Activity;
use crate::shell::Topic;
use crate::widgets::{Icon, button, element, live_text};

const RAW_CHUNK_BYTES: u64 = 16 << 20;
const CHANGED: &str = "The data changed while it was being read, so nothing was saved.";

pub(super) fn view(app: App, part: Arc<Part>) -> AnyView {
    // Empty unless a file is being made.
    let progress = RwSignal::new(String::new());
    let saver = |label: &str, is_csv: bool| {
        let part = part.clone();
        let start = move || {
            if progress.read_untracked().is_empty() {
                let part = part.clone();
                spawn(async move {
                    let report = |share: f64| drop(progress.try_set(format!("{}%", (share * 100.0) as u32)));
                    if let Err(message) = save(app, &part, is_csv, &report).await {
                        app.notices.show(Topic::Saving, message);
                    }
                    progress.try_set(String::new());
                });
            }
        };
        button(label, start).icon(Icon::Download).class("quiet").view()
    };
    element(
        "span",
        "field",
        [
            element("span", "", [live_text(move || progress.get())]),
            saver("CSV", true),
            saver("Raw bytes", false),
        ],
    )
}

async fn save(app: App, part: &Part, is_csv: bool, report: &dyn Fn(f64)) -> Result<(), String> {
    let runtime = app.runtime;
    if runtime.activity.get_untracked() == Activity::Stopped {
        return Err("The run was cut short, so there is no result to save.".to_owned());
    }
    let (total, chunk) = if is_csv {
        (part.columns().map(|_| part.rows())?, part.rows_a_chunk())
    } else {
        (part.whole.byte_size(), RAW_CHUNK_BYTES)
    };
    // All pieces must be of one frame.
    if total > chunk {
        runtime.pause();
    }
    let name = format!(
        "{}-{}",
        files::stem(app),
        if is_csv { part.label.trim_end_matches('…') } else { &part.resource_name }
    );
    let (is_same_frame, pieces) = (runtime.watch_frame(), Array::new());
    for start in (0..total).step_by(chunk as usize) {
        report(start as f64 / total as f64);
        let range = start..(start + chunk).min(total);
        let read =
            if is_csv { part.read(app, range).await } else { runtime.read(part.resource, range).await };
        let mut bytes = read.filter(|_| start == 0 || is_same_frame()).ok_or(CHANGED)?;
        if is_csv {
            let call = WriteTable {
                name: part.label.clone(),
                form: part.form.clone(),
                cells: bytes.into(),
                has_headings: start == 0,
            };
            bytes = app
                .tools
                .call(&call)
                .await
                .map_err(|crash| format!("The table writer {}", crash.describe()))?
                .into_vec();
        }
        pieces.push(&blob(&bytes, ""));
    }
    let file =
        Blob::new_with_blob_sequence(&pieces).map_err(|_| "The file is too large for this browser.")?;
    download(&format!("{name}.{}", if is_csv { "csv" } else { "bin" }), &file);
    Ok(())
}
