// Every packing, with a base class, bit-fields and the core module's wrappers.
struct Base { float3 origin; };
struct Row : Base {
    float a;
    float3 b;
    float c[2];
    bool flag;
    half2 small;
    row_major float2x3 rows;
    float2x3 columns;
    uint low : 3;
    uint8_t high : 2;
    Optional<float2> maybe;
    Conditional<float, false> absent;
    int* address;
    double last;
};
ConstantBuffer<Row> constants;
StructuredBuffer<Row> rows;
[shader("compute")] [numthreads(1, 1, 1)]
void main() {}

//= reflected -target hlsl -profile sm_6_6
// slots constants b 0 0 1
// slots rows t 0 0 1
// offsets constants.$base 0
// offsets constants.$base.origin 0
// offsets constants.a 12
// offsets constants.b 16
// offsets constants.c 32
// offsets constants.flag 52
// offsets constants.small 56
// offsets constants.rows 64
// offsets constants.columns 96
// offsets constants.$bit_field_backing_0 136
// offsets constants.maybe 144
// offsets constants.maybe._ 144
// offsets constants.maybe._ 152
// offsets constants.last 160
// offsets rows.$base 0
// offsets rows.a 12
// offsets rows.b 16
// offsets rows.c 28
// offsets rows.flag 36
// offsets rows.small 40
// offsets rows.rows 44
// offsets rows.columns 68
// offsets rows.$bit_field_backing_0 92
// offsets rows.maybe 96
// offsets rows.address 112
// offsets rows.last 120
//= reflected -target metal
// slots constants buffer 0 0 1
// slots rows buffer 0 1 1
// offsets constants.$base 0
// offsets constants.$base.origin 0
// offsets constants.a 16
// offsets constants.b 32
// offsets constants.c 48
// offsets constants.flag 56
// offsets constants.small 60
// offsets constants.rows 64
// offsets constants.columns 96
// offsets constants.$bit_field_backing_0 120
// offsets constants.maybe 128
// offsets constants.maybe._ 128
// offsets constants.maybe._ 136
// offsets constants.address 144
// offsets constants.last 152
// offsets rows.$base 0
// offsets rows.a 12
// offsets rows.b 16
// offsets rows.c 28
// offsets rows.flag 36
// offsets rows.small 38
// offsets rows.rows 44
// offsets rows.columns 68
// offsets rows.$bit_field_backing_0 92
// offsets rows.maybe 96
// offsets rows.address 112
// offsets rows.last 120
//= reflected -target wgsl
// slots constants binding 0 0 1
// slots rows binding 0 1 1
// offsets constants.$base 0
// offsets constants.$base.origin 0
// offsets constants.a 16
// offsets constants.b 32
// offsets constants.c 48
// offsets constants.flag 80
// offsets constants.small 84
// offsets constants.rows 96
// offsets constants.columns 128
// offsets constants.$bit_field_backing_0 176
// offsets constants.maybe 192
// offsets constants.maybe._ 192
// offsets constants.maybe._ 200
// offsets constants.address 208
// offsets constants.last 216
// offsets rows.$base 0
// offsets rows.a 16
// offsets rows.b 32
// offsets rows.c 44
// offsets rows.flag 52
// offsets rows.small 56
// offsets rows.rows 64
// offsets rows.columns 96
// offsets rows.$bit_field_backing_0 120
// offsets rows.maybe 128
// offsets rows.address 144
// offsets rows.last 152
//= reflected -target spirv -matrix-layout-row-major -msvc-style-bitfield-packing
// slots constants binding 0 0 1
// slots rows binding 0 1 1
// offsets constants.$base 0
// offsets constants.$base.origin 0
// offsets constants.a 16
// offsets constants.b 32
// offsets constants.c 48
// offsets constants.flag 80
// offsets constants.small 84
// offsets constants.rows 96
// offsets constants.columns 128
// offsets constants.$bit_field_backing_0 160
// offsets constants.$bit_field_backing_1 164
// offsets constants.maybe 176
// offsets constants.maybe._ 176
// offsets constants.maybe._ 184
// offsets constants.address 192
// offsets constants.last 200
// offsets rows.$base 0
// offsets rows.a 16
// offsets rows.b 32
// offsets rows.c 44
// offsets rows.flag 52
// offsets rows.small 56
// offsets rows.rows 64
// offsets rows.columns 96
// offsets rows.$bit_field_backing_0 128
// offsets rows.$bit_field_backing_1 132
// offsets rows.maybe 136
// offsets rows.address 152
// offsets rows.last 160
//= emitted -target spirv
// slots constants binding 0 0 1
// slots rows binding 0 1 1
// offsets constants.base 0
// offsets constants.base.origin 0
// offsets constants.a 16
// offsets constants.b 32
// offsets constants.c 48
// offsets constants.c.data 48
// offsets constants.flag 80
// offsets constants.small 84
// offsets constants.rows 96
// offsets constants.columns 128
// offsets constants.$bit_field_backing_0 176
// offsets constants.maybe 192
// offsets constants.maybe.value 192
// offsets constants.maybe.hasValue 200
// offsets constants.address 208
// offsets constants.last 216
// offsets rows.__member0 0
// offsets rows.__member0.base 0
// offsets rows.__member0.base.origin 0
// offsets rows.__member0.a 16
// offsets rows.__member0.b 32
// offsets rows.__member0.c 44
// offsets rows.__member0.c.data 44
// offsets rows.__member0.flag 52
// offsets rows.__member0.small 56
// offsets rows.__member0.rows 64
// offsets rows.__member0.columns 96
// offsets rows.__member0.$bit_field_backing_0 120
// offsets rows.__member0.maybe 128
// offsets rows.__member0.maybe.value 128
// offsets rows.__member0.maybe.hasValue 136
// offsets rows.__member0.address 144
// offsets rows.__member0.last 152
// strides constants.c.data 16
// strides rows.__member0 160
// strides rows.__member0.c.data 4
//= emitted -target spirv -fvk-use-scalar-layout
// slots constants binding 0 0 1
// slots rows binding 0 1 1
// offsets constants.base 0
// offsets constants.base.origin 0
// offsets constants.a 12
// offsets constants.b 16
// offsets constants.c 28
// offsets constants.c.data 28
// offsets constants.flag 36
// offsets constants.small 40
// offsets constants.rows 44
// offsets constants.columns 68
// offsets constants.$bit_field_backing_0 92
// offsets constants.maybe 96
// offsets constants.maybe.value 96
// offsets constants.maybe.hasValue 104
// offsets constants.address 112
// offsets constants.last 120
// offsets rows.__member0 0
// offsets rows.__member0.base 0
// offsets rows.__member0.base.origin 0
// offsets rows.__member0.a 12
// offsets rows.__member0.b 16
// offsets rows.__member0.c 28
// offsets rows.__member0.c.data 28
// offsets rows.__member0.flag 36
// offsets rows.__member0.small 40
// offsets rows.__member0.rows 44
// offsets rows.__member0.columns 68
// offsets rows.__member0.$bit_field_backing_0 92
// offsets rows.__member0.maybe 96
// offsets rows.__member0.maybe.value 96
// offsets rows.__member0.maybe.hasValue 104
// offsets rows.__member0.address 112
// offsets rows.__member0.last 120
// strides constants.c.data 4
// strides rows.__member0 128
// strides rows.__member0.c.data 4
//= emitted -target spirv -fvk-use-c-layout
// slots constants binding 0 0 1
// slots rows binding 0 1 1
// offsets constants.base 0
// offsets constants.base.origin 0
// offsets constants.a 12
// offsets constants.b 16
// offsets constants.c 28
// offsets constants.c.data 28
// offsets constants.flag 36
// offsets constants.small 38
// offsets constants.rows 44
// offsets constants.columns 68
// offsets constants.$bit_field_backing_0 92
// offsets constants.maybe 96
// offsets constants.maybe.value 96
// offsets constants.maybe.hasValue 104
// offsets constants.address 112
// offsets constants.last 120
// offsets rows.__member0 0
// offsets rows.__member0.base 0
// offsets rows.__member0.base.origin 0
// offsets rows.__member0.a 12
// offsets rows.__member0.b 16
// offsets rows.__member0.c 28
// offsets rows.__member0.c.data 28
// offsets rows.__member0.flag 36
// offsets rows.__member0.small 38
// offsets rows.__member0.rows 44
// offsets rows.__member0.columns 68
// offsets rows.__member0.$bit_field_backing_0 92
// offsets rows.__member0.maybe 96
// offsets rows.__member0.maybe.value 96
// offsets rows.__member0.maybe.hasValue 104
// offsets rows.__member0.address 112
// offsets rows.__member0.last 120
// strides constants.c.data 4
// strides rows.__member0 128
// strides rows.__member0.c.data 4
