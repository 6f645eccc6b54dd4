//! What the launch, pass and uniform controls do to the text.
//!
//! The plan must be the one resolved from this very sketch, as it holds spans of its text.

use threadlens_sketch::{Directive, Dispatch, Value};

use crate::{Control, GroupSize, Guess, Plan, ResourceId, Sketch, TextEdit};

/// Sets one axis of a group size, in the constant or override that it names where it names one.
pub fn group_size(sketch: &Sketch, size: &GroupSize, axis: usize, threads: u32) -> TextEdit {
    let Some(written) = size.axes.get(axis) else {
        let between = ", 1".repeat(axis - size.axes.len());
        let end = size.axes.last().map_or(size.span.end, |last| last.argument.end);
        return TextEdit::insert(end, format!("{between}, {threads}"));
    };
    let set_by_setting = |name: &&str| {
        let is_set = sketch
            .directives()
            .any(|directive| matches!(directive, Directive::Set(set, _) if set.text == *name));
        is_set || written.digits == written.argument
    };
    match written.override_name.as_deref().filter(set_by_setting) {
        Some(name) => sketch.write(&Directive::Set(
            name.into(),
            Value::Numbers { values: vec![threads.into()], range: None },
        )),
        None => TextEdit::replace(written.digits, threads.to_string()),
    }
}

/// Sets all three axes. Where several axes name one constant, the first of them decides.
pub fn group_shape(sketch: &Sketch, size: &GroupSize, shape: [u32; 3]) -> Vec<TextEdit> {
    let (written, mut edits) = (size.axes.len(), Vec::<TextEdit>::new());
    for axis in (0..written).filter(|&axis| shape[axis] != size.value[axis]) {
        let edit = group_size(sketch, size, axis, shape[axis]);
        if edits.iter().all(|earlier| earlier.span != edit.span) {
            edits.push(edit);
        }
    }
    let needed = shape.iter().rposition(|&threads| threads > 1).map_or(0, |last| last + 1);
    if needed > written {
        let mut edit = group_size(sketch, size, written, shape[written]);
        edit.insert.extend(shape[written + 1..needed].iter().map(|threads| format!(", {threads}")));
        edits.push(edit);
    }
    edits
}

/// Makes the text say exactly these passes. Lines keep their places, and so the settings between them.
pub fn passes(sketch: &Sketch, passes: &[Dispatch]) -> Vec<TextEdit> {
    let lines: Vec<_> = sketch
        .settings
        .iter()
        .filter(|setting| matches!(setting.directive, Directive::Dispatch(_)))
        .collect();
    let directives: Vec<_> = passes.iter().cloned().map(Directive::Dispatch).collect();
    let changed =
        lines.iter().zip(&directives).filter(|(line, new)| line.directive.to_string() != new.to_string());
    let mut edits: Vec<_> =
        changed.map(|(line, new)| TextEdit::replace(line.span, new.to_string())).collect();
    edits.extend(lines.iter().skip(passes.len()).map(|line| sketch.remove(line.span)));
    edits.extend(directives.iter().skip(lines.len()).map(|new| match lines.last() {
        Some(last) => TextEdit::insert(last.span.end, format!("\n{new}")),
        None => sketch.add(new),
    }));
    edits
}

/// Changes one pass. The others are written down too where they were defaults, or they would vanish.
pub fn pass(sketch: &Sketch, plan: &Plan, index: usize, change: impl FnOnce(&mut Dispatch)) -> Vec<TextEdit> {
    let mut dispatches = dispatches(plan);
    change(&mut dispatches[line_of(plan, index)]);
    passes(sketch, &dispatches)
}

/// Which of the [`dispatches`] stands for a pass.
pub fn line_of(plan: &Plan, pass: usize) -> usize {
    plan.passes.iter().take(pass + 1).filter(|pass| !plan.follows(pass)).count().saturating_sub(1)
}

pub fn dispatches(plan: &Plan) -> Vec<Dispatch> {
    plan.passes.iter().filter(|pass| !plan.follows(pass)).map(|pass| pass.dispatch.clone()).collect()
}

pub fn control(sketch: &Sketch, control: &Control, value: Value) -> TextEdit {
    let directive = Directive::Set(control.name.as_str().into(), value);
    match control.setting {
        Some(span) => TextEdit::replace(span, directive.to_string()),
        None => sketch.add(&directive),
    }
}

pub fn write_down(sketch: &Sketch, guess: &Guess) -> Vec<TextEdit> {
    let dispatches: Vec<Dispatch> = (guess.settings.iter())
        .filter_map(|setting| match setting {
            Directive::Dispatch(dispatch) => Some(dispatch.clone()),
            _ => None,
        })
        .collect();
    if dispatches.is_empty() {
        guess.settings.iter().map(|setting| sketch.add(setting)).collect()
    } else {
        passes(sketch, &dispatches)
    }
}

/// Resizes a resource, and with it those that it is swapped with, which must stay alike.
pub fn size(sketch: &Sketch, plan: &Plan, resource: ResourceId, lengths: Vec<u32>) -> Vec<TextEdit> {
    let swaps = plan.passes.iter().flat_map(|pass| pass.swaps_each_repeat.iter().chain(&pass.swaps_after));
    let partners: Vec<_> =
        swaps.filter(|&&(a, b)| a == resource || b == resource).flat_map(|&(a, b)| [a, b]).collect();
    let has_size = |name: &str| {
        sketch
            .directives()
            .any(|directive| matches!(directive, Directive::Size(sized, _) if sized.text == name))
    };
    let names = plan.resources.iter().map(|planned| planned.declared.name.as_str()).enumerate();
    let resized = names.filter(|&(id, name)| id == resource || (partners.contains(&id) && has_size(name)));
    resized.map(|(_, name)| sketch.write(&Directive::Size(name.into(), lengths.clone()))).collect()
}
