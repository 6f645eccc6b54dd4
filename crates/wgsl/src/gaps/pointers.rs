//! naga lets no function take a storage texture, or a pointer into a buffer or workgroup memory.
//!
//! Such a function is copied for each set of places that it is called with. A copy takes the indices
//! on the way to each place, and makes the pointer itself: `f(&grid[i].mass)` becomes `f(u32(i))`.

use std::fmt::Write;

use naga::{FastHashMap, FastIndexSet};
use threadlens_plan::{Span, TextEdit};
use threadlens_sketch::MAX_TEXT_BYTES;

use super::Rewritten;
use crate::syntax::{DeclId, DeclKind, ExprId, ExprKind, Function, StmtKind, Tree, UnaryOp};
use crate::writer::{GENERATED, Writer};

/// Stands for an index in a path such as `grid[#].mass`.
const INDEX: &str = "#";

/// What a parameter or a `let` refers to.
#[derive(Clone, Default)]
struct Place {
    /// From a module-scope variable.
    path: String,
    /// The variables that hold its indices.
    indices: Vec<String>,
}

/// An expression that leads on from a named variable, parameter or `let`.
struct Access {
    base: DeclId,
    steps: String,
    indices: Vec<ExprId>,
}

struct Specialiser<'a> {
    tree: &'a Tree<'a>,
    writer: Writer<'a>,
    /// Each function with a path for each parameter, which is empty for an ordinary one.
    copies: FastIndexSet<(DeclId, Vec<String>)>,
    /// The copy of each function that keeps its name.
    first_copies: FastHashMap<DeclId, usize>,
    places: FastHashMap<DeclId, Place>,
}

fn is_refused(tree: &Tree, parameter: DeclId) -> bool {
    match tree.type_name(parameter) {
        Some(("ptr", [space, ..])) => !matches!(tree.source(*space), "function" | "private"),
        Some((name, _)) => name.starts_with("texture_storage"),
        None => false,
    }
}

fn needs_copies(tree: &Tree, function: &Function) -> bool {
    function.parameters.iter().any(|&parameter| is_refused(tree, parameter))
}

pub(super) fn specialise(tree: &Tree) -> Option<Rewritten> {
    tree.functions().find(|(_, function)| needs_copies(tree, function))?;
    let mut specialiser = Specialiser {
        tree,
        writer: Writer::new(tree.text),
        copies: FastIndexSet::default(),
        first_copies: FastHashMap::default(),
        places: FastHashMap::default(),
    };
    let mut edits = Vec::new();
    for (decl, function) in tree.functions() {
        if needs_copies(tree, function) {
            edits.push(TextEdit::replace(tree[decl].span, ""));
        } else {
            edits.extend(specialiser.rewrite_body(function)?);
        }
    }
    specialiser.writer.copy_edited(Span::new(0, tree.text.len()), edits);
    let mut written = 0;
    while written < specialiser.copies.len() && specialiser.writer.text.len() <= MAX_TEXT_BYTES {
        specialiser.write_copy(written)?;
        written += 1;
    }
    Some(specialiser.writer.finish())
}

fn index_name(holder: DeclId, position: usize) -> String {
    format!("{GENERATED}index_{}_{position}", holder.index())
}

/// A path with the names of its indices put in.
fn spelled(path: &str, indices: &[String]) -> String {
    let names = indices.iter().map(String::as_str).chain([""]);
    path.split(INDEX).zip(names).flat_map(|(part, name)| [part, name]).collect()
}

/// Replaces all of `whole` but its `indices` by the texts in `between`, of which there is one more.
fn around(tree: &Tree, whole: Span, indices: &[ExprId], between: Vec<String>) -> Vec<TextEdit> {
    let starts = [whole.start].into_iter().chain(indices.iter().map(|&index| tree[index].span.end));
    let ends = indices.iter().map(|&index| tree[index].span.start).chain([whole.end]);
    starts
        .zip(ends)
        .zip(between)
        .map(|((start, end), text)| TextEdit::replace(Span { start, end }, text))
        .collect()
}

impl Specialiser<'_> {
    fn access(&self, expr: ExprId) -> Option<Access> {
        let (base, step, index) = match self.tree[expr].kind {
            ExprKind::Name { decl, .. } => {
                return Some(Access { base: decl?, steps: String::new(), indices: Vec::new() });
            }
            ExprKind::Parenthesised(base)
            | ExprKind::Unary(UnaryOp::AddressOf | UnaryOp::Dereference, base) => {
                return self.access(base);
            }
            ExprKind::Member { base, name } => (base, format!(".{}", self.tree.slice(name)), None),
            ExprKind::Index { base, index } => (base, format!("[{INDEX}]"), Some(index)),
            _ => return None,
        };
        let mut access = self.access(base)?;
        access.steps += &step;
        access.indices.extend(index);
        Some(access)
    }

    /// The place that an expression refers to, without the indices that it adds itself.
    fn place(&self, expr: ExprId) -> Option<(Place, Access)> {
        let access = self.access(expr)?;
        let mut place = match &self.tree[access.base] {
            decl if decl.is_global => {
                Place { path: self.tree.name(access.base).to_owned(), ..Place::default() }
            }
            _ => self.places.get(&access.base)?.clone(),
        };
        place.path += &access.steps;
        (place.path.len() < 4096).then_some((place, access))
    }

    fn copy_name(&self, copy: usize) -> String {
        let function = self.copies[copy].0;
        let name = self.tree.name(function);
        if self.first_copies[&function] == copy {
            name.to_owned()
        } else {
            format!("{name}_{GENERATED}{copy}")
        }
    }

    fn rewrite_body(&mut self, function: &Function) -> Option<Vec<TextEdit>> {
        let (tree, body) = (self.tree, self.tree[function.body].span);
        let calls: Vec<_> = (tree.exprs_in(body))
            .filter_map(|(_, expr)| match &expr.kind {
                ExprKind::Call { callee, arguments } => Some((*callee, tree.target(*callee)?, arguments)),
                _ => None,
            })
            .filter(|&(_, decl, _)| tree[decl].function().is_some_and(|callee| needs_copies(tree, callee)))
            .collect();
        let mut edits = Vec::new();
        for (_, statement) in tree.stmts_in(body).filter(|_| !calls.is_empty()) {
            if let StmtKind::Declare(decl) = statement.kind {
                edits.extend(self.remember_let(decl).into_iter().flatten());
            }
        }
        for (callee, decl, arguments) in calls {
            let mut paths = Vec::new();
            let parameters =
                Some(&tree[decl].function()?.parameters).filter(|all| all.len() == arguments.len())?;
            for (&parameter, &argument) in parameters.iter().zip(arguments) {
                paths.push(if is_refused(tree, parameter) {
                    self.pass_indices(argument, &mut edits)?
                } else {
                    String::new()
                });
            }
            let (copy, _) = self.copies.insert_full((decl, paths));
            self.first_copies.entry(decl).or_insert(copy);
            edits.push(TextEdit::replace(tree[callee].span, self.copy_name(copy)));
        }
        Some(edits)
    }

    /// Keeps the indices of a pointer `let`, as what they are worked out from may change.
    fn remember_let(&mut self, decl: DeclId) -> Option<Vec<TextEdit>> {
        let tree = self.tree;
        let (mut place, access) =
            self.place(tree[decl].initialiser.filter(|_| matches!(tree[decl].kind, DeclKind::Let))?)?;
        if !access.steps.is_empty() && !tree.is_pointer(decl) {
            return None;
        }
        let names: Vec<_> = (0..access.indices.len()).map(|position| index_name(decl, position)).collect();
        place.indices.extend(names.clone());
        self.places.insert(decl, place);
        let mut between = vec![format!("let {} = u32(", names.first()?)];
        between.extend(names[1..].iter().map(|name| format!("); let {name} = u32(")));
        let (base, star) = (tree.name(access.base), if tree[access.base].is_global { "" } else { "*" });
        between.push(format!(
            "); let {} = &({star}{base}){}",
            tree.name(decl),
            spelled(&access.steps, &names)
        ));
        Some(around(tree, tree[decl].span, &access.indices, between))
    }

    /// Turns an argument into its indices, or into a zero where it has none, and gives its path.
    fn pass_indices(&self, argument: ExprId, edits: &mut Vec<TextEdit>) -> Option<String> {
        let (place, access) = self.place(argument)?;
        let kept = place.indices.join(", ");
        let between = match (access.indices.len(), kept.is_empty()) {
            (0, true) => vec!["0u".to_owned()],
            (0, false) => vec![kept],
            (count, is_first) => {
                let opening = if is_first { "u32(".to_owned() } else { kept + ", u32(" };
                [vec![opening], vec!["), u32(".to_owned(); count - 1], vec![")".to_owned()]].concat()
            }
        };
        edits.extend(around(self.tree, self.tree[argument].span, &access.indices, between));
        Some(place.path)
    }

    fn write_copy(&mut self, copy: usize) -> Option<()> {
        let (tree, (decl, paths)) = (self.tree, self.copies[copy].clone());
        let function = tree[decl].function()?;
        let mut edits = vec![TextEdit::replace(tree[decl].name, self.copy_name(copy))];
        // A parameter may have the name of a variable that a path starts from, so all get theirs last.
        let (mut pointers, mut names) = (String::new(), String::new());
        for (&parameter, path) in function.parameters.iter().zip(&paths) {
            let (name, stand_in) =
                (tree.name(parameter), format!("{GENERATED}parameter_{}", parameter.index()));
            if !path.is_empty() {
                let count = path.matches(INDEX).count();
                let mut indices: Vec<_> =
                    (0..count.max(1)).map(|position| index_name(parameter, position)).collect();
                edits.push(TextEdit::replace(tree[parameter].span, indices.join(": u32, ") + ": u32"));
                indices.truncate(count);
                let address = if tree.is_pointer(parameter) { "&" } else { "" };
                _ = write!(pointers, " let {stand_in} = {address}{};", spelled(path, &indices));
                self.places.insert(parameter, Place { path: path.clone(), indices });
            } else if paths.iter().any(|path| path.split(['.', '[']).next() == Some(name)) {
                edits.push(TextEdit::replace(tree[parameter].name, &stand_in));
            } else {
                continue;
            }
            _ = write!(names, " let {name} = {stand_in};");
        }
        edits.push(TextEdit::insert(tree[function.body].span.start + 1, pointers + &names));
        edits.extend(self.rewrite_body(function)?);
        self.writer.generate("\n");
        self.writer.copy_edited(tree[decl].span, edits);
        Some(())
    }
}
