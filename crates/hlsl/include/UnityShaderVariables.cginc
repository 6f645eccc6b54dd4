// Stands in for Unity's file of this name. Each of these is a uniform only in a shader that uses it.
#pragma once

float4 _Time;
float4 _SinTime;
float4 _CosTime;
float4 unity_DeltaTime;
float4 _ScreenParams;
float4 _ProjectionParams;
float4 _ZBufferParams;
float3 _WorldSpaceCameraPos;
float4 _WorldSpaceLightPos0;
float4 unity_OrthoParams;
float4 unity_CameraWorldClipPlanes[6];

float4x4 unity_ObjectToWorld;
float4x4 unity_WorldToObject;
float4x4 unity_CameraToWorld;
float4x4 unity_WorldToCamera;
float4x4 unity_CameraProjection;
float4x4 unity_CameraInvProjection;
float4x4 unity_MatrixV;
float4x4 unity_MatrixInvV;
float4x4 unity_MatrixVP;
float4x4 glstate_matrix_projection;

#define UNITY_MATRIX_M unity_ObjectToWorld
#define UNITY_MATRIX_V unity_MatrixV
#define UNITY_MATRIX_I_V unity_MatrixInvV
#define UNITY_MATRIX_P glstate_matrix_projection
#define UNITY_MATRIX_VP unity_MatrixVP
