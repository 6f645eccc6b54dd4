//! Every operator and built-in function, at every combination of edge values, against wgpu.

use crate::harness::Built;

const INTEGERS: [u32; 16] = [
    0,
    1,
    2,
    3,
    7,
    31,
    32,
    33,
    255,
    0x7f_ffff,
    0x100_0001,
    0x7fff_ffff,
    0x8000_0000,
    0x8000_0001,
    0xffff_fff9,
    0xffff_ffff,
];
const FLOATS: [f32; 22] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    1.5,
    2.5,
    -2.5,
    0.1,
    0.999_999_94,
    3.125,
    -0.73,
    2.0,
    1e-7,
    255.5,
    -100.25,
    65_504.0,
    16_777_216.0,
    2_147_483_648.0,
    -3e9,
    5e9,
];
const HALVES: [f32; 12] = [0.0, -0.0, 1.0, -1.0, 0.5, 1.5, -2.5, 0.1, 0.999, 3.125, 2049.0, 65_504.0];

/// Expressions, parted by semicolons, of the scalars `a`, `b` and `c` and the vectors `u`, `v` and `w`.
struct Cases {
    expressions: &'static str,
    /// Where WGSL defines the result, and bounds its error.
    domain: &'static str,
    /// How far the engines may differ, absolutely and relatively. Each may be half of this from the truth.
    tolerance: [f64; 2],
}

const fn exact(expressions: &'static str) -> Cases {
    Cases { expressions, domain: "true", tolerance: [0.0; 2] }
}

const fn near(expressions: &'static str, domain: &'static str, absolute: f64, ulps: f64) -> Cases {
    Cases { expressions, domain, tolerance: [absolute, ulps * f32::EPSILON as f64] }
}

const SMALL: &str = "all(abs(u) < vec3(4))";

const COMPARISONS: Cases = exact(
    "T(a == b); T(a != b); T(a < b); T(a <= b); T(a > b); T(a >= b); T(bool(a)); select(a, b, c > a); min(a, b); max(a, b);
     abs(a); select(u, v, u < w).y; T(all(u == v)); T(any(u < v)); T((a < b) == (b < c)); T((a < b) != !(b < c));
     T((a < b) & (b < c)); T((a < b) | (b < c)); T(a < b && b < c); T(a < b || b < c); u.zyx[i % 3]; clamp(a, min(b, c), max(b, c))",
);

const ON_INTEGERS: Cases = exact(
    "a + b; a - b; a * b; a / b; a % b; a & b; a | b; a ^ b; ~a; a << u32(b); a >> u32(b); a << 5; a >> 31; a / 8; a % 8; a / 7;
     a % 7; (u * b + v / w - c % u).z; dot(u, v); countOneBits(a); countLeadingZeros(a); countTrailingZeros(a);
     firstLeadingBit(a); firstTrailingBit(a); reverseBits(a); extractBits(a, u32(b), u32(c)); extractBits(a, 4, 9);
     insertBits(a, ~a, u32(b), u32(c)); bitcast<T>(f32(a)); T(i32(a)); T(u32(a)); (a & 0xffff) / (b & 0xff); (a & 0x7fffff) % (b & 0xff);
     T(dot4I8Packed(u32(a), u32(b))); T(dot4U8Packed(u32(a), u32(b))); T(pack4xI8(vec4i(vec4(u, c)))); T(pack4xU8(vec4u(vec4(u, c))));
     T(pack4xI8Clamp(vec4i(vec4(u, c)))); T(pack4xU8Clamp(vec4u(vec4(u, c)))); T(unpack4xI8(u32(a))[i % 4]); T(unpack4xU8(u32(a))[i % 4])",
);

const ON_FLOATS: Cases = exact(
    "-a; a + b; a - b; a * b; floor(a); ceil(a); trunc(a); round(a); sign(a); step(a, b); saturate(a); modf(a).whole",
);

const ON_F32: &[Cases] = &[
    exact("modf(u).fract.y; frexp(a).fract; f32(frexp(u).exp.z); f32(i32(a)); f32(u32(a)); ldexp(a, i32(i % 60) - 30)"),
    Cases { domain: "abs(a) <= 65504 && abs(a) > 1e-4", ..exact("quantizeToF16(a)") },
    near("fract(a)", "true", 1e-7, 0.0),
    near("a / b", "b != 0", 0.0, 5.0),
    near("a % b", "b != 0 && abs(a) < 300 && abs(b) > 0.4", 1e-4, 0.0),
    near("sqrt(a); inverseSqrt(a); degrees(a); radians(a)", "a > 0", 0.0, 8.0),
    near("sin(a); cos(a)", "abs(a) < 3.15", 1e-3, 0.0),
    near("tan(a)", "abs(a) < 1.2", 4e-3, 0.0),
    near("asin(a); acos(a)", "abs(a) <= 1", 5e-4, 0.0),
    near("atan(a); atan2(a, b)", "b != 0 && a != 0", 0.0, 8192.0),
    near("exp(a); exp2(a); sinh(a); cosh(a); tanh(a); asinh(a)", SMALL, 2e-5, 24.0),
    near("exp2(a)", "abs(a) < 120", 0.0, 500.0),
    near("log(a); log2(a)", "a > 0", 1e-6, 6.0),
    near("acosh(a)", "a >= 1 && a < 1e5", 1e-6, 16.0),
    near("atanh(a)", "abs(a) < 0.9", 2e-6, 16.0),
    near("pow(a, b); pow(a, 2); pow(a, 3); pow(a, 0.4545)", "a > 0.01 && a < 300 && abs(b) < 4", 0.0, 200.0),
    near("smoothstep(a, b, c)", "a < b && all(abs(u) < vec3(4))", 1e-5, 0.0),
    near(
        "fma(a, b, c); mix(a, b, c); mix(u, v, c).y; mix(u, v, w).z; dot(u, v); cross(u, v)[i % 3]; length(a); length(u); distance(u, v);
         reflect(u, v)[i % 3]; faceForward(u, vec3f(1, 0, 0), w).x; refract(u * 0.2, v * 0.2, 1.02)[i % 3]; refract(u, vec3f(0, 1, 0), 0.5).y;
         (mat2x3(u, v) * w.xy)[i % 3]; (w * mat2x3(u, v))[i % 2]; (mat2x3(u, v) * mat3x2(u.xy, v.xy, w.xy))[i % 3][i % 2];
         (mat2x3(u, v) * c - mat2x3(w, u) + a * mat2x3(v, v))[1].z; transpose(mat2x3(u, v))[i % 3][i % 2];
         determinant(mat2x2(u.xy, v.xy)); determinant(mat3x3(u, v, w));
         determinant(mat4x4(vec4(u, 1), vec4(v, a), vec4(2, w), vec4(u.xy, w.xy)))",
        SMALL,
        2e-4,
        8.0,
    ),
    near("normalize(u)[i % 3]", "length(u) > 0.01", 1e-6, 0.0),
    near(
        "unpack4x8unorm(pack4x8unorm(vec4(u, a)))[i % 4]; unpack4x8snorm(pack4x8snorm(vec4(u, a)))[i % 4];
         unpack2x16unorm(pack2x16unorm(u.xy))[i % 2]; unpack2x16snorm(pack2x16snorm(u.xy))[i % 2]",
        // WGSL rounds halves up here, and drivers round them to even.
        "all(abs(u) != vec3(0.5)) && all(u != vec3(0.1))",
        0.0,
        4.0,
    ),
    near("unpack4x8unorm(i * 0x9e3779b9)[i % 4]; unpack4x8snorm(i * 0x9e3779b9)[i % 4]; unpack2x16snorm(i * 0x9e3779b9).y", "true", 0.0, 4.0),
    near("unpack2x16float(pack2x16float(u.xy))[i % 2]", "all(abs(u) <= vec3(65504))", 1e-7, 8192.0),
];

const ON_F16: &[Cases] = &[
    exact(
        "f16(i32(a)); f16(u32(a)); f16(i); f16(f32(a) * 0.3); bitcast<vec2h>(bitcast<u32>(u.xy) >> 16).x;
         bitcast<vec4h>(bitcast<vec2f>(vec4(u, a))).z",
    ),
    near(
        "a / b; sqrt(abs(a)); exp(a); sin(a); dot(u, v); mix(a, b, c); length(u); (mat2x3(u, v) * w.xy).y",
        SMALL,
        0.02,
        40_000.0,
    ),
];

fn check(scalar: &str, bits: &[u32], cases: &[&Cases]) {
    let rows: Vec<_> = cases
        .iter()
        .flat_map(|cases| cases.expressions.split(';').map(move |text| (text.trim(), cases)))
        .collect();
    let (count, threads) = (bits.len(), bits.len().pow(3));
    let read = if scalar == "f16" { "f16(bitcast<f32>(edges[n]))" } else { "bitcast<T>(edges[n])" };
    let line = |(row, (text, cases)): (usize, &(&str, &&Cases))| {
        format!("if {} {{ results[{row} * {threads} + i] = {text}; }}\n", cases.domain)
    };
    let built = Built::new(&format!(
        "//! dispatch {}\n//! fill edges values {}\n{}
        alias T = {scalar};
        @group(0) @binding(0) var<storage, read_write> results: array<T, {}>;
        @group(0) @binding(1) var<storage> edges: array<u32, {count}>;
        fn edge(index: u32) -> T {{ let n = index % {count}; return {read}; }}
        @compute @workgroup_size({count}) fn main(@builtin(global_invocation_id) id: vec3u) {{
            let i = id.x; let a = edge(i); let b = edge(i / {count}); let c = edge(i / {count} / {count});
            let u = vec3(a, b, c); let v = u.yzx; let w = u.zzy;\n{}}}",
        count * count,
        bits.iter().map(u32::to_string).collect::<Vec<_>>().join(" "),
        if scalar == "f16" { "enable f16;" } else { "" },
        rows.len() * threads,
        rows.iter().enumerate().map(line).collect::<String>(),
    ));
    let (ours, theirs) = (built.numbers(&built.on_cpu(1), 0), built.numbers(&built.on_gpu(1), 0));
    let mut faults = Vec::new();
    for ((text, cases), (ours, theirs)) in rows.iter().zip(ours.chunks(threads).zip(theirs.chunks(threads))) {
        assert!(theirs.iter().any(|&number| number != 0.0), "`{text}` is always zero");
        let [absolute, relative] = cases.tolerance;
        // WGSL leaves open what an overflow gives.
        let agrees = |i: usize| {
            !theirs[i].is_finite() || (ours[i] - theirs[i]).abs() <= absolute + relative * theirs[i].abs()
        };
        faults.extend((0..threads).find(|&i| !agrees(i)).map(|i| {
            let operands = [i, i / count, i / count / count].map(|index| bits[index % count]);
            format!("`{text}` at {operands:x?} is {} and not {}", ours[i], theirs[i])
        }));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn unsigned_integers() {
    check("u32", &INTEGERS, &[&COMPARISONS, &ON_INTEGERS]);
}

#[test]
fn signed_integers() {
    check("i32", &INTEGERS, &[&COMPARISONS, &ON_INTEGERS, &exact("-a; sign(a); a / -1; a % -4")]);
}

#[test]
fn floats() {
    check(
        "f32",
        &FLOATS.map(f32::to_bits),
        &[&COMPARISONS, &ON_FLOATS].into_iter().chain(ON_F32).collect::<Vec<_>>(),
    );
}

#[test]
fn half_floats() {
    check(
        "f16",
        &HALVES.map(f32::to_bits),
        &[&COMPARISONS, &ON_FLOATS].into_iter().chain(ON_F16).collect::<Vec<_>>(),
    );
}

/// The engine's own approximations, against the standard library, within the errors that WGSL allows.
#[test]
fn approximations_are_accurate_across_their_ranges() {
    type Reference = fn(f64) -> f64;
    type Bound = fn(f64, f64) -> f64;
    const ULP: f64 = f32::EPSILON as f64;
    let functions: [(&str, &str, Reference, Bound); 4] = [
        ("sin", "t * 2000 - 1000", f64::sin, |_, _| 1e-6),
        ("cos", "t * 2000 - 1000", f64::cos, |_, _| 1e-6),
        ("exp2", "t * 253 - 125.5", f64::exp2, |x, y| (3.0 + 2.0 * x.abs()) * ULP / 2.0 * y),
        ("log2", "ldexp(1 + t, i32(id.x % 250) - 125)", f64::log2, |_, y| (1.5 * ULP * y.abs()).max(4.7e-7)),
    ];
    for (name, argument, reference, bound) in functions {
        let built = Built::new(&format!(
            "@group(0) @binding(0) var<storage, read_write> pairs: array<vec2f, 65536>;
            @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
                let t = f32(id.x) / 65536; let x = {argument}; pairs[id.x] = vec2(x, {name}(x));
            }}"
        ));
        for pair in built.numbers(&built.on_cpu(1), 0).chunks(2) {
            let truth = reference(pair[0]);
            assert!(
                (pair[1] - truth).abs() <= bound(pair[0], truth),
                "{name}({}) is {}, not {truth}",
                pair[0],
                pair[1]
            );
        }
    }
}

#[test]
fn powers_of_two_are_exact() {
    let built = Built::new(
        "@group(0) @binding(0) var<storage, read_write> results: array<vec2f, 64>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
            let power = pow(2.0, f32(i) - 32); results[i] = vec2(power, log2(power));
        }",
    );
    let expected: Vec<_> = (-32..32).flat_map(|exponent| [2f64.powi(exponent), exponent.into()]).collect();
    assert_eq!(built.numbers(&built.on_cpu(1), 0), expected);
}
