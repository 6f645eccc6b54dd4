// Meshlets in Direct3D 12
// Amplification, mesh and pixel shaders in HLSL draw a knot patch by patch.

//! model knot 12000
//! meshlets 64 124
//! fill vertices model vertices
//! fill meshlets model meshlets
//! fill meshlet_vertices model meshlet-vertices
//! fill meshlet_triangles model meshlet-triangles
//! set camera camera
//! dispatch Launch cover meshlets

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
cbuffer View { float4x4 camera; };

struct Payload { uint first_meshlet; };
groupshared Payload batch;

// Each group launches a mesh group for each of 32 meshlets.
[numthreads(32, 1, 1)]
void Launch(uint group : SV_GroupID, uint thread : SV_GroupIndex)
{
    uint count, stride;
    meshlets.GetDimensions(count, stride);
    if (thread == 0) batch.first_meshlet = 32 * group;
    DispatchMesh(min(32, count - 32 * group), 1, 1, batch);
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
    uint number = payload.first_meshlet + group;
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
