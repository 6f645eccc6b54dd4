use threadlens_plan::{Sketch, Translated};

/// Uses every kind of output, a payload with an atomic, and an array of buffers.
const PIPELINE: &str = r#"struct Payload { uint count; float shift; };
struct Corner { float4 position : SV_Position; noperspective float2 uv : TEXCOORD; uint id : ID; };
struct Face { float3 tint : COLOR1; bool hidden : SV_CullPrimitive; };
groupshared Payload launch;
StructuredBuffer<float> depths[2];
Texture2D<float4> skin;
SamplerState smooth;
[numthreads(4, 1, 1)]
void Amplify(uint thread : SV_GroupIndex)
{
    InterlockedAdd(launch.count, 1);
    DispatchMesh(2, 1, 1, launch);
}
[outputtopology("triangle")]
[numthreads(3, 1, 1)]
void Shape(uint i : SV_GroupThreadID, in payload Payload given,
    out vertices Corner corners[3], out indices uint3 faces[1], out primitives Face values[1])
{
    SetMeshOutputCounts(3, 1);
    corners[i].position = float4(i & 1, i >> 1, depths[1][i], 1) + given.shift;
    faces[0] = uint3(0, 1, 2);
    Face face = { 1, 0, 0, given.count == 0 };
    values[0] = face;
    values[0].tint.g = 1;
}
float4 Paint(float3 tint : Color1, float2 uv : TEXCOORD0, float4 place : SV_Position) : SV_Target
{
    clip(uv.x);
    if (ddx(place.w) > 1) discard;
    return float4(tint, 1) * skin.Sample(smooth, uv);
}
"#;

fn translate(text: &str) -> Translated {
    threadlens_hlsl::translate(&Sketch::parse(text))
}

#[test]
fn a_pipeline_becomes_mesh_wgsl_that_naga_accepts() {
    let Translated { translation, findings } = translate(PIPELINE);
    let translation = translation.unwrap_or_else(|| panic!("{findings:#?}"));
    let wgsl = &translation.wgsl;
    for expected in [
        "@task @payload(launch) @workgroup_size(4, 1, 1)",
        "@mesh(outputs) @payload(launch) @workgroup_size(3, 1, 1)",
        "@location(0) @interpolate(linear) uv: vec2f",
        "@location(1) @interpolate(flat) id: u32",
        "@builtin(cull_primitive) hidden: bool",
        "@per_primitive @location(2) tint: vec3f",
        "@per_primitive @location(2) tint_in: vec3f",
    ] {
        assert!(wgsl.contains(expected), "{expected}\n{wgsl}");
    }
    if let Err(findings) = threadlens_wgsl::lower(&translation) {
        panic!("{findings:#?}\n{wgsl}");
    }
}

#[test]
fn a_root_signature_may_span_lines() {
    let marked = PIPELINE.replace("[numthreads(4", "[RootSignature(ROOT)] [numthreads(4");
    assert!(translate(&format!("#define ROOT \"CBV(b0), \\\r\n  SRV(t0)\"\n{marked}")).translation.is_some());
}

#[test]
fn a_constant_buffer_may_have_the_name_of_its_type() {
    crate::translated(
        "struct Light { float power; };
        float Power(Light light) { Light copy = light; return copy.power; }
        ConstantBuffer<Light> Light;
        RWStructuredBuffer<float> Out;
        [numthreads(1, 1, 1)] void Main() { Out[0] = (Light.power) - Power(Light); }",
    );
}

#[test]
fn mistakes_are_named_on_their_line() {
    for (old, new, line, expected) in [
        ("\"triangle\"", "\"point\"", 14, "needs `[outputtopology(\"triangle\")]`"),
        ("\"triangle\"", "\"line\"", 17, "an array of `uint2`"),
        ("position : SV_Position; no", "position : POSITION; no", 17, "`float4 position : SV_Position`"),
        ("uint id : ID", "uint id", 2, "`id` needs a semantic"),
        ("values[1]", "values[2]", 17, "must have one length"),
        ("1, 1, launch)", "1, 1, thread)", 12, "A payload must be a struct"),
        ("Color1", "Color2", 26, "no output with the semantic `Color2`"),
        ("faces[0] =", "faces =", 21, "as in `faces[i]`"),
        ("values[0] = face;", "discard;", 23, "only a pixel shader"),
    ] {
        let sketch = Sketch::parse(PIPELINE.replace(old, new));
        let first = translate(&sketch.text).findings.remove(0);
        assert!(first.message.contains(expected), "{new}: {}", first.message);
        assert_eq!(sketch.locate(first.spans[0].start).line, line, "{new}");
    }
}
