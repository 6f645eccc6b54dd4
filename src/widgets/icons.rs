use leptos::prelude::*;

#[derive(Clone, Copy)]
pub enum Icon {
    Back,
    Clock,
    Close,
    Columns,
    Down,
    Download,
    Fit,
    Into,
    Layers,
    Link,
    Minus,
    Open,
    Out,
    Over,
    Pause,
    Play,
    Plus,
    Projector,
    Record,
    Reset,
    Step,
    Swap,
    Theme,
    Tune,
    Up,
}

/// Line drawings on a grid of 16.
pub fn icon(icon: Icon) -> AnyView {
    let path = match icon {
        Icon::Back => "M14 9a6 6 0 0 0-11.5-2M2 3v4h4M8 11.5a1 1 0 1 0 .01 0",
        Icon::Clock => "M8 2a6 6 0 1 0 .01 0M8 5v3l2 2",
        Icon::Close => "m4 4 8 8m0-8-8 8",
        Icon::Columns => "M2 3h12v10H2zm6 0v10",
        Icon::Down => "M8 3v10M4 9l4 4 4-4",
        Icon::Download => "M8 2v8M5 7l3 3 3-3M3 11v2h10v-2",
        Icon::Fit => "M2 6V2h4m4 0h4v4m0 4v4h-4m-4 0H2v-4",
        Icon::Into => "M8 1.5v7M5 6l3 3 3-3M8 11.5a1 1 0 1 0 .01 0",
        Icon::Layers => "m8 2 6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3",
        Icon::Link => "m6 10 4-4M7 4l1-1a3.5 3.5 0 0 1 5 5l-1 1M9 12l-1 1a3.5 3.5 0 0 1-5-5l1-1",
        Icon::Minus => "M3 8h10",
        Icon::Open => "M2 13V3h4l2 2h5v2M2 13l2-6h11l-2 6z",
        Icon::Out => "M8 9V2M5 5l3-3 3 3M8 11.5a1 1 0 1 0 .01 0",
        Icon::Over => "M2 9a6 6 0 0 1 11.5-2M14 3v4h-4M8 11.5a1 1 0 1 0 .01 0",
        Icon::Pause => "M5 3v10m6-10v10",
        Icon::Play => "m5 3 8 5-8 5z",
        Icon::Plus => "M3 8h10M8 3v10",
        Icon::Projector => "M2 3h12v8H2zm6 8v3m-3 0h6",
        Icon::Record => "M2 4h8v8H2zm8 3 4-2v6l-4-2",
        Icon::Reset => "M3 9a5 5 0 1 0 1-4L2.5 7M2.5 3v4h4",
        Icon::Step => "m3 3 7 5-7 5zm10 0v10",
        Icon::Swap => "M3 5h10l-3-3m3 9H3l3 3",
        Icon::Theme => "M8 2a6 6 0 1 0 6 7 5 5 0 0 1-6-7",
        Icon::Tune => "M2 5h12M2 11h12M5 3v4m6 2v4",
        Icon::Up => "M8 13V3M4 7l4-4 4 4",
    };
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path /></svg> }.into_any()
}
