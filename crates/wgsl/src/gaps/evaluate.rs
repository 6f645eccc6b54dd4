//! The built-in functions that naga cannot evaluate in a constant expression.

use std::fmt::{self, Display, Formatter};

use threadlens_plan::{Format, Scalar};

/// A scalar, vector or matrix.
#[derive(Clone)]
pub(super) struct Value {
    pub scalar: Scalar,
    pub is_abstract: bool,
    pub columns: usize,
    /// Column by column.
    pub lanes: Vec<f64>,
}

/// Packing is what storing a texel of these formats does.
const PACKINGS: [(&str, Format); 9] = [
    ("4x8unorm", Format::Rgba8Unorm),
    ("4x8snorm", Format::Rgba8Snorm),
    ("2x16unorm", Format::Rg16Unorm),
    ("2x16snorm", Format::Rg16Snorm),
    ("2x16float", Format::Rg16Float),
    ("4xU8", Format::Rgba8Uint),
    ("4xI8", Format::Rgba8Sint),
    ("4xU8Clamp", Format::Rgba8Uint),
    ("4xI8Clamp", Format::Rgba8Sint),
];

const OTHERS: [&str; 12] = [
    "bitcast",
    "determinant",
    "extractBits",
    "faceForward",
    "insertBits",
    "ldexp",
    "mix",
    "quantizeToF16",
    "reflect",
    "refract",
    "smoothstep",
    "transpose",
];

pub(super) fn is_missing(function: &str) -> bool {
    function.starts_with("pack") || function.starts_with("unpack") || OTHERS.contains(&function)
}

/// A bitcast's first argument is a value of its target type. `None` leaves a wrong call to naga.
pub(super) fn evaluate(function: &str, arguments: &[Value]) -> Option<Value> {
    let packing = |prefix| PACKINGS.iter().find(|(name, _)| function.strip_prefix(prefix) == Some(name));
    let result = match (function, arguments) {
        ("bitcast", [target, value]) => Value::from_bytes(target, &value.bytes())?,
        (_, [value]) if let Some(&(name, format)) = packing("pack") => pack(name, format, value)?,
        (_, [word]) if let Some(&(_, format)) = packing("unpack") => unpack(format, word)?,
        ("extractBits" | "insertBits", [values @ .., offset, count]) => {
            bit_field(function, values, offset, count)?
        }
        _ => on_floats(function, arguments)?,
    };
    result.lanes.iter().all(|lane| lane.is_finite()).then_some(result)
}

fn on_floats(function: &str, arguments: &[Value]) -> Option<Value> {
    let first = arguments.first()?;
    let typed = arguments[..if function == "ldexp" { 1 } else { arguments.len() }]
        .iter()
        .find(|value| !value.is_abstract);
    let scalar = Some(typed.map_or(Scalar::F32, |value| value.scalar)).filter(|scalar| scalar.is_float())?;
    let (mut columns, length) = (first.columns, first.lanes.len());
    let each = |lane: &dyn Fn(usize) -> f64| (0..length).map(lane).collect::<Vec<_>>();
    let dot = |a: &Value, b: &Value| each(&|lane| a.at(lane) * b.at(lane)).iter().sum::<f64>();
    let lanes = match (function, arguments) {
        ("mix", [a, b, t]) => each(&|lane| a.at(lane) * (1.0 - t.at(lane)) + b.at(lane) * t.at(lane)),
        ("smoothstep", [low, high, x]) => each(&|lane| {
            let t = ((x.at(lane) - low.at(lane)) / (high.at(lane) - low.at(lane))).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }),
        ("ldexp", [x, power]) => each(&|lane| x.at(lane) * 2f64.powi(power.at(lane) as i32)),
        ("quantizeToF16", [x]) => {
            let half = Value { scalar: Scalar::F16, ..x.clone() };
            Value::from_bytes(&half, &half.bytes())?.lanes
        }
        ("faceForward", [n, a, b]) => each(&|lane| if dot(a, b) < 0.0 { n.at(lane) } else { -n.at(lane) }),
        ("reflect", [ray, n]) => each(&|lane| ray.at(lane) - 2.0 * dot(n, ray) * n.at(lane)),
        ("refract", [ray, n, ratio]) => {
            let (ratio, cosine) = (ratio.at(0), dot(n, ray));
            let k = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
            each(&|lane| {
                if k < 0.0 { 0.0 } else { ratio * ray.at(lane) - (ratio * cosine + k.sqrt()) * n.at(lane) }
            })
        }
        ("transpose", [matrix]) if columns > 1 => {
            columns = length / matrix.columns;
            each(&|lane| matrix.at(lane % matrix.columns * columns + lane / matrix.columns))
        }
        ("determinant", [matrix]) if columns > 1 && columns * columns == length => {
            columns = 1;
            vec![determinant(&matrix.lanes, matrix.columns)]
        }
        _ => return None,
    };
    Some(Value { scalar, is_abstract: typed.is_none(), columns, lanes })
}

fn determinant(lanes: &[f64], side: usize) -> f64 {
    let cofactor = |row: usize| {
        let minor: Vec<_> =
            (side..lanes.len()).filter(|lane| lane % side != row).map(|lane| lanes[lane]).collect();
        determinant(&minor, side - 1) * if row.is_multiple_of(2) { 1.0 } else { -1.0 }
    };
    if side == 0 { 1.0 } else { (0..side).map(|row| lanes[row] * cofactor(row)).sum() }
}

fn bit_field(function: &str, values: &[Value], offset: &Value, count: &Value) -> Option<Value> {
    let typed = values.iter().find(|value| !value.is_abstract).or(values.first())?;
    let (offset, count) = (offset.at(0) as u32, count.at(0) as u32);
    let mask = (1i64 << (offset.checked_add(count).filter(|&end| end <= 32)? - offset)) - 1;
    let lane = |lane| match (function, values) {
        ("insertBits", [x, bits]) => {
            Some(x.at(lane) as i64 & !(mask << offset) | (bits.at(lane) as i64 & mask) << offset)
        }
        ("extractBits", [x]) => {
            let field = x.at(lane) as i64 >> offset & mask;
            Some(if typed.scalar == Scalar::I32 && field > mask / 2 { field - mask - 1 } else { field })
        }
        _ => None,
    };
    let words = (0..typed.lanes.len()).map(|index| Some((lane(index)? as u32).to_le_bytes()));
    Value::from_bytes(typed, words.collect::<Option<Vec<_>>>()?.as_flattened())
        .filter(|_| !typed.scalar.is_float())
}

fn pack(name: &str, format: Format, value: &Value) -> Option<Value> {
    let scalar = format.kind().scalar();
    let lanes = Some(&value.lanes).filter(|lanes| lanes.len() == format.channels())?;
    let (mut texel, mut bytes) = ([0; 4], [0; 4]);
    for (word, &lane) in texel.iter_mut().zip(lanes) {
        scalar.write(lane, &mut bytes);
        *word = u32::from_le_bytes(bytes);
    }
    match name {
        "4xU8" | "4xI8" => bytes = texel.map(|word| word as u8),
        "4xU8Clamp" => bytes = texel.map(|word| word.min(255) as u8),
        "4xI8Clamp" => bytes = texel.map(|word| (word as i32).clamp(-128, 127) as u8),
        _ => format.encode(texel, &mut bytes),
    }
    Value::from_bytes(&Value::zero(Scalar::U32, 1), &bytes)
}

fn unpack(format: Format, word: &Value) -> Option<Value> {
    let texel = format.decode(&(word.at(0) as u32).to_le_bytes()).map(u32::to_le_bytes);
    Value::from_bytes(
        &Value::zero(format.kind().scalar(), format.channels()),
        texel[..format.channels()].as_flattened(),
    )
}

impl Value {
    fn zero(scalar: Scalar, length: usize) -> Self {
        Self { scalar, is_abstract: false, columns: 1, lanes: vec![0.0; length] }
    }

    /// A scalar stands for all lanes.
    fn at(&self, lane: usize) -> f64 {
        self.lanes[lane % self.lanes.len()]
    }

    fn bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.lanes.len() * self.scalar.size()];
        bytes
            .chunks_mut(self.scalar.size())
            .zip(&self.lanes)
            .for_each(|(bytes, &lane)| self.scalar.write(lane, bytes));
        bytes
    }

    fn from_bytes(like: &Value, bytes: &[u8]) -> Option<Self> {
        let lanes = bytes.chunks_exact(like.scalar.size()).map(|bytes| like.scalar.read(bytes)).collect();
        (bytes.len() == like.lanes.len() * like.scalar.size()).then_some(Self {
            is_abstract: false,
            lanes,
            ..*like
        })
    }
}

/// As a WGSL expression.
impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let lanes: Vec<_> = self.lanes.iter().map(|&lane| self.scalar.spell(lane)).collect();
        let scalar = if self.is_abstract { "" } else { crate::reflect::type_name(self.scalar) };
        match (self.columns, lanes.len()) {
            (_, 1) => return write!(f, "{scalar}({})", lanes[0]),
            (1, length) => write!(f, "vec{length}")?,
            (columns, length) => write!(f, "mat{columns}x{}", length / columns)?,
        }
        if !self.is_abstract {
            write!(f, "<{scalar}>")?;
        }
        write!(f, "({})", lanes.join(", "))
    }
}
