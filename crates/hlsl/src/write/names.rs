//! WGSL names for the user's names. Each keeps its spelling unless that is reserved or in use.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

/// Every helper's name begins with this, and no name of the user's does.
pub const HELPER_PREFIX: &str = "hlsl_";

/// WGSL's keywords and reserved words.
const RESERVED: &str = "alias break case const const_assert continue continuing default diagnostic discard else \
    enable false fn for if let loop override requires return struct switch true var while NULL Self abstract active \
    alignas alignof as asm asm_fragment async attribute auto await become binding_array cast catch class co_await \
    co_return co_yield coherent column_major common compile compile_fragment concept const_cast consteval constexpr \
    constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends \
    extern external fallthrough filter final finally friend from fxgroup get goto groupshared highp impl implements \
    import inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut mutable \
    namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of \
    operator package packoffset partition pass patch pixelfragment precise precision premerge priv protected pub \
    public readonly ref regardless register reinterpret_cast require resource restrict self set shared sizeof smooth \
    snorm static static_assert static_cast std subroutine super target template this thread_local throw trait try \
    type typedef typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl \
    where with writeonly yield";

/// The predeclared names that a translation may use, which a declaration would hide.
const PREDECLARED: &str = "abs acos all any array arrayLength asin atan atan2 atomic atomicAdd atomicAnd \
    atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore atomicSub atomicXor \
    bitcast bool ceil clamp cos cosh countOneBits cross degrees determinant distance dot dpdx dpdxCoarse dpdxFine dpdy dpdyCoarse dpdyFine exp exp2 f16 f32 \
    faceForward firstLeadingBit firstTrailingBit floor fma fract frexp function fwidth i32 inverseSqrt length log log2 max \
    min mix normalize pack2x16float pow private ptr quadSwapDiagonal quadSwapX quadSwapY radians read read_write \
    reflect refract reverseBits round sampler saturate select sign sin sinh smoothstep sqrt step storage \
    storageBarrier subgroupAdd subgroupAll subgroupAnd subgroupAny subgroupBallot subgroupBroadcastFirst \
    subgroupExclusiveAdd subgroupExclusiveMul subgroupMax subgroupMin subgroupMul subgroupOr subgroupShuffle \
    subgroupXor tan tanh textureAtomicAdd textureAtomicAnd textureAtomicMax textureAtomicMin textureAtomicOr \
    textureAtomicXor textureBarrier textureDimensions textureGather textureLoad textureNumLayers textureNumLevels \
    textureSample textureSampleGrad textureSampleLevel textureStore texture_1d texture_2d texture_2d_array texture_3d texture_cube \
    texture_cube_array texture_storage_1d texture_storage_2d texture_storage_2d_array texture_storage_3d transpose \
    trunc u32 uniform unpack2x16float workgroup workgroupBarrier write vec2 vec3 vec4 vec2f vec3f vec4f vec2i vec3i \
    vec4i vec2u vec3u vec4u mat2x2f mat2x3f mat2x4f mat3x2f mat3x3f mat3x4f mat4x2f mat4x3f mat4x4f";

/// Whether each word is reserved, and not merely predeclared.
static WORDS: LazyLock<FxHashMap<&str, bool>> = LazyLock::new(|| {
    let formats = threadlens_plan::Format::ALL.iter().map(|format| format.name());
    let predeclared = PREDECLARED.split(' ').chain(formats).map(|word| (word, false));
    predeclared.chain(RESERVED.split(' ').map(|word| (word, true))).collect()
});

#[derive(Default)]
pub struct Names {
    in_use: FxHashSet<String>,
    /// The last suffix tried for each name, so that many of one name take linear time.
    suffixes: FxHashMap<String, u32>,
}

impl Names {
    /// For a variable, function or type.
    pub fn declare(&mut self, wanted: &str) -> String {
        self.unique(legal(wanted, WORDS.contains_key(wanted)))
    }

    /// For a struct's member, which hides nothing.
    pub fn member(&mut self, wanted: &str) -> String {
        self.unique(legal(wanted, WORDS.get(wanted) == Some(&true)))
    }

    /// `wanted`, with a number after it if it is in use.
    pub fn unique(&mut self, wanted: String) -> String {
        let mut name = wanted.clone();
        while !self.in_use.insert(name.clone()) {
            let suffix = self.suffixes.entry(wanted.clone()).or_insert(1);
            *suffix += 1;
            name = format!("{}_{suffix}", wanted.strip_suffix('_').unwrap_or(&wanted));
        }
        name
    }

    pub fn release(&mut self, name: &str) {
        self.in_use.remove(name);
    }

    pub fn restart_numbers(&mut self) {
        self.suffixes.clear();
    }
}

fn legal(name: &str, is_taken: bool) -> String {
    let name = if name.contains(':') { name.replace("::", "_") } else { name.to_owned() };
    match is_taken {
        _ if name == "_" || name.starts_with("__") || name.starts_with(HELPER_PREFIX) => format!("v{name}"),
        true => name + "_",
        false => name,
    }
}
