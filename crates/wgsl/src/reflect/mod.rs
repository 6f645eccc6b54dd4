//! Reads a module's resources, entry points and overrides.
//!
//! Names, spans and uses come from the syntax tree, and sizes from naga. naga need only understand the
//! declarations, so a shader whose functions it refuses has an interface all the same.

mod declarations;
mod entries;
mod overrides;
mod resources;
mod uses;

use naga::Module;
use threadlens_plan::{EntryPoint, Finding, Override, Resource, Sketch, SourceMap, Span};

pub(crate) use declarations::Declarations;
pub(crate) use overrides::type_name;
pub(crate) use resources::scalar;

use crate::syntax::{ExprId, Tree};

type Result<T> = std::result::Result<T, Box<Finding>>;

pub(crate) struct Interface {
    pub resources: Vec<Resource>,
    pub entries: Vec<EntryPoint>,
    pub overrides: Vec<Override>,
}

/// `module` is the whole module, where naga accepted it.
pub(crate) fn interface(
    sketch: &Sketch,
    tree: &Tree,
    source_map: &SourceMap,
    declarations: &Declarations,
    module: Option<Module>,
) -> Result<Interface> {
    let module = module.map_or_else(|| declarations.read(&[]), Ok)?;
    let mut reflector = Reflector { tree, source_map, module };
    let overrides = reflector.settle_overrides(sketch, declarations)?;
    let resources = reflector.resources();
    let entries = reflector.entries(&resources)?;
    Ok(Interface {
        resources: resources.into_iter().map(|(_, resource)| resource).collect(),
        entries,
        overrides,
    })
}

struct Reflector<'a> {
    tree: &'a Tree<'a>,
    source_map: &'a SourceMap,
    /// Holds at least the declarations. Once overrides are settled, they are constants in it.
    module: Module,
}

impl Reflector<'_> {
    fn in_sketch(&self, span: Span) -> Span {
        self.source_map.source(span).unwrap_or_default()
    }

    fn error(&self, span: Span, message: String) -> Box<Finding> {
        Finding::compile_error(message).at(self.source_map.source(span)).into()
    }

    /// The digits of the integer literal that an expression is or names.
    fn digits(&self, expr: ExprId) -> Option<Span> {
        let tree = self.tree;
        let expr = tree.without_parentheses(expr);
        if let Some(decl) = tree.target(expr) {
            return self.digits(tree[decl].initialiser?);
        }
        let digits = tree.source(expr).trim_end_matches(['u', 'i']);
        let start = tree[expr].span.start as usize;
        digits.parse::<u32>().is_ok().then(|| Span::new(start, start + digits.len()))
    }
}
