//! The arithmetic that SIMD instruction sets lack.
//!
//! `wide`'s own `sin`, `exp2` and `log2` spend most of their time on accuracy that WGSL does not ask for,
//! and its `log2` is not exact at powers of two, which shaders count on.

use std::array::from_fn;
use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2};

use bytemuck::cast;
use wide::{f32x4, f32x16 as F, i32x16 as I, u32x16 as U};

const SIGN: U = U::splat(1 << 31);
/// Adding this rounds a small float to a whole number, and leaves that number in the lowest bits.
const ROUNDER: f32 = 12_582_912.0;

#[inline(always)]
pub fn lanewise(a: U, b: U, work: impl Fn(u32, u32) -> u32) -> U {
    U::from_array(from_fn(|lane| work(a.as_array()[lane], b.as_array()[lane])))
}

#[inline(never)]
pub fn by_fours(a: F, b: F, work: fn(f32x4, f32x4) -> f32x4) -> F {
    let (a, b): ([f32x4; 4], [f32x4; 4]) = (cast(a), cast(b));
    cast::<[f32x4; 4], F>(from_fn(|quad| work(a[quad], b[quad])))
}

/// Division by zero gives the dividend.
#[inline(always)]
pub fn unsigned_quotient(a: U, b: U) -> U {
    let b = b.max(U::splat(1));
    // Below 2²³, a float quotient never rounds up to the next whole number.
    if ((a | b) >> 23u32).simd_eq(U::splat(0)).all() {
        cast((F::from_i32x16(cast(a)) / F::from_i32x16(cast(b))).fast_trunc_int())
    } else {
        long_quotient(a, b)
    }
}

#[inline(never)]
fn long_quotient(a: U, b: U) -> U {
    lanewise(a, b, |a, b| a / b.max(1))
}

/// Division by zero, and the one division that overflows, give the dividend.
#[inline(always)]
pub fn signed_quotient(a: I, b: I) -> U {
    let is_negative: U = cast((a ^ b) >> 31u32);
    (unsigned_quotient(cast(a.abs()), cast(b.abs())) ^ is_negative) - is_negative
}

#[inline(always)]
pub fn remainder(a: U, b: U, quotient: U) -> U {
    (a - quotient * b) & !b.simd_eq(U::splat(0))
}

/// Where either is NaN, these two give the first. In wasm that is one instruction, which the compiler does
/// not find by itself.
#[inline(always)]
pub fn smaller(a: F, b: F) -> F {
    if cfg!(target_feature = "simd128") { a.fast_min(b) } else { b.simd_lt(a).bitselect(b, a) }
}

#[inline(always)]
pub fn larger(a: F, b: F) -> F {
    if cfg!(target_feature = "simd128") { a.fast_max(b) } else { a.simd_lt(b).bitselect(b, a) }
}

#[inline(always)]
fn at_most(x: F, bound: f32) -> F {
    smaller(x, F::splat(bound))
}

#[inline(always)]
fn at_least(x: F, bound: f32) -> F {
    larger(x, F::splat(bound))
}

/// Saturates at the largest `i32` that a float can hold.
#[inline(always)]
pub fn to_signed(x: F) -> I {
    at_most(x, 2_147_483_520.0).trunc_int()
}

#[inline(always)]
pub fn to_unsigned(x: F) -> U {
    let x = at_most(x & x.simd_gt(F::ZERO), 4_294_967_040.0);
    let half = F::splat(2_147_483_648.0);
    let is_large = x.simd_ge(half);
    cast::<I, U>((x - (half & is_large)).fast_trunc_int()) | cast::<F, U>(is_large) & SIGN
}

/// Rounds to nearest, ties to even.
#[inline(always)]
pub fn to_half(bits: U) -> U {
    let size = bits & !SIGN;
    let below = |bound: i32| cast::<I, U>(cast::<U, I>(size).simd_lt(I::splat(bound)));
    let normal = (size + U::splat(0xc800_0fff) + (size >> 13u32 & U::splat(1))) >> 13u32;
    let subnormal = cast::<F, U>(cast::<U, F>(size) + 0.5) - U::splat(0.5f32.to_bits());
    let special = below(0x7f80_0001).bitselect(U::splat(0x7c00), U::splat(0x7e00));
    below(0x4780_0000).bitselect(below(0x3880_0000).bitselect(subnormal, normal), special)
        | (bits & SIGN) >> 16u32
}

/// Ignores the upper 16 bits.
#[inline(always)]
pub fn from_half(bits: U) -> U {
    let size = (bits & U::splat(0x7fff)) << 13u32;
    let scaled: U = cast(cast::<U, F>(size) * f32::from_bits(0x7780_0000));
    let is_special: U = cast(cast::<U, I>(size).simd_gt(I::splat(0x0f7f_ffff)));
    scaled | is_special & U::splat(0x7f80_0000) | bits << 16u32 & SIGN
}

/// The coefficients begin with the highest power's.
#[inline(always)]
fn polynomial<const N: usize>(x: F, coefficients: [f32; N]) -> F {
    coefficients[1..].iter().fold(F::splat(coefficients[0]), |sum, &coefficient| sum * x + coefficient)
}

/// `x` less the nearest multiple of π, and a sign bit that is set where that multiple is odd.
#[inline(always)]
fn half_turns(x: F) -> (F, F) {
    let rounded = x * FRAC_1_PI + ROUNDER;
    let turns = rounded - ROUNDER;
    // π in three parts, the first two so short that their products are exact.
    let rest = x - turns * 3.140_625 - turns * 9.675_026e-4 - turns * 1.509_958e-7;
    (rest, cast(cast::<F, U>(rounded) << 31u32))
}

#[inline(always)]
pub fn sin(x: F) -> F {
    let (x, sign) = half_turns(x);
    let series = [-2.388_985_9e-8, 2.752_556_2e-6, -1.984_087_4e-4, 8.333_331e-3, -0.166_666_67];
    at_least(at_most(polynomial(x * x, series) * (x * x) * x + x, 1.0), -1.0) ^ sign
}

#[inline(always)]
pub fn cos(x: F) -> F {
    let (x, sign) = half_turns(x);
    let series = [-2.605_161_5e-7, 2.476_049_5e-5, -1.388_837_8e-3, 4.166_663_8e-2, -0.5, 1.0];
    at_least(at_most(polynomial(x * x, series), 1.0), -1.0) ^ sign
}

#[inline(always)]
pub fn exp2(x: F) -> F {
    let x = at_least(at_most(x, 129.0), -127.0);
    let rounded = at_most(x, 127.0) + ROUNDER;
    let scale: F = cast((cast::<F, U>(rounded) + U::splat(127)) << 23u32);
    let series =
        [1.540_353e-4, 1.333_355_8e-3, 9.618_129e-3, 5.550_411e-2, 0.240_226_5, std::f32::consts::LN_2, 1.0];
    polynomial(x - (rounded - ROUNDER), series) * scale
}

/// Subnormal numbers count as zero.
#[inline(always)]
pub fn log2(x: F) -> F {
    let exponent = (cast::<F, I>(x) - I::splat(FRAC_1_SQRT_2.to_bits() as i32)) >> 23u32;
    let fraction: F = cast(cast::<F, I>(x) - (exponent << 23u32));
    let ratio = (fraction - 1.0) / (fraction + 1.0);
    let series = [0.320_598_9, 0.412_198_6, 0.577_078, 0.961_796_7, 2.885_39];
    let finite = polynomial(ratio * ratio, series) * ratio + F::from_i32x16(exponent);
    let (least, infinity) = (F::splat(f32::MIN_POSITIVE), F::splat(f32::INFINITY));
    let positive = x.simd_lt(infinity).bitselect(finite, x);
    x.simd_lt(least).bitselect(-infinity | x.simd_le(-least), positive)
}
