//! Saves a grid, as it is on screen, as a figure for slides.

use leptos::prelude::*;
use threadlens_plan::View;

use crate::app::App;
use crate::board::{Camera, Paint, Palette, Scene, Shape, Viewport, paint, svg};
use crate::browser::{blob, create, download, png, spawn};
use crate::document::files;
use crate::widgets::{button, element, text};

/// A figure is enlarged by a whole factor to about this many pixels across.
const LEAST_WIDTH: f64 = 1400.0;

/// One of the three grids.
pub struct Figure {
    pub title: &'static str,
    pub viewport: Viewport,
    pub draw: Box<dyn Fn(&mut Scene)>,
    /// The part of a resource that lies beneath it.
    pub picture: Option<Memo<Option<View>>>,
}

pub fn view(app: App) -> AnyView {
    let row = |figure: &'static Figure| {
        let figure_at = send_wrapper::SendWrapper::new(figure);
        let save = |format: &'static str| {
            let figure = figure_at.clone();
            button(format!("{} as {format}", figure.title), move || spawn(save(app, *figure, format))).view()
        };
        element("div", "row", [save("SVG"), save("PNG")])
    };
    let advice = text("p", "muted", "A figure has the zoom, colours and chosen thread that are on screen.");
    element("div", "stack", app.projector.figures.borrow().iter().copied().map(row).chain([advice]))
}

async fn save(app: App, figure: &'static Figure, format: &str) {
    let Viewport { board, camera, screen, .. } = figure.viewport;
    let (board, camera, screen) = (board.get_untracked(), camera.get_untracked(), screen.get_untracked());
    let factor = (LEAST_WIDTH / screen.size[0].max(100.0)).ceil();
    let camera = Camera { scale: camera.scale * factor, offset: camera.offset.map(|offset| offset * factor) };
    let (size @ [width, height], unit) = (screen.size.map(|length| length * factor), screen.unit * factor);

    let mut scene = Scene::new(board, &camera, size, unit, Palette::new(app.layout.is_dark.get_untracked()));
    let corners = [[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]];
    scene.shapes.push(Shape::Fill { corners, paint: Paint::Solid(scene.palette.surface) });
    if let Some(view) = figure.picture.and_then(|view| view.get_untracked())
        && let Some((picture, _)) = app.runtime.picture(view).await
    {
        let sheet = board.sheet(&camera, 0);
        let sides = [[sheet.column, 0.0], sheet.row]
            .map(|side| side.map(|length| length * f64::from(view.window.step)));
        scene.shapes.push(Shape::Cells {
            picture,
            origin: sheet.point(view.window.origin.map(f64::from)),
            sides,
        });
    }
    untrack(|| (figure.draw)(&mut scene));

    let file = if format == "SVG" {
        Some(blob(svg(size, unit, &scene.shapes).as_bytes(), "image/svg+xml"))
    } else {
        let canvas = create("canvas");
        paint(&canvas, size, unit, &scene.shapes);
        png(&canvas).await
    };
    let suffix = format!("{}.{format}", figure.title.replace(' ', "-")).to_ascii_lowercase();
    file.inspect(|file| download(&format!("{}-{suffix}", files::stem(app)), file));
}
