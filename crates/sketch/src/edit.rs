//! Changes to a sketch's text. Every control works through these, so undo covers them all.

use serde::{Deserialize, Serialize};

use crate::{Directive, Sketch, Span};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TextEdit {
    pub span: Span,
    pub insert: String,
}

impl TextEdit {
    pub fn replace(span: Span, insert: impl Into<String>) -> Self {
        Self { span, insert: insert.into() }
    }

    pub fn insert(offset: u32, insert: impl Into<String>) -> Self {
        Self::replace(Span::at(offset as usize), insert)
    }
}

/// Applies edits that do not overlap. Insertions at one place keep their order.
pub fn apply(text: &str, edits: &[TextEdit]) -> String {
    let mut ordered: Vec<&TextEdit> = edits.iter().collect();
    ordered.sort_by_key(|edit| edit.span);
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in ordered {
        result.push_str(&text[copied..edit.span.start as usize]);
        result.push_str(&edit.insert);
        copied = edit.span.end as usize;
    }
    result + &text[copied..]
}

/// `span` widened to its whole line, line break included.
pub(crate) fn whole_line(text: &str, span: Span) -> Span {
    let start = text[..span.start as usize].rfind('\n').map_or(0, |at| at + 1);
    let end = text[span.end as usize..].find('\n').map_or(text.len(), |at| span.end as usize + at + 1);
    Span::new(start, end)
}

impl Directive {
    /// Whether one of the two would override the other.
    fn has_subject_of(&self, other: &Directive) -> bool {
        use Directive::*;
        match (self, other) {
            (Size(a, _), Size(b, _))
            | (Format(a, _), Format(b, _))
            | (Fill(a, _), Fill(b, _))
            | (Set(a, _), Set(b, _))
            | (Sampler(a, _), Sampler(b, _))
            | (Divisor(a, _), Divisor(b, _))
            | (Keyword(a), Keyword(b)) => a.text == b.text,
            (Dispatch(_) | Swap(..) | File(_) | Watch(_), _) => false,
            (Show(_) | Budget(_) | Wave(_) | Order(_) | Engine(_) | Language(_), _)
            | (Model(_) | Meshlets(_) | Camera(_) | Freeze(_), _)
            | (Vertices(_) | Instances(_) | Capture(_) | Primitive(_) | Discard(_), _) => {
                std::mem::discriminant(self) == std::mem::discriminant(other)
            }
            _ => false,
        }
    }
}

impl Sketch {
    /// Rewrites the setting on the same subject, or adds one.
    pub fn write(&self, directive: &Directive) -> TextEdit {
        match self.settings.iter().rfind(|setting| setting.directive.has_subject_of(directive)) {
            Some(setting) => TextEdit::replace(setting.span, directive.to_string()),
            None => self.add(directive),
        }
    }

    /// Adds a line below the main file's last setting, or at the very top.
    pub fn add(&self, directive: &Directive) -> TextEdit {
        let stands_alone = |directive: &Directive| !matches!(directive, Directive::Watch(_));
        let in_main = |span| self.files[0].span.contains(span);
        match self.settings.iter().rfind(|setting| in_main(setting.span) && stands_alone(&setting.directive))
        {
            Some(last) => {
                let end = whole_line(&self.text, last.span).end;
                let opening = if self.text[..end as usize].ends_with('\n') { "" } else { "\n" };
                TextEdit::insert(end, format!("{opening}{directive}\n"))
            }
            None => TextEdit::insert(0, format!("{directive}\n")),
        }
    }

    /// Deletes the line of the setting at `span`.
    pub fn remove(&self, span: Span) -> TextEdit {
        TextEdit::replace(whole_line(&self.text, span), "")
    }

    /// Removes the settings that `is_replaced` picks, and puts `new` where the last of them was.
    pub fn replace_all(
        &self,
        is_replaced: &dyn Fn(&Directive) -> bool,
        new: Option<Directive>,
    ) -> Vec<TextEdit> {
        let picked = self.settings.iter().filter(|setting| is_replaced(&setting.directive));
        let mut spans: Vec<Span> = picked.map(|setting| setting.span).collect();
        let written = new.map(|new| match spans.pop() {
            Some(last) => TextEdit::replace(last, new.to_string()),
            None => self.add(&new),
        });
        spans.into_iter().map(|span| self.remove(span)).chain(written).collect()
    }

    /// The one edit of whole lines that gives `text`, or `None` if the sketch has it already.
    pub fn become_text(&self, text: &str) -> Option<TextEdit> {
        fn common<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> usize {
            pairs.take_while(|(old, new)| old == new).map(|(line, _)| line.len()).sum()
        }
        let start = common(self.text.split_inclusive('\n').zip(text.split_inclusive('\n')));
        let [old, new] = [&self.text[start..], &text[start..]];
        let tail = common(old.split_inclusive('\n').rev().zip(new.split_inclusive('\n').rev()));
        (old != new)
            .then(|| TextEdit::replace(Span::new(start, self.text.len() - tail), &new[..new.len() - tail]))
    }

    /// Adds a file at the end, or replaces the contents of the one with that name.
    pub fn put_file(&self, name: &str, contents: &str) -> TextEdit {
        let contents = format!("{}\n", contents.trim_end());
        match self.files[1..].iter().find(|file| file.name == name) {
            Some(file) => {
                let opening = if self.text[..file.span.start as usize].ends_with('\n') { "" } else { "\n" };
                TextEdit::replace(file.span, format!("{opening}{contents}"))
            }
            None => {
                let heading = Directive::File(name.replace(['\n', '\r'], " ").as_str().into());
                TextEdit::insert(self.text.len() as u32, format!("\n{heading}\n{contents}"))
            }
        }
    }
}
