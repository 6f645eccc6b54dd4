//! Gives a translation from HLSL Direct3D's rule for accesses out of range: a read gives zero, and a
//! write is dropped. WebGPU may send either to any other element.
//!
//! Each access to a buffer, and each `textureLoad`, becomes a call of a function that tests the range.
//! This relies on how the HLSL front end writes: it takes no pointer into a buffer except for an
//! atomic, and names every texture by its global.

use threadlens_plan::*;

use super::{Job, append};
use crate::syntax::{BinaryOp, DeclId, DeclKind, ExprId, ExprKind, StmtKind, Tree, UnaryOp};
use crate::writer::GENERATED;

/// An element of a buffer, or a part of one.
struct Place<'a> {
    buffer: &'a str,
    /// What follows the buffer's name, with `tlx_i0`, `tlx_i1` and so on for the indices.
    path: String,
    indices: Vec<ExprId>,
    ty: PlaceType<'a>,
}

#[derive(Clone, Copy)]
enum PlaceType<'a> {
    Written(ExprId),
    Lane(&'a str),
}

struct Rewriter<'t, 'a> {
    tree: &'t Tree<'a>,
    edits: Vec<TextEdit>,
    /// The text of each function after its name, which is its index.
    functions: Vec<String>,
    /// By expression: it is within a place that has been dealt with.
    is_done: Vec<bool>,
}

/// `is_in_buffer` marks the textures whose stand-ins already keep the rule.
pub(super) fn rewrite(job: Job, tree: &Tree, is_in_buffer: &[bool]) -> Vec<TextEdit> {
    let mut rewriter =
        Rewriter { tree, edits: Vec::new(), functions: Vec::new(), is_done: vec![false; tree.exprs().len()] };
    for (_, statement) in tree.stmts() {
        match statement.kind {
            StmtKind::Assign { target, op, value } => rewriter.store(target, op, Some(value), statement.span),
            StmtKind::Increment { target, op } => rewriter.store(target, Some(op), None, statement.span),
            _ => {}
        }
    }
    let exempt: Vec<DeclId> = (job.translation.resources.iter().zip(is_in_buffer))
        .filter_map(|(resource, &is_in_buffer)| tree.global(&resource.wgsl_name).filter(|_| is_in_buffer))
        .collect();
    for (id, expr) in tree.exprs().rev() {
        match tree.builtin_call(id) {
            Some(("textureLoad", [texture, position @ ..])) => {
                if let Some(texture) = tree.target(*texture).filter(|texture| !exempt.contains(texture)) {
                    rewriter.texel(texture, position, expr.span);
                }
            }
            Some((name, [pointer, values @ ..])) if name.starts_with("atomic") => {
                rewriter.atomic(name, *pointer, values, expr.span);
            }
            _ => rewriter.load(id),
        }
    }
    let functions = rewriter.functions.iter().enumerate();
    let mut added: String = functions.map(|(index, text)| format!("fn tlx_within{index}{text}\n")).collect();
    for scalar in ["i32", "u32"] {
        if added.contains(&exchange_result(scalar)) {
            added +=
                &format!("struct {} {{ old_value: {scalar}, exchanged: bool }}\n", exchange_result(scalar));
        }
    }
    rewriter.edits.push(append(tree, &added));
    rewriter.edits
}

/// Stands for the result of `atomicCompareExchangeWeak`, whose own type has no name.
fn exchange_result(scalar: &str) -> String {
    format!("tlx_exchange_{scalar}")
}

fn is_scalar_or_vector(ty: &str) -> bool {
    matches!(ty.as_bytes(), b"f32" | b"i32" | b"u32" | [b'v', b'e', b'c', b'2'..=b'4', b'f' | b'i' | b'u'])
}

/// The result and body of a function that performs `action` if `test` holds. `result` is its type, and
/// the arguments that make its value otherwise.
fn conditional(test: &str, action: &str, result: Option<(&str, &str)>) -> String {
    match result {
        Some((ty, parts)) => format!("-> {ty} {{ if {test} {{ {action} }} return {ty}({parts}); }}"),
        None => format!("{{ if {test} {{ {action} }} }}"),
    }
}

impl Place<'_> {
    fn typed_indices(&self) -> Vec<(ExprId, &'static str)> {
        self.indices.iter().map(|&index| (index, "u32")).collect()
    }
}

impl<'a> Rewriter<'_, 'a> {
    /// A swizzle of several lanes is no place, but what it is taken from is.
    fn place(&self, expr: ExprId) -> Option<Place<'a>> {
        let tree = self.tree;
        let (ExprKind::Index { base, .. } | ExprKind::Member { base, .. }) = tree[expr].kind else {
            return None;
        };
        let mut place = match tree.target(base) {
            // A mesh pipeline's own code keeps within its buffers.
            Some(buffer) if tree.name(buffer).starts_with(GENERATED) => return None,
            Some(buffer) if tree.address_space(buffer) == Some("storage") => Place {
                buffer: tree.name(buffer),
                path: String::new(),
                indices: Vec::new(),
                ty: PlaceType::Written(tree[buffer].ty?),
            },
            _ => self.place(base)?,
        };
        let PlaceType::Written(ty) = place.ty else { return None };
        let field = match tree[expr].kind {
            ExprKind::Index { index, .. } => {
                place.path += &format!("[tlx_i{}]", place.indices.len());
                place.indices.push(index);
                ""
            }
            ExprKind::Member { name, .. } => {
                place.path += &format!(".{}", tree.slice(name));
                tree.slice(name)
            }
            _ => return None,
        };
        place.ty = match (tree.target(ty).map(|decl| &tree[decl].kind), tree.predeclared(ty)) {
            (Some(DeclKind::Struct(members)), _) => {
                PlaceType::Written(tree[*members.iter().find(|&&member| tree.name(member) == field)?].ty?)
            }
            (_, Some(("array", [element, ..]))) => PlaceType::Written(*element),
            (_, Some((vector, _))) if field.len() <= 1 => {
                PlaceType::Lane(match vector.as_bytes().last()? {
                    b'i' => "i32",
                    b'u' => "u32",
                    _ => "f32",
                })
            }
            _ => return None,
        };
        Some(place)
    }

    /// Like [`Self::place`], but no part of the place will be looked at again.
    fn claim(&mut self, mut expr: ExprId) -> Option<(Place<'a>, &'a str)> {
        let place = (!self.is_done[expr.index()]).then(|| self.place(expr))??;
        while let ExprKind::Index { base, .. } | ExprKind::Member { base, .. } = self.tree[expr].kind {
            self.is_done[expr.index()] = true;
            expr = base;
        }
        let ty = match place.ty {
            PlaceType::Lane(scalar) => scalar,
            PlaceType::Written(ty) => match self.tree.predeclared(ty) {
                Some(("atomic", [scalar])) => self.tree.source(*scalar),
                _ => self.tree.source(ty),
            },
        };
        Some((place, ty))
    }

    /// Loads are many, and often in inner loops, so a scalar or vector is loaded without a branch.
    fn load(&mut self, expr: ExprId) {
        let Some((place, ty)) = self.claim(expr) else { return };
        let (Place { buffer, path, .. }, span) = (&place, self.tree[expr].span);
        if !is_scalar_or_vector(ty) {
            return self.guard(&place, &[], &format!("return {buffer}{path};"), Some((ty, "")), span);
        }
        let path = path.replacen("tlx_i0", "min(tlx_i0, tlx_last)", 1);
        let rest = format!(
            "-> {ty} {{ let tlx_last = arrayLength(&{buffer}) - 1; return select({ty}(), {buffer}{path}, tlx_i0 <= tlx_last); }}"
        );
        self.call(&place.typed_indices(), &[], &rest, span);
    }

    /// `++` and `--` have no value.
    fn store(&mut self, target: ExprId, op: Option<BinaryOp>, value: Option<ExprId>, statement: Span) {
        let Some((place, ty)) = self.claim(target) else { return };
        let is_shift = matches!(op, Some(BinaryOp::ShiftLeft | BinaryOp::ShiftRight));
        let value_type = match ty.get(..4) {
            Some(vector) if is_shift => format!("{vector}u"),
            _ => (if is_shift { "u32" } else { ty }).to_owned(),
        };
        let symbol = op.map_or("", BinaryOp::symbol);
        let action = format!(
            "{}{} {symbol}= {};",
            place.buffer,
            place.path,
            if value.is_some() { "tlx_v0" } else { "1" }
        );
        let values: Vec<_> = value.map(|value| (value, value_type.as_str())).into_iter().collect();
        self.guard(&place, &values, &action, None, Span { end: statement.end - 1, ..statement });
    }

    fn atomic(&mut self, function: &str, pointer: ExprId, values: &[ExprId], call: Span) {
        let ExprKind::Unary(UnaryOp::AddressOf, target) = self.tree[pointer].kind else { return };
        let Some((place, ty)) = self.claim(target) else { return };
        let arguments: String = (0..values.len()).map(|index| format!(", tlx_v{index}")).collect();
        let (access, pair) =
            (format!("{function}(&{}{}{arguments})", place.buffer, place.path), exchange_result(ty));
        let (action, result) = match function {
            "atomicStore" => (format!("{access};"), None),
            "atomicCompareExchangeWeak" => (
                format!("let r = {access}; return {pair}(r.old_value, r.exchanged);"),
                Some((pair.as_str(), "0, true")),
            ),
            _ => (format!("return {access};"), Some((ty, ""))),
        };
        self.guard(
            &place,
            &values.iter().map(|&value| (value, ty)).collect::<Vec<_>>(),
            &action,
            result,
            call,
        );
    }

    fn guard(
        &mut self,
        place: &Place,
        values: &[(ExprId, &str)],
        action: &str,
        result: Option<(&str, &str)>,
        span: Span,
    ) {
        let test = format!("tlx_i0 < arrayLength(&{})", place.buffer);
        self.call(&place.typed_indices(), values, &conditional(&test, action, result), span);
    }

    fn texel(&mut self, texture: DeclId, position: &[ExprId], call: Span) {
        let (name, Some((class, [first, ..]))) = (self.tree.name(texture), self.tree.type_name(texture))
        else {
            return;
        };
        let format = Format::from_name(self.tree.source(*first));
        let scalar = match format.map(Format::kind) {
            None => self.tree.source(*first),
            Some(SampleKind::Float) => "f32",
            Some(SampleKind::Sint) => "i32",
            Some(SampleKind::Uint) => "u32",
        };
        let coordinates = [("1d", "u32"), ("3d", "vec3u")].iter().find(|(shape, _)| class.ends_with(shape));
        let types = [coordinates.map_or("vec2u", |&(_, ty)| ty), "u32", "u32"];
        let level = format!("tlx_i{}", position.len() - 1);
        let mut test = match format {
            Some(_) => format!("all(tlx_i0 < textureDimensions({name}))"),
            None => format!(
                "{level} < textureNumLevels({name}) && all(tlx_i0 < textureDimensions({name}, {level}))"
            ),
        };
        if class.ends_with("array") {
            test += &format!(" && tlx_i1 < textureNumLayers({name})");
        }
        let arguments: String = (0..position.len()).map(|index| format!(", tlx_i{index}")).collect();
        let indices: Vec<_> = position.iter().copied().zip(types).collect();
        let action = format!("return textureLoad({name}{arguments});");
        self.call(&indices, &[], &conditional(&test, &action, Some((&format!("vec4<{scalar}>"), ""))), call);
    }

    /// Replaces all of `span` but the indices and values, which become the arguments of a function
    /// whose result and body are `rest`. Each is converted to the type that it comes with.
    fn call(&mut self, indices: &[(ExprId, &str)], values: &[(ExprId, &str)], rest: &str, span: Span) {
        let named = |letter: char, list: &[(ExprId, &str)]| -> String {
            list.iter().enumerate().map(|(index, (_, ty))| format!("tlx_{letter}{index}: {ty}, ")).collect()
        };
        let text = format!("({}{}) {rest}", named('i', indices), named('v', values));
        let number = self.functions.iter().position(|known| *known == text).unwrap_or_else(|| {
            self.functions.push(text);
            self.functions.len() - 1
        });

        let (mut start, mut glue) = (span.start, format!("tlx_within{number}("));
        for &(argument, ty) in indices.iter().chain(values) {
            // Only scalars and vectors have a constructor that takes the type itself.
            let converter = if is_scalar_or_vector(ty) { ty } else { "" };
            let own = self.tree[argument].span;
            self.edits.push(TextEdit::replace(Span { start, end: own.start }, format!("{glue}{converter}(")));
            (start, glue) = (own.end, "), ".to_owned());
        }
        self.edits.push(TextEdit::replace(Span { start, end: span.end }, "))"));
    }
}
