//! What a translation says besides its WGSL.

use threadlens_plan::sketch::{Filter, Sampler, Wrap};
use threadlens_plan::*;

use crate::{TEMPLATE, planned, translated};

#[test]
fn the_template_reads_as_if_written_by_hand() {
    let expected = "@group(0) @binding(0) var Result: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(8, 8, 1)
fn CSMain(@builtin(global_invocation_id) id: vec3u) {
    textureStore(Result, id.xy, vec4f(f32(id.x & id.y), f32(id.x & 15u) / 15.0, f32(id.y & 15u) / 15.0, 0.0));
}
";
    assert_eq!(translated(TEMPLATE).1.wgsl, expected);
}

#[test]
fn a_file_as_people_save_it_gives_the_same_wgsl() {
    let untidy =
        format!("\u{feff}// 每个线程写一个像素\n{TEMPLATE}").replace('\n', "\r\n").replace(' ', "\u{a0}");
    let (sketch, translation) = translated(&untidy);
    assert_eq!(sketch.language(), Language::Hlsl);
    assert_eq!(translation.wgsl, translated(TEMPLATE).1.wgsl);
}

#[test]
fn statements_and_expressions_lead_back_to_their_text() {
    let text = "#define HALF(x) (x / 2)
        RWStructuredBuffer<float3> Points;
        [numthreads(1, 1, 1)] void Main(uint id : SV_DispatchThreadID) {
            float target = frac(Points[id].x);
            Points[id + 1] = lerp(0, HALF(target), 0.5);
        }";
    let (_, Translation { wgsl, source_map, variables, .. }) = translated(text);
    let source = |output: &str| {
        let start = wgsl.find(output).unwrap_or_else(|| panic!("no {output} in {wgsl}"));
        &text[source_map.source(Span::new(start, start + output.len())).unwrap().range()]
    };
    assert_eq!(source("Points[id][0]"), "Points[id].x");
    assert_eq!(source("let target_"), "float target = frac(Points[id].x)");
    assert_eq!(source("id + 1u"), "id + 1");
    assert_eq!(source("target_ / 2.0"), "HALF(target)");
    let listed: Vec<_> =
        variables.iter().map(|it| (&wgsl[it.declaration.range()], &*it.name, &*it.type_name)).collect();
    assert_eq!(listed, [("id", "id", "uint"), ("target_", "target", "float")]);
}

#[test]
fn buffers_are_packed_tightly_under_the_users_type_names() {
    let (_, translation) = translated(
        "struct Boid { half3 position; int flock; float2 heading; float3x2 frame; }; StructuredBuffer<Boid> Boids;
        [numthreads(1, 1, 1)] void Main() { Boid boid = Boids[0]; }",
    );
    let ResourceKind::Storage { ty, writable: false } = &translation.resources[0].kind else { panic!() };
    let elements = ty.elements();
    let Shape::Struct(fields) = &elements.element.shape else { panic!() };
    let fields: Vec<_> = fields.iter().map(|field| (&*field.ty.name, field.offset)).collect();
    assert_eq!((&*ty.name, elements.stride), ("StructuredBuffer<Boid>", 48));
    assert_eq!(fields, [("half3", 0), ("int", 12), ("float2", 16), ("float3x2", 24)]);
}

#[test]
fn group_sizes_are_edited_where_their_digits_are() {
    let text = "#pragma kernel Main DEPTH=2\n#define WIDTH 16u\nstatic const int ROWS = 4; static const int HEIGHT = ROWS;
        [numthreads(WIDTH, HEIGHT, DEPTH)] void Main() {}
        #pragma kernel Other\n[numthreads(WIDTH * 2, 1, 1)] void Other() {}";
    let (_, translation) = translated(text);
    let digits = |entry: usize| {
        translation.entries[entry]
            .group_size
            .axes
            .iter()
            .map(|axis| &text[axis.digits.range()])
            .collect::<Vec<_>>()
    };
    assert_eq!((translation.entries[0].group_size.value, digits(0)), ([16, 4, 2], vec!["16", "4", "2"]));
    assert_eq!(
        (translation.entries[1].group_size.value, digits(1)),
        ([32, 1, 1], vec!["WIDTH * 2", "1", "1"])
    );
}

#[test]
fn notes_mark_what_the_wgsl_hides() {
    let (_, Translation { wgsl, notes, entries, .. }) = translated(
        "groupshared uint count; groupshared float3 tile[8];
        [numthreads(8, 1, 1)] void Main() {
            count = 0; GroupMemoryBarrier(); InterlockedAdd(count, 1); GroupMemoryBarrierWithGroupSync();
            tile[0] = pow(tile[1].x, 2);
        }",
    );
    let marked: Vec<_> = notes
        .iter()
        .map(|note| (note.kind, wgsl[note.span.range()].trim().lines().next().unwrap()))
        .collect();
    let expected = [
        (NoteKind::Uninitialised, "var<workgroup> count: atomic<u32>;"),
        (NoteKind::Uninitialised, "var<workgroup> tile: array<vec3f, 8>;"),
        (NoteKind::PlainAccess, "atomicStore(&count, 0u)"),
        (NoteKind::FenceOnly, "workgroupBarrier();"),
        (NoteKind::Generated, "fn hlsl_square_f32(a: f32) -> f32 {"),
    ];
    assert_eq!(marked, expected);
    assert_eq!((entries[0].cooperates, entries[0].shared_bytes), (true, 144));
}

#[test]
fn kernels_share_what_their_macros_do_not_change() {
    let (_, translation) = translated(
        "#pragma kernel Main N=1\n#pragma kernel Main N=2\nRWStructuredBuffer<int> Out; Texture2D Unused; int gain;
        int same() { return gain; } int own() { return N; }
        [numthreads(1, 1, 1)] void Main() { Out[0] = same() + own(); }",
    );
    let count = |text| translation.wgsl.matches(text).count();
    assert_eq!((count("fn same"), count("fn own"), translation.resources.len()), (1, 2, 3));
    assert_eq!(translation.entries.iter().map(|entry| &entry.name).collect::<Vec<_>>(), ["Main", "Main_2"]);
    let uses =
        [Use { resource: 0, reads: true, writes: false }, Use { resource: 1, reads: false, writes: true }];
    assert_eq!(translation.entries[1].uses, uses);
}

#[test]
fn keywords_are_listed_with_the_one_that_is_on() {
    let text = format!("#pragma multi_compile LOW HIGH\n#pragma multi_compile_local _ FOG\n{TEMPLATE}");
    let active = |text: &str| {
        translated(text)
            .1
            .keywords
            .iter()
            .map(|set| (set.names.join(" "), set.may_be_off, set.active))
            .collect::<Vec<_>>()
    };
    assert_eq!(active(&text), [("LOW HIGH".to_owned(), false, Some(0)), ("FOG".to_owned(), true, None)]);
    let chosen = active(&format!("//! keyword HIGH\n//! keyword FOG\n{text}"));
    assert_eq!((chosen[0].2, chosen[1].2), (Some(1), Some(0)));
}

#[test]
fn formats_and_samplers_follow_declarations_until_a_setting_speaks() {
    let (sketch, translation) = translated(
        "//! format Chosen rgba16float
        RWTexture2D<float4> Chosen; RWTexture2D<unorm float4> Bytes; RWTexture2D<int2> Pairs; SamplerState my_point_mirror_sampler;
        [numthreads(1, 1, 1)] void Main() {}",
    );
    let forms: Vec<Form> =
        planned(&sketch, &translation).resources.into_iter().map(|resource| resource.form).collect();
    let formats: Vec<_> = forms
        .iter()
        .filter_map(|form| if let Form::Texture(texture) = form { Some(texture.format) } else { None })
        .collect();
    assert_eq!(formats, [Format::Rgba16Float, Format::Rgba8Unorm, Format::Rg32Sint]);
    assert_eq!(forms[3], Form::Sampler(Sampler { filter: Filter::Nearest, wrap: Wrap::Mirror }));
}
