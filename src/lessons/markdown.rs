//! Lesson text. It is built into elements and never parsed as HTML, so it can hold no script and
//! make no request.

use leptos::prelude::*;
use pulldown_cmark::{Event, Parser, Tag};
use threadlens_plan::Span;
use threadlens_plan::sketch::link::{Link, Target};

use crate::app::App;
use crate::widgets::{element, text};

/// Deeper nesting is flattened, since views are built and dropped recursively.
const MOST_DEPTH: usize = 16;

/// In code, `a <> b` is `a` for a lesson's first language and `b` for its second.
pub fn view(app: App, markdown: &str, version: usize) -> AnyView {
    let mut open: Vec<(Option<Tag>, Vec<AnyView>)> = vec![(None, Vec::new())];
    let mut flattened = 0;
    for event in Parser::new(markdown) {
        let child = match event {
            Event::Start(_) if open.len() > MOST_DEPTH => {
                flattened += 1;
                continue;
            }
            Event::Start(tag) => {
                open.push((Some(tag), Vec::new()));
                continue;
            }
            Event::End(_) if flattened > 0 => {
                flattened -= 1;
                continue;
            }
            Event::End(_) => match open.pop() {
                Some((Some(tag), children)) => wrap(app, tag, children),
                _ => break,
            },
            Event::Code(code) => text("code", "", code.split(" <> ").nth(version).unwrap_or(&code)),
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                words.to_string().into_any()
            }
            Event::HardBreak => element("br", "", []),
            _ => " ".to_owned().into_any(),
        };
        open.last_mut().into_iter().zip([child]).for_each(|((_, children), child)| children.push(child));
    }
    element("div", "markdown", open.into_iter().flat_map(|(_, children)| children))
}

fn wrap(app: App, tag: Tag, children: Vec<AnyView>) -> AnyView {
    let name = match tag {
        Tag::Link { dest_url, .. } if dest_url.starts_with('#') => {
            let target = dest_url[1..].to_owned();
            return view! { <button type="button" class="link" on:click=move |_| point(app, &target)>{children}</button> }.into_any();
        }
        Tag::Link { dest_url, .. } if dest_url.starts_with("https://") => {
            let address = dest_url.to_string();
            return view! { <a href=address.clone() title=address target="_blank" rel="noopener noreferrer">{children}</a> }.into_any();
        }
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::Heading { .. } => "h3",
        Tag::BlockQuote(_) => "blockquote",
        Tag::CodeBlock(_) => "pre",
        Tag::List(Some(_)) => "ol",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        _ => "span",
    };
    element(name, "", children)
}

/// Shows what `key=value&…` names: any part of a link's view, a `line`, or the first of some pieces of `code`.
fn point(app: App, target: &str) {
    let view = target
        .split('&')
        .filter_map(|pair| pair.split_once('='))
        .map(|(key, value)| (key.to_owned(), value.to_owned()));
    let (link, sketch) =
        (Link { target: Target::Text(String::new()), view: view.collect() }, app.sketch.get_untracked());
    app.adopt_view(&link);
    let code = &sketch.text;
    let by_number = link
        .get("line")
        .and_then(|line| line.parse::<usize>().ok())
        .map(|line| code.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum());
    let by_code = || link.get("code")?.split('|').find_map(|piece| code.find(piece));
    if let Some(offset) = by_number.or_else(by_code) {
        let start = code[..offset].rfind('\n').map_or(0, |before| before + 1);
        app.editor.reveal(
            code,
            Span::new(start, code[offset..].find('\n').map_or(code.len(), |length| offset + length)),
        );
    }
}
