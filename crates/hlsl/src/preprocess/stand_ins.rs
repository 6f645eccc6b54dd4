//! Our own versions of the few things that compute shaders take from Unity's include files.

/// What every shader sees without asking.
pub const ALWAYS: &str = "Platform.hlsl";

const FILES: [(&str, &str); 4] = [
    (ALWAYS, include_str!("../../include/Platform.hlsl")),
    ("UnityCG.cginc", include_str!("../../include/UnityCG.cginc")),
    ("UnityShaderVariables.cginc", include_str!("../../include/UnityShaderVariables.cginc")),
    ("Common.hlsl", include_str!("../../include/Common.hlsl")),
];

/// The name of the stand-in for an included path.
pub fn find(path: &str) -> Option<&'static str> {
    let name = path.rsplit(['/', '\\']).next()?;
    let is_in_pipeline_library =
        path.contains("com.unity.render-pipelines") && path.contains("ShaderLibrary");
    match name.to_ascii_lowercase().as_str() {
        "hlslsupport.cginc" => Some(ALWAYS),
        "unitycg.cginc" => Some("UnityCG.cginc"),
        "unityshadervariables.cginc" => Some("UnityShaderVariables.cginc"),
        "common.hlsl" | "core.hlsl" | "color.hlsl" | "macros.hlsl" if is_in_pipeline_library => {
            Some("Common.hlsl")
        }
        _ => None,
    }
}

pub fn text(name: &str) -> &'static str {
    FILES.iter().find(|(known, _)| *known == name).map_or("", |(_, text)| text)
}
