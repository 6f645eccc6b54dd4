//! HLSL's own functions and methods: what each takes, what it does, and what it becomes in WGSL.

use threadlens_plan::{Dimension, Span, counted};

use crate::error::{Error, Result};
use crate::ir::{Barrier, Helper};
use crate::types::{Class, Object, Scalar};

pub struct Intrinsic {
    pub name: &'static str,
    /// Those in square brackets may be left out.
    pub parameters: &'static str,
    pub about: &'static str,
    pub rule: Rule,
}

pub enum Rule {
    /// The arguments meet at one type, and each lane is worked out by itself.
    Lanes(Domain, Lowering),
    /// Floats. Vectors are taken whole, and the result is a scalar where the flag is set.
    Geometry(&'static str, bool),
    Atomic(&'static str),
    Barrier(Barrier),
    /// A subgroup function that takes a value and gives one like it.
    Wave(Domain, &'static str),
    /// Only a pixel shader has it.
    Pixel(&'static str),
    /// The checker knows it by name.
    Own,
    Refused(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    Float,
    Number,
    Integer,
    Unsigned,
}

pub enum Lowering {
    BuiltIn(&'static str),
    /// With the result's kind of number, where it is not the arguments'.
    Helper(Helper, Option<Scalar>),
}

impl Intrinsic {
    pub fn takes(&self, count: usize) -> bool {
        let (least, most) = self.counts();
        (least..=most).contains(&count)
    }

    fn counts(&self) -> (usize, usize) {
        let parameters = || self.parameters.split(',').filter(|parameter| !parameter.is_empty());
        (parameters().filter(|parameter| !parameter.contains('[')).count(), parameters().count())
    }

    pub fn check_count(&self, count: usize, span: Span) -> Result<()> {
        let Self { name, parameters, .. } = self;
        if self.takes(count) {
            return Ok(());
        }
        Err(Error::new(
            span,
            format!("`{name}({parameters})` cannot take {}.", counted(count as u64, "argument")),
        ))
    }

    pub fn check_support(&self, is_in_pixel_shader: bool, span: Span) -> Result<()> {
        match self.rule {
            Rule::Pixel(_) if !is_in_pixel_shader => {
                Err(Error::unsupported(span, &format!("`{}`", self.name), PIXELS_ONLY))
            }
            Rule::Refused(why) => Err(Error::unsupported(span, &format!("`{}`", self.name), why)),
            _ => Ok(()),
        }
    }
}

const fn entry(name: &'static str, parameters: &'static str, rule: Rule, about: &'static str) -> Intrinsic {
    Intrinsic { name, parameters, about, rule }
}

const fn float(
    name: &'static str,
    parameters: &'static str,
    wgsl: &'static str,
    about: &'static str,
) -> Intrinsic {
    entry(name, parameters, Rule::Lanes(Domain::Float, Lowering::BuiltIn(wgsl)), about)
}

const fn lanes(domain: Domain, wgsl: &'static str) -> Rule {
    Rule::Lanes(domain, Lowering::BuiltIn(wgsl))
}

const fn helper(name: &'static str, result: Option<Scalar>, body: &'static str) -> Rule {
    Rule::Lanes(Domain::Float, Lowering::Helper(Helper { name, body }, result))
}

const fn own(name: &'static str, parameters: &'static str, about: &'static str) -> Intrinsic {
    entry(name, parameters, Rule::Own, about)
}

const fn atomic(name: &'static str, wgsl: &'static str, about: &'static str) -> Intrinsic {
    entry(name, "place, value, [out original]", Rule::Atomic(wgsl), about)
}

const fn barrier(name: &'static str, [group, device, waits]: [bool; 3], about: &'static str) -> Intrinsic {
    entry(name, "", Rule::Barrier(Barrier { group, device, waits }), about)
}

const fn wave(name: &'static str, domain: Domain, wgsl: &'static str, about: &'static str) -> Intrinsic {
    entry(name, "value", Rule::Wave(domain, wgsl), about)
}

const fn refused(name: &'static str, why: &'static str) -> Intrinsic {
    entry(name, "", Rule::Refused(why), "")
}

const PIXELS_ONLY: &str = "only a pixel shader has it";
const NO_PRINTING: &str =
    "a shader here cannot print. Put `//! watch NAME` on a line to see a value for every thread";
const NO_PARTITIONS: &str = "WebGPU cannot partition a wave";
const IS: Option<Scalar> = Some(Scalar::Bool);

#[rustfmt::skip]
static FUNCTIONS: &[Intrinsic] = &[
    entry("abs", "x", lanes(Domain::Number, "abs"), "`x` without its sign."),
    float("acos", "x", "acos", "The angle, from 0 to π, whose cosine is `x`."),
    own("all", "x", "Whether no lane is zero."),
    own("and", "a, b", "`a && b`, lane by lane."),
    own("any", "x", "Whether some lane is not zero."),
    own("asfloat", "x", "The float that has the bits of `x`."),
    float("asin", "x", "asin", "The angle, from -π/2 to π/2, whose sine is `x`."),
    own("asint", "x", "The `int` that has the bits of `x`."),
    own("asuint", "x", "The `uint` that has the bits of `x`."),
    float("atan", "x", "atan", "The angle, from -π/2 to π/2, whose tangent is `x`."),
    float("atan2", "y, x", "atan2", "The angle of the point (`x`, `y`), from -π to π."),
    float("ceil", "x", "ceil", "Rounds up."),
    entry("clamp", "x, low, high", lanes(Domain::Number, "clamp"), "`x`, kept from `low` to `high`."),
    float("cos", "x", "cos", "The cosine of an angle in radians."),
    float("cosh", "x", "cosh", "The hyperbolic cosine."),
    entry("countbits", "x", lanes(Domain::Unsigned, "countOneBits"), "How many bits are set."),
    own("cross", "a, b", "The vector at right angles to two `float3`."),
    own("D3DCOLORtoUBYTE4", "colour", "Blue, green, red and alpha, each from 0 to 255."),
    float("degrees", "x", "degrees", "Radians as degrees."),
    own("determinant", "m", "The determinant of a square matrix."),
    entry("distance", "a, b", Rule::Geometry("distance", true), "How far apart two points are."),
    own("dot", "a, b", "The sum of the lanes' products."),
    own("dst", "a, b", "The distance vector (1, a.y × b.y, a.z, b.w)."),
    float("exp", "x", "exp", "e to the power of `x`."),
    float("exp2", "x", "exp2", "2 to the power of `x`."),
    own("f16tof32", "bits", "The half-precision float in the low 16 bits."),
    own("f32tof16", "x", "The 16 bits of `x` as a half-precision float."),
    entry("faceforward", "n, i, ng", Rule::Geometry("faceForward", false), "`n`, or `-n` if `ng` faces along `i`."),
    entry("firstbithigh", "x", lanes(Domain::Integer, "firstLeadingBit"), "The place of the highest bit that differs from the sign, or -1."),
    entry("firstbitlow", "x", lanes(Domain::Integer, "firstTrailingBit"), "The place of the lowest set bit, or -1."),
    float("floor", "x", "floor", "Rounds down."),
    float("fma", "a, b, c", "fma", "`a * b + c`."),
    own("fmod", "a, b", "The remainder of `a / b`, with the sign of `a`."),
    float("frac", "x", "fract", "`x - floor(x)`, from 0 to 1 also where `x` is negative."),
    own("frexp", "x, out exponent", "Splits `x` into a fraction from 0.5 to 1 and a power of two."),
    entry("isfinite", "x", helper("isfinite", IS, "return (bitcast<$U>(a) & $U(0x7fffffffu)) < $U(0x7f800000u);"), "Whether `x` is neither infinite nor NaN."),
    entry("isinf", "x", helper("isinf", IS, "return (bitcast<$U>(a) & $U(0x7fffffffu)) == $U(0x7f800000u);"), "Whether `x` is infinite."),
    entry("isnan", "x", helper("isnan", IS, "return (bitcast<$U>(a) & $U(0x7fffffffu)) > $U(0x7f800000u);"), "Whether `x` is not a number."),
    entry("ldexp", "x, exponent", helper("ldexp", None, "return a * exp2(b);"), "`x` times 2 to the power of `exponent`."),
    entry("length", "v", Rule::Geometry("length", true), "The length of a vector."),
    float("lerp", "a, b, t", "mix", "`a` where `t` is 0, `b` where it is 1, and a straight line through them."),
    own("lit", "n_dot_l, n_dot_h, power", "The ambient, diffuse and specular terms, and 1."),
    float("log", "x", "log", "The natural logarithm."),
    entry("log10", "x", helper("log10", None, "return log2(a) * 0.30102999566;"), "The logarithm to base 10."),
    float("log2", "x", "log2", "The logarithm to base 2."),
    own("mad", "a, b, c", "`a * b + c`."),
    entry("max", "a, b", lanes(Domain::Number, "max"), "The greater."),
    entry("min", "a, b", lanes(Domain::Number, "min"), "The lesser."),
    own("modf", "x, out whole", "Splits `x` into a fraction and a whole part, both with its sign."),
    own("msad4", "reference, source, sums", "Adds the masked differences of four bytes, at four alignments."),
    own("mul", "a, b", "The matrix product. A vector is a row on the left and a column on the right."),
    entry("normalize", "v", Rule::Geometry("normalize", false), "The vector of length 1 that points the same way."),
    own("or", "a, b", "`a || b`, lane by lane."),
    float("pow", "x, y", "pow", "`x` to the power of `y`. A negative `x` works only where `y` is a constant whole number."),
    float("radians", "x", "radians", "Degrees as radians."),
    own("rcp", "x", "`1 / x`."),
    entry("reflect", "i, n", Rule::Geometry("reflect", false), "The ray `i`, mirrored in the surface whose normal is `n`."),
    own("refract", "i, n, ratio", "The ray `i`, bent at the surface whose normal is `n`."),
    entry("reversebits", "x", lanes(Domain::Unsigned, "reverseBits"), "The 32 bits in the opposite order."),
    float("round", "x", "round", "The nearest whole number. Halves go to the even one."),
    float("rsqrt", "x", "inverseSqrt", "`1 / sqrt(x)`."),
    float("saturate", "x", "saturate", "`x`, kept from 0 to 1."),
    own("select", "condition, a, b", "`a` where the condition holds and `b` elsewhere, lane by lane."),
    entry("sign", "x", lanes(Domain::Number, "sign"), "-1, 0 or 1, as an `int`."),
    float("sin", "x", "sin", "The sine of an angle in radians."),
    own("sincos", "x, out sine, out cosine", "Both the sine and the cosine."),
    float("sinh", "x", "sinh", "The hyperbolic sine."),
    float("smoothstep", "low, high, x", "smoothstep", "0 at `low`, 1 at `high`, and a smooth curve between."),
    float("sqrt", "x", "sqrt", "The square root."),
    float("step", "edge, x", "step", "1 where `x` has reached `edge`, else 0."),
    float("tan", "x", "tan", "The tangent of an angle in radians."),
    float("tanh", "x", "tanh", "The hyperbolic tangent."),
    own("tex2Dlod", "sampler, position", "Samples a `sampler2D` at `position.xy`, in mip level `position.w`."),
    own("tex3Dlod", "sampler, position", "Samples a `sampler3D` at `position.xyz`, in mip level `position.w`."),
    own("texCUBElod", "sampler, direction", "Samples a `samplerCUBE` along `direction.xyz`, in mip level `direction.w`."),
    own("transpose", "m", "The matrix with rows and columns exchanged."),
    float("trunc", "x", "trunc", "Rounds towards zero."),

    atomic("InterlockedAdd", "atomicAdd", "Adds, with no other thread coming between the read and the write."),
    atomic("InterlockedAnd", "atomicAnd", "`place &= value`, as one step."),
    atomic("InterlockedExchange", "atomicExchange", "Stores `value` and gives what was there, as one step."),
    atomic("InterlockedMax", "atomicMax", "Keeps the greater, as one step."),
    atomic("InterlockedMin", "atomicMin", "Keeps the lesser, as one step."),
    atomic("InterlockedOr", "atomicOr", "`place |= value`, as one step."),
    atomic("InterlockedXor", "atomicXor", "`place ^= value`, as one step."),
    own("InterlockedCompareExchange", "place, expected, value, out original", "Stores `value` if `place` holds `expected`, and gives what was there, as one step."),
    own("InterlockedCompareStore", "place, expected, value", "Stores `value` if `place` holds `expected`, as one step."),

    barrier("GroupMemoryBarrierWithGroupSync", [true, false, true], "Every thread of the group waits here, and then sees the others' `groupshared` writes."),
    barrier("DeviceMemoryBarrierWithGroupSync", [false, true, true], "Every thread of the group waits here, and then sees the others' buffer and texture writes."),
    barrier("AllMemoryBarrierWithGroupSync", [true, true, true], "Every thread of the group waits here, and then sees all the others' writes."),
    barrier("GroupMemoryBarrier", [true, false, false], "Orders this thread's `groupshared` accesses. No thread waits: that takes the `WithGroupSync` form."),
    barrier("DeviceMemoryBarrier", [false, true, false], "Orders this thread's buffer and texture accesses. No thread waits: that takes the `WithGroupSync` form."),
    barrier("AllMemoryBarrier", [true, true, false], "Orders all this thread's accesses. No thread waits: that takes the `WithGroupSync` form."),

    own("WaveActiveAllEqual", "value", "Whether all active lanes have the same value."),
    own("WaveActiveAllTrue", "condition", "Whether it holds in all active lanes."),
    own("WaveActiveAnyTrue", "condition", "Whether it holds in some active lane."),
    own("WaveActiveBallot", "condition", "A `uint4` with one bit for each active lane in which it holds."),
    wave("WaveActiveBitAnd", Domain::Integer, "subgroupAnd", "The bits set in all active lanes."),
    wave("WaveActiveBitOr", Domain::Integer, "subgroupOr", "The bits set in some active lane."),
    wave("WaveActiveBitXor", Domain::Integer, "subgroupXor", "The bits set in an odd number of active lanes."),
    own("WaveActiveCountBits", "condition", "In how many active lanes it holds."),
    wave("WaveActiveMax", Domain::Number, "subgroupMax", "The greatest value of the active lanes."),
    wave("WaveActiveMin", Domain::Number, "subgroupMin", "The least value of the active lanes."),
    wave("WaveActiveProduct", Domain::Number, "subgroupMul", "The product over the active lanes."),
    wave("WaveActiveSum", Domain::Number, "subgroupAdd", "The sum over the active lanes."),
    own("WaveGetLaneCount", "", "How many lanes a wave has."),
    own("WaveGetLaneIndex", "", "This thread's lane within its wave."),
    own("WaveIsFirstLane", "", "Whether this is the lowest active lane."),
    own("WavePrefixCountBits", "condition", "In how many active lanes below this one it holds."),
    wave("WavePrefixProduct", Domain::Number, "subgroupExclusiveMul", "The product over the active lanes below this one."),
    wave("WavePrefixSum", Domain::Number, "subgroupExclusiveAdd", "The sum over the active lanes below this one."),
    entry("WaveReadLaneAt", "value, lane", Rule::Wave(Domain::Number, "subgroupShuffle"), "The value that another lane has."),
    wave("WaveReadLaneFirst", Domain::Number, "subgroupBroadcastFirst", "The value that the lowest active lane has."),
    wave("QuadReadAcrossDiagonal", Domain::Number, "quadSwapDiagonal", "The value of the opposite lane of four."),
    wave("QuadReadAcrossX", Domain::Number, "quadSwapX", "The value of the lane beside this one, of four."),
    wave("QuadReadAcrossY", Domain::Number, "quadSwapY", "The value of the lane above or below this one, of four."),
    own("QuadReadLaneAt", "value, lane", "The value that one of four lanes has."),

    refused("abort", "WebGPU cannot end a dispatch early"),
    refused("asdouble", "WebGPU has only 32-bit numbers"),
    refused("CheckAccessFullyMapped", "WebGPU has no tiled resources"),
    entry("clip", "x", Rule::Pixel("clip"), "Discards the pixel if any part is below zero."),
    entry("ddx", "x", Rule::Pixel("dpdx"), "The change from one pixel to the next along x."),
    entry("ddx_coarse", "x", Rule::Pixel("dpdxCoarse"), "The change from one pixel to the next along x."),
    entry("ddx_fine", "x", Rule::Pixel("dpdxFine"), "The change from one pixel to the next along x."),
    entry("ddy", "x", Rule::Pixel("dpdy"), "The change from one pixel to the next along y."),
    entry("ddy_coarse", "x", Rule::Pixel("dpdyCoarse"), "The change from one pixel to the next along y."),
    entry("ddy_fine", "x", Rule::Pixel("dpdyFine"), "The change from one pixel to the next along y."),
    entry("fwidth", "x", Rule::Pixel("fwidth"), "`abs(ddx(x)) + abs(ddy(x))`."),
    refused("tex2D", "a kernel cannot choose a mip level. Use `tex2Dlod`"),
    refused("tex3D", "a kernel cannot choose a mip level. Use `tex3Dlod`"),
    refused("texCUBE", "a kernel cannot choose a mip level. Use `texCUBElod`"),
    refused("errorf", NO_PRINTING), refused("printf", NO_PRINTING),
    refused("noise", "no GPU has it. Write a noise function of your own"),
    refused("WaveMatch", NO_PARTITIONS), refused("WaveMultiPrefixSum", NO_PARTITIONS), refused("WaveMultiPrefixProduct", NO_PARTITIONS),
    refused("WaveMultiPrefixCountBits", NO_PARTITIONS),
    own("DispatchMesh", "x, y, z, payload", "Launches that many mesh groups, and hands each the payload."),
    own("SetMeshOutputCounts", "vertices, primitives", "Says how many of its outputs a mesh group fills."),
];

type Applies = fn(&Object) -> bool;
const BYTES: Applies = |object| object.class == Class::Bytes;
const WRITABLE_BYTES: Applies = |object| object.class == Class::Bytes && object.is_writable;
const SAMPLED: Applies = |object| matches!(object.class, Class::Texture(_)) && !object.is_writable;
const COUNTED: Applies = |object| object.name == "RWStructuredBuffer";
const LOADABLE: Applies = |object| {
    matches!(object.class, Class::Texture(Dimension::D1 | Dimension::D2 | Dimension::D2Array | Dimension::D3))
};
const GATHER: &str = "sampler, position, [offset]";

#[rustfmt::skip]
static METHODS: &[(Applies, Intrinsic)] = &[
    (|object| matches!(object.class, Class::Texture(_)), own("GetDimensions", "out width, out height", "The texture's size.")),
    (BYTES, own("GetDimensions", "out bytes", "The buffer's size in bytes.")),
    (|object| matches!(object.class, Class::Buffer | Class::Append | Class::Consume), own("GetDimensions", "out count, out stride", "How many elements there are, and the bytes of each.")),
    (|object| object.class == Class::Buffer, own("Load", "index", "An element.")),
    (LOADABLE, own("Load", "position, [offset]", "A texel, unfiltered. In a texture that is only read, the last number is the mip level.")),
    (SAMPLED, own("Sample", "sampler, position, [offset]", "In a pixel shader, the filtered colour at a position from 0 to 1.")),
    (SAMPLED, own("SampleLevel", "sampler, position, level, [offset]", "The filtered colour at a position from 0 to 1.")),
    (SAMPLED, own("SampleGrad", "sampler, position, dx, dy, [offset]", "The filtered colour, at the mip level that two gradients choose.")),
    (SAMPLED, own("Gather", GATHER, "The red of the four texels around a position.")),
    (SAMPLED, own("GatherRed", GATHER, "The red of the four texels around a position.")),
    (SAMPLED, own("GatherGreen", GATHER, "The green of the four texels around a position.")),
    (SAMPLED, own("GatherBlue", GATHER, "The blue of the four texels around a position.")),
    (SAMPLED, own("GatherAlpha", GATHER, "The alpha of the four texels around a position.")),
    (|object| object.class == Class::Append, own("Append", "value", "Stores a value at the counter, which goes up.")),
    (|object| object.class == Class::Consume, own("Consume", "", "Takes the value below the counter, which goes down.")),
    (COUNTED, own("IncrementCounter", "", "Adds 1 to the buffer's counter, and gives its value before.")),
    (COUNTED, own("DecrementCounter", "", "Takes 1 from the buffer's counter, and gives its value after.")),
    (BYTES, own("Load", "address", "The `uint` at a byte address.")),
    (BYTES, own("Load2", "address", "The `uint2` at a byte address.")),
    (BYTES, own("Load3", "address", "The `uint3` at a byte address.")),
    (BYTES, own("Load4", "address", "The `uint4` at a byte address.")),
    (WRITABLE_BYTES, own("Store", "address, value", "Stores a `uint` at a byte address.")),
    (WRITABLE_BYTES, own("Store2", "address, value", "Stores a `uint2` at a byte address.")),
    (WRITABLE_BYTES, own("Store3", "address, value", "Stores a `uint3` at a byte address.")),
    (WRITABLE_BYTES, own("Store4", "address, value", "Stores a `uint4` at a byte address.")),
];

pub fn all() -> impl Iterator<Item = &'static Intrinsic> {
    FUNCTIONS.iter().filter(|function| !matches!(function.rule, Rule::Refused(_)))
}

pub fn find(name: &str) -> Option<&'static Intrinsic> {
    FUNCTIONS.iter().find(|function| function.name == name)
}

pub fn methods(object: &Object) -> impl Iterator<Item = &'static Intrinsic> {
    let own = METHODS.iter().filter(move |(applies, _)| applies(object)).map(|(_, method)| method);
    let has_atomics = WRITABLE_BYTES(object);
    own.chain(all().filter(move |function| has_atomics && function.name.starts_with("Interlocked")))
}

/// What HLSL calls a function or constructor of GLSL or WGSL.
pub fn from_other_languages(name: &str) -> Option<&'static str> {
    let renamed = |function: &&Intrinsic| match function.rule {
        Rule::Lanes(_, Lowering::BuiltIn(wgsl)) | Rule::Atomic(wgsl) | Rule::Wave(_, wgsl) => {
            wgsl.eq_ignore_ascii_case(name)
        }
        _ => false,
    };
    Some(match name {
        "mod" => "fmod",
        "vec2" | "vec2f" => "float2",
        "vec3" | "vec3f" => "float3",
        "vec4" | "vec4f" => "float4",
        "barrier" | "workgroupBarrier" => "GroupMemoryBarrierWithGroupSync",
        _ => all().find(renamed)?.name,
    })
}
