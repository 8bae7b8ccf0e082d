- id: bindlens-check
  name: bindlens check
  description: Report binding mistakes in HLSL, Slang, GLSL and WGSL shaders.
  entry: bindlens check --format concise
  language: python
  # A changed header, flag or host struct can break a shader that did not change, so everything is checked.
  pass_filenames: false
  files: &sources |
    (?ix)(
      \.(hlsli?|slangh?|w[ge]sl|glsl[ih]?|fxh?|us[fh]|compute|cginc|[vfpg]s|t[ce]s|[vfpg]sh)
      |\.(vert|frag|comp|geom|tes[ce]|mesh|task|r(gen|int|ahit|chit|miss|call))
      |\.(h|hh|hpp|hxx|h\+\+|inl|inc|c|cc|cpp|cxx|c\+\+|cppm|ixx|mm|rs|cs)
      |\.(cfg|rsp|ninja|vcxproj|vcxitems|props|targets|cmake|mk|bat|cmd|sh|bash|py)
      |(^|/)(CMakeLists\.txt|(GNU)?Makefile)
      |(^|/)(bindlens\.toml|(compile_commands|shadertoolsconfig|slangdconfig)\.json)
    )$

- id: bindlens-generate
  name: bindlens generate
  description: Bring the files that bindlens.toml lists under [[generate]] up to date.
  entry: bindlens generate
  language: python
  pass_filenames: false
  files: *sources

- id: bindlens-diff
  name: bindlens diff
  description: Stop a commit that moves a shader's slots or offsets.
  entry: bindlens diff
  language: python
  pass_filenames: false
  files: *sources
