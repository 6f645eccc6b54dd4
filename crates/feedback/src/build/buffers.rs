//! The buffers that attributes are read from and outputs are captured into.
//!
//! Settings name attributes and outputs, whichever buffer holds them, so the mode can be switched with
//! no other edit. Interleaved outputs that are fed back make their attributes interleaved too.

use threadlens_plan::sketch::{CaptureMode, Directive, Fill, Name};
use threadlens_plan::{Resource, ResourceKind, Shape, Span, Stream, Type};

use super::Planner;
use super::capture::{Capture, Varying};
use crate::bindings::dimensions;
use crate::glsl::{Declared, Storage, array_of, packed_struct};

pub struct Buffers {
    pub attributes: Vec<Stream>,
    pub captured: Vec<Stream>,
}

impl Planner<'_> {
    pub(super) fn buffers(&mut self, capture: &Capture) -> Buffers {
        let inputs = self.vertex().stored(Storage::In).filter_map(|input| match &input.declared {
            Declared::Data(ty) if dimensions(ty).is_some() => {
                Some(Varying { name: input.name.clone(), ty: ty.clone(), span: Some(input.span) })
            }
            _ => None,
        });
        let inputs: Vec<_> = inputs.collect();
        let fed = self.fed_back(&inputs, &capture.varyings);
        let is_interleaved = capture.mode == CaptureMode::Interleaved && !capture.varyings.is_empty();
        let mut attributes = Vec::new();
        if is_interleaved && fed.iter().any(Option::is_some) {
            let members =
                fed.iter().zip(&capture.varyings).map(|(input, output)| input.unwrap_or(output).clone());
            let is_taken = capture.into.iter().any(|name| name.text == "fed_back");
            let name = self.free_name(if is_taken { "fed_back_" } else { "fed_back" });
            attributes = self.interleaved(&name, &members.collect::<Vec<_>>(), false);
        }
        let attribute = |input: &Varying| {
            let shared = attributes.iter().find(|stream| stream.name == input.name).cloned();
            shared.unwrap_or_else(|| self.separate(&input.name, input, false))
        };
        let mut attributes: Vec<_> = inputs.iter().map(attribute).collect();

        let buffer_name = |index: usize| capture.into.get(index).map(|name| name.text.clone());
        let captured = if is_interleaved {
            self.interleaved(
                &buffer_name(0).unwrap_or_else(|| self.free_name("captured")),
                &capture.varyings,
                true,
            )
        } else {
            let separate = |(index, output): (usize, &Varying)| {
                self.separate(&buffer_name(index).unwrap_or_else(|| output.name.clone()), output, true)
            };
            capture.varyings.iter().enumerate().map(separate).collect()
        };
        self.apply_divisors(&mut attributes);
        self.fill_inputs(&attributes);
        self.rename(&[attributes.as_slice(), &captured].concat());
        Buffers { attributes, captured }
    }

    fn separate(&mut self, buffer: &str, member: &Varying, writable: bool) -> Stream {
        self.add_buffer(buffer, member.ty.clone(), member.span, writable);
        self.stream(member, 0, member.ty.size)
    }

    fn interleaved(&mut self, buffer: &str, members: &[Varying], writable: bool) -> Vec<Stream> {
        let element =
            packed_struct("Vertex", members.iter().map(|member| (member.name.clone(), member.ty.clone())));
        self.add_buffer(buffer, element.clone(), members[0].span, writable);
        let Shape::Struct(fields) = &element.shape else { return Vec::new() };
        members
            .iter()
            .zip(fields)
            .map(|(member, field)| self.stream(member, field.offset, element.size))
            .collect()
    }

    fn add_buffer(&mut self, name: &str, element: Type, span: Option<Span>, writable: bool) {
        self.add(name, span, ResourceKind::Storage { ty: array_of(element, None), writable });
    }

    /// A stream in the buffer that was added last.
    fn stream(&self, Varying { name, ty, .. }: &Varying, offset: u32, stride: u64) -> Stream {
        let (name, ty, resource) = (name.clone(), ty.clone(), self.resources.len() - 1);
        Stream { name, ty, resource, after_frame: resource, offset, stride: stride as u32, divisor: 0 }
    }

    /// For each output, the attribute that it is swapped with.
    fn fed_back<'v>(&mut self, inputs: &'v [Varying], outputs: &[Varying]) -> Vec<Option<&'v Varying>> {
        let mut fed = vec![None; outputs.len()];
        let swaps = self.sketch.directives().flat_map(|directive| match directive {
            Directive::Swap(a, b) => vec![(a.clone(), b.clone())],
            Directive::Dispatch(dispatch) => dispatch.swaps.clone(),
            _ => Vec::new(),
        });
        for (a, b) in swaps.collect::<Vec<_>>() {
            let is_swapped = |varying: &Varying| varying.name == a.text || varying.name == b.text;
            match (inputs.iter().find(|input| is_swapped(input)), outputs.iter().position(is_swapped)) {
                _ if a.text == b.text => self.both_ways(&b),
                (Some(input), Some(index)) if input.ty.shape == outputs[index].ty.shape => {
                    fed[index] = Some(input)
                }
                (Some(input), Some(index)) => {
                    let [from, to] =
                        [&outputs[index], input].map(|it| format!("`{} {}`", it.ty.name, it.name));
                    self.error(
                        a.span.join(b.span),
                        format!("{from} cannot be fed back as {to}: the types differ."),
                    );
                }
                _ => {}
            }
        }
        fed
    }

    fn apply_divisors(&mut self, attributes: &mut [Stream]) {
        for directive in self.sketch.directives().cloned().collect::<Vec<_>>() {
            let Directive::Divisor(name, divisor) = directive else { continue };
            match attributes.iter_mut().find(|attribute| attribute.name == name.text) {
                Some(attribute) => attribute.divisor = divisor,
                None => {
                    let known: Vec<&str> =
                        attributes.iter().map(|attribute| attribute.name.as_str()).collect();
                    self.unknown(&name, "attribute", &known);
                }
            }
        }
    }

    /// Attributes that nothing fills get numbers that show what the shader does with them.
    fn fill_inputs(&mut self, attributes: &[Stream]) {
        for (attribute, seed) in attributes.iter().zip(1..) {
            let (name, buffer) = (&attribute.name, &self.resources[attribute.resource].name);
            let own_names = [name, buffer, &format!("{buffer}.{name}")];
            let fills = |directive: &Directive| matches!(directive, Directive::Fill(of, _) if own_names.contains(&&of.text));
            if self.sketch.directives().any(fills) {
                continue;
            }
            let (fill, contents) = match attribute.ty.scalar_kinds()[..] {
                [scalar] if scalar.is_float() => {
                    (Fill::Random { seed, range: None }, "random numbers from 0 to 1")
                }
                _ => (Fill::Index, "0, 1, 2 and so on"),
            };
            let setting = Directive::Fill(name.as_str().into(), fill);
            self.implied.push(setting.clone());
            self.guess(format!("`{name}` holds {contents}."), vec![setting]);
        }
    }

    /// Makes the settings that name an attribute or an output name its buffer.
    fn rename(&mut self, streams: &[Stream]) {
        let rename = |name: &mut Name, selects: bool| {
            let Some(stream) = streams.iter().find(|stream| stream.name == name.text) else { return };
            let Resource { name: buffer, kind, .. } = &self.resources[stream.resource];
            let is_shared = matches!(kind, ResourceKind::Storage { ty, .. } if dimensions(ty.elements().element).is_none());
            name.text = if selects && is_shared { format!("{buffer}.{name}") } else { buffer.clone() };
        };
        // Several outputs that are fed back from one buffer make one exchange between them.
        let is_new_swap = |made: &mut Vec<[String; 4]>, a: &mut Name, b: &mut Name| {
            let written = [a.text.clone(), b.text.clone()];
            rename(a, false);
            rename(b, false);
            let repeats = |[c, d, x, y]: &[String; 4]| {
                ([c, d] == [&a.text, &b.text] || [d, c] == [&a.text, &b.text])
                    && !written.contains(x)
                    && !written.contains(y)
            };
            let (is_new, [x, y]) = (!made.iter().any(repeats), written.clone());
            made.push([a.text.clone(), b.text.clone(), x, y]);
            is_new
        };
        let mut since_dispatch = Vec::new();
        let mut apply = |directive: &mut Directive| {
            match directive {
                Directive::Size(name, _) | Directive::Show(name) => rename(name, false),
                Directive::Fill(name, _) => rename(name, true),
                Directive::Swap(a, b) => return is_new_swap(&mut since_dispatch, a, b),
                Directive::Dispatch(dispatch) => {
                    let mut made = Vec::new();
                    dispatch.swaps.retain_mut(|(a, b)| is_new_swap(&mut made, a, b));
                    since_dispatch.clear();
                }
                _ => {}
            }
            true
        };
        self.implied.retain_mut(&mut apply);
        self.sketch.settings.retain_mut(|setting| apply(&mut setting.directive));
    }
}
