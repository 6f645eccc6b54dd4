//! Overrides, and their values as a frame begins.

use naga::{FastHashMap, Module};
use threadlens_plan::{Override, Scalar, Sketch};
use threadlens_sketch::{Directive, Value};

use super::declarations::{Settled, default_name};
use super::resources::scalar;
use super::{Declarations, Reflector, Result};
use crate::gaps::numbers;
use crate::syntax::{DeclId, DeclKind};

impl Reflector<'_> {
    /// Lists the overrides, and makes them constants in the module.
    pub(super) fn settle_overrides(
        &mut self,
        sketch: &Sketch,
        declarations: &Declarations,
    ) -> Result<Vec<Override>> {
        if self.module.overrides.is_empty() {
            return Ok(Vec::new());
        }
        let tree = self.tree;
        let known: FastHashMap<_, _> = self
            .module
            .overrides
            .iter()
            .filter_map(|(_, known)| Some((known.name.as_deref()?, known)))
            .collect();
        let shaping = tree.reachable(&self.shaping_roots());
        let (mut overrides, mut settled) = (Vec::new(), Vec::new());
        for &decl in tree.globals.iter().filter(|&&decl| matches!(tree[decl].kind, DeclKind::Override)) {
            let name = tree.name(decl);
            let typed = known
                .get(name)
                .and_then(|known| Some((known.id, scalar(self.module.types[known.ty].inner.scalar()?)?)));
            let (id, scalar) = typed.ok_or_else(|| {
                self.error(
                    tree[decl].name,
                    format!("`{name}` is an override, so it must be a `bool` or a 16- or 32-bit number."),
                )
            })?;
            let shapes_group = shaping.binary_search(&decl).is_ok();
            let value = initial_value(sketch, name).filter(|&value| scalar.refusal(value).is_none());
            settled.push(Settled {
                name,
                type_name: type_name(scalar),
                value: value.map(|value| scalar.spell(value)),
                guess: if shapes_group { "1" } else { "0" },
            });
            overrides.push(Override {
                name: name.to_owned(),
                key: id.map_or_else(|| name.to_owned(), |id| id.to_string()),
                scalar,
                default: 0.0,
                has_initialiser: tree[decl].initialiser.is_some(),
                shapes_group,
                span: self.in_sketch(tree[decl].name),
            });
        }
        drop(known);
        self.module = declarations.read(&settled)?;
        for known in &mut overrides {
            known.default = constant(&self.module, &default_name(&known.name)).unwrap_or_default();
        }
        Ok(overrides)
    }

    /// The workgroup variables, and what group sizes name.
    fn shaping_roots(&self) -> Vec<DeclId> {
        let tree = self.tree;
        let sizes =
            tree.functions().filter_map(|(decl, _)| tree.attribute(&tree[decl].attributes, "workgroup_size"));
        let named = sizes.flat_map(|size| tree.globals_named_in(size.span)).map(|(named, _)| named);
        named
            .chain(tree.globals.iter().copied().filter(|&decl| tree.address_space(decl) == Some("workgroup")))
            .collect()
    }
}

/// What the last `set` line that is not between two passes gives `name`.
fn initial_value(sketch: &Sketch, name: &str) -> Option<f64> {
    let is_not_pass = |directive: &&Directive| !matches!(directive, Directive::Dispatch(_));
    let value = |directive: &Directive| match directive {
        Directive::Set(set, Value::Numbers { values, .. }) if set.text == name && values.len() == 1 => {
            Some(values[0])
        }
        _ => None,
    };
    let after_passes = sketch.directives().rev().take_while(is_not_pass).find_map(value);
    after_passes.or_else(|| sketch.directives().take_while(is_not_pass).filter_map(value).last())
}

pub(crate) fn type_name(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::U32 => "u32",
        Scalar::I32 => "i32",
        Scalar::F32 => "f32",
        Scalar::F16 => "f16",
    }
}

fn constant(module: &Module, name: &str) -> Option<f64> {
    let (_, constant) =
        module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name))?;
    numbers(module, constant.init)?.pop()
}
