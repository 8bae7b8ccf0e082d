"""A shader and host code for the tests of host structs."""

RULE = "host-mismatch"
NAMES = 'const char* path = "lamp.frag.spv";'


def glsl(members, reads, storage="layout(binding = 0) uniform", before=""):
    return f"""
        //- lamp.frag
        #version 450
        {before}
        {storage} Lamp {{ {members} }} lamp;
        layout(location = 0) out vec4 result;
        void main() {{ result = vec4({reads}); }}
    """


LAMP = glsl("vec2 cone; vec3 color; float range;", "lamp.color * lamp.range, lamp.cone.x")
TIGHT = "struct Lamp { glm::vec2 cone; glm::vec3 color; float range; };"


def host(code, name="draw.cpp"):
    return f"""
        //- {name}
        {code}
    """


def warnings(files, shader="lamp.frag"):
    return [one.message for one in files.findings(shader, RULE) if one.severity == "warning"]


def pairs(files, shader="lamp.frag"):
    found = files.report(shader, complete=True).pairs
    return {(one.pair.struct.name, one.pair.part.name, one.pair.evidence) for one in found}
