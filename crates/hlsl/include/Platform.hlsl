// The macros that Unity defines when it compiles a compute shader for Direct3D 11.
#pragma once

#define SHADER_API_D3D11 1
#define SHADER_API_DESKTOP 1
#define SHADER_STAGE_COMPUTE 1
#define SHADER_TARGET 50
#define UNITY_COMPILER_HLSL 1
#define UNITY_VERSION 600000

#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };

#define UNITY_BRANCH [branch]
#define UNITY_FLATTEN [flatten]
#define UNITY_LOOP [loop]
#define UNITY_UNROLL [unroll]
