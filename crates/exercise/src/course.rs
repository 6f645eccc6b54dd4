//! The lesson file. All but the first starter is in comments, so the file is also that shader.
//!
//! ```text
//! //! lesson TITLE          a lesson begins, and its Markdown text follows
//! //! hint                  a hint follows
//! //! trial SETTING; …      one more set of inputs
//! //! starter               a version begins, and its first code follows
//! //! solution              that version's reference follows
//! //| a line of any of those
//! ```

use std::fmt::{self, Display, Formatter};

use threadlens_plan::{Language, Sketch};

const QUOTE: &str = "//|";
const HEADINGS: [&str; 5] = ["lesson", "hint", "trial", "starter", "solution"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Course {
    pub lessons: Vec<Lesson>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lesson {
    pub title: String,
    /// Markdown, as are the hints.
    pub text: String,
    pub hints: Vec<String>,
    /// Each is settings without their `//!`, parted by `;`.
    pub trials: Vec<String>,
    /// The same task in each language. Never empty in a course that was parsed.
    pub versions: Vec<Version>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Version {
    pub starter: String,
    /// Empty where the lesson has nothing to check.
    pub solution: String,
}

impl Version {
    pub fn language(&self) -> Language {
        Sketch::parse(if self.solution.is_empty() { &self.starter } else { &self.solution }.as_str())
            .language()
    }
}

impl Lesson {
    /// The position of the version in this language, or else of the first.
    pub fn version_for(&self, language: Language) -> usize {
        self.versions.iter().position(|version| version.language() == language).unwrap_or_default()
    }
}

/// The heading that a line is, and what follows it on the line.
fn heading(line: &str) -> Option<(&'static str, &str)> {
    let words = line.trim_start_matches('\u{feff}').trim().strip_prefix("//!")?.trim_start();
    let (first, rest) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
    let heading = HEADINGS.into_iter().find(|heading| heading.eq_ignore_ascii_case(first))?;
    (rest.is_empty() || matches!(heading, "lesson" | "trial")).then_some((heading, rest.trim()))
}

impl Course {
    /// `None` for an ordinary sketch: one whose first line is not `//! lesson`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut lines = text.lines().skip_while(|line| line.trim().is_empty()).peekable();
        let mut course = Self::default();
        while let Some(line) = lines.next() {
            let (heading, rest) = heading(line)?;
            let mut body = String::new();
            while let Some(line) = lines.next_if(|line| self::heading(line).is_none()) {
                body += line
                    .strip_prefix(QUOTE)
                    .map_or(line, |quoted| quoted.strip_prefix([' ', '\u{a0}']).unwrap_or(quoted));
                body.push('\n');
            }
            let prose = body.trim_end().to_owned();
            let code = if prose.is_empty() { String::new() } else { format!("{prose}\n") };
            if heading == "lesson" {
                course.lessons.push(Lesson { title: rest.to_owned(), text: prose, ..Lesson::default() });
                continue;
            }
            let lesson = course.lessons.last_mut()?;
            match (heading, lesson.versions.last_mut()) {
                ("hint", _) => lesson.hints.push(prose),
                ("trial", _) => lesson.trials.push(rest.to_owned()),
                ("starter", _) => lesson.versions.push(Version { starter: code, solution: String::new() }),
                (_, Some(version)) => version.solution = code,
                (_, None) => lesson.versions.push(Version { starter: String::new(), solution: code }),
            }
        }
        for lesson in course.lessons.iter_mut().filter(|lesson| lesson.versions.is_empty()) {
            lesson.versions.push(Version::default());
        }
        (!course.lessons.is_empty()).then_some(course)
    }
}

impl Display for Course {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut may_be_bare = true;
        for lesson in &self.lessons {
            writeln!(f, "//! lesson {}", one_line(&lesson.title))?;
            quote(f, &lesson.text)?;
            for hint in &lesson.hints {
                writeln!(f, "//! hint")?;
                quote(f, hint)?;
            }
            lesson.trials.iter().try_for_each(|trial| writeln!(f, "//! trial {}", one_line(trial)))?;
            for Version { starter, solution } in &lesson.versions {
                writeln!(f, "//! starter")?;
                let reads_as_itself =
                    starter.lines().all(|line| heading(line).is_none() && !line.starts_with(QUOTE));
                if std::mem::take(&mut may_be_bare) && reads_as_itself {
                    writeln!(f, "{}", starter.trim_end())?;
                } else {
                    quote(f, starter)?;
                }
                writeln!(f, "//! solution")?;
                quote(f, solution)?;
            }
        }
        Ok(())
    }
}

fn quote(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    text.lines().try_for_each(|line| writeln!(f, "{QUOTE}{}{line}", if line.is_empty() { "" } else { " " }))
}

fn one_line(text: &str) -> String {
    text.replace(['\r', '\n'], " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_gives_its_parts_however_it_was_saved() {
        let file = "//! lesson Two words\n//| Text.\n//|\n//|   Indented.\n//! hint\n//| Look.\n//! trial size a 4; set k 2\n\
                    //! starter\n//! size a 8\nfn main() {}\n//! solution\n//| fn main() { }\n";
        let lesson = Lesson {
            title: "Two words".into(),
            text: "Text.\n\n  Indented.".into(),
            hints: vec!["Look.".into()],
            trials: vec!["size a 4; set k 2".into()],
            versions: vec![Version {
                starter: "//! size a 8\nfn main() {}\n".into(),
                solution: "fn main() { }\n".into(),
            }],
        };
        let course = Course { lessons: vec![lesson] };
        assert_eq!(course.to_string(), file);
        assert_eq!(Course::parse(&format!("\u{feff}{}", file.replace('\n', "\r\n"))), Some(course));
    }

    #[test]
    fn text_that_looks_like_the_format_stays_text() {
        let tricky = "//! lesson Not one\n//! solution\n//| quoted\n";
        let version = Version { starter: tricky.into(), solution: tricky.into() };
        let lesson = Lesson {
            title: "A".into(),
            text: tricky.trim_end().into(),
            versions: vec![version],
            ..Lesson::default()
        };
        let course = Course { lessons: vec![lesson.clone(), lesson] };
        assert_eq!(Course::parse(&course.to_string()), Some(course));
    }

    #[test]
    fn an_ordinary_sketch_is_no_course() {
        for text in ["", "//! size a 4\n", "//! hint\n", "fn main() {}\n//! lesson Late\n"] {
            assert_eq!(Course::parse(text), None, "{text:?}");
        }
    }
}
