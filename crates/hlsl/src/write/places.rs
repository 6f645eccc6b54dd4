//! Loads from and stores to buffers, textures, uniforms and group memory.

use std::rc::Rc;

use threadlens_plan::{NoteKind, Span};

use super::Writer;
use super::stored::{Direction, Form, Stored, padding_swizzle};
use crate::ast::BinaryOp;
use crate::ir::{Expr, GlobalId, Op};
use crate::parts::{change_scalar, part};
use crate::types::{Scalar, Type};

impl Writer<'_> {
    /// How it is stored, if it is a part of memory that WGSL can refer to.
    pub(super) fn storage(&self, expr: &Expr) -> Option<Rc<Stored>> {
        let element = |array: Rc<Stored>| match &array.form {
            Form::Array(element) => Some(element.clone()),
            _ => Some(array),
        };
        match expr.op {
            Op::Global(id) => return self.globals[id].stored.clone(),
            Op::Texel(id) => return element(self.globals[id].stored.clone()?),
            Op::Swizzle(_) if !expr.ty.is_scalar() => return None,
            _ if !expr.is_step() => return None,
            _ => {}
        }
        if let Some((column, ..)) = self.cell_in_columns(expr) {
            return element(column);
        }
        let mut base = self.storage(&expr.operands[0])?;
        if let Form::Padded(inner) = &base.form {
            base = inner.clone();
        }
        match (&base.form, expr.op) {
            (Form::Fields(fields), Op::Field(index)) => Some(fields[index as usize].clone()),
            (Form::Columns(_), _) => None,
            _ => element(base),
        }
    }

    /// For a cell of a matrix that is stored as columns: a column's form, the matrix and the row's index.
    fn cell_in_columns<'e>(&self, cell: &'e Expr) -> Option<(Rc<Stored>, &'e Expr, &'e Expr)> {
        let row =
            cell.operands.first().filter(|row| row.op == Op::Index && row.operands[0].ty.is_matrix())?;
        match &self.storage(&row.operands[0])?.form {
            Form::Columns(column) => Some((column.clone(), &row.operands[0], &row.operands[1])),
            _ => None,
        }
    }

    /// A place as it is stored, with no conversion.
    pub(super) fn reference(&mut self, expr: &Expr) {
        self.mapped(expr.span, |writer| match expr.op {
            Op::Texel(id) => writer.texel_in_buffer(id, &expr.operands),
            _ if !expr.is_step() => writer.variable(expr),
            _ => {
                let cell = writer.cell_in_columns(expr);
                let base = cell.as_ref().map_or(&expr.operands[0], |&(_, matrix, _)| matrix);
                writer.reference(base);
                let is_array = cell.is_some()
                    || writer.storage(base).is_some_and(|base| matches!(base.form, Form::Array(_)));
                match expr.op {
                    Op::Swizzle([lane, ..]) if is_array => writer.push(&format!("[{lane}]")),
                    _ => writer.step(expr),
                }
                cell.into_iter().for_each(|(.., row)| writer.subscript(row));
                writer.push(writer.storage(expr).map_or("", |stored| padding_swizzle(&stored, &expr.ty)));
            }
        });
    }

    pub(super) fn load(&mut self, expr: &Expr, stored: &Stored) {
        if stored.has_atomics && stored.form != Form::Atomic {
            return self.load_by_parts(expr);
        }
        self.converting(stored, &expr.ty, Direction::Unpack, |writer| match stored.form {
            Form::Atomic => writer.noted(NoteKind::PlainAccess, |writer| {
                writer.push("atomicLoad(&");
                writer.reference(expr);
                writer.push(")");
            }),
            _ => writer.reference(expr),
        });
    }

    fn converting(
        &mut self,
        stored: &Stored,
        ty: &Type,
        direction: Direction,
        write: impl FnOnce(&mut Self),
    ) {
        match self.converter(stored, ty, direction) {
            Some(function) => self.within(&function, write),
            None => write(self),
        }
    }

    /// WGSL cannot copy anything that holds an atomic.
    fn load_by_parts(&mut self, expr: &Expr) {
        self.within(&self.type_name(&expr.ty), |writer| {
            for index in 0..expr.ty.part_count() {
                writer.push(if index == 0 { "" } else { ", " });
                match part(expr, index) {
                    _ if writer.is_full() => break,
                    row if expr.ty.is_matrix() && !row.ty.is_scalar() => writer.load_by_parts(&row),
                    part => writer.expr(&part),
                }
            }
        });
    }

    pub(super) fn assignment(&mut self, target: &Expr, value: &Expr, span: Span) {
        let stored = self.storage(target);
        if stored.as_ref().is_some_and(|stored| stored.has_atomics && stored.form != Form::Atomic) {
            return self.store_by_parts(target, value, span);
        }
        self.line(span, |writer| {
            match (stored, target.op) {
                (Some(stored), _) if stored.form == Form::Atomic => {
                    writer.noted(NoteKind::PlainAccess, |writer| {
                        writer.push("atomicStore(&");
                        writer.reference(target);
                        writer.push(", ");
                        writer.converting(&stored, &target.ty, Direction::Pack, |writer| writer.expr(value));
                        writer.push(")");
                    })
                }
                (Some(stored), _) if stored.form != Form::Plain => {
                    writer.reference(target);
                    writer.push(" = ");
                    writer.converting(&stored, &target.ty, Direction::Pack, |writer| writer.expr(value));
                }
                (None, Op::Texel(id)) => writer.texture_call(
                    "textureStore",
                    id,
                    &target.operands,
                    Some(&whole_texel(value.clone())),
                ),
                _ => writer.plain_assignment(target, value),
            }
            writer.push(";");
        });
    }

    pub(super) fn plain_assignment(&mut self, target: &Expr, value: &Expr) {
        self.reference(target);
        match (value.op, &value.operands[..]) {
            (Op::Binary(op), [left, right]) if left == target && !op.is_logical() && !op.is_comparison() => {
                let is_step = matches!(target.ty, Type::INT | Type::UINT)
                    && right.op == Op::Literal
                    && right.number() == Some(1.0);
                match op {
                    BinaryOp::Add if is_step => self.push("++"),
                    BinaryOp::Subtract if is_step => self.push("--"),
                    _ => {
                        self.push(&format!(" {}= ", op.symbol()));
                        self.expr(right);
                    }
                }
            }
            _ => {
                self.push(" = ");
                self.expr(value);
            }
        }
    }

    fn store_by_parts(&mut self, target: &Expr, value: &Expr, span: Span) {
        let name = self.scoped_name("temp");
        self.line(span, |writer| {
            writer.push(&format!("let {name} = "));
            writer.expr(value);
            writer.push(";");
        });
        self.local_names.push(name);
        let whole = Expr::leaf(Op::Local(self.local_names.len() - 1), value.ty.clone(), value.span);
        for index in 0..target.ty.part_count() {
            match part(target, index) {
                _ if self.is_full() => break,
                row if target.ty.is_matrix() && !row.ty.is_scalar() => {
                    self.store_by_parts(&row, &part(&whole, index), span)
                }
                target => self.assignment(&target, &part(&whole, index), span),
            }
        }
    }

    pub(super) fn atomic(&mut self, function: &str, place: &Expr, value: &Expr) {
        match place.op {
            Op::Texel(id) if self.globals[id].extent.is_none() => {
                self.texture_call(
                    &function.replace("atomic", "textureAtomic"),
                    id,
                    &place.operands,
                    Some(value),
                );
            }
            _ => self.within(function, |writer| {
                writer.push("&");
                writer.reference(place);
                writer.push(", ");
                writer.expr(value);
            }),
        }
    }

    fn texture_call(&mut self, function: &str, texture: GlobalId, operands: &[Expr], value: Option<&Expr>) {
        self.within(function, |writer| {
            writer.text.push_str(&writer.globals[texture].name);
            for operand in operands.iter().chain(value) {
                writer.push(", ");
                writer.expr(operand);
            }
        });
    }

    pub(super) fn texel(&mut self, texture: GlobalId, expr: &Expr) {
        let load = |writer: &mut Self| {
            writer.texture_call("textureLoad", texture, &expr.operands, None);
            writer.push([".x", ".xy", ".xyz", ""][expr.ty.part_count() as usize - 1]);
        };
        if expr.ty.scalar() == Some(Scalar::Bool) {
            self.within(&self.type_name(&expr.ty), load)
        } else {
            load(self)
        }
    }

    /// A position outside the texture becomes an index outside the buffer.
    fn texel_in_buffer(&mut self, texture: GlobalId, position: &[Expr]) {
        let [width, height, depth] = self.globals[texture].extent.unwrap_or_default();
        let body = format!(
            "let is_inside = all(a < vec3u({width}, {height}, {depth}));\nreturn select(0xffffffffu, (a.z * {height}u + a.y) * {width}u + a.x, is_inside);"
        );
        let name = self.globals[texture].name.clone();
        let function = self.helper(&format!("index_in_{name}"), "(a: vec3u) -> u32", &body);
        let mut lanes: Vec<Expr> =
            position.iter().map(|lanes| change_scalar(lanes.clone(), Scalar::Uint)).collect();
        let given: u32 = lanes.iter().map(|lanes| lanes.ty.part_count()).sum();
        lanes.extend((given..3).map(|_| Expr::spread(0.0, &Type::UINT, Span::default())));
        self.push(&format!("{name}[{function}("));
        self.call("vec3u", &lanes);
        self.push(")]");
    }

    pub(super) fn size(&mut self, id: GlobalId, expr: &Expr) {
        let binding = &self.globals[id];
        match (binding.extent, expr.op) {
            (Some(extent), _) => {
                let lengths = if matches!(expr.op, Op::Layers(_)) { &extent[2..] } else { &extent[..] };
                // In a function, so that arithmetic on it is no constant expression, which may not overflow.
                let lanes: Vec<String> =
                    lengths[..expr.ty.part_count() as usize].iter().map(u32::to_string).collect();
                let (name, ty) = (format!("size_of_{}", binding.name), self.type_name(&expr.ty));
                let function = self.helper(
                    &name,
                    &format!("() -> {ty}"),
                    &format!("return {ty}({});", lanes.join(", ")),
                );
                self.call(&function, &[]);
            }
            _ if binding.stored.is_some() => self.push(&format!("arrayLength(&{})", binding.name)),
            (_, Op::Layers(_)) => self.texture_call("textureNumLayers", id, &[], None),
            _ => self.texture_call("textureDimensions", id, &expr.operands, None),
        }
    }
}

/// The four channels that `textureStore` takes. An alpha that the user did not give is 1.
fn whole_texel(value: Expr) -> Expr {
    let scalar = value.ty.scalar().filter(|&scalar| scalar != Scalar::Bool).unwrap_or(Scalar::Uint);
    let (value, lane) = (change_scalar(value, scalar), Type::Vector(scalar, 1));
    let (given, span) = (value.ty.part_count(), value.span);
    if given == 4 {
        return value;
    }
    let rest = (given..4).map(|channel| Expr::spread((channel == 3).into(), &lane, span));
    Expr::new(Op::Construct, [value].into_iter().chain(rest).collect(), Type::Vector(scalar, 4), span)
}
