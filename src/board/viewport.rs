//! The size of a board's view, and the camera in it.

use leptos::prelude::*;

use super::geometry::{Arrangement, Board, Camera, Cell, Point, is_within};
use crate::app::App;
use crate::shell::Mode;

/// The page's usual type size in CSS pixels. Labels and lines grow with it.
const BASE_FONT_SIZE: f64 = 13.0;
const LARGEST_FITTED_CELL: f64 = 72.0;
const LARGEST_CELL: f64 = 200.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Screen {
    /// In device pixels.
    pub size: Point,
    /// Device pixels in a CSS pixel.
    pub ratio: f64,
    /// `ratio`, grown with the page's type size.
    pub unit: f64,
}

#[derive(Clone, Copy)]
pub struct Viewport {
    pub board: Memo<Board>,
    pub screen: RwSignal<Screen>,
    pub camera: Memo<Camera>,
    /// Where the user has put the camera, with the scale before snapping. `None` fits the view.
    steered: RwSignal<Option<(Camera, f64)>>,
}

impl Screen {
    pub fn measure(element: &web_sys::Element) -> Self {
        let ratio = window().device_pixel_ratio();
        let font = window()
            .get_computed_style(element)
            .ok()
            .flatten()
            .and_then(|style| style.get_property_value("font-size").ok());
        let font_size = font.map_or(BASE_FONT_SIZE, |font| js_sys::parse_float(&font));
        let size = [element.client_width(), element.client_height()]
            .map(|length| (f64::from(length) * ratio).round());
        Self { size, ratio, unit: ratio * font_size / BASE_FONT_SIZE }
    }

    /// Room for the rulers.
    fn margin(&self, board: &Board) -> Point {
        let largest =
            if matches!(board.arrangement, Arrangement::Folded(_)) { board.focus[0] } else { board.focus[1] };
        let digits = if board.arrangement == Arrangement::Exploded {
            2
        } else {
            largest.saturating_sub(1).max(1).ilog10() + 1
        };
        [(f64::from(digits) * 6.2 + 8.0) * self.unit, 17.0 * self.unit]
    }
}

impl Viewport {
    pub fn new(app: App, board: Memo<Board>) -> Self {
        let (screen, steered) = (RwSignal::new(Screen::default()), RwSignal::new(None::<(Camera, f64)>));
        let camera = Memo::new(move |_| {
            let (board, screen) = (board.get(), screen.get());
            match steered.get() {
                Some((camera, _)) => {
                    let camera = board.keep_in_view(camera, screen.size);
                    Camera { offset: camera.offset.map(f64::round), ..camera }
                }
                None => board.fit(
                    screen.size,
                    screen.margin(&board),
                    LARGEST_FITTED_CELL * screen.unit.max(1.0),
                    app.layout.mode.get() != Mode::Projector,
                ),
            }
        });
        // Another slice of the same grid keeps the camera; another grid is fitted anew.
        let shape = Memo::new(move |_| {
            let board = board.get();
            (board.flat(board.focus), std::mem::discriminant(&board.arrangement), board.y_up)
        });
        crate::widgets::effect(move || {
            shape.track();
            app.opened.track();
            steered.set(None);
        });
        Self { board, screen, camera, steered }
    }

    pub fn is_fitted(&self) -> bool {
        self.steered.read().is_none()
    }

    pub fn fit(&self) {
        self.steered.set(None);
    }

    fn steering(&self) -> (Camera, f64) {
        let shown = self.camera.get_untracked();
        (shown, self.steered.get_untracked().map_or(shown.scale, |(_, scale)| scale))
    }

    /// About `anchor`, or else the view's middle.
    pub fn zoom(&self, factor: f64, anchor: Option<Point>) {
        let (board, screen, (camera, scale)) =
            (self.board.get_untracked(), self.screen.get_untracked(), self.steering());
        let least = board.least_scale(screen.size, screen.margin(&board));
        let scale = (scale * factor).max(least).min(LARGEST_CELL * screen.unit);
        self.steered.set(Some((
            camera.zoomed(scale, anchor.unwrap_or(screen.size.map(|length| length / 2.0))),
            scale,
        )));
    }

    /// About a cell, where it is on screen.
    pub fn zoom_on(&self, factor: f64, cell: Cell) {
        self.zoom(factor, self.on_screen(cell).ok());
    }

    pub fn pan(&self, by: Point) {
        let (camera, scale) = self.steering();
        self.steered.set(Some((camera.moved(by), scale)));
    }

    pub fn pick(&self, point: Point) -> Option<Cell> {
        self.board.get_untracked().pick(&self.camera.get_untracked(), self.screen.get_untracked().size, point)
    }

    /// Brings a cell to the middle if it is off screen.
    pub fn reveal(&self, cell: Cell) {
        let size = self.screen.get_untracked().size;
        if let Err(centre) = self.on_screen(cell)
            && size[0] > 0.0
            && is_within(cell, self.board.get_untracked().extent)
        {
            self.pan([0, 1].map(|axis| size[axis] / 2.0 - centre[axis]));
        }
    }

    /// The cell's centre, as an error where that is off screen.
    fn on_screen(&self, cell: Cell) -> Result<Point, Point> {
        let centre = self.board.get_untracked().centre_of(&self.camera.get_untracked(), cell);
        let size = self.screen.get_untracked().size;
        if (0..2).all(|axis| (0.0..size[axis]).contains(&centre[axis])) { Ok(centre) } else { Err(centre) }
    }
}
