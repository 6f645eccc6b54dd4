//! What storage buffers hold after a run.

use serde::ser::{Serialize, SerializeSeq, Serializer};
use threadlens_plan::{Engine, Form, Halt, Plan, Scalar, Type, counted};

const SCALARS_IN_A_SUMMARY: usize = 16;

pub struct Buffer {
    name: String,
    ty: Type,
    bytes: Vec<u8>,
}

/// As JSON, an object with each buffer's scalars under its name.
#[derive(Default)]
pub struct Buffers(pub Vec<Buffer>);

impl Buffers {
    pub async fn read(engine: &dyn Engine, plan: &Plan) -> Result<Self, Halt> {
        let mut buffers = Vec::new();
        for (id, resource) in plan.resources.iter().enumerate() {
            let is_internal = plan.mesh_pipeline().is_some_and(|mesh| mesh.owns(id));
            if let (Form::Buffer { ty, .. }, false) = (&resource.form, is_internal) {
                let bytes = engine.read(id, 0..ty.size).await?;
                buffers.push(Buffer { name: resource.declared.name.clone(), ty: ty.clone(), bytes });
            }
        }
        Ok(Self(buffers))
    }
}

impl Buffer {
    /// One line, with its first scalars.
    pub fn summary(&self) -> String {
        let mut first = Vec::new();
        self.ty.for_each_scalar(0, &mut |offset, scalar| {
            if first.len() < SCALARS_IN_A_SUMMARY {
                first.push(scalar.spell(scalar.read(&self.bytes[offset..])));
            }
        });
        let count = self.ty.scalar_count();
        let more = if count > first.len() as u64 {
            format!(" … ({})", counted(count, "value"))
        } else {
            String::new()
        };
        format!("{}: {}{more}", self.name, first.join(" "))
    }
}

impl Serialize for Buffers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|buffer| (&buffer.name, buffer)))
    }
}

impl Serialize for Buffer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut scalars, mut written) = (serializer.serialize_seq(None)?, Ok(()));
        self.ty.for_each_scalar(0, &mut |offset, scalar: Scalar| {
            let value = scalar.read(&self.bytes[offset..]);
            if written.is_ok() {
                written = if scalar.is_float() {
                    scalars.serialize_element(&(value as f32))
                } else {
                    scalars.serialize_element(&(value as i64))
                };
            }
        });
        written.and_then(|()| scalars.end())
    }
}
