//! The values of variables and expressions, and how they read.

use std::borrow::Cow;

use threadlens_plan::inspection::Heat;
use threadlens_plan::{Scalar, Shape, Type};

/// Of an array or a struct. The rest can be asked for by name.
const MOST_PARTS: usize = 16;

#[derive(Clone)]
pub enum Value<'a> {
    /// A scalar or a vector.
    Numbers(Scalar, Vec<f64>),
    /// A matrix, an array or a struct, at the start of the bytes.
    Whole(&'a Type, Cow<'a, [u8]>),
}

impl<'a> Value<'a> {
    pub fn read(ty: &'a Type, bytes: Cow<'a, [u8]>) -> Self {
        match ty.shape {
            Shape::Scalar(scalar) => Self::vector(scalar, 1, &bytes),
            Shape::Vector { scalar, length } => Self::vector(scalar, length, &bytes),
            _ => Self::Whole(ty, bytes),
        }
    }

    fn vector(scalar: Scalar, length: u8, bytes: &[u8]) -> Self {
        Self::Numbers(
            scalar,
            bytes.chunks_exact(scalar.size()).take(length.into()).map(|bytes| scalar.read(bytes)).collect(),
        )
    }

    pub fn whole_numbers(numbers: &[u32]) -> Self {
        Self::Numbers(Scalar::U32, numbers.iter().map(|&number| number.into()).collect())
    }

    /// A component, a column, an element or a field, by its position.
    pub fn part(&self, index: usize) -> Option<Self> {
        let (ty, bytes) = match self {
            Self::Numbers(scalar, numbers) => {
                return Some(Self::Numbers(*scalar, vec![*numbers.get(index)?]));
            }
            Self::Whole(ty, bytes) => (*ty, bytes),
        };
        let at = |offset: usize, part: &'a Type| {
            let range = offset..offset + part.size as usize;
            Some(Self::read(
                part,
                match bytes {
                    Cow::Borrowed(bytes) => Cow::Borrowed(bytes.get(range)?),
                    Cow::Owned(bytes) => Cow::Owned(bytes.get(range)?.to_vec()),
                },
            ))
        };
        match &ty.shape {
            &Shape::Matrix { scalar, columns, rows, stride } if index < columns.into() => {
                Some(Self::vector(scalar, rows, bytes.get(index * stride as usize..)?))
            }
            Shape::Array { element, length, stride } if index < length.unwrap_or(0) as usize => {
                at(index * *stride as usize, element)
            }
            Shape::Struct(fields) => fields.get(index).and_then(|field| at(field.offset as usize, &field.ty)),
            _ => None,
        }
    }

    /// A field or a swizzle.
    pub fn member(&self, name: &str) -> Option<Self> {
        match self {
            Self::Numbers(scalar, numbers) => {
                let pick = |letter| numbers.get("xyzw".find(letter).or("rgba".find(letter))?).copied();
                Some(Self::Numbers(
                    *scalar,
                    name.chars().map(pick).collect::<Option<_>>().filter(|_| !name.is_empty())?,
                ))
            }
            Self::Whole(Type { shape: Shape::Struct(fields), .. }, _) => {
                self.part(fields.iter().position(|field| field.name == name)?)
            }
            Self::Whole(..) => None,
        }
    }

    /// What a heat map shows: a scalar itself, or a vector's length.
    pub fn level(&self) -> Option<f64> {
        match self {
            Self::Numbers(_, numbers) if numbers.len() == 1 => Some(numbers[0]),
            Self::Numbers(_, numbers) => {
                Some(numbers.iter().map(|number| number * number).sum::<f64>().sqrt())
            }
            Self::Whole(..) => None,
        }
    }

    /// With every digit that the value has.
    pub fn spell(&self) -> String {
        self.spell_with(&spell_exactly, ", ")
    }

    /// Short enough for a cell of a grid.
    pub fn spell_briefly(&self) -> String {
        match self {
            Self::Numbers(..) => self.spell_with(&spell_briefly, ",").trim_matches(['(', ')']).to_owned(),
            Self::Whole(..) => "…".to_owned(),
        }
    }

    fn spell_with(&self, number: &dyn Fn(Scalar, f64) -> String, comma: &str) -> String {
        let parts = || (0..).map_while(|index| self.part(index)).map(|part| part.spell_with(number, comma));
        let list = |parts: &mut dyn Iterator<Item = String>| {
            let mut listed: Vec<_> = parts.take(MOST_PARTS).collect();
            listed.extend(parts.next().map(|_| "…".to_owned()));
            listed.join(comma)
        };
        match self {
            Self::Numbers(scalar, numbers) if numbers.len() == 1 => number(*scalar, numbers[0]),
            Self::Numbers(..) => format!("({})", list(&mut parts())),
            Self::Whole(Type { shape: Shape::Struct(fields), .. }, _) => {
                format!(
                    "{{ {} }}",
                    list(
                        &mut fields
                            .iter()
                            .zip(parts())
                            .map(|(field, part)| format!("{}: {part}", field.name))
                    )
                )
            }
            Self::Whole(..) => format!("[{}]", list(&mut parts())),
        }
    }
}

pub fn spell_exactly(scalar: Scalar, number: f64) -> String {
    if scalar == Scalar::Bool { (number != 0.0).to_string() } else { scalar.spell(number) }
}

/// To so many significant figures.
pub fn rounded(number: f64, figures: usize) -> f64 {
    format!("{number:.*e}", figures - 1).parse().unwrap_or(number)
}

/// About three figures of a float.
fn spell_briefly(scalar: Scalar, number: f64) -> String {
    match number.abs() {
        _ if scalar == Scalar::Bool => if number != 0.0 { "T" } else { "F" }.to_owned(),
        size if !scalar.is_float() || size == 0.0 || !size.is_finite() => number.to_string(),
        0.001..1.0 => ((number * 1000.0).round() / 1000.0).to_string(),
        1.0..100.0 => rounded(number, 3).to_string(),
        100.0..1e6 => number.round().to_string(),
        _ => format!("{number:.1e}"),
    }
}

/// Spreads the finite levels over all shades. An infinity takes the nearer end, and NaN stands for no value.
pub fn heat(levels: impl Iterator<Item = f64> + Clone) -> Heat {
    let finite = levels.clone().filter(|level| level.is_finite());
    let (low, high) = finite
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), level| (low.min(level), high.max(level)));
    let shade = |level: f64| match (level - low) / (high - low) {
        _ if level.is_nan() => 0,
        share if share.is_nan() => 128,
        share => 1 + (share.clamp(0.0, 1.0) * 254.0) as u8,
    };
    let spell = |end: f64| {
        if low <= high {
            spell_briefly(if end.fract() == 0.0 && end.abs() < 1e10 { Scalar::U32 } else { Scalar::F32 }, end)
        } else {
            String::new()
        }
    };
    Heat { shades: levels.map(shade).collect(), range: [low, high].map(spell) }
}
