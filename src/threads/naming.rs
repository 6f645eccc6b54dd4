//! What each language calls the same IDs.

#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    Wgsl,
    Hlsl,
    Glsl,
    Cuda,
}

pub struct Names {
    pub group: &'static str,
    pub local: &'static str,
    pub index: &'static str,
    pub global: &'static str,
    pub groups: &'static str,
    pub size: &'static str,
}

impl Naming {
    pub const ALL: &[(Self, &str)] =
        &[(Self::Wgsl, "WGSL"), (Self::Hlsl, "HLSL"), (Self::Glsl, "GLSL"), (Self::Cuda, "CUDA")];

    pub fn word(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| known.eq_ignore_ascii_case(word)).map(|&(naming, _)| naming)
    }

    /// A name in brackets is for a value that the language has no built-in for.
    pub fn names(self) -> Names {
        let [group, local, index, global, groups, size] = match self {
            Self::Wgsl => [
                "workgroup_id",
                "local_invocation_id",
                "local_invocation_index",
                "global_invocation_id",
                "num_workgroups",
                "workgroup_size",
            ],
            Self::Hlsl => [
                "SV_GroupID",
                "SV_GroupThreadID",
                "SV_GroupIndex",
                "SV_DispatchThreadID",
                "(Dispatch counts)",
                "numthreads",
            ],
            Self::Glsl => [
                "gl_WorkGroupID",
                "gl_LocalInvocationID",
                "gl_LocalInvocationIndex",
                "gl_GlobalInvocationID",
                "gl_NumWorkGroups",
                "gl_WorkGroupSize",
            ],
            Self::Cuda => [
                "blockIdx",
                "threadIdx",
                "(index in the block)",
                "(position in the grid)",
                "gridDim",
                "blockDim",
            ],
        };
        Names { group, local, index, global, groups, size }
    }
}
