//! The inputs on which an answer is tried. They are the solution's, whatever the answer asks for,
//! so that no answer can pass by choosing its inputs or by filling in its output.

use threadlens_plan::sketch::{Directive, Fill, Groups, Setting, apply};
use threadlens_plan::{Sketch, TextEdit};

use crate::Lesson;

pub struct Trial {
    /// The settings that differ from the solution's own.
    pub changes: Vec<Directive>,
    /// The lesson did not ask for it, so it counts only where the solution itself copes with it.
    pub is_automatic: bool,
}

/// The solution as it is written, then the lesson's trials or, where it has none, other seeds and sizes.
pub fn trials(lesson: &Lesson, solution: &Sketch) -> Result<Vec<Trial>, String> {
    let mut trials = vec![Trial { changes: Vec::new(), is_automatic: false }];
    for written in &lesson.trials {
        let lines =
            Sketch::parse(written.split(';').map(|setting| format!("//! {setting}\n")).collect::<String>());
        if lines.settings.len() < written.split(';').filter(|setting| !setting.trim().is_empty()).count() {
            let why = lines.problems.first().map_or("It is not a setting.", |problem| &problem.message);
            return Err(format!("The trial `{written}` cannot be read. {why}"));
        }
        trials.push(Trial { changes: lines.directives().cloned().collect(), is_automatic: false });
    }
    if lesson.trials.is_empty() {
        let changed =
            [reseeded(solution), resized(solution)].into_iter().filter(|changes| !changes.is_empty());
        trials.extend(changed.map(|changes| Trial { changes, is_automatic: true }));
    }
    Ok(trials)
}

fn reseeded(solution: &Sketch) -> Vec<Directive> {
    let reseed = |directive: &Directive| match directive {
        Directive::Fill(name, Fill::Random { seed, range }) => {
            Some(Directive::Fill(name.clone(), Fill::Random { seed: seed.wrapping_add(1000), range: *range }))
        }
        _ => None,
    };
    solution.directives().filter_map(reseed).collect()
}

/// Twice as wide, where the launch follows the size.
fn resized(solution: &Sketch) -> Vec<Directive> {
    let is_typed = |directive: &Directive| matches!(directive, Directive::Dispatch(pass) if matches!(pass.groups, Groups::Counts(_)));
    let widen = |directive: &Directive| match directive {
        Directive::Size(name, lengths) => {
            Some(Directive::Size(name.clone(), [&[lengths[0].saturating_mul(2)], &lengths[1..]].concat()))
        }
        _ => None,
    };
    if solution.directives().any(is_typed) {
        Vec::new()
    } else {
        solution.directives().filter_map(widen).collect()
    }
}

/// The settings that say what a sketch is given. A `set` between two passes is part of the program.
fn inputs(sketch: &Sketch) -> impl Iterator<Item = (&Setting, &str)> {
    let is_pass = |setting: &Setting| matches!(setting.directive, Directive::Dispatch(_));
    let passes = sketch.settings.iter().position(is_pass).zip(sketch.settings.iter().rposition(is_pass));
    sketch.settings.iter().enumerate().filter_map(move |(index, setting)| match &setting.directive {
        Directive::Set(..) if passes.is_some_and(|(first, last)| (first..last).contains(&index)) => None,
        Directive::Size(name, _)
        | Directive::Format(name, _)
        | Directive::Fill(name, _)
        | Directive::Set(name, _) => Some((setting, name.text.split(['.', '[']).next().unwrap_or_default())),
        Directive::Wave(_) | Directive::Order(_) | Directive::Budget(_) => Some((setting, "")),
        _ => None,
    })
}

impl Trial {
    /// `sketch` with this trial's inputs. Every byte of it stays in its place, so spans hold.
    pub fn text(&self, sketch: &Sketch, solution: &Sketch) -> String {
        let is_the_lessons = |name: &str| {
            name.is_empty()
                || solution.text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
        };
        let overridden = inputs(sketch).filter(|&(_, name)| is_the_lessons(name));
        let blank = |(setting, _): (&Setting, _)| {
            TextEdit::replace(setting.span, " ".repeat(setting.span.range().len()))
        };
        let given = inputs(solution).map(|(setting, _)| &setting.directive).chain(&self.changes);
        apply(&sketch.text, &overridden.map(blank).collect::<Vec<_>>())
            + &given.map(|directive| format!("\n{directive}")).collect::<String>()
    }

    /// Such as "size image 100 60; set k 2".
    pub fn label(&self) -> String {
        self.changes
            .iter()
            .map(|change| change.to_string().replace("//! ", ""))
            .collect::<Vec<_>>()
            .join("; ")
    }
}
