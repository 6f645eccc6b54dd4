//! Making and filling a script's buffers and textures.

use threadlens_plan::{
    Dimension, Form, Format, PassGroups, Plan, PlannedResource, ResourceId, SampleKind, Scalar, Shape,
    Texture, Type,
};
use threadlens_sketch::Fill;

use super::Script;

/// A buffer or texture as a field of the script.
pub struct Field<'p> {
    pub name: String,
    resource: &'p PlannedResource,
    kind: Kind<'p>,
}

enum Kind<'p> {
    Buffer { ty: &'p Type, counter: Option<&'p PlannedResource>, holds_counts: bool },
    Texture(Texture),
}

fn is_counter(resource: &PlannedResource) -> bool {
    matches!(resource.form, Form::Buffer { ty: Type { shape: Shape::Scalar(_), .. }, .. })
}

impl<'p> Field<'p> {
    /// `None` for what Unity keeps by itself: uniforms, samplers and counters.
    pub fn of(plan: &'p Plan, id: ResourceId) -> Option<Self> {
        let resource = &plan.resources[id];
        let kind = match &resource.form {
            Form::Texture(texture) => Kind::Texture(*texture),
            Form::Buffer { ty, extent } if ty.name.starts_with("RWTexture") => {
                Kind::Texture(atomic_texture(ty, *extent))
            }
            Form::Buffer { ty, .. } if !is_counter(resource) => Kind::Buffer {
                ty,
                counter: plan.resources.get(id + 1).filter(|next| is_counter(next)),
                holds_counts: plan.passes.iter().any(|pass| pass.groups == PassGroups::Indirect(id)),
            },
            _ => return None,
        };
        Some(Self { name: format!("{}{}", resource.declared.name, kind.noun()), resource, kind })
    }

    pub(super) fn declare(&self, script: &mut Script) {
        let is_texture = matches!(self.kind, Kind::Texture(_));
        if is_texture && self.resource.fills.iter().any(|(_, fill)| matches!(fill, Fill::Image(_))) {
            script.line(format!("public Texture {}Picture;", self.resource.declared.name));
        }
        script.line(format!("{} {};", if is_texture { "RenderTexture" } else { "ComputeBuffer" }, self.name));
    }

    pub(super) fn bind(&self, script: &mut Script, kernel: &str) {
        script.line(format!(
            "shader.Set{}({kernel}, \"{}\", {});",
            self.kind.noun(),
            self.resource.declared.name,
            self.name
        ));
    }

    pub(super) fn create(&self, script: &mut Script) {
        script.line("");
        match self.kind {
            Kind::Buffer { ty, counter, holds_counts } => {
                self.create_buffer(script, ty, counter, holds_counts)
            }
            Kind::Texture(texture) => self.create_texture(script, texture),
        }
    }

    fn create_buffer(
        &self,
        script: &mut Script,
        ty: &Type,
        counter: Option<&PlannedResource>,
        holds_counts: bool,
    ) {
        let (name, elements) = (&self.name, ty.elements());
        let usage = match &ty.name {
            _ if holds_counts => "IndirectArguments",
            class if class.starts_with("Append") || class.starts_with("Consume") => "Append",
            class if class.contains("ByteAddress") => "Raw",
            _ if counter.is_some() => "Counter",
            _ => "Structured",
        };
        script.line(format!(
            "{name} = new ComputeBuffer({}, {}, ComputeBufferType.{usage});",
            elements.length, elements.stride
        ));
        script.line(format!("var {name}Words = new uint[{}];", ty.size / 4));
        for (path, fill) in &self.resource.fills {
            let scalars = ty.select(path).map(|part| part.elements().element.scalars()).unwrap_or_default();
            fill_words(script, &format!("{name}Words"), elements.stride / 4, &scalars, fill);
        }
        script.line(format!("{name}.SetData({name}Words);"));
        if let Some(counter) = counter {
            let bytes = counter.initial_bytes(&Default::default());
            script.line(format!(
                "{name}.SetCounterValue({});",
                bytes.map_or(0.0, |bytes| Scalar::U32.read(&bytes))
            ));
        }
    }

    fn create_texture(
        &self,
        script: &mut Script,
        Texture { dimension, format, extent: [width, height, depth], levels, .. }: Texture,
    ) {
        let name = &self.name;
        script.line(format!(
            "{name} = new RenderTexture({width}, {height}, 0, GraphicsFormat.{});",
            graphics_format(format)
        ));
        let layered = match dimension {
            Dimension::D1 | Dimension::D2 => None,
            Dimension::D2Array => Some("Tex2DArray"),
            Dimension::D3 => Some("Tex3D"),
            Dimension::Cube => Some("Cube"),
            Dimension::CubeArray => Some("CubeArray"),
        };
        if let Some(shape) = layered {
            script.line(format!("{name}.dimension = TextureDimension.{shape};"));
            script.line(format!("{name}.volumeDepth = {depth};"));
        }
        if !matches!(dimension, Dimension::Cube | Dimension::CubeArray) {
            script.line(format!("{name}.enableRandomWrite = true;"));
        }
        if levels > 1 {
            script.line(format!("{name}.useMipMap = true;"));
        }
        script.line(format!("{name}.wrapMode = TextureWrapMode.Repeat;"));
        script.line(format!("{name}.Create();"));
        for (_, fill) in &self.resource.fills {
            self.fill_texture(script, fill, format, layered.is_none().then_some([width, height]));
        }
    }

    /// `size` is that of a flat texture.
    fn fill_texture(&self, script: &mut Script, fill: &Fill, format: Format, size: Option<[u32; 2]>) {
        let (name, picture) = (&self.name, format!("{}Picture", self.resource.declared.name));
        match (fill, size.filter(|_| format.kind() == SampleKind::Float)) {
            (Fill::Zero, _) => {}
            (Fill::Image(_), Some(_)) => {
                script.line(format!("if ({picture} != null) Graphics.Blit({picture}, {name});"))
            }
            (Fill::Index | Fill::Values(_) | Fill::Random { .. }, Some([width, height])) => {
                script.block("// Its first texels.", |script| {
                    let channels: Vec<_> =
                        (0..format.channels()).map(|channel| (4 * channel, Scalar::F32)).collect();
                    script.line(format!("var words = new uint[{width} * {height} * 4];"));
                    fill_words(script, "words", 4, &channels, fill);
                    script.line(format!(
                        "var source = new Texture2D({width}, {height}, TextureFormat.RGBAFloat, false, true);"
                    ));
                    script.line("source.SetPixelData(words, 0);");
                    script.line("source.Apply();");
                    script.line(format!("Graphics.Blit(source, {name});"));
                    script.line("Destroy(source);");
                })
            }
            _ => leave_to_user(script, fill),
        }
    }
}

impl Kind<'_> {
    fn noun(&self) -> &'static str {
        if matches!(self, Self::Texture(_)) { "Texture" } else { "Buffer" }
    }
}

/// The texture that a buffer stands for, where atomics on it give their old values.
fn atomic_texture(ty: &Type, extent: [u32; 3]) -> Texture {
    let dimension = match &ty.name {
        name if name.contains("Array") => Dimension::D2Array,
        name if name.contains("3D") => Dimension::D3,
        _ => Dimension::D2,
    };
    let format = match ty.scalar_kinds()[..] {
        [Scalar::I32] => Format::R32Sint,
        [Scalar::F32] => Format::R32Float,
        _ => Format::R32Uint,
    };
    Texture { dimension, format, extent, levels: 1, is_linear_colour: false }
}

fn graphics_format(format: Format) -> String {
    let packed = match format {
        Format::Bgra8Unorm => "B8G8R8A8_UNorm",
        Format::Rgb10a2Unorm => "A2B10G10R10_UNormPack32",
        Format::Rgb10a2Uint => "A2B10G10R10_UIntPack32",
        Format::Rg11b10Ufloat => "B10G11R11_UFloatPack32",
        _ => "",
    };
    if !packed.is_empty() {
        return packed.to_owned();
    }
    let channels: String =
        "RGBA".chars().zip(format.channel_bits()).map(|(letter, bits)| format!("{letter}{bits}")).collect();
    let encodings = [("unorm", "UNorm"), ("snorm", "SNorm"), ("uint", "UInt"), ("sint", "SInt")];
    let encoding = encodings
        .into_iter()
        .find(|(ours, _)| format.name().ends_with(ours))
        .map_or("SFloat", |(_, theirs)| theirs);
    format!("{channels}_{encoding}")
}

/// `scalars` are the byte offset and kind of each that is filled, within an element of `stride` words.
fn fill_words(script: &mut Script, words: &str, stride: u32, scalars: &[(usize, Scalar)], fill: &Fill) {
    let listed =
        |numbers: &[f64]| numbers.iter().map(|number| format!("{number:?}")).collect::<Vec<_>>().join(", ");
    let value = match fill {
        Fill::Zero => "0".to_owned(),
        Fill::Index => "i".to_owned(),
        Fill::Values(values) if values.len() == 1 => listed(values),
        Fill::Values(values) => format!("new[] {{ {} }}[i % {}]", listed(values), values.len()),
        Fill::Random { seed, range: None } => format!("Scatter(i, {seed}, kind)"),
        Fill::Random { seed, range: Some(range) } => format!("Scatter(i, {seed}, kind, {})", listed(range)),
        Fill::Image(_) | Fill::Data(_) | Fill::Model(_) => return leave_to_user(script, fill),
    };
    let offsets: Vec<String> = scalars.iter().map(|(offset, _)| (offset / 4).to_string()).collect();
    let kinds = scalars.iter().map(|(_, scalar)| match scalar {
        Scalar::Bool => 'b',
        Scalar::I32 => 'i',
        Scalar::U32 => 'u',
        Scalar::F32 | Scalar::F16 => 'f',
    });
    script.line(format!(
        "Fill({words}, {stride}, new[] {{ {} }}, \"{}\", (i, kind) => {value});",
        offsets.join(", "),
        kinds.collect::<String>()
    ));
}

/// A file's name may hold anything, and C# ends a comment at several kinds of line break.
fn leave_to_user(script: &mut Script, fill: &Fill) {
    let setting: String = fill
        .to_string()
        .chars()
        .take(200)
        .map(|c| if c.is_control() || c.is_whitespace() { ' ' } else { c })
        .collect();
    script.line(format!("// Supply the contents here. The sketch fills it with: {setting}"));
}

/// Adds the methods that the script so far calls.
pub(super) fn helpers(script: &mut Script) {
    for (call, text) in [(" Fill(", FILL), (" Scatter(", SCATTER)] {
        if script.text.contains(call) {
            text.lines().for_each(|line| script.line(line));
        }
    }
}

const FILL: &str = r"
// Sets the words at these offsets within each element. A kind is f, i, u or b, for float, int, uint or bool.
static void Fill(uint[] words, int stride, int[] offsets, string kinds, System.Func<int, char, double> value)
{
    for (int i = 0; i < words.Length / stride * offsets.Length; i++)
    {
        char kind = kinds[i % offsets.Length];
        double number = value(i, kind);
        words[i / offsets.Length * stride + offsets[i % offsets.Length]] = kind == 'f'
            ? System.BitConverter.ToUInt32(System.BitConverter.GetBytes((float)number), 0)
            : (uint)(long)number;
    }
}";

const SCATTER: &str = r"
// The same random numbers as the sketch has.
static double Scatter(int i, uint seed, char kind, double? low = null, double? high = null)
{
    uint bits = Hash((uint)i ^ Hash(seed));
    double from = low ?? 0, to = high ?? 1;
    if (kind == 'f') return from + (bits >> 8) / 16777216.0 * (to - from);
    if (low == null && kind != 'b') return bits;
    from = System.Math.Ceiling(from);
    return System.Math.Floor(from + bits / 4294967296.0 * (System.Math.Floor(to) - from + 1));
}

static uint Hash(uint x)
{
    x += 0x9e3779b9;
    x = (x ^ (x >> 16)) * 0x7feb352d;
    x = (x ^ (x >> 15)) * 0x846ca68b;
    return x ^ (x >> 16);
}";
