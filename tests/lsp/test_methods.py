"""Every method, against the real server, with the capabilities of Neovim."""

import asyncio
import json
import sys
from urllib.request import urlopen

import pytest
import pytest_asyncio
import pytest_lsp
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="module")

CLASH = "Texture2D a : register(t0);\nTexture2D b : register(t0);\n"
EVERYWHERE = types.Range(types.Position(0, 0), types.Position(99, 0))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("dépôt with spaces")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def client(root):
    client = pytest_lsp.make_test_lsp_client()
    client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda _: None)
    await client.start_io(sys.executable, "-m", "bindlens", "serve")
    capabilities = pytest_lsp.client_capabilities("neovim@v0.11.0")
    capabilities.text_document.publish_diagnostics.code_description_support = True
    await client.initialize_session(types.InitializeParams(capabilities, root_uri=root.as_uri()))
    yield client
    await client.shutdown_session()
    await client.stop()


class Shader:
    def __init__(self, client, path, text):
        self.client, self.uri, self.version = client, path.as_uri(), 1
        self.id = types.TextDocumentIdentifier(self.uri)
        item = types.TextDocumentItem(self.uri, "plaintext", self.version, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def edit(self, range_, text):
        self.version += 1
        change = types.TextDocumentContentChangePartial(range_, text)
        document = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    async def hover(self, line, column):
        params = types.HoverParams(self.id, types.Position(line, column))
        answer = await self.client.text_document_hover_async(params)
        return answer and answer.contents.value

    async def hints(self):
        params = types.InlayHintParams(self.id, EVERYWHERE)
        return [hint.label for hint in await self.client.text_document_inlay_hint_async(params)]

    async def actions(self, range_):
        params = types.CodeActionParams(self.id, range_, types.CodeActionContext([]))
        return await self.client.text_document_code_action_async(params)

    async def ask(self, method, **more):
        params = {"textDocument": {"uri": self.uri}, **more}
        return await self.client.protocol.send_request_async(method, params)

    def apply(self, action):
        for edit in sorted(action.edit.changes[self.uri], key=lambda e: e.range.start)[::-1]:
            self.edit(edit.range, edit.new_text)


@pytest.fixture
def folder(root, request):
    path = root / request.node.name
    path.mkdir()
    return path


@pytest_asyncio.fixture(loop_scope="module")
async def open_(client, folder):
    shaders = []

    def open_(name, text):
        shaders.append(Shader(client, folder / name, text))
        return shaders[-1]

    yield open_
    for shader in shaders:
        shader.close()


def span(line, start, end):
    return types.Range(types.Position(line, start), types.Position(line, end))


async def diagnostics(client, uri, rules):
    """Waits until the file has diagnostics of exactly these rules."""
    async with asyncio.timeout(30):
        while uri not in client.diagnostics or [d.code for d in client.diagnostics[uri]] != rules:
            await asyncio.sleep(0.01)
    return client.diagnostics[uri]


async def test_a_diagnostic_has_its_range_partner_page_and_version(client, open_):
    shader = open_("a.slang", CLASH)
    published = await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    (found,) = published.diagnostics
    assert (published.uri, published.version) == (shader.uri, 1)
    assert (found.code, found.source, found.range) == (
        "binding-overlap",
        "bindlens",
        span(1, 14, 26),
    )
    assert found.related_information[0].location == types.Location(shader.uri, span(0, 14, 26))
    with urlopen(found.code_description.href) as page:
        assert b"share a slot" in page.read()


async def test_a_quick_fix_clears_its_diagnostic(client, open_):
    shader = open_("a.slang", CLASH)
    (found,) = await diagnostics(client, shader.uri, ["binding-overlap"])
    fix = (await shader.actions(found.range))[0]
    assert (fix.kind, fix.title) == ("quickfix", "Move 'b' to t1")
    shader.apply(fix)
    await diagnostics(client, shader.uri, [])


async def test_closing_a_file_clears_its_diagnostics(client, open_):
    shader = open_("a.slang", CLASH)
    await diagnostics(client, shader.uri, ["binding-overlap"])
    shader.close()
    await diagnostics(client, shader.uri, [])


async def test_syntax_errors_are_left_to_other_servers(client, open_):
    shader = open_("a.slang", "Texture2D a;\nvoid f() { int = = 3 }\nTexture2D b;\n")
    assert await shader.hints() == ["t0", "t1"]
    await diagnostics(client, shader.uri, [])


async def test_hover_reflects_the_edit_just_before_it(open_):
    shader = open_("a.slang", CLASH)
    shader.edit(span(1, 24, 25), "41")
    assert "Direct3D 12   t41" in await shader.hover(1, 10)


async def test_an_unsaved_edit_in_a_header_reaches_its_includer(client, open_, folder):
    (folder / "slots.slangh").write_text("#define SLOT t1\n")
    main = open_("main.slang", '#include "slots.slangh"\n' + CLASH.replace("t0", "SLOT", 1))
    await diagnostics(client, main.uri, [])
    header = open_("slots.slangh", "#define SLOT t1\n")
    header.edit(span(0, 14, 15), "0")
    await diagnostics(client, main.uri, ["binding-overlap"])
    header.close()
    await diagnostics(client, main.uri, [])


async def test_changes_on_disk_take_effect_without_a_watcher(client, open_, folder):
    header = folder / "both.slangh"
    header.write_text(CLASH)
    open_("main.slang", '#include "both.slangh"\n')
    (found,) = await diagnostics(client, header.as_uri(), ["binding-overlap"])
    assert found.range == span(1, 14, 26)
    header.write_text("Texture2D a;\n")
    await diagnostics(client, header.as_uri(), [])


async def test_a_mistake_in_the_configuration_is_reported_at_its_line(client, open_, folder):
    configuration = folder / "bindlens.toml"
    configuration.write_text("version = 1\nnonsense = 1\n")
    open_("a.slang", "Texture2D a;\n")
    (found,) = await diagnostics(client, configuration.as_uri(), ["invalid-configuration"])
    assert found.range.start.line == 1
    configuration.write_text("version = 1\n")
    event = types.FileEvent(configuration.as_uri(), types.FileChangeType.Changed)
    client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await diagnostics(client, configuration.as_uri(), [])


async def test_settings_apply_without_a_restart(client, open_, folder):
    (folder / "far").mkdir()
    (folder / "far/size.slangh").write_text("#define SIZE (BASE + MORE)\n")
    text = '#include "/Engine/size.slangh"\nTexture2D a[SIZE];\ncbuffer B { float x; };\n'
    shader = open_("a.slang", text)
    settings = {
        "bindlens": {"inlayHints": {"offsets": False}},
        "slang.predefinedMacros": ["BASE=2"],
        "shader-validator": {
            "defines": {"MORE": "3"},
            "pathRemapping": {"/Engine": f"${{workspaceFolder}}/{folder.name}/far"},
        },
    }
    client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
    assert await shader.hints() == ["t0-t4", "b0"]
    wrong = {"bindlens": {"inlayHints": {"offsets": "no"}}}
    client.workspace_did_change_configuration(types.DidChangeConfigurationParams(wrong))
    assert "offset 0" in await shader.hints()
    assert "bindlens.inlayHints.offsets must be true or false" in client.messages[-1].message


async def test_symbols_carry_slots(client, open_):
    shader = open_("a.slang", "cbuffer Fog : register(b2) { float a; float4 b; };\n")
    (fog,) = await client.text_document_document_symbol_async(types.DocumentSymbolParams(shader.id))
    assert (fog.name, fog.detail, fog.selection_range) == ("Fog", "b2", span(0, 8, 11))
    assert [(c.name, c.detail) for c in fog.children] == [("a", "offset 0"), ("b", "offset 16")]


async def test_completion_offers_the_next_free_register(client, open_):
    shader = open_("a.slang", "Texture2D a : register(t0);\nTexture2D b : register(t);\n")
    params = types.CompletionParams(shader.id, types.Position(1, 24))
    first = (await client.text_document_completion_async(params))[0]
    assert first.text_edit == types.TextEdit(span(1, 23, 24), "t1")


async def test_the_binding_map_leads_to_declarations(open_):
    shader = open_("a.slang", CLASH)
    answer = await shader.ask("bindlens/bindingMap")
    (cell,) = answer.targets[0].rows[0].cells
    assert (answer.version, cell.label, cell.clash) == (1, "t0", True)
    assert answer.files == [shader.uri]
    assert [(one.name, one.location.range.start.line) for one in cell.occupants] == [
        ("a", 0),
        ("b", 1),
    ]


async def test_choosing_a_target_changes_the_hints(open_):
    shader = open_("a.slang", "SamplerState s;\nTexture2D t;\n")
    builds = (await shader.ask("bindlens/builds")).builds
    assert [build.target for build in builds if build.active] == ["d3d12"]
    builds = (await shader.ask("bindlens/choose", target="vulkan")).builds
    assert [(b.compiler, b.label) for b in builds if b.active] == [("slangc", "Vulkan")]
    assert await shader.hints() == ["set 0, binding 0", "set 0, binding 1"]
    await shader.ask("bindlens/choose")
    assert await shader.hints() == ["s0", "t0"]


async def test_choosing_a_variant(open_, folder):
    entry = {"directory": str(folder), "file": "a.slang"}
    command = "slangc a.slang -target hlsl -profile sm_6_0 -DN="
    database = [entry | {"command": command + count} for count in "13"]
    (folder / "compile_commands.json").write_text(json.dumps(database))
    shader = open_("a.slang", "Texture2D a[N];\nTexture2D b;\n")
    await shader.ask("bindlens/choose", variant="N=3")
    assert await shader.hints() == ["t0-t2", "t3"]


async def test_choosing_another_includer(open_, folder):
    for name, before in (("one", ""), ("two", "Texture2D first[5];\n")):
        entry = "[numthreads(1, 1, 1)] void main() {}\n"
        (folder / f"{name}.slang").write_text(f'{before}#include "shared.slangh"\n{entry}')
    (folder / "shared.slangh").write_text("Texture2D shared_;\n")
    header = open_("shared.slangh", "Texture2D shared_;\n")
    includers = (await header.ask("bindlens/builds", includers=True)).includers
    assert sorted(includers) == [(folder / name).as_uri() for name in ("one.slang", "two.slang")]
    answer = await header.ask("bindlens/choose", includer=max(includers))
    assert answer.includer == max(includers)
    hover = await header.hover(0, 12)
    assert "t5" in hover and "as included by `two.slang`" in hover
