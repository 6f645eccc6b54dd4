//! Cuts resources into runs of equal rows, since a struct may hold several arrays and a header.

use std::ops::Range;
use std::sync::Arc;

use threadlens_plan::{Field, Form, Plan, ResourceId, Shape, Type, volume};

use crate::app::App;

const MOST_PARTS: usize = 1024;
/// An array of arrays is one long array where its rows would have more scalars.
const MOST_SCALARS_IN_A_NESTED_ROW: u64 = 64;
/// Wider rows are only drawn as a layout and saved as raw bytes.
const MOST_SCALARS_IN_A_ROW: u64 = 4096;
/// Large resources are read in pieces of about this size.
const CHUNK_BYTES: u64 = 4 << 20;

#[derive(PartialEq)]
pub struct Part {
    pub resource: ResourceId,
    pub resource_name: String,
    /// The resource's name, with the field's where it is one.
    pub label: String,
    /// Its first byte in the resource.
    pub offset: u64,
    /// As if it were a resource of its own.
    pub form: Form,
    /// That of the whole resource.
    pub whole: Arc<Form>,
}

impl Part {
    pub fn all(plan: &Plan) -> Vec<Arc<Self>> {
        let mut parts = Vec::new();
        for (id, resource) in plan.resources.iter().enumerate() {
            let (name, whole) = (&resource.declared.name, Arc::new(resource.form.clone()));
            let mut add = |label, offset, form| {
                let whole = whole.clone();
                parts.push(Arc::new(Self {
                    resource: id,
                    resource_name: name.clone(),
                    label,
                    offset,
                    form,
                    whole,
                }));
            };
            match &resource.form {
                Form::Buffer { ty, extent } => cut(name, 0, ty, *extent, &mut add),
                Form::Sampler(_) => {}
                Form::Uniform(_)
                    if resource.declared.span.is_none()
                        && plan.language == threadlens_plan::Language::ComputeToys => {}
                form => add(name.clone(), 0, form.clone()),
            }
        }
        parts.truncate(MOST_PARTS);
        parts
    }

    pub fn rows(&self) -> u64 {
        volume(self.form.extent()) as u64
    }

    pub fn stride(&self) -> u64 {
        let first = self.form.cell_bytes(0..1);
        (first.end - first.start).max(1)
    }

    pub fn rows_a_chunk(&self) -> u64 {
        (CHUNK_BYTES / self.stride()).max(1)
    }

    /// A heading for each scalar of a row, or why there are none.
    pub fn columns(&self) -> Result<Vec<String>, &'static str> {
        match &self.form {
            Form::Buffer { ty, .. } if ty.elements().element.scalar_count() > MOST_SCALARS_IN_A_ROW => Err(
                "Each element has more than 4,096 numbers, which is too wide for a table. Save the raw bytes instead.",
            ),
            form => Ok(threadlens_plan::table::columns(&self.label, form)),
        }
    }

    /// `None` unless the engine holds all of these rows.
    pub async fn read(&self, app: App, rows: Range<u64>) -> Option<Vec<u8>> {
        let Range { start, end } = self.form.cell_bytes(rows);
        let bytes = app.runtime.read(self.resource, self.offset + start..self.offset + end).await?;
        (bytes.len() as u64 == end - start).then_some(bytes)
    }
}

fn cut(label: &str, offset: u64, ty: &Type, extent: [u32; 3], add: &mut dyn FnMut(String, u64, Form)) {
    let has_array = |field: &Field| field.ty.longest_array().is_some();
    match &ty.shape {
        Shape::Struct(fields) if fields.iter().any(has_array) => {
            for run in fields.chunk_by(|a, b| !has_array(a) && !has_array(b)) {
                let (label, offset) = (format!("{label}.{}", run[0].name), offset + u64::from(run[0].offset));
                match run {
                    [field] => cut(&label, offset, &field.ty, extent, add),
                    _ => add(label + "…", offset, Form::Buffer { ty: header(ty, run), extent: [1; 3] }),
                }
            }
        }
        _ => {
            let ty = flattened(ty);
            let length = ty.elements().length;
            let extent = if volume(extent) == length.into() { extent } else { [length, 1, 1] };
            add(label.to_owned(), offset, Form::Buffer { ty, extent });
        }
    }
}

/// Neighbouring fields of `whole` as a struct of their own.
fn header(whole: &Type, run: &[Field]) -> Type {
    let fields: Vec<_> =
        run.iter().map(|field| Field { offset: field.offset - run[0].offset, ..field.clone() }).collect();
    let size = fields.last().map_or(0, |last| u64::from(last.offset) + last.ty.size);
    Type { name: whole.name.clone(), size, shape: Shape::Struct(fields) }
}

fn flattened(ty: &Type) -> Type {
    if let Shape::Array { element: row, length: Some(rows), stride: row_stride } = &ty.shape
        && let Shape::Array { element, length: Some(columns), stride } = &row.shape
        && row.scalar_count() > MOST_SCALARS_IN_A_NESTED_ROW
        && row.size == u64::from(*row_stride)
    {
        let shape = Shape::Array {
            element: element.clone(),
            length: Some(rows.saturating_mul(*columns)),
            stride: *stride,
        };
        return flattened(&Type { shape, ..ty.clone() });
    }
    ty.clone()
}
