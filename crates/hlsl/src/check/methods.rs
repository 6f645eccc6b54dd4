//! The methods of buffers and textures.

use threadlens_plan::{Dimension, Span};

use super::Checker;
use super::expressions::buffer_index;
use crate::ast::{BinaryOp, MethodCall};
use crate::error::{Error, Result};
use crate::intrinsics::{self, Rule};
use crate::ir::{Expr, Op};
use crate::parts::{change_scalar, part, resize, swizzle};
use crate::types::{Class, Scalar, Type, coordinates};

const FLOAT4: Type = Type::Vector(Scalar::Float, 4);

impl<'a> Checker<'_, 'a> {
    pub(super) fn method(&mut self, call: &'a MethodCall<'a>, span: Span) -> Result<Expr> {
        let name = call.name;
        let slice = if name.text.starts_with("Load") { self.slice(&call.object)? } else { None };
        let (object, start) = match slice {
            Some((buffer, start)) => (buffer, Some(start)),
            None => (self.expression(&call.object)?, None),
        };
        let Some(kind) = object.ty.object() else {
            let values = self.operands(&call.arguments, true)?;
            return self.call_method(object, name, values, span);
        };
        let is_allowed = matches!(name.text, "SampleLevel" | "SampleGrad")
            || (name.text == "Sample" && self.is_in_pixel_shader);
        if name.text.starts_with("Sample") && !is_allowed {
            let why = "a kernel has no neighbouring pixels from which to choose a mip level. Use `SampleLevel(sampler, uv, 0)`";
            return Err(Error::unsupported(name.span, &format!("`{}`", name.text), why));
        }
        let methods = || intrinsics::methods(kind);
        let method = methods().find(|method| method.name == name.text).ok_or_else(|| {
            let message = format!("`{}` has no method `{}`.", kind.name, name.text);
            Error::new(name.span, message).suggesting(name.text, methods().map(|method| method.name))
        })?;
        let mut values = self.operands(&call.arguments, true)?;
        if name.text == "GetDimensions" {
            return self.get_dimensions(&object, values, span);
        }
        method.check_count(values.len(), span)?;
        if let Some(start) = start {
            values[0] = self.within_slice(start, values[0].clone(), span)?;
        }
        match (kind.class, name.text) {
            (Class::Bytes, _) => {
                let ty = call.template.as_ref().map(|ty| self.named_type(ty)).transpose()?;
                self.byte_method(object, name.text, ty, values, span)
            }
            (Class::Texture(dimension), "Load") => self.load(&object, dimension, values, span),
            (Class::Texture(dimension), _) => self.sample(object, dimension, name.text, values, span),
            (_, "Load") => self.element(object, values.remove(0), span),
            (_, "IncrementCounter") => Ok(self.count(&object, BinaryOp::Add, span)),
            (_, "DecrementCounter") => Ok(self.count(&object, BinaryOp::Subtract, span)),
            (_, "Consume") => {
                let index = self.count(&object, BinaryOp::Subtract, span);
                let (index, ty) = (self.save(index), kind.element.clone());
                Ok(self.save(Expr::new(Op::Index, vec![object, index], ty, span)))
            }
            _ => {
                let ty = kind.element.clone();
                let value = self.convert(values.remove(0), &ty)?;
                let value = if value.has_effects { self.save(value) } else { value };
                let index = self.count(&object, BinaryOp::Add, span);
                self.store_converted(Expr::new(Op::Index, vec![object, index], ty, span), value, span)?;
                Ok(Expr::void(span))
            }
        }
    }

    /// Steps a buffer's counter. Going up gives the value before, and going down the value after.
    fn count(&mut self, buffer: &Expr, op: BinaryOp, span: Span) -> Expr {
        self.frame.has_effects = true;
        let one = Expr::spread(1.0, &Type::UINT, span);
        let counter = Expr::leaf(Op::Counter(buffer.global().unwrap_or_default()), Type::UINT, span);
        let function = if op == BinaryOp::Add { "atomicAdd" } else { "atomicSub" };
        let before = Expr::new(Op::Atomic(function), vec![counter, one.clone()], Type::UINT, span);
        if op == BinaryOp::Add {
            before
        } else {
            Expr::new(Op::Binary(op), vec![before, one], Type::UINT, span)
        }
    }

    /// A buffer's length, or a texture's extent and then any layers.
    pub(super) fn sizes(&self, resource: &Expr, level: Option<Expr>, span: Span) -> Vec<Expr> {
        let global = resource.global().unwrap_or_default();
        let Some(Class::Texture(dimension) | Class::Combined(dimension)) =
            resource.ty.object().map(|object| object.class)
        else {
            return vec![Expr::leaf(Op::Extent(global), Type::UINT, span)];
        };
        let (axes, has_layers) = coordinates(dimension);
        let axes = if is_cube(dimension) { 2 } else { axes };
        let extent = Expr::new(
            Op::Extent(global),
            level.into_iter().collect(),
            Type::Vector(Scalar::Uint, axes),
            span,
        );
        [extent]
            .into_iter()
            .chain(has_layers.then(|| Expr::leaf(Op::Layers(global), Type::UINT, span)))
            .collect()
    }

    fn get_dimensions(&mut self, resource: &Expr, mut targets: Vec<Expr>, span: Span) -> Result<Expr> {
        let Some(object) = resource.ty.object() else { return Err(Error::echo()) };
        let lanes = |sizes: &[Expr]| sizes.iter().map(|size| size.ty.scalar_count() as usize).sum::<usize>();
        let uint = |number: u32| Expr::spread(number.into(), &Type::UINT, span);
        let mut sizes = self.sizes(resource, None, span);
        match object.class {
            Class::Bytes => sizes = vec![self.binary(BinaryOp::Multiply, sizes.remove(0), uint(4), span)?],
            Class::Texture(_) if !object.is_writable && targets.len() == lanes(&sizes) + 2 => {
                let level = self.convert(targets.remove(0), &Type::UINT)?;
                sizes = self.sizes(resource, Some(level), span);
                sizes.push(Expr::new(
                    Op::BuiltIn("textureNumLevels"),
                    vec![resource.clone()],
                    Type::UINT,
                    span,
                ));
            }
            _ if object.name.contains("Structured") => sizes.push(uint(object.element.scalar_count() * 4)),
            _ => {}
        }
        if targets.len() != lanes(&sizes) {
            let takes = threadlens_plan::counted(lanes(&sizes) as u64, "variable");
            return Err(Error::new(
                span,
                format!("`GetDimensions` of a `{}` takes {takes}, not {}.", object.name, targets.len()),
            ));
        }
        self.store_each(targets, sizes, span)
    }

    /// Splits the layer's number, if there is one, from the end of a position.
    fn split_layer(&mut self, position: Expr, dimension: Dimension) -> Vec<Expr> {
        let (axes, has_layers) = coordinates(dimension);
        if !has_layers {
            return vec![position];
        }
        let position = self.share(position);
        let layer = part(&position, axes.into());
        vec![resize(position, axes), layer]
    }

    pub(super) fn texel(
        &mut self,
        texture: &Expr,
        position: Expr,
        level: Option<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let (Some(object), Some(global)) = (texture.ty.object(), texture.global()) else {
            return Err(Error::echo());
        };
        let (axes, has_layers) = match object.class {
            Class::Texture(dimension) if !is_cube(dimension) => coordinates(dimension),
            _ => return Err(Error::new(span, format!("`{}` cannot be indexed.", object.name))),
        };
        let position = self.whole_numbers(position, axes + u8::from(has_layers))?;
        let mut operands =
            self.split_layer(position, if has_layers { Dimension::D2Array } else { Dimension::D2 });
        if !object.is_writable {
            operands.push(level.unwrap_or_else(|| Expr::spread(0.0, &Type::INT, span)));
        }
        Ok(Expr::new(Op::Texel(global), operands, object.element.clone(), span))
    }

    fn load(
        &mut self,
        texture: &Expr,
        dimension: Dimension,
        mut values: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let (axes, has_layers) = coordinates(dimension);
        let length = axes + u8::from(has_layers);
        let has_level = texture.ty.object().is_some_and(|object| !object.is_writable);
        let mut position = self
            .convert(values.remove(0), &Type::Vector(Scalar::Int, (length + u8::from(has_level)).min(4)))?;
        let mut level = None;
        if has_level {
            let whole = self.share(position);
            level = Some(part(&whole, whole.ty.part_count() - 1));
            position = resize(whole, length);
        }
        if let Some(offset) = values.pop() {
            let mut pieces = vec![self.convert(offset, &Type::Vector(Scalar::Int, axes))?];
            pieces.extend(has_layers.then(|| Expr::spread(0.0, &Type::INT, span)));
            let offset = self.assemble(&position.ty, pieces, span)?;
            position = self.binary(BinaryOp::Add, position, offset, span)?;
        }
        self.texel(texture, position, level, span)
    }

    /// `SampleLevel`, `SampleGrad` and the `Gather` family.
    pub(super) fn sample(
        &mut self,
        texture: Expr,
        dimension: Dimension,
        name: &str,
        values: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let (element, (axes, has_layers)) = (texture.ty.part(0), coordinates(dimension));
        let channel = name.strip_prefix("Gather").map(|colour| {
            ["Green", "Blue", "Alpha"].iter().position(|&known| known == colour).map_or(0, |index| index + 1)
        });
        let mut values = values.into_iter();
        let mut next = || values.next().unwrap_or_else(|| Expr::void(span));
        let sampler = next();
        if sampler.ty.object().is_none_or(|object| !matches!(object.class, Class::Sampler))
            && !matches!(sampler.op, Op::SamplerOf(_))
        {
            return Err(Error::new(
                sampler.span,
                format!("`{name}` takes a `SamplerState` first, not a `{}`.", sampler.ty),
            ));
        }
        if element.scalar() != Some(Scalar::Float) && channel.is_none()
            || element.scalar() == Some(Scalar::Bool)
        {
            return Err(Error::new(
                span,
                format!("A texture of `{element}` cannot be filtered. Use `Load` or `[…]`."),
            ));
        }
        if matches!(dimension, Dimension::D1) || (dimension == Dimension::D3 && channel.is_some()) {
            return Err(Error::unsupported(
                span,
                &format!("`{name}` of a `{}`", texture.ty),
                "use a 2D texture",
            ));
        }
        let position = self.convert(next(), &Type::Vector(Scalar::Float, axes + u8::from(has_layers)))?;
        let mut position = self.split_layer(position, dimension);
        if let Some(layer) = position.pop_if(|_| has_layers) {
            position.push(change_scalar(
                Expr::new(Op::BuiltIn("round"), vec![layer], Type::FLOAT, span),
                Scalar::Int,
            ));
        }
        let mut operands: Vec<Expr> =
            channel.map(|channel| Expr::spread(channel as f64, &Type::INT, span)).into_iter().collect();
        operands.extend([texture, sampler].into_iter().chain(position));
        let (function, extra) = match name {
            "Sample" => ("textureSample", Vec::new()),
            "SampleLevel" => ("textureSampleLevel", vec![Type::FLOAT]),
            "SampleGrad" => ("textureSampleGrad", vec![Type::Vector(Scalar::Float, axes); 2]),
            _ => ("textureGather", Vec::new()),
        };
        for ty in extra {
            operands.push(self.convert(next(), &ty)?);
        }
        if let Some(offset) = values.next() {
            let offset = self.convert(offset, &Type::Vector(Scalar::Int, axes))?;
            let lanes = offset
                .value
                .as_deref()
                .filter(|lanes| !is_cube(dimension) && lanes.iter().all(|lane| (-8.0..8.0).contains(lane)));
            let lanes = lanes.ok_or_else(|| {
                Error::new(offset.span, "An offset must be constant and from -8 to 7, and a cube takes none.")
            })?;
            operands.push(Expr::literal(lanes, offset.ty.clone(), offset.span));
        }
        let texel = Expr::new(
            Op::BuiltIn(function),
            operands,
            FLOAT4.with_scalar(element.scalar().unwrap_or(Scalar::Float)),
            span,
        );
        Ok(if channel.is_some() { texel } else { resize(texel, element.part_count() as u8) })
    }

    /// `tex2Dlod` and its like: the last lane is the level.
    pub(super) fn sample_combined(&mut self, mut values: Vec<Expr>, span: Span) -> Result<Expr> {
        let texture = values.remove(0);
        let (Some(Class::Combined(dimension)), Some(global)) =
            (texture.ty.object().map(|object| object.class), texture.global())
        else {
            return Err(Error::new(
                texture.span,
                format!("A `sampler2D` or its like is needed here, not a `{}`.", texture.ty),
            ));
        };
        let position = self.convert(values.remove(0), &FLOAT4)?;
        let position = self.share(position);
        let sampler = Expr::leaf(Op::SamplerOf(global), Type::Void, span);
        let level = swizzle(position.clone(), &[3], span);
        self.sample(texture, dimension, "SampleLevel", vec![sampler, position, level], span)
    }

    fn byte_method(
        &mut self,
        buffer: Expr,
        name: &str,
        ty: Option<Type>,
        mut values: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let uint = |number: u32| Expr::spread(number.into(), &Type::UINT, span);
        let address = self.convert(values.remove(0), &Type::UINT)?;
        let first = self.binary(BinaryOp::Divide, address, uint(4), span)?;
        let first = self.save(buffer_index(first));
        let word = |index: u32| {
            let index = match index {
                0 => first.clone(),
                _ => Expr::new(Op::Binary(BinaryOp::Add), vec![first.clone(), uint(index)], Type::UINT, span),
            };
            Expr::new(Op::Index, vec![buffer.clone(), index], Type::UINT, span)
        };
        if let Some(intrinsic) = intrinsics::find(name) {
            let is_ordered = matches!(intrinsic.rule, Rule::Atomic("atomicMin" | "atomicMax"));
            if is_ordered && values[0].ty == Type::INT && values[0].number().is_none_or(|number| number < 0.0)
            {
                return Err(Error::unsupported(
                    span,
                    &format!("`{name}` of an `int` in a byte buffer"),
                    "use a `RWStructuredBuffer<int>`",
                ));
            }
            values.insert(0, word(0));
            return self.intrinsic(intrinsic, values, span);
        }
        let words = Type::Vector(Scalar::Uint, name[name.len() - 1..].parse().unwrap_or(1));
        let Some(value) = values.pop() else { return self.load_words(&ty.unwrap_or(words), 0, &word, span) };
        let value = self.convert(value, &ty.unwrap_or(words))?;
        let value = self.save(value);
        self.store_words(&value, 0, &word, span).map(|()| Expr::void(span))
    }

    fn load_words(&mut self, ty: &Type, start: u32, word: &dyn Fn(u32) -> Expr, span: Span) -> Result<Expr> {
        check_raw(ty, span)?;
        match *ty {
            Type::Vector(Scalar::Float, 1) => {
                Ok(Expr::new(Op::Bitcast, vec![word(start)], Type::FLOAT, span))
            }
            Type::Vector(scalar, 1) => Ok(change_scalar(word(start), scalar)),
            _ => self.build(ty, span, |checker, index| {
                checker.load_words(&ty.part(index), start + ty.part_start(index), word, span)
            }),
        }
    }

    fn store_words(
        &mut self,
        value: &Expr,
        start: u32,
        word: &dyn Fn(u32) -> Expr,
        span: Span,
    ) -> Result<()> {
        check_raw(&value.ty, span)?;
        self.spend(1, span)?;
        match value.ty {
            Type::FLOAT => {
                self.store(word(start), Expr::new(Op::Bitcast, vec![value.clone()], Type::UINT, span), span)
            }
            Type::Vector(_, 1) => self.store_converted(word(start), value.clone(), span),
            _ => (0..value.ty.part_count()).try_for_each(|index| {
                self.store_words(&part(value, index), start + value.ty.part_start(index), word, span)
            }),
        }
    }
}

fn is_cube(dimension: Dimension) -> bool {
    matches!(dimension, Dimension::Cube | Dimension::CubeArray)
}

fn check_raw(ty: &Type, span: Span) -> Result<()> {
    if ty.is_matrix() || ty.scalar_count() == 0 {
        return Err(Error::unsupported(
            span,
            &format!("A `{ty}` in a byte buffer"),
            "load or store it as vectors",
        ));
    }
    Ok(())
}
