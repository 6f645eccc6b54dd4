//! Direct3D 12's amplification, mesh and pixel shaders.
//!
//! A mesh shader's outputs become one variable in group memory, as mesh WGSL has them.

use std::rc::Rc;

use threadlens_plan::Span;

use super::declarations::declared_local;
use super::functions::Signature;
use super::{Checker, Frame, Symbol, intern};
use crate::ast::{self, BinaryOp, ExprKind};
use crate::error::{Error, Result};
use crate::ir::{
    Barrier, Expr, Global, GlobalId, GlobalKind, Local, LocalId, MeshShader, Op, Payload, StatementKind,
};
use crate::parts::part;
use crate::semantics::{self, Port};
use crate::types::{Field, Scalar, Struct, Type};

/// The modifiers of the parameters that only a mesh shader has.
const ROLES: [&str; 4] = ["vertices", "indices", "primitives", "payload"];

/// One of a mesh shader's `out` arrays.
#[derive(Clone)]
pub enum Output {
    Vertices,
    Indices,
    Primitives,
}

/// What the body of a mesh shader needs to know of its signature.
#[derive(Clone)]
pub struct MeshFrame {
    variable: GlobalId,
    thread: Expr,
    /// The user's struct for a primitive, and the one that also holds its indices.
    primitive: Option<(Type, Type)>,
}

type Parameter<'a, 's> = (&'a ast::Variable<'a>, &'s Type);

pub fn has_role(parameter: &ast::Variable) -> bool {
    ROLES.iter().any(|role| parameter.ty.has(role))
}

impl<'a> Checker<'_, 'a> {
    /// Declares the parameters with a role, if the function is a mesh shader.
    pub(super) fn bind_mesh(
        &mut self,
        function: &'a ast::Function<'a>,
        signature: &Signature,
        inputs: &mut Vec<LocalId>,
    ) -> Result<()> {
        if function.attribute("outputtopology").is_none() && !function.parameters.iter().any(has_role) {
            return Ok(());
        }
        let (span, corners) = (function.name.span, self.corners(function)?);
        let [vertices, indices, primitives, payload] = ROLES.map(|role| {
            function.parameters.iter().zip(&signature.parameters).find(|(own, _)| own.ty.has(role))
        });
        let lacks = |example: String| {
            Error::new(span, format!("A mesh shader needs a parameter such as `{example}`."))
        };
        let vertices = vertices.ok_or_else(|| lacks("out vertices Vertex vertices[64]".to_owned()))?;
        let indices = indices.ok_or_else(|| lacks(format!("out indices uint{corners} faces[126]")))?;
        let vertex = output_struct(vertices, Port::Vertex)?;
        let primitive = self.primitive_struct(indices, primitives, corners)?;

        let list = Type::Array(Rc::new(Type::Struct(primitive.clone())), indices.1.part_count());
        let fields = [
            made_field("vertices", vertices.1.clone(), vertices.0.name.span),
            made_field("primitives", list, indices.0.name.span),
            made_field("vertex_count", Type::UINT, span),
            made_field("primitive_count", Type::UINT, span),
        ];
        let outputs = self.made_struct("MeshOutputs", fields.into(), span)?;
        let variable =
            self.made_global("outputs", Type::Struct(outputs.clone()), GlobalKind::Shared, span)?;
        let payload = payload.map(|(parameter, ty)| {
            let Payload { variable, .. } = self.payload(ty, parameter.name.span)?;
            self.bind(parameter.name, Symbol::Global(variable)).map(|()| variable)
        });
        let shader = MeshShader { span, variable, payload: payload.transpose()?, outputs, vertex, primitive };

        self.bind(vertices.0.name, Symbol::Output(Output::Vertices))?;
        self.bind(indices.0.name, Symbol::Output(Output::Indices))?;
        primitives.map_or(Ok(()), |(own, _)| self.bind(own.name, Symbol::Output(Output::Primitives)))?;
        let thread = self.thread_id("", Some("SV_GroupIndex"), &Type::UINT, span, inputs)?;
        let primitive = primitives.map(|(_, ty)| (ty.part(0), Type::Struct(shader.primitive.clone())));
        self.frame.mesh = Some(MeshFrame { variable, thread, primitive });
        self.program.module.mesh_shaders.push(shader);
        Ok(())
    }

    fn corners(&self, function: &ast::Function) -> Result<u8> {
        let attribute = function.attribute("outputtopology");
        match attribute.and_then(|attribute| attribute.arguments.first()).map(|argument| &argument.kind) {
            Some(ExprKind::Text(word)) if word.eq_ignore_ascii_case("\"triangle\"") => Ok(3),
            Some(ExprKind::Text(word)) if word.eq_ignore_ascii_case("\"line\"") => Ok(2),
            _ => Err(Error::new(
                attribute.map_or(function.name.span, |attribute| attribute.span),
                "A mesh shader needs `[outputtopology(\"triangle\")]` or `[outputtopology(\"line\")]` above it.",
            )),
        }
    }

    /// The user's values for a primitive, and then its indices.
    fn primitive_struct(
        &mut self,
        indices: Parameter,
        values: Option<Parameter>,
        corners: u8,
    ) -> Result<Rc<Struct>> {
        let (ty, span) = (Type::Vector(Scalar::Uint, corners), indices.0.name.span);
        if !matches!(indices.1, Type::Array(element, _) if **element == ty) {
            return Err(Error::new(
                indices.0.span,
                format!("With this topology, the indices are an array of `{ty}`."),
            ));
        }
        let own = values.map(|values| output_struct(values, Port::Primitive)).transpose()?;
        if let Some((parameter, _)) = values.filter(|(_, list)| list.part_count() != indices.1.part_count()) {
            return Err(Error::new(
                parameter.span,
                "The arrays of primitives and of indices must have one length.",
            ));
        }
        let name = own.as_ref().map_or("MeshPrimitive".to_owned(), |own| format!("{}WithIndices", own.name));
        let mut fields = own.map(|own| own.fields.clone()).unwrap_or_default();
        fields.push(made_field("indices", ty, span));
        self.made_struct(&name, fields, span)
    }

    fn made_struct(&mut self, name: &str, mut fields: Vec<Field>, span: Span) -> Result<Rc<Struct>> {
        let mut scalar_count = 0u32;
        for field in &mut fields {
            field.start = scalar_count;
            scalar_count = scalar_count.saturating_add(field.ty.scalar_count());
        }
        let structure = Struct {
            span,
            name: name.to_owned(),
            scalar_count,
            member_count: fields.len() as u32,
            depth: 1 + fields.iter().map(|field| field.ty.depth()).max().unwrap_or(0),
            fields,
        };
        let structs = &mut self.program.module.structs;
        intern(structs, Rc::new(structure), span).map(|index| structs[index].clone())
    }

    fn made_global(&mut self, name: &str, ty: Type, kind: GlobalKind, span: Span) -> Result<GlobalId> {
        let global = Global { span, name: name.to_owned(), type_name: ty.to_string(), ty, kind };
        intern(&mut self.program.module.globals, global, span)
    }

    /// Both stages share one variable for each type of payload: the user's `groupshared`, if there is one.
    fn payload(&mut self, ty: &Type, span: Span) -> Result<Payload> {
        if !matches!(ty, Type::Struct(_)) {
            return Err(Error::new(span, format!("A payload must be a struct, not a `{ty}`.")));
        }
        let module = &self.program.module;
        if let Some(&known) = module.payloads.iter().find(|known| module.globals[known.variable].ty == *ty) {
            return Ok(known);
        }
        let variable =
            match module.globals.iter().position(|own| own.kind == GlobalKind::Shared && own.ty == *ty) {
                Some(own) => own,
                None => self.made_global("payload", ty.clone(), GlobalKind::Shared, span)?,
            };
        let kind = GlobalKind::Static { initialiser: None, is_const: false };
        let groups = self.made_global("mesh_group_counts", Type::Vector(Scalar::Uint, 3), kind, span)?;
        self.program.module.payloads.push(Payload { variable, groups });
        Ok(Payload { variable, groups })
    }

    /// Notes the counts, which the entry point returns when it ends.
    pub(super) fn dispatch_mesh(&mut self, mut values: Vec<Expr>, span: Span) -> Result<Expr> {
        let given = values.remove(3);
        let Payload { variable, groups } = self.payload(&given.ty, given.span)?;
        let counts =
            values.into_iter().map(|count| self.convert(count, &Type::UINT)).collect::<Result<_>>()?;
        let groups = self.global_expr(groups, span);
        let counts = Expr::new(Op::Construct, counts, groups.ty.clone(), span);
        self.store(groups, counts, span)?;
        if given.op != Op::Global(variable) {
            self.push(StatementKind::Barrier(Barrier { group: true, device: false, waits: true }), span);
            self.store(self.global_expr(variable, span), given, span)?;
        }
        Ok(Expr::void(span))
    }

    /// Direct3D takes the counts of the group's first thread.
    pub(super) fn set_mesh_output_counts(&mut self, values: Vec<Expr>, span: Span) -> Result<Expr> {
        let MeshFrame { variable, thread, .. } = self.frame.mesh.clone().ok_or_else(|| {
            Error::unsupported(
                span,
                "`SetMeshOutputCounts` here",
                "call it in the function that has `[outputtopology]`",
            )
        })?;
        let counts =
            values.into_iter().map(|count| self.convert(count, &Type::UINT)).collect::<Result<Vec<_>>>()?;
        // Every thread works them out, since they may use wave functions.
        let counts: Vec<_> = counts.into_iter().map(|count| self.save(count)).collect();
        let outputs = self.global_expr(variable, span);
        let ((), stores) = self.collect(|checker| {
            counts
                .into_iter()
                .zip(2..)
                .try_for_each(|(count, field)| checker.store(part(&outputs, field), count, span))
        })?;
        let is_first = self.binary(
            BinaryOp::Equal,
            Expr { span, ..thread },
            Expr::spread(0.0, &Type::UINT, span),
            span,
        )?;
        self.push(StatementKind::If(is_first, stores, Vec::new()), span);
        Ok(Expr::void(span))
    }

    /// `array[index]`, if that is an element of one of the outputs.
    pub(super) fn output_element(
        &mut self,
        [array, index]: &'a [ast::Expr<'a>; 2],
        span: Span,
    ) -> Result<Option<Expr>> {
        let (ExprKind::Name(name), Some(variable)) =
            (&array.kind, self.frame.mesh.as_ref().map(|own| own.variable))
        else {
            return Ok(None);
        };
        let Some(Symbol::Output(output)) = self.local_symbol(name) else { return Ok(None) };
        let list =
            part(&self.global_expr(variable, array.span), u32::from(!matches!(output, Output::Vertices)));
        let element = self.expression(index).and_then(|index| self.element(list, index, span))?;
        Ok(Some(match output {
            Output::Indices => part(&element, element.ty.part_count() - 1),
            Output::Vertices | Output::Primitives => element,
        }))
    }

    /// The user's struct, if `target` is a primitive. Assigning one must leave the indices alone.
    pub(super) fn primitive_values(&self, target: &Expr) -> Option<Type> {
        let (own, with_indices) = self.frame.mesh.as_ref()?.primitive.as_ref()?;
        (target.ty == *with_indices).then(|| own.clone())
    }

    pub(super) fn store_primitive(
        &mut self,
        target: &Expr,
        value: Expr,
        ty: &Type,
        span: Span,
    ) -> Result<Expr> {
        let value = self.convert(value, ty).map(|value| self.save(value))?;
        (0..ty.part_count())
            .try_for_each(|field| self.store(part(target, field), part(&value, field), span))?;
        Ok(value)
    }

    /// The functions that return `SV_Target`. With no mesh shader to feed them, they are ordinary ones.
    pub fn check_pixel_shaders(&mut self) {
        let is_pixel_shader = |function: &ast::Function| {
            function.semantic.is_some_and(|semantic| semantics::normalised(semantic.text) == "SV_TARGET0")
        };
        let is_fed = !self.program.module.mesh_shaders.is_empty();
        self.is_in_pixel_shader = true;
        for overload in 0..self.overloads.len() {
            let definition = self.overloads[overload].definition;
            if let Some((function, position)) = definition.filter(|(own, _)| is_fed && is_pixel_shader(own)) {
                self.frame = Frame { path: function.name.text, position, ..Frame::default() };
                match self.check_body(overload, function.name.span, Self::bind_pixel_inputs) {
                    Ok(id) if self.program.module.pixel_shaders.contains(&id) => {}
                    Ok(id) => self.program.module.pixel_shaders.push(id),
                    Err(error) => self.report(error),
                }
            }
        }
        self.is_in_pixel_shader = false;
    }

    fn bind_pixel_inputs(
        &mut self,
        function: &'a ast::Function<'a>,
        signature: &Signature,
    ) -> Result<Vec<LocalId>> {
        if signature.result != Type::Vector(Scalar::Float, 4) {
            return Err(Error::new(
                function.result.name.span,
                "A pixel shader returns its colour as a `float4`.",
            ));
        }
        let mut inputs = Vec::new();
        for (parameter, ty) in function.parameters.iter().zip(&signature.parameters) {
            let ast::Name { text, span } = parameter.name;
            let value = match ty {
                Type::Struct(own) => self.build(ty, span, |checker, index| {
                    checker.pixel_input(&own.fields[index as usize], &mut inputs)
                })?,
                _ => {
                    let semantic = parameter.semantic.map(|semantic| semantic.text.to_owned());
                    self.pixel_input(&Field { semantic, ..made_field(text, ty.clone(), span) }, &mut inputs)?
                }
            };
            let local = self.add_local(declared_local(parameter, ty.clone()));
            self.push(StatementKind::Declare(local, Some(value)), parameter.span);
            self.bind(parameter.name, Symbol::Local(local))?;
        }
        Ok(inputs)
    }

    fn pixel_input(&mut self, field: &Field, inputs: &mut Vec<LocalId>) -> Result<Expr> {
        let attributes = semantics::attributes(&self.program.module.mesh_shaders, field, Port::Pixel);
        let attributes = attributes.map_err(|message| Error::new(field.span, message))?;
        let local = Local {
            name: format!("{}_in", field.name),
            ty: field.ty.clone(),
            attributes,
            ..Local::default()
        };
        inputs.push(self.add_local(local));
        let input = self.local(inputs[inputs.len() - 1], field.span);
        if !semantics::is_position(field) {
            return Ok(input);
        }
        // WGSL gives the reciprocal of Direct3D's `w`.
        let w = self.binary(
            BinaryOp::Divide,
            Expr::spread(1.0, &Type::FLOAT, field.span),
            part(&input, 3),
            field.span,
        )?;
        self.assemble(&field.ty, vec![crate::parts::resize(input, 3), w], field.span)
    }

    /// `clip`, or a derivative.
    pub(super) fn pixel_function(&mut self, function: &'static str, value: Expr, span: Span) -> Result<Expr> {
        let floats = Type::Vector(Scalar::Float, value.ty.part_count().clamp(1, 4) as u8);
        let value = self.convert(value, &floats)?;
        if function != "clip" {
            return Ok(Expr::new(Op::BuiltIn(function), vec![value], floats, span));
        }
        let is_below = self.binary(BinaryOp::Less, value, Expr::spread(0.0, &floats, span), span)?;
        let ((), discard) = self.collect(|checker| checker.discard_pixel(span))?;
        let is_cut = Expr::new(Op::BuiltIn("any"), vec![is_below], Type::BOOL, span);
        self.push(StatementKind::If(is_cut, discard, Vec::new()), span);
        Ok(Expr::void(span))
    }

    pub(super) fn discard_pixel(&mut self, span: Span) -> Result<()> {
        if !self.is_in_pixel_shader {
            return Err(Error::unsupported(span, "`discard`", "only a pixel shader has it. Use `return`"));
        }
        (self.frame.has_effects, self.frame.changes) = (true, self.frame.changes + 1);
        self.push(StatementKind::Discard, span);
        Ok(())
    }
}

fn made_field(name: &str, ty: Type, span: Span) -> Field {
    let (name, type_name) = (name.to_owned(), ty.innermost().to_string());
    Field { name, ty, start: 0, type_name, semantic: None, interpolation: None, is_row_major: false, span }
}

/// The element of an array of vertices or primitives, once its fields are known to be fit for that.
fn output_struct((parameter, ty): Parameter, port: Port) -> Result<Rc<Struct>> {
    let (Type::Array(..), Type::Struct(structure)) = (ty, ty.part(0)) else {
        return Err(Error::new(
            parameter.span,
            format!("`{}` must be an array of structs.", parameter.name.text),
        ));
    };
    for field in &structure.fields {
        semantics::check(field, port).map_err(|message| Error::new(field.span, message))?;
    }
    if port == Port::Vertex && !structure.fields.iter().any(semantics::is_position) {
        let message = format!("`{}` needs a member such as `float4 position : SV_Position`.", structure.name);
        return Err(Error::new(parameter.span, message));
    }
    Ok(structure)
}
