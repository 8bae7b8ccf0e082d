"""Generated pipeline layouts, given to the APIs' own headers and implementations."""

import json
import os
import re
from pathlib import Path

import pytest

from bindlens.cli import main
from bindlens.generate.layouts import vulkan
from generate.samples import generated
from generate.test_layouts import DIRECT3D, VULKAN, WEBGPU
from generated import oracles
from generated.host_code import CPP_FLAGS, run, run_typescript
from generated.oracles import tools

pytestmark = pytest.mark.compiler


def needs(path, package):
    """CI installs the package, so there the test must run."""
    is_absent = not (Path(path).exists() or os.environ.get("CI"))
    return pytest.mark.skipif(is_absent, reason=f"needs Debian's {package}")


@needs("/usr/include/vulkan", "libvulkan-dev")
@needs("/usr/share/vulkan/icd.d", "mesa-vulkan-drivers")
def test_a_compute_shader_reads_what_the_host_wrote(tmp_path):
    shader = str(Path(__file__).with_name("round_trip.comp"))
    header = str(tmp_path / "gpu.hpp")
    assert (
        main(["generate", "--pipeline-layouts", "-o", header, "--", "glslang", "-V", shader]) == 0
    )
    run(tools.glslang(), "-V", shader, "-o", "round_trip.spv", folder=tmp_path)
    host = Path(__file__).with_name("round_trip.cpp")
    run(tools.gcc(), "-std=c++17", "-I.", host, "-lvulkan", "-o", "host", folder=tmp_path)
    assert run(tmp_path / "host", folder=tmp_path).split() == [str(n) for n in range(1, 16)]


@needs("/usr/include/vulkan", "libvulkan-dev")
def test_vulkans_header_has_our_names_and_numbers(tmp_path):
    facts = [f"VK_SHADER_STAGE_{name} == {value}" for value, name in vulkan.STAGES.values()]
    facts += (
        f"VK_DESCRIPTOR_TYPE_{name} == {value}"
        for value, name in vulkan.TYPES.values()
        if "ARM" not in name  # It is newer than Debian's header.
    )
    facts += ["the_pipeline::set1(9)[0].descriptorCount == 9"]
    asserted = "".join(f"static_assert({fact});\n" for fact in facts)
    (tmp_path / "main.cpp").write_text(generated(VULKAN, layouts=True) + asserted)
    run(tools.gcc(), *CPP_FLAGS, "-fsyntax-only", "main.cpp", folder=tmp_path)


@needs("/usr/include/directx", "directx-headers-dev")
def test_direct3ds_header_takes_the_root_signature(tmp_path):
    (tmp_path / "gpu.hpp").write_text(generated(DIRECT3D, layouts=True))
    (tmp_path / "main.cpp").write_text("""
        #include <wsl/winadapter.h>
        #include "gpu.hpp"
        using namespace the_pipeline;
        constexpr auto table = root_parameters[albedo_parameter].DescriptorTable;
        static_assert(table.pDescriptorRanges[albedo_table_offset].RangeType == D3D12_DESCRIPTOR_RANGE_TYPE_SRV);
        int main() { return root_signature.NumParameters != std::size(root_parameters); }
    """)
    folders = [f"-isystem/usr/include/{name}" for name in ("directx", "wsl/stubs")]
    run(tools.gcc(), *CPP_FLAGS, *folders, "main.cpp", "-o", "main", folder=tmp_path)
    run(tmp_path / "main", folder=tmp_path)


@pytest.mark.parametrize("entry", ["-T vs_6_6 -E VSMain", "-T ps_6_6 -E PSMain"])
def test_dxc_finds_each_stage_covered_by_the_root_signature(entry, tmp_path):
    text = re.search(r'_text: (".*")', generated(DIRECT3D, "typescript", layouts=True))[1]
    source = DIRECT3D.rpartition("PSMain\n")[2]

    def is_accepted(signature):
        (tmp_path / "a.hlsl").write_text(f"#define RS {signature}\n{source}")
        return oracles.ask(f"dxc {entry} -rootsig-define RS a.hlsl".split(), tmp_path).accepted

    assert is_accepted(text)
    assert not is_accepted(text.replace("b2", "b3"))


def test_dawn_builds_a_pipeline_from_the_bind_group_layouts(tmp_path):
    types = tools.tsc().parents[1] / "@webgpu/types/dist/index.d.ts"
    (tmp_path / "gpu.ts").write_text(generated(WEBGPU, "typescript", layouts=True))
    (tmp_path / "main.ts").write_text(f"""
        /// <reference path="{types}" />
        import {{ the_pipeline }} from "./gpu";
        declare const process: any;
        const kept: unknown[] = [];  // Dawn's objects must stay reachable while they are in use.
        async function main() {{
          const dawn = await new Function("name", "return import(name)")("{tools.dawn()}/index.js");
          const gpu: GPU = dawn.create(["backend=null"]), adapter = (await gpu.requestAdapter())!;
          const device = await adapter.requestDevice();
          kept.push(gpu, adapter);
          const module = device.createShaderModule({{ code: {json.dumps(WEBGPU.partition("tint")[2])} }});
          for (const group0 of [the_pipeline.group0, the_pipeline.group0.slice(1)]) {{
            device.pushErrorScope("validation");
            const bindGroupLayouts = [group0, the_pipeline.group1].map((entries) => device.createBindGroupLayout({{ entries }}));
            const layout = device.createPipelineLayout({{ bindGroupLayouts }});
            device.createRenderPipeline({{ layout, vertex: {{ module }}, fragment: {{ module, targets: [{{ format: "rgba8unorm" }}] }} }});
            console.log((await device.popErrorScope()) ? "refused" : "built");
          }}
          process.exit(0);
        }}
        main();
    """)
    assert run_typescript(tmp_path, "--skipLibCheck").split() == ["built", "refused"]
