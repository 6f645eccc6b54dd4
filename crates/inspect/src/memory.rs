//! From byte addresses to the texels, elements and fields that users know.

use std::fmt::Write;
use std::rc::Rc;

use threadlens_cpu::{SharedVariable, Spaces};
use threadlens_plan::{Form, NoteKind, Plan, ResourceId, Shape, Type, unflatten, volume};

use crate::kernel::position;
use crate::subject::Source;

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Shared,
    Buffer,
    Texture,
}

impl Space {
    pub fn is_among(self, spaces: Spaces) -> bool {
        match self {
            Self::Shared => spaces.workgroup,
            Self::Buffer => spaces.storage,
            Self::Texture => spaces.texture,
        }
    }
}

/// A texture, a buffer or a shared variable, seen as a grid of cells.
pub struct Memory {
    pub name: Rc<str>,
    pub space: Space,
    pub resource: Option<ResourceId>,
    pub extent: [u32; 3],
    pub cells: u32,
    /// Where the cells begin, and how far apart they are.
    pub offset: u32,
    pub stride: u32,
    /// `None` for a texture.
    pub ty: Option<Type>,
    /// The user's language leaves it holding anything until it is written.
    pub starts_undefined: bool,
}

impl Memory {
    pub fn of_resource(plan: &Plan, id: ResourceId) -> Self {
        let (resource, form) = (&plan.resources[id], &plan.resources[id].form);
        let first = form.cell_bytes(0..1);
        let (space, ty) = match form {
            Form::Uniform(ty) | Form::Buffer { ty, .. } => (Space::Buffer, Some(ty.clone())),
            Form::Texture(_) | Form::Sampler(_) => (Space::Texture, None),
        };
        Self {
            name: resource.declared.name.as_str().into(),
            space,
            resource: Some(id),
            extent: form.extent(),
            cells: volume(form.extent()) as u32,
            offset: first.start as u32,
            stride: ((first.end - first.start) as u32).max(1),
            ty,
            starts_undefined: false,
        }
    }

    /// Arrays of arrays become rows and layers.
    pub fn of_shared(source: &Source, variable: &SharedVariable) -> Self {
        let (mut lengths, element) = nested_arrays(&variable.ty);
        lengths.reverse();
        lengths.resize(lengths.len().max(3), 1);
        let extent = [lengths[0], lengths[1], lengths[2..].iter().product()];
        let mut undefined = source.noted(NoteKind::Uninitialised);
        Self {
            name: source
                .users_variable(variable.span)
                .map_or(variable.name.clone(), |known| known.name.as_str().into()),
            space: Space::Shared,
            resource: None,
            extent,
            cells: volume(extent) as u32,
            offset: 0,
            stride: (element.size as u32).max(1),
            ty: Some(variable.ty.clone()),
            starts_undefined: undefined
                .any(|note| note.start < variable.span.end && variable.span.start < note.end),
        }
    }

    pub fn noun(&self) -> &'static str {
        if self.space == Space::Texture { "texel" } else { "element" }
    }

    /// `None` for a field beside the array, or a texel of a smaller mip level.
    #[inline]
    pub fn cell(&self, address: u32) -> Option<u32> {
        let within = address.wrapping_sub(self.offset);
        let cell = if self.stride.is_power_of_two() {
            within >> self.stride.trailing_zeros()
        } else {
            within / self.stride
        };
        (cell < self.cells).then_some(cell)
    }

    /// The cells that any of these bytes are in.
    #[inline]
    pub fn cells_of(&self, address: u32, size: u32) -> std::ops::Range<u32> {
        if size <= self.stride {
            return self.cell(address).map_or(0..0, |cell| cell..cell + 1);
        }
        let start = address.saturating_sub(self.offset) / self.stride;
        let end = address.saturating_add(size).saturating_sub(self.offset).div_ceil(self.stride);
        start.min(self.cells)..end.min(self.cells)
    }

    pub fn cell_name(&self, cell: u32) -> String {
        self.path(self.offset + cell * self.stride, self.stride)
    }

    /// Such as `image(3, 4)` or `boids[7].velocity`: the smallest part that holds all these bytes.
    pub fn path(&self, address: u32, size: u32) -> String {
        let mut path = self.name.to_string();
        let Some(mut ty) = self.ty.as_ref() else {
            let place =
                self.cell(address).map(|cell| position(unflatten(cell.into(), self.extent), self.extent));
            return format!("{path}({})", place.as_deref().unwrap_or("a mip level").trim_matches(['(', ')']));
        };
        let mut within = address;
        loop {
            match &ty.shape {
                Shape::Array { element, stride, .. } if size <= *stride => {
                    let _ = write!(path, "[{}]", within / stride);
                    (ty, within) = (element, within % stride);
                }
                Shape::Struct(fields) => match fields.iter().rfind(|field| field.offset <= within) {
                    Some(field) if u64::from(size) < ty.size && u64::from(size) <= field.ty.size => {
                        let _ = write!(path, ".{}", field.name);
                        (ty, within) = (&field.ty, within - field.offset);
                    }
                    _ => return path,
                },
                Shape::Vector { scalar, .. } if size as usize == scalar.size() => {
                    return path
                        + [".x", ".y", ".z", ".w"].get(within as usize / scalar.size()).unwrap_or(&"");
                }
                _ => return path,
            }
        }
    }
}

/// The lengths of an array of arrays, the outermost first, and what the innermost holds.
pub fn nested_arrays(mut ty: &Type) -> (Vec<u32>, &Type) {
    let mut lengths = Vec::new();
    while let Shape::Array { element, length, .. } = &ty.shape {
        lengths.push(length.unwrap_or(0));
        ty = element;
    }
    (lengths, ty)
}
