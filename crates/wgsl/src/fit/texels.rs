//! WGSL that does to a texel what a texture format would.

use threadlens_plan::{Format, SampleKind};

pub(super) fn scalar(format: Format) -> &'static str {
    match format.kind() {
        SampleKind::Float => "f32",
        SampleKind::Uint => "u32",
        SampleKind::Sint => "i32",
    }
}

pub(super) fn narrowing_name(format: Format) -> String {
    format!("tlx_as_{}", format.name())
}

/// A function that makes a value what it would be once stored in `format`, for storing in its carrier.
pub(super) fn narrowing(format: Format) -> String {
    let bits = |channel: usize| format.channel_bits().get(channel).copied().unwrap_or(8);
    let is_signed = format.kind() == SampleKind::Sint || format.name().ends_with("snorm");
    let [r, g, b, a] = [0, 1, 2, 3].map(|channel| (1u32 << (bits(channel) - u8::from(is_signed))) - 1);
    let least = -i32::from(is_signed);
    let rounded = match format.kind() {
        SampleKind::Uint => "min(v, most)".to_owned(),
        SampleKind::Sint => "clamp(v, -most - 1, most)".to_owned(),
        _ if format.is_normalised() => format!("round(clamp(v, vec4f({least}), vec4f(1)) * most) / most"),
        _ if format == Format::Rg11b10Ufloat => "vec4(\
            unpack2x16float(pack2x16float(max(v.xy, vec2f())) & 0x7ff07ff0u), \
            unpack2x16float(pack2x16float(max(v.zw, vec2f())) & 0x7fe0u))"
            .to_owned(),
        _ => "v".to_owned(),
    };
    let kept = ["n.x, 0, 0, 1", "n.xy, 0, 1", "n.xyz, 1", "n"][format.channels() - 1];
    let (name, texel) = (narrowing_name(format), format!("vec4<{}>", scalar(format)));
    format!(
        "fn {name}(v: {texel}) -> {texel} {{ const most = {texel}({r}, {g}, {b}, {a}); let n = {rounded}; return {texel}({kept}); }}"
    )
}

/// How a carrier of two or four channels lies in a buffer.
pub(super) struct Codec {
    /// The type of one texel there.
    pub words: String,
    /// Makes those words of `v`.
    pub pack: String,
    /// Makes a value of the words `w`.
    pub unpack: String,
}

impl Codec {
    pub fn of(carrier: Format) -> Self {
        let scalar = scalar(carrier);
        let (words, pack, unpack) = match carrier {
            Format::Rgba8Unorm => ("u32", "pack4x8unorm(v)", "unpack4x8unorm(w)"),
            Format::Rgba8Snorm => ("u32", "pack4x8snorm(v)", "unpack4x8snorm(w)"),
            Format::Rgba8Uint => (
                "u32",
                "dot(min(v, vec4(255)), vec4u(1, 0x100, 0x10000, 0x1000000))",
                "(vec4(w) >> vec4u(0, 8, 16, 24)) & vec4(255)",
            ),
            Format::Rgba8Sint => (
                "u32",
                "dot(vec4u(clamp(v, vec4(-128), vec4(127))) & vec4(255), vec4u(1, 0x100, 0x10000, 0x1000000))",
                "vec4i(vec4(w) << vec4u(24, 16, 8, 0)) >> vec4u(24)",
            ),
            Format::Rgba16Uint => (
                "vec2u",
                "min(v.xz, vec2(65535)) | (min(v.yw, vec2(65535)) << vec2u(16))",
                "(w.xxyy >> vec4u(0, 16, 0, 16)) & vec4(65535)",
            ),
            Format::Rgba16Sint => (
                "vec2u",
                "(vec2u(clamp(v.xz, vec2(-32768), vec2(32767))) & vec2(65535)) \
                 | (vec2u(clamp(v.yw, vec2(-32768), vec2(32767))) << vec2u(16))",
                "vec4i(w.xxyy << vec4u(16, 0, 16, 0)) >> vec4u(16)",
            ),
            Format::Rgba16Float => (
                "vec2u",
                "vec2(pack2x16float(v.xy), pack2x16float(v.zw))",
                "vec4(unpack2x16float(w.x), unpack2x16float(w.y))",
            ),
            _ if carrier.channels() == 2 => ("vec2<T>", "v.xy", "vec4(w, 0, 1)"),
            _ => ("vec4<T>", "v", "w"),
        };
        Self { words: words.replace('T', scalar), pack: pack.to_owned(), unpack: unpack.to_owned() }
    }
}
