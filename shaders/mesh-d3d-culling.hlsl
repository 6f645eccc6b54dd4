// Culling in Direct3D 12
// DispatchMesh gets only the meshlets in view. Freeze culling, then drag.

//! model torus 24000
//! fill vertices model vertices
//! fill meshlets model meshlets
//! fill meshlet_vertices model meshlet-vertices
//! fill meshlet_triangles model meshlet-triangles
//! camera 30 35 2
//! set camera camera
//! set planes cull-planes
//! set eye cull-eye
//! set cull_frustum 1 range 0 1
//! set cull_cones 1 range 0 1
//! dispatch Cull cover meshlets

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
cbuffer View
{
    float4x4 camera;
    float4 planes[6];
    float3 eye;
    bool cull_frustum, cull_cones;
};

struct Payload { uint meshlets[32]; };
groupshared Payload visible;
groupshared uint kept;

bool IsVisible(Meshlet meshlet)
{
    for (int side = 0; side < 6; side++)
    {
        float inside = dot(planes[side], float4(meshlet.centre, 1));
        if (cull_frustum && inside < -meshlet.radius) return false;
    }
    float3 ray = meshlet.centre - eye;
    float limit = meshlet.cone_cutoff * length(ray) + meshlet.radius;
    return !cull_cones || dot(ray, meshlet.cone_axis) < limit;
}

// Each thread judges one meshlet, and the group launches those that are left.
[numthreads(32, 1, 1)]
void Cull(uint id : SV_DispatchThreadID, uint thread : SV_GroupIndex)
{
    if (thread == 0) kept = 0;
    GroupMemoryBarrierWithGroupSync();
    uint count, stride;
    meshlets.GetDimensions(count, stride);
    if (id < count)
    {
        if (IsVisible(meshlets[id]))
        {
            uint slot;
            InterlockedAdd(kept, 1, slot);
            visible.meshlets[slot] = id;
        }
    }
    GroupMemoryBarrierWithGroupSync();
    DispatchMesh(kept, 1, 1, visible);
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
    uint number = payload.meshlets[group];
    Meshlet meshlet = meshlets[number];
    SetMeshOutputCounts(meshlet.vertex_count, meshlet.triangle_count);
    if (thread < meshlet.vertex_count)
    {
        uint index = meshlet_vertices[meshlet.first_vertex + thread];
        Vertex vertex = vertices[index];
        corners[thread].position = mul(camera, vertex.position);
        corners[thread].colour = Shade(number, vertex.normal.xyz);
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
