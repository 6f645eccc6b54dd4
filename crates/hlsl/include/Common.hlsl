// Stands in for the core library of Unity's scriptable render pipelines: its constants, texture
// macros and smallest helpers.
#pragma once
#include "UnityShaderVariables.cginc"

#define real float
#define real2 float2
#define real3 float3
#define real4 float4
#define real3x3 float3x3
#define real4x4 float4x4

#define PI 3.14159265358979
#define TWO_PI (2 * PI)
#define FOUR_PI (4 * PI)
#define HALF_PI (PI / 2)
#define INV_PI (1 / PI)
#define INV_TWO_PI (0.5 / PI)
#define INV_FOUR_PI (0.25 / PI)
#define FLT_EPS 5.960464478e-8
#define FLT_MIN 1.175494351e-38
#define FLT_MAX 3.402823466e+38
#define FLT_INF asfloat(0x7f800000)
#define HALF_MAX 65504.0
#define UINT_MAX 0xffffffffu
#define INT_MAX 0x7fffffff

#define TEXTURE2D(name) Texture2D name
#define TEXTURE2D_FLOAT(name) Texture2D name
#define TEXTURE2D_ARRAY(name) Texture2DArray name
#define TEXTURE3D(name) Texture3D name
#define TEXTURECUBE(name) TextureCube name
#define RW_TEXTURE2D(element, name) RWTexture2D<element> name
#define RW_TEXTURE2D_ARRAY(element, name) RWTexture2DArray<element> name
#define RW_TEXTURE3D(element, name) RWTexture3D<element> name
#define SAMPLER(name) SamplerState name
#define LOAD_TEXTURE2D(source, at) source.Load(int3(at, 0))
#define LOAD_TEXTURE2D_LOD(source, at, level) source.Load(int3(at, level))
#define LOAD_TEXTURE3D(source, at) source.Load(int4(at, 0))
#define SAMPLE_TEXTURE2D_LOD(source, state, at, level) source.SampleLevel(state, at, level)
#define SAMPLE_TEXTURE3D_LOD(source, state, at, level) source.SampleLevel(state, at, level)
#define SAMPLE_TEXTURECUBE_LOD(source, state, at, level) source.SampleLevel(state, at, level)
#define GATHER_TEXTURE2D(source, state, at) source.Gather(state, at)
#define TEXTURE2D_X(name) TEXTURE2D(name)
#define RW_TEXTURE2D_X(element, name) RW_TEXTURE2D(element, name)
#define COORD_TEXTURE2D_X(at) (at)
#define LOAD_TEXTURE2D_X(source, at) LOAD_TEXTURE2D(source, at)
#define SAMPLE_TEXTURE2D_X_LOD(source, state, at, level) SAMPLE_TEXTURE2D_LOD(source, state, at, level)
#define ZERO_INITIALIZE(type, name) name = (type)0;

#define STAND_IN_HELPERS(T) \
    T Sq(T x) { return x * x; } \
    T Min3(T a, T b, T c) { return min(a, min(b, c)); } \
    T Max3(T a, T b, T c) { return max(a, max(b, c)); }
STAND_IN_HELPERS(float)
STAND_IN_HELPERS(float2)
STAND_IN_HELPERS(float3)
STAND_IN_HELPERS(float4)
STAND_IN_HELPERS(int)
#undef STAND_IN_HELPERS

float Luminance(float3 colour) { return dot(colour, float3(0.2126729, 0.7151522, 0.072175)); }
float3 SafeNormalize(float3 v) { return v * rsqrt(max(dot(v, v), FLT_MIN)); }
float Linear01Depth(float depth, float4 buffer) { return rcp(buffer.x * depth + buffer.y); }
float LinearEyeDepth(float depth, float4 buffer) { return rcp(buffer.z * depth + buffer.w); }
