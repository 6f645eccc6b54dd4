// The macros that Unity defines when it compiles a compute shader for Direct3D 11.
#pragma once

#define SHADER_API_D3D11 1
#define SHADER_API_DESKTOP 1
#define SHADER_STAGE_COMPUTE 1
#define SHADER_TARGET 50
#define UNITY_COMPILER_HLSL 1
#define UNITY_REVERSED_Z 1
#define UNITY_UV_STARTS_AT_TOP 1
#define UNITY_VERSION 600000

#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };

#define UNITY_DECLARE_TEX2D(name) Texture2D name; SamplerState sampler##name
#define UNITY_SAMPLE_TEX2D_LOD(name, at, level) name.SampleLevel(sampler##name, at, level)
#define UNITY_INITIALIZE_OUTPUT(type, name) name = (type)0;

#define UNITY_BRANCH [branch]
#define UNITY_FLATTEN [flatten]
#define UNITY_LOOP [loop]
#define UNITY_UNROLL [unroll]
