//! Has naga work out a module's declarations without its functions.

use naga::Module;
use threadlens_plan::{SourceMap, Span};

use super::Result;
use crate::lower::{read, relocate};
use crate::syntax::{DeclId, DeclKind, Tree, parse};
use crate::writer::{GENERATED, Writer};

pub(crate) struct Declarations<'a> {
    /// In the WGSL that naga accepts.
    pub tree: &'a Tree<'a>,
    pub source_map: &'a SourceMap,
}

/// An override that is to be read as a constant.
pub(super) struct Settled<'a> {
    pub name: &'a str,
    pub type_name: &'a str,
    /// What a setting gives it.
    pub value: Option<String>,
    /// Stands in for a missing initialiser.
    pub guess: &'a str,
}

/// The constant that holds the value which an override has when no setting gives it one.
pub(super) fn default_name(name: &str) -> String {
    format!("{GENERATED}default_{name}")
}

impl Declarations<'_> {
    /// A module of the resources, workgroup variables, overrides and empty compute entry points.
    pub(super) fn read(&self, settled: &[Settled]) -> Result<Module> {
        let tree = self.tree;
        let mut writer = Writer::new(tree.text);
        for directive in tree.directives.iter().filter(|directive| tree.slice(directive.keyword) == "enable")
        {
            writer.copy(directive.span);
        }
        let mut roots = Vec::new();
        for &decl in &tree.globals {
            let attributes = &tree[decl].attributes;
            match (&tree[decl].kind, tree.attribute(attributes, "workgroup_size")) {
                (DeclKind::Var { .. }, _) if tree.address_space(decl) != Some("private") => roots.push(decl),
                (DeclKind::Override, _) => roots.push(decl),
                (DeclKind::Function(_), Some(size)) => {
                    roots.extend(tree.globals_named_in(size.span).map(|(named, _)| named));
                    writer.generate("@compute ");
                    writer.copy(size.span);
                    writer.generate(" fn ");
                    writer.copy(tree[decl].name);
                    writer.generate("() {}");
                }
                _ => {}
            }
        }
        for decl in tree.reachable(&roots) {
            match settled.iter().find(|settled| settled.name == tree.name(decl)) {
                Some(settled) => self.write_constant(&mut writer, decl, settled),
                None => writer.copy(tree[decl].span),
            }
        }
        let (text, map) = writer.finish();
        read(&parse(&text)).map_err(|error| relocate(relocate(*error, &map), self.source_map).into())
    }

    fn write_constant(&self, writer: &mut Writer, decl: DeclId, settled: &Settled) {
        let (Settled { name, type_name, value, guess }, span): (_, Span) = (settled, self.tree[decl].name);
        let default = default_name(name);
        writer.replace(span, &format!("const {default} = {type_name}("));
        match self.tree[decl].initialiser {
            Some(initialiser) => writer.copy(self.tree[initialiser].span),
            None => writer.generate(guess),
        }
        writer.replace(
            span,
            &format!("); const {name} = {type_name}({});", value.as_ref().unwrap_or(&default)),
        );
    }
}
