//! The calls that give uniforms their values.

use threadlens_plan::{Field, Form, Pass, Plan, Scalar, Shape, Type, UniformBlock};
use threadlens_sketch::Live;

#[derive(PartialEq)]
pub struct Setter {
    pub name: String,
    pub call: String,
    pub follows_repeat: bool,
}

pub fn setters(plan: &Plan, pass: &Pass) -> Vec<Setter> {
    let mut setters = Vec::new();
    for block in &pass.uniforms {
        if let Form::Uniform(Type { shape: Shape::Struct(fields), .. }) = &plan.resources[block.resource].form
        {
            setters.extend(fields.iter().map(|field| setter(plan, block, field)));
        }
    }
    setters
}

fn setter(plan: &Plan, block: &UniformBlock, Field { name, offset, ty }: &Field) -> Setter {
    let (mut slots, mut follows_repeat) = (Vec::new(), false);
    if lay_out(ty, *offset as usize, ty.name.starts_with("row_major"), &mut slots).is_none() {
        let call = format!(
            "// Unity cannot set the struct `{name}` by name. Use SetConstantBuffer, or make its members uniforms."
        );
        return Setter { name: name.clone(), call, follows_repeat };
    }
    let scalar = ty.scalar_kinds()[0];
    let values = slots.iter().map(|&slot| {
        let live = block.live.iter().find_map(|field| {
            Some((field.source, field.scalars.iter().position(|&(at, _)| Some(at) == slot)?))
        });
        follows_repeat |= live.is_some_and(|(source, _)| source == Live::Repeat);
        match live.and_then(|(source, lane)| live_value(plan, source, lane)) {
            Some(value) => {
                if scalar.is_float() {
                    value
                } else {
                    format!("(int)({value})")
                }
            }
            None if scalar.is_float() => float(slot.map_or(0.0, |at| scalar.read(&block.bytes[at..]))),
            None => slot.map_or(0.0, |at| Scalar::I32.read(&block.bytes[at..])).to_string(),
        }
    });
    let values = values.collect::<Vec<_>>().join(", ");
    let (kind, plural) =
        (if scalar.is_float() { "Float" } else { "Int" }, if slots.len() > 1 { "s" } else { "" });
    Setter {
        name: name.clone(),
        call: format!("shader.Set{kind}{plural}(\"{name}\", {values});"),
        follows_repeat,
    }
}

/// Where in the block each of Unity's numbers comes from. Unity wants each array element and matrix
/// column padded to four. `None` for a struct.
fn lay_out(ty: &Type, start: usize, is_row_major: bool, slots: &mut Vec<Option<usize>>) -> Option<()> {
    let pad = |slots: &mut Vec<Option<usize>>| slots.resize(slots.len().next_multiple_of(4), None);
    match &ty.shape {
        Shape::Struct(_) => return None,
        Shape::Array { element, length, stride } => {
            for index in 0..length.unwrap_or(0) as usize {
                lay_out(element, start + index * *stride as usize, is_row_major, slots)?;
                pad(slots);
            }
        }
        // Here a uniform matrix is stored row by row.
        &Shape::Matrix { columns: rows, rows: columns, stride, .. } => {
            let axes = [(usize::from(rows), stride as usize), (usize::from(columns), 4)];
            let [(lines, line_step), (cells, cell_step)] =
                if is_row_major { axes } else { [axes[1], axes[0]] };
            for line in 0..lines {
                slots.extend((0..cells).map(|cell| Some(start + line * line_step + cell * cell_step)));
                pad(slots);
            }
        }
        _ => ty.for_each_scalar(start, &mut |offset, _| slots.push(Some(offset))),
    }
    Some(())
}

fn float(value: f64) -> String {
    format!("{}f", Scalar::F32.spell(value))
}

/// `None` where Unity has no simple counterpart.
fn live_value(plan: &Plan, source: Live, lane: usize) -> Option<String> {
    let [width, height, depth] = plan.resolution();
    let pointer = [
        format!("Input.mousePosition.x * {width} / Screen.width"),
        format!("Input.mousePosition.y * {height} / Screen.height"),
    ];
    let button = "Input.GetMouseButton(0) ? 1 : 0".to_owned();
    let lanes = match source {
        Live::Time => vec!["Time.time".to_owned()],
        Live::Delta => vec!["Time.deltaTime".to_owned()],
        Live::Frame => vec!["frame".to_owned()],
        Live::Repeat => vec!["repeat".to_owned()],
        Live::Resolution => [width, height, depth].map(|length| length.to_string()).to_vec(),
        Live::Mouse | Live::Drag => {
            pointer.into_iter().chain((source == Live::Mouse).then_some(button)).collect()
        }
        Live::Button => vec![button],
        Live::Zoom => vec!["1".to_owned()],
        Live::Camera | Live::Eye | Live::CullPlanes | Live::CullEye => {
            plan.starting_view(source).into_iter().map(|value| float(value.into())).collect()
        }
        Live::DragStart | Live::DragDelta | Live::Keys => Vec::new(),
    };
    lanes.into_iter().nth(lane)
}
