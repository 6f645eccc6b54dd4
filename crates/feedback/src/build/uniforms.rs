//! Uniforms, uniform blocks and textures, which both shaders share by name.

use threadlens_plan::sketch::{Directive, Filter, Live, Value};
use threadlens_plan::*;

use super::Planner;
use crate::bindings::{Block, texel_format, units};
use crate::glsl::{Declared, Storage, Variable};

/// What GLSL programs call the live values, after a `u`, `u_` or `i`.
const LIVE_BY_NAME: [(&str, Live); 6] = [
    ("time", Live::Time),
    ("deltatime", Live::Delta),
    ("timedelta", Live::Delta),
    ("frame", Live::Frame),
    ("mouse", Live::Mouse),
    ("resolution", Live::Resolution),
];

impl Planner<'_> {
    pub(super) fn uniforms(&mut self) -> Vec<Block> {
        let mut uniforms: Vec<&Variable> = Vec::new();
        for uniform in self.modules.iter().flat_map(|module| module.stored(Storage::Uniform)) {
            if uniforms.iter().all(|known| known.name != uniform.name) {
                uniforms.push(uniform);
            }
        }
        // What holds data comes first, so that a run can go on while uniforms come and go.
        uniforms.sort_by_key(|uniform| !matches!(uniform.declared, Declared::Texture(..)));
        let mut blocks: Vec<Block> = Vec::new();
        for Variable { name, span, declared, .. } in uniforms {
            match declared {
                Declared::Texture(dimension, kind) => self.texture(name, *span, *dimension, *kind),
                Declared::Data(ty) => {
                    self.add(name, Some(*span), ResourceKind::Uniform(ty.clone()));
                    self.suggest_value(name, ty);
                }
                Declared::Block { name: block, .. } if blocks.iter().any(|known| known.name == *block) => {}
                Declared::Block { name: block, ty } => {
                    let resource = self.add(name, Some(*span), ResourceKind::Uniform(ty.clone()));
                    blocks.extend(binding_points(block, ty, resource));
                    let Shape::Struct(fields) = &ty.shape else { continue };
                    fields
                        .iter()
                        .for_each(|field| self.suggest_value(&format!("{name}.{}", field.name), &field.ty));
                }
                Declared::Other => {
                    let message = format!(
                        "Threadlens cannot supply `{name}`. A uniform may be up to 1 MiB of numbers, with lengths in \
                         plain integer arithmetic, or one sampler that is not a shadow sampler."
                    );
                    self.error(*span, message);
                }
            }
        }
        blocks
    }

    fn texture(&mut self, name: &str, span: Span, dimension: Dimension, kind: SampleKind) {
        let filter = self.setting(|directive| match directive {
            Directive::Sampler(of, sampler) if of.text == name => Some(sampler.filter),
            _ => None,
        });
        let has_mips = matches!(filter, Some((Filter::Trilinear, _)));
        let texture = TextureDeclaration {
            dimension,
            class: TextureClass::Sampled(kind),
            has_mips,
            is_linear_colour: false,
        };
        self.add(name, Some(span), ResourceKind::Texture(texture));
        self.add(name, Some(span), ResourceKind::Sampler);
    }

    /// A matrix that nobody sets is the identity, and `u_time` follows the time.
    fn suggest_value(&mut self, path: &str, ty: &Type) {
        let (owner, name) = path.split_once('.').unwrap_or((path, path));
        let sets = |directive: &Directive| match directive {
            Directive::Set(set, _) => set.text == path || [owner, name].contains(&set.text.as_str()),
            _ => false,
        };
        let plain = name.replace('_', "").to_ascii_lowercase();
        let live = LIVE_BY_NAME.iter().find(|(known, _)| plain.strip_prefix(['u', 'i']) == Some(known));
        let (value, message) = match (&ty.shape, live) {
            _ if self.sketch.directives().any(sets) => return,
            (&Shape::Matrix { columns, rows, .. }, _) => {
                let values =
                    (0..columns).flat_map(|column| (0..rows).map(move |row| f64::from(row == column)));
                (
                    Value::Numbers { values: values.collect(), range: None },
                    "is the identity matrix".to_owned(),
                )
            }
            (_, Some(&(_, live))) => (Value::Live(live), format!("follows the {}", live.word())),
            _ => return,
        };
        let setting = Directive::Set(path.into(), value);
        self.implied.push(setting.clone());
        self.guess(format!("`{path}` {message}."), vec![setting]);
    }

    pub(super) fn check_formats(&mut self, plan: &Plan) {
        for unit in units(plan).filter(|unit| texel_format(unit.texture.format).is_none()) {
            let chosen = self.setting(|directive| {
                matches!(directive, Directive::Format(of, _) if of.text == unit.name).then_some(())
            });
            let message = format!("`{}` cannot be `{}` on WebGL2.", unit.name, unit.texture.format.name());
            self.error(chosen.map(|((), span)| span), message);
        }
    }
}

fn binding_points(name: &str, ty: &Type, resource: ResourceId) -> Vec<Block> {
    let Shape::Array { element, length, stride } = &ty.shape else {
        return vec![Block { name: name.to_owned(), resource, bytes: 0..ty.size as u32 }];
    };
    // Past this the driver refuses the program anyway.
    let indices = (0..length.unwrap_or(0)).take(128);
    let point = |index: u32| {
        let start = index.saturating_mul(*stride);
        Block {
            name: format!("{name}[{index}]"),
            resource,
            bytes: start..start.saturating_add(element.size as u32),
        }
    };
    indices.map(point).collect()
}
