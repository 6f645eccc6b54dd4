// Levels of detail in Direct3D 12
// Each amplification group places a ring and picks its level of detail.

//! model torus 4000
//! meshlets 64 124 levels 4
//! fill vertices model vertices
//! fill meshlets model meshlets
//! fill meshlet_vertices model meshlet-vertices
//! fill meshlet_triangles model meshlet-triangles
//! fill levels model levels
//! camera 25 25 10
//! set camera camera
//! set eye cull-eye
//! set tolerance 0.0042 range 0 0.02
//! dispatch ChooseLevel 5 5

struct Vertex { float4 position; float4 normal; };
struct Meshlet
{
    float3 centre; float radius;
    float3 cone_axis; float cone_cutoff;
    uint first_vertex, vertex_count;
    uint first_triangle, triangle_count;
};
StructuredBuffer<Vertex> vertices;
StructuredBuffer<Meshlet> meshlets;
StructuredBuffer<uint> meshlet_vertices;
StructuredBuffer<uint> meshlet_triangles;
struct Level { uint first_meshlet, meshlet_count; float error; };
StructuredBuffer<Level> levels;
cbuffer View { float4x4 camera; float3 eye; float tolerance; };

struct Payload { float4 place; uint level, first_meshlet; };
groupshared Payload chosen;

// Takes the coarsest level whose error looks small from here.
[numthreads(1, 1, 1)]
void ChooseLevel(uint2 group : SV_GroupID)
{
    float3 place = 2.4 * float3(group.x - 2.0, 0, group.y - 2.0);
    float allowed = tolerance * distance(place, eye);
    uint level = 0;
    for (uint next = 1; next < 4; next++)
    {
        if (levels[next].error <= allowed) level = next;
    }
    chosen.place = float4(place, 0);
    chosen.level = level;
    chosen.first_meshlet = levels[level].first_meshlet;
    DispatchMesh(levels[level].meshlet_count, 1, 1, chosen);
}

struct Corner
{
    float4 position : SV_Position;
    float3 colour : COLOR;
};

float3 Shade(uint number, float3 normal)
{
    float3 hue = 0.6 + 0.35 * cos(number * 2.4 + float3(0, 2, 4));
    return hue * (0.65 + 0.35 * dot(normal, float3(0.36, 0.8, 0.48)));
}

[outputtopology("triangle")]
[numthreads(128, 1, 1)]
void DrawMeshlet(
    uint group : SV_GroupID, uint thread : SV_GroupIndex,
    in payload Payload payload,
    out vertices Corner corners[64], out indices uint3 faces[124])
{
    Meshlet meshlet = meshlets[payload.first_meshlet + group];
    SetMeshOutputCounts(meshlet.vertex_count, meshlet.triangle_count);
    if (thread < meshlet.vertex_count)
    {
        uint index = meshlet_vertices[meshlet.first_vertex + thread];
        Vertex vertex = vertices[index];
        corners[thread].position = mul(camera, vertex.position + payload.place);
        corners[thread].colour = Shade(payload.level, vertex.normal.xyz);
    }
    if (thread < meshlet.triangle_count)
    {
        uint bytes = meshlet_triangles[meshlet.first_triangle + thread];
        faces[thread] = (bytes >> uint3(0, 8, 16)) & 0xff;
    }
}

float4 Paint(Corner corner) : SV_Target
{
    return float4(corner.colour, 1);
}
