// Stands in for Unity's file of this name, with the constants and helpers that make sense in a kernel.
#pragma once
#include "UnityShaderVariables.cginc"

#define UNITY_PI 3.14159265358979
#define UNITY_TWO_PI (2 * UNITY_PI)
#define UNITY_FOUR_PI (4 * UNITY_PI)
#define UNITY_HALF_PI (UNITY_PI / 2)
#define UNITY_INV_PI (1 / UNITY_PI)
#define UNITY_INV_TWO_PI (0.5 / UNITY_PI)
#define UNITY_INV_FOUR_PI (0.25 / UNITY_PI)
#define UNITY_INV_HALF_PI (2 / UNITY_PI)

// The sRGB curves. Where Unity approximates them, these are exact.
float GammaToLinearSpaceExact(float level)
{
    return level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
}

float LinearToGammaSpaceExact(float light)
{
    return light <= 0.0031308 ? max(light, 0) * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

float3 GammaToLinearSpace(float3 c)
{
    return float3(GammaToLinearSpaceExact(c.r), GammaToLinearSpaceExact(c.g), GammaToLinearSpaceExact(c.b));
}

float3 LinearToGammaSpace(float3 c)
{
    return float3(LinearToGammaSpaceExact(c.r), LinearToGammaSpaceExact(c.g), LinearToGammaSpaceExact(c.b));
}

// The weights of a project in gamma space, which is how the picture is shown.
float Luminance(float3 colour) { return dot(colour, float3(0.22, 0.707, 0.071)); }
float LinearRgbToLuminance(float3 colour) { return dot(colour, float3(0.2126729, 0.7151522, 0.072175)); }

float Linear01Depth(float depth) { return rcp(_ZBufferParams.x * depth + _ZBufferParams.y); }
float LinearEyeDepth(float depth) { return rcp(_ZBufferParams.z * depth + _ZBufferParams.w); }
