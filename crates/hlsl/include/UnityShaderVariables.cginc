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
