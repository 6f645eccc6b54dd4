// What the one-thread programs share. They list their results with `put`, and pass their inputs
// through F, I and U, so that no compiler can work the results out beforehand.
//! size Floats 96
//! size Ints 96

RWStructuredBuffer<float> Floats;
RWStructuredBuffer<int> Ints;
int zero;
static uint floatsPut = 0;
static uint intsPut = 0;

#define F(x) ((x) + (float)zero)
#define I(x) ((x) + zero)
#define U(x) ((uint)(x) + (uint)zero)
#define ONE_THREAD [numthreads(1, 1, 1)] void Main()

void put(float x) { Floats[floatsPut++] = x; }
void put(float2 v) { put(v.x); put(v.y); }
void put(float3 v) { put(v.xy); put(v.z); }
void put(float4 v) { put(v.xyz); put(v.w); }
void puti(int x) { Ints[intsPut++] = x; }
void puti(int2 v) { puti(v.x); puti(v.y); }
void puti(int3 v) { puti(v.xy); puti(v.z); }
void puti(int4 v) { puti(v.xyz); puti(v.w); }
