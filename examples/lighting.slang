module lighting;

public struct Sun
{
    public float3 direction;
    public float4 color;
};

public ConstantBuffer<Sun> sun;
