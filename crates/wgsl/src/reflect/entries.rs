//! Compute entry points.

use naga::{FastHashMap, GlobalVariable};
use threadlens_plan::mesh::Stage;
use threadlens_plan::{EntryPoint, GroupAxis, GroupSize, Resource, Use};

use super::uses::{READS, Uses, WRITES};
use super::{Reflector, Result};
use crate::syntax::{DeclId, DeclKind, ExprId};

const MAX_ENTRY_POINTS: usize = 256;

impl Reflector<'_> {
    pub(super) fn entries(&self, resources: &[(DeclId, Resource)]) -> Result<Vec<EntryPoint>> {
        let tree = self.tree;
        let decls: Vec<_> = tree.compute_entries().chain(tree.global(Stage::Draw.wgsl_name())).collect();
        if let Some(&excess) = decls.get(MAX_ENTRY_POINTS) {
            return Err(self.error(
                tree[excess].name,
                format!("A sketch may have at most {MAX_ENTRY_POINTS} entry points."),
            ));
        }
        let (uses, variables) = (Uses::new(tree)?, self.variables());
        decls.into_iter().map(|decl| self.entry(decl, &uses, resources, &variables)).collect()
    }

    fn entry(
        &self,
        decl: DeclId,
        all_uses: &Uses,
        resources: &[(DeclId, Resource)],
        variables: &FastHashMap<&str, &GlobalVariable>,
    ) -> Result<EntryPoint> {
        let tree = self.tree;
        let (used, waits) = all_uses.of(decl);
        let (mut uses, mut shared_bytes) = (Vec::new(), 0u32);
        for (variable, how) in used {
            let name = tree.name(variable);
            match (tree.address_space(variable), resources.binary_search_by_key(&variable, |(decl, _)| *decl))
            {
                (_, Ok(resource)) => {
                    uses.push(Use { resource, reads: how & READS != 0, writes: how & WRITES != 0 })
                }
                (Some("private"), _) => {}
                (Some("workgroup"), _) => {
                    let size = variables
                        .get(name)
                        .and_then(|known| self.module.types[known.ty].inner.try_size(self.module.to_ctx()));
                    // WebGPU counts each variable in whole units of 16 bytes.
                    let rounded = size.and_then(|size| size.checked_next_multiple_of(16));
                    shared_bytes = shared_bytes.saturating_add(rounded.unwrap_or(u32::MAX));
                }
                _ => {
                    let message = format!(
                        "Threadlens cannot supply `{name}`. It has uniform and storage buffers, sampled and storage \
                         textures and plain samplers, each with a `@group` and a `@binding`."
                    );
                    return Err(self.error(tree[variable].name, message));
                }
            }
        }
        Ok(EntryPoint {
            name: tree.name(decl).to_owned(),
            wgsl_name: tree.name(decl).to_owned(),
            span: self.in_sketch(tree[decl].name),
            group_size: self.group_size(decl)?,
            uses,
            shared_bytes,
            cooperates: waits || shared_bytes > 0,
        })
    }

    fn group_size(&self, decl: DeclId) -> Result<GroupSize> {
        let (tree, name) = (self.tree, self.tree.name(decl));
        if name == Stage::Draw.wgsl_name() {
            return Ok(GroupSize { value: [1; 3], span: Default::default(), axes: Vec::new() });
        }
        let known = self.module.entry_points.iter().find(|entry| entry.name == name);
        let Some((attribute, known)) = tree.attribute(&tree[decl].attributes, "workgroup_size").zip(known)
        else {
            return Err(self
                .error(tree[decl].name, format!("`{name}` needs a size, such as `@workgroup_size(8, 8)`.")));
        };
        if let Some(axis) = known.workgroup_size.iter().position(|&threads| threads == 0) {
            let span = attribute.arguments.get(axis).map_or(attribute.span, |&argument| tree[argument].span);
            return Err(self.error(span, "A workgroup needs at least 1 thread along each axis.".to_owned()));
        }
        Ok(GroupSize {
            value: known.workgroup_size,
            span: self.in_sketch(attribute.span),
            axes: attribute.arguments.iter().map(|&argument| self.axis(argument)).collect(),
        })
    }

    fn axis(&self, written: ExprId) -> GroupAxis {
        let tree = self.tree;
        let argument = self.in_sketch(tree[written].span);
        let named = tree.target(tree.without_parentheses(written));
        GroupAxis {
            argument,
            digits: self
                .digits(written)
                .and_then(|digits| self.source_map.source(digits))
                .unwrap_or(argument),
            override_name: named
                .filter(|&decl| matches!(tree[decl].kind, DeclKind::Override))
                .map(|decl| tree.name(decl).to_owned()),
        }
    }
}
